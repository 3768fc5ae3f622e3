import fc from "fast-check";
import { expect, test } from "vitest";
import { Ranges } from "../../trainer/logic/checks/ranges.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";
import { monitorOf } from "../support/monitors.ts";

const NONE = Number.NaN;
const present = (values) => values.filter((value) => !Number.isNaN(value));
const total = (values) => values.reduce((sum, value) => sum + value, 0);
const mean = (values) => total(values) / values.length;
/** Applies a definition to each prefix of the life. The result is missing where the input is. */
const causal = (xs, define) => xs.map((x, frame) => (Number.isNaN(x) ? NONE : define(xs.slice(0, frame + 1))));
const pointwise = (define) => (xs, ys) => xs.map((x, frame) => define(x, ys[frame]));

const smooth = (xs, frames) =>
  causal(xs, (seen) => {
    const newestFirst = present(seen).reverse();
    const weights = newestFirst.map((_, age) => (1 - 1 / frames) ** age);
    return total(newestFirst.map((x, age) => x * weights[age])) / total(weights);
  });

function despike(xs, step, low, high, standIn) {
  let accepted = NONE;
  let doubtedBefore = false;
  return causal(xs, (seen) => {
    const x = seen.at(-1);
    const doubted = x < low || x > high || Math.abs(x - accepted) > step;
    const believed = !doubted || doubtedBefore;
    if (believed) accepted = x;
    doubtedBefore = doubted;
    return believed ? x : (standIn ?? accepted);
  });
}

function regime(x, y) {
  const distances = [
    [-5, 0],
    [0.1, 6],
    [5, -3],
    [9, 9],
    [-8.7, -8],
  ].map(([a, b]) => present([((x - a) / 2) ** 2, ((y - b) / 4) ** 2]));
  const sums = distances.map(total);
  return distances[0].length === 0 ? NONE : sums.indexOf(Math.min(...sums));
}

const DEFINITIONS = {
  "age()": (xs) => xs.map((_, frame) => frame + 1),
  "smooth(x, 5)": (xs) => smooth(xs, 5),
  "smooth(y, 1)": (_, ys) => ys,
  "trend(x, 4)": (xs) => pointwise((once, twice) => (once - twice) / 3)(smooth(xs, 4), smooth(smooth(xs, 4), 4)),
  "baseline(y, 3)": (_, ys) => causal(ys, (seen) => mean(present(seen).slice(0, 3))),
  "average(x, 4)": (xs) => causal(xs, (seen) => mean(present(seen.slice(-4)))),
  "average(y, 1)": (_, ys) => ys,
  "increase(x, 3)": (xs) => causal(xs, (seen) => seen.at(-1) - (present(seen.slice(0, -3)).at(-1) ?? present(seen)[0])),
  "despike(x, 6, -8, 7)": (xs) => despike(xs, 6, -8, 7),
  "despike(y, 5, -7, 8, 0.5)": (_, ys) => despike(ys, 5, -7, 8, 0.5),
  "within(y, -2, 5)": pointwise((_, y) => (y >= -2 && y <= 5 ? y : NONE)),
  "regime(x, 2, [-5, 0.1, 5, 9, -8.7], y, 4, [0, 6, -3, 9, -8])": pointwise(regime),
  "normalise(x, y, [1, 2], [2, 4])": pointwise((x, y) => (x - [1, 2][y]) / [2, 4][y]),
  "normalise(y, 0, [3], [2])": pointwise((_, y) => (y - 3) / 2),
  "index(1 + 3 * x - y)": pointwise((x, y) => 1 + (Number.isNaN(y) ? 4 * x : 3 * x - y)),
  "curve(x, [-4, 0, 2], [1, 3, -3])": pointwise((x) => (x < -4 ? 1 : x < 0 ? 3 + x / 2 : x > 2 ? -3 : 3 - 3 * x)),
  "2 * x - 3 * y + 4": pointwise((x, y) => 2 * x - 3 * y + 4),
  "x + y + abs(x) - 1": pointwise((x, y) => x + y + Math.abs(x) - 1),
  "x * y": pointwise((x, y) => x * y),
  "x / y": pointwise((x, y) => (y === 0 ? NONE : x / y)),
  "min(x, 2)": pointwise((x) => Math.min(x, 2)),
  "max(y, x)": pointwise(Math.max),
  "clamp(x, -2, abs(y))": pointwise((x, y) => Math.min(Math.max(x, -2), Math.abs(y))),
  "shrink(x, 3)": pointwise((x) => Math.sign(x) * Math.max(Math.abs(x) - 3, 0)),
  "mod(x, 3)": pointwise((x) => ((x % 3) + 3) % 3),
  "clamp(y, -2, 3)": pointwise((_, y) => Math.min(Math.max(y, -2), 3)),
  "max(x, -1)": pointwise((x) => Math.max(x, -1)),
  "otherwise(y, 7)": pointwise((_, y) => (Number.isNaN(y) ? 7 : y)),
  "sqrt(x)": pointwise(Math.sqrt),
  "log(y)": pointwise((_, y) => (y > 0 ? Math.log(y) : NONE)),
  "bit(x, 0)": pointwise((x) => (Number.isNaN(x) ? NONE : x & 1)),
  "bits(y / 2, 1, 3)": pointwise((_, y) => (y % 2 === 0 ? ((y / 2) >> 1) & 7 : NONE)),
  "otherwise(x, y)": pointwise((x, y) => (Number.isNaN(x) ? y : x)),
  "10 + (if x > 0 then y else 1) + (if y < 2 then 3 unknown 5 else 7)": pointwise(
    (x, y) => 10 + (x > 0 ? y : x <= 0 ? 1 : NONE) + (y < 2 ? 3 : y >= 2 ? 7 : 5),
  ),
};

