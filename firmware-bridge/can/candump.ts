/** The log form that `candump -L` writes: `(1635188455.020850) can0 18F00E00#821639C4`. This is the fast path. */
import { formatHex, readHex } from "../hex.ts";
import { type CanFrame, FD_LENGTHS, type OutgoingFrame } from "./frame.ts";

const [SPACE, HASH, OPEN, CLOSE, POINT, ZERO] = Buffer.from(" #().0");
/** Milliseconds in one unit of a fraction of a second with this many digits. */
const FRACTION_UNITS = Float64Array.from({ length: 10 }, (_, digits) => 10 ** digits / 1000);

/** True if the line is a data frame in the plain log form. `frame` is spoilt otherwise. */
export function readLogLine(bytes: Buffer, start: number, end: number, frame: CanFrame): boolean {
  if (bytes[start] !== OPEN) return false;
  const busAt = readTime(bytes, start + 1, end, frame);
  if (busAt < 0) return false;
  let at = busAt;
  let sameBus = true;
  for (; at < end && bytes[at] !== SPACE; at++) sameBus &&= bytes[at] === frame.bus.charCodeAt(at - busAt);
  if (at === busAt) return false;
  if (!sameBus || at - busAt !== frame.bus.length) frame.bus = bytes.toString("latin1", busAt, at);
  const idAt = at + 1;
  frame.extended = bytes[idAt + 3] !== HASH;
  const hashAt = idAt + (frame.extended ? 8 : 3);
  const digits = end - hashAt - 1;
  if (digits < 0 || digits > 16 || digits & 1 || bytes[hashAt] !== HASH) return false;
  frame.id = readHex(bytes, idAt, hashAt);
  return frame.hasValidId() && frame.readData(bytes, hashAt + 1, digits >> 1);
}

/** Returns where the interface's name starts, or -1. The sums stay 32-bit integers, for speed. */
function readTime(bytes: Buffer, start: number, end: number, frame: CanFrame): number {
  let at = start;
  let seconds = 0;
  for (let digit = bytes[at] - ZERO; digit >>> 0 <= 9 && at < end; digit = bytes[++at] - ZERO) {
    seconds = (Math.imul(seconds, 10) + digit) | 0;
  }
  const fits = at - start < 10 || (at - start === 10 && bytes[start] < ZERO + 4);
  if (!fits || bytes[at] !== POINT) return -1;
  const fractionAt = ++at;
  let fraction = 0;
  for (let digit = bytes[at] - ZERO; digit >>> 0 <= 9 && at < end; digit = bytes[++at] - ZERO) {
    fraction = (Math.imul(fraction, 10) + digit) | 0;
  }
  if (at - fractionAt >= FRACTION_UNITS.length || bytes[at] !== CLOSE || bytes[at + 1] !== SPACE) return -1;
  frame.timeMs = (seconds >>> 0) * 1000 + fraction / FRACTION_UNITS[at - fractionAt];
  return at + 2;
}

export function formatCandump({ id, extended, data }: OutgoingFrame, timeMs: number, bus = "can0"): string {
  const marker = data.length > FD_LENGTHS[8] ? "##0" : "#";
  const payload = Buffer.from(data).toString("hex").toUpperCase();
  return `(${(timeMs / 1000).toFixed(6)}) ${bus} ${formatHex(id, extended ? 8 : 3)}${marker}${payload}\n`;
}
