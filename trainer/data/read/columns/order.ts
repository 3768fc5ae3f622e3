/** Puts a table's rows in order: unit by unit, and each unit's by time. */
import { InputError, type Place } from "../../../../core/input-error.ts";
import { typedKey } from "../../../../core/names.ts";
import { endsSummerTime } from "../../../../core/times.ts";
import { grouped, quoted } from "../../../../core/wording.ts";
import { MOST_CLASHES } from "../../../../firmware-bridge/lines/sequence.ts";
import { restartsCounter, runName } from "../../../../table/time/clock.ts";
import type { Tally } from "../tally.ts";
import { type Column, EMPTY, MAX_UNITS, OVERFLOW, wordOf } from "./column.ts";
import { byExport } from "./exports.ts";
import type { Table } from "./table.ts";
import { areJoined, dropRepeats, refuseUnclaimedKey } from "./ties.ts";
import type { TimeColumn } from "./time-column.ts";

/** Rows of one unit that follow each other in time. */
export interface Stretch {
  readonly unit: string;
  readonly rows: Uint32Array;
}

const CLASH_ADVICE = "Name the column of machines with --unit, or those of long format with --tag and --value";

/** One stretch a unit, in the order of their first rows; more where a unit's clock starts again, and in exports. */
export function orderRows(table: Table, endsLife: (row: number) => boolean, tally: Tally): Stretch[] {
  const { time } = table;
  const units = groupByUnit(table);
  const keys = new Set<string>();
  for (const { unit, rows } of units) {
    const isNew = keys.size < keys.add(typedKey(unit)).size;
    if (!isNew) tally.add("Units named as another but for case or spaces, kept apart", table.placeOf(rows[0]));
  }
  if (table.isExport) {
    return units.flatMap(({ unit, rows }) =>
      byExport(rows, table, endsLife, tally).map((own) => ({ unit, rows: own })),
    );
  }
  return time ? units.flatMap((unit) => orderByTime(unit, table, time, endsLife, tally)) : units;
}

export function groupByUnit(table: Table): Stretch[] {
  const column = table.roles.unit;
  if (!column) return [];
  const groups = groupByWord(column.values, column.words.length, table.rowCount);
  if (column.name && groups[EMPTY].length > 0) throw noUnit(column, table.placeOf(groups[EMPTY][0]));
  if (groups[OVERFLOW].length > 0) throw new InputError(`at most ${grouped(MAX_UNITS)} units can be read`);
  return groups
    .map((rows, word) => ({ unit: column.words[word], rows }))
    .filter(({ unit, rows }) => unit && rows.length > 0);
}

export function noUnit({ name }: Column, place: Place): InputError {
  return new InputError(`this row's ${quoted(name)} is empty. Every row needs one, so fill merged cells down`, place);
}

/** A counting sort: the rows that hold each word, in their order. */
export function groupByWord(cells: Float32Array, wordCount: number, rowCount: number): Uint32Array[] {
  const next = new Uint32Array(wordCount + 1);
  for (let row = 0; row < rowCount; row++) next[wordOf(cells[row]) + 1]++;
  for (let word = 0; word < wordCount; word++) next[word + 1] += next[word];
  const sorted = new Uint32Array(rowCount);
  const groups = Array.from({ length: wordCount }, (_, word) => sorted.subarray(next[word], next[word + 1]));
  for (let row = 0; row < rowCount; row++) sorted[next[wordOf(cells[row])]++] = row;
  return groups;
}

