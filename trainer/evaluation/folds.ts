/** Splits of a fleet for held-out checks. They are by unit, so that no machine is on both sides. No frame is copied. */
import type { Fleet } from "../data/fleet.ts";

export interface Fold {
  readonly train: Fleet;
  readonly test: Fleet;
}

/** The fleet's units, in the order of their first rows. */
export function unitsOf(fleet: Fleet): string[] {
  return [...new Set(fleet.lives.map(({ unit }) => unit))];
}

export function holdOut(fleet: Fleet, units: ReadonlySet<string>): Fold {
  return {
    train: { ...fleet, lives: fleet.lives.filter(({ unit }) => !units.has(unit)) },
    test: { ...fleet, lives: fleet.lives.filter(({ unit }) => units.has(unit)) },
  };
}

/** The i-th unit is tested in fold i mod `count`. */
export function foldsOf(fleet: Fleet, count = 5): Fold[] {
  const units = unitsOf(fleet);
  return Array.from({ length: count }, (_, fold) =>
    holdOut(fleet, new Set(units.filter((_, position) => position % count === fold))),
  );
}

/** The fleet as gateways fitted in mid-life would see it: each life without the first `share` of its frames. */
export function cutStarts(fleet: Fleet, share: number): Fleet {
  const lives = fleet.lives.map((life) => {
    const cut = Math.floor(life.frameCount * share);
    return { ...life, frames: life.frames.subarray(cut * fleet.signals.length), frameCount: life.frameCount - cut };
  });
  return { ...fleet, lives };
}
