/** Modbus requests to read, and their replies, without the framing of a serial line or of TCP. */

/** The function that reads each table. There is no other, so the host cannot write. */
export const TABLES = { holding: 3, input: 4, coil: 1, discrete: 2 } as const;
const EXCEPTION_FLAG = 0x80;
const MAX_REGISTERS = 125;
const MAX_BITS = 2000;
/** Device, function, address and count. */
export const REQUEST_BYTES = 6;
/** Device, function, and length or exception code. */
export const REPLY_HEAD_BYTES = 3;

export interface Request {
  readonly device: number;
  readonly functionCode: number;
  readonly address: number;
  readonly count: number;
}

export interface Reply {
  readonly device: number;
  readonly functionCode: number;
  /** Registers, big-endian; bits, from the lowest of the first byte; or an exception's code. */
  readonly answer: Buffer | number;
}

const isRead = (functionCode: number) => functionCode >= TABLES.coil && functionCode <= TABLES.input;

export const holdsBits = (functionCode: number) => functionCode === TABLES.coil || functionCode === TABLES.discrete;

export const mostInRequest = (functionCode: number) => (holdsBits(functionCode) ? MAX_BITS : MAX_REGISTERS);

export function answerBytes({ functionCode, count }: Request): number {
  return holdsBits(functionCode) ? Math.ceil(count / 8) : 2 * count;
}

/** Whether the reply can be to this request. */
export function fits({ device, functionCode, answer }: Reply, request: Request): boolean {
  const sizeFits = typeof answer === "number" || answer.length === answerBytes(request);
  return device === request.device && functionCode === request.functionCode && sizeFits;
}

/** One kind of message, from its device's number on. */
export interface MessageForm<Message> {
  /** By its second and third bytes; 0 if it is not of this kind. */
  length(functionCode: number, third: number): number;
  read(bytes: Buffer): Message;
  write(message: Message): Buffer;
}

export const REQUESTS: MessageForm<Request> = {
  length: (functionCode) => (isRead(functionCode) ? REQUEST_BYTES : 0),
  read: (bytes) => ({
    device: bytes[0],
    functionCode: bytes[1],
    address: bytes.readUInt16BE(2),
    count: bytes.readUInt16BE(4),
  }),
  write: ({ device, functionCode, address, count }) =>
    Buffer.of(device, functionCode, address >> 8, address, count >> 8, count),
};

export const REPLIES: MessageForm<Reply> = {
  length(functionCode, byteCount) {
    if (isRead(functionCode ^ EXCEPTION_FLAG)) return REPLY_HEAD_BYTES;
    const isWhole = byteCount > 0 && (holdsBits(functionCode) || byteCount % 2 === 0);
    return isRead(functionCode) && isWhole ? REPLY_HEAD_BYTES + byteCount : 0;
  },
  read: (bytes) => ({
    device: bytes[0],
    functionCode: bytes[1] & ~EXCEPTION_FLAG,
    answer: bytes[1] & EXCEPTION_FLAG ? bytes[2] : bytes.subarray(REPLY_HEAD_BYTES),
  }),
  write: ({ device, functionCode, answer }) =>
    typeof answer === "number"
      ? Buffer.of(device, functionCode | EXCEPTION_FLAG, answer)
      : Buffer.of(device, functionCode, answer.length, ...answer),
};
