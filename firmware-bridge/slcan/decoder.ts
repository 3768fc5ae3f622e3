import { CanDecoder } from "../can/decoder.ts";
import type { CanFrame } from "../can/frame.ts";
import type { Framer } from "../frames/framer.ts";
import type { Connection } from "../links/link.ts";
import { LineSplitter } from "../links/splitter.ts";
import { SlcanAdapter } from "./adapter.ts";
import { SlcanReader } from "./records.ts";

const MAX_RECORD_BYTES = 1024;

export class SlcanDecoder extends CanDecoder {
  protected readonly splitter: LineSplitter;
  protected readonly noFrames = "no line is a frame of the protocol slcan (is it candump?)";
  private readonly adapter: SlcanAdapter;

  constructor(framer: Framer) {
    super(framer);
    const adapter = new SlcanAdapter(framer.source);
    const reader = new SlcanReader(this, (record) => adapter.takeAnswer(record));
    this.adapter = adapter;
    this.splitter = new LineSplitter(reader, MAX_RECORD_BYTES, adapter.onControl);
  }

  connect(connection: Connection): Promise<void> {
    return this.adapter.open(connection);
  }

  override frame(frame: CanFrame): void {
    this.adapter.noticeFrame();
    super.frame(frame);
  }
}
