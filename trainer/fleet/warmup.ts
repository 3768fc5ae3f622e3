/** The default warmup, `--method fleet`: each round learns from all lives at once. */
import { InputError } from "../../firmware-bridge/input-error.ts";
import type { Fleet } from "../data/fleet.ts";
import type { Goal, Learner } from "../learning/learner.ts";
import { type Method, type Progress, warmUp } from "../learning/loop.ts";
import type { Pool } from "../logic/syntax.ts";
import { learnAfresh, type Result } from "./afresh.ts";
import { extend } from "./extending.ts";
import { withHolds } from "./holding.ts";

/** Over all the linear indices of a pool, so that it stays readable. */
const INDEX_TERMS = 24;

export const learnFleet: Learner = (fleet, goal, onRound) =>
  warmUp(fleet, goal, (lives, deployed) => methodOf(rounds(lives, goal, deployed)), onRound);

function rounds(fleet: Fleet, goal: Goal, deployed?: Pool): Generator<Progress, Result> {
  const budget = { formulas: goal.maxFormulas, indexTerms: INDEX_TERMS };
  const held = withHolds(fleet, goal.lead);
  if (deployed) return extend(held, goal, deployed, budget);
  if (!fleet.lives.some(({ ending }) => ending === "failed")) {
    throw new InputError("no life ends in a failure, so there is nothing to learn to warn of");
  }
  return learnAfresh(held, goal, budget);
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
