/**
 * Makes one engine's frames, for files and feeds alike: one a row, or one a period. Rows that come faster than the
 * monitor's spacing are gathered to it, and readings that are made while the engine is stopped are left out.
 */
import { EventQueue, type WaitingEvent } from "./events.ts";
import type { SampledSignal, SavedGatherer } from "./gatherer.ts";
import { Cadence } from "./pace.ts";
import { Periods } from "./periods.ts";
import { type RunningCondition, StopCheck } from "./running.ts";
import { type Saved, takeUp } from "./saved.ts";
import { StartCounter } from "./since-start.ts";

/** Less than any clock's tick, and more than the error in a time since 1970. */
const INSTANT_MS = 0.0005;

/** Far more than one instant has, unless its clock has stuck. */
const MAX_UNDECIDED = 1 << 16;

export type Values = Float32Array | Float64Array;

export interface Sampling {
  /** With a running condition, the last is that condition's signal, and is gathered by "last". */
  readonly signals: readonly SampledSignal[];
  readonly periodMs?: number;
  readonly spacingMs?: number;
  readonly running?: RunningCondition;
  /** Every period makes a frame, as no row means that nothing happened. */
  readonly isContinuous?: boolean;
}

/** `values` is reused. While the engine is stopped it is not a frame, and `sinceStart` is 0. */
export type Emit = (values: Values, startMs: number, sinceStart: number) => void;

export interface SavedSampler {
  readonly state: Saved;
  readonly starts: Saved;
  readonly cadence?: Saved;
  readonly periods?: ReturnType<Periods["save"]>;
  readonly gatherers?: readonly SavedGatherer[];
  readonly events: readonly WaitingEvent[];
}

export class Sampler {
  /** Events of another table or source. */
  readonly events = new EventQueue();
  cadence: Cadence | undefined;
  private periods: Periods | undefined;
  private stopCheck: StopCheck | undefined;
  private readonly starts = new StartCounter();
  /** The slots of signals that have a value for "no event", and a copy of a row in which to set them. */
  private eventSlots: readonly number[] = [];
  private row: Float64Array | undefined;
  private timeMs = Number.NaN;
  private byArrival = false;
  /** The last reading of the condition's signal, and whether the open period holds one made while running. */
  private level = Number.NaN;
  private ran = false;
  /** Slots and values of this instant, which wait for the condition's reading of the same instant. */
  private readonly undecided: number[] = [];

  constructor(
    private sampling: Sampling,
    private readonly emit: Emit,
  ) {
    this.rearrange(sampling, []);
  }

  /** Why its frames, or its stop, cannot be trusted. */
  get doubt(): string | undefined {
    if (!this.stopCheck?.isDoubtful) return this.cadence?.complaint(!this.byArrival);
    return `${this.sampling.running?.signal} says that the engine has stopped, but the other signals read as running`;
  }

  /** Changes the signals without losing the open period: signal i goes on from old position `from[i]`, if any. */
  rearrange(sampling: Sampling, from: readonly number[]): void {
    const { signals, periodMs, spacingMs, running, isContinuous = false } = sampling;
    this.decide();
    if (from.at(-1) !== this.sampling.signals.length - 1) this.level = Number.NaN;
    this.sampling = sampling;
    this.periods?.rearrange(signals, from);
    if (periodMs) this.periods ??= this.open(periodMs);
    if (this.periods) this.periods.isContinuous = isContinuous;
    if (spacingMs !== this.cadence?.spacingMs)
      this.cadence = spacingMs && !periodMs ? new Cadence(spacingMs) : undefined;
    this.stopCheck = running && new StopCheck(signals, periodMs ?? spacingMs);
    this.eventSlots = [...signals.keys()].filter((slot) => signals[slot].noEvent !== undefined);
    this.row = this.eventSlots.length > 0 ? new Float64Array(signals.length) : undefined;
    this.events.takeUp(this.events.waiting, from);
  }

  /**
   * Moves the clock, and emits the periods that have ended. Call it before adding the readings of that time; with no
   * period, once for each row. NaN is no time. Rows that are timed by their arrival are never gathered to a spacing.
   */
  advance(timeMs: number, byArrival = false): void {
    if (timeMs !== this.timeMs) this.decide();
    this.byArrival = byArrival;
    if (this.sampling.periodMs === undefined) this.followPace(timeMs);
    this.timeMs = timeMs;
    this.periods?.advance(timeMs);
  }

  /** One reading of a period. NaN is a sensor saying that it has no value: the last reading no longer stands. */
  add(slot: number, value: number): void {
    const { periods, sampling } = this;
    if (!periods) return;
    if (!sampling.running) periods.add(slot, value);
    else if (slot < sampling.signals.length - 1) {
      if (this.undecided.push(slot, value) > MAX_UNDECIDED) this.decide();
    } else {
      // What came before the condition was first seen to be false was read from a stopped engine too.
      if (Number.isNaN(this.level) && sampling.running.isStopped(value)) {
        periods.forget();
        this.ran = false;
      }
      this.level = value;
      this.ran ||= !this.isStopped;
      periods.add(slot, value);
      this.decide();
    }
  }

