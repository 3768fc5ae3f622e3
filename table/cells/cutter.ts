/** Finds the cells of a line without copying it, and in the same pass reads those that are plain decimals. */
import { cellText, POWERS_OF_TEN } from "../../core/cells.ts";
import { Spellings } from "./spellings.ts";

export const MAX_COLUMNS = 4096;
/** In a file, a quoted cell may hold line breaks. The limit finds a quote that is left open near where it stands. */
export const MAX_LINES_A_ROW = 100;
export const TAB = 0x09;
export const QUOTE = 0x22;
export const SPACE = 0x20;
export const COMMA = 0x2c;
export const SEMICOLON = 0x3b;
/** In the order of preference: a comma inside a line of semicolons is a decimal mark. SPACE is any run of blanks. */
export const SEPARATORS = [TAB, SEMICOLON, 0x7c, COMMA, SPACE];
/** The time that Arduino's serial monitor, or a terminal such as Tera Term, puts before each line that it saves. */
export const TERMINAL_STAMP = /^(\d\d:[\d:.]+ -> |\[[-\d ]*\d:[\d:.]+\] )/;

const ZERO = 0x30;
const MINUS = 0x2d;
const PLUS = 0x2b;
const LETTER_E = 0x65;
const LOWER_CASE = 0x20;
/** So many digits are summed as an integer, which is quicker. */
const INT32_DIGITS = 9;
/** Longer texts seldom come again. */
const MAX_REMEMBERED_BYTES = 64;

/** The cells of the row being read, whether it is separated text or a record. */
export interface Cells {
  /**
   * A plain decimal such as -12.5 or 1.25e+01. Up to 15 digits it equals `parseNumber`; beyond, it may differ in a
   * double's last bits. NaN means only: ask `parseNumber`.
   */
  plainNumber(column: number): number;
  /** A record may leave a column out. */
  has(column: number): boolean;
  text(column: number): string;
  texts(): string[];
}

export class Cutter implements Cells {
  count = 0;
  /** Each cell's bytes, less blanks and quotes around it. */
  readonly starts = new Int32Array(MAX_COLUMNS);
  readonly ends = new Int32Array(MAX_COLUMNS);
  readonly numbers = new Float64Array(MAX_COLUMNS);
  bytes: Buffer = Buffer.alloc(0);
  private lineStart = 0;
  private lineEndAt = 0;
  private readonly spellings = new Spellings<string>(MAX_COLUMNS);

  /**
   * Returns the number of cells, or 0 if a quote is left open or there are too many. `markByte` is the decimal mark;
   * with none, only whole numbers are read.
   */
  cut(bytes: Buffer, lineStart: number, lineEnd: number, separatorByte: number, markByte = -1): number {
    // With `| 0`, V8 keeps these and all that follows from them as bare integers, which takes a fifth off the time.
    const start = lineStart | 0;
    const end = lineEnd | 0;
    const separator = separatorByte | 0;
    this.bytes = bytes;
    this.lineStart = start;
    this.lineEndAt = end;
    this.count = 0;
    const { starts, ends, numbers } = this;
    // An imported or exported constant is fetched anew at each use.
    const powers = POWERS_OF_TEN;
    const space = SPACE;
    const quote = QUOTE;
    // The blank that is not the separator, if one is, pads a cell.
    const padding = separator === TAB ? SPACE : TAB;
    const alsoSeparator = separator === SPACE ? TAB : separator;
    const bareMark = markByte === separator ? -1 : markByte;
    let count = 0;
    for (let at = start; at <= end; at++) {
      let closing = -1;
      // Most cells start with neither a blank nor a quote, which one test shows.
      if (at === end || bytes[at] <= quote) {
        while (at < end && (bytes[at] === space || bytes[at] === padding)) at++;
        if (at === end && separator === space) break;
        if (at < end && bytes[at] === quote) closing = closingQuote(bytes, ++at, end) | 0;
      }
      if (count === starts.length || closing === end) return 0;
      const cellStart = at;
      const mark = (closing < 0 ? bareMark : markByte) | 0;
      const isNegative = at < end && bytes[at] === MINUS;
      if (isNegative) at++;
      const digitsStart = at;
      let mantissa = 0;
      let markAt = -1;
      let byte = -1;
      for (; at < end; at = (at + 1) | 0) {
        byte = bytes[at];
        if ((byte - ZERO) >>> 0 <= 9) mantissa = (Math.imul(mantissa, 10) + byte - ZERO) | 0;
        else if (byte === mark && markAt < 0) markAt = at;
        else break;
      }
      const digitsEnd = at;
      let cellEnd = at;
      let places = markAt < 0 ? 0 : at - markAt - 1;
      if (closing >= 0 || (at < end && byte !== separator)) {
        if (at < closing) at = closing;
        while (at < end && bytes[at] !== separator && bytes[at] !== alsoSeparator) at++;
        cellEnd = closing < 0 ? at : closing;
        while (cellEnd > digitsEnd && bytes[cellEnd - 1] <= space) cellEnd--;
        if (cellEnd > digitsEnd) places -= exponentOf(bytes, digitsEnd, cellEnd) | 0;
      }
      const hasDigits = digitsEnd - digitsStart > (markAt < 0 ? 0 : 1);
      const whole = digitsEnd - digitsStart > INT32_DIGITS ? digitsOf(bytes, digitsStart, digitsEnd) : mantissa;
      const signed = whole * (isNegative ? -1 : 1);
      if (!hasDigits || Math.abs(places) >= powers.length) numbers[count] = Number.NaN;
      else numbers[count] = places < 0 ? signed * powers[-places] : signed / powers[places];
      starts[count] = cellStart;
      ends[count++] = cellEnd;
    }
    this.count = count;
    return count;
  }

