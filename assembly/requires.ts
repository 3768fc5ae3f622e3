/** A `require`: one walk of its automaton, which accepts where a bad prefix ends. */
import { markUnsettled, railGap, rowBytes, storeTruth } from "./block";
import { acceptingOf, classOf, stateCountOf, successorsOf, usedBits } from "./dfa";
import { DfaField, Field, MAX_DFA_CLASSES, MAX_DFA_STATES, RequireState } from "./layout";
import { gatherBits } from "./operand";

const possibleClasses = memory.data(MAX_DFA_CLASSES);
const possibleNext = memory.data(MAX_DFA_STATES);

export function requireStateBytes(stateCount: u32): u32 {
  return RequireState.Possible + stateCount;
}

/** Moves the set of possible states by every letter that the unknown inputs allow. */
function spread(record: u32, possible: u32, letter: u32): void {
  const stateCount = stateCountOf(record);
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
  const stateCount = stateCountOf(record);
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
  const stateCount = stateCountOf(record);
  const used = usedBits(record);
  const accepting = acceptingOf(record);
  const successors = accepting + stateCount;
  const gap = railGap;
  for (let row = rows; row < end; row += rowBytes()) {
    const letter = inline.always(gatherBits(record + DfaField.Inputs, row, gap, false)) & used;
    const current = min(load<u32>(state, RequireState.Current), stateCount - 1);
    if ((letter >> 16) | load<u32>(state, RequireState.Spread)) {
      requireInDoubt(record, state, current, letter, row + out);
      continue;
    }
    const next = u32(load<u16>(successors + 2 * (classOf(record, letter) * stateCount + current)));
    store<u32>(state, next, RequireState.Current);
    const fired = load<u8>(accepting + next) !== 0;
    inline.always(storeTruth(row + out, gap, fired, fired));
  }
  if (load<u32>(state, RequireState.Spread)) markUnsettled();
}
