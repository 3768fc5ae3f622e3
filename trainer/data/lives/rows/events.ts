/** A log of events as signals: one for each kind of event, which counts its rows in a frame. */
import { columnFinder, nameKey, typedKey } from "../../../../core/names.ts";
import type { Signal } from "../../../../core/signal.ts";
import { isTime } from "../../../../core/times.ts";
import { flawOfVariety, goTogether, isBlank } from "../../read/columns/categories.ts";
import { Column } from "../../read/columns/column.ts";
import type { Table } from "../../read/columns/table.ts";

export const EVENT_COLUMN = /event|error|alarm|alert|fault|warning|code|message|fehler|meldung|ereignis/;
/** Each is a value of every frame. */
const MAX_EVENTS_A_COLUMN = 200;

/** The text of each of a column's cells, commonest first. */
export function textsOf(column: Column, rowCount: number): Map<number, string> {
  const seen = new Map<number, { count: number; text: string }>();
  for (let row = 0; row < rowCount; row++) {
    const entry = seen.get(column.values[row]);
    if (entry) entry.count++;
    else seen.set(column.values[row], { count: 1, text: column.spell(row) });
  }
  const commonestFirst = [...seen].filter(([, { text }]) => !isBlank(text)).sort(([, a], [, b]) => b.count - a.count);
  return new Map(commonestFirst.map(([cell, { text }]) => [cell, text]));
}

/** The signals of a log. `leaveOut` hears of each column that gives none, and of events that are too rare. */
export function eventSignals(table: Table, leaveOut: (name: string, reason: string) => void): Signal[] {
  const used: Column[] = [];
  const hasCodes = table.inputs.some(({ name, words }) => words.length > 2 || EVENT_COLUMN.test(nameKey(name)));
  const anyVaries = table.inputs.some(({ words }) => words.length > 3);
  return table.inputs.flatMap((column) => {
    const texts = [...textsOf(column, table.rowCount).values()];
    const cells = column.values.subarray(0, table.rowCount);
    const isConstant = anyVaries && texts.length === 1 && cells.every((cell) => cell === cells[0]);
    const isCode = !hasCodes || column.words.length > 2 || EVENT_COLUMN.test(nameKey(column.name));
    const twin = used.find((other) => goTogether(column.values, other.values, cells.keys()));
    const flaw =
      (!isCode && "numbers in a log of events") ||
      (isConstant && "constant") ||
      (twin && `says the same as ${twin.name}`) ||
      flawOf(texts, table);
    if (flaw) {
      leaveOut(column.name, flaw);
      return [];
    }
    used.push(column);
    const keys = new Set<string>();
    const kinds = texts.filter((text) => keys.size < keys.add(typedKey(text)).size);
    const rarity = `not among the ${MAX_EVENTS_A_COLUMN} commonest events`;
    for (const rare of kinds.splice(MAX_EVENTS_A_COLUMN)) leaveOut(rare, rarity);
    return kinds.sort().map((event) => ({ name: event, of: column.name, event }));
  });
}

function flawOf(texts: readonly string[], { rowCount }: Table): string | undefined {
  if (texts.length === 0) return "no events";
  if (texts.every((text) => /\D/.test(text) && isTime(text))) return "dates or times";
  return flawOfVariety(texts.length, rowCount);
}

/** An event is called by its text, unless that is a number or is taken. */
export function nameOfEvent({ of, event = "" }: Signal, isTaken: (name: string) => boolean): string {
  let name = /^\p{L}/u.test(event) && !isTaken(event) ? event : `${of}_${event}`;
  for (let copy = 2; isTaken(name); copy++) name = `${of}_${event}_${copy}`;
  return name;
}

/** For each column with events among `signals`, the position of each row's event there; -1 if it has none. */
export function eventsByRow(table: Table, signals: readonly Signal[]): Int32Array[] {
  const find = columnFinder(table.inputs.map(({ name }) => name));
  const owners = signals.map(({ of, event }) => (event === undefined || of === undefined ? -1 : find(of)));
  return table.inputs.flatMap((column, position) => {
    if (!owners.includes(position)) return [];
    const own = [...signals.entries()].filter(([slot]) => owners[slot] === position);
    const byKey = new Map(own.map(([slot, { event = "" }]) => [typedKey(event), slot]));
    const slots = new Map(
      [...textsOf(column, table.rowCount)].map(([cell, text]) => [cell, byKey.get(typedKey(text))]),
    );
    return [Int32Array.from(column.values.subarray(0, table.rowCount), (cell) => slots.get(cell) ?? -1)];
  });
}

/** Among readings, an event is a column of its own that is 1 in the rows that name it. */
export function eventColumn(table: Table, signal: Signal): Column {
  const column = new Column(signal.name, undefined, false, 0);
  column.values = Float32Array.from(eventsByRow(table, [signal])[0], (slot) => Number(slot === 0));
  return column;
}
