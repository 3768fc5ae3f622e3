/** Four values, of which any may be missing: NaN. */

export function isPresent(values: v128): v128 {
  return f32x4.eq(values, values);
}

/** An infinity would stay in a running mean for the rest of the life. */
export function isBounded(values: v128): v128 {
  return isPresent(f32x4.sub(values, values));
}

export function orElse(values: v128, fallback: v128): v128 {
  return v128.bitselect(values, fallback, isPresent(values));
}

/** All bits set is a NaN. */
export function onlyWhere(values: v128, mask: v128): v128 {
  return v128.or(values, v128.not(mask));
}
