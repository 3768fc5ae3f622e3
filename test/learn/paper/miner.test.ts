import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../../../core/random.ts";
import { Monitor } from "../../../host/runtime/monitor.ts";
import { compile } from "../../../trainer/compiler/compile.ts";
import { Miner } from "../../../trainer/learn/paper/miner.ts";
import { propositionOf, TEMPLATES } from "../../../trainer/learn/paper/templates.ts";
import { countBoth, Timeline } from "../../../trainer/learn/paper/timeline.ts";
import { fitTree } from "../../../trainer/learn/paper/tree.ts";
import { printFormula } from "../../../trainer/logic/syntax/print.ts";

const NAMES = ["a", "b", "c"];

/** A frame is a number whose bits are the truths of a, b and c. */
function minerOn(lives, window) {
  const timeline = new Timeline(
    lives.map((life) => life.length),
    window,
  );
  const propositions = NAMES.map((name, bit) => {
    const holds = timeline.blank();
    for (const [life, frames] of lives.entries()) {
      for (const [frame, truths] of frames.entries()) if ((truths >> bit) & 1) timeline.set(holds, life, frame);
    }
    return propositionOf({ kind: "compare", name, comparison: ">", value: 0 }, holds, timeline);
  });
  const windowsOf = (...chosen) => {
    const windows = timeline.blank();
    for (const [life, first = 0, last = lives[life].length - 1] of chosen) timeline.mark(windows, life, first, last);
    return windows;
  };
  return { miner: new Miner(timeline, propositions), windowsOf };
}

/** Runs of one frame, some longer than a word, so that operators carry from word to word. */
const life = fc
  .array(fc.tuple(fc.nat(7), fc.constantFrom(1, 1, 2, 5, 40)), { minLength: 1, maxLength: 20, size: "max" })
  .map((runs) => runs.flatMap(([truths, length]) => Array(length).fill(truths)));

test.each([...TEMPLATES.entries()].map(([template, { name, arity }]) => ({ template, name, arity })))(
  "the miner finds $name in the windows where the compiled table does",
  ({ template, arity }) => {
    const conjuncts = fc.array(fc.nat(NAMES.length ** arity - 1), { minLength: 1, maxLength: 2 });
    const windows = fc.constantFrom(2, 3, 7, 30, 32, 33, 70);
    fc.assert(
      fc.property(fc.array(life, { minLength: 1, maxLength: 3 }), windows, conjuncts, (lives, window, instances) => {
        const { miner, windowsOf } = minerOn(lives, window);
        const mined = miner.realise({ template, instances });
        const rules = [{ kind: "alarm", name: "mined", formula: mined.formula }];
        const signals = NAMES.map((name) => ({ name }));
        const engine = Monitor.loadSync(compile({ signals, channels: [], bands: [], rules })).engine();
        for (const [position, frames] of lives.entries()) {
          engine.reset();
          const readings = frames.flatMap((truths) => NAMES.map((_, bit) => (truths >> bit) & 1));
          const found = frames.map((_, frame) => countBoth(mined.windows, windowsOf([position, frame, frame])));
          expect(found).toEqual([...engine.run(Float32Array.from(readings)).status]);
        }
      }),
      { seed: 1, numRuns: 30 },
    );
  },
);

const contrastOf = (failure, normal) => ({
  failure: { windows: failure, weight: 1 },
  normal: { windows: normal, weight: 1 },
});

test("it finds the one order of events that tells the classes apart", () => {
  const [a, b] = [1, 2];
  const failing = [
    [0, a, 0, b, 0],
    [0, 0, a, b, 0],
    [a, 0, 0, 0, b],
  ];
  const normal = [
    [0, b, 0, a, 0],
    [0, 0, b, a, 0],
    [b, 0, 0, 0, a],
  ];
  const { miner, windowsOf } = minerOn([...failing, ...normal], 5);
  const contrast = contrastOf(windowsOf([0], [1], [2]), windowsOf([3], [4], [5]));
  const [best] = miner.mine(contrast, seeded(1));
  expect([
    "window[5] always (a > 0 -> next eventually (b > 0))",
    "window[5] ((a > 0 && !(b > 0)) release !(b > 0))",
  ]).toContain(printFormula(best.formula));
});

test("a tree selects the formulas that matter and combines them", () => {
  const lives = Array.from({ length: 8 }, (_, truths) => [0, truths]);
  const { miner, windowsOf } = minerOn(lives, 2);
  const eventually = TEMPLATES.findIndex(({ name }) => name === "eventually");
  const [a, b, c] = NAMES.map((_, instance) => miner.realise({ template: eventually, instances: [instance] }));
  // The failures are those with a and without c.
  const contrast = contrastOf(windowsOf([1], [3]), windowsOf([0], [2], [4], [5], [6], [7]));
  expect(fitTree([a, b, c], contrast, 2)).toEqual({
    tree: { test: a.formula, yes: { test: c.formula, yes: { leaf: false }, no: { leaf: true } }, no: { leaf: false } },
    accuracy: 1,
  });
});
