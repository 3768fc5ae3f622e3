/**
 * Past operators and connectives as saturating counters, sixteen to a vector.
 *
 * `c = q ? k + 1 : p ? c - 1 : 0` is nonzero exactly when `p since[0,k] q` holds. With negated inputs and outputs, and
 * q a conjunction of two literals, it is also once, historically, and, or. The counter only grows with its inputs, so
 * in doubt it runs twice, on what is sure and on what is possible, and the truth lies between the two.
 */
import { markUnsettled, railGap, rowBytes } from "./block";
import { Field, GateField, VECTOR_BYTES, WIDE_PLANES } from "./layout";
import { gather, gatherInDoubt, windowOf } from "./operand";

/** Counters are stored relative to their starting values, so that zeroed state is a new life. */
function startOf(record: u32, plane: u32): v128 {
  return v128.and(v128.load(record + plane, GateField.Reload), v128.load(record, GateField.Primed));
}

function loadCounters(record: u32, state: u32, plane: u32): v128 {
  return v128.xor(v128.load(state + plane), inline.always(startOf(record, plane)));
}

function storeCounters(record: u32, state: u32, twin: u32, plane: u32, counters: v128): void {
  const stored = v128.xor(counters, inline.always(startOf(record, plane)));
  v128.store(state + plane, stored);
  v128.store(twin + plane, stored);
}

function input(operand: u32, rail: u32, toOther: i32, negated: v128, windowed: bool): v128 {
  if (toOther) return gatherInDoubt(operand, rail, rail + toOther, negated);
  return inline.always(gather(operand, rail, windowed));
}

function isZero(bytes: v128): v128 {
  return i8x16.eq(bytes, i8x16.splat(0));
}

/**
 * Steps one rail. `toOther` leads to the other rail, and is 0 when nothing is in doubt.
 * Callers inline it with constant flags, so that the common case carries no tests.
 */
function count(
  record: u32,
  state: u32,
  twin: u32,
  rails: u32,
  end: u32,
  toOther: i32,
  wide: bool,
  windowed: bool,
): void {
  const out = load<u32>(record, Field.Out);
  const negated = v128.load(record, GateField.Negated);
  const flips = ~i8x16.bitmask(negated);
  const decay = v128.load(record, GateField.Decay);
  const reload = v128.load(record, GateField.Reload);
  const stride = rowBytes();
  let low = inline.always(loadCounters(record, state, 0));
  let middle = wide ? loadCounters(record, state, 16) : low;
  let high = wide ? loadCounters(record, state, 32) : low;
  let idle = isZero(v128.or(low, v128.or(middle, high)));
  for (let rail = rails; rail < end; rail += stride) {
    const keep = inline.always(input(record + GateField.Keep, rail, toOther, negated, windowed));
    const first = inline.always(input(record + GateField.First, rail, toOther, negated, windowed));
    const second = inline.always(input(record + GateField.Second, rail, toOther, negated, windowed));
    const start = v128.and(first, second);
    if (wide) {
      const running = v128.andnot(keep, idle);
      const borrow = v128.and(isZero(low), i8x16.neg(decay));
      const highLeft = i8x16.add(high, v128.and(borrow, isZero(middle)));
      high = v128.bitselect(v128.load(record, GateField.Reload + 32), v128.and(running, highLeft), start);
      const middleLeft = i8x16.add(middle, borrow);
      middle = v128.bitselect(v128.load(record, GateField.Reload + 16), v128.and(running, middleLeft), start);
      low = v128.bitselect(reload, v128.and(running, i8x16.sub(low, decay)), start);
      idle = isZero(v128.or(low, v128.or(middle, high)));
    } else {
      low = i8x16.max_u(v128.and(start, reload), v128.and(keep, i8x16.sub_sat_u(low, decay)));
      idle = isZero(low);
    }
    store<u16>(rail + out, i8x16.bitmask(idle) ^ flips);
  }
  inline.always(storeCounters(record, state, twin, 0, low));
  if (wide) {
    storeCounters(record, state, twin, 16, middle);
    storeCounters(record, state, twin, 32, high);
  }
}

/** The state of one rail; a record keeps two. */
export function gateStateBytes(wide: bool): u32 {
  return (wide ? WIDE_PLANES : 1) * VECTOR_BYTES;
}

function countInDoubt(record: u32, state: u32, rows: u32, end: u32, wide: bool): void {
  const bytes = gateStateBytes(wide);
  for (let rail: u32 = 0; rail < 2; rail++) {
    const own = state + rail * bytes;
    count(record, own, own, rows + rail * railGap, end, rail ? -railGap : railGap, wide, false);
  }
  if (memory.compare(state, state + bytes, bytes)) markUnsettled();
}

export function stepGates(record: u32, state: u32, rows: u32, end: u32, wide: bool): void {
  const twin = state + gateStateBytes(wide);
  const windows =
    windowOf(record + GateField.Keep) | windowOf(record + GateField.First) | windowOf(record + GateField.Second);
  if (railGap) countInDoubt(record, state, rows, end, wide);
  else if (windows >= 0 && !wide) inline.always(count(record, state, twin, rows, end, 0, false, true));
  else inline.always(count(record, state, twin, rows, end, 0, wide, false));
}
