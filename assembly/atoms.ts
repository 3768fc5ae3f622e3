/** Comparisons, sixteen to a record. */
import { beginDoubt, railGap, rowBytes } from "./block";
import { AtomField, Field } from "./layout";

/** A bit for each of sixteen lanes, which are all ones or all zeros. */
export function toBits(first: v128, second: v128, third: v128, fourth: v128): i32 {
  const low = i16x8.narrow_i32x4_s(first, second);
  const high = i16x8.narrow_i32x4_s(third, fourth);
  return i8x16.bitmask(i8x16.narrow_i16x8_s(low, high));
}

function test(value: v128, thresholds: v128, equal: bool): v128 {
  return equal ? f32x4.eq(value, thresholds) : f32x4.gt(value, thresholds);
}

/** Writes the rails as if every value were present, and returns whether it was. */
export function compare(record: u32, rows: u32, end: u32, gap: u32, equal: bool): bool {
  const out = load<u32>(record, Field.Out);
  const firstAt = load<u32>(record, AtomField.Values);
  const secondAt = load<u32>(record, AtomField.Values + 4);
  const thirdAt = load<u32>(record, AtomField.Values + 8);
  const fourthAt = load<u32>(record, AtomField.Values + 12);
  const firstLimits = v128.load(record, AtomField.Thresholds);
  const secondLimits = v128.load(record, AtomField.Thresholds + 16);
  const thirdLimits = v128.load(record, AtomField.Thresholds + 32);
  const fourthLimits = v128.load(record, AtomField.Thresholds + 48);
  const stride = rowBytes();
  // One NaN spoils the total, so one test at the end tells that the whole block was known.
  let total = f32x4.splat(0);
  let row = rows;
  do {
    const first = v128.load32_splat(row + firstAt);
    const second = v128.load32_splat(row + secondAt);
    const third = v128.load32_splat(row + thirdAt);
    const fourth = v128.load32_splat(row + fourthAt);
    total = f32x4.add(total, f32x4.add(f32x4.add(first, second), f32x4.add(third, fourth)));
    const bits = inline.always(
      toBits(
        test(first, firstLimits, equal),
        test(second, secondLimits, equal),
        test(third, thirdLimits, equal),
        test(fourth, fourthLimits, equal),
      ),
    );
    store<u16>(row + out, bits);
    if (gap) store<u16>(row + out + gap, bits);
    row += stride;
  } while (row < end);
  return i32x4.bitmask(f32x4.ne(total, total)) === 0;
}

export function stepAtoms(record: u32, rows: u32, end: u32, equal: bool): void {
  if (!inline.always(compare(record, rows, end, railGap, equal))) markMissing(record, rows, end);
}

function isMissing(at: u32): v128 {
  const value = v128.load32_splat(at);
  return f32x4.ne(value, value);
}

/** A comparison with a missing value is possibly true. */
function markMissing(record: u32, rows: u32, end: u32): void {
  beginDoubt(rows, end);
  const out = load<u32>(record, Field.Out) + railGap;
  const stride = rowBytes();
  let row = rows;
  do {
    const missing = inline.always(
      toBits(
        isMissing(row + load<u32>(record, AtomField.Values)),
        isMissing(row + load<u32>(record, AtomField.Values + 4)),
        isMissing(row + load<u32>(record, AtomField.Values + 8)),
        isMissing(row + load<u32>(record, AtomField.Values + 12)),
      ),
    );
    store<u16>(row + out, i32(load<u16>(row + out)) | missing);
    row += stride;
  } while (row < end);
}

const NEGATIVE_ZERO: u32 = 0x80000000;
const LEAST_NORMAL: u32 = 0x00800000;

/**
 * `x >= 0` is a test for being above the negative number nearest to zero. ARMv7's vector unit takes that number for
 * zero, so there it gives way to the nearest one that the unit can tell.
 */
export function fitThresholds(record: u32): void {
  for (let at = record + AtomField.Thresholds; at < record + AtomField.Size; at += 4) {
    const threshold = v128.load32_splat(at);
    const passesForZero = v128.any_true(f32x4.eq(threshold, v128.xor(threshold, threshold)));
    if (passesForZero && load<u32>(at) > NEGATIVE_ZERO) store<u32>(at, NEGATIVE_ZERO | LEAST_NORMAL);
  }
}
