/** How an extended pool differs from the deployed one, in plain words. */
import { isDeepStrictEqual } from "node:util";
import { withoutUnused } from "../learn/pool/names.ts";
import type { Pool, Rule } from "../logic/syntax/syntax.ts";

/** One sentence for each kind of change. A rule has changed if it, or a channel or band under it, has. */
export function describeChanges(old: Pool, next: Pool): string[] {
  const rules = compare(old.rules, next.rules);
  const signals = compare(old.signals, next.signals);
  const isSame = (name: string) => isDeepStrictEqual(meaningOf(old, name), meaningOf(next, name));
  const lists: [string, string[]][] = [
    ["Rules added", rules.added],
    ["Rules changed", rules.common.filter((name) => !isSame(name))],
    ["Rules removed", rules.removed],
    ["Rules kept as they were", rules.common.filter(isSame)],
    ["Signals that the feed must now carry as well", signals.added],
    ["Signals no longer read", signals.removed],
  ];
  const sentences = lists
    .filter(([, names]) => names.length > 0)
    .map(([what, names]) => `${what}: ${names.join(", ")}.`);
  if (!isDeepStrictEqual(logicOf(old, []), logicOf(next, []))) {
    const [had, has] = [old, next].map((pool) => [pool, ...(pool.components ?? [])].some(({ estimate }) => estimate));
    sentences.push(`The remaining-life estimate ${!had ? "is new" : has ? "has changed" : "is gone"}.`);
  }
  if (old.lead !== undefined && old.lead !== next.lead) {
    sentences.push(`The wanted lead goes from ${old.lead} to ${next.lead} frames.`);
  }
  return sentences;
}

function compare(old: readonly { name: string }[], next: readonly { name: string }[]) {
  const [before, after] = [old, next].map((list) => list.map(({ name }) => name));
  return {
    added: after.filter((name) => !before.includes(name)),
    common: after.filter((name) => before.includes(name)),
    removed: before.filter((name) => !after.includes(name)),
  };
}

function meaningOf(pool: Pool, ruleName: string): unknown {
  const rules = pool.rules.filter(({ name }) => name === ruleName);
  return logicOf({ ...pool, estimate: undefined, components: undefined }, rules);
}

/** The given rules and the pool's estimates, with all that they rest on, in a form that ignores order. */
function logicOf(pool: Pool, rules: readonly Rule[]): unknown {
  const { channels, bands } = withoutUnused({ ...pool, rules, cautions: undefined, expectations: undefined });
  return { rules, channels: new Set(channels), bands: new Set(bands) };
}
