/** One pool for a fleet: gradual wear, the events that failures follow, or both, whichever warns best. */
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
import { ENOUGH_FAILURES } from "./lessons.ts";
import { leadsOf } from "./level.ts";
import { type Budget, learnWear } from "./wear.ts";

/** The share of the formulas that wear leaves for mined rules, and for extending the pool later. */
const RESERVE = 0.2;
const UNITS_NAMED = 10;

export type Result = ReturnType<Method["finish"]>;

export function* learnAfresh(fleet: Fleet, goal: Goal, budget: Budget): Generator<Progress, Result> {
  const wear = yield* learnWear(fleet, goal, { ...budget, formulas: Math.ceil((1 - RESERVE) * budget.formulas) });
  const pending = fleet.lives.map((life, at) => isPending(life, wear, at, goal));
  const causes = mineCauses(fleet, goal, {
    formulas: budget.formulas - measurePool(wear.pool).formulas - COUNTDOWN_FORMULAS,
    firstAlarms: wear.firstAlarms.map((frame, at) => (pending[at] ? -1 : frame)),
  });
  const warned = fleet.lives.filter((life, at) => (pending[at] && !causes.alone) || causes.pending.includes(life));
  const warnings = [...ofScarcity(fleet), ...ofPending(warned)];
  if (causes.rules.length === 0) {
    const pool = withoutUnused(wear.pool);
    if (pool.signals.length === 0) throw new InputError("no signal changes in a way that tells of the failures");
    return { pool, warnings };
  }
  const mined = poolOfCauses(fleet, goal, causes);
  const pool = withoutUnused(causes.alone ? mined : joinPools(wear.pool, mined));
  const firstAlarms = causes.firstAlarms.map((frame, at) =>
    causes.alone ? frame : earlier(frame, wear.firstAlarms[at]),
  );
  yield { formulas: measurePool(pool).formulas, leads: leadsOf(fleet.lives, firstAlarms) };
  return { pool, warnings };
}

/** -1 is no alarm. */
function earlier(first: number, second: number): number {
  return first < 0 || second < 0 ? Math.max(first, second) : Math.min(first, second);
}

/** The record ends too soon after the warning to tell whether it was right, and warnings mostly are. */
function isPending({ ending, frameCount }: Life, { precise, firstAlarms }: Wear, at: number, goal: Goal): boolean {
  return precise && ending === "open" && firstAlarms[at] >= 0 && frameCount - 1 - firstAlarms[at] <= goal.horizon;
}

function ofScarcity({ lives }: Fleet): string[] {
  const failures = lives.filter(({ ending }) => ending === "failed").length;
  const warning =
    `With only ${counted(failures, "failure")} to learn from, the pool was kept plain. It knows no other way of ` +
    "failing than theirs, and its interval for the remaining life is likely to be too narrow.";
  return failures < ENOUGH_FAILURES ? [warning] : [];
}

function ofPending(lives: readonly Life[]): string[] {
  const units = lives.slice(0, UNITS_NAMED).map(({ unit }) => unit);
  const warning =
    `The pool warns of ${counted(lives.length, "unit")} still running, in the last frames on record: ` +
    `${units.join(", ")}${lives.length > units.length ? " and more" : ""}. Such a warning is more likely right than ` +
    "false, so the alarm level was not lowered to avoid it, but evaluation counts it as a false alarm.";
  return lives.length > 0 ? [warning] : [];
}
