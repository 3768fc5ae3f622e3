/** Walks along one line of a CAN log. Logs are long, so it makes no strings of what it passes. */
import { readHexDigit, readHexPair } from "../../core/hex.ts";

const [TAB, SPACE, POINT] = Buffer.from("\t .");
const LOWER_CASE = 0x20;
const BYTE_ORDER_MARK = Buffer.from("\ufeff");
/** A fraction of a second with this many digits, over this, is milliseconds. */
export const FRACTION_UNITS = Float64Array.from({ length: 20 }, (_, digits) => 10 ** digits / 1000);

/** Seconds, or a date and time, which is taken as UTC. */
export function parseLogTime(text: string): number {
  const [, day, clock, fraction = "0"] = /^(\d{4}-\d\d-\d\d)[ T-](\d\d:\d\d:\d\d)(\.\d+)?Z?$/.exec(text) ?? [];
  return day ? Date.parse(`${day}T${clock}Z`) + Number(fraction) * 1000 : Number(text || "none") * 1000;
}

export class LineScanner {
  /** How many digits the last number had. */
  digits = 0;
  at = 0;
  bytes: Buffer = Buffer.alloc(0);
  end = 0;
  private start = 0;

  begin(bytes: Buffer, start: number, end: number): void {
    this.bytes = bytes;
    this.end = end;
    this.at = start;
    if (bytes[start] === BYTE_ORDER_MARK[0]) for (const byte of BYTE_ORDER_MARK) this.take(byte);
    this.skipBlanks();
    this.start = this.at;
  }

  rewind(): void {
    this.at = this.start;
  }

  get isDone(): boolean {
    return this.at >= this.end;
  }

  /** The byte that is next, or this much further; 0 past the end. */
  peek(ahead = 0): number {
    return this.at + ahead < this.end ? this.bytes[this.at + ahead] : 0;
  }

  take(byte: number): boolean {
    if (this.peek() !== byte) return false;
    this.at++;
    return true;
  }

  /** `letter` is in lower case, and either case will do. */
  takeLetter(letter: number): boolean {
    return this.take(letter) || this.take(letter & ~LOWER_CASE);
  }

  takeHexDigit(): boolean {
    return readHexDigit(this.peek()) >= 0 && this.take(this.peek());
  }

  /** False if there are none. */
  skipBlanks(): boolean {
    const { bytes, end, at: from } = this;
    let at = from;
    while (at < end && (bytes[at] === SPACE || bytes[at] === TAB)) at++;
    this.at = at;
    return at > from;
  }

  /** The text up to the next blank, and then past the blanks. It costs nothing if it is the `likely` one. */
  word(likely = ""): string {
    const { bytes, end, at: from } = this;
    let same = true;
    let at = from;
    for (; at < end && bytes[at] > SPACE; at++)
      same &&= at - from < likely.length && bytes[at] === likely.charCodeAt(at - from);
    this.at = at;
    this.skipBlanks();
    return same && at - from === likely.length ? likely : bytes.toString("latin1", from, at);
  }

  skipWord(): void {
    while (this.peek() > SPACE) this.at++;
  }

  rest(): string {
    return this.bytes.toString("utf8", this.at, this.end).trim();
  }

  /** NaN if there is no digit. */
  number(radix: 10 | 16): number {
    const { bytes, end, at: from } = this;
    let value = 0;
    let at = from;
    for (; at < end; at++) {
      const digit = readHexDigit(bytes[at]);
      if (digit >>> 0 >= radix) break;
      value = value * radix + digit;
    }
    this.at = at;
    this.digits = at - from;
    return at > from ? value : Number.NaN;
  }

  /** Seconds with a fraction, as milliseconds. NaN, and no step, if there is no such thing. */
  timeMs(): number {
    const from = this.at;
    const seconds = this.number(10);
    if (this.digits === 0 || !this.take(POINT)) {
      this.at = from;
      return Number.NaN;
    }
    return seconds * 1000 + (this.number(10) || 0) / FRACTION_UNITS[this.digits];
  }

  /** As many bytes as follow, in pairs of hex digits, with or without blanks between; or, if `byPoints`, points. */
  restOfBytes(target: Uint8Array, byPoints = false): number {
    const { bytes, end } = this;
    let count = 0;
    if (!byPoints) this.skipBlanks();
    while (this.at + 2 <= end && count < target.length) {
      const byte = readHexPair(bytes[this.at], bytes[this.at + 1]);
      if (byte < 0) break;
      target[count++] = byte;
      this.at += 2;
      if (byPoints) this.take(POINT);
      else this.skipBlanks();
    }
    return count;
  }

  /** So many bytes, each after blanks. False if they are not there. */
  spacedBytes(target: Uint8Array, count: number, radix: 10 | 16): boolean {
    for (let index = 0; index < count; index++) {
      const byte = this.skipBlanks() ? this.number(radix) : Number.NaN;
      if (!(byte <= 0xff) || (radix === 16 && this.digits !== 2)) return false;
      target[index] = byte;
    }
    return this.skipBlanks() || this.isDone;
  }
}
