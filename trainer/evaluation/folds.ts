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
  return deal(fleet, unitsOf(fleet), count);
}

function deal(fleet: Fleet, units: readonly string[], count: number): Fold[] {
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

/** Five folds that each get their share of the units that failed, however few those are. */
export function evenFoldsOf(fleet: Fleet): Fold[] {
  const failed = new Set(fleet.lives.filter(({ ending }) => ending === "failed").map(({ unit }) => unit));
  const units = [...failed, ...unitsOf(fleet).filter((unit) => !failed.has(unit))];
  return deal(fleet, units, 5).filter(({ test }) => test.lives.length > 0);
}

/** Enough to tell a good pool from a poor one. Each fold more costs a whole fit. */
const ENOUGH_FAILURES = 20;

/** The first folds, as many as it takes to test enough failures. */
export function enoughOf(folds: readonly Fold[]): Fold[] {
  let tested = 0;
  return folds.filter(({ test }) => {
    const needed = tested < ENOUGH_FAILURES;
    tested += failuresOf(test);
    return needed;
  });
}

export function failuresOf(fleet: Fleet): number {
  return fleet.lives.filter(({ ending }) => ending === "failed").length;
}
