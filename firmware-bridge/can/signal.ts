/** Where a signal's bits lie in a message, and what they mean. */
import type { InputError } from "../../core/input-error.ts";
import type { Offer, Quality } from "../source/source.ts";

export interface BitField {
  /** Bit n is bit n % 8 of byte n >> 3. This is the lowest bit if little-endian, and the highest if big-endian. */
  readonly start: number;
  readonly length: number;
  readonly bigEndian: boolean;
  readonly kind: "unsigned" | "signed" | "float";
}

export interface CanSignal extends Offer, BitField {
  readonly scale: number;
  readonly offset: number;
  /** A multiplexed signal exists only while its selector exists and is in one of these ranges. */
  readonly selector?: { readonly signal: CanSignal; readonly ranges: readonly (readonly [number, number])[] };
  /** Why it cannot be trusted. Raised only if the signal is wanted. */
  readonly flaw?: InputError;
  /** It shares bits with another signal. It can still be read and shown, but nothing should rest on it. */
  readonly overlap?: InputError;
}

export type Family = "plain" | "j1939" | "nmea2000";

export interface Message {
  readonly name: string;
  readonly id: number;
  readonly extended: boolean;
  readonly length: number;
  readonly family: Family;
  readonly signals: readonly CanSignal[];
}

/** The bytes that a field touches, and how far its lowest bit is from the lowest of theirs. */
export function spanOf({ start, length, bigEndian }: BitField): { first: number; last: number; shift: number } {
  const first = start >> 3;
  if (!bigEndian) return { first, last: (start + length - 1) >> 3, shift: start & 7 };
  const lowestFromLeft = first * 8 + (7 - (start & 7)) + length - 1;
  return { first, last: lowestFromLeft >> 3, shift: 7 - (lowestFromLeft & 7) };
}

/** The numbers of a field's bits, from its lowest. */
export function bitsOf(field: BitField): number[] {
  const { first, last, shift } = spanOf(field);
  return Array.from({ length: field.length }, (_, index) => {
    const bit = shift + index;
    return (field.bigEndian ? last - (bit >> 3) : first + (bit >> 3)) * 8 + (bit & 7);
  });
}

const scratch = new DataView(new ArrayBuffer(8));

/** A field's raw value. Integers beyond 2^53 are rounded to the nearest double. */
export class FieldReader {
  /** The message must be longer than this. */
  readonly lastByte: number;
  private readonly highByte: number;
  private readonly step: number;
  private readonly byteCount: number;
  private readonly shift: number;
  private readonly length: number;
  private readonly kind: BitField["kind"];

  constructor(field: BitField) {
    const { first, last, shift } = spanOf(field);
    this.lastByte = last;
    this.highByte = field.bigEndian ? first : last;
    this.step = field.bigEndian ? 1 : -1;
    this.byteCount = last - first + 1;
    this.shift = shift;
    this.length = field.length;
    this.kind = field.kind;
  }

  read(data: Uint8Array): number {
    if (this.byteCount > 4) return this.readWide(data);
    let word = 0;
    for (let left = this.byteCount, at = this.highByte; left > 0; left--, at += this.step)
      word = (word << 8) | data[at];
    const spare = 32 - this.length;
    word <<= spare - this.shift;
    if (this.kind !== "float") return this.kind === "signed" ? word >> spare : word >>> spare;
    scratch.setInt32(0, word);
    return scratch.getFloat32(0);
  }

  private readWide(data: Uint8Array): number {
    let word = 0n;
    for (let index = 0; index < this.byteCount; index++) {
      word = (word << 8n) | BigInt(data[this.highByte + index * this.step]);
    }
    const bits = BigInt.asUintN(this.length, word >> BigInt(this.shift));
    if (this.kind !== "float") return Number(this.kind === "signed" ? BigInt.asIntN(this.length, bits) : bits);
    scratch.setBigUint64(0, bits);
    return this.length === 64 ? scratch.getFloat64(0) : scratch.getFloat32(4);
  }
}

/** The inverse of `FieldReader`, for a raw value that fits. */
export function writeField(data: Uint8Array, field: BitField, raw: number): void {
  let bits: bigint;
  if (field.kind === "float") {
    if (field.length === 32) scratch.setFloat32(4, raw);
    else scratch.setFloat64(0, raw);
    bits = scratch.getBigUint64(0);
  } else bits = BigInt(raw);
  for (const bit of bitsOf(field)) {
    data[bit >> 3] = (data[bit >> 3] & ~(1 << (bit & 7))) | (Number(bits & 1n) << (bit & 7));
    bits >>= 1n;
  }
}

/** The raw values from which a field says that it is in error, or not available. Infinity where it cannot. */
export interface SpecialCodes {
  readonly errorFrom: number;
  readonly absentFrom: number;
}

export function specialCodes({ length, kind }: BitField, family: Family): SpecialCodes {
  const count = 2 ** (kind === "signed" ? length - 1 : length);
  if (kind !== "float" && family === "nmea2000" && length > 1) {
    return { errorFrom: count - (length >= 8 ? 3 : length >= 4 ? 2 : 1), absentFrom: count - 1 };
  }
  if (kind === "unsigned" && family === "j1939") {
    // The top byte decides: FB to FD are reserved, FE is an error and FF is not available.
    if (length >= 8) return { errorFrom: (count / 256) * 0xfb, absentFrom: (count / 256) * 0xff };
    if (length === 2 || length === 4) return { errorFrom: count - 2, absentFrom: count - 1 };
  }
  return { errorFrom: Number.POSITIVE_INFINITY, absentFrom: Number.POSITIVE_INFINITY };
}

const NO_READING_LABEL = /error|fault|fail|invalid|avail|reserved|not ?used|don.?t care|no action|^s?n\/?a$/i;

/** Reads one signal of one message. */
export class SignalReader {
  readonly field: FieldReader;
  private readonly selector: SignalReader | undefined;
  private readonly errorFrom: number;
  private readonly absentFrom: number;

  constructor(
    readonly signal: CanSignal,
    family: Family,
  ) {
    this.field = new FieldReader(signal);
    this.selector = signal.selector && new SignalReader(signal.selector.signal, family);
    ({ errorFrom: this.errorFrom, absentFrom: this.absentFrom } = specialCodes(signal, family));
  }

  isSelected(data: Uint8Array, length: number): boolean {
    const { selector } = this;
    if (!selector) return true;
    if (selector.field.lastByte >= length || !selector.isSelected(data, length)) return false;
    const chosen = selector.field.read(data);
    return this.signal.selector?.ranges.some(([low, high]) => chosen >= low && chosen <= high) ?? false;
  }

  /** Whether the message says anything of it, if only that the sensor has failed. */
  isAvailable(data: Uint8Array, length: number): boolean {
    return this.field.lastByte < length && this.quality(this.field.read(data)) !== "na";
  }

  quality(raw: number): Quality {
    if (raw < this.errorFrom && raw > Number.NEGATIVE_INFINITY) return "ok";
    // A small field may use all its codes for states, and its value table then says so.
    const label = this.signal.labels?.get(this.scaled(raw));
    if (label !== undefined && !NO_READING_LABEL.test(label)) return "ok";
    return raw < this.absentFrom ? "error" : "na";
  }

  scaled(raw: number): number {
    return raw * this.signal.scale + this.signal.offset;
  }
}
