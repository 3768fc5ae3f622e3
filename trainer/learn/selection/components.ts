/** Each component is learned on its own lives, with its own budgets, and the pools are merged. */

import { counted, quoted } from "../../../core/wording.ts";
import { estimateFor } from "../../../host/runtime/description.ts";
import { type Fleet, fleetOf } from "../../data/fleet.ts";
import type { Pool } from "../../logic/syntax/syntax.ts";
import type { Goal, Learned } from "../goal/goal.ts";
import { EMPTY_POOL, mergePools } from "../pool/merge.ts";
import { withoutUnused } from "../pool/names.ts";
import { settingsOf } from "../settings/settings.ts";
import type { Prior } from "./prior.ts";

/** `learn` knows nothing of components. Where there is too little for it to learn from, the deployed rules stay. */
export function byComponent(
  { fleet, deployed }: Prior,
  goal: Goal,
  learn: (fleet: Fleet, deployed?: Pool) => Learned,
): Learned {
  const names = new Set([...(deployed?.components ?? []).map(({ name }) => name), ...(fleet.components ?? [])]);
  const parts = [undefined, ...names].map((component): Learned => {
    const [own, old] = [fleetOf(fleet, component), deployed && partOf(deployed, component)];
    const failures = goal.lead > 0 ? own.lives.filter(({ ending }) => ending === "failed").length : 0;
    const least = component === undefined ? 1 : settingsOf(goal, "selection").leastFailures;
    const learned = failures >= least ? learn(own, old) : unlearned(failures, component, old);
    if (component === undefined) return learned;
    const warnings = learned.warnings.map((warning) => `Component ${quoted(component)}: ${warning}`);
    return { ...learned, pool: asComponent(learned.pool, component), warnings };
  });
  const taught = parts.filter(({ pool }) => pool.rules.length > 0);
  return {
    pool: parts.map(({ pool }) => pool).reduce(mergePools),
    rounds: parts.flatMap(({ rounds }) => rounds).map((round, at) => ({ ...round, round: at + 1 })),
    stopped: (parts.findLast(({ rounds }) => rounds.length > 0) ?? parts[0]).stopped,
    byAgeAlone: taught.length > 0 && taught.every(({ byAgeAlone }) => byAgeAlone),
    leads: parts[0].leads,
    warnings: parts.flatMap(({ warnings }) => warnings),
  };
}

function unlearned(failures: number, component: string | undefined, deployed?: Pool): Learned {
  const fate = deployed ? "the deployed warnings stay as they are" : "it is left to the rules of normal behaviour";
  const warning = `With ${counted(failures, "failure")} to learn from, ${fate}.`;
  const warnings = component !== undefined || deployed ? [warning] : [];
  return { pool: deployed ?? EMPTY_POOL, rounds: [], stopped: "no life ends in a failure", warnings };
}

/** One component's rules, as if it were the whole machine. Undefined if it has none. */
function partOf(pool: Pool, component?: string): Pool | undefined {
  const own = <Owned extends { component?: string }>(all: readonly Owned[] = []) =>
    all.filter((one) => one.component === component).map(({ component: _, ...rest }) => rest as Owned);
  const estimate = estimateFor(pool, component);
  const part = { ...pool, rules: own(pool.rules), cautions: own(pool.cautions), estimate, components: undefined };
  return part.rules.length > 0 ? withoutUnused(part) : undefined;
}

function asComponent({ estimate, ...pool }: Pool, component: string): Pool {
  const prefix = `${component}_`;
  const owned = <Named extends { name: string }>(all: readonly Named[] = []) =>
    all.map((one) => ({ ...one, component, name: one.name.startsWith(prefix) ? one.name : prefix + one.name }));
  const components = [{ name: component, ...(estimate && { estimate }) }];
  return { ...pool, rules: owned(pool.rules), cautions: owned(pool.cautions), components };
}
