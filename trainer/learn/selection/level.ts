/** The alarm on the estimate. Its level is chosen by each life's first alarm: one early frame is one early warning. */
import type { Fleet, Life } from "../../data/fleet.ts";
import type { Channel, Formula } from "../../logic/syntax/syntax.ts";
import { gradeOf, leadOf, type Outcome } from "../../scoring/summary.ts";
import type { Goal } from "../goal/goal.ts";
import { roundedFor } from "../pool/writing.ts";
import { type Run, replay } from "../sample/lessons.ts";
import { doomedAmong, excused } from "./doomed.ts";

/** In wanted leads. One life that alarms very early must not make all the others late. */
const WORST_ERROR = 2;
const LEVELS = 200;
/** The cost is averaged over this many levels on each side, so that the choice does not hang on one life. */
const NEIGHBOURS = 5;

/** An alarm when the estimate is at or below a level, once the smoothing has had some frames to settle. */
export interface Trigger {
  /** Names of channels. */
  readonly estimate: string;
  readonly age: string;
  readonly settling: number;
}

export interface Choice {
  readonly level: number;
  /** For each run, the frame of the life at which it first alarms, from 0; -1 for none. */
  readonly firstAlarms: Int32Array;
  /** The same, at the level that would be best if any number of false alarms were allowed. */
  readonly unrestrained: Int32Array;
  /** The positions of the running lives whose alarms were not held against the level. */
  readonly doomed: Set<number>;
}

export function withLevel({ estimate, age, settling }: Trigger, level: number): Formula {
  return {
    kind: "and",
    left: { kind: "compare", name: estimate, comparison: "<=", value: level },
    right: { kind: "compare", name: age, comparison: ">", value: settling },
  };
}

/** The inverse of `withLevel`. Undefined for a formula of another shape. */
export function triggerOf(formula: Formula): (Trigger & { level: number }) | undefined {
  if (formula.kind !== "and" || formula.left.kind !== "compare" || formula.right.kind !== "compare") return undefined;
  const { left, right } = formula;
  if (left.comparison !== "<=" || right.comparison !== ">") return undefined;
  return { estimate: left.name, level: left.value, age: right.name, settling: right.value };
}

/**
 * The level of least cost among those that keep the false-alarm budget, or come nearest to it.
 * The runs begin with the fleet's whole lives, in order.
 */
export function chooseLevel(
  fleet: Fleet,
  runs: readonly Run[],
  channels: readonly Channel[],
  trigger: Trigger,
  goal: Goal,
): Choice {
  const top = Math.min(goal.horizon, 2 * goal.lead);
  const levels = Array.from({ length: LEVELS - 1 }, (_, step) => roundedFor(top, top * (1 - (step + 1) / LEVELS)));
  const alarms = sweep(fleet, runs, channels, trigger, Float32Array.from(levels));
  const alarmsAt = (level: number) => Int32Array.from(alarms, (frames) => frames[level]);
  const costs = smoothed(
    totals(runs, alarms, ({ life, weight }, outcome) =>
      life.ending === "failed" ? weight * costOf(outcome, goal) : 0,
    ),
  );
  const unrestrained = alarmsAt(costs.indexOf(Math.min(...costs)));
  const doomed = doomedAmong(outcomesOf(fleet.lives, unrestrained), goal);
  const judged = excused(fleet.lives, doomed).map((life) => ({ life }));
  const falseAlarms = totals(judged, alarms, (_, outcome) => Number(gradeOf(outcome, goal) === "false alarm"));
  const allowed = goal.falseAlarms * fleet.lives.filter(({ ending }) => ending !== "failed").length;
  const excess = falseAlarms.map((count) => Math.max(0, count - allowed));
  const [best] = [...levels.keys()].sort(
    (first, second) => excess[first] - excess[second] || costs[first] - costs[second],
  );
  return { level: levels[best], firstAlarms: alarmsAt(best), unrestrained, doomed };
}

/** A miss costs 1, and so does a false alarm. */
export function costOf(outcome: Outcome, goal: Goal): number {
  if (outcome.ending !== "failed") return Number(gradeOf(outcome, goal) === "false alarm");
  return Math.min(Math.abs(leadOf(outcome) / goal.lead - 1), WORST_ERROR) ** 2;
}

export function outcomeOf({ unit, ending, frameCount }: Life, firstAlarm: number): Outcome {
  return { unit, ending, frameCount, alarmFrame: firstAlarm < 0 ? undefined : firstAlarm + 1 };
}

/** With no `firstAlarms`, none of the lives alarms. */
export function outcomesOf(lives: readonly Life[], firstAlarms?: Int32Array): Outcome[] {
  return lives.map((life, at) => outcomeOf(life, firstAlarms?.[at] ?? -1));
}

/** Of the lives that failed. */
export function leadsOf(lives: readonly Life[], firstAlarms: Int32Array): number[] {
  return lives.flatMap((life, at) => (life.ending === "failed" ? leadOf(outcomeOf(life, firstAlarms[at])) : []));
}

/** For each level, the sum of `worth` over the runs. Neighbouring levels mostly share their first alarm. */
function totals<OfLife extends Pick<Run, "life">>(
  runs: readonly OfLife[],
  alarms: readonly Int32Array[],
  worth: (run: OfLife, outcome: Outcome) => number,
): Float64Array {
  const sums = new Float64Array(LEVELS - 1);
  for (const [position, run] of runs.entries()) {
    const frames = alarms[position];
    for (let level = 0, value = 0; level < sums.length; level++) {
      if (level === 0 || frames[level] !== frames[level - 1]) value = worth(run, outcomeOf(run.life, frames[level]));
      sums[level] += value;
    }
  }
  return sums;
}

function smoothed(costs: Float64Array): Float64Array {
  return costs.map((_, level) => {
    let total = 0;
    for (let near = level - NEIGHBOURS; near <= level + NEIGHBOURS; near++) {
      total += costs[Math.min(Math.max(near, 0), costs.length - 1)];
    }
    return total;
  });
}

/** For each run and each of the falling levels, the frame of the first alarm, in one pass. */
function sweep(
  fleet: Fleet,
  runs: readonly Run[],
  channels: readonly Channel[],
  trigger: Trigger,
  levels: Float32Array,
) {
  const alarms: Int32Array[] = [];
  let next = 0;
  replay(fleet, runs, channels, [trigger.estimate], (run, first, traced) => {
    const values = traced[0];
    if (first === run.start) {
      alarms.push(new Int32Array(levels.length).fill(-1));
      next = 0;
    }
    const frames = alarms[alarms.length - 1];
    for (let at = Math.max(0, run.start + trigger.settling - first); at < values.length; at++) {
      while (next < levels.length && values[at] <= levels[next]) frames[next++] = first + at;
    }
  });
  return alarms;
}
