/**
 * The block of frames being stepped. Each record runs over all of a block's rows before the next one starts, which
 * keeps its parameters and state in registers. A single step is a block of one row; none is empty.
 */
import { Field, Header, VECTOR_BYTES } from "./layout";

/** Where the host puts the file. Static data lies below it. */
export const FILE: u32 = 16384;

/** From a row's first rail to its second. While it is 0, nothing is unknown and one rail serves as both. */
export let railGap: u32 = 0;
/** Whether any record's state, after this block, depends on a missing reading. */
export let unsettled = false;

export function header(field: Header): u32 {
  return load<u32>(FILE + field);
}

export function rowBytes(): u32 {
  return header(Header.RowBytes);
}

/** A record's op and length, which begin it. */
export function kindOf(record: u32): u64 {
  return load<u64>(record, Field.Op);
}

export function beginBlock(inDoubt: bool): void {
  railGap = inDoubt ? header(Header.RailBytes) : 0;
  unsettled = false;
}

/** Opens the second rail in mid-block. All that was computed so far is known, so it starts as a copy. */
export function beginDoubt(rows: u32, end: u32): void {
  if (railGap) return;
  railGap = header(Header.RailBytes);
  for (let row = rows; row < end; row += rowBytes()) {
    for (let at = row; at < row + railGap; at += VECTOR_BYTES) v128.store(at + railGap, v128.load(at));
  }
}

export function markUnsettled(): void {
  unsettled = true;
}

/** Writes a result that has a byte to itself. */
export function storeTruth(at: u32, gap: u32, surely: bool, possibly: bool): void {
  if (gap) store<u8>(at + gap, possibly);
  store<u8>(at, surely);
}
