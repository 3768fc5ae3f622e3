/**
 * The trainer's inner loops, as a module of their own: two products of a matrix and a vector, and a sort. A matrix is
 * `count` columns end to end, each of `bytes`, which is a whole number of strides. Sums are in double precision.
 */

/** Four vectors of two rows, so that four chains of additions are under way at once. */
export const STRIDE_ROWS: u32 = 8;

/** Rows `2 * pair` and the next, from `at` on. */
function rowsAt<Value>(at: u32, pair: u32): v128 {
  const pairAt = at + 2 * pair * u32(sizeof<Value>());
  return sizeof<Value>() === 8 ? v128.load(pairAt) : f64x2.promote_low_f32x4(v128.load64_zero(pairAt));
}

function plusProduct(total: v128, left: v128, right: v128): v128 {
  return f64x2.add(total, f64x2.mul(left, right));
}

/** For each column, the sum of its products with `vector`, which has a double for each row. */
function products<Value>(matrix: u32, count: u32, bytes: u32, vector: u32, out: u32): void {
  for (let column = matrix; count > 0; count--, column += bytes, out += 8) {
    let first = f64x2.splat(0);
    let second = first;
    let third = first;
    let fourth = first;
    for (let at = column, own = vector; at < column + bytes; own += 8 * STRIDE_ROWS) {
      first = plusProduct(first, rowsAt<Value>(at, 0), v128.load(own));
      second = plusProduct(second, rowsAt<Value>(at, 1), v128.load(own, 16));
      third = plusProduct(third, rowsAt<Value>(at, 2), v128.load(own, 32));
      fourth = plusProduct(fourth, rowsAt<Value>(at, 3), v128.load(own, 48));
      at += STRIDE_ROWS * u32(sizeof<Value>());
    }
    const total = f64x2.add(f64x2.add(first, second), f64x2.add(third, fourth));
    store<f64>(out, f64x2.extract_lane(total, 0) + f64x2.extract_lane(total, 1));
  }
}

/** For each row, the sum of its products with `vector`, which has a double for each column. */
function combination<Value>(matrix: u32, count: u32, bytes: u32, vector: u32, out: u32): void {
  for (let row = matrix; row < matrix + bytes; row += STRIDE_ROWS * u32(sizeof<Value>()), out += 8 * STRIDE_ROWS) {
    let first = f64x2.splat(0);
    let second = first;
    let third = first;
    let fourth = first;
    for (let at = row, own = vector; own < vector + 8 * count; at += bytes, own += 8) {
      const weight = v128.load64_splat(own);
      first = plusProduct(first, rowsAt<Value>(at, 0), weight);
      second = plusProduct(second, rowsAt<Value>(at, 1), weight);
      third = plusProduct(third, rowsAt<Value>(at, 2), weight);
      fourth = plusProduct(fourth, rowsAt<Value>(at, 3), weight);
    }
    v128.store(out, first);
    v128.store(out, second, 16);
    v128.store(out, third, 32);
    v128.store(out, fourth, 48);
  }
}

export function productsOf(valueBytes: u32, matrix: u32, count: u32, bytes: u32, vector: u32, out: u32): void {
  if (valueBytes === 8) products<f64>(matrix, count, bytes, vector, out);
  else products<f32>(matrix, count, bytes, vector, out);
}

export function combinationOf(valueBytes: u32, matrix: u32, count: u32, bytes: u32, vector: u32, out: u32): void {
  if (valueBytes === 8) combination<f64>(matrix, count, bytes, vector, out);
  else combination<f32>(matrix, count, bytes, vector, out);
}

/** Sorts the floats from 0 to `bytes` by radix, without the NaNs, and gives their count. It needs as much again, and 1 KiB. */
export function sortPresent(bytes: u32): u32 {
  let end: u32 = 0;
  for (let at: u32 = 0; at < bytes; at += 4) {
    const bits = load<i32>(at);
    // An unsigned integer of the same order.
    store<i32>(end, bits ^ ((bits >> 31) | i32.MIN_VALUE));
    if (!isNaN(reinterpret<f32>(bits))) end += 4;
  }
  for (let byte: u32 = 0; byte < 4; byte += 2) {
    sortByByte(0, end, byte, bytes, 2 * bytes);
    sortByByte(bytes, bytes + end, byte + 1, 0, 2 * bytes);
  }
  for (let at: u32 = 0; at < end; at += 4) store<i32>(at, load<i32>(at) ^ ((~load<i32>(at) >> 31) | i32.MIN_VALUE));
  return end / 4;
}

/** `places` first counts the keys that have each value of the byte, and then holds where the next of them goes. */
function sortByByte(from: u32, end: u32, byte: u32, to: u32, places: u32): void {
  memory.fill(places, 0, 4 * 256);
  for (let at = from; at < end; at += 4) advance(places + 4 * u32(load<u8>(at + byte)));
  for (let place = places; place < places + 4 * 256; place += 4) {
    const bytes = load<u32>(place);
    store<u32>(place, to);
    to += bytes;
  }
  for (let at = from; at < end; at += 4) store<u32>(advance(places + 4 * u32(load<u8>(at + byte))), load<u32>(at));
}

/** Adds the bytes of one key, and gives what was there before. */
function advance(place: u32): u32 {
  const before = load<u32>(place);
  store<u32>(place, before + 4);
  return before;
}
