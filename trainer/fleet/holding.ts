/** Signals that are read less often than once a frame are held for longer, so that their usual gaps are no fault. */
import type { Signal } from "../../host/description.ts";
import type { Fleet } from "../data/fleet.ts";
import { quantile } from "../evaluation/statistics.ts";

const SCANNED = { lives: 50, frames: 2000 };
/** Gaps are routine if one reading in so many follows one. */
const ROUTINE = 10;
const USUAL_HOLD = 3;

/** No reading is held for more than `mostFrames`: by then, a warning that it hid would be too late. */
export function withHolds(fleet: Fleet, mostFrames: number): Fleet {
  const signals = fleet.signals.map((signal, position): Signal => {
    if (signal.categories || signal.holdFrames !== undefined) return signal;
    const holdFrames = Math.min(Math.ceil(2 * routineGap(fleet, position)), mostFrames);
    return holdFrames > USUAL_HOLD ? { ...signal, holdFrames } : signal;
  });
  return { ...fleet, signals };
}

/** The gap that nine in ten stay within; 0 if gaps are rare. */
function routineGap({ signals, lives }: Fleet, position: number): number {
  const gaps: number[] = [];
  let readings = 0;
  for (const { frames, frameCount } of lives.slice(0, SCANNED.lives)) {
    for (let frame = 0, last = -1; frame < Math.min(frameCount, SCANNED.frames); frame++) {
      if (Number.isNaN(frames[frame * signals.length + position])) continue;
      if (frame > last + 1) gaps.push(frame - last - 1);
      last = frame;
      readings++;
    }
  }
  return ROUTINE * gaps.length > readings ? quantile(Int32Array.from(gaps).sort(), 0.9) : 0;
}
