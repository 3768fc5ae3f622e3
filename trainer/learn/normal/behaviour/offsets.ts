/** A unit's own offset: where lives differ by more than a fault would, each is judged against its first frames. */
import { deviation, mean, sum } from "../../../../core/statistics.ts";
import { roundedFor } from "../../pool/writing.ts";
import type { History } from "../history/history.ts";
import { type Moments, meanOf, meansOfBlocks, momentsOf } from "../history/series.ts";
import type { Limits } from "./limits.ts";

/** The errors, each less the mean of its life. */
export function aboutLives({ pieces }: History, errors: Float32Array): Float32Array {
  const centred = new Float32Array(errors.length);
  for (const { at: first, length } of pieces) {
    const centre = meanOf(errors, first, first + length);
    for (let at = first; at < first + length; at++) centred[at] = errors[at] - centre;
  }
  return centred;
}

/** Whether lives differ by so much more than the error drifts within one that a baseline, with its own noise, gains. */
export function livesDiffer({ pieces, lifeCount, slowFrames, hasFewLives }: History, errors: Float32Array): boolean {
  if (lifeCount < 2) return false;
  const lives = pieces
    .map(({ at, length }) => momentsOf(meansOfBlocks(errors.subarray(at, at + length), slowFrames)))
    .filter(({ count }) => count > 0);
  const pooled = (of: (life: Moments) => number) =>
    sum(lives.map((life) => life.count * of(life))) / sum(lives.map(({ count }) => count));
  const centre = pooled(({ mean }) => mean);
  // The next life may differ by far more than a few did.
  const share = hasFewLives ? 0.25 : 1;
  return pooled(({ mean }) => (mean - centre) ** 2) > share * pooled(({ deviation }) => deviation ** 2);
}

/** A function of the rule language that gives an offset from the errors: their first frames, or their latest. */
export interface Reference {
  readonly name: "baseline" | "smooth";
  readonly frames: number;
}

export interface Offset extends Reference {
  /** The largest that is no fault. */
  readonly most: number;
  /** A lone step past this does not count. Absent where none could move the offset far. */
  readonly spike?: number;
}

/** The errors less their offset, which is taken from the `settled` ones. It counts as 0 until there is one. */
export function lessOffsets(
  history: History,
  errors: Float32Array,
  settled: Float32Array,
  { name, frames }: Reference,
): Float32Array {
  const results = history.apply(name, settled, frames);
  for (let at = 0; at < errors.length; at++) results[at] = errors[at] - (results[at] || 0);
  return results;
}

/** For a signal whose lives differ, or whose level moves: by up to `roaming`, if it does. */
export function offsetOf(
  history: History,
  errors: Float32Array,
  reference: Reference,
  { bound, headroom }: Limits,
  roaming: number,
): Offset {
  const means = history.pieces.map(({ at, length }) => meanOf(errors, at, at + length));
  const seen = means.filter((offset) => !Number.isNaN(offset));
  // Like Student's t, the margin is far wider where there were few lives.
  const margin = 4 + 20 / Math.max(seen.length - 1, 1);
  const furthest = seen.reduce((size, offset) => Math.max(size, Math.abs(offset)), 0);
  const room = Math.max(history.doubtOfLives * bound, roaming);
  const most = Math.max(Math.abs(mean(seen)) + margin * deviation(seen) || 0, furthest + room);
  // One reading that is not quite wild would move a baseline for life.
  const isSwayed = reference.name === "baseline" && most / reference.frames > Math.min(headroom.low, headroom.high) / 2;
  return { ...reference, most: roundedFor(most, most, 2), spike: isSwayed ? bound : undefined };
}
