/**
 * The lines that candump writes:
 *
 *     (1635188455.020850) can0 18F00E00#821639C4       the log form
 *      (000.020850)  can0  18F00E00   [2]  82 16       the screen form, whose time may be a date or absent
 *     <0x18f00e00> [2] 82 16                           an older screen form
 *
 * Logs are long, so what every line has is read by offsets, several bytes at a time. The scanner takes the rest.
 */
import { formatHex, readHex, readHexDigit } from "../../core/hex.ts";
import { type CanFrame, FD_LENGTHS, MAX_EXTENDED_ID, type Outcome, type OutgoingFrame } from "../can/frame.ts";
import { FRACTION_UNITS, type LineScanner, parseLogTime } from "./scanner.ts";

const [HASH, OPEN, CLOSE, OPEN_SQUARE, CLOSE_SQUARE, LESS, GREATER, UNDERSCORE, APOSTROPHE] = Buffer.from("#()[]<>_'");
const [SPACE, POINT, ZERO, LETTER_R, LETTER_T, CAPITAL_X, RECEIVED] = Buffer.from(" .0rtXR");
const OLD_OPENING = "<0x".length;
/** The most digits that a 32-bit sum is sure to hold, and the first digit that one more must stay under. */
const SAFE_DIGITS = 9;
const FIRST_UNSAFE = ZERO + 4;
const ERROR_FLAG = 0x20000000;
/** `-tz` and `-td` pad the seconds to this many digits. */
const RELATIVE_DIGITS = 3;
/** The first frames that are looked at to tell those two apart. */
const TELLING_STEPS = 64;
/** A clock's times fall at fewer frames than one in this many. */
const STEPS_A_FALL = 8;

const GAPS = "each time is the gap since the frame before, as with candump -td. Record with candump -L or -ta";

export class CandumpLines {
  private bus = "";
  private lastMs = 0;
  /** Of the line being read: the value of the digits that were last passed, and what its start has shown. */
  private passed = 0;
  private isRelative = false;
  private isSameBus = false;
  private readonly steps = { all: 0, rises: 0, falls: 0 };

  /** `doubtTimes` hears if the times prove to be those of `candump -td`: each since the frame before. */
  constructor(
    private readonly line: LineScanner,
    private readonly frame: CanFrame,
    private readonly doubtTimes: (reason: string) => void,
  ) {}

  /** Undefined if the line is of another kind. */
  read(words: DataView): Outcome | undefined {
    const { line, frame } = this;
    const { bytes, end, at: start } = line;
    const busAt = bytes[start] === OPEN ? this.readTime(bytes, start + 1, end, words) : this.takeNoTime(start);
    const idAt = bytes[start] === LESS ? start + OLD_OPENING : this.readBus(bytes, busAt);
    // The count of digits, and not the value, says whether an id is extended.
    frame.extended = readHexDigit(bytes[idAt + 3]) >= 0;
    const idEnd = idAt + (frame.extended ? 8 : 3);
    frame.id = idEnd < end ? readHex(words, idAt, idEnd) : -1;
    if (frame.id < 0) return undefined;
    if (bytes[idEnd] !== HASH) return this.readScreenData(idEnd);
    // Some writers add the direction.
    const digits = end - idEnd - (bytes[end - 1] === RECEIVED && bytes[end - 2] === SPACE ? 3 : 1);
    const isPlain = digits <= 16 && (digits & 1) === 0 && frame.hasValidId();
    return (isPlain && frame.readData(words, idEnd + 1, digits >> 1)) || this.readLogData(idEnd + 1);
  }

  /** A short log is judged when it is complete. */
  end(): void {
    if (this.steps.all < TELLING_STEPS) this.judgeTimes();
  }

  /** Returns where what follows the time starts, or the line's end if it is not a time. */
  private readTime(bytes: Buffer, start: number, end: number, words: DataView): number {
    const pointAt = this.passDigits(words, start, end);
    const seconds = this.passed >>> 0;
    const closeAt = this.passDigits(words, pointAt + 1, end);
    const places = closeAt - pointAt - 1;
    const fits = places <= SAFE_DIGITS && pointAt - start <= SAFE_DIGITS + (bytes[start] < FIRST_UNSAFE ? 1 : 0);
    this.isRelative = pointAt - start === RELATIVE_DIGITS;
    if (!fits || bytes[pointAt] !== POINT || bytes[closeAt] !== CLOSE) return this.readDate(start);
    this.frame.timeMs = seconds * 1000 + this.passed / FRACTION_UNITS[places];
    return bytes[closeAt + 1] <= SPACE ? closeAt + 2 : end;
  }

