/** Tells a column of categories from one of numbers, or from text that is of no use, and makes a signal of it. */
import { InputError } from "../../../../core/input-error.ts";
import { categoryCode, OTHER_CATEGORY, type Signal } from "../../../../core/signal.ts";
import { isTime } from "../../../../core/times.ts";
import { isUnit } from "../../../../core/units.ts";
import { grouped, quoted } from "../../../../core/wording.ts";
import { type Cells, type Census, firstPlaceOf, takeCensus } from "./census.ts";
import { FIRST_WORD, isPaddedCode, MAX_CATEGORIES, OVERFLOW, wordOf } from "./column.ts";
import type { Table } from "./table.ts";

/** A blank means "no event", not "no reading", if this share of the rows has one. */
const NO_EVENT_SHARE = 0.2;
/** Numbers among words are codes if there are fewer than this many different ones for each different word. */
const NUMBERS_A_WORD = 3;
/** A few rows say little about how often a text recurs. */
const FEW_TEXTS = 20;
const TRUTH_WORDS = /^(true|false|yes|no|wahr|falsch|vrai|faux)$/i;
const NUMBER_WITH_TEXT = /^[-+<>~]?\d+([.,]\d+)? ?(\D{0,6})$/;

export const isBlank = (word: string) => Number.isNaN(categoryCode({ name: "", categories: [] }, word));

export function looksLikeCategory({ column: { values, words }, rows }: Cells, { numbers, texts, counts }: Census) {
  const present = words.filter((_, word) => counts[word] > 0);
  const padded = present.filter(isPaddedCode).length;
  // With no number in sight, "error" is an event and not a lost reading.
  if (texts.length === 0) return numbers + padded === 0 && !present.every(isBlank);
  if (texts.every((word) => TRUTH_WORDS.test(words[word]))) return false;
  if (counts[OVERFLOW] > rows.length / 2) return true;
  const codes = new Set<number>();
  for (let at = 0; at < rows.length && numbers > 0; at++) {
    const cell = values[rows[at]];
    if (!(cell < FIRST_WORD)) continue;
    // A float32 keeps the spelling only of small whole numbers.
    if (!Number.isInteger(cell) || Math.abs(cell) >= 2 ** 24 || codes.add(cell).size > MAX_CATEGORIES) return false;
  }
  return codes.size + padded < texts.length * NUMBERS_A_WORD;
}

/** Why nothing can be learned from this text, if so. Readings with their unit in every cell are refused. */
export function flawOfText(cells: Cells, { texts, counts }: Census, table: Table): string | undefined {
  const { words } = cells.column;
  const spelt = texts.filter((word) => word !== OVERFLOW);
  const amounts = spelt.filter((word) => {
    const [whole, fraction, suffix] = NUMBER_WITH_TEXT.exec(words[word]) ?? [];
    return whole && (fraction || (isUnit(suffix) && (spelt.length > FEW_TEXTS || whole.includes(" "))));
  });
  if (amounts.length > spelt.length / 2) {
    const example = quoted(words[amounts[0]]);
    const reason = `${quoted(cells.name)} holds cells such as ${example}, which are not plain numbers`;
    const advice = "Put a unit in the heading, or name the column with --category or --ignore";
    throw new InputError(`${reason}. ${advice}`, firstPlaceOf(amounts[0], cells, table));
  }
  if (spelt.length > 0 && spelt.every((word) => isTime(words[word]))) return "dates or times";
  if (counts[OVERFLOW] > 0) return `over ${grouped(MAX_CATEGORIES)} different texts, like an identifier`;
  const namesUnits = spelt.length > 2 && goTogether(cells.column.values, table.roles.unit?.values ?? [], cells.rows);
  return flawOfVariety(spelt.length, cells.rows.length) ?? (namesUnits ? "another name for the unit" : undefined);
}

export function flawOfVariety(textCount: number, rowCount: number): string | undefined {
  return textCount > Math.max(FEW_TEXTS, rowCount / 2) ? "a new text in most rows, like an identifier" : undefined;
}

/** Whether the cells of two columns match one to one in these rows, as a code and its message do. */
export function goTogether(cells: Float32Array, others: ArrayLike<number>, rows: Iterable<number>): boolean {
  const partners = new Map<number, number>();
  for (const row of rows) {
    if (!partners.has(cells[row])) partners.set(cells[row], others[row]);
    if (!Object.is(partners.get(cells[row]), others[row])) return false;
  }
  return new Set(partners.values()).size === partners.size;
}

/** Rewrites the cells as codes. Those of `known` stand, and other texts are listed after them. */
export function settleCategory(cells: Cells, census: Census, known: Signal, isReplayed: boolean) {
  const { column, rows } = cells;
  const { values, words } = column;
  if (census.numbers > 0) {
    for (const row of rows) if (values[row] < FIRST_WORD) values[row] = column.intern(column.spell(row));
  }
  const { counts } = census.numbers > 0 ? takeCensus(cells) : census;
  if (counts[OVERFLOW] > 0 && !isReplayed) {
    throw new InputError(`${quoted(cells.name)} has over ${grouped(MAX_CATEGORIES)} values, too many for a category`);
  }
  const listed = known.categories ?? [];
  // In a replay, the monitor has settled what a blank means.
  const mostMissing = isReplayed ? rows.length : rows.length * NO_EVENT_SHARE;
  const categories = [...listed, ...newCategories(words, counts, listed, mostMissing)];
  const signal: Signal = { ...known, categories };
  const codes = words.map((word, position) => (position === OVERFLOW ? OTHER_CATEGORY : categoryCode(signal, word)));
  let missing = 0;
  for (let at = 0; at < rows.length; at++) {
    const cell = values[rows[at]];
    values[rows[at]] = Number.isNaN(cell) ? cell : codes[wordOf(cell)];
    if (Number.isNaN(values[rows[at]])) missing++;
  }
  return { signal, missing };
}

/** Of spellings that a monitor takes as one, the commonest is listed. Sorted, so the rows' order is no matter. */
function newCategories(words: readonly string[], counts: Uint32Array, listed: readonly string[], mostMissing: number) {
  const isWorthListing = (word: number) => counts[word] > (isBlank(words[word]) ? mostMissing : 0);
  const commonestFirst = [...words.keys()]
    .filter(isWorthListing)
    .sort((a, b) => counts[b] - counts[a] || (words[a] < words[b] ? -1 : 1));
  let categories = listed;
  for (const word of commonestFirst) {
    const isListed = categoryCode({ name: "", categories }, words[word]) >= 0;
    if (!isListed) categories = [...categories, words[word]];
  }
  return categories.slice(listed.length).sort();
}
