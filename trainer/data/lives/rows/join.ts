/** Matches the rows of other tables and logs to the lives, by unit and time. */
import { InputError, type Place } from "../../../../core/input-error.ts";
import { nameFinder } from "../../../../core/names.ts";
import { quoted, quotedList } from "../../../../core/wording.ts";
import { groupByUnit, type Stretch } from "../../read/columns/order.ts";
import type { Table } from "../../read/columns/table.ts";
import type { Tally } from "../../read/tally.ts";
import { timesAs } from "./clocks.ts";

/** A table's rows for each unit of the lives, in time order; and the time of each row, in the lives' terms. */
export interface Joined {
  readonly table: Table;
  readonly rows: ReadonlyMap<string, Uint32Array>;
  readonly times: Float64Array;
}

/** Rows that share a time keep the order of the file. */
export function inTimeOrder(table: Table): Stretch[] {
  const times = table.time?.values;
  const units = groupByUnit(table);
  if (times) for (const { rows } of units) rows.sort((a, b) => times[a] - times[b] || a - b);
  return units;
}

/** Finds a unit however it is typed: "p 7" is "P-007". */
export function unitFinder(units: readonly string[]): (unit: string) => number {
  const unpadded = (unit: string) => unit.replace(/(?<!\d)0+(?=\d)|\.0+$/g, "");
  const [find, findUnpadded] = [nameFinder(units), nameFinder(units.map(unpadded))];
  return (unit) => (find(unit) >= 0 ? find(unit) : findUnpadded(unpadded(unit)));
}

/** The lists of each of `units`. `what` names the items of the lists in the plural. */
export function matchUnits<List extends ArrayLike<unknown>>(
  lists: ReadonlyMap<string, List>,
  units: readonly string[],
  what: string,
  placeOf: (list: List) => Place,
  tally: Tally,
): Map<string, List[]> {
  const find = unitFinder(units);
  const matched = new Map<string, List[]>();
  for (const [name, list] of lists) {
    const unit = units[find(name)];
    if (unit !== undefined) matched.set(unit, [...(matched.get(unit) ?? []), list]);
  }
  const strangers = [...lists].filter(([name]) => find(name) < 0);
  if (strangers.length === 0) return matched;
  const place = placeOf(strangers[0][1]);
  if (matched.size === 0) {
    const reason = `this has units such as ${quoted(strangers[0][0])}, but the data has ${quotedList(units, 3)}`;
    throw new InputError(units.length > 1 ? reason : `${reason}. Name its units with --unit or --tag-pattern`, place);
  }
  const names = quotedList(
    strangers.map(([name]) => name),
    5,
  );
  const count = strangers.reduce((sum, [, { length }]) => sum + length, 0);
  tally.add(`${what} for units that have no data (${names})`, place, count);
  return matched;
}

/** A table that names no unit, such as one of the weather, holds for them all. */
export function join(
  table: Table,
  stretches: readonly Stretch[],
  main: Table,
  units: readonly string[],
  tally: Tally,
  times = timesAs(main, table, tally),
): Joined {
  const place = { file: table.parts[0].file };
  const own = new Map(stretches.map(({ unit, rows }) => [unit, rows]));
  if (own.size < stretches.length)
    throw new InputError("a unit's time starts again, so its rows cannot be joined", place);
  const isForAll = own.size === 1 && (!table.roles.unit?.name || (units.length === 1 && !main.roles.unit?.name));
  if (isForAll) return { table, times, rows: new Map(units.map((unit) => [unit, stretches[0].rows])) };
  const merged = (lists: Uint32Array[]) =>
    lists.length === 1
      ? lists[0]
      : Uint32Array.from(lists.flatMap((rows) => [...rows])).sort((a, b) => times[a] - times[b]);
  const matched = matchUnits(own, units, "Rows", ([row]) => table.placeOf(row), tally);
  return { table, times, rows: new Map([...matched].map(([unit, lists]) => [unit, merged(lists)])) };
}

/** Any date in a register is not the time of its row. */
export function joinRegister(table: Table, main: Table, units: readonly string[], tally: Tally): Joined {
  const register = join(table, groupByUnit(table), main, units, tally, new Float64Array(table.rowCount));
  tellOfLacking(register, units, tally);
  return register;
}

export function tellOfLacking({ table, rows }: Joined, units: readonly string[], tally: Tally): void {
  const lacking = units.filter((unit) => !rows.has(unit));
  tally.add(`Units that a table lacks (${quotedList(lacking, 5)})`, { file: table.parts[0].file }, lacking.length);
}

/** The position of the first row whose time passes the test, given that all later ones do. */
export function firstWhere(rows: Uint32Array, times: Float64Array, passes: (time: number) => boolean): number {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(times[rows[middle]])) high = middle;
    else low = middle + 1;
  }
  return low;
}
