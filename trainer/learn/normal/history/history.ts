/** The healthy frames of a fleet, laid end to end, and quantities over them as the monitor works them out. */
import { sum } from "../../../../core/statistics.ts";
import type { Engine } from "../../../../host/runtime/engine.ts";
import { trialEngine } from "../../../compiler/compile.ts";
import type { Fleet } from "../../../data/fleet.ts";
import { framesSinceStart } from "../../../data/lives/frames.ts";
import type { Quantity } from "../../../logic/syntax/syntax.ts";
import type { Goal } from "../../goal/goal.ts";
import { call, significant } from "../../pool/writing.ts";
import { replay } from "../../sample/replay.ts";
import type { Run } from "../../sample/runs.ts";
import { type LearnerSettings, settingsOf } from "../../settings/settings.ts";
import { masked } from "./series.ts";

/** Fewer lives or starts than this do not show how one differs from the next. */
export const MANY = 5;

/** Frames of one life, from its frame `from`. They lie at `at` in the history. */
export interface Piece {
  readonly life: number;
  readonly from: number;
  readonly length: number;
  readonly at: number;
}

/** The time after a start in which a signal may still be settling, cut up. */
export interface StartWindows {
  /** In frames since the start. */
  readonly ends: readonly number[];
  /** -1 past the last. */
  readonly ofFrame: Int8Array;
}

export class History {
  readonly settings: LearnerSettings["normal"];
  readonly pieces: readonly Piece[];
  readonly length: number;
  /** At each frame, the frames since the machine started. */
  readonly sinceStart: Float32Array;
  /** Half of the frames lie in runs, from a start to a stop, that are no longer than this. */
  readonly runFrames: number;
  readonly runCount: number;
  readonly lifeCount: number;
  readonly startWindows: StartWindows;
  /** 1 where no rule may fire: an operator called the frame healthy, or a known failure was still far off. */
  readonly vouched: Uint8Array;
  /** The frames that drift and noise are smoothed over, and those for which a sudden fault must last. */
  readonly slowFrames: number;
  readonly briefFrames: number;
  /** The frames by which a signal may lag another, and by which a heavy mass may. */
  readonly lagFrames: number;
  readonly longLagFrames: number;
  /** The first frames of a life, which tell its own offset. */
  readonly baselineFrames: number;
  #exceptions?: boolean;
  readonly #operators = new Map<string, Engine>();

  /** `ends` gives, for each life, how many of its first frames to take. */
  constructor(
    readonly fleet: Fleet,
    readonly goal: Goal,
    ends: readonly number[],
  ) {
    this.settings = settingsOf(goal, "normal");
    const { mostValues, netValues, driftSpan } = this.settings;
    const width = fleet.signals.length;
    // A net takes whole lives, enough of them to show how they differ, unless they are very long.
    const netFrames = Math.min(
      Math.max(netValues / width, (2 * MANY * sum(ends)) / ends.length),
      mostValues / 10 / width,
    );
    this.pieces = piecesOf(fleet, ends, this.isNet ? netFrames : mostValues / width);
    this.length = sum(this.pieces.map(({ length }) => length));
    this.sinceStart = new Float32Array(this.length);
    this.vouched = new Uint8Array(this.length).fill(Number(this.isNet));
    for (const { life, from, length, at } of this.pieces) {
      this.sinceStart.set(framesSinceStart({ ...fleet.lives[life], frameCount: from + length }).subarray(from), at);
      for (const stretch of fleet.lives[life].confirmedHealthy ?? []) {
        this.vouched
          .subarray(at, at + length)
          .fill(1, Math.max(stretch.from - from, 0), Math.max(stretch.to - from, 0));
      }
    }
    const runs = runLengthsOf(this.sinceStart);
    this.runCount = runs.length;
    this.lifeCount = new Set(this.pieces.map(({ life }) => life)).size;
    this.runFrames = weightedMedian(runs);
    const lifeFrames = weightedMedian(this.pieces.map(({ length }) => length));
    const span = Math.min(driftSpan * Math.sqrt(this.length), lifeFrames / 8);
    this.slowFrames = Math.max(Math.round(significant(span, 2)), 4);
    // Odd, so that a swing from each frame to the next shows in a step of this length.
    this.lagFrames = 2 * Math.round(Math.sqrt(this.slowFrames) / 2 - 0.25) + 1;
    this.longLagFrames = Math.min(5 * this.lagFrames, this.slowFrames);
    this.baselineFrames = Math.max(Math.min(4 * this.slowFrames, Math.round(lifeFrames / 4)), this.slowFrames);
    this.briefFrames = Math.max(Math.floor(this.lagFrames / 2), 2);
    const longestStart = this.runFrames / (this.runCount < MANY ? 8 : 2);
    this.startWindows = windowsOf(this.sinceStart, 4 * this.briefFrames, longestStart);
  }

  /** Whether the rules will stand beside those for known failures. */
  get isNet(): boolean {
    return this.goal.lead > 0;
  }

