/** What the columns of a line are, and whether a line is a header. */
import { parseNumber } from "../cells.ts";
import { type Heading, nameFinder, readHeadings } from "../names.ts";
import type { LineColumns, Offer } from "../source.ts";
import { isUnit } from "../units.ts";
import { SEPARATORS } from "./cutter.ts";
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
  /** The other columns, and the position of each. */
  readonly offers: readonly Offer[];
  readonly offerColumns: readonly number[];
}

export function layoutOf(headings: readonly Heading[], columns: LineColumns | undefined): Layout {
  const find = nameFinder(headings.map(({ name }) => name));
  const first = (...names: (string | undefined)[]) =>
    names.map((name) => (name === undefined ? -1 : find(name))).find((column) => column >= 0) ?? -1;
  const roles = {
    unit: first(columns?.unit, "unit"),
    time: first(columns?.time, ...["time", "timestamp"].filter((name) => !columns?.names.includes(name))),
    failed: first(columns?.failed, "failed"),
    repaired: first(columns?.repaired, "repaired"),
  };
  const taken = Object.values(roles);
  const offerColumns = [...headings.keys()].filter((column) => headings[column].name && !taken.includes(column));
  return { headings, ...roles, offers: offerColumns.map((column) => headings[column]), offerColumns };
}

/** Cuts the line being read by a separator. */
export type Cut = (separator: number) => SeparatedCells;

export interface Header {
  readonly headings: readonly Heading[];
  readonly separator: number;
  /** Whether most of its names are expected, or most of the expected names are in it. */
  readonly convincing: boolean;
}

/** The line as a header, by the separator that shows the most expected names. Undefined if it holds a number. */
export function readHeader(cut: Cut, expected: readonly string[]): Header | undefined {
  const readings = SEPARATORS.map((separator) => {
    const cells = cut(separator).texts();
    while (cells.at(-1) === "") cells.pop();
    const headings = readHeadings(cells);
    const find = nameFinder(headings.map(({ name }) => name));
    const hasNumber = cells.some((cell) => isNumber(cell) && !expected.includes(cell));
    return { headings, separator, hasNumber, matches: expected.filter((name) => find(name) >= 0).length };
  });
  const most = Math.max(...readings.map(({ matches }) => matches));
  const best = readings.filter(({ matches }) => matches === most);
  const { headings, separator, hasNumber } = best.find(({ headings }) => headings.length > 1) ?? best[0];
  if (hasNumber || headings.length === 0) return undefined;
  return { headings, separator, convincing: most > Math.min(headings.length, expected.length) / 2 };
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
