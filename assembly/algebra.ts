/**
 * The trainer's two products of a matrix and a vector, as a module of their own. The matrix is `count` columns end to
 * end, each of `bytes`, which is a whole number of strides. Sums are in double precision and in a fixed order.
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
