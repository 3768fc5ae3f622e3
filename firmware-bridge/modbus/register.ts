/** One value held in Modbus registers. */
import type { Offer } from "../source/source.ts";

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

/** The raw value of the register that starts at `bytes[at]`. */
export function readRegister(register: Register, bytes: Buffer, at: number): number {
  const own = Buffer.from(bytes.subarray(at, at + 2 * sizeOf(register)));
  return reorder(own, register.order)[`get${TYPES[register.type][1]}`](0);
}

export function writeRegister(register: Register, raw: number): Buffer {
  const bytes = Buffer.alloc(2 * sizeOf(register));
  reorder(bytes, "ABCD")[`set${TYPES[register.type][1]}`](0, raw);
  reorder(bytes, register.order);
  return bytes;
}

/** What an integer register makes of a number: manuals write a signed register's fault code as 0x8000 or as -32768. */
export function asStored(register: Register, raw: number): number {
  return readRegister(register, writeRegister(register, raw), 0);
}
