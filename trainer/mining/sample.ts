/** The lives that the miner works on: few enough that its time and memory level off, however large the fleet. */
import type { Fleet, Life } from "../data/fleet.ts";
import type { Goal } from "../learning/learner.ts";
import { seeded, shuffled } from "../random.ts";
import { Columns } from "./columns.ts";
import type { Conditioned } from "./conditioning.ts";
import { Lanes } from "./lanes.ts";
import { Truths } from "./truths.ts";

/** Of each kind, failed and not, if there are as many. */
const LEAST_LIVES = 64;

export interface Limits {
  readonly frames: number;
  /** Only the end of a longer life is kept. */
  readonly lifeFrames: number;
}

export interface Excerpt extends Life {
  /** The position of the whole life in its fleet, and the number of frames cut from its start. */
  readonly source: number;
  readonly cut: number;
}

/** An alarm within the horizon before a repair is neither false nor known to be true, so those frames are left out. */
export function excerptsOf({ lives, signals }: Fleet, goal: Goal, limits: Limits): Excerpt[] {
  const excerpts = lives.flatMap((life, source): Excerpt[] => {
    const end = life.frameCount - (life.ending === "repaired" ? goal.horizon + 1 : 0);
    const cut = Math.max(0, end - limits.lifeFrames);
    const frames = life.frames.subarray(cut * signals.length, end * signals.length);
    return end > 0 ? [{ ...life, frames, frameCount: end - cut, source, cut }] : [];
  });
  const random = seeded(goal.seed);
  return [true, false].flatMap((failed) => {
    const kind = excerpts.filter(({ ending }) => (ending === "failed") === failed);
    let frames = 0;
    return shuffled(kind, random).filter((life, taken) => {
      frames += life.frameCount;
      return taken < LEAST_LIVES || 2 * frames <= limits.frames;
    });
  });
}

export class Sample {
  readonly fleet: Fleet;
  readonly lanes: Lanes;
  readonly columns: Columns;
  readonly truths: Truths;

  constructor(
    whole: Fleet,
    readonly lives: readonly Excerpt[],
    channels: readonly Conditioned[],
  ) {
    this.fleet = { ...whole, lives };
    this.lanes = new Lanes(lives);
    this.columns = new Columns(this.fleet, channels);
    this.truths = new Truths(this.lanes, this.columns);
  }
}
