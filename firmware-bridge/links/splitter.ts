/** Cuts a byte stream into lines, the same ones however the bytes arrive, in bounded memory. */
import { lowestBit } from "../../core/bits.ts";

export interface LineReader {
  /**
   * A line that is not empty, without its ending. The bytes are valid during the call only. `words` views the same
   * ones, for reading several at a time.
   */
  line(bytes: Buffer, start: number, end: number, words: DataView): void;
  drop(reason: string): void;
}

const TAB = 0x09;
const LINE_FEED = 0x0a;
const RETURN = 0x0d;
const SPACE = 0x20;

/** Where the next byte below a space is, or `length`. Subtracting a space borrows into the top bit of such a byte. */
function nextControl(words: DataView, start: number, length: number): number {
  let at = start;
  for (const lastWord = length - 4; at <= lastWord; at = (at + 4) | 0) {
    const word = words.getInt32(at, true);
    const borrows = (word - 0x20202020) & ~word & 0x80808080;
    if (borrows !== 0) return at + (lowestBit(borrows) >> 3);
  }
  while (at < length && words.getUint8(at) >= SPACE) at++;
  return at;
}

const wordsOf = (bytes: Buffer) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export class LineSplitter {
  /** Of the line being read, from 1. */
  lineNumber = 1;
  private readonly kept: Buffer;
  private readonly keptWords: DataView;
  private keptBytes = 0;
  /** Why the line being read is already lost. */
  private fault: string | undefined;
  private afterReturn = false;

  /** CR, LF and CRLF end a line. Any other control byte but tab spoils it, unless `onControl` says otherwise. */
  constructor(
    private readonly reader: LineReader,
    private readonly maxLineBytes: number,
    private readonly onControl: (byte: number) => "ends" | "spoils" | "stays" = () => "spoils",
  ) {
    this.kept = Buffer.allocUnsafeSlow(maxLineBytes);
    this.keptWords = wordsOf(this.kept);
  }

  push(chunk: Buffer): void {
    const length = chunk.length;
    let start = 0;
    const words = wordsOf(chunk);
    for (let at = nextControl(words, 0, length); at < length; at = nextControl(words, at + 1, length)) {
      const byte = chunk[at];
      if (byte === TAB) continue;
      if (byte === LINE_FEED && at === start && this.afterReturn && this.keptBytes === 0 && !this.fault) {
        this.afterReturn = false;
        start = at + 1;
        continue;
      }
      const effect = byte === LINE_FEED || byte === RETURN ? "ends" : this.onControl(byte);
      if (effect === "spoils") this.fault ??= "noise";
      if (effect !== "ends") continue;
      this.finish(chunk, start, at, words);
      this.afterReturn = byte === RETURN;
      start = at + 1;
    }
    this.keep(chunk, start, length);
  }

  /** The data is complete, so a last line needs no ending. */
  end(): void {
    this.finish(this.kept, 0, 0, this.keptWords);
  }

  /** The link broke: what came of this line must not be joined to what comes next. */
  interrupt(): void {
    if (this.keptBytes > 0) this.fault ??= "torn";
    this.end();
  }

  private keep(chunk: Buffer, start: number, end: number): void {
    if (this.keptBytes + end - start > this.maxLineBytes) this.fault ??= "too-long";
    else this.keptBytes += chunk.copy(this.kept, this.keptBytes, start, end);
  }

  private finish(chunk: Buffer, start: number, end: number, words: DataView): void {
    if (this.keptBytes > 0 || end - start > this.maxLineBytes) this.keep(chunk, start, end);
    const { fault, keptBytes } = this;
    this.fault = undefined;
    this.keptBytes = 0;
    if (fault) this.reader.drop(fault);
    else if (keptBytes > 0) this.reader.line(this.kept, 0, keptBytes, this.keptWords);
    else if (end > start) this.reader.line(chunk, start, end, words);
    this.lineNumber++;
  }
}
