/** The default warmup. */
import type { Fleet } from "../data/fleet.ts";
import type { Goal, Learner } from "../learning/learner.ts";
import { type Method, type Progress, warmUp } from "../learning/loop.ts";
import { withoutUnused } from "../learning/names.ts";
import { learnWear } from "./wear.ts";

const INDEX_TERMS = 24;

type Result = ReturnType<Method["finish"]>;

export const learnFleet: Learner = (fleet, goal, onRound) =>
  warmUp(fleet, goal, (lives) => methodOf(rounds(lives, goal)), onRound);

function* rounds(fleet: Fleet, goal: Goal): Generator<Progress, Result> {
  const wear = yield* learnWear(fleet, goal, { formulas: goal.maxFormulas, indexTerms: INDEX_TERMS });
  return { pool: withoutUnused(wear.pool), warnings: [] };
}

function methodOf(steps: Generator<Progress, Result>): Method {
  let result: Result;
  return {
    grow() {
      const step = steps.next();
      if (!step.done) return step.value;
      result = step.value;
      return undefined;
    },
    stopReason: () => undefined,
    finish: () => result,
  };
}
