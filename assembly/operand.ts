/** Gathering sixteen literals from a rail into the lanes of one vector. */
import { OperandField } from "./layout";

/** Each lane's byte, from anywhere in the rail. Small pools never need this: a swizzle reaches all of theirs. */
function pickScattered(operand: u32, rail: u32): v128 {
  let low = i8x16.splat(0);
  let high = low;
  low = v128.load8_lane(rail + load<u16>(operand, 0), low, 0);
  low = v128.load8_lane(rail + load<u16>(operand, 2), low, 1);
  low = v128.load8_lane(rail + load<u16>(operand, 4), low, 2);
  low = v128.load8_lane(rail + load<u16>(operand, 6), low, 3);
  low = v128.load8_lane(rail + load<u16>(operand, 8), low, 4);
  low = v128.load8_lane(rail + load<u16>(operand, 10), low, 5);
  low = v128.load8_lane(rail + load<u16>(operand, 12), low, 6);
  low = v128.load8_lane(rail + load<u16>(operand, 14), low, 7);
  high = v128.load8_lane(rail + load<u16>(operand, 16), high, 8);
  high = v128.load8_lane(rail + load<u16>(operand, 18), high, 9);
  high = v128.load8_lane(rail + load<u16>(operand, 20), high, 10);
  high = v128.load8_lane(rail + load<u16>(operand, 22), high, 11);
  high = v128.load8_lane(rail + load<u16>(operand, 24), high, 12);
  high = v128.load8_lane(rail + load<u16>(operand, 26), high, 13);
  high = v128.load8_lane(rail + load<u16>(operand, 28), high, 14);
  high = v128.load8_lane(rail + load<u16>(operand, 30), high, 15);
  return v128.or(low, high);
}

export function windowOf(operand: u32): i32 {
  return load<i32>(operand, OperandField.Window);
}

function pickWithin(operand: u32, rail: u32): v128 {
  return i8x16.swizzle(v128.load(rail + windowOf(operand)), v128.load(operand, OperandField.Picks));
}

function pick(operand: u32, rail: u32): v128 {
  return windowOf(operand) < 0 ? pickScattered(operand, rail) : inline.always(pickWithin(operand, rail));
}

function decide(operand: u32, picked: v128): v128 {
  const bits = v128.and(picked, v128.load(operand, OperandField.Masks));
  return i8x16.eq(bits, v128.load(operand, OperandField.Expected));
}

/** 255 in the lanes that are true, where nothing is unknown. `windowed` promises a window, and saves the test. */
export function gather(operand: u32, rail: u32, windowed: bool): v128 {
  const picked = windowed ? inline.always(pickWithin(operand, rail)) : inline.always(pick(operand, rail));
  return inline.always(decide(operand, picked));
}

/**
 * 255 in the lanes that are true on `rail`, or on `otherRail` where `swapped` is set.
 * A negated literal reads the opposite rail, since "surely not p" is "not possibly p".
 */
export function gatherInDoubt(operand: u32, rail: u32, otherRail: u32, swapped: v128): v128 {
  const negated = i8x16.eq(v128.load(operand, OperandField.Expected), i8x16.splat(0));
  const own = inline.always(pick(operand, rail));
  const other = inline.always(pick(operand, otherRail));
  return inline.always(decide(operand, v128.bitselect(other, own, v128.xor(negated, swapped))));
}

/** A bit for each lane that is surely true, and above those sixteen, for each that is unknown. */
export function gatherBits(operand: u32, row: u32, gap: u32, windowed: bool): u32 {
  if (!gap) return i8x16.bitmask(inline.always(gather(operand, row, windowed)));
  const surely = i8x16.bitmask(gatherInDoubt(operand, row, row + gap, i8x16.splat(0)));
  const possibly = i8x16.bitmask(gatherInDoubt(operand, row + gap, row, i8x16.splat(0)));
  return surely | ((possibly & ~surely) << 16);
}
