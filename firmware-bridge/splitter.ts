/** Cuts a byte stream into lines, the same ones however the bytes arrive, in bounded memory. */

export interface LineReader {
  /** A line that is not empty, without its ending. The bytes are valid during the call only. */
  line(bytes: Buffer, start: number, end: number): void;
  drop(reason: string): void;
}

const BELL = 0x07;
const TAB = 0x09;
const LINE_FEED = 0x0a;
const RETURN = 0x0d;
const SPACE = 0x20;

/** Whether all four bytes are at least a space. Subtracting one from each borrows into the top bit of a smaller one. */
function isPrintable(word: number): boolean {
  return ((word - 0x20202020) & ~word & 0x80808080) === 0;
}

export class LineSplitter {
  /** Of the line being read, from 1. */
  lineNumber = 1;
  private readonly kept: Buffer;
  private keptBytes = 0;
  /** Why the line being read is already lost. */
  private fault: string | undefined;
  private afterReturn = false;

  /** CR, LF and CRLF end a line. So does BEL if `onBell` is given; any other control byte but tab spoils it. */
  constructor(
    private readonly reader: LineReader,
    private readonly maxLineBytes: number,
    private readonly onBell?: () => void,
  ) {
    this.kept = Buffer.allocUnsafeSlow(maxLineBytes);
  }

  push(chunk: Buffer): void {
    const length = chunk.length;
    let start = 0;
    const words = new DataView(chunk.buffer, chunk.byteOffset, length);
    for (let at = 0; at < length; at++) {
      while (at + 4 < length && isPrintable(words.getInt32(at, true))) at += 4;
      const byte = chunk[at];
      if (byte >= SPACE || byte === TAB) continue;
      if (byte === LINE_FEED && at === start && this.afterReturn && this.keptBytes === 0 && !this.fault) {
        this.afterReturn = false;
        start = at + 1;
      } else if (byte === LINE_FEED || byte === RETURN || (byte === BELL && this.onBell)) {
        this.finish(chunk, start, at);
        if (byte === BELL) this.onBell?.();
        this.afterReturn = byte === RETURN;
        start = at + 1;
      } else {
        this.fault ??= "noise";
      }
    }
    this.keep(chunk, start, length);
  }

  /** The data is complete, so a last line needs no ending. */
  end(): void {
    this.finish(this.kept, 0, 0);
  }

  /** The link broke: what came of this line must not be joined to what comes next. */
  interrupt(): void {
    if (this.keptBytes > 0) this.fault ??= "torn";
    this.end();
  }

  /** The line that is arriving began before we listened. */
  joinMidLine(): void {
    this.fault = "torn";
  }

  private keep(chunk: Buffer, start: number, end: number): void {
    if (this.keptBytes + end - start > this.maxLineBytes) this.fault ??= "too-long";
    else this.keptBytes += chunk.copy(this.kept, this.keptBytes, start, end);
  }

  private finish(chunk: Buffer, start: number, end: number): void {
    if (this.keptBytes > 0 || end - start > this.maxLineBytes) this.keep(chunk, start, end);
    const { fault, keptBytes } = this;
    this.fault = undefined;
    this.keptBytes = 0;
    if (fault) this.reader.drop(fault);
    else if (keptBytes > 0) this.reader.line(this.kept, 0, keptBytes);
    else if (end > start) this.reader.line(chunk, start, end);
    this.lineNumber++;
  }
}
