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

/** Writes the first rail. Returns whether every value was present. */
export function compare(record: u32, rows: u32, end: u32, equal: bool): bool {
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
    row += stride;
  } while (row < end);
  return i32x4.bitmask(f32x4.ne(total, total)) === 0;
}

export function stepAtoms(record: u32, rows: u32, end: u32, equal: bool): void {
  const allPresent = inline.always(compare(record, rows, end, equal));
  if (railGap || !allPresent) markMissing(record, rows, end, !allPresent);
}

function isMissing(at: u32): v128 {
  const value = v128.load32_splat(at);
  return f32x4.ne(value, value);
}

/** A comparison with a missing value is possibly true. */
function markMissing(record: u32, rows: u32, end: u32, anyMissing: bool): void {
  beginDoubt(rows, end);
  const out = load<u32>(record, Field.Out);
  const possiblyOut = out + railGap;
  const stride = rowBytes();
  let row = rows;
  do {
    let bits = i32(load<u16>(row + out));
    if (anyMissing) {
      bits |= inline.always(
        toBits(
          isMissing(row + load<u32>(record, AtomField.Values)),
          isMissing(row + load<u32>(record, AtomField.Values + 4)),
          isMissing(row + load<u32>(record, AtomField.Values + 8)),
          isMissing(row + load<u32>(record, AtomField.Values + 12)),
        ),
      );
    }
    store<u16>(row + possiblyOut, bits);
    row += stride;
  } while (row < end);
}
