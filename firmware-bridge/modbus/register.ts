/** One value held in Modbus registers, or in a coil or discrete input. */
import { type BitField, pickBits } from "../source/bit-field.ts";
import type { Offer, Quality } from "../source/source.ts";
import { holdsBits } from "./pdu.ts";

/** Each type's size in registers, and the name of its DataView accessors. */
export const TYPES = {
  uint16: [1, "Uint16"],
  int16: [1, "Int16"],
  uint32: [2, "Uint32"],
  int32: [2, "Int32"],
  float32: [2, "Float32"],
  float64: [4, "Float64"],
} as const;

/** The order of a 32-bit value's bytes on the wire, where A is the highest. */
export const ORDERS = ["ABCD", "CDAB", "BADC", "DCBA"] as const;

export interface Register extends Offer {
  /** Undefined for the source's only engine. */
  readonly engine: string | undefined;
  readonly device: number;
  readonly functionCode: number;
  /** From 0, as on the wire. */
  readonly address: number;
  readonly type: keyof typeof TYPES;
  readonly order: (typeof ORDERS)[number];
  /** Where it is only some bits of what is stored. */
  readonly field?: BitField;
  readonly scale: number;
  readonly offset: number;
  /** Raw values that mean a sensor fault. */
  readonly faultCodes: readonly number[];
}

export function sizeOf({ type }: Register): number {
  return TYPES[type][0];
}

/** Between the wire's order and big-endian, either way. */
function reorder(bytes: Buffer, order: Register["order"]): DataView {
  if (order === "CDAB" || order === "DCBA") bytes.reverse();
  if (order === "CDAB" || order === "BADC") bytes.swap16();
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** What is stored for a register that lies `index` addresses into an answer. */
export function readStored(register: Register, answer: Buffer, index: number): number {
  if (holdsBits(register.functionCode)) return (answer[index >> 3] >> (index & 7)) & 1;
  const own = Buffer.from(answer.subarray(2 * index, 2 * (index + sizeOf(register))));
  return reorder(own, register.order)[`get${TYPES[register.type][1]}`](0);
}

/** The register's own part of what is stored. */
function rawIn({ field }: Register, stored: number): number {
  return field ? pickBits(field, stored) : stored;
}

export function valueIn(register: Register, stored: number): number {
  return rawIn(register, stored) * register.scale + register.offset;
}

/** A fault code that is too large for a field is that of its whole register, as 0xFFFF is for "not fitted". */
export function isFieldCode({ field }: Register, code: number): boolean {
  return field !== undefined && code >= 0 && code < 2 ** field.width;
}

export function qualityOf(register: Register, stored: number): Quality {
  const isShown = (code: number) => code === (isFieldCode(register, code) ? rawIn(register, stored) : stored);
  return register.faultCodes.some(isShown) ? "error" : Number.isFinite(stored) ? "ok" : "na";
}

export function writeRegister(register: Register, raw: number): Buffer {
  const bytes = Buffer.alloc(2 * sizeOf(register));
  reorder(bytes, "ABCD")[`set${TYPES[register.type][1]}`](0, raw);
  reorder(bytes, register.order);
  return bytes;
}

/** What an integer register makes of a number: manuals write a signed register's fault code as 0x8000 or as -32768. */
export function asStored(register: Register, raw: number): number {
  return holdsBits(register.functionCode) ? raw & 1 : readStored(register, writeRegister(register, raw), 0);
}
