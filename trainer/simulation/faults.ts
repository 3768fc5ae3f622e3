/** A made-up fault that wear and seizure do not show, for trying the rules of normal behaviour. */
import type { Fleet } from "../data/fleet.ts";

const RAMP_FRAMES = 30;

/** In every life, moves the signal at `slot` steadily by `amount`, from frame `first` (counted from 1). In place. */
export function driftSensor({ signals, lives }: Fleet, slot: number, amount: number, first: number): void {
  for (const { frames, frameCount } of lives) {
    for (let frame = first; frame <= frameCount; frame++) {
      const at = (frame - 1) * signals.length + slot;
      const moved = frames[at] + amount * Math.min((frame - first + 1) / RAMP_FRAMES, 1);
      // As few digits as a logger writes.
      frames[at] = Number(moved.toPrecision(5));
    }
  }
}
