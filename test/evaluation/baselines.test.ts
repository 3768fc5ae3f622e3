import { expect, test } from "vitest";
import { seeded } from "../../core/random.ts";
import { Monitor } from "../../host/runtime/monitor.ts";
import { learnInterval, learnThreshold } from "../../trainer/evaluation/baselines.ts";
import { Fitter } from "../../trainer/evaluation/fitter.ts";
import { foldsOf } from "../../trainer/evaluation/folds.ts";
import { goalOf } from "../../trainer/evaluation/params.ts";
import { crossValidate } from "../../trainer/evaluation/trial.ts";
import { compile, firstAlarms, leadOf, readFleet, summarise } from "../../trainer/index.ts";
import { sharedPath, sharedTest } from "../support/shared.ts";

const goal = goalOf({ lead: 30 });

/** `pressure` falls by one a frame to 0 at a failure, and `noise` says nothing. */
function fleetOf(lengths, endingOf = () => "failed") {
  const random = seeded(1);
  const lives = lengths.map((frameCount, unit) => ({
    unit: String(unit),
    frameCount,
    ending: endingOf(unit),
    frames: Float32Array.from({ length: 2 * frameCount }, (_, at) => (at % 2 ? frameCount - (at + 1) / 2 : random())),
  }));
  return { signals: [{ name: "noise" }, { name: "pressure" }], columns: { names: [] }, lives };
}

const outcomesOf = (learn, fleet) => firstAlarms(Monitor.loadSync(compile(learn(fleet, goal).pool)), fleet);
const LENGTHS = Array.from({ length: 20 }, (_, unit) => 100 + 10 * unit);

test("the threshold finds the one signal that tells, its direction and its level", () => {
  expect(outcomesOf(learnThreshold, fleetOf(LENGTHS)).map(leadOf)).toEqual(LENGTHS.map(() => 30));
});

test("the service interval is the latest age that misses one failure in ten", () => {
  const outcomes = outcomesOf(learnInterval, fleetOf(LENGTHS));
  expect(summarise(outcomes, goal).misses).toBe(2);
  expect(outcomes.at(-1).alarmFrame).toBe(119);
});

test("a baseline keeps within the false alarms allowed, even if it must then stay silent", () => {
  const fleet = fleetOf(LENGTHS, (unit) => (unit < 10 ? "failed" : "open"));
  expect(summarise(outcomesOf(learnInterval, fleet), goal)).toMatchObject({ falseAlarms: 0, misses: 10 });
});

sharedTest("the threshold on FD001 is within 5% of the 15.1 that an independent script gets", async () => {
  const { fleet } = await readFleet([sharedPath("data/cmapss/train_FD001.txt")]);
  const { summary } = await crossValidate(new Fitter({ threads: 1 }), "threshold", foldsOf(fleet), goal);
  expect(Math.abs(summary.leadError / 15.1 - 1)).toBeLessThan(0.05);
});