  /** Whether blocks are parts of lives, so that their peaks do not show how lives differ. */
  get hasFewLives(): boolean {
    return this.lifeCount < this.settings.blocks;
  }

  /** Where lives differ, the next may be unlike all of them. As with Student's t, few need a wider margin. */
  get doubtOfLives(): number {
    return this.lifeCount > 1 ? 1 + this.settings.fewLives / (this.lifeCount - 1) : 1;
  }

  /** Whether an operator has called a few frames healthy, against a rule. Limits must clear those, and no more. */
  get hasExceptions(): boolean {
    this.#exceptions ??= this.vouched.includes(1) && sum(this.vouched) < this.length / 2;
    return this.#exceptions;
  }

  /** The values, with NaN at those exceptions. */
  ordinary(values: Float32Array): Float32Array {
    return this.hasExceptions ? masked(values, this.vouched, 0) : values;
  }

  /** Quantities that rest on the fleet's signals, at every frame. */
  trace(quantities: readonly Quantity[]): Float32Array[] {
    const columns = quantities.map(() => new Float32Array(this.length));
    const channels = quantities.map((value, position) => ({ name: `\0${position}`, value }));
    const names = channels.map(({ name }) => name);
    let at = 0;
    replay(this.fleet, this.runs(), channels, names, (_run, _first, traced) => {
      for (const [position, column] of columns.entries()) column.set(traced[position], at);
      at += traced[0].length;
    });
    return columns;
  }

  /** A function of the rule language over a column, begun afresh in each life. */
  apply(name: "smooth" | "baseline", values: Float32Array, frames: number): Float32Array {
    const key = `${name} ${frames}`;
    const engine = this.#operators.get(key) ?? operator(call(name, "x", frames));
    this.#operators.set(key, engine);
    const results = new Float32Array(this.length);
    for (const { at, length } of this.pieces) {
      engine.reset();
      results.set(engine.trace(values.subarray(at, at + length), ["y"]).channels[0], at);
    }
    return results;
  }

  /** Each piece as a life of its own, which does not fail. */
  runs(): Run[] {
    const width = this.fleet.signals.length;
    return this.pieces.map(({ life, from, length }): Run => {
      const { unit, frames } = this.fleet.lives[life];
      const own = frames.subarray(from * width, (from + length) * width);
      return { life: { unit, frames: own, frameCount: length, ending: "open" }, start: 0, weight: 1 };
    });
  }
}

function operator(value: Quantity): Engine {
  const pool = { signals: [{ name: "x", holdFrames: 0 }], channels: [{ name: "y", value }], bands: [], rules: [] };
  return trialEngine(pool);
}

/** Whole lives if they fit. Otherwise pieces spread evenly over them, and all that an operator has called healthy. */
function piecesOf({ lives }: Fleet, ends: readonly number[], mostFrames: number): Piece[] {
  // For a net, a few more frames cost less than replaying it over those that were left out.
  const share = sum(ends) < 1.25 * mostFrames ? 1 : mostFrames / sum(ends);
  const longest = share < 1 ? Math.ceil(mostFrames / MANY) : Number.POSITIVE_INFINITY;
  const pieces: Piece[] = [];
  let [at, passed] = [0, 0];
  for (const [life, end] of ends.entries()) {
    for (let from = 0; from < end; from += longest) {
      const length = Math.min(longest, end - from);
      const isConfirmed = lives[life].confirmedHealthy?.some((own) => own.from < from + length && own.to > from);
      if (isConfirmed || at <= share * passed) {
        pieces.push({ life, from, length, at });
        at += length;
      }
      passed += length;
    }
  }
  return pieces;
}

function runLengthsOf(sinceStart: Float32Array): number[] {
  const lengths: number[] = [];
  for (let at = 0; at < sinceStart.length; at++) {
    if (at + 1 === sinceStart.length || sinceStart[at + 1] !== sinceStart[at] + 1) lengths.push(sinceStart[at]);
  }
  return lengths;
}

/** Each ends √2 times as long after the start as the one before. */
function windowsOf(sinceStart: Float32Array, first: number, longest: number): StartWindows {
  const windowOf = (frames: number) => Math.max(Math.ceil(2 * Math.log2(frames / first)), 0);
  const ofFrame = new Int8Array(sinceStart.length).fill(-1);
  for (let at = 0; at < ofFrame.length; at++) if (sinceStart[at] <= longest) ofFrame[at] = windowOf(sinceStart[at]);
  return { ends: Array.from({ length: windowOf(longest) + 1 }, (_, window) => first * Math.SQRT2 ** window), ofFrame };
}

/** The length that the middle frame belongs to, so that many short ones have little say. */
function weightedMedian(lengths: readonly number[]): number {
  let left = sum(lengths) / 2;
  for (const length of lengths.toSorted((first, second) => first - second)) {
    left -= length;
    if (left <= 0) return length;
  }
  return 0;
}
