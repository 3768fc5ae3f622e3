/** Decides whether a column is a number, a category or of no use, and turns its cells into a frame's values. */
import { isMissing, parseFlag, parseNumber } from "../../firmware-bridge/cells.ts";
import { InputError } from "../../firmware-bridge/input-error.ts";
import type { Heading } from "../../firmware-bridge/names.ts";
import { conversion } from "../../firmware-bridge/units.ts";
import { categoryCode, type Signal } from "../../host/description.ts";
import { type Column, FIRST_WORD, isMisspeltNumber, MAX_CATEGORIES, OVERFLOW, wordOf } from "./column.ts";
import type { DataOptions } from "./options.ts";
import type { Table } from "./table.ts";
import type { Tally } from "./tally.ts";
import { grouped, quoted } from "./wording.ts";

/** Cells that may become a signal: a column, or in long format the rows of one tag. */
export interface Candidate extends Heading {
  readonly column: Column;
  readonly rows: Uint32Array;
  /** The monitor's signal of this name. */
  readonly wanted?: Signal;
  /** Whether --category names it. */
  readonly isCode: boolean;
}

export type Verdict = { readonly signal: Signal; readonly missing: number } | { readonly dropped: string };

/** In a category, an empty cell means "no event", not "no reading", if this share of the rows has one. */
const NO_EVENT_SHARE = 0.2;
/** Numbers among words are codes if there are fewer than this many different ones for each different word. */
const NUMBERS_A_WORD = 3;
const TRUTH_WORDS = /^(true|false|yes|no|wahr|falsch|vrai|faux)$/i;
const NUMBER_WITH_TEXT = /^\D{0,2}\d+([.,]\d+)* ?\D{0,6}$/;

interface Census {
  readonly numbers: number;
  readonly least: number;
  readonly greatest: number;
  /** How often each of the column's words occurs. */
  readonly counts: Uint32Array;
  /** The positions of those that do, and that stand for neither a missing reading nor a number. */
  readonly texts: readonly number[];
}

/** Rewrites the candidate's cells as readings in the monitor's unit, or as codes. */
export function settleSignal(candidate: Candidate, table: Table, tally: Tally, options: DataOptions): Verdict {
  const { wanted, isCode } = candidate;
  const census = takeCensus(candidate);
  const isCategory = wanted ? wanted.categories !== undefined : isCode || looksLikeCategory(candidate, census);
  const verdict = isCategory
    ? settleCategory(candidate, table, options.replaying ?? false)
    : settleNumber(candidate, census, table, tally);
  if (wanted || "dropped" in verdict) return verdict;
  const { range, categories } = verdict.signal;
  if (!range && !categories?.some(Boolean)) return { dropped: "no readings" };
  const varies = range ? range[0] < range[1] : categories?.length !== 1;
  return varies || options.keepConstant ? verdict : { dropped: "constant" };
}

function takeCensus({ column, rows }: Candidate): Census {
  const { values, words } = column;
  const counts = new Uint32Array(words.length);
  let numbers = 0;
  let least = Number.POSITIVE_INFINITY;
  let greatest = Number.NEGATIVE_INFINITY;
  for (let at = 0; at < rows.length; at++) {
    const cell = values[rows[at]];
    if (cell < FIRST_WORD) {
      numbers++;
      if (cell < least) least = cell;
      if (cell > greatest) greatest = cell;
    } else if (cell >= FIRST_WORD) counts[wordOf(cell)]++;
  }
  const isText = (word: number) => word === OVERFLOW || !(isMissing(words[word]) || /^\d+$/.test(words[word]));
  return {
    numbers,
    least,
    greatest,
    counts,
    texts: [...words.keys()].filter((word) => counts[word] > 0 && isText(word)),
  };
}

function looksLikeCategory({ column, rows }: Candidate, { texts, counts }: Census): boolean {
  const hasOnlyTruths = texts.every((word) => TRUTH_WORDS.test(column.words[word]));
  if (hasOnlyTruths) return false;
  const numbers = new Set<number>();
  for (const row of rows) {
    const cell = column.values[row];
    if (!(cell < FIRST_WORD)) continue;
    // A float32 keeps the spelling only of small whole numbers.
    const isCode = Number.isInteger(cell) && Math.abs(cell) < 2 ** 24;
    if (!isCode || numbers.add(cell).size >= texts.length * NUMBERS_A_WORD) return counts[OVERFLOW] > rows.length / 2;
  }
  return true;
}

