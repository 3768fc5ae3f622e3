/** One pool for a fleet: gradual wear, the events that failures follow, or both, as the first alarms show to be best. */
import { InputError } from "../../firmware-bridge/input-error.ts";
import type { Fleet, Life } from "../data/fleet.ts";
import { counted } from "../data/wording.ts";
import type { Goal } from "../learning/learner.ts";
import type { Method, Progress } from "../learning/loop.ts";
import { withoutUnused } from "../learning/names.ts";
import { measurePool } from "../logic/measure.ts";
import { mineCauses } from "../mining/causes.ts";
import type { Wear } from "./draft.ts";
import { COUNTDOWN_FORMULAS, joinPools, poolOfCauses } from "./joining.ts";
import { leadsOf } from "./level.ts";
import { type Budget, learnWear } from "./wear.ts";

/** The share of the formulas that wear leaves for mined rules, and for extending the pool later. */
const RESERVE = 0.2;

export type Result = ReturnType<Method["finish"]>;

export function* learnAfresh(fleet: Fleet, goal: Goal, budget: Budget): Generator<Progress, Result> {
  const wearBudget = { ...budget, formulas: Math.ceil((1 - RESERVE) * budget.formulas) };
  const wear = yield* learnWear(fleet, goal, wearBudget);
  const spent = measurePool(withoutUnused(wear.pool)).formulas;
  const pending = fleet.lives.filter((life, at) => isPending(life, wear, at, goal));
  const causes = mineCauses(fleet, goal, {
    formulas: budget.formulas - spent - COUNTDOWN_FORMULAS,
    firstAlarms: wear.firstAlarms.map((frame, at) => (isPending(fleet.lives[at], wear, at, goal) ? -1 : frame)),
  });
  const warnings = pending.length > 0 && !causes.alone ? [pendingWarning(pending)] : [];
  if (causes.rules.length === 0) {
    const pool = withoutUnused(wear.pool);
    if (pool.signals.length === 0) throw new InputError("no signal changes in a way that tells of the failures");
    return { pool, warnings };
  }

  const base = causes.alone ? { ...wear.pool, rules: [] } : wear.pool;
  const pool = withoutUnused(joinPools(base, poolOfCauses(fleet, goal, causes)));
  const firstAlarms = causes.alone ? causes.firstAlarms : earlierOf(causes.firstAlarms, wear.firstAlarms);
  yield { formulas: measurePool(pool).formulas, leads: leadsOf(fleet.lives, firstAlarms) };
  return { pool, warnings };
}

export function finished<Value>(steps: Generator<unknown, Value>): Value {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

function earlierOf(first: Int32Array, second: Int32Array): Int32Array {
  return first.map((frame, at) =>
    frame < 0 || second[at] < 0 ? Math.max(frame, second[at]) : Math.min(frame, second[at]),
  );
}

/** The record ends too soon after the warning to tell whether it was right, and warnings mostly are. */
function isPending({ ending, frameCount }: Life, { precise, firstAlarms }: Wear, at: number, goal: Goal): boolean {
  return precise && ending === "open" && firstAlarms[at] >= 0 && frameCount - 1 - firstAlarms[at] <= goal.horizon;
}

function pendingWarning(lives: readonly Life[]): string {
  const units = lives.slice(0, 10).map(({ unit }) => unit);
  return (
    `The pool warns of ${counted(lives.length, "unit")} still running, in the last frames on record: ` +
    `${units.join(", ")}${lives.length > units.length ? " and more" : ""}. ` +
    "They look close to failure, so the alarm level was not lowered for them, but they are scored as false alarms."
  );
}
