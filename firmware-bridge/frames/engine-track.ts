/** One engine of a feed: turns its rows or readings into frames, and knows whether it runs and how fresh it is. */

import type { EngineState, FeedListener } from "../source/source.ts";
import type { RunningCondition } from "./routes.ts";
import { MISSED_INTERVALS, Pace, type SampledSignal, Sampler } from "./sampler.ts";

/** What the engines of one feed share. */
export interface TrackContext {
  readonly listener: FeedListener;
  readonly periodMs: number | undefined;
  /** Its signal is the last of `sampled`, and is not part of the frames. */
  readonly running: RunningCondition | undefined;
  readonly sampled: readonly SampledSignal[];
  /** Room for the frame being handed on. */
  readonly frame: Float32Array;
  /** When the bytes being read arrived, by the monotonic clock. */
  readonly nowMs: number;
  /** When any engine last gave a reading. */
  heardAt: number;
  frames: number;
}

export class EngineTrack {
  /** For each signal, when its last good reading arrived. */
  heardAt = new Float64Array(0);
  readonly pace = new Pace();
  private readonly sampler: Sampler | undefined;
  /** The time by the clock of the periods, and when it last changed. */
  private clockMs = Number.NaN;
  private clockMovedAt = Number.NaN;
  private silent = false;
  private stopped = false;
  private failed: boolean | undefined;
  private repaired: boolean | undefined;
  /** Whether the last row was marked neither failed nor repaired, and whether the open period holds such a row. */
  private runs = false;
  private ran = false;

  constructor(
    readonly name: string,
    private readonly context: TrackContext,
  ) {
    if (context.periodMs !== undefined) {
      this.sampler = new Sampler([], context.periodMs, (values, startMs) => this.emit(values, startMs));
    }
    this.rearrange([]);
  }

  get state(): EngineState {
    return this.silent ? "silent" : this.stopped ? "stopped" : "running";
  }

  /** Takes up the context's signals: signal i goes on from old position `from[i]`, if any. */
  rearrange(from: readonly number[]): void {
    const { sampled } = this.context;
    const heardAt = this.heardAt;
    this.heardAt = Float64Array.from(sampled, (_, slot) => heardAt[from[slot]] ?? Number.NEGATIVE_INFINITY);
    this.sampler?.rearrange(sampled, from);
  }

  /** May emit frames, and so change the wanted signals: call it before looking up the slots of this time's values. */
  advance(timeMs: number, marked?: boolean): void {
    if (this.failed && marked === false) this.flush();
    if (timeMs !== this.clockMs) this.clockMovedAt = this.context.nowMs;
    this.clockMs = timeMs;
    this.sampler?.advance(timeMs);
  }

  reading(slot: number, value: number): void {
    this.hear();
    if (!Number.isNaN(value)) this.heardAt[slot] = this.context.nowMs;
    this.sampler?.add(slot, value);
  }

  row(values: Float64Array, failed?: boolean, repaired?: boolean): void {
    const { heardAt, sampler } = this;
    const { nowMs } = this.context;
    this.hear();
    for (let slot = 0; slot < values.length; slot++) if (!Number.isNaN(values[slot])) heardAt[slot] = nowMs;
    const endsLife = repaired || (failed && this.runs);
    this.runs = !failed && !repaired;
    this.failed = failed;
    this.repaired = repaired;
    if (!sampler) {
      this.emit(values, undefined);
      return;
    }
    this.ran ||= this.runs;
    sampler.addRow(values);
    if (endsLife) sampler.flush();
  }

  flush(): void {
    this.sampler?.flush();
  }

  fallSilent(): void {
    if (this.silent) return;
    this.silent = true;
    this.announce();
  }

  private hear(): void {
    const { nowMs, periodMs } = this.context;
    if (nowMs === this.pace.lastAt) return;
    // Data whose own clock has stuck never ends a period, and so is no better than silence.
    if (periodMs !== undefined && nowMs - this.clockMovedAt > MISSED_INTERVALS * periodMs) return;
    this.pace.mark(nowMs);
    this.context.heardAt = nowMs;
    if (!this.silent) return;
    this.silent = false;
    this.announce();
  }

  private announce(): void {
    this.context.listener.state?.(this.name, this.state);
  }

  private emit(values: Float32Array | Float64Array, startMs: number | undefined): void {
    const { context, failed, repaired, ran } = this;
    this.ran = false;
    const { frame } = context;
    const stopped = context.running?.isStopped(Math.fround(values[frame.length])) ?? false;
    if (stopped !== this.stopped) {
      this.stopped = stopped;
      if (!this.silent) this.announce();
    }
    // An engine that has failed has usually stopped too, and the end of its life must still be told.
    if (stopped && !failed && !repaired) return;
    for (let slot = 0; slot < frame.length; slot++) frame[slot] = values[slot];
    context.frames++;
    context.listener.frame?.(this.name, frame, failed, repaired, startMs, ran);
    // A period can end well into a silence, and its frame must not make the engine look well.
    if (this.silent) this.announce();
  }
}
