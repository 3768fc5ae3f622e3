/** The rules of normal behaviour, as a net for the failures that no known one explains. They take no formulas. */
import { type Fleet, fleetOf, type Life } from "../../data/fleet.ts";
import type { Pool } from "../../logic/syntax/syntax.ts";
import type { Goal, Learned } from "../goal/goal.ts";
import { mergePools } from "../pool/merge.ts";
import { withoutUnused } from "../pool/names.ts";
import { gradeAt, type Leads, leadsOf, replayRules } from "./alarms.ts";
import { Cost } from "./cost.ts";
import type { Proposer } from "./proposer.ts";

/** With no failures, the net is the whole pool. `propose` learns from the whole machines' lives. */
export function withNet(learned: Learned, propose: Proposer, fleet: Fleet, goal: Goal): Learned {
  const rules = learned.pool.rules.filter(({ component }) => component === undefined);
  const leadsIn = (own: Fleet) =>
    leadsOf(own.lives.length, goal.lead > 0 ? replayRules({ ...learned.pool, rules }, own) : []);
  const leads = learned.leads ?? leadsIn(fleetOf(fleet));
  const [net] = propose({ leads, room: { formulas: Infinity, indexTerms: Infinity } });
  if (!net) return learned;
  const judged = fleet.components?.length ? betweenReplacements(fleet) : undefined;
  const mayHarm = goal.lead > 0 && learned.pool.rules.length > 0 && (judged || !net.isQuiet);
  const kept = mayHarm ? harmless(net.pool, judged ? leadsIn(judged) : leads, judged ?? fleet, goal) : net.pool.rules;
  const watched = new Set(kept.map(({ judges }) => judges));
  const isWatched = ({ signal }: { signal: string }) => watched.has(signal);
  const pool = withoutUnused({ ...net.pool, rules: kept, expectations: net.pool.expectations?.filter(isWatched) });
  const unjudged = net.pool.rules
    .filter(({ judges }) => !watched.has(judges))
    .map(({ name, judges = name }) => ({
      signal: judges,
      reason: "its rule would alarm too early, or in sound lives",
    }));
  return {
    ...learned,
    pool: kept.length > 0 ? mergePools(learned.pool, pool) : learned.pool,
    normal: net.check && {
      ...net.check,
      smallestFaults: net.check.smallestFaults.filter(isWatched),
      unjudged: [...net.check.unjudged, ...unjudged],
    },
    warnings: [...learned.warnings, ...(net.warnings ?? [])],
  };
}

/** The machines' lives, cut wherever a part failed or was replaced, so that an alarm before that is not taken for false. */
function betweenReplacements(fleet: Fleet): Fleet {
  const width = fleet.signals.length;
  const ended = new Map<string, Life[]>(fleet.lives.map(({ unit }) => [unit, []]));
  for (const life of fleet.lives) {
    if (life.component !== undefined && life.ending !== "open") ended.get(life.unit)?.push(life);
  }
  const lives = fleetOf(fleet).lives.flatMap((machine) => {
    const endings = new Map([[machine.frameCount, machine.ending]]);
    for (const { firstFrame = 0, frameCount, ending } of ended.get(machine.unit) ?? []) {
      const end = firstFrame + frameCount - (machine.firstFrame ?? 0);
      if (end > 0 && end <= machine.frameCount && endings.get(end) !== "failed") endings.set(end, ending);
    }
    return [...endings]
      .sort(([first], [second]) => first - second)
      .map(([end, ending], at, all): Life => {
        const start = at > 0 ? all[at - 1][0] : 0;
        const frames = machine.frames.subarray(start * width, end * width);
        return { unit: machine.unit, frames, frameCount: end - start, ending };
      });
  });
  return { ...fleet, lives };
}

/** The rules that make no known failure's warning early, as far as the false-alarm budget has room for them. */
function harmless(net: Pool, before: Leads, fleet: Fleet, goal: Goal): Pool["rules"] {
  const cost = new Cost(fleet.lives, goal);
  const leads = before.slice();
  const replayed = replayRules(net, fleet);
  return net.rules.filter((_, position) => {
    const alarms = replayed[position];
    const hurries = alarms.lives.some((life, at) => {
      const [old, own] = [before[life], alarms.leads[at]].map((lead) => gradeAt(fleet.lives[life], lead, goal));
      return own === "early" && (old === "on time" || old === "late");
    });
    const known = cost.uncensored(alarms);
    if (hurries || cost.changeBy(known, leads).falseAlarms > cost.spareBeside(leads)) return false;
    for (const [at, life] of known.lives.entries()) leads[life] = Math.max(leads[life], known.leads[at]);
    return true;
  });
}
