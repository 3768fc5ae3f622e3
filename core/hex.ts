/** Each byte's value as a hex digit, or -1. */
const DIGITS = Int8Array.from({ length: 256 }, (_, byte) =>
  "0123456789abcdef".indexOf(String.fromCharCode(byte).toLowerCase()),
);

export function readHexDigit(byte: number): number {
  return DIGITS[byte];
}

/** Negative unless both bytes are hex digits. */
export function readHexPair(first: number, second: number): number {
  return (DIGITS[first] << 4) | DIGITS[second];
}

/** The same for two bytes that are read at once, the first being the low one. */
const PAIRS = new Int16Array(0x10000).fill(-1);
const ALPHABET = [...DIGITS.keys()].filter((byte) => DIGITS[byte] >= 0);
for (const first of ALPHABET) {
  for (const second of ALPHABET) PAIRS[first | (second << 8)] = readHexPair(first, second);
}

/** Fills the first `count` bytes of `target` from pairs of hex digits. False if there is anything else. */
export function readHexBytes(words: DataView, start: number, count: number, target: Uint8Array): boolean {
  let faults = 0;
  for (let index = 0; index < count; index++) {
    const byte = PAIRS[words.getUint16((start + 2 * index) | 0, true)];
    faults |= byte;
    target[index] = byte;
  }
  return faults >= 0;
}

/** Up to eight hex digits as a number; -1 if there is anything else. */
export function readHex(words: DataView, start: number, end: number): number {
  const odd = (end - start) & 1;
  let value = odd ? DIGITS[words.getUint8(start)] : 0;
  let faults = value;
  for (let at = start + odd; at < end; at = (at + 2) | 0) {
    const byte = PAIRS[words.getUint16(at, true)];
    faults |= byte;
    value = (value << 8) | byte;
  }
  return faults < 0 ? -1 : value >>> 0;
}

export function formatHex(value: number, digits: number): string {
  return value.toString(16).toUpperCase().padStart(digits, "0");
}
