/** The runs of a monitor that are learned from: whole lives, and variants of them as they are met in the field. */
import { type Random, seeded, shuffled } from "../../../core/random.ts";
import { sum } from "../../../core/statistics.ts";
import type { Fleet, Life } from "../../data/fleet.ts";
import type { Goal } from "../goal/goal.ts";
import { settingsOf } from "../settings/settings.ts";

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** The monitor, switched on at frame `start` of a life. */
export interface Run {
  readonly life: Life;
  readonly start: number;
  readonly weight: number;
  /** Absent in a run of the life as it was. */
  readonly variant?: "late start" | "long life";
  /** In a long life `start` is below 0, and the frames up to 0 go back and forth over this many first frames. */
  readonly healthyFrames?: number;
}

/** The failed lives, then those that are right-censored late enough to show a healthy frame. */
export function wholeRunsOf({ lives }: Fleet, goal: Goal): Run[] {
  const random = seeded(goal.seed);
  const failed = lives.filter(({ ending }) => ending === "failed");
  const censored = lives.filter(({ ending, frameCount }) => ending !== "failed" && frameCount > goal.horizon);
  return [...someRuns(failed, goal, random), ...someRuns(censored, goal, random)];
}

/** The whole lives first, then their variants. */
export function runsOf(fleet: Fleet, goal: Goal): Run[] {
  const { lateStartWeight, longLifeWeight, lifeShare } = settingsOf(goal, "sample");
  const whole = wholeRunsOf(fleet, goal);
  const phase = seeded(goal.seed)();
  const variants = whole.flatMap(({ life, weight }, position): Run[] => {
    // Steps of the golden ratio spread even a few shares evenly.
    const shift = Math.floor(((phase + position * GOLDEN_RATIO) % 1) * life.frameCount);
    const healthyFrames = Math.ceil(lifeShare * life.frameCount);
    const startsHealthy = life.frameCount - healthyFrames > goal.horizon;
    const longWeight = startsHealthy ? weight * longLifeWeight : 0;
    return [
      { variant: "late start", life, start: shift, weight: weight * lateStartWeight },
      { variant: "long life", life, start: -2 * shift, weight: longWeight, healthyFrames },
    ];
  });
  return [...whole, ...variants.filter(({ weight }) => weight > 0)];
}

/** Runs of whole lives, which stand for all of them. */
function someRuns(lives: readonly Life[], goal: Goal, random: Random): Run[] {
  const { mostLives, mostFrames, enoughLives } = settingsOf(goal, "sample");
  const affordable = Math.floor((mostFrames * lives.length) / sum(lives.map(({ frameCount }) => frameCount)));
  const count = Math.min(mostLives, Math.max(2 * enoughLives, affordable));
  const chosen = count < lives.length ? shuffled(lives, random).slice(0, count) : lives;
  return chosen.map((life) => ({ life, start: 0, weight: lives.length / chosen.length }));
}

/** A late start within the horizon of its end. It shows how wrong an estimate can be, and no more. */
export function isBrief(run: Run, { horizon }: Goal): boolean {
  return run.variant !== undefined && lengthOf(run) < horizon;
}

export function lengthOf({ life, start }: Run): number {
  return life.frameCount - start;
}

/** The frame of the life that a run shows at `frame`. */
export function shownFrame(run: Run, frame: number): number {
  if (frame >= 0) return frame;
  const { healthyFrames = 0 } = run;
  const turn = (-frame - 1) % (2 * healthyFrames);
  return Math.min(turn, 2 * healthyFrames - 1 - turn);
}

/** The run's frames, with only the signals at these rising positions. */
export function framesOf(run: Run, positions: Int32Array): Float32Array {
  const { life, start } = run;
  const width = life.frames.length / life.frameCount;
  const real = life.frames.subarray(Math.max(start, 0) * width);
  const kept = positions.length === width ? real : columnsOf(real, width, positions);
  if (start >= 0) return kept;
  const frames = new Float32Array(lengthOf(run) * positions.length);
  frames.set(kept, -start * positions.length);
  for (let frame = start; frame < 0; frame++) {
    const from = (shownFrame(run, frame) - start) * positions.length;
    frames.copyWithin((frame - start) * positions.length, from, from + positions.length);
  }
  return frames;
}

function columnsOf(frames: Float32Array, width: number, positions: Int32Array): Float32Array {
  const kept = new Float32Array((frames.length / width) * positions.length);
  for (let from = 0, to = 0; from < frames.length; from += width) {
    for (let at = 0; at < positions.length; at++) kept[to++] = frames[from + positions[at]];
  }
  return kept;
}
