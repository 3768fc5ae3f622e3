/** The two envelopes of a Modbus message: RTU's CRC after it, and TCP's header before it. */
import { type MessageForm, REPLY_HEAD_BYTES } from "./pdu.ts";

const MAX_FRAME_BYTES = 260;

export interface Framing {
  /** The bytes before the message, and after it. */
  readonly head: number;
  readonly tail: number;
  /** Only TCP has room for the `transaction`, which a reply repeats. */
  wrap(message: Buffer, transaction?: number): Buffer;
  isSound(frame: Buffer): boolean;
}

/** Zero over a frame that ends in its own CRC. */
function crc16(bytes: Uint8Array): number {
  let crc = 0xffff;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >> 1) ^ 0xa001 : crc >> 1;
  }
  return crc;
}

export const RTU: Framing = {
  head: 0,
  tail: 2,
  wrap(message) {
    const crc = crc16(message);
    return Buffer.of(...message, crc, crc >> 8);
  },
  isSound: (frame) => crc16(frame) === 0,
};

/** The transaction, a protocol number of 0, and the message's length. */
export const TCP: Framing = {
  head: 6,
  tail: 0,
  wrap: (message, transaction = 0) => Buffer.of(transaction >> 8, transaction, 0, 0, 0, message.length, ...message),
  isSound: (frame) => frame.readUInt32BE(2) === frame.length - TCP.head,
};

export const transactionOf = (frame: Buffer) => frame.readUInt16BE(0);

/** USB adapters hide the silences between frames, so frames are found by their length and envelope, at any offset. */
export class FrameFinder<Message> {
  private kept = Buffer.alloc(0);

  constructor(
    private readonly framing: Framing,
    private readonly form: MessageForm<Message>,
    private readonly onFrame: (message: Message, frame: Buffer) => void,
  ) {}

  /** The bytes that have come since the last frame. */
  get strayBytes(): number {
    return this.kept.length;
  }

  push(chunk: Buffer): void {
    const { framing, form } = this;
    const { head, tail } = framing;
    let bytes = Buffer.concat([this.kept, chunk]);
    for (let at = 0; at + head + REPLY_HEAD_BYTES + tail <= bytes.length; at++) {
      const length = form.length(bytes[at + head + 1], bytes[at + head + 2]);
      const end = at + head + length + tail;
      if (length === 0 || end > bytes.length || !framing.isSound(bytes.subarray(at, end))) continue;
      this.onFrame(form.read(bytes.subarray(at + head, end - tail)), bytes.subarray(at, end));
      bytes = bytes.subarray(end);
      at = -1;
    }
    this.kept = bytes.subarray(-MAX_FRAME_BYTES);
  }

  holds(bytes: Buffer): boolean {
    return this.kept.includes(bytes);
  }

  clear(): void {
    this.kept = Buffer.alloc(0);
  }
}
