/** Rows of one unit that share their time: repeats, a coarse clock, or several machines taken for one. */
import { InputError } from "../../../../core/input-error.ts";
import { quoted } from "../../../../core/wording.ts";
import { MOST_CLASHES } from "../../../../firmware-bridge/lines/sequence.ts";
import { type Column, FIRST_WORD, wordOf } from "./column.ts";
import type { Table } from "./table.ts";

/**
 * A row is a repeat if the one before (in long format, of its tag) has its time and all its cells, and a clash if it
 * has only its time. Where a clock is coarser than the rows, equal rows are chance, and all are kept.
 */
export function dropRepeats(rows: Uint32Array, table: Table, times: Float64Array) {
  const columns = table.columns.map(({ values }) => values);
  const tags = table.roles.tag?.values;
  const lastRows = new Int32Array(table.roles.tag?.words.length ?? 1).fill(-1);
  const kept = new Uint32Array(rows.length);
  const [repeats, clashes]: number[][] = [[], []];
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    const series = tags ? wordOf(tags[row]) : 0;
    const last = lastRows[series];
    lastRows[series] = row;
    kept[at - repeats.length] = row;
    if (last < 0 || times[row] !== times[last]) continue;
    if (haveSameCells(columns, row, last)) repeats.push(row);
    else if (!areJoined(table, row, last)) clashes.push(row);
  }
  if (clashes.length > rows.length * MOST_CLASHES) return { kept: rows, repeats: [], clashes };
  return { kept: kept.subarray(0, rows.length - repeats.length), repeats, clashes };
}

/** Whether two rows are from files that tell of the same time side by side, and not of one life after another. */
export function areJoined(table: Table, row: number, other: number): boolean {
  const [part, otherPart] = [table.partOf(row), table.partOf(other)];
  return part !== otherPart && (table.time?.kind === "dates" || part.columns !== otherPart.columns);
}

function haveSameCells(columns: readonly Float32Array[], row: number, other: number): boolean {
  return columns.every((cells) => Object.is(cells[row], cells[other]));
}

/** Text that never recurs within one time names the machine or the signal, so the table was misunderstood. */
export function refuseUnclaimedKey(rows: Uint32Array, table: Table, times: Float64Array, clash: number): void {
  const isKey = ({ values, words, verbatim }: Column) => {
    const lastTimes = new Float64Array(words.length).fill(Number.NaN);
    const isNewAtItsTime = (row: number) => {
      const isNew = values[row] >= FIRST_WORD && lastTimes[wordOf(values[row])] !== times[row];
      lastTimes[wordOf(values[row])] = times[row];
      return isNew;
    };
    const isIdentifier = words.length - 2 > table.rowCount / 2;
    return !verbatim && !isIdentifier && rows.every(isNewAtItsTime);
  };
  const key = table.inputs.find(isKey);
  if (!key) return;
  const name = quoted(key.name);
  const advice = `Add --unit ${name} if it names the machine, --tag ${name} and --value if it names the signal`;
  const reason = `rows of one time differ in ${name}. ${advice}, or else --category ${name}`;
  throw new InputError(reason, table.placeOf(clash));
}