  private readDate(start: number): number {
    const { bytes, end } = this.line;
    const closeAt = bytes.subarray(0, end).indexOf(CLOSE, start);
    this.frame.timeMs = parseLogTime(bytes.toString("latin1", start, closeAt));
    return this.frame.timeMs >= 0 && bytes[closeAt + 1] <= SPACE ? closeAt + 2 : end;
  }

  private takeNoTime(start: number): number {
    this.frame.timeMs = Number.NaN;
    this.frame.bus = "";
    this.isRelative = false;
    return start;
  }

  /** Returns where the digits end. It takes four at a time, and the sum stays a 32-bit integer. */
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

  /** Returns where the id starts, or the line's end if no interface is named. */
  private readBus(bytes: Buffer, start: number): number {
    const { bus } = this;
    let at = start;
    while (at - start < bus.length && bytes[at] === bus.charCodeAt(at - start)) at++;
    this.isSameBus = at > start && at - start === bus.length && bytes[at] === SPACE && bytes[at + 1] > SPACE;
    if (!this.isSameBus || bytes[at + 2] === CAPITAL_X) return this.readOtherBus(start);
    this.frame.bus = bus;
    return at + 1;
  }

  /** One that is not the last line's, or has blanks around it or flags after it. */
  private readOtherBus(start: number): number {
    const { line } = this;
    line.at = start;
    line.skipBlanks();
    const bus = line.word(this.bus);
    this.isSameBus = bus === this.bus;
    // After a time, any word will do: other loggers write a port's path or an address there.
    if (!this.isSameBus && Number.isNaN(this.frame.timeMs) && !/^[\w.-]+$/.test(bus)) return line.end;
    this.frame.bus = this.bus = bus;
    // With -x, the direction and two flags come next.
    if (line.peek(1) === CAPITAL_X) for (let word = 0; word < 3; word++) line.word();
    return line.at;
  }

  private get isError(): boolean {
    return (this.frame.id & ~MAX_EXTENDED_ID) === ERROR_FLAG;
  }

  /** Of any frame but a plain one. */
  private readLogData(start: number): Outcome {
    const { line, frame } = this;
    if (this.isError) return "bus-error";
    line.at = start;
    if (line.takeLetter(LETTER_R)) return "remote-frame";
    const isFd = line.take(HASH);
    if (isFd && !line.takeHexDigit()) return "garbled";
    frame.length = line.restOfBytes(frame.data, true);
    if (line.take(UNDERSCORE) && !line.takeHexDigit()) return "garbled";
    line.skipBlanks();
    if (line.takeLetter(LETTER_R) || line.takeLetter(LETTER_T)) line.skipBlanks();
    const fits = frame.length <= 8 || (isFd && FD_LENGTHS.includes(frame.length));
    return (line.isDone && fits && frame.hasValidId()) || "garbled";
  }

  private readScreenData(start: number): Outcome | undefined {
    const { line, frame } = this;
    line.at = start;
    line.take(GREATER);
    if (this.isRelative) this.followTimes();
    const length = line.skipBlanks() && line.take(OPEN_SQUARE) ? line.number(10) : Number.NaN;
    if (!FD_LENGTHS.includes(length) || !line.take(CLOSE_SQUARE)) return undefined;
    if (this.isError) return "bus-error";
    frame.length = length;
    // The bytes may be followed by the same as text, in apostrophes.
    if (line.spacedBytes(frame.data, length, 16) && (line.isDone || line.take(APOSTROPHE))) {
      return frame.hasValidId() || "garbled";
    }
    line.rewind();
    return line.rest().endsWith("remote request") ? "remote-frame" : "garbled";
  }

  /** Both kinds start at 0, so that step tells nothing; nor does one between interfaces, whose frames may cross. */
  private followTimes(): void {
    const { steps, lastMs, isSameBus } = this;
    const { timeMs } = this.frame;
    this.lastMs = timeMs;
    if (!isSameBus || lastMs === 0 || timeMs === 0) return;
    if (timeMs > lastMs) steps.rises++;
    if (timeMs < lastMs) steps.falls++;
    if (++steps.all === TELLING_STEPS) this.judgeTimes();
  }

  private judgeTimes(): void {
    const { all, rises, falls } = this.steps;
    if (all > 0 && (rises === 0 || falls * STEPS_A_FALL > all)) this.doubtTimes(GAPS);
  }
}

export function formatCandump({ id, extended, data }: OutgoingFrame, timeMs: number): string {
  const marker = data.length > FD_LENGTHS[8] ? "##0" : "#";
  const payload = Buffer.from(data).toString("hex").toUpperCase();
  return `(${(timeMs / 1000).toFixed(6)}) can0 ${formatHex(id, extended ? 8 : 3)}${marker}${payload}\n`;
}
