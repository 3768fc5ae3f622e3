/** Column and signal names: the unit inside one, and when two are the same. */
import { cellText } from "./cells.ts";
import { isUnit } from "./units.ts";

export interface Heading {
  readonly name: string;
  readonly unit?: string;
}

/** "Oil [kPa]" or "Oil (kPa)". Round brackets also hold remarks, as in "Temp (inlet)", so there it must be a known unit. */
export function splitHeading(cell: string): Heading {
  const text = cellText(cell).replace(/\s+/g, " ");
  const [, name, square, round] = /^(.*?\S) ?(?:\[([^[\]]+)\]|\(([^()]+)\))$/.exec(text) ?? [];
  if (square !== undefined && !/^[\d ]+$/.test(square)) return { name, unit: square.trim() };
  return round !== undefined && isUnit(round) ? { name, unit: round.trim() } : { name: text };
}

/** A header's names and units. Columns that differ only in their brackets keep them. */
export function readHeadings(cells: readonly string[]): Heading[] {
  const headings = cells.map(splitHeading);
  const uses = new Map<string, number>();
  for (const { name } of headings) uses.set(name, (uses.get(name) ?? 0) + 1);
  return headings.map((heading, column) =>
    uses.get(heading.name) === 1 ? heading : { name: cellText(cells[column]) },
  );
}

/** The header cell that `splitHeading` reads back. */
export function formatHeading({ name, unit }: Heading): string {
  return unit ? `${name} [${unit}]` : name;
}

/** Equal for names that differ only in letter case, accents, spaces and punctuation. */
export function nameKey(name: string): string {
  const letters = name.normalize("NFKD").replace(/[^\p{L}\p{N}]/gu, "");
  return letters.toLowerCase() || name;
}

/** Finds a name's position among `names`: the same spelling, or else the only one with its key; -1 if neither. */
export function nameFinder(names: readonly string[]): (name: string) => number {
  const bySpelling = new Map<string, number>();
  const byKey = new Map<string, number>();
  names.forEach((name, position) => {
    const key = nameKey(name);
    bySpelling.set(name, bySpelling.has(name) ? -1 : position);
    byKey.set(key, byKey.has(key) ? -1 : position);
  });
  return (name) => bySpelling.get(name) ?? byKey.get(nameKey(name)) ?? -1;
}

/** Finds a column by its name, or by its whole heading with the unit; -1 if it is not there. */
export function columnFinder(names: readonly string[]): (name: string) => number {
  const find = nameFinder(names);
  return (name) => (find(name) >= 0 ? find(name) : find(splitHeading(name).name));
}

/** The name keys of columns that are taken to name the machine, or to hold the time. The likeliest come first. */
export const UNIT_KEYS = [
  /^unit$/,
  /^(unit|engine|machine|asset|device|equipment|vehicle|serial)(id|nr|no|num|number|name)$/,
  /^(asset|machine|engine|equipment)$/,
];
export const TIME_KEYS = [
  /^(timestamp|tstamp|datetime|timestring|zeitstempel)(utc|local)?$/,
  /^(time|zeit|uhrzeit)(utc|local|s|ms)?$/,
  /^(date|datum)$/,
  /^cycle$/,
];
/** A column of dates that goes with one of times of day. */
export const DATE_KEYS = [/^(date|datum|day)$/];

/** The column that marks a gateway's export: each row is a frame already, and this is its number in the life. */
export const RECORDED_FRAME = "recorded_frame";
