import { expect, test } from "vitest";
import { requireDfa, windowDfa } from "../../trainer/logic/automata/automata.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";
import { finiteTruths, traceOf, truthsOf, verdictsOf } from "../support/definition.ts";
import { chance, formulaMakers, MIXED_ATOMS, MIXED_SIGNALS, parseFormula, randomFrames } from "./formulas.ts";

const POOL = parsePool(MIXED_SIGNALS);
const sizeOf = (make, text) => {
  const { stateCount, classCount } = make(parseFormula(text), POOL);
  return [stateCount, classCount];
};

/** Whether the automaton accepts after each frame. */
function walk(dfa, trace) {
  const truths = dfa.inputs.map((input) => truthsOf(input, trace));
  let state = 0;
  return Array.from({ length: trace.length }, (_, frame) => {
    const letter = truths.reduce((bits, truth, bit) => bits | (truth[frame] << bit), 0);
    state = dfa.next[dfa.classOf[letter] * dfa.stateCount + state];
    return dfa.accepting[state];
  });
}

/** The number of states that some trace tells apart, by plain refinement. */
function distinctStates({ stateCount, classCount, next, accepting }) {
  let blocks = [...accepting];
  for (let count = 0; count < new Set(blocks).size; ) {
    count = new Set(blocks).size;
    const rows = blocks.map((block, state) =>
      [block, ...Array.from({ length: classCount }, (_, letter) => blocks[next[letter * stateCount + state]])].join(),
    );
    blocks = rows.map((row) => rows.indexOf(row));
  }
  return new Set(blocks).size;
}

test("automata are minimal, and accept what the definition says", () => {
  const dice = chance(1);
  const { future } = formulaMakers(dice, { atoms: MIXED_ATOMS });
  for (let round = 0; round < 150; round++) {
    const text = future(1 + dice.below(5));
    const pool = parsePool(`${MIXED_SIGNALS}require it: ${text}`);
    const { formula } = pool.rules[0];
    const frames = randomFrames(dice, pool.signals, 24, { values: [0, 1, 2, 3] });
    const trace = traceOf(pool, frames);
    const [window, require] = [windowDfa(formula, pool), requireDfa(formula, pool)];
    const satisfied = (_, last) => finiteTruths(formula, (input) => truthsOf(input, trace).subarray(0, last + 1))[0];
    expect(walk(window, trace), text).toEqual(Array.from({ length: 24 }, satisfied));
    expect(walk(require, trace), text).toEqual([...verdictsOf(pool, frames)[0]]);
    for (const dfa of [window, require]) expect(distinctStates(dfa), text).toBe(dfa.stateCount);
  }
});

test.each([
  ["always (x > 1)", [2, 2]],
  ["(x > 1) until (y > 1)", [3, 3]],
  ["always (x > 5 -> next (y > 1)) && eventually (x > 5)", [4, 4]],
  ["always (x > 5) && eventually (x < 3)", [1, 1]],
  ["always (y in A) && eventually (y in B)", [1, 1]],
  ['always (e == "a") && eventually (e == "b")', [1, 1]],
  ["always (x > 5) || always (x > 3)", [2, 2]],
])("the states and letter classes of %s are %j", (text, size) => {
  expect(sizeOf(windowDfa, text)).toEqual(size);
});

test("a deadline costs a state for each frame, however many requests are open", () => {
  expect(sizeOf(requireDfa, "always (x > 1 -> eventually[0,1000] (y > 1))")).toEqual([1002, 3]);
  expect(sizeOf(requireDfa, "always (x > 1 -> always[0,4000] (y > 1))")[0]).toBe(4002);
  expect(sizeOf(requireDfa, "always (x > 1 -> always[20,60] (y > 1))")[0]).toBeLessThan(2000);
  expect(sizeOf(windowDfa, "eventually[1000,3000] (y > 1)")[0]).toBe(3003);
});

test.each([
  ["always (x > 1 -> eventually[40,40] (y > 1))", /4096 states/],
  ["always (x > 1 -> eventually[30,90] (y > 1))", /4096 states/],
  ["always (x > 1 -> eventually[1000,2000] (y > 1))", /4096 states/],
  ["eventually[0,1000000] (y > 1)", /4096 states/],
  [Array.from({ length: 13 }, (_, at) => `eventually[0,${at}] (s${at} > 0)`).join(" || "), /13 different conditions/],
  [Array.from({ length: 9 }, (_, at) => `eventually (s${at} > 0)`).join(" && "), /256 kinds of frame/],
])("%s is refused", (text, reason) => {
  expect(() => windowDfa(parseFormula(text), POOL)).toThrow(reason);
});
