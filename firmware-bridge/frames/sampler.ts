/**
 * Gathers one engine's readings, which come at their own rates, into one frame a period. Periods are whole multiples
 * of the period on the caller's clock. A signal with no reading in a period keeps its last one until it is stale,
 * and is then NaN. Once the engine as a whole is overdue no frames are made, so a gap of any length costs the same,
 * and a slow signal does not keep an engine ageing after it is switched off.
 */
import type { Gather } from "../../core/signal.ts";

export interface SampledSignal {
  /** The mean, unless stated. */
  readonly gather?: Gather;
  /** How long a reading stands. Unless stated, until the signal has missed three of its usual intervals. */
  readonly staleMs?: number;
  /** For a signal of events, the code that says none happened. An event is never held, nor hidden by this code. */
  readonly noEvent?: number;
}

export const MISSED_INTERVALS = 3;
/** Bounds the frames that one reading can make, however slow its signal seems. */
const MAX_HELD_PERIODS = 10_000;
/** Keeps 0.3 s, which is not exact in binary, out of the period before its own. */
const ROUNDING_SLACK = 1e-6;

/** The usual interval between occurrences: the shorter of the last two, so that one outage does not count. */
export class Pace {
  lastAt = Number.NaN;
  private latest = Number.POSITIVE_INFINITY;
  private previous = Number.POSITIVE_INFINITY;

  mark(at: number): void {
    if (at > this.lastAt) {
      this.previous = this.latest;
      this.latest = at - this.lastAt;
    }
    this.lastAt = at;
  }

  /** How long after the last occurrence the next is overdue; 0 until there have been two. */
  get patience(): number {
    const usual = Math.min(this.latest, this.previous);
    return Number.isFinite(usual) ? MISSED_INTERVALS * usual : 0;
  }
}

/** Whether something that keeps this pace, in periods, can still be expected. */
function isAwaited(pace: Pace, period: number): boolean {
  return period - pace.lastAt < Math.min(Math.max(pace.patience, MISSED_INTERVALS), MAX_HELD_PERIODS);
}

/** One signal's readings in the open period, and the one that it holds. */
class Gatherer {
  private heard = false;
  private count = 0;
  private gathered = 0;
  private last = Number.NaN;
  private pace = new Pace();
  private readonly gather: Gather;
  private readonly noEvent: number | undefined;
  private readonly heldPeriods: number | undefined;

  constructor(signal: SampledSignal, periodMs: number) {
    this.noEvent = signal.noEvent;
    this.gather = signal.gather ?? "mean";
    this.heldPeriods = signal.staleMs === undefined ? undefined : Math.floor(signal.staleMs / periodMs);
  }

  add(value: number): void {
    this.heard = true;
    if (value === this.noEvent) return;
    this.last = value;
    if (Number.isNaN(value)) return;
    if (this.count++ === 0) this.gathered = value;
    else if (this.gather === "mean") this.gathered += value;
    else if (this.gather === "min") this.gathered = Math.min(this.gathered, value);
    else if (this.gather === "max") this.gathered = Math.max(this.gathered, value);
  }

  /** Whether its last reading stands for a period that has none. */
  holds(period: number): boolean {
    const { noEvent, heldPeriods, pace } = this;
    if (noEvent !== undefined) return false;
    return heldPeriods === undefined ? isAwaited(pace, period) : period - pace.lastAt <= heldPeriods;
  }

  forget(): void {
    this.pace = new Pace();
  }

  /** The period's value. The next period starts empty. */
  close(period: number): number {
    const { count, heard } = this;
    if (!heard) return this.noEvent ?? (this.holds(period) ? this.last : Number.NaN);
    this.pace.mark(period);
    this.heard = false;
    this.count = 0;
    if (count === 0) return this.noEvent ?? Number.NaN;
    if (this.gather === "last") return this.last;
    return this.gather === "mean" ? this.gathered / count : this.gathered;
  }
}

export class Sampler {
  private gatherers: Gatherer[] = [];
  private frame = new Float32Array(0);
  private period = Number.NaN;
  private heard = false;
  private pace = new Pace();

  /** `emit` gets the frame, which is reused, and the time at which its period began. */
  constructor(
    signals: readonly SampledSignal[],
    private readonly periodMs: number,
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
    const period = Math.floor(timeMs / this.periodMs + ROUNDING_SLACK);
    // A reading that is a little late joins the open period; a longer step back is a clock that was reset.
    if (period === this.period || period === this.period - 1) return;
    if (period < this.period) this.flush();
    while (this.period < period && this.closePeriod()) this.period++;
    this.period = period;
  }

  /** NaN is a sensor saying that it has no value: the last reading no longer stands. */
  add(slot: number, value: number): void {
    this.heard = true;
    this.gatherers[slot].add(Math.fround(value));
  }

  /** A table's row. Here NaN is an empty cell, which says nothing. */
  addRow(values: ArrayLike<number>): void {
    this.hear();
    for (let slot = 0; slot < this.gatherers.length; slot++) {
      if (!Number.isNaN(values[slot])) this.add(slot, values[slot]);
    }
  }

  /** The engine has spoken. Its period makes a frame even if it holds no reading, so that dead sensors show. */
  hear(): void {
    this.heard = true;
  }

  /** Emits the open period early, at the end of a life or of the data, and forgets what was held. */
  flush(): void {
    this.closePeriod();
    for (const gatherer of this.gatherers) gatherer.forget();
    this.pace = new Pace();
    this.period = Number.NaN;
  }

  private closePeriod(): boolean {
    const { gatherers, frame, period } = this;
    if (this.heard) this.pace.mark(period);
    else if (!isAwaited(this.pace, period) || !gatherers.some((gatherer) => gatherer.holds(period))) return false;
    this.heard = false;
    for (let slot = 0; slot < gatherers.length; slot++) frame[slot] = gatherers[slot].close(period);
    this.emit(frame, period * this.periodMs);
    return true;
  }
}
