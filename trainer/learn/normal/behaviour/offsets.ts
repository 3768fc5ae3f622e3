/** A unit's own offset: where lives differ by more than a fault would, each is judged against its first frames. */
import { deviation, mean, sum } from "../../../../core/statistics.ts";
import { roundedFor } from "../../pool/writing.ts";
import type { History } from "../history/history.ts";
import { type Moments, meanOf, meansOfBlocks, momentsOf } from "../history/series.ts";

/** The errors, each less the mean of its life. */
export function aboutLives({ length, pieces }: History, errors: Float32Array): Float32Array {
  const centred = new Float32Array(length);
  for (const { at: first, length } of pieces) {
    const centre = meanOf(errors, first, first + length);
    for (let at = first; at < first + length; at++) centred[at] = errors[at] - centre;
  }
  return centred;
}

/** Whether lives differ by so much more than the error drifts within one that a baseline, with its own noise, gains. */
export function livesDiffer({ pieces, lifeCount, slowFrames, settings }: History, errors: Float32Array): boolean {
  if (lifeCount < 2) return false;
  const lives = pieces
    .map(({ at, length }) => momentsOf(meansOfBlocks(errors.subarray(at, at + length), slowFrames)))
    .filter(({ count }) => count > 0);
  const pooled = (of: (life: Moments) => number) =>
    sum(lives.map((life) => life.count * of(life))) / sum(lives.map(({ count }) => count));
  const centre = pooled(({ mean }) => mean);
  // The next life may differ by far more than a few did.
  const share = lifeCount < settings.blocks ? 0.25 : 1;
  return pooled(({ mean }) => (mean - centre) ** 2) > share * pooled(({ deviation }) => deviation ** 2);
}

/** A function of the rule language that gives an offset from the errors: their first frames, or their latest. */
export interface Reference {
  readonly name: "baseline" | "smooth";
  readonly frames: number;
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

/** The largest offset that is no fault. Like Student's t, its margin is far wider where there were few lives. */
export function mostOffsetOf({ pieces }: History, errors: Float32Array, least: number): number {
  const offsets = pieces
    .map(({ at, length }) => meanOf(errors, at, at + length))
    .filter((offset) => !Number.isNaN(offset));
  const margin = 4 + 20 / Math.max(offsets.length - 1, 1);
  const most = Math.max(
    Math.abs(mean(offsets)) + margin * deviation(offsets),
    ...offsets.map((offset) => Math.abs(offset) + least),
  );
  return roundedFor(most, most, 2);
}
