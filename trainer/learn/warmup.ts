/**
 * The default learner, `--method fleet`:
 *
 *     lives -> sample -> features -> proposers -> selection -> calibration -> pool
 *
 * It runs for each component that has failures. The rules of normal behaviour then join the pool as a net.
 */
import { InputError } from "../../core/input-error.ts";
import { grouped } from "../../core/wording.ts";
import { type Fleet, fleetOf } from "../data/fleet.ts";
import { learnFailures } from "./failures.ts";
import type { Goal, Learner } from "./goal/goal.ts";
import { normalProposer } from "./normal/normal.ts";
import { gradeAt } from "./selection/alarms.ts";
import { byComponent } from "./selection/components.ts";
import { withNet } from "./selection/net.ts";
import { priorOf, withPrior } from "./selection/prior.ts";

export const learnFleet: Learner = (given, goal, onRound) => {
  const prior = priorOf(given, goal);
  if (!prior.deployed) requireTimeToWarn(prior.fleet, goal);
  const learned = byComponent(prior, goal, (fleet, deployed) =>
    learnFailures({ ...prior, fleet, deployed }, goal, onRound),
  );
  const normal = normalProposer(fleetOf(prior.fleet), goal);
  return withPrior(prior, goal, withNet(learned, normal, prior.fleet, goal));
};

function requireTimeToWarn({ lives }: Fleet, goal: Goal): void {
  const failed = lives.filter(({ ending }) => ending === "failed");
  if (failed.length === 0 || failed.some((life) => gradeAt(life, life.frameCount, goal) !== "late")) return;
  throw new InputError(
    `every life that failed is too short for a warning ${grouped(goal.lead)} frames ahead; give a shorter --lead`,
  );
}
