/** Saved CAN traffic: candump's log and screen forms, Vector ASC, and canboat's plain form, in any mixture. */

import { CanFrame, type FrameReceiver, MAX_FRAME_BYTES, type Outcome } from "../can/frame.ts";
import { identifier } from "../can/j1939.ts";
import type { LineReader } from "../links/splitter.ts";
import { AscLines } from "./asc.ts";
import { CandumpLines, parseLogTime } from "./candump.ts";
import { PlainLogLines } from "./plain-log.ts";
import { LineScanner } from "./scanner.ts";

const CANBOAT = /^(?<time>[\dT:.Z-]+),(?<fields>\d,\d+,\d+,\d+,\d+)(?<data>(?:,[\da-f]{2})*)$/i;
const REMARK = /^(#|\/\/|date |(no )?internal events|(begin|end) triggerblock|interface = |$)/i;

export class LogReader implements LineReader {
  private readonly frame = new CanFrame();
  private readonly plain = new PlainLogLines(this.frame);
  private readonly scanner = new LineScanner();
  private readonly asc = new AscLines(this.scanner, this.frame);
  private readonly candump: CandumpLines;

  constructor(
    private readonly receiver: FrameReceiver,
    onGaps: () => void,
  ) {
    this.candump = new CandumpLines(this.scanner, this.frame, onGaps);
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
    const event = this.asc.read();
    if (event !== undefined) return event;
    scanner.rewind();
    const outcome = this.candump.read();
    if (outcome) return outcome;
    scanner.rewind();
    const text = scanner.rest();
    const canboat = CANBOAT.exec(text)?.groups;
    if (canboat) return this.readCanboat(canboat);
    const lost = /^DROPCOUNT: dropped (\d+)/.exec(text);
    if (lost) this.receiver.drop("overrun", Number(lost[1]));
    return lost || this.asc.readBase(text) || REMARK.test(text) ? false : "garbled";
  }

  private readCanboat({ time, fields, data }: Record<string, string>): Outcome {
    const { frame } = this;
    const [priority, pgn, source, destination, length] = fields.split(",").map(Number);
    const bytes = Buffer.from(data.replaceAll(",", ""), "hex");
    if (bytes.length !== length || length > MAX_FRAME_BYTES || source > 255 || destination > 255) return "garbled";
    const id = identifier(pgn, source, destination, priority);
    Object.assign(frame, { bus: "", id, extended: true, length, timeMs: parseLogTime(time) }).data.set(bytes);
    return frame.hasValidId() || "garbled";
  }
}
