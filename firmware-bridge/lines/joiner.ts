/** Puts together a file's row whose quoted cell holds line breaks. A stray quote costs only its own line. */
import { MAX_LINES_A_ROW, QUOTE } from "../../table/cells/cutter.ts";

export interface JoinedReader {
  /** Whether the lines together make a row. */
  isRow(joined: Buffer): boolean;
  /** `mayRunOn` is false for a line that has been tried as the start of a row. */
  read(line: Buffer, mayRunOn: boolean): void;
}

export const LINE_FEED = Buffer.from("\n");

export function hasOpenQuote(line: Uint8Array): boolean {
  return line.reduce((open, byte) => open !== (byte === QUOTE), false);
}

export class LineJoiner {
  private held: Buffer[] = [];

  constructor(private readonly reader: JoinedReader) {}

  /** While it does, it must be given each line. */
  get holding(): boolean {
    return this.held.length > 0;
  }

  /** Copies the line. The first is one that leaves a quote open. */
  add(line: Buffer): void {
    const closes = this.holding && hasOpenQuote(line);
    this.held.push(Buffer.from(line));
    const joined = closes && Buffer.concat(this.held.flatMap((piece) => [LINE_FEED, piece])).subarray(1);
    if (joined && this.reader.isRow(joined)) {
      this.held = [];
      this.reader.read(joined, false);
    } else if (this.held.length >= MAX_LINES_A_ROW) this.giveUp();
  }

  end(): void {
    while (this.holding) this.giveUp();
  }

  private giveUp(): void {
    const [first, ...rest] = this.held;
    this.held = [];
    this.reader.read(first, false);
    for (const line of rest) {
      if (this.holding) this.add(line);
      else this.reader.read(line, true);
    }
  }
}
