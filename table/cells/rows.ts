/**
 * The rows of a file, cut into cells as the `lines` protocol cuts them, except that a quoted cell may hold line breaks.
 * General CSV libraries make a string of every cell, which costs several times as much as all the rest of reading.
 */
import { Cutter, MAX_LINES_A_ROW, QUOTE } from "./cutter.ts";

const LF = 0x0a;
const CR = 0x0d;

export class RowCutter extends Cutter {
  /** Lines that the last row took. */
  lines = 0;
  private nextLf = -1;
  private nextCr = -1;

  constructor(private readonly rowSeparator: number) {
    super();
  }

  /**
   * Cuts the row at `from`, and returns where the next starts; -1 if it is unfinished.
   * `bytes` must end with a line end, and be read from front to back.
   */
  cutRow(bytes: Buffer, from: number, markByte?: number): number {
    if (bytes !== this.bytes) this.nextLf = this.nextCr = -1;
    let next = from;
    for (this.lines = 1; next < bytes.length && this.lines <= MAX_LINES_A_ROW; this.lines++) {
      const end = this.lineEnd(bytes, next);
      next = afterLineEnd(bytes, end);
      if (this.cut(bytes, from, end, this.rowSeparator, markByte) > 0 || !bytes.subarray(from, end).includes(QUOTE))
        return next;
    }
    return -1;
  }

  /** Passes over the first line of an unfinished row, and returns where the next starts. */
  skipLine(bytes: Buffer, from: number): number {
    this.nextLf = this.nextCr = -1;
    this.lines = 1;
    return afterLineEnd(bytes, this.lineEnd(bytes, from));
  }

  /** Each search runs in native code, and is not repeated until its find has been passed. */
  private lineEnd(bytes: Buffer, from: number): number {
    if (this.nextLf < from) this.nextLf = indexOrEnd(bytes, LF, from);
    if (this.nextCr < from) this.nextCr = indexOrEnd(bytes, CR, from);
    return Math.min(this.nextLf, this.nextCr);
  }
}

/** The rows that hold anything, as texts, each with the byte and line at which it starts. A stray quote costs one line. */
export function* textRows(bytes: Buffer, from: number, separator: number) {
  const cutter = new RowCutter(separator);
  for (let at = from, line = 1; at < bytes.length; line += cutter.lines) {
    const end = cutter.cutRow(bytes, at);
    const next = end < 0 ? cutter.skipLine(bytes, at) : end;
    const cells = end < 0 ? [] : cutter.texts();
    if (cells.some(Boolean)) yield { cells, at, line };
    at = next;
  }
}

function afterLineEnd(bytes: Buffer, end: number): number {
  return bytes[end] === CR && bytes[end + 1] === LF ? end + 2 : end + 1;
}

function indexOrEnd(bytes: Buffer, byte: number, from: number): number {
  const at = bytes.indexOf(byte, from);
  return at < 0 ? bytes.length : at;
}

/** The whole lines that `bytes` starts with. A last CR is held back, since its LF may follow. */
export function wholeLines(bytes: Buffer): Buffer {
  const afterLf = bytes.lastIndexOf(LF) + 1;
  return bytes.subarray(0, afterLf + bytes.subarray(afterLf, -1).lastIndexOf(CR) + 1);
}