function channelsOf(expressions, declarations = "signal x: hold 0\nsignal y: hold 0") {
  const names = expressions.map((_, position) => `c${position}`);
  const definitions = expressions.map((expression, position) => `channel ${names[position]} = ${expression}`);
  const monitor = monitorOf([declarations, ...definitions].join("\n"));
  return (frames) =>
    monitor
      .engine()
      .trace(Float32Array.from(frames.flat()), names)
      .channels.map((values) => [...values]);
}

test("any set of channels, packed into vectors together, meets the definitions", () => {
  const reading = fc.oneof({ arbitrary: fc.integer({ min: -10, max: 10 }), weight: 5 }, fc.constant(NONE));
  const life = fc.array(fc.tuple(reading, reading), { minLength: 1, maxLength: 120, size: "max" });
  fc.assert(
    fc.property(fc.shuffledSubarray(Object.keys(DEFINITIONS), { minLength: 1 }), life, (expressions, frames) => {
      const found = channelsOf(expressions)(frames);
      for (const [position, expression] of expressions.entries()) {
        const expected = DEFINITIONS[expression](
          frames.map(([x]) => x),
          frames.map(([, y]) => y),
        );
        const differs = (value, frame) =>
          Number.isNaN(value) !== Number.isNaN(expected[frame]) || Math.abs(value - expected[frame]) > 1e-4;
        expect(found[position].findIndex(differs), expression).toBe(-1);
      }
    }),
    { seed: 1, numRuns: 150 },
  );
});

test("a missing reading takes the last good one for the stated frames, and is then stale", () => {
  const readings = [NONE, 1, NONE, NONE, NONE, 2, Number.POSITIVE_INFINITY, -3e38, NONE];
  expect(channelsOf(["x"], "signal x: hold 2")(readings)).toEqual([[NONE, 1, 1, 1, NONE, 2, 2, 2, NONE]]);
});

test("a word too large for a float to hold exactly has no bits", () => {
  expect(channelsOf(["bit(x, 0)", "bits(x, 20, 23)"], "signal x")([2 ** 24 - 1, 2 ** 24 + 1])).toEqual([
    [1, NONE],
    [15, NONE],
  ]);
});

test("the mean of a status word is never taken", () => {
  expect(monitorOf("channel hot = bit(status, 3)\nalarm a: hot == 1").description.signals[0].gather).toBe("last");
});

test("a reading that has stayed the same for too long is missing until it moves, and gaps do not excuse it", () => {
  const readings = [0, 0, 1, 1, NONE, 1, 1, 2];
  expect(channelsOf(["x"], "signal x: hold 0, stuck after 2")(readings)).toEqual([[0, 0, 1, 1, NONE, NONE, NONE, 2]]);
});