function orderByTime(
  { unit, rows }: Stretch,
  table: Table,
  time: TimeColumn,
  endsLife: (row: number) => boolean,
  tally: Tally,
): Stretch[] {
  const times = time.values;
  const descents: number[] = [];
  let hasTies = false;
  for (let at = 1; at < rows.length; at++) {
    const step = times[rows[at]] - times[rows[at - 1]];
    if (step > 0) continue;
    const isLocalClock = time.kind === "dates" && !table.roles.tag;
    if (isLocalClock && endsSummerTime(times[rows[at - 2]], times[rows[at - 1]], times[rows[at]])) {
      tally.add("Places where summer time ends, kept in the file's order", table.placeOf(rows[at]));
    } else if (step < 0) descents.push(at);
    else hasTies = true;
  }
  if (descents.length === 0 && !hasTies) return [{ unit, rows }];
  const firstDescent = descents.length > 0 ? table.placeOf(rows[descents[0]]) : undefined;
  if (firstDescent && time.kind === "times of day") {
    throw new InputError('the time of day goes back here, and there is no "date" column to order it by', firstDescent);
  }

  const sorted = firstDescent ? rows.slice().sort((a, b) => times[a] - times[b] || a - b) : rows;
  const { kept, repeats, clashes } = dropRepeats(sorted, table, times);
  const areManyClashes = clashes.length > rows.length * MOST_CLASHES;
  if (areManyClashes && !(firstDescent && table.roles.unit?.name)) refuseUnclaimedKey(sorted, table, times, clashes[0]);
  const startsFile = (at: number) => table.partOf(rows[at - 1]) !== table.partOf(rows[at]);
  const mayRestart = (at: number) =>
    endsLife(rows[at - 1]) || (startsFile(at) && !areJoined(table, rows[at - 1], rows[at]));
  const runs = [0, ...descents].map((start, index) => rows.subarray(start, descents[index]));
  if (firstDescent && clashes.length > repeats.length && descents.every(mayRestart)) {
    tally.add("Places where a unit's time starts again, each taken as a new life", firstDescent, descents.length);
    return runs.map((run) => ({ unit, rows: run }));
  }
  const isCounter = time.kind === "plain numbers" && !table.roles.unit?.name && !table.roles.tag;
  if (
    firstDescent &&
    isCounter &&
    repeats.length <= clashes.length &&
    !descents.some(startsFile) &&
    restarts(runs, times) &&
    !numbersTheRuns(runs, table)
  ) {
    tally.add(
      `Places where ${quoted(time.heading.name)} starts again, each taken as a new unit`,
      firstDescent,
      descents.length,
    );
    let count = 1;
    // After a failure or repair it is the same machine, as it is on a gateway.
    const isNew = (index: number) => index > 0 && !endsLife(rows[descents[index - 1] - 1]);
    return runs.map((run, index) => ({ unit: runName(unit, isNew(index) ? ++count : count), rows: run }));
  }
  if (firstDescent && areManyClashes) {
    const when = `${quoted(time.heading.name)} ${time.spell(times[clashes[0]])}`;
    const reason = `unit ${quoted(unit)} has different rows for ${when}, and for many other times`;
    throw new InputError(`${reason}. ${CLASH_ADVICE}`, table.placeOf(clashes[0]));
  }
  if (firstDescent) tally.add("Units whose rows were put in time order", firstDescent);
  if (repeats.length > 0) tally.add("Exact repeats of a row, dropped", table.placeOf(repeats[0]), repeats.length);
  if (clashes.length > 0) {
    tally.add(
      "Rows that differ from another of their unit and time (is --unit right?)",
      table.placeOf(clashes[0]),
      clashes.length,
    );
  }
  return [{ unit, rows: kept }];
}

/** Whether each run goes back to the start of the last, and then over the same ground. Rows out of order do neither. */
function restarts(runs: readonly Uint32Array[], times: Float64Array): boolean {
  return runs.slice(1).every((run, index) => {
    const [first, last] = [times[runs[index][0]], times[runs[index][runs[index].length - 1]]];
    return restartsCounter(first, last, times[run[0]]) && times[run[run.length - 1]] >= first;
  });
}

/** Whether a column holds a whole number of its own for each run, and so names the machine. */
function numbersTheRuns(runs: readonly Uint32Array[], { inputs }: Table): boolean {
  return inputs.some(({ values }) => {
    const isSteady = (run: Uint32Array) =>
      run.every((row) => Number.isInteger(values[row]) && values[row] === values[run[0]]);
    return runs.every(isSteady) && new Set(runs.map(([row]) => values[row])).size === runs.length;
  });
}
