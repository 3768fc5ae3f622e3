import { expect, test } from "vitest";
import { regrouped } from "../../trainer/logic/automata/reshape.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";
import { finiteTruths, traceOf, truthsOf } from "../support/definition.ts";
import { monitorOf } from "../support/monitors.ts";
import { chance, formulaMakers, MIXED_ATOMS, MIXED_SIGNALS, parseFormula, randomFrames } from "./formulas.ts";
import { prove } from "./proofs.ts";

const firings = (text, frames) => [...monitorOf(text).engine().run(Float32Array.from(frames.flat())).status];

test("regrouping keeps a formula's truth", () => {
  const dice = chance(3);
  const { future } = formulaMakers(dice, { atoms: MIXED_ATOMS });
  const pool = parsePool(MIXED_SIGNALS);
  const part = () => `${dice.pick(["", "G", "F", "G[1,2]", "F[1,2]"])} (${future(dice.below(2))})`;
  for (let round = 0; round < 200; round++) {
    const text = Array.from({ length: 4 }, part).join(dice.pick([" && ", " || "]));
    const trace = traceOf(pool, randomFrames(dice, pool.signals, 8, { values: [0, 1, 2, 3] }));
    const truths = (formula) => finiteTruths(formula, (input) => truthsOf(input, trace));
    expect(truths(regrouped(parseFormula(text))), text).toEqual(truths(parseFormula(text)));
  }
});

test.each([
  ["of always", (limits) => limits.map((limit) => `always (${limit})`).join(" && ")],
  ["under always", (limits) => `always ((s0 > 5 -> next (s1 > 0)) && ${limits.join(" && ")})`],
])("a require may have forty conjuncts %s", (_, spelled) => {
  const limits = Array.from({ length: 40 }, (_, at) => `s${at} < 9`);
  const frames = [-1, 39, -1, 17].map((high) => limits.map((_, at) => (at === high ? 10 : 0)));
  expect(firings(`require it: ${spelled(limits)}`, frames)).toEqual([0, 1, 0, 1]);
});

test.each([
  ["eventually", 10, 20],
  ["eventually", 15, 15],
  ["eventually", 300, 340],
  ["always", 30, 60],
])("a response %s[%i,%i] fires when one that was asked for since the last firing is missed", (kind, from, to) => {
  const { random } = chance(from);
  const answerRate = kind === "always" ? 0.97 : 1 / (to - from + 2);
  const frames = Array.from({ length: 8000 }, () => [Number(random() < 0.08), Number(random() < answerRate)]);
  const isMissed = (asked, now) => {
    if (kind === "always") return now >= asked + from && now <= asked + to && !frames[now][1];
    return now === asked + to && frames.slice(asked + from, now + 1).every(([, answer]) => !answer);
  };
  let open = [];
  const expected = frames.map(([asks], now) => {
    open = [...open, ...(asks ? [now] : [])].filter((asked) => now <= asked + to);
    const fires = open.some((asked) => isMissed(asked, now));
    if (fires) open = [];
    return Number(fires);
  });
  expect(expected.filter(Boolean).length).toBeGreaterThan(10);
  expect(firings(`require it: always (p > 0 -> ${kind}[${from},${to}] (q > 0))`, frames)).toEqual(expected);
});

test("a response that can only ask for another is a bad prefix at once", () => {
  expect(firings("require it: always (p > 0 -> eventually[5,70] (p > 1))", [0, 1, 0])).toEqual([0, 1, 0]);
});

test("a window keeps its own automaton where those of its parts would be past the limits", () => {
  const pool = parsePool("alarm it: window[70] always (p > 0 || eventually[0,5] always[0,60] (p > 0 -> q > 0))");
  const frames = randomFrames(chance(4), pool.signals, 600, { values: [0, 1], runs: [1, 4, 70] });
  expect(prove(pool, [frames])).toBe(600);
});
