import { expect, test } from "vitest";
import { seeded } from "../../../core/random.ts";
import { Monitor } from "../../../host/runtime/monitor.ts";
import { compile } from "../../../trainer/compiler/compile.ts";
import { breakpointsOf } from "../../../trainer/learn/paper/breakpoints.ts";
import { contrastOf } from "../../../trainer/learn/paper/contrast.ts";
import { vocabularyOf } from "../../../trainer/learn/paper/symbols.ts";
import { Timeline } from "../../../trainer/learn/paper/timeline.ts";
import { learnPaper } from "../../../trainer/learn/paper/warmup.ts";
import { checkPool } from "../../../trainer/logic/checks/checks.ts";
import { parsePool } from "../../../trainer/logic/syntax/parse.ts";
import { printPool } from "../../../trainer/logic/syntax/print.ts";
import { firstAlarms } from "../../../trainer/scoring/leads.ts";
import { leadOf, summarise } from "../../../trainer/scoring/summary.ts";

const GOAL = { lead: 40, horizon: 80, falseAlarms: 0.01, maxFormulas: 32, seed: 1, window: 12, paa: 4 };

/** `frameOf` gives the readings from the number of frames left, which is infinite in a life that does not fail. */
function fleetOf(seed, signals, frameOf, { failures = 20, survivors = 0 } = {}) {
  const random = seeded(seed);
  const lives = Array.from({ length: failures + survivors }, (_, unit) => {
    const frameCount = 100 + Math.floor(100 * random());
    const fails = unit < failures;
    const frames = Array.from({ length: frameCount }, (_, at) =>
      frameOf(fails ? frameCount - 1 - at : Infinity, random),
    );
    return { unit: `${unit}`, ending: fails ? "failed" : "open", frameCount, frames: Float32Array.from(frames.flat()) };
  });
  return { signals, columns: { names: signals.map(({ name }) => name) }, lives };
}

const wearing = (seed, counts) =>
  fleetOf(
    seed,
    ["heat", "flow", "noise"].map((name) => ({ name })),
    (left, random) => [Math.max(0, 80 - left) + 10 * random(), -Math.max(0, 70 - left) + 10 * random(), random()],
    counts,
  );

const outcomesOf = (pool, fleet) => firstAlarms(Monitor.loadSync(compile(pool)), fleet);

test("each round warns earlier, until unseen lives get the wanted lead", () => {
  const fleet = wearing(1);
  const { pool, rounds, stopped } = learnPaper(fleet, GOAL);
  expect(stopped).toBe("the mean lead has come to the wanted 40");
  const leads = rounds.map(({ meanLead }) => meanLead);
  expect(leads.length).toBeGreaterThan(2);
  expect(leads).toEqual([...new Set(leads)].sort((first, second) => first - second));
  expect(summarise(outcomesOf(pool, fleet), GOAL).meanLead).toBe(leads.at(-1));
  // A cycle counter would be on time for about 5 of the 20.
  expect(summarise(outcomesOf(pool, wearing(2)), GOAL).onTime).toBeGreaterThanOrEqual(16);
  const reread = parsePool(printPool(pool));
  expect(() => checkPool(reread)).not.toThrow();
  expect(compile(reread)).toEqual(compile(learnPaper(fleet, GOAL).pool));
});

test("it learns from categories alone, and spares the lives that do not fail", () => {
  const signals = [{ name: "event", categories: ["", "purge", "knock"] }];
  const eventOf = (left, random) => [left === 8 ? 2 : Number(random() < 0.2)];
  const [train, unseen] = [1, 2].map((seed) => fleetOf(seed, signals, eventOf, { survivors: 20 }));
  const goal = { ...GOAL, lead: 8 };
  const summary = summarise(outcomesOf(learnPaper(train, goal).pool, unseen), goal);
  expect(summary).toMatchObject({ meanLead: 8, falseAlarms: 0 });
});

test("an expert's verdict is anticipated where no life failed", () => {
  const unmarked = (fleet) => ({ ...fleet, lives: fleet.lives.map((life) => ({ ...life, ending: "open" })) });
  const expert = parsePool("alarm hot: heat > 70");
  const { pool } = learnPaper(unmarked(wearing(1)), { ...GOAL, lead: 20, expert });
  const [verdicts, warnings] = [expert, pool].map((rules) => summarise(outcomesOf(rules, wearing(2)), GOAL).meanLead);
  expect(warnings - verdicts).toBeGreaterThan(15);
  expect(warnings - verdicts).toBeLessThan(25);
});

