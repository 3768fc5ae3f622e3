/** The tables of a future formula's deterministic automaton, which reads classes of letters. */
import { DfaField } from "./layout";
import { gatherBits } from "./operand";

export function stateCountOf(record: u32): u32 {
  return load<u32>(record, DfaField.StateCount);
}

export function letterCount(record: u32): u32 {
  return 1 << load<u32>(record, DfaField.InputCount);
}

export function acceptingOf(record: u32): u32 {
  return record + DfaField.Tables + letterCount(record);
}

export function successorsOf(record: u32): u32 {
  return acceptingOf(record) + stateCountOf(record);
}

/** The bits of `gatherBits` that belong to the automaton's inputs. */
export function usedBits(record: u32): u32 {
  return (letterCount(record) - 1) * 0x10001;
}

/** A row's inputs, as `gatherBits` gives them. */
export function letterOf(record: u32, row: u32, gap: u32): u32 {
  return gatherBits(record + DfaField.Inputs, row, gap, false) & usedBits(record);
}

export function classOf(record: u32, letter: u32): u32 {
  return load<u8>(record + (letter & 0xffff), DfaField.Tables);
}