  /** Gives a short row the empty cells that it leaves out. */
  pad(width: number): void {
    for (; this.count < width; this.count++) {
      this.starts[this.count] = this.ends[this.count] = 0;
      this.numbers[this.count] = Number.NaN;
    }
  }

  /** The number of cells, less the empty ones at the end. */
  filledCount(): number {
    let filled = this.count;
    while (filled > 0 && this.isEmpty(filled - 1)) filled--;
    return filled;
  }

  isEmpty(column: number): boolean {
    return this.starts[column] === this.ends[column];
  }

  /** All that was cut, in place. */
  line(): Buffer {
    return this.bytes.subarray(this.lineStart, this.lineEndAt);
  }

  /** A quick way to tell most rows from a header. */
  hasNumber(): boolean {
    for (let column = 0; column < this.count; column++) if (!Number.isNaN(this.numbers[column])) return true;
    return false;
  }

  has(column: number): boolean {
    return column < this.count;
  }

  plainNumber(column: number): number {
    return this.numbers[column];
  }

  text(column: number): string {
    const start = this.starts[column];
    const end = this.ends[column];
    if (start === end) return "";
    const known = this.spellings.recall(this.bytes, start, end, column);
    if (known !== undefined) return known;
    const text = this.decode(start, end);
    if (end - start <= MAX_REMEMBERED_BYTES) this.spellings.remember(this.bytes, start, end, text);
    return text;
  }

  texts(): string[] {
    return Array.from({ length: this.count }, (_, column) => this.decode(this.starts[column], this.ends[column]));
  }

  private decode(start: number, end: number): string {
    const whole = this.bytes.toString("utf8", start, end);
    const raw = start === this.lineStart ? whole.replace(TERMINAL_STAMP, "") : whole;
    return cellText(raw.includes('"') ? raw.replaceAll('""', '"') : raw);
  }
}

/** As one whole number, whatever stands among them. */
function digitsOf(bytes: Buffer, start: number, end: number): number {
  let whole = 0;
  for (let at = start; at < end; at++) if (bytes[at] >= ZERO) whole = whole * 10 + (bytes[at] - ZERO);
  return whole;
}

/** Of text such as "e+01". Any other gives one that no double has. */
function exponentOf(bytes: Buffer, start: number, end: number): number {
  const none = 1 << 29;
  const sign = bytes[start + 1];
  const first = sign === MINUS || sign === PLUS ? start + 2 : start + 1;
  if ((bytes[start] | LOWER_CASE) !== LETTER_E || first >= end || end - first > 3) return none;
  let exponent = 0;
  for (let at = first; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >>> 0 > 9) return none;
    exponent = exponent * 10 + digit;
  }
  return sign === MINUS ? -exponent : exponent;
}

function closingQuote(bytes: Buffer, start: number, end: number): number {
  for (let at = start; at < end; at++) {
    if (bytes[at] !== QUOTE) continue;
    if (at + 1 === end || bytes[at + 1] !== QUOTE) return at;
    at++;
  }
  return end;
}
