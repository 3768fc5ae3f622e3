/** Makes a numeric signal of a column. */
import { formatFloat32, parseNumber, truthValue } from "../../../core/cells.ts";
import { InputError } from "../../../core/input-error.ts";
import type { Signal } from "../../../core/signal.ts";
import { type Conversion, conversion } from "../../../core/units.ts";
import { quoted } from "../../../core/wording.ts";
import { type Cells, type Census, firstPlaceOf, takeCensus } from "./census.ts";
import { FIRST_WORD, isMisspeltNumber, OVERFLOW, wordOf } from "./column.ts";
import type { Table } from "./table.ts";
import type { Tally } from "./tally.ts";

/** Rewrites the cells as readings, in the unit of `known` if that has one. `missing` counts those that are NaN. */
export function settleNumber(cells: Cells, census: Census, known: Signal, table: Table, tally: Tally) {
  const { column, rows } = cells;
  const unit = known.unit ?? cells.unit;
  const change = changeOfUnit(known.name, cells.unit, unit, table.partOf(rows[0]).file);
  const needsRewriting = change !== undefined || census.counts.some(Boolean);
  if (needsRewriting) {
    reportTexts(cells, census, table, tally);
    const readings = column.words.map((word) => parseNumber(word) ?? truthValue(word) ?? Number.NaN);
    rewrite(column.values, rows, Float32Array.from(readings), change);
  }
  const { numbers, least, greatest } = needsRewriting ? takeCensus(cells) : census;
  const range = numbers > 0 ? shortRange(least, greatest) : undefined;
  const signal: Signal = { ...known, ...(unit && { unit }), ...(range && { range }) };
  return { signal, missing: rows.length - numbers };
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

function rewrite(values: Float32Array, rows: Uint32Array, readings: Float32Array, change?: Conversion): void {
  const { scale = 1, offset = 0 } = change ?? {};
  for (let at = 0; at < rows.length; at++) {
    const cell = values[rows[at]];
    values[rows[at]] = (cell >= FIRST_WORD ? readings[wordOf(cell)] : cell) * scale + offset;
  }
}

/** Text among numbers is a missing reading, unless it is a number that cannot be read or there is nothing else. */
function reportTexts(cells: Cells, { texts, counts, numbers }: Census, table: Table, tally: Tally): void {
  const { words } = cells.column;
  const strays = texts.filter((word) => truthValue(words[word]) === undefined);
  if (strays.length === 0) return;
  const misspelt = strays.find((word) => isMisspeltNumber(words[word]));
  const example = misspelt ?? strays.find((word) => word !== OVERFLOW) ?? OVERFLOW;
  const [name, text, place] = [quoted(cells.name), quoted(words[example]), firstPlaceOf(example, cells, table)];
  if (misspelt !== undefined) {
    throw new InputError(`${text} in ${name} is not a number as the rest of the file writes them`, place);
  }
  if (numbers === 0 && strays.length === texts.length) {
    throw new InputError(`the monitor reads ${name} as a number, but it holds text such as ${text}`, place);
  }
  const count = strays.reduce((sum, word) => sum + counts[word], 0);
  tally.add(`Cells of ${name} with text such as ${text}, taken as missing`, place, count);
}
