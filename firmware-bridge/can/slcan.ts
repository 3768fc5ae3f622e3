/** SLCAN, the text that Lawicel and CANable adapters speak over a serial port. */
import { formatHex, readHex } from "../../core/hex.ts";
import { InputError } from "../../core/input-error.ts";
import { pause } from "../links/link.ts";
import type { LineReader } from "../links/splitter.ts";
import type { Source } from "../source/source.ts";
import { CanFrame, FD_LENGTHS, type FrameReceiver, type OutgoingFrame } from "./frame.ts";

const BELL = 0x07;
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
  return /^(e\d|s[wpb]\d)/.test(record) ? "bus-error" : "unknown-record";
}

export class SlcanReader implements LineReader {
  private readonly frame = new CanFrame();
  private lastStamp = 0;
  private wrappedMs = 0;

  constructor(private readonly receiver: FrameReceiver) {}

  drop(reason: string): void {
    this.receiver.drop(reason);
  }

  line(bytes: Buffer, start: number, end: number, words: DataView): void {
    const type = FRAME_TYPES[bytes[start]];
    if (!type) this.drop(describeOther(bytes.toString("latin1", start, end)));
    else if (this.read(words, start, end, type.extended, type.maxLengthCode)) this.receiver.frame(this.frame);
    else this.drop("garbled");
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

/** Time for an adapter to refuse a command. */
const ANSWER_MS = 100;

/** Opens an adapter to listen only. These commands are all that the host ever sends it. */
export class SlcanAdapter {
  private readonly isCanable: boolean;
  private readonly setBitrate: string;
  private refused = false;

  constructor({ adapter, bitrate = 250_000 }: Source) {
    this.isCanable = adapter === "canable";
    const bitrates = [10, 20, 50, 100, 125, 250, 500, this.isCanable ? 750 : 800, 1000].map((kilo) => kilo * 1000);
    if (!bitrates.includes(bitrate)) throw new InputError(`bitrate must be one of ${bitrates.join(", ")}`);
    this.setBitrate = `S${bitrates.indexOf(bitrate)}\r`;
  }

  /** BEL ends a record too, and says that a command was refused. */
  readonly onControl = (byte: number) => {
    this.refused ||= byte === BELL;
    return byte === BELL ? "ends" : "spoils";
  };

  /** Resolves to what went wrong, if anything. */
  async open(send: (bytes: Uint8Array) => void, signal: AbortSignal): Promise<string | undefined> {
    const accepts = async (commands: string) => {
      if (signal.aborted) return false;
      this.refused = false;
      send(Buffer.from(commands));
      return (await pause(ANSWER_MS, signal)) && !this.refused;
    };
    // Closing a channel that is closed is refused, which does no harm.
    await accepts("C\r");
    // `O` makes a Lawicel adapter acknowledge frames. Such an adapter refuses `M1`, and so is never sent it.
    const opened = this.isCanable
      ? (await accepts(`${this.setBitrate}M1\r`)) && (await accepts("O\r"))
      : await accepts(`${this.setBitrate}L\r`);
    if (opened || signal.aborted) return undefined;
    return `the adapter refused to open listen-only; is it a ${this.isCanable ? "lawicel" : "canable"} adapter?`;
  }
}
