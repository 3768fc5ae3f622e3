/** What a column holds, in sum. */
import { isMissing } from "../../../../core/cells.ts";
import type { Place } from "../../../../core/input-error.ts";
import type { Heading } from "../../../../core/names.ts";
import { type Column, FIRST_WORD, isPaddedCode, OVERFLOW, wordOf } from "./column.ts";
import type { Table } from "./table.ts";

/** Cells that may become a signal: a column, or in long format the rows of one tag. */
export interface Cells extends Heading {
  readonly column: Column;
  readonly rows: Uint32Array;
}

export interface Census {
  readonly numbers: number;
  readonly least: number;
  readonly greatest: number;
  /** How often each of the column's words occurs. */
  readonly counts: Uint32Array;
  /** The positions of those that do, and that stand for neither a missing reading nor a number. */
  readonly texts: readonly number[];
}

export function takeCensus({ column: { values, words }, rows }: Cells): Census {
  const counts = new Uint32Array(words.length);
  const extremes = Float32Array.of(Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY);
  const numbers = count(values, rows, counts, extremes);
  const isText = (word: number) => word === OVERFLOW || !(isMissing(words[word]) || isPaddedCode(words[word]));
  const texts = [...words.keys()].filter((word) => counts[word] > 0 && isText(word));
  return { numbers, least: extremes[0], greatest: extremes[1], counts, texts };
}

/** The loop stands alone, so that the optimiser meets no cold code after it. Returns how many cells are numbers. */
function count(values: Float32Array, rows: Uint32Array, counts: Uint32Array, extremes: Float32Array): number {
  let numbers = 0;
  for (let at = 0; at < rows.length; at++) {
    const cell = values[rows[at]];
    if (cell < FIRST_WORD) {
      numbers++;
      if (cell < extremes[0]) extremes[0] = cell;
      if (cell > extremes[1]) extremes[1] = cell;
    } else if (cell >= FIRST_WORD) counts[wordOf(cell)]++;
  }
  return numbers;
}

export function firstPlaceOf(word: number, { column, rows }: Cells, table: Table): Place {
  return table.placeOf(rows.find((row) => wordOf(column.values[row]) === word) ?? rows[0]);
}
