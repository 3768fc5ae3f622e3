/**
 * Finds the cells of delimited text (RFC 4180, with any separator and line end) in its bytes. General CSV libraries
 * make a string of every cell, which costs several times as much as all the rest of reading.
 */

export const SPACE = 0x20;
const TAB = 0x09;
const QUOTE = 0x22;
const LF = 0x0a;
const CR = 0x0d;

/** Splits one row at a time. The bounds of its cells, inside any padding and quotes, stand until the next. */
export class RowSplitter {
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  /** Cells in the row. Bounds are kept for as many as there is room for. */
  count = 0;
  /** Lines that the row took: more than one if a quoted cell holds a line break. */
  lines = 0;

  /** A space as `separator` means any run of spaces. */
  constructor(
    private readonly separator: number,
    mostCells: number,
  ) {
    this.starts = new Int32Array(mostCells);
    this.ends = new Int32Array(mostCells);
  }

  /** `bytes` must end with a line end. Returns where the next row starts, or -1 if a quote is still open there. */
  split(bytes: Buffer, from: number): number {
    const { separator, starts, ends } = this;
    let at = from;
    let count = 0;
    let byte: number;
    this.lines = 1;
    do {
      byte = bytes[at];
      while (byte === SPACE) byte = bytes[++at];
      let start = at;
      let end = -1;
      if (byte === QUOTE) {
        end = at = this.closingQuote(bytes, ++start);
        if (at < 0) return -1;
        byte = bytes[++at];
      }
      const afterQuote = at;
      while (byte !== separator && (byte > CR || (byte !== LF && byte !== CR))) byte = bytes[++at];
      if (end < 0 || at > afterQuote) {
        let last = at;
        while (last > start && (bytes[last - 1] === SPACE || bytes[last - 1] === TAB)) last--;
        // Text after the closing quote shows that the quotes were part of the cell.
        if (end >= 0 && last > afterQuote) start--;
        if (end < 0 || last > afterQuote) end = last;
      }
      starts[count] = start;
      ends[count++] = end;
      at++;
    } while (byte === separator);
    this.count = separator === SPACE && count > 1 && bytes[at - 2] === SPACE ? count - 1 : count;
    return byte === CR && bytes[at] === LF ? at + 1 : at;
  }

  text(bytes: Buffer, cell: number): string {
    const text = bytes.toString("utf8", this.starts[cell], this.ends[cell]);
    return bytes[this.starts[cell] - 1] === QUOTE ? text.replaceAll('""', '"') : text;
  }

  texts(bytes: Buffer): string[] {
    return Array.from({ length: Math.min(this.count, this.starts.length) }, (_, cell) => this.text(bytes, cell));
  }

  private closingQuote(bytes: Buffer, from: number): number {
    for (let at = from; at < bytes.length; at++) {
      if (bytes[at] === LF) this.lines++;
      else if (bytes[at] === QUOTE && bytes[++at] !== QUOTE) return at - 1;
    }
    return -1;
  }
}

/** The length of the whole lines that `bytes` starts with. A last CR is held back, since its LF may follow. */
export function wholeLines(bytes: Buffer): number {
  return Math.max(bytes.lastIndexOf(LF), bytes.length > 1 ? bytes.lastIndexOf(CR, -2) : -1) + 1;
}
