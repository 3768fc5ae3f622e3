/**
 * The lines that candump writes:
 *
 *     (1635188455.020850) can0 18F00E00#821639C4       the log form
 *      (000.020850)  can0  18F00E00   [2]  82 16       the screen form, whose time may be a date or absent
 *     <0x18f00e00> [2] 82 16                           an older screen form
 */
import { formatHex } from "../../core/hex.ts";
import { type CanFrame, FD_LENGTHS, MAX_EXTENDED_ID, type Outcome, type OutgoingFrame } from "../can/frame.ts";
import type { LineScanner } from "./scanner.ts";

const [HASH, OPEN, CLOSE, OPEN_SQUARE, CLOSE_SQUARE, LESS, GREATER, UNDERSCORE, APOSTROPHE] = Buffer.from("#()[]<>_'");
const [ZERO, LETTER_R, LETTER_T, LETTER_X, CAPITAL_X] = Buffer.from("0rtxX");
const ERROR_FLAG = 0x20000000;
/** `-tz` and `-td` pad the seconds to this many digits. */
const RELATIVE_DIGITS = 3;
/** The first frames that are looked at to tell those two apart. */
const TELLING_STEPS = 64;
/** A clock's times fall at fewer frames than one in this many. */
const STEPS_A_FALL = 8;

const GAPS = "each time is the gap since the frame before, as with candump -td. Record with candump -L or -ta";

/** Seconds, or a date and time, which is taken as UTC. */
export function parseLogTime(text: string): number {
  const [, day, clock, fraction = "0"] = /^(\d{4}-\d\d-\d\d)[ T-](\d\d:\d\d:\d\d)(\.\d+)?Z?$/.exec(text) ?? [];
  return day ? Date.parse(`${day}T${clock}Z`) + Number(fraction) * 1000 : Number(text || "none") * 1000;
}

export class CandumpLines {
  private bus = "";
  private lastMs = 0;
  private readonly steps = { all: 0, rises: 0, falls: 0 };

  /** `doubtTimes` hears if the times prove to be those of `candump -td`: each since the frame before. */
  constructor(
    private readonly line: LineScanner,
    private readonly frame: CanFrame,
    private readonly doubtTimes: (reason: string) => void,
  ) {}

  /** Undefined if the line is of another kind. */
  read(): Outcome | undefined {
    const { line, frame } = this;
    if (line.take(LESS)) return this.readOldForm();
    const isTimed = line.take(OPEN);
    frame.timeMs = isTimed ? line.timeMs() : Number.NaN;
    const isRelative = isTimed && line.digits === RELATIVE_DIGITS;
    if (isTimed && !line.take(CLOSE))
      frame.timeMs = Number.isNaN(frame.timeMs) ? parseLogTime(line.until(CLOSE)) : Number.NaN;
    if (isTimed && !(frame.timeMs >= 0 && line.skipBlanks())) return undefined;
    const bus = line.word(this.bus);
    const isSameBus = bus === this.bus;
    if (!isSameBus && !/^[\w.-]+$/.test(bus)) return undefined;
    frame.bus = this.bus = bus;
    // With -x, the direction and two flags come next.
    if (line.peek(1) === CAPITAL_X) for (let word = 0; word < 3; word++) line.word();
    if (!this.readId()) return undefined;
    if (line.take(HASH)) return this.readLogData();
    if (isRelative) this.followTimes(isSameBus);
    return this.readScreenData();
  }

  /** A short log is judged when it is complete. */
  end(): void {
    if (this.steps.all < TELLING_STEPS) this.judgeTimes();
  }

  private readOldForm(): Outcome | undefined {
    const { line, frame } = this;
    frame.bus = "";
    frame.timeMs = Number.NaN;
    const hasId = line.take(ZERO) && line.takeLetter(LETTER_X) && this.readId() && line.take(GREATER);
    return hasId ? this.readScreenData() : undefined;
  }

  /** The count of digits, and not the value, says whether an id is extended. */
  private readId(): boolean {
    const { line, frame } = this;
    frame.id = line.number(16);
    frame.extended = line.digits === 8;
    return frame.extended || line.digits === 3;
  }

  private get isError(): boolean {
    return (this.frame.id & ~MAX_EXTENDED_ID) === ERROR_FLAG;
  }

  private readLogData(): Outcome {
    const { line, frame } = this;
    if (this.isError) return "bus-error";
    if (line.takeLetter(LETTER_R)) return "remote-frame";
    const isFd = line.take(HASH);
    if (isFd && !line.takeHexDigit()) return "garbled";
    frame.length = line.packedBytes(frame.data);
    if (!line.isDone) {
      if (line.take(UNDERSCORE) && !line.takeHexDigit()) return "garbled";
      if (line.skipBlanks() && (line.takeLetter(LETTER_R) || line.takeLetter(LETTER_T))) line.skipBlanks();
    }
    const fits = frame.length <= 8 || (isFd && FD_LENGTHS.includes(frame.length));
    return (line.isDone && fits && frame.hasValidId()) || "garbled";
  }

  private readScreenData(): Outcome | undefined {
    const { line, frame } = this;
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
  private followTimes(isSameBus: boolean): void {
    const { steps, lastMs } = this;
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
