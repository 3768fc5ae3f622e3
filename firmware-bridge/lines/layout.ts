/** What the columns of a line are, and whether a line is a header. */
import { parseNumber } from "../cells.ts";
import { type Heading, nameFinder, readHeadings } from "../names.ts";
import type { LineColumns, Offer } from "../source.ts";
import { isUnit } from "../units.ts";
import { type Cutter, SEPARATORS } from "./cutter.ts";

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

export interface Header {
  readonly headings: readonly Heading[];
  readonly separator: number;
  /** How many of the expected names it has. */
  readonly matches: number;
}

/** The line read as a header, with the separator that shows most of the expected names. Undefined if it cannot be one. */
export function readHeader(cut: (separator: number) => Cutter, expected: readonly string[]): Header | undefined {
  let best: Header | undefined;
  for (const separator of SEPARATORS) {
    const cells = cut(separator).texts();
    while (cells.at(-1) === "") cells.pop();
    const numbers = cells.filter((cell) => Number.isFinite(parseNumber(cell)));
    if (cells.length === 0 || numbers.some((cell) => !expected.includes(cell))) continue;
    const headings = readHeadings(cells);
    const find = nameFinder(headings.map(({ name }) => name));
    const matches = expected.filter((name) => find(name) >= 0).length;
    const splitsAtLast = best?.headings.length === 1 && matches === best.matches && headings.length > 1;
    if (!best || matches > best.matches || splitsAtLast) best = { headings, separator, matches };
  }
  return best;
}

/** The headings with the units of a row of units under them; undefined if the row is not one. */
export function withUnitsRow(layout: Layout, cells: readonly string[]): Heading[] | undefined {
  const units = cells.map((cell) => cell.replace(/^[[(](.*)[\])]$/, "$1").replace(/^-+$/, ""));
  if (!units.some(isUnit) || units.some((unit) => unit !== "1" && Number.isFinite(parseNumber(unit)))) return undefined;
  return layout.headings.map(({ name, unit }, column) => ({ name, unit: unit ?? (units[column] || undefined) }));
}
