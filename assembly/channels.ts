/** Channels with a history, four at a time. Where an input is missing the result is too, and the state waits. */
import { rowBytes } from "./block";
import { Field, LaneField, LONG_RING_BYTES, MAX_PLAIN_MEAN_FRAMES, Op, RingState, VECTOR_BYTES } from "./layout";
import { isBounded, isPresent, onlyWhere, orElse } from "./missing";

/** Zeroed state must mean "no value yet", so values that may be absent are stored with their bits inverted. */
function loadOptional(at: u32): v128 {
  return v128.not(v128.load(at));
}

function storeOptional(at: u32, values: v128): void {
  v128.store(at, v128.not(values));
}

/** Kahan's sum: what rounding loses is kept at `lostAt`, and added the next time. */
function addCompensated(total: v128, addend: v128, lostAt: u32): v128 {
  const owed = f32x4.add(addend, v128.load(lostAt));
  const next = f32x4.add(total, owed);
  v128.store(lostAt, f32x4.sub(owed, f32x4.sub(next, total)));
  return next;
}

function isLong(frames: u32): bool {
  return frames > u32(MAX_PLAIN_MEAN_FRAMES);
}

export function hasRing(op: Op): bool {
  return op === Op.Increase || op === Op.Average;
}

export function channelStateBytes(op: Op, count: u32): u32 {
  if (hasRing(op)) return RingState.Values + count * VECTOR_BYTES + (isLong(count) ? LONG_RING_BYTES : 0);
  if (op === Op.Mean && count) return 3 * VECTOR_BYTES;
  return op === Op.Mean || op === Op.Despike ? 2 * VECTOR_BYTES : 0;
}

/**
 * A weighted mean, updated in place. Older values fade by A a frame, and the weight stops short of B:
 * `smooth` fades and never stops, `baseline` stops and never fades.
 * A long mean moves by less than a float's last digit, so its sum is `compensated`.
 */
export function stepMean(record: u32, state: u32, rows: u32, end: u32): void {
  const compensated = load<u32>(record, LaneField.Count) !== 0;
  const input = load<u32>(record, LaneField.X);
  const out = load<u32>(record, Field.Out);
  const fade = v128.load(record, LaneField.A);
  const enough = v128.load(record, LaneField.B);
  const one = f32x4.splat(1);
  const stride = rowBytes();
  let mean = v128.load(state);
  let weight = v128.load(state, VECTOR_BYTES);
  let row = rows;
  do {
    const value = v128.load(row + input);
    const present = isBounded(value);
    const counted = v128.and(present, f32x4.lt(weight, enough));
    const nextWeight = f32x4.add(f32x4.mul(weight, fade), one);
    const change = f32x4.mul(f32x4.sub(value, mean), f32x4.div(one, nextWeight));
    const move = v128.and(change, counted);
    mean = compensated ? inline.always(addCompensated(mean, move, state + 2 * VECTOR_BYTES)) : f32x4.add(mean, move);
    weight = v128.bitselect(nextWeight, weight, counted);
    v128.store(row + out, onlyWhere(mean, present));
    row += stride;
  } while (row < end);
  v128.store(state, mean);
  v128.store(state, weight, VECTOR_BYTES);
}

/**
 * The mean of the values present in the ring. Their total is kept in two parts, this lap's and what is left of the
 * lap before, so that rounding errors are thrown away at every lap and cannot build up over years.
 */
