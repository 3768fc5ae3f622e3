/** Future formulas, as deterministic automata over classes of letters. */
import { markUnsettled, railGap, rowBytes, storeTruth } from "./block";
import { DfaField, Field, MAX_DFA_CLASSES, MAX_DFA_STATES, RequireState, VECTOR_BYTES, WindowState } from "./layout";
import { gather, gatherInDoubt, windowOf } from "./operand";

const possibleClasses = memory.data(MAX_DFA_CLASSES);
const possibleNext = memory.data(MAX_DFA_STATES);

export function windowStateBytes(frames: u32, small: bool): u32 {
  return WindowState.Copies + (small ? (frames + 15) & ~15 : 2 * frames);
}

export function requireStateBytes(stateCount: u32): u32 {
  return RequireState.Possible + stateCount;
}

export function letterCount(record: u32): u32 {
  return 1 << load<u32>(record, DfaField.InputCount);
}

export function acceptingOf(record: u32): u32 {
  return record + DfaField.Tables + letterCount(record);
}

export function successorsOf(record: u32): u32 {
  return acceptingOf(record) + load<u32>(record, DfaField.StateCount);
}

/** The inputs that are surely true, in the low 16 bits, and above them those that are unknown. */
function readLetter(record: u32, row: u32, gap: u32, usedBits: u32, windowed: bool): u32 {
  const inputs = record + DfaField.Inputs;
  if (!gap) return i8x16.bitmask(inline.always(gather(inputs, row, windowed))) & usedBits;
  const surely = i8x16.bitmask(gatherInDoubt(inputs, row, row + gap, i8x16.splat(0))) & usedBits;
  const possibly = i8x16.bitmask(gatherInDoubt(inputs, row + gap, row, i8x16.splat(0))) & usedBits;
  return surely | ((possibly & ~surely) << 16);
}

function classOf(record: u32, letter: u32): u32 {
  return load<u8>(record + (letter & 0xffff), DfaField.Tables);
}

/** Sixteen copies take a letter with one swizzle. Returns the state of the oldest. */
function advanceSmall(copies: u32, frames: u32, successors: v128): u32 {
  let younger = i8x16.splat(0);
  let at = copies;
  do {
    const older = v128.load(at);
    const aged = i8x16.shuffle(younger, older, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30);
    v128.store(at, i8x16.swizzle(successors, aged));
    younger = older;
    at += VECTOR_BYTES;
  } while (at < copies + frames);
  return load<u8>(copies + frames - 1);
}

function advanceLarge(copies: u32, frames: u32, successors: u32, lastState: u32): u32 {
  let younger: u32 = 0;
  for (let at = copies; at < copies + 2 * frames; at += 2) {
    // Saved state comes from outside, so it is not trusted as an index.
    const older = min<u32>(load<u16>(at), lastState);
    store<u16>(at, load<u16>(successors + 2 * younger));
    younger = older;
  }
  return load<u16>(copies + 2 * frames - 2);
}

/** One automaton for a sliding window can need 2^W states, so W staggered copies of the plain one run instead. */
function slide(record: u32, state: u32, rows: u32, end: u32, gap: u32, small: bool, windowed: bool): void {
  const out = load<u32>(record, Field.Out);
  const frames = load<u32>(record, DfaField.Frames);
  const stateCount = load<u32>(record, DfaField.StateCount);
  const usedBits = letterCount(record) - 1;
  const accepting = acceptingOf(record);
  const successors = accepting + stateCount;
  const copies = state + WindowState.Copies;
  const stride = rowBytes();
  let seen = load<u32>(state, WindowState.FramesSeen);
  let doubtLeft = gap ? load<u32>(state, WindowState.DoubtLeft) : 0;
  let row = rows;
  do {
    const letter = inline.always(readLetter(record, row, gap, usedBits, windowed));
    const letterClass = classOf(record, letter);
    const oldest = small
      ? inline.always(advanceSmall(copies, frames, v128.load(successors + letterClass * VECTOR_BYTES)))
      : advanceLarge(copies, frames, successors + 2 * letterClass * stateCount, stateCount - 1);
    seen = min(seen + 1, frames);
    if (gap) doubtLeft = letter >> 16 ? frames : doubtLeft - u32(doubtLeft !== 0);
    const full = u32(seen === frames);
    const accepted = u32(load<u8>(accepting + oldest) !== 0);
    const inDoubt = u32(doubtLeft !== 0);
    storeTruth(row + out, gap, bool(full & accepted & ~inDoubt), bool(full & (accepted | inDoubt)));
    row += stride;
  } while (row < end);
  store<u32>(state, seen, WindowState.FramesSeen);
  store<u32>(state, doubtLeft, WindowState.DoubtLeft);
  if (doubtLeft) markUnsettled();
}

