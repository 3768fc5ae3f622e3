/** Cuts each unit's rows into lives. */
import { parseFlag } from "../../../core/cells.ts";
import { InputError } from "../../../core/input-error.ts";
import { nameFinder } from "../../../core/names.ts";
import { quoted } from "../../../core/wording.ts";
import { LifeEnds } from "../../../firmware-bridge/frames/life-ends.ts";
import type { Life } from "../fleet.ts";
import { type Column, FIRST_WORD, OVERFLOW, wordOf } from "../read/column.ts";
import type { DataOptions } from "../read/options.ts";
import { orderRows, type Stretch } from "../read/order.ts";
import { noSuchColumn } from "../read/roles.ts";
import type { Table } from "../read/table.ts";
import type { Tally } from "../read/tally.ts";

/** A life, as rows of the table. */
export interface Span extends Stretch {
  readonly ending: Life["ending"];
}

type FlagRole = "failed" | "repaired";
type Flag = (row: number) => boolean;

export function findLives(table: Table, options: DataOptions, tally: Tally): Span[] {
  const failed = flagOf(table, "failed", options);
  const repaired = flagOf(table, "repaired", options);
  const stretches = orderRows(table, (row) => Boolean(failed?.(row) || repaired?.(row)), tally);
  return stretches.flatMap((stretch) => {
    const { unit, rows } = stretch;
    const spans: Span[] =
      failed || repaired ? cut(stretch, table, failed, repaired, options, tally) : [{ unit, rows, ending: "open" }];
    const last = spans.at(-1);
    if (last?.ending === "open" && table.partOf(rows[rows.length - 1]).runsToFailure) {
      spans[spans.length - 1] = { ...last, ending: "failed" };
    }
    return spans;
  });
}

function cut(
  { unit, rows }: Stretch,
  table: Table,
  failed: Flag | undefined,
  repaired: Flag | undefined,
  options: DataOptions,
  tally: Tally,
): Span[] {
  const spans: Span[] = [];
  const ends = new LifeEnds();
  const times = table.roles.value && table.time?.values;
  let start = 0;
  for (let at = 0, next = 0; at < rows.length; at = next) {
    // In long format, the rows of one time are one frame.
    let isFailed = false;
    let isRepaired = false;
    do {
      isFailed ||= failed?.(rows[next]) ?? false;
      isRepaired ||= repaired?.(rows[next]) ?? false;
    } while (++next < rows.length && times && times[rows[next]] === times[rows[at]]);

    const meaning = ends.row(isFailed, isRepaired);
    if (meaning === "frame") continue;
    if (meaning === "downtime") {
      tally.add("Rows of downtime after a failure or repair, dropped", table.placeOf(rows[at]), next - at);
    } else if (meaning !== "fresh") {
      spans.push({ unit, rows: rows.subarray(start, next), ending: meaning });
    } else if (options.replaying) {
      spans.push({ unit, rows: rows.subarray(start, at), ending: "failed" });
    } else {
      tally.add("Rows marked failed before their unit first ran, dropped", table.placeOf(rows[start]), at - start);
    }
    start = meaning === "fresh" ? at : next;
  }
  if (start < rows.length) spans.push({ unit, rows: rows.subarray(start), ending: ends.end() });
  return spans;
}

/** In long format, the position among the tag column's words of a tag that marks failures or repairs; else -1. */
export function flagTag(table: Table, role: FlagRole, options: DataOptions): number {
  const { tag } = table.roles;
  if (!tag || table.roles[role]) return -1;
  const stated = options[role];
  const word = nameFinder(tag.words)(stated ?? options.monitor?.columns?.[role] ?? role);
  if (word < 0 && stated !== undefined) throw noSuchColumn(stated, `--${role}`, [...table.names, ...tag.words]);
  return word;
}

function flagOf(table: Table, role: FlagRole, options: DataOptions): Flag | undefined {
  const { tag, value, [role]: column } = table.roles;
  if (column) return readFlags(table, column);
  const word = flagTag(table, role, options);
  if (!tag || !value || word < 0) return undefined;
  const flag = readFlags(table, value);
  return (row) => wordOf(tag.values[row]) === word && flag(row);
}

export function readFlags(table: Table, column: Column): Flag {
  const flags = column.words.map((word, position) => (position === OVERFLOW ? undefined : parseFlag(word)));
  return (row) => {
    const cell = column.values[row];
    if (Number.isNaN(cell)) return false;
    const flag = cell >= FIRST_WORD ? flags[wordOf(cell)] : parseFlag(String(cell));
    if (flag !== undefined) return flag;
    const reason = `${quoted(column.name)} must be true or false (1 or 0, yes or no), not ${quoted(column.spell(row))}`;
    throw new InputError(reason, table.placeOf(row));
  };
}