export function stepAverage(record: u32, state: u32, rows: u32, end: u32): void {
  const input = load<u32>(record, LaneField.X);
  const out = load<u32>(record, Field.Out);
  const frames = load<u32>(record, LaneField.Count);
  const compensated = isLong(frames);
  const stride = rowBytes();
  let thisLap = v128.load(state);
  let lapBefore = v128.load(state, VECTOR_BYTES);
  let count = v128.load(state, 2 * VECTOR_BYTES);
  const lostAt = state + RingState.Values + frames * VECTOR_BYTES;
  let cursor = load<u32>(state, RingState.Cursor);
  let row = rows;
  do {
    const value = v128.load(row + input);
    const present = isBounded(value);
    const cell = state + RingState.Values + min(cursor++, frames - 1) * VECTOR_BYTES;
    const leaving = loadOptional(cell);
    storeOptional(cell, onlyWhere(value, present));
    const added = v128.and(value, present);
    const removed = v128.and(leaving, isPresent(leaving));
    thisLap = compensated ? inline.always(addCompensated(thisLap, added, lostAt)) : f32x4.add(thisLap, added);
    lapBefore = compensated
      ? inline.always(addCompensated(lapBefore, f32x4.neg(removed), lostAt + VECTOR_BYTES))
      : f32x4.sub(lapBefore, removed);
    count = i32x4.add(i32x4.sub(count, present), isPresent(leaving));
    if (cursor >= frames) {
      cursor = 0;
      lapBefore = thisLap;
      thisLap = f32x4.splat(0);
      if (compensated) memory.fill(lostAt, 0, LONG_RING_BYTES);
    }
    const mean = f32x4.div(f32x4.add(thisLap, lapBefore), f32x4.convert_i32x4_s(count));
    v128.store(row + out, onlyWhere(mean, present));
    row += stride;
  } while (row < end);
  v128.store(state, thisLap);
  v128.store(state, lapBefore, VECTOR_BYTES);
  v128.store(state, count, 2 * VECTOR_BYTES);
  store<u32>(state, cursor, RingState.Cursor);
}

export function stepIncrease(record: u32, state: u32, rows: u32, end: u32): void {
  const input = load<u32>(record, LaneField.X);
  const out = load<u32>(record, Field.Out);
  const frames = load<u32>(record, LaneField.Count);
  const stride = rowBytes();
  let first = loadOptional(state);
  let last = loadOptional(state + VECTOR_BYTES);
  let cursor = load<u32>(state, RingState.Cursor);
  let row = rows;
  do {
    const value = v128.load(row + input);
    first = orElse(first, value);
    last = orElse(value, last);
    if (cursor >= frames) cursor = 0;
    const cell = state + RingState.Values + cursor++ * VECTOR_BYTES;
    v128.store(row + out, f32x4.sub(value, orElse(loadOptional(cell), first)));
    storeOptional(cell, last);
    row += stride;
  } while (row < end);
  storeOptional(state, first);
  storeOptional(state + VECTOR_BYTES, last);
  store<u32>(state, cursor, RingState.Cursor);
}

/**
 * A value that jumps by more than A, or lies outside B to C, is believed only when it follows another such.
 * Until then D stands in for it or, if that is NaN, the last value believed.
 */
export function stepDespike(record: u32, state: u32, rows: u32, end: u32): void {
  const input = load<u32>(record, LaneField.X);
  const out = load<u32>(record, Field.Out);
  const step = v128.load(record, LaneField.A);
  const low = v128.load(record, LaneField.B);
  const high = v128.load(record, LaneField.C);
  const stride = rowBytes();
  let accepted = loadOptional(state);
  let doubtedBefore = v128.load(state, VECTOR_BYTES);
  let row = rows;
  do {
    const value = v128.load(row + input);
    const present = isPresent(value);
    const outside = v128.or(f32x4.lt(value, low), f32x4.gt(value, high));
    const doubted = v128.or(outside, f32x4.gt(f32x4.abs(f32x4.sub(value, accepted)), step));
    let result = value;
    let believed = present;
    // A branch, so that an ordinary frame need not wait for the test on the one before.
    if (v128.any_true(doubted)) {
      const spike = v128.andnot(doubted, doubtedBefore);
      believed = v128.andnot(present, spike);
      result = v128.bitselect(inline.always(orElse(v128.load(record, LaneField.D), accepted)), value, spike);
    }
    accepted = v128.bitselect(value, accepted, believed);
    doubtedBefore = v128.or(doubted, v128.andnot(doubtedBefore, present));
    v128.store(row + out, result);
    row += stride;
  } while (row < end);
  storeOptional(state, accepted);
  v128.store(state, doubtedBefore, VECTOR_BYTES);
}
