/** Finds long format under headings that do not give it away, which would be averaged into one signal. */
import { InputError } from "../../../../core/input-error.ts";
import { quoted } from "../../../../core/wording.ts";
import { type Column, EMPTY, FIRST_WORD, wordOf } from "../columns/column.ts";
import type { Table } from "../columns/table.ts";
import type { DataOptions } from "../options.ts";

const LEAST_ROWS = 8;
const MOST = 0.8;
/** The readings of one signal differ from each other by at most this share of what neighbouring rows do. */
const OWN_STEP_SHARE = 0.25;

/** Refuses a table whose only column of numbers is several series, which a column of text tells apart. */
export function refuseMixedSignals(table: Table, { events = [], running }: DataOptions): void {
  const { time, roles, inputs, parts } = table;
  if (!time || roles.tag || inputs.length === 1 || running || events.includes(parts[0].file)) return;
  const isNumeric = ({ values }: Column) => values.subarray(0, table.rowCount).some((cell) => cell < FIRST_WORD);
  const value = inputs.find(isNumeric);
  if (!value || inputs.some((column) => column !== value && isNumeric(column))) return;
  const units = roles.unit?.values ?? [];
  const rows = Uint32Array.from({ length: table.rowCount }, (_, row) => row)
    .filter((row) => units[row] === units[0] && value.values[row] < FIRST_WORD)
    .sort((a, b) => time.values[a] - time.values[b] || a - b);
  const isKey = (column: Column) =>
    column !== value && !column.verbatim && partsSeries(column, value, rows) && !picksRegime(column, rows, time.values);
  const key = rows.length >= LEAST_ROWS && inputs.find(isKey);
  if (!key) return;
  const [name, valueName] = [quoted(key.name), quoted(value.name)];
  const advice = `Add --tag ${name} --value ${valueName} if it names the signal, --unit ${name} if it names the machine`;
  const reason = `${valueName} is a series of its own for each ${name}. ${advice}, or else --category ${name}`;
  throw new InputError(reason, table.placeOf(rows[0]));
}

function partsSeries(key: Column, { values }: Column, rows: Uint32Array): boolean {
  const lastValues = new Map<number, number>();
  let [ownSteps, steps] = [0, 0];
  for (let at = 0; at < rows.length; at++) {
    const [cell, reading] = [key.values[rows[at]], values[rows[at]]];
    if (!(wordOf(cell) > EMPTY)) return false;
    const last = lastValues.get(cell);
    lastValues.set(cell, reading);
    if (last === undefined) continue;
    ownSteps += Math.abs(reading - last);
    steps += Math.abs(reading - values[rows[at - 1]]);
  }
  return ownSteps > 0 && ownSteps < steps * OWN_STEP_SHARE;
}

/** A mode that changes between evenly spaced rows parts the readings too, but does not take turns as tags do. */
function picksRegime({ values }: Column, rows: Uint32Array, times: Float64Array): boolean {
  const holdsMostly = (test: (row: number, at: number) => boolean) => rows.filter(test).length > rows.length * MOST;
  const usualStep = times[rows[rows.length >> 1]] - times[rows[(rows.length >> 1) - 1]];
  const turn = new Set(Array.from(rows, (row) => values[row])).size;
  const isEven =
    usualStep > 0 && holdsMostly((row, at) => Math.abs(times[row] - times[rows[at - 1]] - usualStep) < usualStep / 10);
  return isEven && !holdsMostly((row, at) => at < turn || values[row] === values[rows[at - turn]]);
}