export function stepWindow(record: u32, state: u32, rows: u32, end: u32, small: bool): void {
  // The common case is inlined with constant flags, which leaves no call in its loop.
  const common = small && !railGap && windowOf(record + DfaField.Inputs) >= 0;
  if (common) inline.always(slide(record, state, rows, end, 0, true, true));
  else slide(record, state, rows, end, railGap, small, false);
}

/** Moves the set of possible states by every letter that the unknown inputs allow. */
function spread(record: u32, possible: u32, letter: u32): void {
  const stateCount = load<u32>(record, DfaField.StateCount);
  const classCount = load<u32>(record, DfaField.ClassCount);
  const unknown = letter >> 16;
  memory.fill(possibleClasses, 0, classCount);
  memory.fill(possibleNext, 0, stateCount);
  let guess = unknown;
  do {
    store<u8>(possibleClasses + classOf(record, letter | guess), 1);
    guess = (guess - 1) & unknown;
  } while (guess !== unknown);
  for (let letterClass: u32 = 0; letterClass < classCount; letterClass++) {
    if (!load<u8>(possibleClasses + letterClass)) continue;
    const successors = successorsOf(record) + 2 * letterClass * stateCount;
    for (let from: u32 = 0; from < stateCount; from++) {
      if (load<u8>(possible + from)) store<u8>(possibleNext + load<u16>(successors + 2 * from), 1);
    }
  }
  memory.copy(possible, possibleNext, stateCount);
}

/** A frame with an unknown letter, or after one. The verdict is definite when every possible state agrees. */
function requireInDoubt(record: u32, state: u32, current: u32, letter: u32, result: u32): void {
  const stateCount = load<u32>(record, DfaField.StateCount);
  const possible = state + RequireState.Possible;
  if (!load<u32>(state, RequireState.Spread)) {
    memory.fill(possible, 0, stateCount);
    store<u8>(possible + current, 1);
  }
  spread(record, possible, letter);
  let possibleCount = 0;
  let acceptingCount = 0;
  for (let candidate: u32 = 0; candidate < stateCount; candidate++) {
    if (!load<u8>(possible + candidate)) continue;
    possibleCount++;
    acceptingCount += i32(load<u8>(acceptingOf(record) + candidate) !== 0);
    store<u32>(state, candidate, RequireState.Current);
  }
  store<u32>(state, u32(possibleCount > 1), RequireState.Spread);
  storeTruth(result, railGap, acceptingCount === possibleCount, acceptingCount > 0);
}

export function stepRequire(record: u32, state: u32, rows: u32, end: u32): void {
  const out = load<u32>(record, Field.Out);
  const stateCount = load<u32>(record, DfaField.StateCount);
  const usedBits = letterCount(record) - 1;
  const accepting = acceptingOf(record);
  const successors = accepting + stateCount;
  const gap = railGap;
  for (let row = rows; row < end; row += rowBytes()) {
    const letter = readLetter(record, row, gap, usedBits, false);
    const current = min(load<u32>(state, RequireState.Current), stateCount - 1);
    if ((letter >> 16) | load<u32>(state, RequireState.Spread)) {
      requireInDoubt(record, state, current, letter, row + out);
      continue;
    }
    const next = u32(load<u16>(successors + 2 * (classOf(record, letter) * stateCount + current)));
    store<u32>(state, next, RequireState.Current);
    const fired = load<u8>(accepting + next) !== 0;
    storeTruth(row + out, gap, fired, fired);
  }
  if (load<u32>(state, RequireState.Spread)) markUnsettled();
}
