/** Finds the cells of a line without copying it. */
import { cellText, scanDecimal } from "../core/cells.ts";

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

/** The cells of the row being read, whether it is separated text or a record. */
export interface Cells {
  /** A cell's number if that is quickly told, and else NaN. `markByte` is the decimal mark; 0 takes only whole numbers. */
  plainNumber(column: number, markByte: number): number;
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
  bytes: Buffer = Buffer.alloc(0);
  private lineStart = 0;
  private lineEndAt = 0;
  /** Each column's last text, so that a unit's name is not made anew for each of its lines. */
  private readonly lastTexts: string[] = [];
  /** The bytes of those texts, a character each. */
  private readonly lastBytes: string[] = [];

  /** Returns the number of cells, or 0 if a quote is left open or there are too many. */
  cut(bytes: Buffer, start: number, end: number, separator: number): number {
    this.bytes = bytes;
    this.lineStart = start;
    this.lineEndAt = end;
    this.count = 0;
    const { starts, ends } = this;
    // An exported constant is fetched anew at each use.
    const space = SPACE;
    const quote = QUOTE;
    // The blank that is not the separator, if one is, pads a cell.
    const padding = separator === TAB ? SPACE : TAB;
    const alsoSeparator = separator === SPACE ? TAB : separator;
    let count = 0;
    for (let at = start; at <= end; at++) {
      let quoted = false;
      // Most cells start with neither a blank nor a quote, which one test shows.
      if (at === end || bytes[at] <= quote) {
        while (at < end && (bytes[at] === space || bytes[at] === padding)) at++;
        if (at === end && separator === space) break;
        quoted = at < end && bytes[at] === quote;
      }
      if (count === starts.length) return 0;
      const cellStart = quoted ? at + 1 : at;
      if (quoted) at = closingQuote(bytes, cellStart, end);
      if (quoted && at === end) return 0;
      let cellEnd = at;
      for (; at < end; at++) {
        const byte = bytes[at];
        if (byte === separator || byte === alsoSeparator) break;
      }
      if (!quoted) cellEnd = at;
      while (cellEnd > cellStart && bytes[cellEnd - 1] <= space) cellEnd--;
      starts[count] = cellStart;
      ends[count++] = cellEnd;
    }
    this.count = count;
    return count;
  }

  /** Gives a short row the empty cells that it leaves out. */
  pad(width: number): void {
    for (; this.count < width; this.count++) this.starts[this.count] = this.ends[this.count] = 0;
  }

  /** The number of cells, less the empty ones at the end. */
  filledCount(): number {
    let filled = this.count;
    while (filled > 0 && this.starts[filled - 1] === this.ends[filled - 1]) filled--;
    return filled;
  }

  /** All that was cut, in place. */
  line(): Buffer {
    return this.bytes.subarray(this.lineStart, this.lineEndAt);
  }

  /** A quick way to tell most rows from a header. */
  hasNumber(markByte: number): boolean {
    for (let column = 0; column < this.count; column++) {
      if (!Number.isNaN(this.plainNumber(column, markByte))) return true;
    }
    return false;
  }

  has(column: number): boolean {
    return column < this.count;
  }

  plainNumber(column: number, markByte: number): number {
    return scanDecimal(this.bytes, this.starts[column], this.ends[column], markByte);
  }

  text(column: number): string {
    const { bytes } = this;
    const start = this.starts[column];
    const end = this.ends[column];
    if (start === end) return "";
    const last = this.lastBytes[column] ?? "";
    let same = end - start === last.length;
    for (let at = end - 1; same && at >= start; at--) same = bytes[at] === last.charCodeAt(at - start);
    if (same) return this.lastTexts[column];
    const raw = bytes.toString("utf8", start, end);
    this.lastBytes[column] = raw.length === end - start ? raw : bytes.toString("latin1", start, end);
    this.lastTexts[column] = cellText(raw.includes('"') ? raw.replaceAll('""', '"') : raw);
    return this.lastTexts[column];
  }

  texts(): string[] {
    return Array.from({ length: this.count }, (_, column) => this.text(column));
  }
}

function closingQuote(bytes: Buffer, start: number, end: number): number {
  for (let at = start; at < end; at++) {
    if (bytes[at] !== QUOTE) continue;
    if (at + 1 === end || bytes[at + 1] !== QUOTE) return at;
    at++;
  }
  return end;
}
