/**
 * Proposes the rules of normal behaviour. Each signal is held against a short equation in the others, and its rule says
 * how far and for how long it may stray:
 *
 *     history -> sensors -> design -> equation, start-up, offsets -> limits -> rules -> check on later time
 */
import { InputError } from "../../../core/input-error.ts";
import { sum } from "../../../core/statistics.ts";
import { list, quoted } from "../../../core/wording.ts";
import type { Fleet } from "../../data/fleet.ts";
import type { Goal } from "../goal/goal.ts";
import type { Leads } from "../selection/alarms.ts";
import type { Candidate, Proposer } from "../selection/proposer.ts";
import { extended, rulesOf } from "./extending.ts";
import { History } from "./history/history.ts";
import { checkLater } from "./later.ts";
import { learnModel } from "./model.ts";

/** `fleet` has the whole machines' lives, conditioned. */
export function normalProposer(fleet: Fleet, goal: Goal): Proposer {
  return ({ leads }): Candidate[] => {
    const ends = quietFrames(fleet, goal, leads);
    const deployed = goal.from && rulesOf(goal.from, ({ learned, part }) => learned && part === "normal");
    if (deployed?.rules.length) return [extended(deployed, new History(fleet, goal, ends), ends)];
    // A net judges no category.
    if (goal.lead > 0 && fleet.signals.every(({ categories }) => categories)) return [];
    const history = new History(fleet, goal, ends);
    const { pool, warnings, ...found } = learnModel(history);
    const isQuiet = history.length === sum(ends);
    if (history.isNet) return pool.rules.length > 0 ? [{ pool, warnings, check: found, isQuiet }] : [];
    if (pool.rules.length === 0) {
      const reasons = found.unjudged.map(({ signal, reason }) => `${quoted(signal)} (${reason})`);
      throw new InputError(`no signal shows what is normal: ${list(reasons) || "all are context"}`);
    }
    return [{ pool, warnings, check: { ...found, later: checkLater(fleet, goal, found.setAside) } }];
  };
}

/** For each life, the first frames in which the rules should be quiet: up to a failure's warning, or when that was due. */
function quietFrames({ lives }: Fleet, { lead }: Goal, leads: Leads): number[] {
  return lives.map(({ ending, frameCount }, life) =>
    Math.max(frameCount - (leads[life] >= 0 ? leads[life] + 1 : ending === "failed" ? lead : 0), 0),
  );
}
