/** How long after a start a signal still reads too low or too high, as coolant does until the engine is warm. */
import { roundedFor } from "../../pool/writing.ts";
import { type History, MANY } from "../history/history.ts";
import type { Sensor } from "../history/sensors.ts";
import { momentsOf } from "../history/series.ts";
import type { Design } from "./design.ts";

/** A number for each direction in which a signal can stray. */
export interface Sides {
  readonly low: number;
  readonly high: number;
}

/** In frames; 0 on a side where it is right from the first. */
export function settlingOf(design: Design, target: Sensor, errors: Float32Array): Sides {
  const { sinceStart, runFrames, runCount, briefFrames } = design.history;
  const late = momentsOf(settledAfter(design.history, runFrames / 2, errors));
  // A tight equation shows lapses that are nothing beside what the signal does in use.
  const tolerance = Math.max(2 * late.deviation, design.spreadOf(target).deviation / 10, target.resolution);
  // With few starts a slow drift can pass for start-up, so only a short and marked one is believed.
  const longest = runFrames / (runCount < MANY ? 8 : 2);
  // Each window of time since a start is √2 times as long as the one before.
  const windowOf = (frames: number) => Math.max(Math.ceil(2 * Math.log2(frames / (4 * briefFrames))), 0);
  const count = windowOf(longest) + 1;
  const [below, above, sizes] = [new Float64Array(count), new Float64Array(count), new Int32Array(count)];
  for (let at = 0; at < errors.length; at++) {
    const error = errors[at] - late.mean;
    if (sinceStart[at] > longest || Number.isNaN(error)) continue;
    const window = windowOf(sinceStart[at]);
    (error < 0 ? below : above)[window] += error * error;
    sizes[window]++;
  }
  const lasting = (squares: Float64Array) => {
    const strays = (window: number, times = 1) => squares[window] > (times * tolerance) ** 2 * sizes[window];
    const last = sizes.findLastIndex((_, window) => strays(window));
    if (last < 0 || (runCount < MANY && (last === count - 1 || !strays(0, 2)))) return 0;
    const frames = 4 * briefFrames * Math.SQRT2 ** last;
    return Math.ceil(roundedFor(frames, frames, 2));
  };
  return { low: lasting(below), high: lasting(above) };
}

/** Errors on a side that has not yet settled count as none. */
export function excusingStarts({ sinceStart }: History, errors: Float32Array, waits: Sides): Float32Array {
  if (waits.low + waits.high === 0) return errors;
  return errors.map((error, at) => (sinceStart[at] <= (error < 0 ? waits.low : waits.high) ? 0 * error : error));
}

/** The values, with NaN up to that many frames since a start. */
export function settledAfter({ sinceStart }: History, frames: number, values: Float32Array): Float32Array {
  if (frames === 0) return values;
  const settled = values.slice();
  for (let at = 0; at < settled.length; at++) if (sinceStart[at] <= frames) settled[at] = Number.NaN;
  return settled;
}
