/** Modbus RTU frames for reading registers: device, function, data, and a CRC with its low byte first. */

export const READ_HOLDING = 3;
export const READ_INPUT = 4;
export const MAX_REGISTERS = 125;
const EXCEPTION_FLAG = 0x80;
const CRC_BYTES = 2;
export const REQUEST_BYTES = 8;
/** Device, function, length or exception code, and CRC. */
export const REPLY_OVERHEAD_BYTES = 5;
const MAX_FRAME_BYTES = 256;

export interface Request {
  readonly device: number;
  readonly functionCode: number;
  readonly address: number;
  readonly count: number;
}

export interface Reply {
  readonly device: number;
  readonly functionCode: number;
  /** The registers, big-endian, or an exception's code. */
  readonly answer: Buffer | number;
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

function withCrc(...bytes: number[]): Buffer {
  const crc = crc16(Uint8Array.from(bytes));
  return Buffer.from([...bytes, crc, crc >> 8]);
}

export function formatRequest({ device, functionCode, address, count }: Request): Buffer {
  return withCrc(device, functionCode, address >> 8, address, count >> 8, count);
}

export function formatReply({ device, functionCode, answer }: Reply): Buffer {
  if (typeof answer === "number") return withCrc(device, functionCode | EXCEPTION_FLAG, answer);
  return withCrc(device, functionCode, answer.length, ...answer);
}

const isRead = (functionCode: number) => functionCode === READ_HOLDING || functionCode === READ_INPUT;

/** How one kind of frame is known: its length from its first three bytes (0 if it is none), and its meaning. */
export interface FrameForm<Frame> {
  length(functionCode: number, third: number): number;
  read(frame: Buffer): Frame;
}

export const REQUESTS: FrameForm<Request> = {
  length: (functionCode) => (isRead(functionCode) ? REQUEST_BYTES : 0),
  read: (frame) => ({
    device: frame[0],
    functionCode: frame[1],
    address: frame.readUInt16BE(2),
    count: frame.readUInt16BE(4),
  }),
};

export const REPLIES: FrameForm<Reply> = {
  length(functionCode, byteCount) {
    if (isRead(functionCode ^ EXCEPTION_FLAG)) return REPLY_OVERHEAD_BYTES;
    return isRead(functionCode) && byteCount > 0 && byteCount % 2 === 0 ? REPLY_OVERHEAD_BYTES + byteCount : 0;
  },
  read: (frame) => ({
    device: frame[0],
    functionCode: frame[1] & ~EXCEPTION_FLAG,
    answer: frame[1] & EXCEPTION_FLAG ? frame[2] : frame.subarray(3, -CRC_BYTES),
  }),
};

/** USB adapters hide the silences between frames, so frames are found by their length and CRC, at any offset. */
export class FrameFinder<Frame> {
  private kept = Buffer.alloc(0);

  constructor(
    private readonly form: FrameForm<Frame>,
    private readonly onFrame: (frame: Frame) => void,
  ) {}

  /** The bytes that have come since the last frame. */
  get strayBytes(): number {
    return this.kept.length;
  }

  push(chunk: Buffer): void {
    let bytes = Buffer.concat([this.kept, chunk]);
    for (let at = 0; at + REPLY_OVERHEAD_BYTES <= bytes.length; at++) {
      const end = at + this.form.length(bytes[at + 1], bytes[at + 2]);
      if (end === at || end > bytes.length || crc16(bytes.subarray(at, end)) !== 0) continue;
      this.onFrame(this.form.read(bytes.subarray(at, end)));
      bytes = bytes.subarray(end);
      at = -1;
    }
    this.kept = bytes.subarray(-MAX_FRAME_BYTES);
  }

  clear(): void {
    this.kept = Buffer.alloc(0);
  }
}
