/**
 * The events of a Vector ASC log:
 *
 *     0.020850 1  18F00E00x  Rx  d 2 82 16
 *     0.020850 1  EngineData Rx  d 2 82 16  Length = 1 BitCount = 1 ID = 418385408x
 *     0.020850 CANFD 1 Rx 18F00E00x  [NAME] 1 0 2 2 82 16 ...
 */
import { type CanFrame, FD_LENGTHS, type Outcome } from "../can/frame.ts";
import type { Message } from "../can/signal.ts";
import type { LineScanner } from "./scanner.ts";

const [LETTER_D, LETTER_R, LETTER_T, LETTER_X, NINE] = Buffer.from("drtx9");
const BASE = /^base\s+(?<base>hex|dec)(?:\s+timestamps\s+(?<times>\w+))?/i;

export class AscLines {
  private radix: 10 | 16 = 16;
  private timesAreRelative = false;
  private timeMs = 0;
  private channel = "";

  constructor(
    private readonly line: LineScanner,
    private readonly frame: CanFrame,
    private readonly messageNamed: (name: string) => Message | undefined,
  ) {}

  /** True if the line is the header that says how numbers and times are written. */
  readBase(text: string): boolean {
    const { base, times } = BASE.exec(text)?.groups ?? {};
    if (!base) return false;
    this.radix = base.toLowerCase() === "hex" ? 16 : 10;
    this.timesAreRelative = times?.toLowerCase() === "relative";
    return true;
  }

  /** Undefined if the line is of another kind. */
  read(): Outcome | undefined {
    const { line, frame } = this;
    const timeMs = line.timeMs();
    if (Number.isNaN(timeMs) || !line.skipBlanks()) return undefined;
    frame.timeMs = this.timeMs = timeMs + (this.timesAreRelative ? this.timeMs : 0);
    const outcome = line.peek() <= NINE ? this.readClassic() : this.readFd();
    if (outcome) return outcome;
    line.rewind();
    const text = line.rest();
    return /errorframe/i.test(text) ? "bus-error" : /\s[RT]x\s/i.test(text) && "garbled";
  }

  private readClassic(): Outcome {
    const { line } = this;
    if (!this.readChannel()) return false;
    const isKnown = this.readIdOrName();
    if (!this.takeDirection()) return false;
    if (line.takeLetter(LETTER_R)) return "remote-frame";
    if (!(line.takeLetter(LETTER_D) && line.skipBlanks())) return false;
    return isKnown ? this.readData(Math.min(line.number(16), 8)) : "no-id";
  }

  private readFd(): Outcome {
    const { line } = this;
    const isFd = line.word("CANFD").toUpperCase() === "CANFD";
    if (!(isFd && this.readChannel() && this.takeDirection())) return false;
    if (!this.readIdOrName()) return "no-id";
    // The message's name, if it is there; then two flags and the length's code.
    if (line.peek() > NINE) line.word();
    for (let field = 0; field < 3; field++) if (!(line.number(16) >= 0 && line.skipBlanks())) return false;
    return this.readData(line.number(10));
  }

  private readChannel(): boolean {
    const channel = this.line.word(this.channel);
    if (channel !== this.channel && !/^\d+$/.test(channel)) return false;
    this.frame.bus = this.channel = channel;
    return true;
  }

  /** Vector's tools write the name of a message that their database knows. False if its id cannot be found. */
  private readIdOrName(): boolean {
    const { line, frame } = this;
    const { at } = line;
    // A name such as AC or DEF is also a number.
    const mayBeName = line.peek() > NINE;
    const isId = this.readId();
    if (isId && (!mayBeName || frame.extended)) return true;
    line.at = at;
    const name = line.word();
    const [, decimal, suffix] = /\bID = (\d+)(x?)/i.exec(line.rest()) ?? [];
    const named = decimal
      ? { id: Number(decimal), extended: suffix !== "" }
      : this.messageNamed(name.replace(/.*::/, ""));
    if (!named) return isId;
    frame.id = named.id;
    frame.extended = named.extended;
    return frame.hasValidId();
  }

  private readId(): boolean {
    const { line, frame } = this;
    frame.id = line.number(this.radix);
    frame.extended = line.takeLetter(LETTER_X);
    return line.skipBlanks() && frame.hasValidId();
  }

  private takeDirection(): boolean {
    const { line } = this;
    return (line.takeLetter(LETTER_R) || line.takeLetter(LETTER_T)) && line.takeLetter(LETTER_X) && line.skipBlanks();
  }

  private readData(length: number): boolean {
    this.frame.length = length;
    return FD_LENGTHS.includes(length) && this.line.spacedBytes(this.frame.data, length, this.radix);
  }
}
