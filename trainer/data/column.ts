/** A column of cells as they were read, before anything decides what it is. */
import { cellText, formatFloat32 } from "../../firmware-bridge/cells.ts";

/**
 * Every cell is one float32. A monitor takes no reading beyond 1e30, so the floats above that are free to stand for
 * words: the n-th word of a column is the n-th float32 from 2^103 on.
 */
export const FIRST_WORD = 2 ** 103;
const WORD_STEP = 2 ** 80;
const MAX_READING = 1e30;

export const MAX_UNITS = 1_000_000;
export const MAX_CATEGORIES = 1000;

export const wordCell = (word: number): number => FIRST_WORD + word * WORD_STEP;
export const wordOf = (cell: number): number => (cell - FIRST_WORD) / WORD_STEP;
export const readingCell = (value: number): number => (Math.abs(value) <= MAX_READING ? value : Number.NaN);

/** The first two words of every column: an empty cell, and any word for which there was no more room. */
export const EMPTY = 0;
export const OVERFLOW = 1;

interface Spelling {
  readonly bytes: Uint8Array;
  readonly cell: number;
  readonly sameHash: Spelling | undefined;
}

export class Column {
  values = new Float32Array(0);
  readonly words = ["", ""];
  private readonly positions = new Map([["", EMPTY]]);
  private readonly spellings = new Map<number, Spelling>();

  /** In a `verbatim` column, numbers are words too. */
  constructor(
    readonly name: string,
    public unit: string | undefined,
    readonly verbatim: boolean,
    private readonly mostWords = MAX_CATEGORIES,
  ) {}

  /** The cell for a word. */
  intern(text: string): number {
    const word = cellText(text);
    let position = this.positions.get(word);
    if (position === undefined) {
      if (this.positions.size > this.mostWords) return wordCell(OVERFLOW);
      position = this.words.push(word) - 1;
      this.positions.set(word, position);
    }
    return wordCell(position);
  }

  /** The cell that these bytes were remembered as, found without making a string; NaN if they were not. */
  recall(bytes: Uint8Array, start: number, end: number): number {
    for (let known = this.spellings.get(hash(bytes, start, end)); known; known = known.sameHash) {
      let at = start;
      while (at < end && bytes[at] === known.bytes[at - start]) at++;
      if (at === end && known.bytes.length === end - start) return known.cell;
    }
    return Number.NaN;
  }

  remember(bytes: Uint8Array, start: number, end: number, cell: number): void {
    if (cell === wordCell(OVERFLOW)) return;
    const key = hash(bytes, start, end);
    this.spellings.set(key, {
      bytes: new Uint8Array(bytes.subarray(start, end)),
      cell,
      sameHash: this.spellings.get(key),
    });
  }

  /** A cell as text. */
  spell(row: number): string {
    const cell = this.values[row];
    return cell >= FIRST_WORD ? this.words[wordOf(cell)] : formatFloat32(cell);
  }
}

/** FNV-1a, cut to the 30 bits that V8 keeps unboxed. */
function hash(bytes: Uint8Array, start: number, end: number): number {
  let value = 0x811c9dc5 | 0;
  for (let at = start; at < end; at++) value = Math.imul(value ^ bytes[at], 0x01000193);
  return value >>> 2;
}
