/**
 * Counts, sixteen to a record. Each goes up with one literal and down with another, which is the first one delayed by
 * the span. In doubt they run on each rail in turn, and the truth lies between the two.
 */
import { toBits } from "./atoms";
import { markUnsettled, railGap, rowBytes } from "./block";
import { COUNTS_BYTES, CountField, Field, VECTOR_BYTES } from "./layout";
import { gather, gatherInDoubt } from "./operand";

function input(operand: u32, rail: u32, toOther: i32): v128 {
  if (toOther) return gatherInDoubt(operand, rail, rail + toOther, i8x16.splat(0));
  return inline.always(gather(operand, rail, false));
}

/** Changes four of the counts, and tells which are now enough. */
function tally(record: u32, counts: u32, offset: u32, change: v128): v128 {
  const changed = i32x4.add(v128.load(counts + offset), change);
  const capped = i32x4.min_u(changed, v128.load(record + offset, CountField.Most));
  v128.store(counts + offset, capped);
  return i32x4.ge_u(capped, v128.load(record + offset, CountField.Least));
}

/** `toOther` leads to the other rail, and is 0 when nothing is in doubt. */
function countRail(record: u32, counts: u32, rails: u32, end: u32, toOther: i32): void {
  const out = load<u32>(record, Field.Out);
  const stride = rowBytes();
  let rail = rails;
  do {
    // A true lane is -1.
    const change = i8x16.sub(
      inline.always(input(record + CountField.Leaving, rail, toOther)),
      inline.always(input(record + CountField.Entering, rail, toOther)),
    );
    const low = i16x8.extend_low_i8x16_s(change);
    const high = i16x8.extend_high_i8x16_s(change);
    const first = inline.always(tally(record, counts, 0, i32x4.extend_low_i16x8_s(low)));
    const second = inline.always(tally(record, counts, VECTOR_BYTES, i32x4.extend_high_i16x8_s(low)));
    const third = inline.always(tally(record, counts, 2 * VECTOR_BYTES, i32x4.extend_low_i16x8_s(high)));
    const fourth = inline.always(tally(record, counts, 3 * VECTOR_BYTES, i32x4.extend_high_i16x8_s(high)));
    store<u16>(rail + out, inline.always(toBits(first, second, third, fourth)));
    rail += stride;
  } while (rail < end);
}

export function stepCounts(record: u32, state: u32, rows: u32, end: u32): void {
  const gap = railGap;
  countRail(record, state, rows, end, gap);
  if (gap) countRail(record, state + COUNTS_BYTES, rows + gap, end, -gap);
  for (let at = state; at < state + COUNTS_BYTES; at += VECTOR_BYTES) {
    if (!gap) v128.store(at, v128.load(at), COUNTS_BYTES);
    else if (v128.any_true(v128.xor(v128.load(at), v128.load(at, COUNTS_BYTES)))) markUnsettled();
  }
}
