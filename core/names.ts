/** Column and signal names: the unit inside one, and when two are the same. */
import { cellText } from "./cells.ts";
import { isUnit } from "./units.ts";

export interface Heading {
  readonly name: string;
  readonly unit?: string;
}

/** Units that are no ordinary word or abbreviation, as "min", "A" and "hp" are. */
const PLAIN_UNIT = new RegExp(
  "(?<=[\\s_/-])([°º]|deg(rees?)?)[ _]?[CFK]$|[°º] ?[CF]$|[℃℉]$|(?<=[\\s_/])(%|celsius|fahrenheit|kelvin|[hkm]pa[ga]?" +
    "|m?bar[ga]?|psi[ga]?|rpm|k?hz|kwh?|[lg]p[mh]|[mk]ph|\\w+/(s|min|h))$|(?<=temp.*[\\s_])[CF]$",
  "i",
);
const PREFIXED_UNIT = /(?<=[\s_/])(mA|mV|kV)$/;
const MAX_HEADING_LENGTH = 200;

/**
 * "Oil [kPa]" or "Oil (kPa)". Round brackets also hold remarks, as in "Temp (inlet)", so there it must be a known unit.
 * A unit elsewhere in a heading is noted too, and stays a part of the name.
 */
export function splitHeading(cell: string): Heading {
  if (/^[a-z\d]*$/i.test(cell)) return { name: cell };
  const text = cellText(cell).replace(/\s+/g, " ");
  if (text.length > MAX_HEADING_LENGTH) return { name: text };
  const [, name, square, round] = /^(.*?\S) ?(?:\[([^[\]]+)\]|\(([^()]+)\))$/.exec(text) ?? [];
  if (square !== undefined && !/^[\d ]+$/.test(square)) return { name, unit: square.trim() };
  if (round !== undefined && isUnit(round)) return { name, unit: round.trim() };
  const unit = unitWithin(text);
  return unit ? { name: text, unit } : { name: text };
}

/** As in "Temp, °F (logger 7)", "Temp (°F) inlet" and "oil_psi". */
function unitWithin(name: string): string | undefined {
  const stem = name.replace(/( ?\([^()]*\)| #\d+)+$/, "");
  const marked = [/, ?([^,]+)$/.exec(stem)?.[1], /[([{<]([^()[\]{}<>]{2,})[)\]}>]/.exec(name)?.[1]];
  const plain = [PLAIN_UNIT, PREFIXED_UNIT].map((form) => form.exec(stem)?.[0].replace("_", ""));
  return [...marked, ...plain].find((text) => text && isUnit(text));
}

/** A header's names and units. Columns that differ only in their brackets keep them. */
export function readHeadings(cells: readonly string[]): Heading[] {
  const headings = cells.map(splitHeading);
  const uses = new Map<string, number>();
  for (const { name } of headings) uses.set(name, (uses.get(name) ?? 0) + 1);
  return headings.map(({ name, unit = "" }, column) => {
    if (uses.get(name) === 1) return headings[column];
    // "T (A)" and "T (C)" are phases.
    return { name: cellText(cells[column]), ...(unit.length > 1 && isUnit(unit) && { unit }) };
  });
}

/** The header cell that `splitHeading` reads back. */
export function formatHeading({ name, unit }: Heading): string {
  return unit ? `${name} [${unit}]` : name;
}

/** Equal for names that differ only in letter case, accents, spaces and punctuation. */
export function nameKey(name: string): string {
  if (/^[a-z\d]+$/.test(name)) return name;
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

/** Equal for names that differ only as typing makes them. Unlike `nameKey`, it keeps "FT-1.1" apart from "FT-11". */
export function typedKey(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\s+|\.$/g, "");
}

/** The column that marks a gateway's export: each row is a frame already, and this is its number in the life. */
export const RECORDED_FRAME = "recorded_frame";
