/** `train --from`: a deployed rule is learned anew only if it was shown to be wrong, so a slow fault never becomes normal. */
import { list } from "../../../core/wording.ts";
import { namesIn, type Pool, type Rule } from "../../logic/syntax/syntax.ts";
import { mergePools } from "../pool/merge.ts";
import { withoutUnused } from "../pool/names.ts";
import type { Candidate } from "../selection/proposer.ts";
import { episodesOf, isWithin } from "./alarms.ts";
import { CERTAIN, type Suspect } from "./behaviour/set-aside.ts";
import type { History } from "./history/history.ts";
import { learnModel } from "./model.ts";

/** `ends` gives, for each life, the frames before its failure's warning. */
export function extended(deployed: Pool, history: History, ends: readonly number[]): Candidate {
  const { fleet } = history;
  const isVouched = (life: number, frame: number) =>
    isWithin(fleet.lives[life].confirmedHealthy, frame) ||
    (fleet.lives[life].ending === "failed" && frame < ends[life]);
  const wrong = new Set(episodesOf(deployed, fleet, 0, isVouched).flatMap(({ signals }) => signals));
  const isWrong = ({ judges, name }: Rule) => wrong.has(judges ?? name);
  const hint = "Train without --from to learn them all afresh.";
  if (wrong.size === 0) {
    return {
      pool: deployed,
      warnings: [`No rule of normal behaviour fires where it should not, so they all stay. ${hint}`],
    };
  }
  const { pool, warnings = [], ...found } = learnModel(history, unconfirmed(rulesOf(deployed, isWrong), history));
  const [kept, anew] = [rulesOf(deployed, (rule) => !isWrong(rule)), rulesOf(pool, isWrong)];
  const isAnew = ({ signal }: { signal: string }) => wrong.has(signal);
  return {
    pool: kept.rules.length > 0 ? mergePools(kept, anew) : anew,
    check: { ...found, smallestFaults: found.smallestFaults.filter(isAnew), unjudged: found.unjudged.filter(isAnew) },
    warnings: [
      ...warnings,
      `The normal behaviour of ${list([...wrong])} is learned anew; the other rules stay. ${hint}`,
    ],
  };
}

/** Some rules of normal behaviour, with their cautions, their expectations and all that those rest on. */
export function rulesOf(pool: Pool, isWanted: (rule: Rule) => unknown): Pool {
  const { signals, channels, bands } = pool;
  const rules = pool.rules.filter(isWanted);
  const beneath = new Set(withoutUnused({ signals, channels, bands, rules }).channels.map(({ name }) => name));
  const cautions = pool.cautions?.filter(
    ({ part, formula }) => part === "normal" && [...namesIn([formula])].some((name) => beneath.has(name)),
  );
  const expectations = pool.expectations?.filter(({ signal }) => rules.some(({ judges }) => judges === signal));
  return withoutUnused({ signals, channels, bands, rules, cautions, expectations });
}

/** The alarms that nobody called false. */
function unconfirmed(deployed: Pool, { fleet, pieces, slowFrames }: History): Suspect[] {
  const stands = (life: number, frame: number) => !isWithin(fleet.lives[life].confirmedHealthy, frame);
  return episodesOf(deployed, fleet, slowFrames, stands).flatMap(({ life, from, to, signals: [signal] }) =>
    pieces
      .filter((piece) => piece.life === life && piece.from < to && piece.from + piece.length > from)
      .map(({ at, length, from: first }) => ({
        from: at + Math.max(from - slowFrames - first, 0),
        to: at + Math.min(to - first, length),
        peak: CERTAIN,
        signal,
      })),
  );
}
