/** The wear proposer, with its level set, for the callers that have yet to go through the loop. */

import { InputError } from "../../../core/input-error.ts";
import { formulasOf, type Pool } from "../../logic/syntax/syntax.ts";
import type { Lessons } from "../sample/lessons.ts";
import { Sample } from "../sample/sample.ts";
import { chooseLevel, type Trigger, triggerOf, withLevel } from "../selection/level.ts";
import type { Progress } from "../selection/loop.ts";
import { wearProposer } from "./proposer.ts";

export interface Budget {
  readonly formulas: number;
  readonly indexTerms: number;
}

export function* learnWear({ fleet, goal }: Lessons, room: Budget) {
  const [candidate] = wearProposer(new Sample(fleet, goal))({ room });
  if (!candidate) throw new InputError("too many readings are missing to estimate the remaining life");
  const trigger = triggerOf(formulasOf(candidate.pool.rules[0])[0]) as Trigger;
  const whole = fleet.lives.map((life) => ({ life, start: 0, weight: 1 }));
  const { level, firstAlarms, ...choice } = chooseLevel(fleet, whole, candidate.pool.channels, trigger, goal);
  yield { formulas: 1, leads: [goal.lead] } as Progress;
  const rules = [{ kind: "alarm", name: "wear", learned: true, formula: withLevel(trigger, level) } as const];
  return { ...choice, pool: { ...candidate.pool, rules, cautions: [] } as Pool, firstAlarms, optimism: 1.1 };
}
