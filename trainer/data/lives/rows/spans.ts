/** Cuts each unit's rows into lives. */
import { parseFlag } from "../../../../core/cells.ts";
import { InputError } from "../../../../core/input-error.ts";
import { nameFinder } from "../../../../core/names.ts";
import { quoted } from "../../../../core/wording.ts";
import { LifeEnds, type PartEnd, PartEnds } from "../../../../firmware-bridge/frames/life-ends.ts";
import { type FlagRole, flagOf } from "../../../../table/flags.ts";
import type { Life } from "../../fleet.ts";
import { type Column, FIRST_WORD, OVERFLOW, wordOf } from "../../read/columns/column.ts";
import { orderRows, type Stretch } from "../../read/columns/order.ts";
import type { Table } from "../../read/columns/table.ts";
import type { DataOptions } from "../../read/options.ts";
import type { Tally } from "../../read/tally.ts";

/** A life, as rows of the table. */
export interface Span extends Stretch {
  readonly ending: Life["ending"];
  /** By the last row of each part's life. It may hold rows of the unit's other spans. */
  readonly partEnds?: ReadonlyMap<number, readonly PartEnd[]>;
  /** When each part was last replaced before the unit's first row; under "", the whole machine. */
  readonly replacedAt?: ReadonlyMap<string, number>;
}

const DOWNTIME = "Rows of downtime after a failure or repair, dropped";

type Flag = (row: number) => boolean;

export function findLives(table: Table, options: DataOptions, tally: Tally): Span[] {
  const failed = flagIn(table, "failed", options);
  const repaired = flagIn(table, "repaired", options);
  const stretches = orderRows(table, (row) => Boolean(failed?.(row) || repaired?.(row)), tally);
  return stretches.flatMap((whole) => {
    const { stretch, isOfPart } = markParts(whole, table, failed, repaired, tally);
    const { rows } = stretch;
    const ofMachine = (flag: Flag | undefined) =>
      flag && (isOfPart ? (row: number) => flag(row) && !isOfPart(row) : flag);
    const spans: Span[] =
      failed || repaired ? cut(stretch, table, ofMachine(failed), ofMachine(repaired), options, tally) : [stretch];
    const last = spans.at(-1);
    const lastRow = rows[rows.length - 1];
    if (last?.ending === "open" && table.partOf(lastRow).runsToFailure && !isOfPart?.(lastRow)) {
      spans[spans.length - 1] = { ...last, ending: "failed" };
    }
    return spans;
  });
}

/** Where a column names the part that failed or was replaced, the machine's life goes on. */
function markParts(stretch: Stretch, table: Table, failed: Flag | undefined, repaired: Flag | undefined, tally: Tally) {
  const { component } = table.roles;
  const whole: Span = { unit: stretch.unit, rows: stretch.rows, ending: "open" };
  if (!component) return { stretch: whole };
  const lastRow = stretch.rows[stretch.rows.length - 1];
  const failsAtEnd = failed ? stretch.rows.every(failed) : table.partOf(lastRow).runsToFailure;
  const parts = new PartEnds();
  const partEnds = new Map<number, PartEnd[]>();
  const rows = stretch.rows.filter((row) => {
    const ends = parts.row(component.spell(row), failsAtEnd ? row === lastRow : failed?.(row), repaired?.(row));
    if (ends === "downtime") tally.add(DOWNTIME, table.placeOf(row));
    else if (ends.length > 0) partEnds.set(row, ends);
    return ends !== "downtime";
  });
  const isOfPart = (row: number) => partEnds.has(failsAtEnd ? lastRow : row);
  return { stretch: { ...whole, rows, partEnds }, isOfPart };
}

function cut(
  stretch: Span,
  table: Table,
  failed: Flag | undefined,
  repaired: Flag | undefined,
  options: DataOptions,
  tally: Tally,
): Span[] {
  const { rows } = stretch;
  const spans: Span[] = [];
  const ends = new LifeEnds();
  const times = table.time?.values;
  let start = 0;
  for (let at = 0, next = 0; at < rows.length; at = next) {
    let isFailed = false;
    let isRepaired = false;
    do {
      isFailed ||= failed?.(rows[next]) ?? false;
      isRepaired ||= repaired?.(rows[next]) ?? false;
    } while (
      ++next < rows.length &&
      times &&
      times[rows[next]] === times[rows[at]] &&
      shareFrame(table, rows[at], rows[next])
    );

    const meaning = ends.row(isFailed, isRepaired);
    if (meaning === "frame") continue;
    if (meaning === "downtime") {
      tally.add(DOWNTIME, table.placeOf(rows[at]), next - at);
    } else if (meaning !== "fresh") {
      spans.push({ ...stretch, rows: rows.subarray(start, next), ending: meaning });
    } else if (options.replaying) {
      spans.push({ ...stretch, rows: rows.subarray(start, at), ending: "failed" });
    } else {
      tally.add("Rows marked failed before their unit first ran, dropped", table.placeOf(rows[start]), at - start);
    }
    start = meaning === "fresh" ? at : next;
  }
  if (start < rows.length) spans.push({ ...stretch, rows: rows.subarray(start), ending: ends.end() });
  return spans;
}

/** Whether two rows of one time are one frame: in long format, and where they come from different files. */
export function shareFrame(table: Table, row: number, other: number): boolean {
  return table.roles.value !== undefined || table.partOf(row) !== table.partOf(other);
}

/** In long format, the position among the tag column's words of a tag that marks failures or repairs; else -1. */
export function flagTag(table: Table, role: FlagRole, options: DataOptions): number {
  const { tag } = table.roles;
  if (!tag || table.roles[role]) return -1;
  return nameFinder(tag.words)(flagOf(role, options)?.column ?? role);
}

export function flagIn(table: Table, role: FlagRole, options: DataOptions): Flag | undefined {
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
