/**
 * A window whose automaton remembers one bit needs no automaton. Each letter sets that bit, clears it or leaves it,
 * since LTL cannot toggle, and so the bit is a `since`. The verdict follows from the bit and the last letter.
 */
import type { Formula } from "../syntax/syntax.ts";
import { and, FALSE, not, or, TRUE } from "./basis.ts";
import type { Dfa } from "./dfa.ts";

/** The formula that has this truth table, where input i is bit i of a row's number. */
function formulaFor(truths: readonly boolean[], inputs: readonly Formula[]): Formula {
  if (!truths.includes(!truths[0])) return truths[0] ? TRUE : FALSE;
  const half = truths.length / 2;
  const [without, within] = [truths.slice(0, half), truths.slice(half)];
  const [no, yes, input] = [formulaFor(without, inputs), formulaFor(within, inputs), inputs[Math.log2(half)]];
  const rises = within.some((truth, row) => truth && !without[row]);
  const falls = without.some((truth, row) => truth && !within[row]);
  if (!rises && !falls) return no;
  return or(rises ? and(input, yes) : yes, falls ? and(not(input), no) : no);
}

/** The window's verdict once it is full and known, or undefined if the automaton remembers more. */
export function asLatch(dfa: Dfa, frames: number): Formula | undefined {
  const { inputs, classOf, classCount, stateCount, next, accepting } = dfa;
  const successor = (state: number, letterClass: number) => next[letterClass * stateCount + state];
  const classes = [...Array(classCount).keys()];
  // States that differ only in their verdict remember the same.
  const memories = Array.from(accepting, (_, state) =>
    classes.map((letterClass) => successor(state, letterClass)).join(),
  );
  if (new Set(memories).size > 2) return undefined;
  const isSet = (state: number) => memories[state] !== memories[0];
  const sources = [0, Math.max([...memories.keys()].findIndex(isSet), 0)];
  const [fromClear, fromSet] = sources.map((state) =>
    Array.from(classOf, (letterClass) => successor(state, letterClass)),
  );
  const needsEarlierBit = fromClear.some(
    (state, letter) => state !== fromSet[letter] && isSet(state) === isSet(fromSet[letter]),
  );
  if (needsEarlierBit) return undefined;
  const [left, right] = [fromSet, fromClear].map((states) => formulaFor(states.map(isSet), inputs));
  const bit: Formula = { kind: "since", bounds: { from: 0, to: frames - 1 }, left, right };
  // A letter that sets the bit never leaves it clear, nor the other way round, so those rows are free.
  const whileClear = fromClear.map((state) => (isSet(state) ? sources[0] : state));
  const whileSet = fromSet.map((state) => (isSet(state) ? state : sources[1]));
  return formulaFor(
    [...whileClear, ...whileSet].map((state) => accepting[state] === 1),
    [...inputs, bit],
  );
}
