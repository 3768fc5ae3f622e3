/** A line may end in `*` and two hex digits: the XOR of all its bytes before the `*`, as in NMEA 0183. */
import { formatHex, readHexPair } from "../../core/hex.ts";

const STAR = 0x2a;
export const CHECKSUM_BYTES = 3;

function xor(bytes: Uint8Array, start: number, end: number): number {
  let sum = 0;
  for (let at = start; at < end; at++) sum ^= bytes[at];
  return sum;
}

/** Undefined if the line has none. */
export function checksumMatches(bytes: Uint8Array, start: number, end: number): boolean | undefined {
  const starAt = end - CHECKSUM_BYTES;
  const stated = starAt > start && bytes[starAt] === STAR ? readHexPair(bytes[starAt + 1], bytes[starAt + 2]) : -1;
  return stated < 0 ? undefined : stated === xor(bytes, start, starAt);
}

export function withChecksum(line: string): string {
  const bytes = Buffer.from(line);
  return `${line}*${formatHex(xor(bytes, 0, bytes.length), 2)}`;
}
