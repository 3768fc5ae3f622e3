/**
 * Proposes the rules of normal behaviour. Each signal is held against a short equation in the others, and its rule says
 * how far and for how long it may stray:
 *
 *     history -> sensors -> design -> equation, start-up, offsets -> limits -> rules -> check on later time
 */
import { InputError } from "../../../core/input-error.ts";
import type { Fleet } from "../../data/fleet.ts";
import type { Pool } from "../../logic/syntax/syntax.ts";
import type { Goal } from "../goal/goal.ts";
import { withoutUnused } from "../pool/names.ts";
import type { Leads } from "../selection/alarms.ts";
import type { Candidate, Proposer } from "../selection/proposer.ts";
import { episodesOf, isWithin } from "./alarms.ts";
import { History } from "./history.ts";
import { checkLater } from "./later.ts";
import { learnModel } from "./model.ts";
import type { Suspect } from "./set-aside.ts";

const KEPT =
  "The rules of normal behaviour stay as they were, since none fires in a stretch that is marked healthy. Train without --from to learn them afresh.";

/** `fleet` has the whole machines' lives, conditioned. */
export function normalProposer(fleet: Fleet, goal: Goal): Proposer {
  return ({ leads }): Candidate[] => {
    const ends = quietFrames(fleet, goal, leads);
    const history = new History(fleet, goal, ends);
    const deployed = goal.from && normalPart(goal.from);
    if (deployed && !criesWolf(deployed, history, ends)) return [{ pool: deployed, warnings: [KEPT] }];
    const { pool, warnings, ...found } = learnModel(history, deployed && unconfirmed(deployed, history));
    if (pool.rules.length === 0 && !history.isNet) {
      const reasons = found.unjudged.slice(0, 5).map(({ signal, reason }) => `${signal}: ${reason}`);
      throw new InputError(`no signal shows what is normal (${reasons.join("; ") || "all are context"})`);
    }
    const later = history.isNet ? undefined : checkLater(fleet, goal, found.setAside);
    return pool.rules.length > 0 ? [{ pool, warnings, check: { ...found, later } }] : [];
  };
}

/** For each life, the first frames in which the rules should be quiet: up to a failure's warning, or when that was due. */
function quietFrames({ lives }: Fleet, { lead }: Goal, leads: Leads): number[] {
  return lives.map(({ ending, frameCount }, life) =>
    Math.max(frameCount - (leads[life] >= 0 ? leads[life] + 1 : ending === "failed" ? lead : 0), 0),
  );
}

function normalPart(from: Pool): Pool | undefined {
  const rules = from.rules.filter(({ learned, part }) => learned && part === "normal");
  const cautions = from.cautions?.filter(({ part }) => part === "normal");
  const expectations = from.expectations?.filter(({ signal }) => rules.some(({ judges }) => judges === signal));
  const { signals, channels, bands } = from;
  return rules.length > 0 ? withoutUnused({ signals, channels, bands, rules, cautions, expectations }) : undefined;
}

/** Whether the deployed rules fire where an operator saw no fault, or too long before a known failure. */
function criesWolf(deployed: Pool, { fleet, goal }: History, ends: readonly number[]): boolean {
  const isVouched = (life: number, frame: number) =>
    isWithin(fleet.lives[life].confirmedHealthy, frame) ||
    (fleet.lives[life].ending === "failed" && frame < ends[life] - goal.lead);
  return episodesOf(deployed, fleet, 0, isVouched).length > 0;
}

/** The alarms that nobody called false. Were they learned from, a slow fault would become normal. */
function unconfirmed(deployed: Pool, { fleet, pieces, slowFrames }: History): Suspect[] {
  const episodes = episodesOf(
    deployed,
    fleet,
    slowFrames,
    (life, frame) => !isWithin(fleet.lives[life].confirmedHealthy, frame),
  );
  return episodes.flatMap(({ life, from, to, signal }) =>
    pieces
      .filter((piece) => piece.life === life && piece.from < to && piece.from + piece.length > from)
      .map(({ at, length, from: first }) => ({
        from: at + Math.max(from - slowFrames - first, 0),
        to: at + Math.min(to - first, length),
        peak: Number.POSITIVE_INFINITY,
        signal,
      })),
  );
}
