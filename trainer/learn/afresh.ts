/** One pool for a fleet: gradual wear, the events that failures follow, or both, whichever warns best. */

import { counted, list } from "../../core/wording.ts";
import type { Fleet } from "../data/fleet.ts";
import { measurePool } from "../logic/syntax/measure.ts";
import type { Pool } from "../logic/syntax/syntax.ts";
import { summarise } from "../scoring/summary.ts";
import { withInterval } from "./calibration/interval.ts";
import type { Goal } from "./goal/goal.ts";
import { COUNTDOWN_FORMULAS, joinPools, poolOfCauses } from "./joining.ts";
import { mineCauses } from "./patterns/causes.ts";
import { withoutUnused } from "./pool/names.ts";
import { Lessons } from "./sample/lessons.ts";
import { doomedAmong, excused } from "./selection/doomed.ts";
import { leadsOf, outcomesOf } from "./selection/level.ts";
import type { Method, Progress } from "./selection/loop.ts";
import { type Budget, learnWear } from "./wear/wear.ts";

/** The share of the formulas that wear leaves for mined rules, and for extending the pool later. */
const RESERVE = 0.2;
/** The user is told if the false-alarm budget costs this share of the failures their timely warning. */
const DEAR_BUDGET = 0.2;
/** A pool that alarms in more of the sound lives than this is not worth offering. */
const WIDEST_BUDGET = 0.5;
const UNITS_NAMED = 10;

export type Result = ReturnType<Method["finish"]>;

export function* learnAfresh(fleet: Fleet, goal: Goal, budget: Budget): Generator<Progress, Result> {
  const lessons = new Lessons(fleet, goal);
  const wear = yield* learnWear(lessons, { ...budget, formulas: Math.ceil((1 - RESERVE) * budget.formulas) });
  let { pool, firstAlarms } = wear;
  const formulas = budget.formulas - measurePool(pool).formulas - COUNTDOWN_FORMULAS;
  const mineExcusing = (doomed: Set<number>) => {
    const judged = { ...fleet, lives: excused(fleet.lives, doomed) };
    const causes = mineCauses(judged, goal, { formulas, firstAlarms, unrestrained: wear.unrestrained });
    return { doomed, judged, causes };
  };
  const first = mineExcusing(wear.doomed);
  // A rule that the budget forbade may have fired only in units whose records end between the cause and the failure.
  const forbidden = outcomesOf(first.judged.lives, first.causes.unrestrained);
  const struck = doomedAmong(forbidden, goal);
  const { doomed, judged, causes } = struck.size > 0 ? mineExcusing(new Set([...wear.doomed, ...struck])) : first;
  if (causes.rules.length > 0) {
    const mined = poolOfCauses(lessons, causes);
    pool = causes.alone ? mined : joinPools(pool, mined);
    firstAlarms = causes.firstAlarms.map((frame, at) => (causes.alone ? frame : earlier(frame, wear.firstAlarms[at])));
    yield { formulas: measurePool(pool).formulas, leads: leadsOf(fleet.lives, firstAlarms) };
  }
  pool = withoutUnused(withInterval(pool, lessons, causes.alone ? 1 : wear.optimism));
  return {
    // A monitor needs a signal to count frames by, even if it reads none.
    pool: pool.signals.length > 0 ? pool : { ...pool, signals: fleet.signals },
    warnings: [
      ...ofScarcity(lessons),
      ...causes.warnings,
      ...ofBlindness(pool),
      ...ofDoom([...doomed].flatMap((at) => (firstAlarms[at] >= 0 ? fleet.lives[at].unit : []))),
      ...ofBudget(judged, goal, firstAlarms, causes.unrestrained ?? wear.unrestrained),
    ],
  };
}

/** -1 is no alarm. */
function earlier(first: number, second: number): number {
  return first < 0 || second < 0 ? Math.max(first, second) : Math.min(first, second);
}

function ofScarcity({ scarce, failures }: Lessons): string[] {
  const warning =
    `With only ${counted(failures, "failure")} to learn from, the pool was kept plain. It knows no other way of ` +
    "failing than theirs, and its interval for the remaining life is a rough guess.";
  return scarce ? [warning] : [];
}

function ofBlindness({ signals }: Pool): string[] {
  return signals.length > 0
    ? []
    : ["No signal changes in a way that tells of the failures: the pool goes by age alone."];
}

function ofDoom(units: readonly string[]): string[] {
  const warning =
    `The pool warns of ${counted(units.length, "unit")} still running, which may soon fail: ${list(units, UNITS_NAMED)}. The ` +
    "held-out results count such alarms as false. With --false-alarms the pool would have to avoid them, and warn later.";
  return units.length > 0 ? [warning] : [];
}

/** Under a stated budget, a unit that is about to fail when its record ends uses it up just as a sound one does. */
function ofBudget({ lives }: Fleet, goal: Goal, firstAlarms: Int32Array, unrestrained: Int32Array): string[] {
  const [kept, free] = [firstAlarms, unrestrained].map((frames) => summarise(outcomesOf(lives, frames), goal));
  if (free.onTime - kept.onTime <= DEAR_BUDGET * kept.failures || free.falseAlarmShare > WIDEST_BUDGET) return [];
  const units = lives.flatMap(({ unit, ending }, at) => (ending === "open" && unrestrained[at] >= 0 ? unit : []));
  const enough = Math.ceil(100 * free.falseAlarmShare) / 100;
  return [
    `To keep within --false-alarms, the pool warns on time of ${kept.onTime} of ${counted(kept.failures, "failure")}. ` +
      `With --false-alarms ${enough} it would be ${free.onTime}.` +
      (units.length > 0
        ? ` Look at the units still running that it would warn of, as they may soon fail: ${list(units, UNITS_NAMED)}.`
        : ""),
  ];
}
