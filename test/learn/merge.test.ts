import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../../core/random.ts";
import { Monitor } from "../../host/runtime/monitor.ts";
import { compile } from "../../trainer/compiler/compile.ts";
import { framesFor } from "../../trainer/data/lives/frames.ts";
import { withoutRedundant } from "../../trainer/learn/paper/prune.ts";
import { mergePools } from "../../trainer/learn/pool/merge.ts";
import { withoutUnused } from "../../trainer/learn/pool/names.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";
import { printPool } from "../../trainer/logic/syntax/print.ts";
import { describeChanges } from "../../trainer/report/changes.ts";

const SIGNALS = [{ name: "x" }, { name: "y" }, { name: "z" }, { name: "mode", categories: ["a", "b", "c"] }];
const random = seeded(1);
const frames = Float32Array.from({ length: 300 * SIGNALS.length }, () =>
  random() < 0.15 ? Number.NaN : Math.floor(3 * random()),
);

/** Through the pool's text, so that what is merged can also be read back. */
function trace(pool) {
  const monitor = Monitor.loadSync(compile(parsePool(printPool(pool))));
  const own = framesFor(monitor.description.signals, { signals: SIGNALS }, { frames, frameCount: 300 });
  const { status, rules, unknown } = monitor.engine().trace(own);
  const verdictsOf = (rule) => Array.from(rules, (word, at) => ((word >> rule) & 1) + 2 * ((unknown[at] >> rule) & 1));
  return { status, verdicts: pool.rules.map((_, rule) => verdictsOf(rule)) };
}

/** Pools that use the same few names for things that may or may not differ. */
const rivalPool = fc
  .record({
    categories: fc.shuffledSubarray(["a", "b", "c"], { minLength: 2 }),
    span: fc.constantFrom(2, 5),
    cut: fc.constantFrom(0.5, 1.5),
    second: fc.constantFrom("level_2", "scaled"),
  })
  .map(({ categories, span, cut, second }) =>
    parsePool(`
      signal x
      signal y
      signal mode: categories ${JSON.stringify(categories)}
      channel level = smooth(x, ${span})
      channel ${second} = normalise(level, mode, [0, 1], [1, 2])
      bands y: [${cut}]
      bands level: [${cut}]
      alarm high: ${second} > 0.3 || mode == "${categories[0]}" && y in B
      tree banded: if once[0,1] (level in A) then ok else if y in A then alarm else ok`),
  );

test("every rule of two merged pools gives the verdicts that it gave alone", () => {
  fc.assert(
    fc.property(rivalPool, rivalPool, (base, added) => {
      const merged = mergePools(base, added);
      expect(merged.rules.slice(0, 2)).toEqual(base.rules);
      expect(trace(merged).verdicts).toEqual([...trace(base).verdicts, ...trace(added).verdicts]);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("equal channels are shared, and the estimate follows a renamed one", () => {
  const pool = (life) => parsePool(`channel level = smooth(x, 3)\nchannel rul = ${life} - level\nestimate rul`);
  const merged = mergePools(pool(30), pool(40));
  expect(merged.channels.map(({ name }) => name)).toEqual(["level", "rul", "rul_2"]);
  expect(merged.estimate).toEqual({ channel: "rul_2" });
  expect(withoutUnused(merged).channels.map(({ name }) => name)).toEqual(["level", "rul_2"]);
});

test.each([
  ['signal x: unit "psi"\nalarm a: x > 1', 'signal x: unit "kPa"\nalarm a: x > 1', /psi.*kPa/],
  ["alarm a: x > 1", 'alarm a: x == "on"', /number and as a category/],
  ["channel x = y + 1\nalarm a: x > 1", "alarm a: x > 1", /both a signal and a channel/],
])("pools that disagree about a signal are refused: %s", (base, added, reason) => {
  expect(() => mergePools(parsePool(base), parsePool(added))).toThrow(reason);
});

const { tree } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 2, withCrossShrink: true },
    fc.constantFrom("ok", "ok", "alarm"),
    fc
      .tuple(fc.constantFrom("x", "y", "z"), tie("tree"), tie("tree"))
      .map(([name, yes, no]) => `(if ${name} > 1 then ${yes} else ${no})`),
  ),
}));

test("pruning changes the status of no frame, even where readings are missing", () => {
  let pruned = 0;
  fc.assert(
    fc.property(fc.array(tree, { minLength: 2, maxLength: 4 }), (trees) => {
      const rules = trees.map((text, position) => `learned tree t${position}: ${text}`);
      const pool = parsePool(["signal x: hold 0", "signal y: hold 0", "signal z: hold 0", ...rules].join("\n"));
      const lean = withoutRedundant(pool);
      pruned += pool.rules.length - lean.rules.length;
      expect(trace(lean).status).toEqual(trace(pool).status);
    }),
    { seed: 1, numRuns: 100 },
  );
  expect(pruned).toBeGreaterThan(50);
});

test("pruning takes the narrower and the later of learned rules, and never an expert's", () => {
  const pool = parsePool(`
    tree written: if x > 1 then if y > 1 then alarm else ok else ok
    learned tree narrow: if y > 1 then if x > 1 then alarm else ok else ok
    learned alarm wide: x > 1
    learned tree again: if x > 1 then alarm else ok
    learned alarm other: z > 1`);
  expect(withoutRedundant(pool).rules.map(({ name }) => name)).toEqual(["written", "wide", "other"]);
});

test("changes are told by rule, and a rule changes with the channel under it", () => {
  const old = parsePool("channel w = smooth(x, 3)\nalarm worn: w > 1\nalarm hot: y > 1\nalarm loud: z > 1");
  const next = parsePool("channel w = smooth(x, 9)\nestimate w\nalarm worn: w > 1\nalarm hot: y > 1\nalarm wet: v > 1");
  expect(describeChanges(old, next)).toEqual([
    "Rules added: wet.",
    "Rules changed: worn.",
    "Rules removed: loud.",
    "Rules kept as they were: hot.",
    "Signals that the feed must now carry as well: v.",
    "Signals no longer read: z.",
    "The remaining-life estimate is new.",
  ]);
});
