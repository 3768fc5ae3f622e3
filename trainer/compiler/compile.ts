/** A pool to a monitor file: lower it to a graph, lay that out as records, describe it, and seal it. */
import { MAX_FILE_BYTES, MAX_RULES, MAX_SIGNALS } from "../../assembly/layout.ts";
import { InputError } from "../../core/input-error.ts";
import type { Description } from "../../host/runtime/description.ts";
import type { Engine } from "../../host/runtime/engine.ts";
import { Monitor } from "../../host/runtime/monitor.ts";
import { seal } from "../../host/runtime/seal.ts";
import { checkReferences } from "../logic/syntax/names.ts";
import { printPool } from "../logic/syntax/print.ts";
import type { Pool } from "../logic/syntax/syntax.ts";
import { type Assembled, assemble, refusePast } from "./assemble.ts";
import { ClueFinder } from "./clues.ts";
import { describeEstimate, describeSettings, describeSignals } from "./declarations.ts";
import { nodeOf } from "./graph.ts";
import { JustificationFinder } from "./justification.ts";
import { LoweredPool } from "./lower.ts";

/** Whether the rules make sense is `checkPool`'s question; this refuses only what a table cannot hold. */
export function compile(pool: Pool): Uint8Array {
  const lowered = lower(pool);
  const finder = new JustificationFinder(lowered);
  const rules = pool.rules.map((rule, position) => ({
    name: rule.name,
    learned: rule.learned ?? false,
    part: rule.part,
    component: rule.component,
    judges: rule.judges,
    signals: finder.signalsBeneath(nodeOf(lowered.verdicts[position]), true),
    grounds: finder.ofRule(rule, lowered.verdicts[position]),
  }));
  const conditions = finder.conditions();
  const clues = new ClueFinder(lowered, finder.stated);
  const cited = [
    ...conditions.map(({ literal }) => literal),
    ...clues.literals,
    ...lowered.cautions,
    lowered.anyCaution,
  ];
  const assembled = assemble(lowered, cited);
  return fileOf(assembled, {
    text: printPool(pool),
    ...describeSettings(pool),
    estimate: describeEstimate(pool.estimate),
    signals: describeSignals(pool),
    channels: describeChannels(lowered, assembled),
    rules,
    conditions: conditions.map((condition) => ({ ...condition, literal: assembled.literalOf(condition.literal) })),
    ...describeLists(lowered, assembled),
    clues: clues.describe(assembled),
  });
}

/**
 * An engine for a learner's trial of a pool with no components. It gives the same verdicts and channels as one of the
 * whole monitor, but has no text, estimate or cautions and cannot explain itself, so it is quicker to make.
 */
export function trialEngine(pool: Pool): Engine {
  const lowered = lower(pool);
  const assembled = assemble(lowered, []);
  const rules = pool.rules.map(({ name }) => ({ name, learned: true, signals: [], grounds: ["all"] as const }));
  const channels = describeChannels(lowered, assembled);
  const file = fileOf(assembled, { text: "", signals: describeSignals(pool), channels, rules, conditions: [] });
  return Monitor.loadSync(file).engine();
}

function lower(pool: Pool): LoweredPool {
  if (pool.signals.length === 0) throw new InputError("the pool reads no signal");
  refusePast(MAX_SIGNALS, pool.signals.length, "signals");
  refusePast(MAX_RULES, pool.rules.length, "rules");
  checkReferences(pool);
  return new LoweredPool(pool);
}

function fileOf({ table, verdictsAt }: Assembled, description: Description): Uint8Array {
  const { records, railBytes, row, state } = table;
  const file = seal({ records, railBytes, rowBytes: row.size, stateBytes: state.size, verdictsAt }, description);
  refusePast(MAX_FILE_BYTES, file.length, "bytes");
  return file;
}

function describeChannels(lowered: LoweredPool, { table }: Assembled): Description["channels"] {
  return lowered.pool.channels.map(({ name }) => {
    const [first, ...others] = lowered.copiesOf(name);
    const copies = others.map(({ component = "", id }) => ({ component, at: table.placeOf(id) }));
    return { name, at: table.placeOf(first.id), ...(copies.length > 0 && { copies }) };
  });
}

/** An empty list is left out, as it is of the rule text. */
function describeLists(lowered: LoweredPool, { histories, literalOf }: Assembled): Partial<Description> {
  const { components = [], expectations = [], cautions = [] } = lowered.pool;
  const lists = {
    components: components.map(({ name, estimate }) => ({ name, estimate: describeEstimate(estimate) })),
    histories,
    expectations: expectations.map(({ signal, channel }) => ({ signal, channel })),
    cautions: cautions.map(({ name, reason }, position) => {
      return { name, reason, literal: literalOf(lowered.cautions[position]) };
    }),
  };
  return {
    ...Object.fromEntries(Object.entries(lists).filter(([, list]) => list.length > 0)),
    ...(cautions.length > 0 && { anyCaution: literalOf(lowered.anyCaution) }),
  };
}
