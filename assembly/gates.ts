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
import { Field, GateField, OperandField, PLANE_BYTES, VECTOR_BYTES, WIDE_PLANES } from "./layout";
import { gather, gatherBy, gatherOrGuess, held, windowOf } from "./operand";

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

/** The zero is made on the spot, as each constant would take 18 bytes of the module. */
function isZero(bytes: v128): v128 {
  return i8x16.eq(bytes, v128.xor(bytes, bytes));
}

/** Both rails in one pass, if `gap` is not 0. Callers inline it with constants, so the common case has no tests. */
export function countNarrow(record: u32, state: u32, rows: u32, end: u32, gap: u32, windowed: bool): void {
  const out = load<u32>(record, Field.Out);
  const plain = load<u32>(record, GateField.Plain);
  const decay = v128.load(record, GateField.Decay);
  const reload = v128.load(record, GateField.Reload);
  const p = record + GateField.Keep;
  const q = record + GateField.First;
  const r = record + GateField.Second;
  const pWindow = windowOf(p);
  const pPicks = inline.always(held(p, OperandField.Picks, windowed));
  const pMasks = inline.always(held(p, OperandField.Masks, windowed));
  const pExpected = inline.always(held(p, OperandField.Expected, windowed));
  const qWindow = windowOf(q);
  const qPicks = inline.always(held(q, OperandField.Picks, windowed));
  const qMasks = inline.always(held(q, OperandField.Masks, windowed));
  const qExpected = inline.always(held(q, OperandField.Expected, windowed));
  const rWindow = windowOf(r);
  const rPicks = inline.always(held(r, OperandField.Picks, windowed));
  const rMasks = inline.always(held(r, OperandField.Masks, windowed));
  const rExpected = inline.always(held(r, OperandField.Expected, windowed));
  const stride = rowBytes();
  const initial = v128.load(record, GateField.Initial);
  const one = v128.xor(v128.load(state), initial);
  const other = gap ? v128.xor(v128.load(state, VECTOR_BYTES), initial) : one;
  let least = gap ? i8x16.min_u(one, other) : one;
  let most = i8x16.max_u(one, other);
  let row = rows;
  do {
    let keep = inline.always(gatherBy(p, row, windowed, pWindow, pPicks, pMasks, pExpected));
    let first = inline.always(gatherBy(q, row, windowed, qWindow, qPicks, qMasks, qExpected));
    let second = inline.always(gatherBy(r, row, windowed, rWindow, rPicks, rMasks, rExpected));
    if (gap) {
      const otherKeep = windowed
        ? inline.always(gatherBy(p, row + gap, windowed, pWindow, pPicks, pMasks, pExpected))
        : gather(p, row + gap, false);
      const otherFirst = windowed
        ? inline.always(gatherBy(q, row + gap, windowed, qWindow, qPicks, qMasks, qExpected))
        : gather(q, row + gap, false);
      const otherSecond = windowed
        ? inline.always(gatherBy(r, row + gap, windowed, rWindow, rPicks, rMasks, rExpected))
        : gather(r, row + gap, false);
      const mayStart = v128.and(v128.or(first, otherFirst), v128.or(second, otherSecond));
      most = inline.always(nextCount(most, v128.or(keep, otherKeep), mayStart, reload, decay));
      keep = v128.and(keep, otherKeep);
      first = v128.and(first, otherFirst);
      second = v128.and(second, otherSecond);
    }
    least = inline.always(nextCount(least, keep, v128.and(first, second), reload, decay));
    const bits = i8x16.bitmask(isZero(least)) ^ plain;
    if (gap) {
      const otherBits = i8x16.bitmask(isZero(most)) ^ plain;
      store<u16>(row + out, bits & otherBits);
      store<u16>(row + out + gap, bits | otherBits);
    } else store<u16>(row + out, bits);
    row += stride;
  } while (row < end);
  v128.store(state, v128.xor(least, initial));
  v128.store(state, v128.xor(gap ? most : least, initial), VECTOR_BYTES);
}

