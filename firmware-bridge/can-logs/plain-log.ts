/**
 * A quicker way through nearly every line of `candump -L`: `(1635188455.020850) can0 18F00E00#821639C4`. Through the
 * general reader, a log takes half as long again.
 */
import { readHex } from "../../core/hex.ts";
import type { CanFrame } from "../can/frame.ts";
import { FRACTION_UNITS } from "./scanner.ts";

const [SPACE, HASH, OPEN, CLOSE, POINT, ZERO, RECEIVED] = Buffer.from(" #().0R");

/** The most digits that a 32-bit sum is sure to hold, and the first digit that one more must stay under. */
const SAFE_DIGITS = 9;
const FIRST_UNSAFE = ZERO + 4;

export class PlainLogLines {
  /** The value of the digits that were last passed. */
  private passed = 0;

  constructor(private readonly frame: CanFrame) {}

  /** True if the line is a data frame in the plain log form. The frame is spoilt otherwise. */
  read(bytes: Buffer, start: number, end: number, words: DataView): boolean {
    const { frame } = this;
    const busAt = bytes[start] === OPEN ? this.readTime(bytes, start + 1, end, words) : -1;
    const idAt = busAt < 0 ? -1 : this.readBus(bytes, busAt, end);
    if (idAt < 0) return false;
    frame.extended = bytes[idAt + 3] !== HASH;
    const hashAt = idAt + (frame.extended ? 8 : 3);
    const isMarked = bytes[end - 1] === RECEIVED && bytes[end - 2] === SPACE;
    const digits = end - hashAt - (isMarked ? 3 : 1);
    if (digits < 0 || digits > 16 || digits & 1 || bytes[hashAt] !== HASH) return false;
    frame.id = readHex(words, idAt, hashAt);
    return frame.hasValidId() && frame.readData(words, hashAt + 1, digits >> 1);
  }

  /** Returns where the interface's name starts, or -1. */
  private readTime(bytes: Buffer, start: number, end: number, words: DataView): number {
    const pointAt = this.passDigits(words, start, end);
    const seconds = this.passed >>> 0;
    const fits = pointAt - start <= SAFE_DIGITS + (bytes[start] < FIRST_UNSAFE ? 1 : 0);
    if (!fits || bytes[pointAt] !== POINT) return -1;
    const closeAt = this.passDigits(words, pointAt + 1, end);
    const places = closeAt - pointAt - 1;
    if (places > SAFE_DIGITS || bytes[closeAt] !== CLOSE || bytes[closeAt + 1] !== SPACE) return -1;
    this.frame.timeMs = seconds * 1000 + this.passed / FRACTION_UNITS[places];
    return closeAt + 2;
  }

  /** Returns where the digits end. It takes four at a time, and the sum stays a 32-bit integer, for speed. */
  private passDigits(words: DataView, start: number, end: number): number {
    let sum = 0;
    let at = start;
    for (; at + 4 <= end; at = (at + 4) | 0) {
      const digits = words.getInt32(at, true) ^ 0x30303030;
      // Adding 6 carries into the upper half of a byte that is over 9.
      if (((digits + 0x06060606) | digits) & 0xf0f0f0f0) break;
      const pairs = (Math.imul(digits, 10) + (digits >> 8)) | 0;
      sum = (Math.imul(sum, 10_000) + (pairs & 0xff) * 100 + ((pairs >> 16) & 0xff)) | 0;
    }
    for (; at < end; at = (at + 1) | 0) {
      const digit = words.getUint8(at) - ZERO;
      if (digit >>> 0 > 9) break;
      sum = (Math.imul(sum, 10) + digit) | 0;
    }
    this.passed = sum;
    return at;
  }

  /** Returns where the id starts, or -1. */
  private readBus(bytes: Buffer, start: number, end: number): number {
    const { frame } = this;
    const last = frame.bus;
    let at = start;
    while (at - start < last.length && bytes[at] === last.charCodeAt(at - start)) at++;
    if (at - start < last.length || bytes[at] !== SPACE) {
      while (at < end && bytes[at] !== SPACE) at++;
      frame.bus = bytes.toString("latin1", start, at);
    }
    return at === start ? -1 : at + 1;
  }
}
