/**
 * Splits of a fleet for held-out checks. They are by unit, so that no machine is on both sides, or where units are few
 * by time, so that no monitor has seen what comes after it. No frame is copied.
 */
import type { Fleet, Life } from "../data/fleet.ts";
import type { TestLife } from "../scoring/leads.ts";

export interface Fold {
  readonly train: Fleet;
  readonly test: Fleet;
  /** It is split by time, and not by unit. */
  readonly inTime?: boolean;
}

export const USUAL_FOLDS = 5;
/** A check in time order begins by learning from this share of the failures. */
const FIRST_SHARE = 1 / 3;
/** Enough to tell a good pool from a poor one. */
const ENOUGH_FAILURES = 20;

/** The fleet's units, in the order of their first rows. */
export function unitsOf(fleet: Fleet): string[] {
  return [...new Set(fleet.lives.map(({ unit }) => unit))];
}

export function failuresOf(fleet: Fleet): number {
  return fleet.lives.filter(hasFailed).length;
}

const hasFailed = ({ ending }: Life) => ending === "failed";

export function holdOut(fleet: Fleet, units: ReadonlySet<string>): Fold {
  return {
    train: { ...fleet, lives: fleet.lives.filter(({ unit }) => !units.has(unit)) },
    test: { ...fleet, lives: fleet.lives.filter(({ unit }) => units.has(unit)) },
  };
}

/** The i-th unit is tested in fold i mod `count`. */
export function foldsOf(fleet: Fleet, count = USUAL_FOLDS): Fold[] {
  return deal(fleet, unitsOf(fleet), count);
}

function deal(fleet: Fleet, units: readonly string[], count: number): Fold[] {
  return Array.from({ length: count }, (_, fold) =>
    holdOut(fleet, new Set(units.filter((_, position) => position % count === fold))),
  );
}

/** Up to five folds that each get their share of the failures. They go by time if a few units failed over and over. */
export function evenFoldsOf(fleet: Fleet, horizon: number): Fold[] {
  const failed = new Set(fleet.lives.filter(hasFailed).map(({ unit }) => unit));
  if (failed.size < USUAL_FOLDS && failuresOf(fleet) >= Math.max(2, 2 * failed.size))
    return timeFoldsOf(fleet, horizon);
  const units = [...failed, ...unitsOf(fleet).filter((unit) => !failed.has(unit))];
  return units.length > 1 ? deal(fleet, units, Math.min(USUAL_FOLDS, units.length)) : [];
}

/** The first folds, as many as it takes to test enough failures. */
export function enoughOf(folds: readonly Fold[]): Fold[] {
  let tested = 0;
  return folds.filter(({ test }) => {
    const needed = tested < ENOUGH_FAILURES;
    tested += failuresOf(test);
    return needed;
  });
}

/** When a frame of a life came, on a scale that all lives share. */
type Clock = (life: Life, frame: number) => number;

const byTime: Clock = (life, frame) => life.times?.[frame] ?? byPosition(life, frame);
const byPosition: Clock = ({ firstFrame = 0 }, frame) => firstFrame + frame;
const endOf = (life: Life, clock: Clock) => clock(life, life.frameCount - 1);

/** Forward chaining: each fold learns from all up to some failure, and is tested until the next fold begins. */
export function timeFoldsOf(fleet: Fleet, horizon: number, count = USUAL_FOLDS): Fold[] {
  // A count of cycles may start again in each life, so only dates order lives.
  const clock = fleet.dated ? byTime : byPosition;
  const ends = [...new Set(fleet.lives.filter(hasFailed).map((life) => endOf(life, clock)))].sort((a, b) => a - b);
  const tested = ends.slice(Math.ceil(FIRST_SHARE * ends.length) - 1, -1);
  const cuts = [...new Set(Array.from({ length: count }, (_, at) => tested[Math.floor((at * tested.length) / count)]))];
  if (tested.length === 0) return [];
  return cuts.map((cut, at) => {
    const isPast = (time: number) => time <= cut;
    const { train, test } = split(fleet, clock, isPast, horizon);
    const lives = test.lives.filter((life) => !(endOf(life, clock) > cuts[at + 1]));
    return { train, test: { ...test, lives }, inTime: true };
  });
}

/** A backtest: all before `time`, in the data's own terms, against the rest. */
export function foldAfter(fleet: Fleet, time: number, horizon: number): Fold {
  return split(fleet, byTime, (given) => given < time, horizon);
}

/**
 * A life that spans the cut is censored there for learning. It is tested with its earlier frames as history, as a
 * gateway has them after an install. A failure just after the cut keeps its horizon, from which nothing was learned.
 */
function split(fleet: Fleet, clock: Clock, isPast: (time: number) => boolean, horizon: number): Fold {
  const past: Life[] = [];
  const rest: TestLife[] = [];
  for (const life of fleet.lives) {
    const { frameCount } = life;
    let cut = 0;
    while (cut < frameCount && isPast(clock(life, cut))) cut++;
    if (cut === frameCount) past.push(life);
    else {
      if (cut > 0) past.push({ ...partOf(life, 0, cut, fleet), ending: "open" });
      rest.push({ ...life, untestedFrames: hasFailed(life) ? Math.max(0, Math.min(cut, frameCount - horizon)) : cut });
    }
  }
  return { train: { ...fleet, lives: past }, test: { ...fleet, lives: rest }, inTime: true };
}

/** The fleet as gateways fitted in mid-life would see it: each life without the first `share` of its frames. */
export function cutStarts(fleet: Fleet, share: number): Fleet {
  const lives = fleet.lives.map((life: TestLife) => {
    const cut = Math.floor(life.frameCount * share);
    const untestedFrames = life.untestedFrames && Math.max(0, life.untestedFrames - cut);
    return { ...partOf(life, cut, life.frameCount, fleet), untestedFrames };
  });
  return { ...fleet, lives };
}

function partOf(life: Life, from: number, to: number, { signals }: Fleet): Life {
  return {
    ...life,
    frames: life.frames.subarray(from * signals.length, to * signals.length),
    frameCount: to - from,
    firstFrame: (life.firstFrame ?? 0) + from,
    times: life.times?.subarray(from, to),
  };
}
