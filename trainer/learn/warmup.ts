/**
 * The default learner, `--method fleet`:
 *
 *     lives -> sample -> features -> proposers -> selection -> calibration -> pool
 *
 * It runs for each component that has failures. The rules of normal behaviour then join the pool as a net.
 */
import { InputError } from "../../core/input-error.ts";
import { median } from "../../core/statistics.ts";
import { grouped } from "../../core/wording.ts";
import { type Fleet, fleetOf } from "../data/fleet.ts";
import { measurePool } from "../logic/syntax/measure.ts";
import type { Pool } from "../logic/syntax/syntax.ts";
import { calibrate } from "./calibration/conformal.ts";
import type { Goal, Learned, Learner, Round } from "./goal/goal.ts";
import { normalProposer } from "./normal/normal.ts";
import { patternProposer } from "./patterns/miner.ts";
import { finishPatterns } from "./patterns/rules.ts";
import { joinPools, mergePools } from "./pool/merge.ts";
import { withoutUnused } from "./pool/names.ts";
import { Sample } from "./sample/sample.ts";
import { adviceOn } from "./selection/advice.ts";
import { gradeAt, leadsOf, someLives } from "./selection/alarms.ts";
import { byComponent } from "./selection/components.ts";
import { Cost } from "./selection/cost.ts";
import { type Member, Selection } from "./selection/loop.ts";
import { withNet } from "./selection/net.ts";
import { type Prior, priorOf, withPrior } from "./selection/prior.ts";
import type { Proposer, Room } from "./selection/proposer.ts";
import { settingsOf } from "./settings/settings.ts";
import { wearProposer } from "./wear/proposer.ts";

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

/** Of one component, or of whole machines. */
function learnFailures(prior: Prior, goal: Goal, onRound?: (round: Round) => void): Learned {
  const { replayedFrames } = settingsOf(goal, "selection");
  const fleet = { ...prior.fleet, lives: someLives(prior.fleet.lives, goal, replayedFrames) };
  const cost = new Cost(fleet.lives, goal);
  const selection = new Selection(fleet, cost, roomBeside(prior, goal), prior.deployed);
  // A failure that the deployed pool warns of in time is no example of what is left to learn.
  const { leads } = selection;
  const lives = fleet.lives.filter((life, at) => !["on time", "early"].includes(gradeAt(life, leads[at], goal)));
  const sample = lives.some(({ ending }) => ending === "failed") ? new Sample({ ...fleet, lives }, goal) : undefined;
  const rounds = selection.run(sample ? proposersOf(sample, fleet, cost) : [[]], onRound);
  const added = selection.members.filter((member) => !selection.isDeployed(member));
  const fresh = sample && added.length > 0 ? poolOf(added, sample, cost, !prior.deployed) : undefined;
  const kept = selection.deployedPool();
  return {
    pool: withoutUnused(fresh ? joinPools(kept, fresh) : kept),
    rounds,
    stopped: "no further rule would help",
    byAgeAlone: fresh && !prior.deployed && withoutUnused(fresh).signals.every(({ ageOf }) => ageOf !== undefined),
    warnings: adviceOn(selection, fleet),
  };
}

/** Wear shows in sensors. Where there are only events, ages and registers, it is the last resort. */
function proposersOf(sample: Sample, fleet: Fleet, cost: Cost): Proposer[][] {
  const [wear, patterns] = [wearProposer(sample), patternProposer(fleet, cost)];
  const hasSensors = fleet.signals.some(
    ({ categories, event, ageOf, fixed }) => !(categories ?? event ?? ageOf ?? fixed),
  );
  return hasSensors ? [[wear, patterns]] : [[patterns], [wear]];
}

function roomBeside({ expert, deployed }: Prior, goal: Goal): Room {
  const { leastShare, indexTerms } = settingsOf(goal, "selection");
  const written = expert ? measurePool(expert).formulas : 0;
  const formulas = Math.max(goal.maxFormulas - written, Math.ceil(leastShare * goal.maxFormulas));
  const taken = deployed ? measurePool(deployed) : { formulas: 0, indexTerms: 0 };
  return { formulas: formulas - taken.formulas, indexTerms: indexTerms - taken.indexTerms };
}

/** The chosen rules as one pool, with one estimate and its interval. */
function poolOf(members: readonly Member[], full: Sample, cost: Cost, alone: boolean): Pool {
  const mined = members.filter(({ pool }) => pool.rules[0].part === "patterns");
  const others = members.filter((member) => !mined.includes(member));
  // Variants of a life matter only to a model of wear.
  const sample = others.length > 0 ? full : full.withoutVariants();
  const pools = others.map(({ pool }): Pool => {
    const cautions = pool.cautions?.map((caution) => ({ ...caution, part: pool.rules[0].part }));
    return { ...pool, cautions };
  });
  if (mined.length > 0) {
    const delay = usualLead(mined, cost);
    const causes = mined.map(({ pool }) => pool).reduce(mergePools);
    pools.push(finishPatterns(causes, delay, cost.goal, alone && others.length === 0));
  }
  return calibrate(pools.reduce(joinPools), sample, others[0]?.candidate.heldOut);
}

/** In whole frames, and within the horizon. */
function usualLead(members: readonly Member[], { lives, failed, goal }: Cost): number {
  const leads = leadsOf(
    lives.length,
    members.map(({ alarms }) => alarms),
  );
  return Math.min(Math.round(median(leads.filter((lead, life) => lead > 0 && failed[life]))), goal.horizon);
}
