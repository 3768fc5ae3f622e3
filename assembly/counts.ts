/**
 * Counts, sixteen to a record. Each goes up with one literal and down with another, which is the first one delayed by
 * the span. In doubt they run on each rail in turn, and the truth lies between the two.
 */
import { toBits } from "./atoms";
import { markUnsettled, railGap, rowBytes } from "./block";
import { COUNTS_BYTES, CountField, Field, VECTOR_BYTES } from "./layout";
import { gatherOrGuess } from "./operand";

/** Changes four of the counts, and tells which are now enough. */
function tally(record: u32, counts: u32, offset: u32, change: v128): v128 {
  const changed = i32x4.add(v128.load(counts + offset), change);
  const capped = i32x4.min_u(changed, v128.load(record + offset, CountField.Most));
  v128.store(counts + offset, capped);
  return i32x4.ge_u(capped, v128.load(record + offset, CountField.Least));
}

/** On the rail that lies `toRail` into a row. An unknown input is false on the first rail, and true on the second. */
function countRail(record: u32, counts: u32, rows: u32, end: u32, toRail: u32): void {
  const inDoubt = railGap !== 0;
  const out = load<u32>(record, Field.Out) + toRail;
  const guess = i8x16.splat(toRail ? -1 : 0);
  const stride = rowBytes();
  let row = rows;
  do {
    // A true lane is -1.
    const change = i8x16.sub(
      inline.always(gatherOrGuess(record + CountField.Leaving, row, inDoubt, guess)),
      inline.always(gatherOrGuess(record + CountField.Entering, row, inDoubt, guess)),
    );
    const low = i16x8.extend_low_i8x16_s(change);
    const high = i16x8.extend_high_i8x16_s(change);
    const first = inline.always(tally(record, counts, 0, i32x4.extend_low_i16x8_s(low)));
    const second = inline.always(tally(record, counts, VECTOR_BYTES, i32x4.extend_high_i16x8_s(low)));
    const third = inline.always(tally(record, counts, 2 * VECTOR_BYTES, i32x4.extend_low_i16x8_s(high)));
    const fourth = inline.always(tally(record, counts, 3 * VECTOR_BYTES, i32x4.extend_high_i16x8_s(high)));
    store<u16>(row + out, inline.always(toBits(first, second, third, fourth)));
    row += stride;
  } while (row < end);
}

export function stepCounts(record: u32, state: u32, rows: u32, end: u32): void {
  const gap = railGap;
  countRail(record, state, rows, end, 0);
  if (gap) countRail(record, state + COUNTS_BYTES, rows, end, gap);
  for (let at = state; at < state + COUNTS_BYTES; at += VECTOR_BYTES) {
    if (!gap) v128.store(at, v128.load(at), COUNTS_BYTES);
    else if (v128.any_true(v128.xor(v128.load(at), v128.load(at, COUNTS_BYTES)))) markUnsettled();
  }
}
