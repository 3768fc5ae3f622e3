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
import { acceptingOf, classOf, letterCount, letterOf, stateCountOf, successorsOf } from "./dfa";
import { DfaField, Field, MAX_DFA_STATES, Op, OperandField, VECTOR_BYTES, WindowState } from "./layout";
import { gatherBy, windowOf } from "./operand";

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

/** Leaves each row's class of letter where its result will go. */
function classify(record: u32, rows: u32, end: u32): void {
  for (let row = rows; row < end; row += rowBytes()) {
    store<u8>(row + load<u32>(record, Field.Out), classOf(record, letterOf(record, row, 0)));
  }
}

/** Writes whether the automaton accepts each row's window, and returns the next position in the lap. */
function slideLarge(op: Op, record: u32, body: u32, position: u32, rows: u32, end: u32): u32 {
  const out = load<u32>(record, Field.Out);
  const frames = load<u32>(record, DfaField.Frames);
  const stateCount = stateCountOf(record);
  const successors = successorsOf(record);
  let at = position;
  for (let result = rows + out; result < end; result += rowBytes()) {
    const letterClass = u32(load<u8>(result));
    const reached =
      op === Op.LargeWindow
        ? advanceLarge(record, body, frames, successors, letterClass, at)
        : advanceStaggered(body, frames, successors + 2 * letterClass * stateCount, stateCount);
    store<u8>(result, load<u8>(successors - stateCount + reached));
    if (++at === frames) at = 0;
  }
  return at;
}

/**
 * Like `slideLarge`, but reads letters for itself where one vector reaches the inputs. The end of a lap is left to
 * the outer loop, as V8 unrolls only an innermost one.
 */
function slideSmall(record: u32, body: u32, position: u32, rows: u32, end: u32): u32 {
  const out = load<u32>(record, Field.Out);
  const frames = load<u32>(record, DfaField.Frames);
  const inputs = record + DfaField.Inputs;
  const window = windowOf(inputs);
  const picks = v128.load(inputs, OperandField.Picks);
  const masks = v128.load(inputs, OperandField.Masks);
  const expected = v128.load(inputs, OperandField.Expected);
  const used = inline.always(letterCount(record)) - 1;
  const accepting = inline.always(acceptingOf(record));
  const accepts = v128.load(accepting);
  const successors = accepting + stateCountOf(record);
  const stride = rowBytes();
  const lap = body + VECTOR_BYTES;
  const lapEnd = lap + frames;
  let map = v128.load(body);
  let at = lap + position;
  let row = rows;
  do {
    do {
      let letterClass: u32;
      if (window < 0) letterClass = load<u8>(row + out);
      else {
        const truths = inline.always(gatherBy(inputs, row, true, window, picks, masks, expected));
        letterClass = inline.always(classOf(record, i8x16.bitmask(truths) & used));
      }
      store<u8>(at++, letterClass);
      if (at === lapEnd) break;
      map = i8x16.swizzle(v128.load(successors + letterClass * VECTOR_BYTES), map);
      v128.store8_lane(row + out, i8x16.swizzle(accepts, i8x16.swizzle(map, v128.load8_splat(at))), 0);
      row += stride;
    } while (row < end);
    if (at < lapEnd) break;
    map = inline.always(endSmallLap(record, lap, frames, successors));
    at = lap;
    store<u8>(row + out, load<u8>(accepting + load<u8>(lap)));
    row += stride;
  } while (row < end);
  v128.store(body, map);
  return at - lap;
}

/** Overrules the automaton: a window is false until it is full, and unknown while it holds an unknown letter. */
function overrule(record: u32, state: u32, position: u32, rows: u32, end: u32): void {
  const frames = load<u32>(record, DfaField.Frames);
  const gap = railGap;
  let lacking = load<u32>(state, WindowState.Full) ? 0 : frames - position;
  let doubtLeft = gap ? load<u32>(state, WindowState.DoubtLeft) : 0;
  for (let row = rows; row < end; row += rowBytes()) {
    doubtLeft = letterOf(record, row, gap) >> 16 ? frames : doubtLeft - u32(doubtLeft !== 0);
    lacking -= u32(lacking !== 0);
    const result = row + load<u32>(record, Field.Out);
    const accepted = u32(load<u8>(result));
    const full = u32(!lacking);
    storeTruth(result, gap, bool(full & accepted & u32(!doubtLeft)), bool(full & (accepted | u32(doubtLeft !== 0))));
  }
  store<u32>(state, u32(!lacking), WindowState.Full);
  store<u32>(state, doubtLeft, WindowState.DoubtLeft);
  if (doubtLeft) markUnsettled();
}

export function stepWindow(op: Op, record: u32, state: u32, rows: u32, end: u32): void {
  const body = state + WindowState.Body;
  const position = min(load<u32>(state, WindowState.Position), load<u32>(record, DfaField.Frames) - 1);
  const isSmall = op === Op.SmallWindow;
  if (!isSmall || windowOf(record + DfaField.Inputs) < 0) classify(record, rows, end);
  const next = isSmall
    ? inline.always(slideSmall(record, body, position, rows, end))
    : slideLarge(op, record, body, position, rows, end);
  store<u32>(state, next, WindowState.Position);
  if (railGap || !load<u32>(state, WindowState.Full)) overrule(record, state, position, rows, end);
}
