/** What `inspect --json` says of a monitor, and `train` and `compile` of the one that they wrote. */

import { counted, list } from "../../core/wording.ts";
import type { Monitor } from "../../host/runtime/monitor.ts";
import { measureParts, measurePool } from "../logic/syntax/measure.ts";
import type { Pool } from "../logic/syntax/syntax.ts";

const MOST_RULES_NAMED = 6;

export function factsOf(monitor: Monitor, pool: Pool) {
  const { signals, columns, periodMs, lead, horizon } = monitor.description;
  return {
    ...measurePool(pool),
    tableBytes: monitor.tableBytes,
    stateBytes: monitor.stateBytes,
    checksum: monitor.checksum.toString(16).padStart(8, "0"),
    lead,
    horizon,
    periodMs,
    columns,
    signals,
    rules: pool.rules.map(({ name, kind, learned = false, part, component, judges }) => ({
      name,
      kind,
      learned,
      part,
      component,
      judges,
    })),
    parts: measureParts(pool),
    components: pool.components?.map(({ name }) => name),
    spacingMs: pool.spacingMs,
    running: pool.running,
  };
}

export function describeWritten(file: string, facts: ReturnType<typeof factsOf>): string {
  const { rules, signals, formulas, trees } = facts;
  const names = (items: readonly { name: string }[], most?: number) =>
    list(
      items.map(({ name }) => name),
      most,
    );
  return (
    `Wrote ${file}: ${counted(rules.length, "rule")}${rules.length > 0 ? ` (${names(rules, MOST_RULES_NAMED)})` : ""}, ` +
    `${counted(trees, "tree")} and ${counted(formulas, "formula")}.\n` +
    `It reads ${counted(signals.length, "signal")}: ${names(signals)}.`
  );
}
