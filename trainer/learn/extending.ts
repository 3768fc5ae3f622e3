/**
 * The online phase. A deployed pool is only ever added to, so it forgets no fault and never warns later: its alarm
 * level may rise, or it may gain a part for the failures that it warned of late or not at all.
 */

import { sum } from "../../core/statistics.ts";
import { Monitor } from "../../host/runtime/monitor.ts";
import { compile } from "../compiler/compile.ts";
import type { Fleet } from "../data/fleet.ts";
import { measurePool } from "../logic/syntax/measure.ts";
import type { Pool } from "../logic/syntax/syntax.ts";
import { firstAlarms } from "../scoring/leads.ts";
import { gradeOf, leadOf, type Outcome, summarise } from "../scoring/summary.ts";
import { learnAfresh, type Result } from "./afresh.ts";
import type { Goal } from "./goal/goal.ts";
import { joinPools } from "./joining.ts";
import { withoutFailures } from "./sample/lessons.ts";
import { doomedAmong, excused } from "./selection/doomed.ts";
import { chooseLevel, costOf, triggerOf, withLevel } from "./selection/level.ts";
import type { Progress } from "./selection/loop.ts";
import type { Budget } from "./wear/wear.ts";

/** A change is judged on the lives it was fitted to, so it must take off this share of the deployed pool's cost. */
const CLEAR_GAIN = 0.4;

interface Trial {
  readonly pool: Pool;
  readonly outcomes: readonly Outcome[];
  readonly cost: number;
  readonly falseAlarmShare: number;
}

export function* extend(fleet: Fleet, goal: Goal, deployed: Pool, budget: Budget): Generator<Progress, Result> {
  const old = trialOf(deployed, fleet, goal);
  const grades = old.outcomes.map((outcome) => gradeOf(outcome, goal));
  const isTardy = (at: number) => grades[at] === "late" || grades[at] === "missed";
  if (old.outcomes.some(({ ending }) => ending === "failed")) yield progressOf(old);
  if (!grades.some((_, at) => isTardy(at))) {
    return unchanged(deployed, "The deployed pool was late for no failure in these lives");
  }
  const size = measurePool(deployed);
  const left = { formulas: budget.formulas - size.formulas, indexTerms: budget.indexTerms - size.indexTerms };
  const tardy = withoutFailures(fleet, (at) => !isTardy(at));
  const added = left.formulas > 0 ? finished(learnAfresh(tardy, goal, left)).pool : undefined;
  const allowed = Math.max(goal.falseAlarms, old.falseAlarmShare);
  let best = old;
  for (const pool of [withRaisedLevel(deployed, fleet, goal), added && joinPools(deployed, added)]) {
    const trial = pool && trialOf(pool, fleet, goal);
    if (trial && trial.falseAlarmShare <= allowed && trial.cost < best.cost - CLEAR_GAIN * old.cost) best = trial;
  }
  if (best === old) {
    const obstacle = added ? "Nothing that these lives teach would clearly help" : "--max-formulas leaves no room";
    return unchanged(deployed, obstacle);
  }
  yield progressOf(best);
  return { pool: best.pool, warnings: [] };
}

function finished<Value>(steps: Generator<unknown, Value>): Value {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

function unchanged(pool: Pool, reason: string): Result {
  return { pool, warnings: [`${reason}, so its learned rules stay as they are. To learn anew, train without --from.`] };
}

function trialOf(pool: Pool, fleet: Fleet, goal: Goal): Trial {
  const replayed = firstAlarms(Monitor.loadSync(compile(pool)), fleet);
  const outcomes = excused(replayed, doomedAmong(replayed, goal));
  const falseAlarmShare = summarise(outcomes, goal).falseAlarmShare || 0;
  return { pool, outcomes, falseAlarmShare, cost: sum(outcomes.map((outcome) => costOf(outcome, goal))) };
}

function progressOf({ pool, outcomes }: Trial): Progress {
  const leads = outcomes.filter(({ ending }) => ending === "failed").map(leadOf);
  return { formulas: measurePool(pool).formulas, leads };
}

/** Undefined if the pool has no alarm on its estimate, or no higher level is better. */
function withRaisedLevel(pool: Pool, fleet: Fleet, goal: Goal): Pool | undefined {
  const runs = fleet.lives.map((life) => ({ life, start: 0, weight: 1 }));
  const rules = pool.rules.map((rule) => {
    const trigger = rule.kind === "alarm" && triggerOf(rule.formula);
    if (!trigger) return rule;
    const { level } = chooseLevel(fleet, runs, pool.channels, trigger, goal);
    return level > trigger.level ? { ...rule, formula: withLevel(trigger, level) } : rule;
  });
  return rules.some((rule, at) => rule !== pool.rules[at]) ? { ...pool, rules } : undefined;
}
