/** What the columns of a line are, and whether a line is a header. */
import { parseNumber } from "../../core/cells.ts";
import {
  columnFinder,
  DATE_KEYS,
  type Heading,
  nameFinder,
  nameKey,
  readHeadings,
  TIME_KEYS,
  UNIT_KEYS,
} from "../../core/names.ts";
import { asRemembered } from "../../core/times.ts";
import { isUnit } from "../../core/units.ts";
import { SEPARATORS } from "../../table/cutter.ts";
import type { LineColumns, Offer } from "../source/source.ts";
import type { SeparatedCells } from "./records.ts";

const numbered = (stem: string, count: number) => Array.from({ length: count }, (_, index) => `${stem}${index + 1}`);

/** NASA's turbofan files have no header. */
export const CMAPSS_COLUMNS: LineColumns = {
  names: ["unit", "cycle", ...numbered("setting", 3), ...numbered("s", 21)],
  unit: "unit",
  time: "cycle",
};

/** Columns count from 0, and are -1 where the lines have none. */
export interface Layout {
  readonly headings: readonly Heading[];
  readonly unit: number;
  readonly time: number;
  readonly failed: number;
  readonly repaired: number;
  /** With what the monitor remembers of its unit or date order. */
  readonly timeHeading: Heading | undefined;
  /** The day, if the time column should hold only the time of day. */
  readonly date: number;
  /** The other columns, and the position of each. */
  readonly offers: readonly Offer[];
  readonly offerColumns: readonly number[];
}

/** A role goes to the column that is remembered for it, or else to one with a usual name that has no other use. */
export function layoutOf(headings: readonly Heading[], columns?: LineColumns, signals: readonly string[] = []): Layout {
  const find = columnFinder(headings.map(({ name }) => name));
  const signalColumns = signals.map(find);
  const keys = headings.map(({ name }, column) => (signalColumns.includes(column) ? "" : nameKey(name)));
  // A column that training had, and did not take for the unit or the time, is neither.
  const trained = columns?.names.filter((name) => nameKey(name) !== "unit").map(find);
  const columnOf = (remembered: string | undefined, usual: readonly RegExp[], barred: readonly number[] = []) => {
    const guesses = usual.map((pattern) => keys.findIndex((key, at) => pattern.test(key) && !barred.includes(at)));
    return [remembered === undefined ? -1 : find(remembered), ...guesses].find((column) => column >= 0) ?? -1;
  };
  const roles = {
    unit: columnOf(columns?.unit, UNIT_KEYS, trained),
    time: columnOf(columns?.time, TIME_KEYS, trained),
    failed: columnOf(columns?.failed, [/^failed$/]),
    repaired: columnOf(columns?.repaired, [/^repaired$/]),
  };
  const taken = Object.values(roles);
  const offerColumns = [...headings.keys()].filter((column) => headings[column].name && !taken.includes(column));
  return {
    headings,
    ...roles,
    timeHeading: headings[roles.time] && asRemembered(headings[roles.time], columns?.time),
    date: columnOf(undefined, DATE_KEYS, taken),
    offers: offerColumns.map((column) => headings[column]),
    offerColumns,
  };
}

/** Cuts the line being read by a separator. */
export type Cut = (separator: number) => SeparatedCells;

export interface Header {
  readonly headings: readonly Heading[];
  readonly separator: number;
  /** Whether most of its names are expected, or most of the needed signals are in it. */
  readonly convincing: boolean;
}

/** The line as a header, by the separator that shows the most expected names. Undefined if it holds a number. */
export function readHeader(cut: Cut, needed: readonly string[], remembered: readonly string[]): Header | undefined {
  const expected = [...new Set([...needed, ...remembered])];
  const readings = SEPARATORS.map((separator) => {
    const cells = cut(separator).texts();
    while (cells.at(-1) === "") cells.pop();
    const headings = readHeadings(cells);
    const find = nameFinder(headings.map(({ name }) => name));
    const hasNumber = cells.some((cell) => isNumber(cell) && !expected.includes(cell));
    const count = (names: readonly string[]) => names.filter((name) => find(name) >= 0).length;
    const matches = count(expected);
    const convincing = count(needed) > needed.length / 2 || matches > Math.max(headings.length / 2, 1);
    return { headings, separator, convincing, hasNumber, matches };
  });
  const most = Math.max(...readings.map(({ matches }) => matches));
  const best = readings.filter(({ matches }) => matches === most);
  const { hasNumber, ...header } = best.find(({ headings }) => headings.length > 1 && most === 0) ?? best[0];
  return hasNumber || header.headings.length === 0 ? undefined : header;
}

function isNumber(cell: string): boolean {
  return Number.isFinite(parseNumber(cell, ".") ?? parseNumber(cell, ","));
}

/** The header with the units of a row of units under it; undefined if the row is not one. */
export function withUnitsRow(header: Header, cells: readonly string[]): Header | undefined {
  const units = cells.map((cell) => cell.replace(/^[[(](.*)[\])]$/, "$1").replace(/^-+$/, ""));
  if (!units.some(isUnit) || units.some(isNumber)) return undefined;
  const headings = header.headings.map(({ name, unit }, column) => ({
    name,
    unit: unit ?? (units[column] || undefined),
  }));
  return { ...header, headings };
}
