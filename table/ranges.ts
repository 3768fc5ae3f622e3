/** What the range of a signal in training says about a later reading. */
import { parseAnyNumber } from "../core/cells.ts";
import { columnFinder, type Heading } from "../core/names.ts";
import { quoted } from "../core/wording.ts";
import type { ExpectedSignal } from "./options.ts";

export type Range = readonly [number, number];

const NINES = [9999, 9999.9, 9999.99, 99_999, 99_999.9, 999_999, 9_999_999];
const INTEGER_ENDS = [2 ** 15 - 1, -(2 ** 15), 1 - 2 ** 15, 2 ** 16 - 1, 2 ** 31 - 1, -(2 ** 31), 2 ** 32 - 1];
/** A DS18B20 thermometer that does not answer, in °C and °F. */
const NO_PROBE = [-127, -196.6];
/** What loggers write for no reading, where the column must hold a number. */
const SENTINELS = new Set(
  [
    ...NINES,
    ...NINES.map((nines) => -nines),
    -999,
    -999.25,
    -999.9,
    -999.99,
    -6999,
    -7999,
    ...INTEGER_ENDS,
    ...NO_PROBE,
  ].map(Math.fround),
);

export function isSentinel(written: number): boolean {
  return Math.abs(written) >= 127 && SENTINELS.has(Math.fround(written));
}

/** A range, widened by `times` its width and its size. */
export function reachOf([least, greatest]: Range, times = 1): Range {
  const margin = times * Math.max(greatest - least, Math.abs(least), Math.abs(greatest));
  return [least - margin, greatest + margin];
}

/** Whether a value is beyond that reach. A sentinel that is so is no reading. */
export function isFar(value: number, range: Range, times = 1): boolean {
  const [low, high] = reachOf(range, times);
  return value < low || value > high;
}

/** Why a row with no header cannot have the training file's columns: readings that each fit only another's range. */
export function misplacement(
  headings: readonly Heading[],
  row: readonly string[],
  signals: readonly ExpectedSignal[],
): string | undefined {
  const find = columnFinder(headings.map(({ name }) => name));
  const isNear = (value: number, [least, greatest]: Range) =>
    Math.abs(value - (least + greatest) / 2) <= Math.max(greatest - least, Math.abs(greatest) / 100);
  const misfits = signals.flatMap(({ name, range }) => {
    const value = parseAnyNumber(row[find(name)] ?? "");
    return range && !Number.isNaN(value) && !isNear(value, range) ? [{ name, range, value }] : [];
  });
  const homeOf = (value: number) => misfits.find(({ range }) => isNear(value, range));
  // The zeros of a stopped engine may all fit one signal.
  const moved = misfits.filter(({ value }) => homeOf(value));
  if (new Set(moved.map(({ value }) => homeOf(value))).size < 2) return undefined;
  const [{ name, value }] = moved;
  const example = `the readings of ${quoted(name)} fit ${quoted(homeOf(value)?.name ?? "")}`;
  return `there is no header, and the columns are not in the order of training: ${example}. Add a header or --columns`;
}
