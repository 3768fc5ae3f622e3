/**
 * Past operators and connectives as saturating counters, sixteen to a vector.
 *
 * `c = q ? k + 1 : p ? c - 1 : 0` is nonzero exactly when `p since[0,k] q` holds. With negated inputs and outputs, and
 * q a conjunction of two literals, it is also once, historically, and, or. The counter only grows with its inputs, so
 * in doubt it runs twice, on what is sure and on what is possible, and the truth lies between the two.
 *
 * The state has a plane for each byte of the counters, and in each plane a vector for either rail.
 */
import { markUnsettled, railGap, rowBytes } from "./block";
import { Field, GateField, PLANE_BYTES, VECTOR_BYTES, WIDE_PLANES } from "./layout";
import { gather, gatherInDoubt } from "./operand";

const MIDDLE = PLANE_BYTES;
const HIGH = 2 * PLANE_BYTES;

/** Counters are stored relative to their initial values, so that zeroed state is a new life. */
function loadCounters(record: u32, state: u32): v128 {
  return v128.xor(v128.load(state), v128.load(record, GateField.Initial));
}

function storeCounters(record: u32, state: u32, counters: v128, bothRails: bool): void {
  const stored = v128.xor(counters, v128.load(record, GateField.Initial));
  v128.store(state, stored);
  if (bothRails) v128.store(state, stored, VECTOR_BYTES);
}

function isZero(bytes: v128): v128 {
  return i8x16.eq(bytes, i8x16.splat(0));
}

/** A lane whose result is negated counts on the opposite rail. */
function negatedLanes(record: u32): v128 {
  const plain = v128.load16_splat(record, GateField.Plain);
  const spread = i8x16.shuffle(plain, plain, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1);
  return isZero(v128.and(spread, i32x4(0x08040201, 0x80402010, 0x08040201, 0x80402010)));
}

function input(operand: u32, rail: u32, toOther: i32, negated: v128, windowed: bool): v128 {
  if (toOther) return inline.always(gatherInDoubt(operand, rail, rail + toOther, negated));
  return inline.always(gather(operand, rail, windowed));
}

/**
 * Steps one rail. `toOther` leads to the other rail, and is 0 when nothing is in doubt.
 * Callers inline it with constant flags, so that the common case carries no tests.
 */
function count(record: u32, state: u32, rails: u32, end: u32, toOther: i32, wide: bool, windowed: bool): void {
  const out = load<u32>(record, Field.Out);
  const plain = load<u32>(record, GateField.Plain);
  const decay = v128.load(record, GateField.Decay);
  const reload = v128.load(record, GateField.Reload);
  const negated = toOther ? negatedLanes(record) : decay;
  const stride = rowBytes();
  let low = loadCounters(record, state);
  let middle = wide ? loadCounters(record + MIDDLE, state + MIDDLE) : low;
  let high = wide ? loadCounters(record + HIGH, state + HIGH) : low;
  let idle = isZero(v128.or(low, v128.or(middle, high)));
  let rail = rails;
  do {
    const keep = inline.always(input(record + GateField.Keep, rail, toOther, negated, windowed));
    const first = inline.always(input(record + GateField.First, rail, toOther, negated, windowed));
    const start = v128.and(first, inline.always(input(record + GateField.Second, rail, toOther, negated, windowed)));
    if (wide) {
      const running = v128.andnot(keep, idle);
      const borrow = v128.and(isZero(low), i8x16.neg(decay));
      const highLeft = v128.and(running, i8x16.add(high, v128.and(borrow, isZero(middle))));
      const middleLeft = v128.and(running, i8x16.add(middle, borrow));
      high = v128.bitselect(v128.load(record, GateField.Reload + HIGH), highLeft, start);
      middle = v128.bitselect(v128.load(record, GateField.Reload + MIDDLE), middleLeft, start);
      low = v128.bitselect(reload, v128.and(running, i8x16.sub(low, decay)), start);
      idle = isZero(v128.or(low, v128.or(middle, high)));
    } else {
      low = i8x16.max_u(v128.and(start, reload), v128.and(keep, i8x16.sub_sat_u(low, decay)));
      idle = isZero(low);
    }
    // On ARMv7, V8's baseline compiler overwrites the input of a bitmask, and wide counters read `idle` again.
    store<u16>(rail + out, (wide ? ~i8x16.bitmask(v128.not(idle)) : i8x16.bitmask(idle)) ^ plain);
    rail += stride;
  } while (rail < end);
  inline.always(storeCounters(record, state, low, !toOther));
  if (wide) {
    storeCounters(record + MIDDLE, state + MIDDLE, middle, !toOther);
    storeCounters(record + HIGH, state + HIGH, high, !toOther);
  }
}

/** The size of a record's planes, and of its state. */
export function planesBytes(wide: bool): u32 {
  return (wide ? WIDE_PLANES : 1) * PLANE_BYTES;
}

function countInDoubt(record: u32, state: u32, rows: u32, end: u32, wide: bool): void {
  for (let rail: u32 = 0; rail < 2; rail++) {
    count(record, state + rail * VECTOR_BYTES, rows + rail * railGap, end, rail ? -railGap : railGap, wide, false);
  }
  for (let plane = state; plane < state + planesBytes(wide); plane += PLANE_BYTES) {
    if (v128.any_true(v128.xor(v128.load(plane), v128.load(plane, VECTOR_BYTES)))) markUnsettled();
  }
}

export function stepGates(record: u32, state: u32, rows: u32, end: u32, wide: bool, windowed: bool): void {
  if (railGap) countInDoubt(record, state, rows, end, wide);
  else inline.always(count(record, state, rows, end, 0, wide, windowed));
}
