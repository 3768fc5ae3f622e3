/** Seeded random formulas and traces, as text, for the proofs. */
import { seeded } from "../../core/random.ts";
import { Cursor } from "../../trainer/logic/syntax/cursor.ts";
import { formula } from "../../trainer/logic/syntax/parse-formula.ts";

/** One formula by itself. Its names are not looked up, and future operators may stand anywhere. */
export function parseFormula(text) {
  const cursor = new Cursor(text);
  const parsed = formula(cursor);
  if (cursor.peek().kind !== "end") cursor.expected("the end");
  return parsed;
}

/** Each is 0 or 1 in a trace, and none says anything about another. */
export const FREE_ATOMS = ["p > 0.5", "q > 0.5", "r > 0.5"];

/** Atoms of every kind, many of which imply or exclude each other. Their signals are in `MIXED_SIGNALS`. */
export const MIXED_ATOMS = [
  "x > 1",
  "x >= 3",
  "x < 2",
  "x <= 0.1",
  "x == 2",
  "y != 1",
  "y in A",
  "y in B",
  "y in C",
  'e == "a"',
  'e != "b"',
];
export const MIXED_SIGNALS = 'signal x\nsignal y: hold 1\nsignal e: categories ["a", "b"]\nbands y: [1, 3]\n';

export function chance(seed) {
  const random = seeded(seed);
  const below = (count) => Math.floor(random() * count);
  return { random, below, pick: (choices) => choices[below(choices.length)] };
}

/** Makers of formulas with about `size` operators. Bounds and window lengths are drawn from the lists given. */
export function formulaMakers(
  { below, pick },
  { atoms, pastBounds = [0, 1, 2, 3, 5], futureBounds = [0, 1, 2, 3], windows = [1, 2, 3, 5, 8], pastInside = true },
) {
  const bounds = (choices) => {
    if (below(4) === 0) return "";
    const ends = [below(2) ? 0 : pick(choices), pick(choices)];
    return `[${Math.min(...ends)},${Math.max(...ends)}]`;
  };
  const binary = (make, size, operator) => {
    const left = below(size);
    return `(${make(left)}) ${operator} (${make(size - 1 - left)})`;
  };
  const countTest = () => {
    const comparison = pick(["<", "<=", ">", ">=", "==", "!="]);
    return `${comparison} ${pick([0, 1, 2, pick(pastBounds) >> 1, 1.5])}`;
  };
  const past = (size) => {
    if (size <= 0) return below(40) === 0 ? pick(["true", "false"]) : pick(atoms);
    return pick([
      () => `${pick(["!", "previously"])} (${past(size - 1)})`,
      () => `${pick(["once", "historically"])}${bounds(pastBounds)} (${past(size - 1)})`,
      () => `${pick(["once", "historically"])}${bounds(pastBounds)} (${past(size - 1)})`,
      () => binary(past, size, pick(["&&", "||", "->"])),
      () => binary(past, size, `since${bounds(pastBounds)}`),
      () => `count${bounds(pastBounds)} (${past(size - 1)}) ${countTest()}`,
      () => (windows.length > 0 ? `window[${pick(windows)}] (${future(Math.min(size, 4) - 1)})` : past(size)),
    ])();
  };
  const future = (size) => {
    if (size <= 0) return past(pastInside && below(5) === 0 ? 1 : 0);
    return pick([
      () => `${pick(["!", "next"])} (${future(size - 1)})`,
      () => `${pick(["always", "eventually"])}${bounds(futureBounds)} (${future(size - 1)})`,
      () => `${pick(["always", "eventually"])}${bounds(futureBounds)} (${future(size - 1)})`,
      () => binary(future, size, pick(["&&", "||", "->"])),
      () => binary(future, size, below(3) ? `until${bounds(futureBounds)}` : "release"),
    ])();
  };
  const tree = (depth) =>
    depth === 0
      ? pick(["alarm", "ok"])
      : `if ${past(below(3))} then ${tree(below(depth))} ${depth === 2 ? "unknown ok " : ""}else ${tree(depth - 1)}`;
  return { past, future, tree };
}

/** Frames end to end. Each signal keeps a value, or stays missing, for a run whose length is drawn from `runs`. */
export function randomFrames({ random, pick }, signals, length, { values, runs = [1, 1, 2, 5], missing = 0 }) {
  const frames = new Float32Array(length * signals.length);
  signals.forEach((signal, position) => {
    for (let frame = 0; frame < length; ) {
      const present = signal.categories ? pick([-1, ...signal.categories.keys()]) : pick(values);
      const value = random() < missing ? pick([Number.NaN, Number.NaN, 2e30, Number.NEGATIVE_INFINITY]) : present;
      for (let left = pick(runs); left > 0 && frame < length; left--)
        frames[frame++ * signals.length + position] = value;
    }
  });
  return frames;
}

/** Every sequence of `length` items from `choices`. */
export function* sequences(choices, length) {
  if (length === 0) yield [];
  else for (const start of sequences(choices, length - 1)) for (const choice of choices) yield [...start, choice];
}
