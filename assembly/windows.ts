/**
 * `window[W] f`: the state of f's automaton after the last W letters. One automaton for the sliding window could need
 * 2^W states, so the plain one is run in one of two ways.
 *
 * In laps of W frames, a window is an end of the last lap and then this lap so far. A map, kept up at each frame, says
 * where this lap takes each state. When a lap is over, one pass back through its letters finds where each of its ends
 * takes the start. A frame thus costs two passes over the states, whatever W is, and sixteen states take one swizzle.
 *
 * Where the states are many and W is short, W staggered copies cost less.
 */
import { markUnsettled, railGap, rowBytes, storeTruth } from "./block";
import { acceptingOf, classOf, stateCountOf, usedBits } from "./dfa";
import { DfaField, Field, MAX_DFA_STATES, Op, VECTOR_BYTES, WindowState } from "./layout";
import { gatherBits, windowOf } from "./operand";

const spareMap = memory.data(2 * MAX_DFA_STATES);

export function isWindow(op: Op): bool {
  return op >= Op.SmallWindow && op <= Op.StaggeredWindow;
}

export function windowStateBytes(op: Op, frames: u32, stateCount: u32): u32 {
  const mapBytes = op === Op.StaggeredWindow ? 0 : 2 * stateCount;
  return WindowState.Body + (op === Op.SmallWindow ? VECTOR_BYTES + frames : 2 * frames + mapBytes);
}

/** Saved state comes from outside, so it is not trusted as an index. */
function loadBelow(at: u32, limit: u32): u32 {
  return min<u32>(load<u16>(at), limit - 1);
}

/** Turns each of a lap's letter classes into the state that the letters from there on lead to. */
function endSmallLap(record: u32, lap: u32, frames: u32, successors: u32): v128 {
  const lastClass = load<u32>(record, DfaField.ClassCount) - 1;
  const identity = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  let onward = identity;
  let at = lap + frames;
  do {
    onward = i8x16.swizzle(onward, v128.load(successors + min<u32>(load<u8>(--at), lastClass) * VECTOR_BYTES));
    v128.store8_lane(at, onward, 0);
  } while (at > lap);
  return identity;
}

/** Writes the map that goes by `first` and then by `second`. `to` may be `first`. */
function compose(to: u32, first: u32, second: u32, stateCount: u32): void {
  for (let at: u32 = 0; at < 2 * stateCount; at += 2) {
    store<u16>(to + at, load<u16>(second + 2 * inline.always(loadBelow(first + at, stateCount))));
  }
}

function storeIdentity(map: u32, stateCount: u32): void {
  for (let state: u32 = 0; state < stateCount; state++) store<u16>(map + 2 * state, state);
}

function endLargeLap(record: u32, lap: u32, frames: u32, successors: u32): void {
  const stateCount = stateCountOf(record);
  const map = lap + 2 * frames;
  let onward = map;
  storeIdentity(onward, stateCount);
  for (let at = map - 2; at >= lap; at -= 2) {
    const longer = onward === map ? u32(spareMap) : map;
    const letterClass = inline.always(loadBelow(at, load<u32>(record, DfaField.ClassCount)));
    compose(longer, successors + 2 * letterClass * stateCount, onward, stateCount);
    store<u16>(at, load<u16>(longer));
    onward = longer;
  }
  storeIdentity(map, stateCount);
}

/** Returns the state after the window that ends with this letter, at `position` in its lap. */
function advanceLarge(record: u32, lap: u32, frames: u32, successors: u32, letterClass: u32, position: u32): u32 {
  const stateCount = stateCountOf(record);
  const map = lap + 2 * frames;
  store<u16>(lap + 2 * position, letterClass);
  compose(map, map, successors + 2 * letterClass * stateCount, stateCount);
  if (position + 1 < frames) return load<u16>(map + 2 * inline.always(loadBelow(lap + 2 * position + 2, stateCount)));
  endLargeLap(record, lap, frames, successors);
  return load<u16>(lap);
}

/** Copy i has read the last i + 1 letters. Returns the state of the oldest. */
function advanceStaggered(copies: u32, frames: u32, successors: u32, stateCount: u32): u32 {
  let younger: u32 = 0;
  for (let at = copies; at < copies + 2 * frames; at += 2) {
    const older = inline.always(loadBelow(at, stateCount));
    store<u16>(at, load<u16>(successors + 2 * younger));
    younger = older;
  }
  return load<u16>(copies + 2 * frames - 2);
}

function slide(op: Op, record: u32, state: u32, rows: u32, end: u32, gap: u32, windowed: bool): void {
  const out = load<u32>(record, Field.Out);
  const frames = load<u32>(record, DfaField.Frames);
  const stateCount = stateCountOf(record);
  const used = inline.always(usedBits(record));
  const accepting = inline.always(acceptingOf(record));
  const successors = accepting + stateCount;
  const body = state + WindowState.Body;
  const stride = rowBytes();
  let position = min(load<u32>(state, WindowState.Position), frames - 1);
  let full = load<u32>(state, WindowState.Full) & 1;
  let doubtLeft = gap ? load<u32>(state, WindowState.DoubtLeft) : 0;
  let smallMap = op === Op.SmallWindow ? v128.load(body) : i8x16.splat(0);
  let row = rows;
  do {
    const letter = inline.always(gatherBits(record + DfaField.Inputs, row, gap, windowed)) & used;
    const letterClass = inline.always(classOf(record, letter));
    const lapEnds = position + 1 === frames;
    const next = lapEnds ? 0 : position + 1;
    let reached: u32;
    if (op === Op.SmallWindow) {
      const lap = body + VECTOR_BYTES;
      store<u8>(lap + position, letterClass);
      if (lapEnds) smallMap = inline.always(endSmallLap(record, lap, frames, successors));
      else smallMap = i8x16.swizzle(v128.load(successors + letterClass * VECTOR_BYTES), smallMap);
      reached = i8x16.extract_lane_u(i8x16.swizzle(smallMap, v128.load8_splat(lap + next)), 0);
    } else if (op === Op.LargeWindow) reached = advanceLarge(record, body, frames, successors, letterClass, position);
    else reached = advanceStaggered(body, frames, successors + 2 * letterClass * stateCount, stateCount);
    position = next;
    full |= u32(lapEnds);
    if (gap) doubtLeft = letter >> 16 ? frames : doubtLeft - u32(doubtLeft !== 0);
    const accepted = u32(load<u8>(accepting + reached) !== 0);
    const inDoubt = u32(doubtLeft !== 0);
    inline.always(storeTruth(row + out, gap, bool(full & accepted & ~inDoubt), bool(full & (accepted | inDoubt))));
    row += stride;
  } while (row < end);
  if (op === Op.SmallWindow) v128.store(body, smallMap);
  store<u32>(state, position, WindowState.Position);
  store<u32>(state, full, WindowState.Full);
  store<u32>(state, doubtLeft, WindowState.DoubtLeft);
  if (doubtLeft) markUnsettled();
}

export function stepWindow(op: Op, record: u32, state: u32, rows: u32, end: u32): void {
  // The common case is inlined with constant flags, which leaves no call in its loop.
  const common = op === Op.SmallWindow && !railGap && windowOf(record + DfaField.Inputs) >= 0;
  if (common) inline.always(slide(Op.SmallWindow, record, state, rows, end, 0, true));
  else slide(op, record, state, rows, end, railGap, false);
}