function settleNumber(candidate: Candidate, census: Census, table: Table, tally: Tally): Verdict {
  const { name, column, rows, wanted } = candidate;
  const unit = wanted?.unit ?? candidate.unit;
  const change = conversion(candidate.unit, unit);
  if (!change) {
    const reason = `${quoted(name)} is in ${candidate.unit}, which cannot be converted to the monitor's ${unit}`;
    throw new InputError(reason, { file: table.partOf(rows[0]).file });
  }
  let { numbers, least, greatest } = census;
  if (numbers < rows.length || change.scale !== 1 || change.offset !== 0) {
    reportTexts(candidate, census, table, tally);
    const readings = column.words.map((word) => parseNumber(word) ?? Number(parseFlag(word)));
    const { values } = column;
    for (const row of rows) {
      const cell = values[row];
      values[row] = (cell >= FIRST_WORD ? readings[wordOf(cell)] : cell) * change.scale + change.offset;
    }
    ({ numbers, least, greatest } = takeCensus(candidate));
  }
  const signal: Signal = { ...wanted, name: wanted?.name ?? name, ...(unit && { unit }) };
  return { signal: numbers > 0 ? { ...signal, range: [least, greatest] } : signal, missing: rows.length - numbers };
}

/** Text among numbers is a missing reading, unless it is a number that cannot be read or there is nothing else. */
function reportTexts(candidate: Candidate, { texts, counts, numbers }: Census, table: Table, tally: Tally): void {
  const { name, column } = candidate;
  const strays = texts.filter((word) => word === OVERFLOW || parseFlag(column.words[word]) === undefined);
  if (strays.length === 0) return;
  const misspelt = strays.find((word) => isMisspeltNumber(column.words[word]));
  const example = misspelt ?? strays.find((word) => word !== OVERFLOW) ?? OVERFLOW;
  const place = table.placeOf(firstRowWith(candidate, example));
  const text = quoted(column.words[example]);
  if (misspelt !== undefined || numbers === 0) {
    throw new InputError(`${text} in ${quoted(name)} is not a number as the rest of the file writes them`, place);
  }
  const count = strays.reduce((sum, word) => sum + counts[word], 0);
  tally.add(`Cells of ${quoted(name)} with text such as ${text}, taken as missing`, place, count);
}

function firstRowWith({ column, rows }: Candidate, word: number): number {
  return rows.find((row) => wordOf(column.values[row]) === word) ?? rows[0];
}

function settleCategory(candidate: Candidate, table: Table, replaying: boolean): Verdict {
  const { name, column, rows, wanted } = candidate;
  const { values, words } = column;
  for (const row of rows) if (values[row] < FIRST_WORD) values[row] = column.intern(column.spell(row));
  const { counts, texts } = takeCensus(candidate);
  const isWorthListing = (word: string, position: number) =>
    counts[position] > (Number.isNaN(categoryCode({ name, categories: [] }, word)) ? rows.length * NO_EVENT_SHARE : 0);
  const found = words.filter((word, position) => position !== OVERFLOW && isWorthListing(word, position)).sort();
  if (!wanted && !candidate.isCode) {
    const withUnits = texts.filter((word) => NUMBER_WITH_TEXT.test(words[word]));
    if (withUnits.length > texts.length * 0.9 && withUnits.some((word) => /\d[.,]\d/.test(words[word]))) {
      const reason = `${quoted(name)} holds cells such as ${quoted(words[withUnits[0]])}, which are not plain numbers`;
      const advice = "Put a unit in the heading, or name the column with --category or --ignore";
      throw new InputError(`${reason}. ${advice}`, table.placeOf(firstRowWith(candidate, withUnits[0])));
    }
  }
  const dropped = wanted ? undefined : flawOfCategory(candidate, found.length, counts[OVERFLOW] > 0, table);
  if (dropped) return { dropped };

  const listed = wanted?.categories ?? [];
  const categories = replaying ? listed : [...new Set([...listed, ...found])];
  const signal: Signal = { ...wanted, name: wanted?.name ?? name, categories };
  const codes = words.map((word, position) => categoryCode(signal, position === OVERFLOW ? "\0" : word));
  let missing = 0;
  for (const row of rows) {
    if (!Number.isNaN(values[row])) values[row] = codes[wordOf(values[row])];
    if (Number.isNaN(values[row])) missing++;
  }
  return { signal, missing };
}

function flawOfCategory({ column, rows, isCode }: Candidate, size: number, overflows: boolean, table: Table) {
  if (overflows) return `over ${grouped(MAX_CATEGORIES)} different texts, like an identifier`;
  if (isCode) return undefined;
  if (size > 20 && size > rows.length / 2) return "a different text in most rows, like an identifier";
  const units = table.roles.unit?.values ?? [];
  const owners = new Map<number, number>();
  const isOwned = rows.every((row) => {
    if (!owners.has(column.values[row])) owners.set(column.values[row], units[row]);
    return owners.get(column.values[row]) === units[row];
  });
  return isOwned && size > 2 && new Set(owners.values()).size === owners.size ? "another name for the unit" : undefined;
}
