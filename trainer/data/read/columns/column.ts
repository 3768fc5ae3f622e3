/** A column of cells as they were read, before anything decides what it is. */
import { formatFloat32 } from "../../../../core/cells.ts";
import { Spellings } from "../../../../table/cells/spellings.ts";

/**
 * Every cell is one float32. A monitor takes no reading beyond 1e30, so the floats above that are free to stand for
 * words: the n-th word of a column is the n-th float32 from 2^103 on.
 */
export const FIRST_WORD = 2 ** 103;
const WORD_STEP = 2 ** 80;
export const MAX_READING = 1e30;

export const MAX_UNITS = 1_000_000;
export const MAX_CATEGORIES = 1000;

const wordCell = (word: number): number => FIRST_WORD + word * WORD_STEP;
export const wordOf = (cell: number): number => (cell - FIRST_WORD) / WORD_STEP;

/** The first two words of every column: an empty cell, and any word for which there was no more room. */
export const EMPTY = 0;
export const OVERFLOW = 1;

/** "007" may be a code, so its spelling is kept. */
export function isPaddedCode(text: string): boolean {
  return /^0\d+$/.test(text);
}

export class Column {
  values = new Float32Array(0);
  readonly words = ["", ""];
  readonly spellings = new Spellings<number>();
  private readonly positions = new Map([["", EMPTY]]);

  /** In a `verbatim` column, numbers are words too. Spellings with one key are one word. */
  constructor(
    readonly name: string,
    public unit: string | undefined,
    readonly verbatim: boolean,
    private readonly mostWords: number,
    private readonly keyOf = (word: string) => word,
  ) {}

  has(word: string): boolean {
    return word !== "" && this.positions.has(word);
  }

  /** The cell for a word. */
  intern(word: string): number {
    let position = this.positions.get(word);
    if (position === undefined) {
      if (this.words.length - 2 >= this.mostWords) return wordCell(OVERFLOW);
      const key = this.keyOf(word);
      position = this.positions.get(key) ?? this.words.push(word) - 1;
      this.positions.set(word, position).set(key, position);
    }
    return wordCell(position);
  }

  /** The cell for a number that was spelt `text`. */
  numberCell(value: number, text: string): number {
    const word = isPaddedCode(text) ? this.intern(text) : undefined;
    if (word !== undefined && wordOf(word) !== OVERFLOW) return word;
    return Math.abs(value) <= MAX_READING ? value : Number.NaN;
  }

  /** A cell as text. */
  spell(row: number): string {
    const cell = this.values[row];
    return cell >= FIRST_WORD ? this.words[wordOf(cell)] : formatFloat32(cell);
  }
}
