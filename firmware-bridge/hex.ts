/** Each byte's value as a hex digit, or -1. */
const DIGITS = Int8Array.from({ length: 256 }, (_, byte) =>
  "0123456789abcdef".indexOf(String.fromCharCode(byte).toLowerCase()),
);

/** Fills the first `count` bytes of `target` from pairs of hex digits. False if there is anything else. */
export function readHexBytes(bytes: Uint8Array, start: number, count: number, target: Uint8Array): boolean {
  let faults = 0;
  for (let index = 0, at = start; index < count; index++, at += 2) {
    const byte = (DIGITS[bytes[at]] << 4) | DIGITS[bytes[at + 1]];
    faults |= byte;
    target[index] = byte;
  }
  return faults >= 0;
}

/** Up to eight hex digits as a number; -1 if there is anything else. */
export function readHex(bytes: Uint8Array, start: number, end: number): number {
  let value = 0;
  let faults = 0;
  for (let at = start; at < end; at++) {
    const digit = DIGITS[bytes[at]];
    faults |= digit;
    value = (value << 4) | digit;
  }
  return faults < 0 ? -1 : value >>> 0;
}

export function formatHex(value: number, digits: number): string {
  return value.toString(16).toUpperCase().padStart(digits, "0");
}
