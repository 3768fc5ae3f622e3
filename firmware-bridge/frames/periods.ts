/**
 * Gathers one engine's readings, which come at their own rates, into one frame a period. Periods are whole multiples
 * of the period on the caller's clock. A signal with no reading in a period keeps its last one until it is stale,
 * and is then NaN. Once the engine as a whole is overdue no frames are made, so a gap of any length costs the same,
 * and a slow signal does not keep an engine ageing after it is switched off.
 */
import { Gatherer, isAwaited, type SampledSignal } from "./gatherer.ts";
import { Pace } from "./pace.ts";
import { type Saved, takeUp } from "./saved.ts";

/** Keeps 0.3 s, which is not exact in binary, out of the period before its own. */
const ROUNDING_SLACK = 1e-6;
/** A longer wait for the next event is a clock that jumped. */
const MAX_QUIET_PERIODS = 1_000_000;

export function periodAt(timeMs: number, periodMs: number): number {
  return Math.floor(timeMs / periodMs + ROUNDING_SLACK);
}

export class Periods {
  gatherers: Gatherer[] = [];
  /** Every period makes a frame, as no row means that nothing happened. */
  isContinuous = false;
  private frame = new Float32Array(0);
  private period = Number.NaN;
  private heard = false;
  /** The last period was closed early, and the clock has yet to reach the open one. */
  private isAhead = false;
  private pace = new Pace();

  /** `emit` gets the frame, which is reused, and the time at which its period began. */
  constructor(
    signals: readonly SampledSignal[],
    readonly periodMs: number,
    private readonly emit: (frame: Float32Array, startMs: number) => void,
  ) {
    this.rearrange(signals, []);
  }

  /** Changes the signals without losing the open period: signal i goes on from old position `from[i]`, if any. */
  rearrange(signals: readonly SampledSignal[], from: readonly number[]): void {
    const old = this.gatherers;
    this.gatherers = signals.map((signal, slot) => old[from[slot]] ?? new Gatherer(signal, this.periodMs));
    this.frame = new Float32Array(signals.length);
  }

  /** Moves the clock, and emits the periods that have ended. Call it before adding the readings of that time. */
  advance(timeMs: number): void {
    const period = periodAt(timeMs, this.periodMs);
    this.isAhead &&= period === this.period - 1;
    // A reading that is a little late joins the open period; a longer step back is a clock that was reset.
    if (period === this.period || period === this.period - 1) return;
    if (period < this.period || (this.isContinuous && period - this.period > MAX_QUIET_PERIODS)) this.flush();
    while (this.period < period && this.closePeriod()) this.period++;
    this.period = period;
  }

  /** NaN is a sensor saying that it has no value: the last reading no longer stands. */
  add(slot: number, value: number): void {
    this.heard = true;
    this.gatherers[slot].add(Math.fround(value));
  }

  /** The engine has spoken. Its period makes a frame even if it holds no reading, so that dead sensors show. */
  hear(): void {
    this.heard = true;
  }

  /** Emits the open period now, however often it is asked. What else comes in its time joins the next. */
  closeEarly(): void {
    if (this.isAhead || !this.closePeriod()) return;
    this.period++;
    this.isAhead = true;
  }

  /** Emits the open period now, at the end of a life or of the data, and forgets what was held. */
  flush(): void {
    if (this.heard || !this.isAhead) this.closePeriod();
    this.forget();
    this.pace = new Pace();
    this.period = Number.NaN;
  }

  forget(): void {
    for (const gatherer of this.gatherers) gatherer.forget();
  }

  save(): { readonly open: Saved; readonly pace: Saved } {
    return { open: { period: this.period, heard: this.heard, isAhead: this.isAhead }, pace: this.pace.save() };
  }

  restore({ open, pace }: ReturnType<Periods["save"]>): void {
    takeUp(this, open);
    this.pace.restore(pace);
  }

  private closePeriod(): boolean {
    const { gatherers, frame, period } = this;
    if (this.heard || (this.isContinuous && !Number.isNaN(period))) this.pace.mark(period);
    else if (!isAwaited(this.pace, period) || !gatherers.some((gatherer) => gatherer.holds(period))) return false;
    this.heard = false;
    for (let slot = 0; slot < gatherers.length; slot++) frame[slot] = gatherers[slot].close(period);
    this.emit(frame, period * this.periodMs);
    return true;
  }
}
