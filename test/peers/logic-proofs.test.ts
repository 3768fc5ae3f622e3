import { expect, test } from "vitest";
import {
  allShortTraces,
  boundedWindows,
  everyWayOfRunning,
  largePool,
  longBounds,
  longWindows,
  randomPlant,
  randomRules,
} from "../logic/proofs.ts";

/** Says how many verdicts agreed, since the docs quote it. */
function agreed(verdicts, least) {
  console.log(`${verdicts.toLocaleString("en")} verdicts agree: ${expect.getState().currentTestName}`);
  expect(verdicts).toBeGreaterThanOrEqual(least);
}

const total = (counts) => counts.reduce((sum, count) => sum + count);

test("every formula of one operator, on every trace of five frames, and of four with missing readings", () => {
  agreed(allShortTraces(1, 5, [0, 1]) + allShortTraces(1, 4, [0, 1, Number.NaN]), 1e6);
});

test("every formula of two operators, on every trace of four frames, and of two with missing readings", () => {
  agreed(allShortTraces(2, 4, [0, 1]) + allShortTraces(2, 2, [0, 1, Number.NaN]), 1e6);
});

test("random rules on random traces", () => {
  agreed(randomRules(2, { pools: 400, rules: [1, 7, 40, 100], frames: 250 }), 1e7);
});

test("random rules of parts that are replaced, with stuck sensors and cautions", () => {
  agreed(randomPlant(2, { pools: 100, rules: 50, frames: 200 }), 1e6);
});

test("random windows whose bounds make their automata large", () => {
  agreed(boundedWindows(2, 2000), 1e6);
});

test("random rules with longer bounds", () => {
  const options = { pastBounds: [0, 1, 7, 8, 31, 32, 33, 127, 128, 254, 255, 256, 300], windows: [15, 16, 17, 32, 70] };
  agreed(randomRules(3, { pools: 30, rules: [7, 40], frames: 1200, runs: [1, 2, 30, 256, 300], ...options }), 1e6);
});

test("past bounds on both sides of 255 and 65,535, and of a million frames", () => {
  agreed(total([253, 254, 255, 256, 257, 65_534, 65_535, 65_536, 1_000_000].map(longBounds)), 1e8);
});

test("windows of up to 1,024 frames, and deadlines of up to 1,000", () => {
  agreed(total([1, 2, 15, 17, 31, 32, 64, 255, 256, 257, 1024].map(longWindows)), 1e5);
});

test("a thousand rules over 256 signals", () => {
  agreed(largePool(1000, 256, 700), 1e6);
});

test("step, run, and save and restore at any frame agree", () => {
  for (let seed = 2; seed < 22; seed++) everyWayOfRunning(seed, 700);
});
