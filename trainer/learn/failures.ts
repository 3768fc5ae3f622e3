/** Learns the warnings of one component's failures, or of whole machines': proposers, selection, then calibration. */
import { median } from "../../core/statistics.ts";
import type { Fleet, Life } from "../data/fleet.ts";
import { measurePool } from "../logic/syntax/measure.ts";
import type { Pool } from "../logic/syntax/syntax.ts";
import { calibrate } from "./calibration/conformal.ts";
import type { Goal, Learned, Round } from "./goal/goal.ts";
import { patternProposer } from "./patterns/miner.ts";
import { finishPatterns } from "./patterns/rules.ts";
import { joinPools, mergePools } from "./pool/merge.ts";
import { withoutUnused } from "./pool/names.ts";
import { Sample } from "./sample/sample.ts";
import { adviceOn } from "./selection/advice.ts";
import { gradeAt, type Leads, leadsOf, someLives } from "./selection/alarms.ts";
import { Cost } from "./selection/cost.ts";
import { isMined, type Member, Selection } from "./selection/loop.ts";
import type { Prior } from "./selection/prior.ts";
import type { Proposer, Room } from "./selection/proposer.ts";
import { settingsOf } from "./settings/settings.ts";
import { wearProposer } from "./wear/proposer.ts";

export function learnFailures(prior: Prior, goal: Goal, onRound?: (round: Round) => void): Learned {
  const { replayedFrames } = settingsOf(goal, "selection");
  const fleet = { ...prior.fleet, lives: someLives(prior.fleet.lives, goal, replayedFrames) };
  const cost = new Cost(fleet.lives, goal);
  const attempt = (lives: readonly Life[], proposers: (sample: Sample) => Proposer[][]) => {
    const selection = new Selection(fleet, cost, roomBeside(prior, goal), prior.deployed);
    const { leads } = selection;
    // A failure that the deployed pool warns of in time is no example of what is left to learn.
    const left = lives.filter((life, at) => !["on time", "early"].includes(gradeAt(life, leads[at], goal)));
    const sample = left.some(({ ending }) => ending === "failed")
      ? new Sample({ ...fleet, lives: left }, goal)
      : undefined;
    return { selection, sample, rounds: selection.run(sample ? proposers(sample) : [[]], onRound) };
  };
  const first = attempt(fleet.lives, (sample) => proposersOf(sample, fleet, cost));
  const gradual = hasSensors(fleet) ? withoutSudden(first.selection) : undefined;
  const patterns = first.selection.added.filter(isMined).map(({ candidate }) => candidate);
  const second = gradual && attempt(gradual, (sample) => [[wearProposer(sample), () => patterns]]);
  const isNoWorse = second && !cost.changeBetween(second.selection.leads, first.selection.leads).clear;
  const { selection, sample, rounds } = isNoWorse ? second : first;
  const { added } = selection;
  const fresh = sample && added.length > 0 ? poolOf(added, sample, cost, !prior.deployed) : undefined;
  const kept = selection.deployedPool();
  return {
    pool: withoutUnused(fresh ? joinPools(kept, fresh) : kept),
    rounds,
    stopped: "no further rule would help",
    byAgeAlone: fresh && !prior.deployed && withoutUnused(fresh).signals.every(({ ageOf }) => ageOf !== undefined),
    leads: fleet.lives.length === prior.fleet.lives.length ? withCensored(selection) : undefined,
    warnings: adviceOn(selection, fleet),
  };
}

/** An alarm whose outcome is unknown came within the horizon of its life's end, and is taken to come that early. */
function withCensored({ leads, censored, cost }: Selection): Leads {
  return leads.map((lead, life) => (censored.has(life) ? Math.max(lead, cost.goal.horizon) : lead));
}

/** Wear shows in sensors. Where there are only events, ages and registers, it is the last resort. */
function proposersOf(sample: Sample, fleet: Fleet, cost: Cost): Proposer[][] {
  const [wear, patterns] = [wearProposer(sample), patternProposer(fleet, cost)];
  return hasSensors(fleet) ? [[wear, patterns]] : [[patterns], [wear]];
}

function hasSensors({ signals }: Fleet): boolean {
  return signals.some(({ categories, event, ageOf, fixed }) => !(categories ?? event ?? ageOf ?? fixed));
}

/**
 * Failures that follow an exact cause teach a model of wear to fear sound units, so it is fitted again with those
 * lives censored. Undefined unless the pool has both such a cause and other rules.
 */
function withoutSudden({ cost, added }: Selection): Life[] | undefined {
  const { lives } = cost;
  const warned = added.filter(isMined).flatMap(({ alarms }) => {
    const onTime = alarms.lives.filter((life, at) => gradeAt(lives[life], alarms.leads[at], cost.goal) === "on time");
    return onTime.length >= cost.settings.settled * alarms.lives.length ? [onTime] : [];
  });
  const sudden = new Set(warned.flat().map((life) => lives[life]));
  const rest = lives.filter((life) => life.ending === "failed" && !sudden.has(life));
  if (sudden.size === 0 || warned.length === added.length || rest.length < cost.settings.leastFailures)
    return undefined;
  return lives.map((life) => (sudden.has(life) ? { ...life, ending: "repaired" } : life));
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
  const mined = members.filter(isMined);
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
