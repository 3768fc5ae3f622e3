/** Saved CAN traffic, in any mixture of the forms that loggers write. */
import { CanFrame, type FrameReceiver, type Outcome } from "../can/frame.ts";
import type { Message } from "../can/signal.ts";
import type { LineReader } from "../links/splitter.ts";
import { AscLines } from "./asc.ts";
import { CandumpLines } from "./candump.ts";
import { CsvLines } from "./csv.ts";
import { MarineLines } from "./marine.ts";
import { PlainLogLines } from "./plain-log.ts";
import { LineScanner } from "./scanner.ts";
import { TrcLines } from "./trc.ts";

const REMARK = /^(#|\/\/|date |(no )?internal events|(begin|end) triggerblock|interface = |sep=.$|$)/i;

export interface LogContext {
  messageNamed(name: string): Message | undefined;
  /** The times are not what they seem. */
  doubtTimes(reason: string): void;
}

export class LogReader implements LineReader {
  private readonly frame = new CanFrame();
  private readonly plain = new PlainLogLines(this.frame);
  private readonly scanner = new LineScanner();
  private readonly asc: AscLines;
  private readonly candump: CandumpLines;
  private readonly textForms = [new TrcLines(this.frame), new MarineLines(this.frame), new CsvLines(this.frame)];
  /** The one of those that read the last line, and so is asked first. */
  private lastForm: (typeof this.textForms)[number] | undefined;

  constructor(
    private readonly receiver: FrameReceiver,
    context: LogContext,
  ) {
    this.asc = new AscLines(this.scanner, this.frame, context.messageNamed);
    this.candump = new CandumpLines(this.scanner, this.frame, context.doubtTimes);
  }

  drop(reason: string): void {
    this.receiver.drop(reason);
  }

  line(bytes: Buffer, start: number, end: number, words: DataView): void {
    const outcome = this.plain.read(bytes, start, end, words) || this.read(bytes, start, end);
    if (outcome === true) this.receiver.frame(this.frame);
    else if (outcome) this.drop(outcome);
  }

  end(): void {
    this.candump.end();
  }

  private read(bytes: Buffer, start: number, end: number): Outcome {
    const { scanner } = this;
    scanner.begin(bytes, start, end);
    if (this.lastForm?.read(scanner.rest()) === true) return true;
    // Any line that starts with a time may be an event of ASC, if only one of no interest.
    const event = this.asc.read();
    if (event) return event;
    scanner.rewind();
    const outcome = this.candump.read();
    if (outcome) return outcome;
    scanner.rewind();
    return this.readText(scanner.rest()) ?? event ?? "garbled";
  }

  private readText(text: string): Outcome | undefined {
    const lost = /^DROPCOUNT: dropped (\d+)/.exec(text);
    if (lost) this.receiver.drop("overrun", Number(lost[1]));
    if (lost || this.asc.readBase(text) || REMARK.test(text)) return false;
    for (const form of this.textForms) {
      const outcome = form.read(text);
      if (outcome === true) this.lastForm = form;
      if (outcome !== undefined) return outcome;
    }
    return undefined;
  }
}