test("a deployed pool keeps its trees and breakpoints, and warns no life later", () => {
  const from = learnPaper(wearing(1), { ...GOAL, lead: 20 }).pool;
  const { pool } = learnPaper(wearing(2), { ...GOAL, from });
  expect(pool.rules.slice(0, from.rules.length)).toEqual(from.rules);
  expect(pool.channels.map(({ name }) => name).filter((name) => !name.endsWith("_drift"))).toEqual([]);
  const [before, after] = [from, pool].map((rules) => outcomesOf(rules, wearing(3)).map(leadOf));
  expect(after.filter((lead, life) => lead <= before[life])).toEqual([]);
  expect(learnPaper(wearing(3), { ...GOAL, lead: 10, from }).pool.rules).toEqual(from.rules);
});

test.each([
  [{ minAccuracy: 1 }, /accuracy would be below 1/],
  [{ maxTreeTests: 1, lead: 90 }, /needs \d+ tests, more than 1/],
])("it stops by %o", (criterion, reason) => {
  const from = parsePool("learned alarm hot: heat > 80");
  expect(learnPaper(wearing(1), { ...GOAL, ...criterion, from }).stopped).toMatch(reason);
});

test.each([
  [{ alphabet: 27 }, "--alphabet takes a whole number from 2 to 26, not 27"],
  [{ paa: 1.5 }, "--paa takes a whole number"],
  [{ minAccuracy: 90 }, "--min-accuracy takes a share"],
  [{ window: 500 }, "no life has a whole --window of 500 frames"],
])("%o is refused with the reason", (options, reason) => {
  expect(() => learnPaper(wearing(1), { ...GOAL, ...options })).toThrow(reason);
});

test("lives are cut at real and predicted failures", () => {
  const outcomes = [
    { ending: "failed", frameCount: 8 },
    { ending: "failed", frameCount: 8, alarmFrame: 6 },
    { ending: "repaired", frameCount: 8, alarmFrame: 7 },
    { ending: "open", frameCount: 8 },
  ];
  const { failure, normal } = contrastOf(outcomes, new Timeline([8, 8, 8, 8], 3), { lead: 6, horizon: 2 }, 1);
  const lastFrames = ({ windows }) => Array.from({ length: 32 }, (_, at) => ((windows[0] >> at) & 1 ? "x" : "."));
  expect(lastFrames(failure).join("").match(/.{8}/g)).toEqual(["......x.", "....x...", "........", "........"]);
  expect(lastFrames(normal).join("").match(/.{8}/g)).toEqual(["..xx....", "........", "..xxx...", "..xxxxxx"]);
});

test("a life with the wanted lead gives no failure window, and all that is too early is normal", () => {
  const outcomes = [{ ending: "failed", frameCount: 16, alarmFrame: 13 }];
  const { failure, normal } = contrastOf(outcomes, new Timeline([16], 6), { lead: 3, horizon: 6 }, 1);
  expect(failure.windows[0]).toBe(0);
  // From the first whole window to the one with 5 frames left.
  expect(normal.windows[0]).toBe(0b111_1110_0000);
});

test.each([
  [[1, 2, 3, 4, 5, 6, Number.NaN], 3, [2.5, 4.5]],
  [[0, 0, 0, 0, 0, 0, 0, 8], 3, [4]],
  [[-8, 0, 0, 0, 0, 0, 0, 0], 3, [-4]],
  [[7, 7, 7], 5, []],
  [[Number.NaN], 5, []],
])("%j in %i letters is cut at %j", (values, alphabet, cuts) => {
  expect(breakpointsOf([Float32Array.from(values)], alphabet)).toEqual(cuts);
});

test("a signal that stands still in each life gets no bands from rounding errors", () => {
  const lives = [7.1, 33.3, 1234.56, 0.7, 999].map((level) => ({
    frames: new Float32Array(100).fill(level),
    frameCount: 100,
  }));
  const timeline = new Timeline([100, 100, 100, 100, 100], 30);
  const options = { window: 30, paa: 10, alphabet: 5 };
  expect(vocabularyOf({ signals: [{ name: "starts" }], lives }, options, timeline).pool.bands).toEqual([]);
});