function nextCount(counters: v128, keep: v128, start: v128, reload: v128, decay: v128): v128 {
  return i8x16.max_u(v128.and(start, reload), v128.and(keep, i8x16.sub_sat_u(counters, decay)));
}

/** A lane whose result is negated counts on the opposite rail. */
function negatedLanes(record: u32): v128 {
  const plain = v128.load16_splat(record, GateField.Plain);
  const spread = i8x16.shuffle(plain, plain, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1);
  return isZero(v128.and(spread, i32x4(0x08040201, 0x80402010, 0x08040201, 0x80402010)));
}

/** Counters of three bytes, on the rail that lies `toRail` into a row. An unknown input takes its lane of `guess`. */
function countWide(record: u32, state: u32, rows: u32, end: u32, inDoubt: bool, toRail: u32, guess: v128): void {
  const out = load<u32>(record, Field.Out) + toRail;
  const negated = ~load<u32>(record, GateField.Plain);
  const decay = v128.load(record, GateField.Decay);
  const stride = rowBytes();
  let low = loadCounters(record, state);
  let middle = loadCounters(record + MIDDLE, state + MIDDLE);
  let high = loadCounters(record + HIGH, state + HIGH);
  let idle = isZero(v128.or(low, v128.or(middle, high)));
  let row = rows;
  do {
    const keep = inline.always(gatherOrGuess(record + GateField.Keep, row, inDoubt, guess));
    const first = inline.always(gatherOrGuess(record + GateField.First, row, inDoubt, guess));
    const start = v128.and(first, inline.always(gatherOrGuess(record + GateField.Second, row, inDoubt, guess)));
    const running = v128.andnot(keep, idle);
    const borrow = v128.and(isZero(low), i8x16.neg(decay));
    const highLeft = v128.and(running, i8x16.add(high, v128.and(borrow, isZero(middle))));
    const middleLeft = v128.and(running, i8x16.add(middle, borrow));
    high = v128.bitselect(v128.load(record, GateField.Reload + HIGH), highLeft, start);
    middle = v128.bitselect(v128.load(record, GateField.Reload + MIDDLE), middleLeft, start);
    low = v128.bitselect(v128.load(record, GateField.Reload), v128.and(running, i8x16.sub(low, decay)), start);
    idle = isZero(v128.or(low, v128.or(middle, high)));
    // On ARMv7, V8's baseline compiler overwrites the input of a bitmask, so that must never be read again.
    store<u16>(row + out, i8x16.bitmask(v128.not(idle)) ^ negated);
    row += stride;
  } while (row < end);
  inline.always(storeCounters(record, state, low, !inDoubt));
  inline.always(storeCounters(record + MIDDLE, state + MIDDLE, middle, !inDoubt));
  inline.always(storeCounters(record + HIGH, state + HIGH, high, !inDoubt));
}

/** The size of a record's planes, and of its state. */
export function planesBytes(wide: bool): u32 {
  return (wide ? WIDE_PLANES : 1) * PLANE_BYTES;
}

function settle(state: u32, wide: bool): void {
  for (let plane = state; plane < state + planesBytes(wide); plane += PLANE_BYTES) {
    if (v128.any_true(v128.xor(v128.load(plane), v128.load(plane, VECTOR_BYTES)))) markUnsettled();
  }
}

export function stepWideGates(record: u32, state: u32, rows: u32, end: u32): void {
  const gap = railGap;
  if (!gap) {
    inline.always(countWide(record, state, rows, end, false, 0, i8x16.splat(0)));
    return;
  }
  const negated = negatedLanes(record);
  countWide(record, state, rows, end, true, 0, negated);
  countWide(record, state + VECTOR_BYTES, rows, end, true, gap, v128.not(negated));
  settle(state, true);
}

export function stepGates(record: u32, state: u32, rows: u32, end: u32, windowed: bool): void {
  const gap = railGap;
  if (!windowed) inline.always(countNarrow(record, state, rows, end, gap, false));
  else if (gap) inline.always(countNarrow(record, state, rows, end, gap, true));
  else inline.always(countNarrow(record, state, rows, end, 0, true));
  if (gap) settle(state, false);
}
