/** One engine of a feed: turns its rows or readings into frames, and knows whether it runs and how fresh it is. */

import type { EngineState, FeedListener, Position } from "../source/source.ts";
import { type PartEnd, PartEnds } from "./life-ends.ts";
import { MISSED_INTERVALS, Pace } from "./pace.ts";
import { Sampler, type Sampling, type SavedSampler, type Values } from "./sampler.ts";
import { type Saved, takeUp } from "./saved.ts";

/** What the data's times are: dates, or numbers that each stand for `stepMs`, if that is known. */
export interface TimeScale {
  readonly dated: boolean;
  readonly stepMs: number | undefined;
}

/** A frame's time as an alarm gives it. Rounding undoes the way through milliseconds. */
export function inOwnTerms(time: number, dated: boolean): string | number {
  return dated ? new Date(Math.round(time)).toISOString() : Number(time.toPrecision(15));
}

/** What the engines of one feed share. */
export interface TrackContext {
  readonly listener: FeedListener;
  readonly sampling: Sampling;
  /** Room for the frame being handed on, and the place in it of `SINCE_START`, or -1. */
  readonly frame: Float32Array;
  readonly sinceStartSlot: number;
  readonly live: boolean;
  readonly timedByArrival: boolean;
  readonly position: Position;
  /** When the bytes being read arrived, by the monotonic clock; and what makes that clock go on over a restart. */
  readonly nowMs: number;
  readonly clockOffsetMs: number;
  /** When any engine last gave a reading. */
  heardAt: number;
  frames: number;
  readonly timeScale: TimeScale;
  /** The data's clock has reached this time, in a feed of events alone. */
  keepTime(timeMs: number): void;
  /** An engine's rows have never had the monitor's pace. */
  refusePace(reason: string): void;
}

export interface SavedTrack {
  readonly flags: Saved;
  readonly partEnds: readonly PartEnd[];
  readonly sampler: SavedSampler;
}

const NO_ENDS: readonly PartEnd[] = [];

export class EngineTrack {
  /** For each signal, when its last good reading arrived. */
  heardAt: Float64Array;
  readonly pace = new Pace();
  readonly sampler: Sampler;
  /** The time by the clock of the periods, and when it last changed. */
  private clockMs = Number.NaN;
  private clockMovedAt = Number.NaN;
  /** When a row last had every reading. Those that came with it have nothing to add to `heardAt`. */
  private allHeardAt = Number.NaN;
  private byArrival = false;
  private silent = false;
  private stopped = false;
  private doubt: string | undefined;
  private failed: boolean | undefined;
  private repaired: boolean | undefined;
  /** Whether the last row was marked neither failed nor repaired, and whether the open period holds such a row. */
  private runs = false;
  private ran = false;
  private readonly parts = new PartEnds();
  /** They are told after the open period's frame. */
  private partEnds: PartEnd[] = [];
  /** When the frame that is being handed on began. Spelling a date is slow, and few frames need it. */
  private frameMs = Number.NaN;
  private readonly at = () => {
    const { dated, stepMs = 1 } = this.context.timeScale;
    return inOwnTerms(dated ? this.frameMs : this.frameMs / stepMs, dated);
  };

  constructor(
    readonly name: string,
    private readonly context: TrackContext,
  ) {
    this.sampler = new Sampler(context.sampling, (values, startMs, since) => this.emit(values, startMs, since));
    this.heardAt = new Float64Array(context.sampling.signals.length).fill(Number.NEGATIVE_INFINITY);
  }

  get state(): EngineState {
    return this.silent ? "silent" : this.stopped ? "stopped" : "running";
  }

  /** Takes up the context's signals: signal i goes on from old position `from[i]`, if any. */
  rearrange(from: readonly number[]): void {
    const { sampling } = this.context;
    const heardAt = this.heardAt;
    this.heardAt = Float64Array.from(sampling.signals, (_, slot) => heardAt[from[slot]] ?? Number.NEGATIVE_INFINITY);
    this.allHeardAt = Number.NaN;
    this.sampler.rearrange(sampling, from);
  }

  /** May emit frames, and so change the wanted signals: call it before looking up the slots of this time's values. */
  advance(timeMs: number, marked?: boolean): void {
    const { context } = this;
    if (this.failed && marked === false && !context.sampling.isContinuous) this.flush();
    if (timeMs !== this.clockMs) this.clockMovedAt = context.nowMs;
    this.clockMs = timeMs;
    const hasPeriod = context.sampling.periodMs !== undefined;
    const dataMs = hasPeriod ? timeMs : context.position.timeMs;
    this.byArrival = hasPeriod ? context.timedByArrival : context.live && Number.isNaN(dataMs);
    if (context.sampling.isContinuous && !this.byArrival) context.keepTime(timeMs);
    this.sampler.advance(this.byArrival ? context.nowMs + context.clockOffsetMs : dataMs, this.byArrival);
  }

