import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { framesFor } from "../../trainer/data/lives/frames.ts";
import { readFleet } from "../../trainer/data/lives/read.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";
import { sharedPath, sharedTest } from "../support/shared.ts";
import {
  allShortTraces,
  boundedWindows,
  everyWayOfRunning,
  largePool,
  longBounds,
  longWindows,
  prove,
  randomPlant,
  randomRules,
} from "./proofs.ts";

test("every formula of one operator, on every short trace", () => {
  expect(allShortTraces(1, 3, [0, 1]) + allShortTraces(1, 2, [0, 1, Number.NaN])).toBeGreaterThan(40_000);
});

test("random rules on random traces", () => {
  expect(randomRules(1, { pools: 12, rules: [1, 7, 40], frames: 60 })).toBeGreaterThan(20_000);
});

test("random rules of parts that are replaced, with stuck sensors and cautions", () => {
  expect(randomPlant(1, { pools: 6, rules: 30, frames: 60 })).toBe(10_800);
});

test("random windows whose bounds make their automata large", () => {
  expect(boundedWindows(1, 40)).toBeGreaterThan(10_000);
});

test.each([254, 255, 256])("past bounds of %i frames", (bound) => {
  expect(longBounds(bound)).toBeGreaterThan(0);
});

test.each([16, 41])("windows of %i frames", (length) => {
  expect(longWindows(length)).toBeGreaterThan(0);
});

test("a pool too large for one vector", () => {
  expect(largePool(120, 40, 60)).toBe(120 * 60 * 2);
});

test("step, run, and save and restore at any frame agree", () => {
  everyWayOfRunning(1, 300);
});

sharedTest("the speed workload, at every frame of FD001", async () => {
  const pool = parsePool(readFileSync(sharedPath("speed/workload.rules"), "utf8"));
  const { fleet } = await readFleet([sharedPath("data/cmapss/train_FD001.txt")], {});
  expect(
    prove(
      pool,
      fleet.lives.map((life) => framesFor(pool.signals, fleet, life)),
    ),
  ).toBe(32 * 20_631);
});
