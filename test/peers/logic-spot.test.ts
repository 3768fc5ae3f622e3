/** Our automata against those of Spot's `ltlf2dfa`, which are minimal and accept on their edges. */
import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { requireDfa, windowDfa } from "../../trainer/logic/automata/automata.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";
import { chance, FREE_ATOMS, formulaMakers, parseFormula, sequences } from "../logic/formulas.ts";
import { traceOf, truthsOf } from "../support/definition.ts";

const NAMES = ["p", "q", "r"];
const POOL = parsePool(NAMES.map((name) => `signal ${name}`).join("\n"));
const FRAMES = [...sequences([0, 1], NAMES.length)];

/**
 * Spot keeps the states "true" and "false" out of its minimisation, and so may leave their twins in. With the verdict
 * turned over where z holds at the last frame, no state is a constant; our frames leave z false.
 */
const withoutSinks = (formula) => `(${formula}) xor GFz`;

function inSpotSyntax(formula) {
  const [a, b] = [formula.operand, formula.left, formula.right]
    .filter(Boolean)
    .map((part) => `(${inSpotSyntax(part)})`);
  const span = formula.bounds ? `[${formula.bounds.from}..${formula.bounds.to}` : "";
  const until = (from, to) => {
    const later = to > 0 ? `${a} & X[!](${until(from - 1, to - 1)})` : "0";
    return from > 0 ? later : `${b} | (${later})`;
  };
  return {
    constant: () => String(Number(formula.value)),
    compare: () => formula.name,
    not: () => `!${a}`,
    and: () => `${a} & ${b}`,
    or: () => `${a} | ${b}`,
    implies: () => `${a} -> ${b}`,
    next: () => `X[!]${a}`,
    always: () => `G${span && `${span}]`}${a}`,
    eventually: () => `F${span && `${span}!]`}${a}`,
    release: () => `${a} R ${b}`,
    until: () => (formula.bounds ? until(formula.bounds.from, formula.bounds.to) : `${a} U ${b}`),
  }[formula.kind]();
}

/** From the HOA format: for each state and each of `FRAMES`, the edge taken. */
function readAutomaton(hoa) {
  const names = [...hoa.match(/^AP: .*$/m)[0].matchAll(/"(\w)"/g)].map(([, name]) => NAMES.indexOf(name));
  const holds = (label, frame) => {
    const isTrue = (atom) => (frame[names[atom.replace("!", "")]] === 1) !== atom.startsWith("!");
    return label.split(" | ").some((cube) => cube.split("&").every(isTrue));
  };
  const rows = hoa
    .split("State: ")
    .slice(1)
    .map((text) => {
      const edges = [...text.matchAll(/^\[(.*)\] (\d+)( \{0\})?$/gm)];
      const taken = FRAMES.map((frame) => edges.find(([, label]) => holds(label, frame)));
      return taken.map(([, , to, mark]) => ({ to: Number(to), accepts: Boolean(mark) }));
    });
  return { start: Number(hoa.match(/^Start: (\d+)/m)[1]), edge: (state, frame) => rows[state][frame] };
}

/** Walks both automata over every pair of states that they reach together. Returns Spot's states on the way. */
function expectSameLanguage(dfa, spot, text) {
  const trace = traceOf(POOL, FRAMES.flat());
  const truths = dfa.inputs.map((input) => truthsOf(input, trace));
  const classes = FRAMES.map(
    (_, frame) => dfa.classOf[truths.reduce((bits, truth, bit) => bits | (truth[frame] << bit), 0)],
  );
  const pairs = new Map([["start", [0, spot.start]]]);
  for (const [ours, theirs] of pairs.values()) {
    classes.forEach((letterClass, frame) => {
      const [next, { to, accepts }] = [dfa.next[letterClass * dfa.stateCount + ours], spot.edge(theirs, frame)];
      if (Boolean(dfa.accepting[next]) !== accepts) expect.fail(`the languages differ for ${text}`);
      pairs.set(`${next} ${to}`, [next, to]);
    });
  }
  return [...new Set([...pairs.values()].map(([, theirs]) => theirs))];
}

/** Where states accept, each kind of edge needs a state of its own, and so does a start that no edge leads to. */
function sizeOf(spot, states) {
  const columns = FRAMES.map((_, frame) => states.map((state) => spot.edge(state, frame)));
  const distinct = (items) => new Set(items.map((item) => JSON.stringify(item))).size;
  const edges = columns.flat();
  return {
    stateCount: distinct(edges) + Number(edges.every(({ to }) => to !== spot.start)),
    classCount: distinct(columns),
  };
}

/** Fires on an edge that rejects and leads to a state that never accepts again, and then starts afresh. */
function badPrefixes(spot) {
  const isHopeless = (state) =>
    FRAMES.every((_, frame) => spot.edge(state, frame).to === state && !spot.edge(state, frame).accepts);
  const edge = (state, frame) => {
    const { to, accepts } = spot.edge(state, frame);
    return isHopeless(to) && !accepts ? { to: spot.start, accepts: true } : { to, accepts: false };
  };
  return { start: spot.start, edge };
}

test("languages and sizes agree with Spot on 2,000 formulas", () => {
  const dice = chance(1);
  const { future } = formulaMakers(dice, { atoms: FREE_ATOMS, pastInside: false });
  const texts = new Set();
  while (texts.size < 2000) texts.add(future(1 + dice.below(7)));
  const input = [...texts].map((text) => `${withoutSinks(inSpotSyntax(parseFormula(text)))}\n`).join("");
  const automata = execFileSync("ltlf2dfa", ["-F-", "-Ht", "--translation=direct"], {
    input,
    encoding: "utf8",
    maxBuffer: 1 << 28,
  }).split("--END--");
  expect(automata.length - 1).toBe(texts.size);
  [...texts].forEach((text, at) => {
    const [formula, spot] = [parseFormula(text), readAutomaton(automata[at])];
    const dfa = windowDfa(formula, POOL);
    const { stateCount, classCount } = dfa;
    expect({ stateCount, classCount }, text).toEqual(sizeOf(spot, expectSameLanguage(dfa, spot, text)));
    expectSameLanguage(requireDfa(formula, POOL), badPrefixes(spot), text);
  });
});
