/** The level of an alarm, chosen by each life's first alarm: one early frame is one early warning. */
import type { Fleet, Life } from "../data/fleet.ts";
import { gradeOf, type Outcome } from "../evaluation/summary.ts";
import type { Goal } from "../learning/learner.ts";
import type { Channel } from "../logic/syntax.ts";
import { type Run, replay } from "./lessons.ts";

/** In wanted leads. One life that alarms very early must not make all the others late. */
const WORST_ERROR = 2;
/** The cost is averaged over this many levels on each side, so that the choice does not hang on one life. */
const NEIGHBOURS = 5;

/** The alarm: the channel is at or below a level, and was so for `persistence` frames before. */
export interface Trigger {
  readonly channels: readonly Channel[];
  readonly name: string;
  readonly persistence: number;
  /** Falling. */
  readonly levels: readonly number[];
}

export interface Choice {
  readonly level: number;
  /** For each run, the frame of the life at which it first alarms, from 0; -1 for none. */
  readonly firstAlarms: Int32Array;
  /** Most failures are warned of on time. */
  readonly precise: boolean;
}

interface Tally {
  cost: number;
  onTime: number;
  /** Alarms that a life outlasted by more than the horizon. */
  refuted: number;
  falseAlarms: number;
}

export function chooseLevel(fleet: Fleet, runs: readonly Run[], trigger: Trigger, goal: Goal): Choice {
  const alarms = sweep(fleet, runs, trigger);
  const tallies = trigger.levels.map((): Tally => ({ cost: 0, onTime: 0, refuted: 0, falseAlarms: 0 }));
  let [failures, survivors] = [0, 0];
  for (const [position, run] of runs.entries()) {
    if (run.start === 0 && run.life.ending === "failed") failures += run.weight;
    else if (run.start === 0) survivors += run.weight;
    for (const [level, tally] of tallies.entries()) count(tally, run, alarms[position][level], goal);
  }
  const precise = tallies.some(({ onTime }) => onTime >= failures / 2);
  // Where warnings come true, one in the last frames of a unit that still runs is far more likely right than false.
  const excess = ({ refuted, falseAlarms }: Tally) =>
    Math.max(0, (precise ? refuted : falseAlarms) - goal.falseAlarms * survivors);
  const costAround = (level: number) => {
    let total = 0;
    for (let near = level - NEIGHBOURS; near <= level + NEIGHBOURS; near++) {
      total += tallies[Math.min(Math.max(near, 0), tallies.length - 1)].cost;
    }
    return total;
  };
  const [best] = [...tallies.keys()]
    .filter((level) => !precise || tallies[level].onTime >= failures / 2)
    .sort(
      (first, second) => excess(tallies[first]) - excess(tallies[second]) || costAround(first) - costAround(second),
    );
  return { level: trigger.levels[best], firstAlarms: Int32Array.from(alarms, (frames) => frames[best]), precise };
}

export function outcomeOf({ unit, ending, frameCount }: Life, firstAlarm: number): Outcome {
  return { unit, ending, frameCount, alarmFrame: firstAlarm < 0 ? undefined : firstAlarm + 1 };
}

function count(tally: Tally, { life, start, weight }: Run, frame: number, goal: Goal): void {
  const lead = frame < 0 ? 0 : life.frameCount - 1 - frame;
  if (life.ending === "failed") tally.cost += weight * Math.min(Math.abs(lead / goal.lead - 1), WORST_ERROR) ** 2;
  if (start > 0) return;
  const grade = gradeOf(outcomeOf(life, frame), goal);
  if (grade === "on time") tally.onTime += weight;
  if (grade === "false alarm") tally.falseAlarms += weight;
  if (grade === "false alarm" && lead > goal.horizon) tally.refuted += weight;
}

/** For each run and level, the frame of the first alarm, in one pass. */
function sweep(fleet: Fleet, runs: readonly Run[], { channels, name, persistence, levels }: Trigger): Int32Array[] {
  const alarms: Int32Array[] = [];
  let [next, since] = [0, new Float64Array()];
  const exact = Float32Array.from(levels);
  // since[level]: the frame from which the channel has stayed at or below it. Only the first `below` levels have one.
  let below = 0;
  replay(fleet, runs, channels, [name], (run, first, [values]) => {
    if (first === run.start) {
      alarms.push(new Int32Array(levels.length).fill(-1));
      [next, below, since] = [0, 0, new Float64Array(levels.length)];
    }
    const frames = alarms[alarms.length - 1];
    for (let at = 0; at < values.length; at++) {
      while (below > next && !(values[at] <= exact[below - 1])) below--;
      while (values[at] <= exact[below]) since[below++] = first + at;
      while (next < below && first + at - since[next] >= persistence) frames[next++] = first + at;
    }
  });
  return alarms;
}
