/** Saved CAN traffic, in any mixture of the forms that loggers write. */
import { CanFrame, type FrameReceiver, type Outcome } from "../can/frame.ts";
import type { Message } from "../can/signal.ts";
import type { LineReader } from "../links/splitter.ts";
import { AscLines } from "./asc.ts";
import { CandumpLines } from "./candump.ts";
import { CsvLines } from "./csv.ts";
import { MarineLines } from "./marine.ts";
import { LineScanner } from "./scanner.ts";
import { TrcLines } from "./trc.ts";

const REMARK = /^(#|\/\/|date |(no )?internal events|(begin|end) triggerblock|interface = |sep=.$|$)/i;

export interface LogContext {
  messageNamed(name: string): Message | undefined;
  /** The times are not what they seem. */
  doubtTimes(reason: string): void;
}

/** Reads the scanner's line, which `words` views too, into the frame. Undefined if the line is of another kind. */
interface Form {
  read(words: DataView): Outcome | undefined;
}

export class LogReader implements LineReader {
  private readonly frame = new CanFrame();
  private readonly scanner = new LineScanner();
  private readonly asc: AscLines;
  private readonly candump: CandumpLines;
  /** The one that read the last frame is first. */
  private forms: readonly Form[];

  constructor(
    private readonly receiver: FrameReceiver,
    context: LogContext,
  ) {
    const { scanner, frame } = this;
    this.asc = new AscLines(scanner, frame, context.messageNamed);
    this.candump = new CandumpLines(scanner, frame, context.doubtTimes);
    this.forms = [
      this.asc,
      this.candump,
      ...[TrcLines, MarineLines, CsvLines].map((Lines) => new Lines(scanner, frame)),
    ];
  }

  drop(reason: string): void {
    this.receiver.drop(reason);
  }

  line(bytes: Buffer, start: number, end: number, words: DataView): void {
    this.scanner.begin(bytes, start, end);
    const usual = this.forms[0].read(words);
    const outcome = usual === true || this.readOther(usual, words);
    if (outcome === true) this.receiver.frame(this.frame);
    else if (outcome) this.drop(outcome);
  }

  end(): void {
    this.candump.end();
  }

  /** `verdict` is that of the usual form. */
  private readOther(verdict: Outcome | undefined, words: DataView): Outcome {
    const { scanner, forms } = this;
    for (const form of forms.slice(1)) {
      scanner.rewind();
      const outcome = form.read(words);
      verdict ??= outcome;
      if (outcome !== true) continue;
      this.forms = [form, ...forms.filter((other) => other !== form)];
      return true;
    }
    scanner.rewind();
    const text = scanner.rest();
    const lost = /^DROPCOUNT: dropped (\d+)/.exec(text);
    if (lost) this.receiver.drop("overrun", Number(lost[1]));
    return lost || this.asc.readBase(text) || REMARK.test(text) ? false : (verdict ?? "garbled");
  }
}
