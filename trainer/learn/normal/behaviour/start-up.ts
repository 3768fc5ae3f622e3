/** How long after a start a signal still reads too low or too high, as coolant does until the engine is warm. */
import { roundedFor } from "../../pool/writing.ts";
import { type History, MANY, type StartWindows } from "../history/history.ts";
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
  const { startWindows, runFrames, runCount } = design.history;
  const late = momentsOf(settledAfter(design.history, runFrames / 2, errors));
  // A tight equation shows lapses that are nothing beside what the signal does in use.
  const tolerance = Math.max(2 * late.deviation, design.spreadOf(target).deviation / 10, target.resolution);
  const count = startWindows.ends.length;
  const [below, above, sizes] = squaresByWindow(startWindows, errors, late.mean);
  const lasting = (squares: Float64Array) => {
    const strays = (window: number, times = 1) => squares[window] > (times * tolerance) ** 2 * sizes[window];
    const last = sizes.findLastIndex((_, window) => strays(window));
    // With few starts a slow drift can pass for start-up, so only a short and marked one is believed.
    if (last < 0 || (runCount < MANY && (last === count - 1 || !strays(0, 2)))) return 0;
    const frames = startWindows.ends[last];
    return Math.ceil(roundedFor(frames, frames, 2));
  };
  return { low: lasting(below), high: lasting(above) };
}

/** For each window, the sums of squares of the errors below and above `centre`, and the number of errors. */
function squaresByWindow({ ends, ofFrame }: StartWindows, errors: Float32Array, centre: number): Float64Array[] {
  const [below, above, sizes] = [0, 1, 2].map(() => new Float64Array(ends.length));
  for (let at = 0; at < errors.length; at++) {
    const window = ofFrame[at];
    const error = errors[at] - centre;
    if (window < 0 || Number.isNaN(error)) continue;
    // Without a branch, which noise would make unpredictable.
    const over = (error + Math.abs(error)) / 2;
    above[window] += over * over;
    below[window] += (error - over) * (error - over);
    sizes[window]++;
  }
  return [below, above, sizes];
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
