/** The cells of a table that may become signals: its columns, or in long format its tags. */
import { InputError } from "../../../../core/input-error.ts";
import { readHeadings } from "../../../../core/names.ts";
import { quoted } from "../../../../core/wording.ts";
import { MOST_CLASHES } from "../../../../firmware-bridge/lines/sequence.ts";
import { MAX_COLUMNS } from "../../../../table/cells/cutter.ts";
import type { Cells } from "../../read/columns/census.ts";
import { type Column, EMPTY, OVERFLOW } from "../../read/columns/column.ts";
import { groupByWord } from "../../read/columns/order.ts";
import type { Table } from "../../read/columns/table.ts";
import type { DataOptions } from "../../read/options.ts";
import { flagTag } from "../rows/spans.ts";

export interface Offer extends Cells {
  readonly table: Table;
  /** In long format, its position among the tag column's words. */
  readonly tag?: number;
}

/** Each has only the rows that are in use. */
export function offersOf(table: Table, used: Iterable<Uint32Array>, options: DataOptions): Offer[] {
  const isKept = new Uint8Array(table.rowCount);
  for (const rows of used) for (let at = 0; at < rows.length; at++) isKept[rows[at]] = 1;
  const { tag, value } = table.roles;
  if (tag && value) return tagsOf(table, tag, value, isKept, options);
  const rows = keptOf(isKept);
  return table.inputs.map((column) => ({ name: column.name, unit: column.unit, table, column, rows }));
}

/** Of some rows, or of all. A typed array's own `filter` goes through a list of doubles. */
function keptOf(isKept: Uint8Array, among?: Uint32Array): Uint32Array {
  const kept = new Uint32Array((among ?? isKept).length);
  let count = 0;
  for (let at = 0; at < kept.length; at++) {
    const row = among ? among[at] : at;
    if (isKept[row]) kept[count++] = row;
  }
  return kept.subarray(0, count);
}

function tagsOf(table: Table, tags: Column, column: Column, isKept: Uint8Array, options: DataOptions): Offer[] {
  const groups = groupByWord(tags.values, tags.words.length, table.rowCount);
  if (groups[OVERFLOW].length > 0) throw new InputError(`long format may have at most ${MAX_COLUMNS} different tags`);
  if (groups[EMPTY].length > 0) {
    throw new InputError(`this row's ${quoted(tags.name)} is empty`, table.placeOf(groups[EMPTY][0]));
  }
  const { measure } = table.roles;
  const flags = [flagTag(table, "failed", options), flagTag(table, "repaired", options)];
  return readHeadings(tags.words).flatMap(({ name, unit }, tag) => {
    if (groups[tag].length === 0 || flags.includes(tag)) return [];
    const rows = keptOf(isKept, groups[tag]);
    return [{ name, unit: unit ?? (measure && soleUnit(name, measure, rows, table)), table, column, rows, tag }];
  });
}

function soleUnit(name: string, measure: Column, rows: Uint32Array, table: Table): string | undefined {
  let unit = "";
  for (const row of rows) {
    const stated = measure.spell(row);
    unit ||= stated;
    if (stated && stated !== unit) {
      throw new InputError(`${quoted(name)} is in ${stated} here, but in ${unit} before`, table.placeOf(row));
    }
  }
  return unit || undefined;
}

/** With no period, long format makes a frame of each time. Tags with their own times, or with ties, cannot share one. */
export function requireCommonTimes(table: Table, numbers: readonly Offer[]): void {
  const instantsOf = (rows: number[]) =>
    new Set(rows.map((row) => `${table.roles.unit?.values[row]} ${table.time?.values[row]}`));
  const firstRows = numbers.map(({ rows }) => [...rows.subarray(0, 100)]);
  if (numbers.length > 1 && instantsOf(firstRows.flat()).size > firstRows.flat().length * 0.9) {
    throw new InputError("each signal has its own times; add --period, such as 1min, to gather them into frames");
  }
  const tied = firstRows.findIndex((rows) => instantsOf(rows).size < rows.length * (1 - MOST_CLASHES));
  if (tied < 0) return;
  const advice = "Name the column of machines with --unit, or gather them with --period";
  const reason = `${quoted(numbers[tied].name)} has several readings at one time. ${advice}`;
  throw new InputError(reason, table.placeOf(firstRows[tied][0]));
}
