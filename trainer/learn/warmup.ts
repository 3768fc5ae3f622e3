/** The default warmup, `--method fleet`: each round learns from all lives at once. */
import { InputError } from "../../core/input-error.ts";
import type { Fleet } from "../data/fleet.ts";
import { measurePool } from "../logic/syntax/measure.ts";
import type { Pool } from "../logic/syntax/syntax.ts";
import { learnAfresh, type Result } from "./afresh.ts";
import { extend } from "./extending.ts";
import { withHolds } from "./features/holding.ts";
import type { Goal, Learner } from "./goal/goal.ts";
import { type Method, type Progress, warmUp } from "./selection/loop.ts";

/** Over all the linear indices of a pool, so that it stays readable. */
const INDEX_TERMS = 24;
/** An expert's rules count against the formulas, but leave at least this share of them to learn with. */
const LEAST_SHARE = 0.25;

export const learnFleet: Learner = (fleet, goal, onRound) =>
  warmUp(fleet, goal, (lives, deployed, expert) => methodOf(rounds(lives, goal, deployed, expert)), onRound);

function rounds(fleet: Fleet, goal: Goal, deployed?: Pool, expert?: Pool): Generator<Progress, Result> {
  const written = expert ? measurePool(expert).formulas : 0;
  const formulas = Math.max(goal.maxFormulas - written, Math.ceil(LEAST_SHARE * goal.maxFormulas));
  const budget = { formulas, indexTerms: INDEX_TERMS };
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
