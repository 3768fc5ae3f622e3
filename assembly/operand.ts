/** Gathering sixteen literals from a rail into the lanes of one vector. */
import { railGap } from "./block";
import { OperandField } from "./layout";

/** Each lane's byte, from anywhere in the rail. Small pools never need this: a swizzle reaches all of theirs. */
function pickScattered(operand: u32, rail: u32): v128 {
  let low = v128.load8_splat(rail + load<u16>(operand, 0));
  let high = v128.load8_splat(rail + load<u16>(operand, 16));
  low = v128.load8_lane(rail + load<u16>(operand, 2), low, 1);
  low = v128.load8_lane(rail + load<u16>(operand, 4), low, 2);
  low = v128.load8_lane(rail + load<u16>(operand, 6), low, 3);
  low = v128.load8_lane(rail + load<u16>(operand, 8), low, 4);
  low = v128.load8_lane(rail + load<u16>(operand, 10), low, 5);
  low = v128.load8_lane(rail + load<u16>(operand, 12), low, 6);
  low = v128.load8_lane(rail + load<u16>(operand, 14), low, 7);
  high = v128.load8_lane(rail + load<u16>(operand, 18), high, 9);
  high = v128.load8_lane(rail + load<u16>(operand, 20), high, 10);
  high = v128.load8_lane(rail + load<u16>(operand, 22), high, 11);
  high = v128.load8_lane(rail + load<u16>(operand, 24), high, 12);
  high = v128.load8_lane(rail + load<u16>(operand, 26), high, 13);
  high = v128.load8_lane(rail + load<u16>(operand, 28), high, 14);
  high = v128.load8_lane(rail + load<u16>(operand, 30), high, 15);
  return v128.shuffle<u64>(low, high, 0, 3);
}

export function windowOf(operand: u32): i32 {
  return load<i32>(operand, OperandField.Window);
}

/** One of an operand's vectors, for `gatherBy`. Only a windowed operand's are worth a register. */
export function held(operand: u32, field: OperandField, windowed: bool): v128 {
  return windowed ? v128.load(operand + field) : i8x16.splat(0);
}

function decide(picked: v128, masks: v128, expected: v128): v128 {
  return i8x16.eq(v128.and(picked, masks), expected);
}

/**
 * 255 in the lanes that are true on one rail. A literal is unknown just where the two rails differ on it.
 * `windowed` promises a window, and saves the test.
 */
export function gather(operand: u32, rail: u32, windowed: bool): v128 {
  const window = windowOf(operand);
  const picked =
    windowed || window >= 0
      ? i8x16.swizzle(v128.load(rail + window), v128.load(operand, OperandField.Picks))
      : pickScattered(operand, rail);
  return decide(picked, v128.load(operand, OperandField.Masks), v128.load(operand, OperandField.Expected));
}

/** `gather`, for a loop that keeps the fields of a windowed operand in registers. */
export function gatherBy(
  operand: u32,
  rail: u32,
  windowed: bool,
  window: i32,
  picks: v128,
  masks: v128,
  expected: v128,
): v128 {
  if (!windowed) return inline.always(gather(operand, rail, false));
  return decide(i8x16.swizzle(v128.load(rail + window), picks), masks, expected);
}

/** Like `gather`, but an unknown lane takes its value from `guess`. */
function gatherInDoubt(operand: u32, row: u32, guess: v128): v128 {
  const surely = inline.always(gather(operand, row, false));
  return v128.bitselect(guess, surely, v128.xor(surely, inline.always(gather(operand, row + railGap, false))));
}

export function gatherOrGuess(operand: u32, row: u32, inDoubt: bool, guess: v128): v128 {
  return inDoubt ? gatherInDoubt(operand, row, guess) : inline.always(gather(operand, row, false));
}

/** A bit for each lane that is surely true, and above those sixteen, for each that is unknown. */
export function gatherBits(operand: u32, row: u32, gap: u32, windowed: bool): u32 {
  const first = i8x16.bitmask(inline.always(gather(operand, row, windowed)));
  if (!gap) return first;
  const second = i8x16.bitmask(gather(operand, row + gap, false));
  return (first & second) | ((first ^ second) << 16);
}