test("every value of a channel lies in the range that the checks give it", () => {
  const inner = fc.constantFrom("x", "clamp(x, -3, 2)", "abs(x) + 1", "curve(x, [0, 4], [13.6, 13])", "bit(x, 1)");
  const reading = fc.oneof(fc.integer({ min: -10, max: 10 }), fc.float({ min: -1e6, max: 1e6 }));
  const life = fc.array(fc.tuple(reading, reading), { minLength: 30, maxLength: 60 });
  let bounded = 0;
  fc.assert(
    fc.property(inner, inner, life, (first, second, frames) => {
      const inputs = { x: `(${first})`, y: `(${second.replace("x", "y")})` };
      const expressions = Object.keys(DEFINITIONS).map((text) =>
        text.replace(/\b[xy]\b(?! [<>])/g, (name) => inputs[name]),
      );
      for (const [position, values] of channelsOf(expressions)(frames).entries()) {
        const [low, high] = new Ranges(parsePool(`channel c = ${expressions[position]}`)).named("c");
        expect(
          values.filter((value) => value < Math.fround(low) || value > Math.fround(high)),
          expressions[position],
        ).toEqual([]);
        bounded += Number(Number.isFinite(high - low));
      }
    }),
    { seed: 3, numRuns: 40 },
  );
  expect(bounded).toBeGreaterThan(400);
});

test("a huge reading leaves no error behind in an average", () => {
  const [averages] = channelsOf(["average(x, 3)"], "signal x")([1e20, 1, 1, 1, 1, 1, 1, 1]);
  expect(averages.slice(-2)).toEqual([1, 1]);
});

test("any sum of trees gives the leaves that a walk reaches", () => {
  const leaf = fc.oneof(fc.integer({ min: -9, max: 9 }), fc.constantFrom("x", "y"));
  const question = fc.record({
    name: fc.constantFrom("x", "y"),
    limit: fc.integer({ min: -3, max: 3 }),
    above: fc.boolean(),
  });
  const { tree } = fc.letrec((same) => ({
    tree: fc.record({ question, yes: same("branch"), no: same("branch"), unknown: fc.option(same("branch")) }),
    branch: fc.oneof({ maxDepth: 3 }, leaf, same("tree")),
  }));
  const print = (node) => {
    if (typeof node !== "object") return node;
    const { name, limit, above } = node.question;
    const unknown = node.unknown === null ? "" : `unknown ${print(node.unknown)}`;
    return `(if ${name} ${above ? ">" : "<="} ${limit} then ${print(node.yes)} ${unknown} else ${print(node.no)})`;
  };
  const walk = (node, readings) => {
    if (node === null) return NONE;
    if (typeof node !== "object") return readings[node] ?? node;
    const { name, limit, above } = node.question;
    if (Number.isNaN(readings[name])) return walk(node.unknown, readings);
    return walk(readings[name] > limit === above ? node.yes : node.no, readings);
  };
  const readings = [NONE, -4, -2, -1, 0, 1, 2, 4];
  const frames = readings.flatMap((x) => readings.map((y) => [x, y]));
  fc.assert(
    fc.property(fc.array(tree, { minLength: 1, maxLength: 10 }), (trees) => {
      const [found] = channelsOf([`100 + ${trees.map(print).join(" + ")}`])(frames);
      expect(found).toEqual(frames.map(([x, y]) => total([100, ...trees.map((root) => walk(root, { x, y }))])));
    }),
    { seed: 2, numRuns: 100 },
  );
});

test("a mean over many frames follows a small change in a large reading", () => {
  const frames = new Float32Array(200_000).fill(1400).fill(1403, 50_000);
  const text =
    "channel smoothed = smooth(x, 100000)\nchannel first = baseline(x, 200000)\nchannel recent = average(x, 100000)";
  const { channels } = monitorOf(text).engine().trace(frames, ["smoothed", "first", "recent"]);
  const shareOfNew = (1 - Math.exp(-1.5)) / (1 - Math.exp(-2));
  expect(channels[0].at(-1)).toBeCloseTo(1400 + 3 * shareOfNew, 1);
  expect(channels[1].at(-1)).toBeCloseTo(1402.25, 2);
  expect(channels[2][124_999]).toBeCloseTo(1402.25, 2);
  expect(channels[2].at(-1)).toBeCloseTo(1403, 2);
});
