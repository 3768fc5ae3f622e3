/** How long a missing reading is bridged: longer for a signal that is seldom read, and never for an event. */
import type { Signal } from "../../../core/signal.ts";
import { quantile, sum } from "../../../core/statistics.ts";
import type { Fleet } from "../../data/fleet.ts";

const SCANNED = { lives: 50, frames: 2000 };
/** Gaps are routine if one reading in so many follows one. */
const ROUTINE = 10;
const USUAL_HOLD = 3;

/** No reading is held for more than `mostFrames`: by then, a warning that it hid would be too late. */
export function withHolds(fleet: Fleet, mostFrames: number): Fleet {
  const signals = fleet.signals.map((signal, position): Signal => {
    if (signal.holdFrames !== undefined) return signal;
    if (signal.categories) return isState(fleet, position) ? { ...signal, holdFrames: USUAL_HOLD } : signal;
    const holdFrames = Math.min(Math.ceil(2 * routineGap(fleet, position)), mostFrames);
    if (holdFrames > USUAL_HOLD) return { ...signal, holdFrames };
    return isFlag(fleet, position) && !isState(fleet, position) ? { ...signal, holdFrames: 0 } : signal;
  });
  return { ...fleet, signals };
}

function isFlag({ signals, lives }: Fleet, position: number): boolean {
  return lives.slice(0, SCANNED.lives).every(({ frames }) => {
    for (let at = position; at < frames.length; at += signals.length) if (frames[at] && frames[at] !== 1) return false;
    return true;
  });
}

/** A category or flag is a state, not a stream of events, if its last value is a far better guess than its commonest. */
function isState({ signals, lives }: Fleet, position: number): boolean {
  const counts = new Int32Array(signals[position].categories?.length ?? 2);
  let changes = 0;
  for (const { frames, frameCount } of lives.slice(0, SCANNED.lives)) {
    for (let frame = 1; frame < Math.min(frameCount, SCANNED.frames); frame++) {
      const at = frame * signals.length + position;
      counts[frames[at]]++;
      if (Math.abs(frames[at] - frames[at - signals.length]) > 0) changes++;
    }
  }
  return 2 * changes < sum(counts) - counts.reduce((most, count) => Math.max(most, count), 0);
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
