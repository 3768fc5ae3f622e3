/** Faults of the field, put into a copy of a fleet. */
import type { Fleet } from "../trainer/data/fleet.ts";

/** The signal gives `reading`, which by default is none, from that share of each life onward. */
export function withDeadSignal(fleet: Fleet, signal: number, share: number, reading = Number.NaN): Fleet {
  const width = fleet.signals.length;
  const lives = fleet.lives.map((life) => {
    const frames = life.frames.slice();
    for (let at = Math.floor(share * life.frameCount) * width + signal; at < frames.length; at += width)
      frames[at] = reading;
    return { ...life, frames };
  });
  return { ...fleet, lives };
}
