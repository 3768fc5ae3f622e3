import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import {
  firstSeenAt,
  lastStates,
  slowed,
  withDeadSignal,
  withFrozenSignals,
  withHealthyStart,
} from "../../../bench/support/faults.ts";
import { compile } from "../../../trainer/compiler/compile.ts";
import { framesFor } from "../../../trainer/data/lives/frames.ts";
import { cutStarts } from "../../../trainer/evaluation/folds.ts";
import { checkPool } from "../../../trainer/logic/checks/checks.ts";
import { measureParts } from "../../../trainer/logic/syntax/measure.ts";
import { parsePool } from "../../../trainer/logic/syntax/parse.ts";
import { printPool } from "../../../trainer/logic/syntax/print.ts";
import { quantitiesOf } from "../../../trainer/logic/syntax/syntax.ts";
import { makeFleet } from "../../../trainer/simulation/fleet.ts";
import { learnFailures } from "./learning.ts";

const fleet = makeFleet({ units: 40, seizures: 0 });
const unseen = makeFleet({ units: 60, seizures: 0, seed: 2 });
const some = { ...unseen, lives: unseen.lives.slice(0, 20) };
const numbers = [...unseen.signals.keys()].filter((signal) => !unseen.signals[signal].categories);
let learned: ReturnType<typeof learnFailures>;

beforeAll(() => {
  learned = learnFailures(fleet);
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
  expect(compile(learnFailures(fleet).pool)).toEqual(compile(learned.pool));
});

test("the rule takes one formula, and no more index terms than there is room for", () => {
  const { formulas, largestFormula, indexTerms } = measureParts(learned.pool).wear;
  expect(formulas).toBe(1);
  expect(largestFormula).toBeLessThanOrEqual(9);
  expect(indexTerms).toBeLessThanOrEqual(24);
});

test("every curve is monotone, and a higher level, pace, trend or age never adds health", () => {
  const definitionOf = (name) => learned.pool.channels.find((channel) => channel.name === name).value;
  const isRising = (values) => values.every((value, at) => !(value < values[at - 1]));
  const terms = quantitiesOf(definitionOf("health")).find(({ kind }) => kind === "sum").terms;
  expect(terms.length).toBeLessThanOrEqual(8);
  for (const [input, , { values }] of terms.map(({ of }) => of.inputs)) {
    expect(isRising(values) || (input.name.endsWith("_rise") && isRising(values.toReversed()))).toBe(true);
  }
  for (const name of ["rul", "rul_low", "rul_high"]) expect(isRising(definitionOf(name).inputs[2].values)).toBe(true);
});

test("a machine that outlives all in training is warned of on time", () => {
  const { misses, onTime } = learned.tryOn(withHealthyStart(some, 2000, 30));
  expect(misses).toBe(0);
  expect(onTime).toBeGreaterThanOrEqual(18);
});

test("a decline far slower than any in training is not missed, whichever curves the lives favour", () => {
  const other = learnFailures(makeFleet({ units: 40, seizures: 0, seed: 5 }));
  for (const { tryOn } of [learned, other]) expect(tryOn(slowed(some, 8)).misses).toBe(0);
});

test("sudden failures among the lives do not blur the warnings of wear", () => {
  const { onTime, leadError } = learnFailures(makeFleet()).tryOn(unseen);
  expect(onTime).toBeGreaterThanOrEqual(59);
  expect(leadError).toBeLessThan(4);
});

test("a sensor that reads far too well hides no failure", () => {
  const { signals } = learned.monitor.description;
  const [low, high] = signals.find(({ name }) => name === "exhaust_temp").range ?? [0, 0];
  const position = unseen.signals.findIndex(({ name }) => name === "exhaust_temp");
  const lives = some.lives.map((life) => {
    const isCooled = (at) => at % unseen.signals.length === position && 2 * at > life.frames.length;
    return { ...life, frames: life.frames.map((value, at) => (isCooled(at) ? value - (high - low) / 2 : value)) };
  });
  expect(high).toBeGreaterThan(low);
  expect(learned.tryOn({ ...some, lives }).misses).toBe(0);
});

test("a machine first seen close to its failure is warned of, and a caution stands while the alarm is held back", () => {
  const late = firstSeenAt(some, 18);
  expect(learned.alarmsOn(late).filter((frame) => frame <= 19 - 5).length).toBeGreaterThanOrEqual(18);
  const engine = engineAfter(firstSeenAt(some, 3), 2);
  expect(engine.status).toBe("ok");
  expect(engine.cautions).toEqual([{ name: "wear_held_back", reason: expect.stringMatching(/held back/) }]);
});

test("a frozen sensor is reported and costs no warning, and with all frozen the pool is blind", () => {
  const position = unseen.signals.findIndex(({ name }) => name === "exhaust_temp");
  const frozen = withFrozenSignals(some, [position], 50);
  expect(lastStates(learned.monitor, frozen).every(({ stuck }) => stuck.join() === "exhaust_temp")).toBe(true);
  expect(learned.tryOn(frozen).misses).toBe(0);
  expect(lastStates(learned.monitor, withFrozenSignals(some, numbers, 20)).map(({ status }) => status)).not.toContain(
    "ok",
  );
  expect(lastStates(learned.monitor, some).flatMap(({ stuck }) => stuck)).toEqual([]);
});

function expectCoverage({ remainingLife }) {
  expect(remainingLife.withinHorizon.coverage).toBeGreaterThan(0.73);
  expect(remainingLife.withinHorizon.coverage).toBeLessThan(0.87);
}

test.each([0, 0.4])("the interval holds the truth four times in five on unseen units, with %d cut off", (share) => {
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