  /** A table's row. Here NaN is an empty cell, which says nothing. */
  addRow(values: Values): void {
    const { periods } = this;
    if (!periods) {
      this.passOn(values);
      return;
    }
    periods.hear();
    for (let slot = 0; slot < values.length; slot++) if (!Number.isNaN(values[slot])) this.add(slot, values[slot]);
  }

  /** Emits the open period now. What else comes in its time joins the next. */
  closeEarly(): void {
    this.decide();
    this.periods?.closeEarly();
  }

  /** Emits the open period now, at the end of a life or of the data, and forgets what was held. */
  flush(): void {
    this.decide();
    if (this.sampling.isContinuous) this.periods?.closeEarly();
    else this.periods?.flush();
    this.level = Number.NaN;
    this.starts.stop();
  }

  save(): SavedSampler {
    const { periods } = this;
    this.decide();
    return {
      state: { level: this.level, ran: this.ran },
      starts: this.starts.save(),
      cadence: this.cadence?.save(),
      periods: periods?.save(),
      gatherers: periods?.gatherers.map((gatherer) => gatherer.save()),
      events: this.events.waiting,
    };
  }

  /** Signal i goes on from saved position `from[i]`, if any. */
  restore({ state, starts, cadence, periods, gatherers, events }: SavedSampler, from: readonly number[]): void {
    takeUp(this, state);
    this.starts.restore(starts);
    if (cadence) this.cadence?.restore(cadence);
    if (periods && this.cadence) this.periods ??= this.open(this.cadence.spacingMs);
    if (periods) this.periods?.restore(periods);
    for (const [slot, gatherer] of this.periods?.gatherers.entries() ?? []) {
      if (gatherers?.[from[slot]]) gatherer.restore(gatherers[from[slot]]);
    }
    this.events.takeUp(events, from);
  }

  private get isStopped(): boolean {
    return this.sampling.running?.isStopped(this.level) ?? false;
  }

  private followPace(timeMs: number): void {
    const { cadence, periods } = this;
    cadence?.follow(timeMs);
    const gathers = cadence?.isHurried && !this.byArrival && !Number.isNaN(timeMs);
    if (periods && !(gathers && periods.periodMs === cadence.spacingMs)) {
      periods.flush();
      this.periods = undefined;
    }
    if (!gathers || this.periods) return;
    this.periods = this.open(cadence.spacingMs);
    // The last row was a frame already, so the rest of its period joins the next.
    if (!Number.isNaN(this.timeMs)) this.periods.advance(this.timeMs + cadence.spacingMs);
  }

  private open(periodMs: number): Periods {
    return new Periods(this.sampling.signals, periodMs, (frame, startMs) => {
      // The condition's reading stands for as long as any other would.
      if (this.sampling.running) this.level = frame[frame.length - 1];
      this.close(frame, startMs, startMs - INSTANT_MS, startMs + periodMs - INSTANT_MS);
    });
  }

  /** Gathers the readings that waited for the condition's, or leaves them out. */
  private decide(): void {
    const { undecided } = this;
    if (undecided.length === 0) return;
    const { isStopped } = this;
    this.ran ||= !isStopped;
    this.periods?.hear();
    for (let at = 0; at < undecided.length; at += 2) {
      if (isStopped) this.stopCheck?.read(undecided[at], undecided[at + 1]);
      else this.periods?.add(undecided[at], undecided[at + 1]);
    }
    undecided.length = 0;
  }

  /** A row that is a frame. */
  private passOn(values: Values): void {
    const { timeMs, stopCheck, eventSlots, row, sampling } = this;
    if (stopCheck) this.level = values[values.length - 1];
    if (this.isStopped) for (const [slot, value] of values.entries()) stopCheck?.read(slot, value);
    if (row) {
      row.set(values);
      for (const slot of eventSlots) if (Number.isNaN(row[slot])) row[slot] = sampling.signals[slot].noEvent as number;
    }
    this.close(row ?? values, timeMs, timeMs - (sampling.spacingMs ?? INSTANT_MS), timeMs);
  }

  /** The frame stands for the time after `afterMs`, up to `lastMs`. */
  private close(values: Values, startMs: number, afterMs: number, lastMs: number): void {
    const { stopCheck, starts, sampling } = this;
    const rests = this.isStopped && !this.ran;
    this.ran = false;
    if (rests) {
      starts.stop();
      stopCheck?.judge();
    } else stopCheck?.learn(values);
    const sinceStart = rests ? 0 : starts.next(startMs, sampling.periodMs ?? sampling.spacingMs);
    // A late event joins the next frame, but those of a gap or a stop belong to none.
    if (this.eventSlots.length > 0) this.events.countInto(values, sinceStart > 1 ? -Infinity : afterMs, lastMs);
    this.emit(values, startMs, sinceStart);
  }
}
