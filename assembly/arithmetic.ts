/** Channels that keep no state, four at a time. */
import { rowBytes } from "./block";
import { Field, LaneField, MAX_BIT, Op, VECTOR_BYTES } from "./layout";
import { onlyWhere, orElse } from "./missing";

/** Adding this leaves a small whole number in a float's low bits, which is quicker than converting it. */
const WHOLE: f32 = 8388608;

/** Y is one value for all four lanes: the regime's position. */
export function stepNormalise(record: u32, rows: u32, end: u32): void {
  const input = load<u32>(record, LaneField.X);
  const regimeAt = load<u32>(record, LaneField.Y);
  const out = load<u32>(record, Field.Out);
  const regimeCount = load<u32>(record, LaneField.Count);
  const stride = rowBytes();
  let row = rows;
  do {
    const regime = load<f32>(row + regimeAt);
    const shifted = regime + WHOLE;
    const position = reinterpret<u32>(shifted) - reinterpret<u32>(WHOLE);
    let result = f32x4.splat(NaN);
    if (position < regimeCount && shifted - WHOLE === regime) {
      const usual = record + position * 2 * VECTOR_BYTES;
      const deviation = f32x4.sub(v128.load(row + input), v128.load(usual, LaneField.A));
      result = f32x4.mul(deviation, v128.load(usual, LaneField.B));
    }
    v128.store(row + out, result);
    row += stride;
  } while (row < end);
}

function remainder(x: v128, divisor: v128): v128 {
  return f32x4.sub(x, f32x4.mul(f32x4.floor(f32x4.div(x, divisor)), divisor));
}

/** A is 2^-from and B is 2^width. A word that is not whole, or so large that it was rounded, has no bits to trust. */
function bitField(word: v128, shift: v128, size: v128): v128 {
  const isExact = v128.and(
    f32x4.eq(word, f32x4.floor(word)),
    f32x4.lt(f32x4.abs(word), f32x4.splat(f32(2 << MAX_BIT))),
  );
  return onlyWhere(inline.always(remainder(f32x4.floor(f32x4.mul(word, shift)), size)), isExact);
}

function parameter(record: u32, field: LaneField): v128 {
  return v128.load(record + field);
}

function secondInput(record: u32, row: u32): v128 {
  return v128.load(row + load<u32>(record, LaneField.Y));
}

/** The ops that each sensor of a learned pool has. `op` must be a constant, so that only its case is compiled. */
function combineCommon(op: Op, record: u32, row: u32, x: v128): v128 {
  switch (op) {
    case Op.Mix: {
      const first = f32x4.mul(parameter(record, LaneField.A), x);
      const second = f32x4.mul(parameter(record, LaneField.B), secondInput(record, row));
      return f32x4.add(f32x4.add(first, second), parameter(record, LaneField.C));
    }
    case Op.Within:
      return onlyWhere(
        x,
        v128.and(f32x4.ge(x, parameter(record, LaneField.A)), f32x4.le(x, parameter(record, LaneField.B))),
      );
    case Op.Abs:
      return f32x4.abs(x);
    case Op.Clamp:
      // These keep a NaN in their first input.
      return f32x4.pmin(f32x4.pmax(x, parameter(record, LaneField.A)), parameter(record, LaneField.B));
    default: // Fill
      return orElse(x, parameter(record, LaneField.A));
  }
}

function combineRare(op: Op, record: u32, row: u32, x: v128): v128 {
  const y = secondInput(record, row);
  switch (op) {
    case Op.Product:
      return f32x4.mul(x, y);
    case Op.Ratio:
      return onlyWhere(f32x4.div(x, y), f32x4.ne(y, f32x4.splat(0)));
    case Op.Min:
      return f32x4.min(x, y);
    case Op.Max:
      return f32x4.max(x, y);
    case Op.Sqrt:
      return f32x4.sqrt(x);
    case Op.Bits:
      return inline.always(bitField(x, parameter(record, LaneField.A), parameter(record, LaneField.B)));
    case Op.Mod:
      return inline.always(remainder(x, y));
    default: // Otherwise
      return orElse(x, y);
  }
}

export function stepCombine(op: Op, record: u32, rows: u32, end: u32, isCommon: bool = true): void {
  const input = load<u32>(record, LaneField.X);
  const out = load<u32>(record, Field.Out);
  const stride = rowBytes();
  let row = rows;
  do {
    const x = v128.load(row + input);
    if (isCommon) v128.store(row + out, inline.always(combineCommon(op, record, row, x)));
    else v128.store(row + out, inline.always(combineRare(op, record, row, x)));
    row += stride;
  } while (row < end);
}

export function stepLog(record: u32, rows: u32, end: u32): void {
  const input = load<u32>(record, LaneField.X);
  const out = load<u32>(record, Field.Out);
  for (let row = rows; row < end; row += rowBytes()) {
    for (let lane = row; lane < row + VECTOR_BYTES; lane += 4) {
      const value = load<f32>(lane + input);
      store<f32>(lane + out, value > 0 ? Mathf.log(value) : f32.NaN);
    }
  }
}

/** Sets four scattered values side by side, for a record that takes them as a vector. */
export function stepPick(record: u32, rows: u32, end: u32): void {
  const out = load<u32>(record, Field.Out);
  const first = load<u32>(record, Field.Body);
  const second = load<u32>(record, Field.Body + 4);
  const third = load<u32>(record, Field.Body + 8);
  const fourth = load<u32>(record, Field.Body + 12);
  const stride = rowBytes();
  let row = rows;
  do {
    const pair = v128.load32_lane(row + second, v128.load32_zero(row + first), 1);
    v128.store(row + out, v128.load32_lane(row + fourth, v128.load32_lane(row + third, pair, 2), 3));
    row += stride;
  } while (row < end);
}
