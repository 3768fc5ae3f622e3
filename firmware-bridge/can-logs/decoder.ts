import { CanDecoder } from "../can/decoder.ts";
import { LineSplitter } from "../links/splitter.ts";
import { LogReader } from "./log.ts";

const MAX_LINE_BYTES = 2048;
const FORMS = "candump, Vector ASC, PEAK TRC, SavvyCAN or CANedge CSV, Yacht Devices RAW, and canboat's plain form";

export class LogDecoder extends CanDecoder {
  private readonly log = new LogReader(this, {
    messageNamed: (name) => this.catalogue.messages.find((message) => message.name === name),
    doubtTimes: (reason) => this.doubtTimes(reason),
  });
  protected readonly splitter = new LineSplitter(this.log, MAX_LINE_BYTES);
  protected readonly noFrames =
    `no line is a CAN frame. The logs that are read: ${FORMS}; SLCAN needs the protocol slcan`;

  override end(): void {
    super.end();
    this.log.end();
  }

  private doubtTimes(reason: string): void {
    const { framer } = this;
    if (framer.periodMs !== undefined && !framer.timedByArrival) framer.refuse(reason);
    else if (!framer.timedByArrival) framer.say(reason);
  }
}