  reading(slot: number, value: number): void {
    this.hear();
    if (!Number.isNaN(value)) this.heardAt[slot] = this.context.nowMs;
    this.sampler.add(slot, value);
  }

  /** `component` is the cell that says which part has failed or was replaced, where the data has such a column. */
  row(values: Float64Array, failed?: boolean, repaired?: boolean, component?: string): void {
    this.hear();
    if (this.allHeardAt !== this.context.nowMs) this.noteReadings(values);
    const { isContinuous } = this.context.sampling;
    const ends = component === undefined ? NO_ENDS : this.parts.row(component, failed, repaired, isContinuous);
    if (ends === "downtime") return;
    if (ends.length === 0) this.take(values, failed, repaired);
    else {
      this.partEnds.push(...ends);
      this.take(values, false, false);
    }
  }

  flush(): void {
    this.sampler.flush();
  }

  fallSilent(): void {
    if (this.silent) return;
    this.silent = true;
    this.announce();
  }

  save(): SavedTrack {
    const { failed = false, repaired = false, runs, ran, partEnds } = this;
    return { flags: { failed, repaired, runs, ran }, partEnds: [...partEnds], sampler: this.sampler.save() };
  }

  restore({ flags, partEnds, sampler }: SavedTrack, from: readonly number[]): void {
    takeUp(this, flags);
    this.partEnds = [...partEnds];
    this.sampler.restore(sampler, from);
  }

  private take(values: Float64Array, failed: boolean | undefined, repaired: boolean | undefined): void {
    if (this.context.sampling.isContinuous) {
      // A log of events has no downtime, and the marks of its rows hold for their period.
      [this.failed, this.repaired, this.ran] = [this.failed || failed, this.repaired || repaired, true];
      this.sampler.addRow(values);
      return;
    }
    const endsLife = repaired || (failed && this.runs);
    this.runs = !failed && !repaired;
    this.ran ||= this.runs;
    this.failed = failed;
    this.repaired = repaired;
    this.sampler.addRow(values);
    if (endsLife) this.flush();
  }

  private noteReadings(values: Float64Array): void {
    const { nowMs } = this.context;
    this.allHeardAt = nowMs;
    for (let slot = 0; slot < values.length; slot++) {
      if (Number.isNaN(values[slot])) this.allHeardAt = Number.NaN;
      else this.heardAt[slot] = nowMs;
    }
  }

  private hear(): void {
    const { nowMs, sampling } = this.context;
    if (nowMs === this.pace.lastAt) return;
    // Data whose own clock has stuck never ends a period, and so is no better than silence.
    if (sampling.periodMs !== undefined && nowMs - this.clockMovedAt > MISSED_INTERVALS * sampling.periodMs) return;
    this.pace.mark(nowMs);
    this.context.heardAt = nowMs;
    if (!this.silent) return;
    this.silent = false;
    this.announce();
  }

  private announce(): void {
    this.context.listener.state?.(this.name, this.state);
  }

  private emit(values: Values, startMs: number, sinceStart: number): void {
    const { context, name, failed, repaired, ran } = this;
    const { frame, listener, sinceStartSlot } = context;
    this.ran = false;
    if (context.sampling.isContinuous) this.failed = this.repaired = undefined;
    if (this.stopped !== (sinceStart === 0)) {
      this.stopped = sinceStart === 0;
      if (!this.silent) this.announce();
    }
    // An engine that has failed has usually stopped too, and the end of its life must still be told.
    if (!this.stopped || failed || repaired) {
      for (let slot = 0; slot < frame.length; slot++) frame[slot] = values[slot];
      // An export brings its own.
      if (sinceStartSlot >= 0 && Number.isNaN(frame[sinceStartSlot])) frame[sinceStartSlot] = sinceStart;
      context.frames++;
      const timeMs = this.byArrival || Number.isNaN(startMs) ? undefined : startMs;
      this.frameMs = startMs;
      listener.frame?.(name, frame, failed, repaired, timeMs, ran, timeMs === undefined ? undefined : this.at);
      // A period can end well into a silence, and its frame must not make the engine look well.
      if (this.silent) this.announce();
    }
    if (this.partEnds.length > 0) {
      for (const { component, ending } of this.partEnds.splice(0)) listener.lifeEnded?.(name, component, ending);
    }
    if (this.doubt !== this.sampler.doubt) this.tellDoubt();
  }

  private tellDoubt(): void {
    const { doubt, cadence } = this.sampler;
    this.doubt = doubt;
    if (doubt && cadence && !cadence.hasKeptPace) this.context.refusePace(doubt);
    this.context.listener.doubt?.(this.name, doubt);
  }
}
