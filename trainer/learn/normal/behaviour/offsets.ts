/** A unit's own offset: where lives differ by more than a fault would, each is judged against its first frames. */
import { deviation, mean } from "../../../../core/statistics.ts";
import { roundedFor } from "../../pool/writing.ts";
import type { History } from "../history/history.ts";
import { momentsOf } from "../history/series.ts";
import { smoothed } from "./limits.ts";

/** The errors, each less the mean of its life. */
export function aboutLives(history: History, errors: Float32Array): Float32Array {
  const centred = new Float32Array(errors.length);
  const means = meansOfLives(history, errors);
  for (const [piece, { at: first, length }] of history.pieces.entries()) {
    for (let at = first; at < first + length; at++) centred[at] = errors[at] - means[piece];
  }
  return centred;
}

/** Whether lives differ by so much more than the error drifts within one that a baseline, with its own noise, gains. */
export function livesDiffer(history: History, errors: Float32Array): boolean {
  if (history.lifeCount < 2) return false;
  const centred = aboutLives(history, errors);
  const between = momentsOf(errors).deviation ** 2 - momentsOf(centred).deviation ** 2;
  // The next life may differ by far more than a few did.
  return (
    between >
    (history.lifeCount < history.settings.blocks ? 0.5 : 2) * momentsOf(smoothed(history, centred)).deviation ** 2
  );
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
export function mostOffsetOf(history: History, errors: Float32Array, least: number): number {
  const offsets = meansOfLives(history, errors).filter((offset) => !Number.isNaN(offset));
  const margin = 4 + 20 / Math.max(offsets.length - 1, 1);
  const most = Math.max(Math.abs(mean(offsets)) + margin * deviation(offsets) || 0, ...offsets.map(Math.abs), least);
  return roundedFor(most, most, 2);
}

function meansOfLives({ pieces }: History, errors: Float32Array): number[] {
  return pieces.map(({ at, length }) => momentsOf(errors.subarray(at, at + length)).mean);
}
