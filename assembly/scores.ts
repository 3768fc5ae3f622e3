/** Channels that make one value out of many: sums, indices, curves, regimes and trees. */
import { railGap, rowBytes } from "./block";
import {
  CoordinateField,
  Field,
  ListField,
  LookupField,
  MAX_REGIMES,
  Op,
  POINT_BYTES,
  TERM_BYTES,
  VALUE_LEAF,
} from "./layout";
import { gather } from "./operand";

function itemsEnd(record: u32, itemBytes: u32): u32 {
  return record + ListField.Items + load<u32>(record, ListField.Count) * itemBytes;
}

export function stepAge(record: u32, age: f64, rows: u32, end: u32): void {
  const out = load<u32>(record, Field.Out);
  let frame = age;
  for (let row = rows; row < end; row += rowBytes()) store<f32>(row + out, f32(++frame));
}

/** The present terms, scaled up to stand for all. With under half of the weight left, that would be a guess. */
function sumOfPresent(record: u32, row: u32): f32 {
  let sum: f32 = 0;
  let allWeight: f32 = 0;
  let presentWeight: f32 = 0;
  for (let term = record + ListField.Items; term < inline.always(itemsEnd(record, TERM_BYTES)); term += TERM_BYTES) {
    const weight = load<f32>(term, 4);
    const value = load<f32>(row + load<u32>(term));
    allWeight += abs(weight);
    if (isNaN(value)) continue;
    sum += weight * value;
    presentWeight += abs(weight);
  }
  return presentWeight < allWeight / 2 ? f32.NaN : (sum * allWeight) / presentWeight;
}

export function stepSum(record: u32, rows: u32, end: u32): void {
  const out = load<u32>(record, Field.Out);
  const constant = load<f32>(record, ListField.Constant);
  const termsEnd = inline.always(itemsEnd(record, TERM_BYTES));
  const stride = rowBytes();
  let row = rows;
  do {
    let sum: f32 = 0;
    for (let term = record + ListField.Items; term < termsEnd; term += TERM_BYTES) {
      sum += load<f32>(term, 4) * load<f32>(row + load<u32>(term));
    }
    if (isNaN(sum) && load<u32>(record, Field.Op) === u32(Op.Index)) sum = sumOfPresent(record, row);
    store<f32>(row + out, constant + sum);
    row += stride;
  } while (row < end);
}

export function stepCurve(record: u32, rows: u32, end: u32): void {
  const out = load<u32>(record, Field.Out);
  const input = load<u32>(record, ListField.Extra);
  const first = record + ListField.Items;
  const pointsEnd = inline.always(itemsEnd(record, POINT_BYTES));
  const stride = rowBytes();
  let row = rows;
  do {
    const x = load<f32>(row + input);
    // With no branch, as one on a noisy value is often mispredicted.
    let point = first;
    for (let next = first + POINT_BYTES; next < pointsEnd; next += POINT_BYTES)
      point = select(next, point, x >= load<f32>(next));
    const beyond = f32x4.pmax(f32x4.splat(x - load<f32>(point)), f32x4.splat(0));
    store<f32>(row + out, load<f32>(point, 4) + f32x4.extract_lane(beyond, 0) * load<f32>(point, 8));
    row += stride;
  } while (row < end);
}

/**
 * The position of the nearest centre, by the inputs that are present. Floats that are not negative order as their
 * bits do, so with its position in a distance's lowest bits, one integer minimum finds both.
 */
export function stepRegime(record: u32, rows: u32, end: u32): void {
  const out = load<u32>(record, Field.Out);
  const itemBytes = load<u32>(record, ListField.Extra) * CoordinateField.Size;
  const centresEnd = inline.always(itemsEnd(record, itemBytes));
  const stride = rowBytes();
  let row = rows;
  do {
    let least = i32x4.splat(i32.MAX_VALUE);
    let anyPresent = i32x4.splat(0);
    let positions = i32x4(0, 1, 2, 3);
    for (let at = record + ListField.Items; at < centresEnd; positions = i32x4.add(positions, i32x4.splat(4))) {
      const itemEnd = at + itemBytes;
      let distances = f32x4.splat(0);
      do {
        const offsets = f32x4.sub(v128.load32_splat(row + load<u32>(at)), v128.load(at, CoordinateField.Centres));
        const scaled = f32x4.mul(offsets, v128.load32_splat(at, CoordinateField.Factor));
        const present = f32x4.eq(scaled, scaled);
        distances = f32x4.add(distances, v128.and(f32x4.mul(scaled, scaled), present));
        anyPresent = v128.or(anyPresent, present);
        at += CoordinateField.Size;
      } while (at < itemEnd);
      least = i32x4.min_s(least, v128.or(v128.and(distances, i32x4.splat(-MAX_REGIMES)), positions));
    }
    least = i32x4.min_s(least, i32x4.shuffle(least, least, 2, 3, 0, 1));
    const nearest = min(i32x4.extract_lane(least, 0), i32x4.extract_lane(least, 1)) & (MAX_REGIMES - 1);
    store<f32>(row + out, v128.any_true(anyPresent) ? f32(nearest) : f32.NaN);
    row += stride;
  } while (row < end);
}

const DIGIT_WEIGHTS = memory.data<u8>([1, 3, 9, 27]);

export function isValueLeaf(leaf: i32): bool {
  return leaf >= VALUE_LEAF;
}

function leafAt(at: u32, row: u32): f32 {
  const leaf = load<i32>(at);
  return isValueLeaf(leaf) ? load<f32>(row + leaf - VALUE_LEAF) : reinterpret<f32>(leaf);
}

/** The sum of the leaves that the trees reach. Nothing is walked: a tree's tests pick its leaf at once. */
export function stepTrees(record: u32, rows: u32, end: u32): void {
  const out = load<u32>(record, Field.Out);
  const lookupsEnd = inline.always(itemsEnd(record, LookupField.Size));
  const weights = v128.load32_splat(DIGIT_WEIGHTS);
  const gap = railGap;
  const stride = rowBytes();
  let row = rows;
  do {
    let sum = load<f32>(record, ListField.Constant);
    for (let item = record + ListField.Items; item < lookupsEnd; item += LookupField.Size) {
      const tests = item + LookupField.Tests;
      const first = inline.always(gather(tests, row, false));
      const second = gap ? gather(tests, row + gap, false) : first;
      const digits = i8x16.add(v128.and(first, weights), v128.and(second, weights));
      const picks = i32x4.extadd_pairwise_i16x8_s(i16x8.extadd_pairwise_i8x16_u(digits));
      const leaves = i32x4.add(i32x4.shl(picks, 2), v128.load(item, LookupField.Leaves));
      sum +=
        inline.always(leafAt(record + i32x4.extract_lane(leaves, 0), row)) +
        inline.always(leafAt(record + i32x4.extract_lane(leaves, 1), row)) +
        inline.always(leafAt(record + i32x4.extract_lane(leaves, 2), row)) +
        inline.always(leafAt(record + i32x4.extract_lane(leaves, 3), row));
    }
    store<f32>(row + out, sum);
    row += stride;
  } while (row < end);
}
