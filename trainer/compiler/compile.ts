/** A pool to a monitor file: lower it to a graph, lay that out as records, describe it, and seal it. */
import { crc32 } from "node:zlib";
import { FORMAT_VERSION, Header, MAGIC, MAX_FILE_BYTES, MAX_RULES, MAX_SIGNALS } from "../../assembly/layout.ts";
import { InputError } from "../../core/input-error.ts";
import type { Description } from "../../host/runtime/description.ts";
import { printPool } from "../logic/syntax/print.ts";
import type { Pool } from "../logic/syntax/syntax.ts";
import { type Assembled, assemble, refusePast } from "./assemble.ts";
import { nodeOf } from "./graph.ts";
import { GroundsFinder } from "./grounds.ts";
import { LoweredPool } from "./lower.ts";

/** Fields are copied in one order, so that equal pools give equal bytes however they were made. */
function settingsOf({ columns, periodMs, lead, horizon, estimate, signals }: Pool) {
  const { names = [], unit, time, failed, repaired } = columns ?? {};
  return {
    columns: columns && { names, unit, time, failed, repaired },
    periodMs,
    lead,
    horizon,
    estimate: estimate && { channel: estimate.channel, interval: estimate.interval },
    signals: signals.map(({ name, unit, range, categories, holdFrames, gather }) => {
      return { name, unit, range, categories, holdFrames, gather };
    }),
  };
}

function seal({ table, verdictsAt }: Assembled, description: Description): Uint8Array {
  const text = Buffer.from(JSON.stringify(description));
  const file = Buffer.concat([Buffer.alloc(Header.Size), ...table.records, text]);
  refusePast(MAX_FILE_BYTES, file.length, "bytes");
  file.writeUInt32LE(MAGIC, Header.Magic);
  file.writeUInt32LE(FORMAT_VERSION, Header.Version);
  file.writeUInt32LE(file.length, Header.FileBytes);
  file.writeUInt32LE(file.length - text.length, Header.TableBytes);
  file.writeUInt32LE(description.signals.length, Header.SignalCount);
  file.writeUInt32LE(description.rules.length, Header.RuleCount);
  file.writeUInt32LE(table.railBytes, Header.RailBytes);
  file.writeUInt32LE(table.row.size, Header.RowBytes);
  file.writeUInt32LE(table.state.size, Header.StateBytes);
  file.writeUInt32LE(verdictsAt, Header.VerdictsAt);
  file.writeUInt32LE(crc32(file.subarray(Header.TableBytes)), Header.Checksum);
  return new Uint8Array(file);
}

/** Whether the rules make sense is `checkPool`'s question; this refuses only what a table cannot hold. */
export function compile(pool: Pool): Uint8Array {
  if (pool.signals.length === 0) throw new InputError("the pool reads no signal");
  refusePast(MAX_SIGNALS, pool.signals.length, "signals");
  refusePast(MAX_RULES, pool.rules.length, "rules");
  const lowered = new LoweredPool(pool);
  const finder = new GroundsFinder(lowered);
  const rules = pool.rules.map((rule, position) => ({
    name: rule.name,
    learned: rule.learned ?? false,
    signals: finder.signalsBeneath(nodeOf(lowered.verdicts[position]), true),
    grounds: finder.ofRule(rule, lowered.verdicts[position]),
  }));
  const conditions = finder.conditions();
  const cited = conditions.map(({ literal }) => literal);
  const assembled = assemble(lowered, cited);
  return seal(assembled, {
    text: printPool(pool),
    ...settingsOf(pool),
    channels: pool.channels.map(({ name }) => ({ name, at: assembled.table.placeOf(lowered.named(name)) })),
    rules,
    conditions: conditions.map((condition) => ({ ...condition, literal: assembled.literalOf(condition.literal) })),
  });
}
