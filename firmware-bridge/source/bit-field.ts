/** Some bits of a status word. They are picked before the word is rounded to a frame's float32, and so are exact. */

export interface BitField {
  /** The lowest bit of a word is 0. */
  readonly lowest: number;
  readonly width: number;
}

/** "3", or "4-7". A spreadsheet takes that for a date, so "4..7" will do too. Undefined unless it fits the word. */
export function parseBitField(text: string, wordBits: number): BitField | undefined {
  const [, first, last = first] = /^(\d+)(?:[.,]0+| ?(?:[-–:]|\.\.) ?(\d+))?$/.exec(text) ?? [];
  const [lowest, highest] = [Math.min(+first, +last), Math.max(+first, +last)];
  return highest < wordBits ? { lowest, width: highest - lowest + 1 } : undefined;
}

/** A negative word is in two's complement. NaN if it is not a whole number that a double holds exactly. */
export function pickBits({ lowest, width }: BitField, word: number): number {
  const shifted = Number.isSafeInteger(word) ? Math.floor(word / 2 ** lowest) : Number.NaN;
  return shifted - Math.floor(shifted / 2 ** width) * 2 ** width;
}
