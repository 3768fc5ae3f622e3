/** Makes a numeric signal of a column. */
import { formatFloat32, parseNumber, truthValue } from "../../../../core/cells.ts";
import { InputError } from "../../../../core/input-error.ts";
import type { Signal } from "../../../../core/signal.ts";
import { type Conversion, conversion } from "../../../../core/units.ts";
import { quoted } from "../../../../core/wording.ts";
import { isMisspeltNumber, otherMarkReason } from "../../../../table/cells/numbers.ts";
import { isFar, isSentinel } from "../../../../table/ranges.ts";
import type { Tally } from "../tally.ts";
import { type Cells, type Census, firstPlaceOf, takeCensus } from "./census.ts";
import { FIRST_WORD, OVERFLOW, wordOf } from "./column.ts";
import { realRange } from "./range.ts";
import type { Table } from "./table.ts";

/**
 * Rewrites the cells as readings, in the unit of `known` if that has one. `missing` counts those that are NaN.
 * A replay knows a sentinel by the monitor's range alone, as a gateway must.
 */
export function settleNumber(cells: Cells, census: Census, known: Signal, table: Table, tally: Tally) {
  const { column, rows } = cells;
  const unit = known.unit ?? cells.unit;
  const change = changeOfUnit(known.name, cells.unit, unit, table.partOf(rows[0]).file);
  const convert = (value: number) => value * (change?.scale ?? 1) + (change?.offset ?? 0);
  const hasWords = census.counts.some(Boolean);
  if (hasWords) {
    reportTexts(cells, census, table, tally);
    const readings = column.words.map((word) => parseNumber(word) ?? truthValue(word) ?? Number.NaN);
    rewrite(cells, (cell) => (cell >= FIRST_WORD ? readings[wordOf(cell)] : cell));
  }
  const written = hasWords ? takeCensus(cells) : census;
  if (written.numbers === 0) return { signal: { ...known, ...(unit && { unit }) }, missing: rows.length };
  const [least, greatest] = realRange(cells, written);
  const range = shortRange(convert(least), convert(greatest));
  const bounds = table.isReplayed ? known.range : range;
  const isWild = (value: number) => bounds !== undefined && isFar(convert(value), bounds);
  const mayHaveSentinels = isWild(written.least) || isWild(written.greatest);
  const sentinels = mayHaveSentinels ? blank(cells, (value) => isSentinel(value) && isWild(value), table, tally) : 0;
  if (change) rewrite(cells, convert);
  const signal: Signal = { ...known, ...(unit && { unit }), range };
  return { signal, missing: rows.length - written.numbers + sentinels };
}

/** Returns how many readings it has made missing. */
function blank({ name, column, rows }: Cells, isNoReading: (value: number) => boolean, table: Table, tally: Tally) {
  const blanked: number[] = [];
  for (let at = 0; at < rows.length; at++) if (isNoReading(column.values[rows[at]])) blanked.push(rows[at]);
  if (blanked.length === 0) return 0;
  const what = `Readings of ${quoted(name)} such as ${column.spell(blanked[0])}, taken as missing`;
  tally.add(what, table.placeOf(blanked[0]), blanked.length);
  for (const row of blanked) column.values[row] = Number.NaN;
  return blanked.length;
}

/** As the data spelt them: 641.21, not 641.2100219726562. */
export function shortRange(least: number, greatest: number): [number, number] {
  return [Number(formatFloat32(least)), Number(formatFloat32(greatest))];
}

/** Undefined if the readings can stay as they are. Units that measure different things are refused. */
export function changeOfUnit(name: string, from?: string, to?: string, file?: string): Conversion | undefined {
  if (from === to) return undefined;
  const change = conversion(from, to);
  if (!change) throw new InputError(`${quoted(name)} is in ${from}, which cannot be converted to ${to}`, { file });
  return change.scale === 1 && change.offset === 0 ? undefined : change;
}

/** A word stays as it is, and so does a sentinel, which is known by how it is written. */
export function convertCell(cell: number, { scale, offset }: Conversion): number {
  return cell < FIRST_WORD && !isSentinel(cell) ? cell * scale + offset : cell;
}

function rewrite({ column: { values }, rows }: Cells, change: (cell: number) => number): void {
  for (let at = 0; at < rows.length; at++) values[rows[at]] = change(values[rows[at]]);
}

/** Text among numbers is a missing reading, unless it is a number that cannot be read or there is nothing else. */
function reportTexts(cells: Cells, { texts, counts, numbers }: Census, table: Table, tally: Tally): void {
  const { words } = cells.column;
  const strays = texts.filter((word) => truthValue(words[word]) === undefined);
  if (strays.length === 0) return;
  const misspelt = strays.find((word) => isMisspeltNumber(words[word]));
  const example = misspelt ?? strays.find((word) => word !== OVERFLOW) ?? OVERFLOW;
  const [name, text, place] = [quoted(cells.name), quoted(words[example]), firstPlaceOf(example, cells, table)];
  if (misspelt !== undefined) throw new InputError(otherMarkReason(words[misspelt], cells.name), place);
  if (numbers === 0 && strays.length === texts.length && !table.isReplayed) {
    throw new InputError(`the monitor reads ${name} as a number, but it holds text such as ${text}`, place);
  }
  const count = strays.reduce((sum, word) => sum + counts[word], 0);
  tally.add(`Cells of ${name} with text such as ${text}, taken as missing`, place, count);
}
