import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { withDeadSignal } from "../../../bench/faults.ts";
import { compile } from "../../../trainer/compiler/compile.ts";
import { framesFor } from "../../../trainer/data/lives/frames.ts";
import { cutStarts } from "../../../trainer/evaluation/folds.ts";
import { checkPool } from "../../../trainer/logic/checks/checks.ts";
import { measurePool } from "../../../trainer/logic/syntax/measure.ts";
import { parsePool } from "../../../trainer/logic/syntax/parse.ts";
import { printPool } from "../../../trainer/logic/syntax/print.ts";
import { makeFleet } from "../../../trainer/simulation/fleet.ts";
import { learn } from "./learning.ts";

const fleet = makeFleet({ units: 40, seizures: 0 });
const unseen = makeFleet({ units: 60, seizures: 0, seed: 2 });
const numbers = [...unseen.signals.keys()].filter((signal) => !unseen.signals[signal].categories);
let learned: ReturnType<typeof learn>;

beforeAll(() => {
  learned = learn(fleet);
});

function engineAfter(lives, frames) {
  const engine = learned.monitor.engine();
  const { signals } = learned.monitor.description;
  engine.run(framesFor(signals, lives, lives.lives[0]).subarray(0, frames * signals.length));
  return engine;
}

test("the same seed gives the same bytes, and so does the pool's text, which passes the checks", () => {
  const parsed = parsePool(printPool(learned.pool));
  checkPool(parsed);
  expect(compile(parsed)).toEqual(compile(learned.pool));
  expect(compile(learn(fleet).pool)).toEqual(compile(learned.pool));
});

test("the pool keeps the readability budget, however small that is", () => {
  const few = { ...fleet, lives: fleet.lives.slice(0, 14) };
  for (const [pool, most] of [[learned.pool, 32], ...[1, 2, 7].map((n) => [learn(few, { maxFormulas: n }).pool, n])]) {
    const { formulas, largestFormula, indexTerms } = measurePool(pool);
    expect(formulas).toBeLessThanOrEqual(most);
    expect(largestFormula).toBeLessThanOrEqual(9);
    expect(indexTerms).toBeLessThanOrEqual(24);
  }
});

function expectCoverage({ remainingLife }) {
  expect(remainingLife.withinHorizon.coverage).toBeGreaterThan(0.73);
  expect(remainingLife.withinHorizon.coverage).toBeLessThan(0.87);
}

test.each([0, 0.4])("the 80%% interval holds the truth about that often on unseen units, with %d cut off", (share) => {
  expectCoverage(learned.tryOn(cutStarts(unseen, share)));
});

test("the estimate always lies within its interval, and that within the horizon", () => {
  const { signals, estimate } = learned.monitor.description;
  const young = cutStarts(unseen, 0.7);
  for (const life of [...unseen.lives.slice(0, 5), ...young.lives.slice(0, 5)]) {
    const names = [estimate.channel, ...estimate.interval];
    const [ruls, lows, highs] = learned.monitor.engine().trace(framesFor(signals, unseen, life), names).channels;
    const isInOrder = (rul, at) => lows[at] >= 0 && lows[at] <= rul && rul <= highs[at] && highs[at] <= 60;
    expect(ruls.every(isInOrder)).toBe(true);
  }
});

test("an expert's formulas count against the budget", () => {
  const expert = parsePool("alarm hot: exhaust_temp > 9000\nalarm dry: oil_pressure < -9000");
  const { pool } = learn({ ...fleet, lives: fleet.lives.slice(0, 10) }, { expert, maxFormulas: 4 });
  expect(measurePool(pool).formulas).toBeLessThanOrEqual(4);
});

test("an alarm cites the tests of trees", () => {
  const reasons = engineAfter(unseen, learned.alarmsOn(unseen)[0]).explain("wear");
  expect(reasons[0].condition).toMatch(/^rul <= /);
  expect(reasons.some(({ condition }) => /(wear|pattern)_/.test(condition))).toBe(true);
});

test("one wild reading neither raises an alarm nor hides one", () => {
  const clean = learned.alarmsOn(unseen);
  const frame = fc.oneof(fc.nat(3), fc.nat(130));
  const wild = fc.oneof(fc.constantFrom(-9999, 0, 65535, 1e29), fc.integer({ min: -500, max: 3000 }));
  const holds = (unit, signal, at, reading) => {
    const life = { ...unseen.lives[unit], frames: unseen.lives[unit].frames.slice() };
    life.frames[at * unseen.signals.length + signal] = reading;
    expect(Math.abs(learned.alarmsOn({ ...unseen, lives: [life] })[0] - clean[unit])).toBeLessThanOrEqual(6);
  };
  fc.assert(fc.property(fc.nat(59), fc.constantFrom(...numbers), frame, wild, holds), { seed: 1, numRuns: 600 });
});

test.each([Number.NaN, -9999])("with any one sensor giving %d from mid-life on, warnings stay on time", (reading) => {
  for (const signal of numbers) {
    const { onTime, misses } = learned.tryOn(withDeadSignal(unseen, signal, 0.5, reading));
    expect(misses).toBe(0);
    expect(onTime).toBeGreaterThanOrEqual(54);
  }
});

test("with one sensor dead the pool is degraded, and with most dead it is unknown", () => {
  const signal = unseen.signals.findIndex(({ name }) => name === "exhaust_temp");
  expect(engineAfter(withDeadSignal(unseen, signal, 0), 50)).toMatchObject({ status: "ok", degraded: true });
  const blind = numbers
    .filter((other) => other !== signal)
    .reduce((lives, dead) => withDeadSignal(lives, dead, 0), unseen);
  expect(engineAfter(blind, 50)).toMatchObject({ status: "unknown", rul: Number.NaN });
});

test("failures by wear and by events get a rule each, and the estimate counts down after an event", () => {
  const { pool, tryOn } = learn(makeFleet({ units: 50, seizures: 0.5 }));
  expect(pool.rules.map(({ name }) => name)).toEqual(["wear", "cause_1"]);
  const summary = tryOn(makeFleet({ units: 50, seizures: 0.5, seed: 2 }));
  expect(summary.onTime).toBeGreaterThanOrEqual(45);
  expect(summary.remainingLife.withinHorizon.error).toBeLessThan(10);
  expectCoverage(summary);
});
