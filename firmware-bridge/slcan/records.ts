/** SLCAN, the text that Lawicel and CANable adapters speak over a serial port. */
import { formatHex, readHex } from "../../core/hex.ts";
import { CanFrame, FD_LENGTHS, type FrameReceiver, type OutgoingFrame } from "../can/frame.ts";
import type { LineReader } from "../links/splitter.ts";

const SHORT_TIME_DIGITS = 4;
const LONG_TIME_DIGITS = 8;
const SHORT_TIME_WRAP_MS = 60_000;

const FRAME_TYPES: ({ extended: boolean; maxLengthCode: number } | undefined)[] = [];
for (const [letters, extended, maxLengthCode] of [
  ["t", false, 8],
  ["Tx", true, 8],
  ["db", false, 15],
  ["DB", true, 15],
] as const) {
  for (const letter of letters) FRAME_TYPES[letter.charCodeAt(0)] = { extended, maxLengthCode };
}

function describeOther(record: string): string {
  if (/^(r[\da-f]{3}|R[\da-f]{8})[0-8]/i.test(record)) return "remote-frame";
  return /^(e\d+[a-zA-Z]*|s[wpb]\d+)$/.test(record) ? "bus-error" : "unknown-record";
}

export class SlcanReader implements LineReader {
  private readonly frame = new CanFrame();
  private lastStamp = 0;
  private wrappedMs = 0;

  /** `takeAnswer` gets each record that is no frame, and says whether it was waited for. */
  constructor(
    private readonly receiver: FrameReceiver,
    private readonly takeAnswer = (_record: string) => false,
  ) {}

  drop(reason: string): void {
    this.receiver.drop(reason);
  }

  line(bytes: Buffer, start: number, end: number, words: DataView): void {
    const type = FRAME_TYPES[bytes[start]];
    if (type && this.read(words, start, end, type.extended, type.maxLengthCode)) {
      this.receiver.frame(this.frame);
      return;
    }
    const record = bytes.toString("latin1", start, end);
    const reason = type ? "garbled" : describeOther(record);
    // A firmware's name may start as a frame does.
    if (reason === "remote-frame" || reason === "bus-error" || !this.takeAnswer(record)) this.drop(reason);
  }

  /** There is no checksum, so the exact length and the alphabet are all that can be checked. */
  private read(words: DataView, start: number, end: number, extended: boolean, maxLengthCode: number): boolean {
    const { frame } = this;
    const lengthAt = start + (extended ? 9 : 4);
    const lengthCode = lengthAt < end ? readHex(words, lengthAt, lengthAt + 1) : -1;
    if (lengthCode < 0 || lengthCode > maxLengthCode) return false;
    const length = FD_LENGTHS[lengthCode];
    const timeAt = lengthAt + 1 + 2 * length;
    const timeDigits = end - timeAt;
    if (timeDigits !== 0 && timeDigits !== SHORT_TIME_DIGITS && timeDigits !== LONG_TIME_DIGITS) return false;
    frame.extended = extended;
    frame.id = readHex(words, start + 1, lengthAt);
    const stamp = readHex(words, timeAt, end);
    if (stamp < 0 || (timeDigits === SHORT_TIME_DIGITS && stamp >= SHORT_TIME_WRAP_MS)) return false;
    if (!frame.hasValidId() || !frame.readData(words, lengthAt + 1, length)) return false;
    frame.timeMs = timeDigits === 0 ? Number.NaN : timeDigits === SHORT_TIME_DIGITS ? this.unwrap(stamp) : stamp;
    return true;
  }

  private unwrap(stamp: number): number {
    if (stamp < this.lastStamp) this.wrappedMs += SHORT_TIME_WRAP_MS;
    this.lastStamp = stamp;
    return this.wrappedMs + stamp;
  }
}

export function formatSlcan({ id, extended, data }: OutgoingFrame, timeMs?: number): string {
  const letter = data.length > 8 ? "d" : "t";
  const head = extended ? letter.toUpperCase() + formatHex(id, 8) : letter + formatHex(id, 3);
  const payload = Buffer.from(data).toString("hex").toUpperCase();
  const stamp = timeMs === undefined ? "" : formatHex(Math.floor(timeMs) % SHORT_TIME_WRAP_MS, SHORT_TIME_DIGITS);
  return `${head}${formatHex(FD_LENGTHS.indexOf(data.length), 1)}${payload}${stamp}\r`;
}
