import { expect, test } from "vitest";
import { withDeadSignal } from "../../../bench/support/faults.ts";
import { Monitor } from "../../../host/runtime/monitor.ts";
import { compile } from "../../../trainer/compiler/compile.ts";
import { cutStarts } from "../../../trainer/evaluation/folds.ts";
import { goalOf } from "../../../trainer/evaluation/params.ts";
import { restingOn } from "../../../trainer/learn/pool/writing.ts";
import { Sample } from "../../../trainer/learn/sample/sample.ts";
import { wearProposer } from "../../../trainer/learn/wear/proposer.ts";
import { printPool, printQuantity } from "../../../trainer/logic/syntax/print.ts";
import { learn, learnFailures } from "./learning.ts";
import { fleetOf, SHAPES } from "./shapes.ts";

const unseen = (read, plan = {}) => fleetOf(read, { units: 40, seed: 2, ...plan });
const { "growing vibration": vibration, ...clear } = SHAPES;
const plain = SHAPES["three sensors"];

function proposedFor(fleet) {
  return wearProposer(new Sample(fleet, goalOf({ lead: 30 })))({ room: { formulas: 12, indexTerms: 24 } })[0].pool;
}

test.each(Object.entries(clear))("warns on time of unseen failures, given %s", (_, read) => {
  const summary = learnFailures(fleetOf(read, { units: 20 }), { maxFormulas: 12 }).tryOn(unseen(read));
  expect(summary.misses).toBe(0);
  expect(summary.onTime).toBeGreaterThanOrEqual(36);
});

test("sees wear that shows only as growing noise", () => {
  expect(printPool(proposedFor(fleetOf(vibration, { units: 20 })))).toMatch(/[xy]_(jitter|stray)/);
});

test("is not misled by thirty signals that wander slowly, each unit in its own way", () => {
  const read = ({ wear, frame, trait, noise }) => {
    const wander = (at) => Math.sin(frame / (20 + at) + 1000 * trait * (at + 1)) + 0.3 * noise();
    return {
      ...Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`idle${at}`, wander(at)])),
      heat: 8 * wear + noise(),
    };
  };
  const { pool, tryOn } = learnFailures(fleetOf(read, { units: 12 }), { maxFormulas: 7 });
  expect(pool.signals.length).toBeLessThanOrEqual(4);
  expect(tryOn(unseen(read, { units: 20 })).onTime).toBeGreaterThanOrEqual(17);
});

test("time scales follow the lead, from lives of 20 frames to lives of 20,000", () => {
  for (const [frames, units] of [
    [20, 30],
    [20_000, 6],
  ]) {
    const { tryOn } = learnFailures(fleetOf(plain, { frames, units }), { lead: frames / 5, maxFormulas: 8 });
    const { onTime, failures } = tryOn(unseen(plain, { frames, units }));
    expect(onTime / failures).toBeGreaterThanOrEqual(0.8);
  }
});

test("five failures mostly give a useful pool, and one gives a pool that says how little it knows", () => {
  const lives = unseen(plain);
  const onTime = [1, 2, 3, 4, 5].map(
    (seed) => learnFailures(fleetOf(plain, { units: 5, seed: 10 + seed })).tryOn(lives).onTime,
  );
  expect(onTime.filter((count) => count >= 36).length).toBeGreaterThanOrEqual(3);
  const { tryOn, warnings } = learnFailures(fleetOf(plain, { units: 1 }));
  expect(tryOn(lives).misses).toBe(0);
  expect(warnings.join()).toMatch(/only 1 failure/);
});

test("warns on time when the gateway is fitted in mid-life", () => {
  expect(learnFailures(fleetOf(plain)).tryOn(cutStarts(unseen(plain), 0.4)).onTime).toBeGreaterThanOrEqual(36);
});

test("a pool does not lean on age when all records were cut to one length", () => {
  const fleet = fleetOf(plain, { units: 15 });
  const lastFrames = (life) => ({ ...life, frames: life.frames.subarray(-120 * 3), frameCount: 120 });
  const { channels } = proposedFor({ ...fleet, lives: fleet.lives.map(lastFrames) });
  expect(printQuantity(channels.find(({ name }) => name === "health").value)).not.toMatch(/\bage\b/);
});

test("nor on an hour meter, which tells where such a record ends", () => {
  const cutToLength = (seed) => {
    const fleet = fleetOf(
      ({ left, trait, noise }) => ({
        hours: 9000 + 20000 * trait - 24 * left,
        errors: trait < 0.15 && left < 4 ? 9 : 0,
        heat: noise(),
      }),
      { units: 200, seed },
    );
    const lastFrames = (life) => ({ ...life, frames: life.frames.subarray(-3 * 120), frameCount: 120 });
    const lives = fleet.lives
      .map(lastFrames)
      .map((life) => (life.frames.at(-2) > 0 ? life : { ...life, ending: "open" }));
    return { ...fleet, lives };
  };
  const { recall, falseAlarmShare } = learnFailures(cutToLength(1), { lead: 19 }).tryOn(cutToLength(2));
  expect(recall).toBe(1);
  expect(falseAlarmShare).toBeLessThanOrEqual(0.02);
});

test("with no sensor that tells, the age of a part does, and no great age reads as healthy", () => {
  const read = ({ frame, noise }) => ({ pump_age: frame + 1, heat: noise() });
  const aged = (fleet) => ({ ...fleet, signals: [{ name: "pump_age", ageOf: "pump" }, { name: "heat" }] });
  const pool = proposedFor(aged(fleetOf(read)));
  const { signals, channels } = restingOn(pool, ["rul"]);
  expect(signals.map(({ name }) => name)).toEqual(["pump_age"]);
  const monitor = Monitor.loadSync(compile({ signals, channels, bands: [], rules: [], estimate: pool.estimate }));
  const { rul } = monitor.engine().run(Float32Array.of(1, 100, 150, 200, 250, 300, 1e6));
  expect([...rul]).toEqual([...rul].sort((first, second) => second - first));
  expect(rul.at(-1)).toBeLessThan(20);
});

test("a unit that reads lower than all in training is still warned of", () => {
  const read =
    (offset) =>
    ({ wear, trait, noise }) => ({
      heat: offset + 60 * trait + 20 * wear + noise(),
      shake: offset + 60 * trait + 20 * wear + noise(),
    });
  expect(learnFailures(fleetOf(read(0), { units: 6 })).tryOn(unseen(read(-15))).misses).toBe(0);
});

test("a sensor that shows one kind of decline is stood in for by its twin when it dies", () => {
  const read = ({ wear, trait, noise }) => {
    const [hot, loose] = [20 * trait * wear, 20 * (1 - trait) * wear];
    return { heat: hot + noise(), cooling: -hot + noise(), shake: loose + noise(), knock: loose + noise() };
  };
  const { pool, tryOn } = learnFailures(fleetOf(read));
  expect(printPool(pool)).toContain("otherwise(heat_z, -cooling_z)");
  expect(tryOn(withDeadSignal(unseen(read), 0, 0.75)).leadError).toBeLessThan(tryOn(unseen(read)).leadError + 1);
});

test("a pool that goes by age alone takes its estimate and its level from whole lives", () => {
  const idle = (seed) => {
    const fleet = fleetOf(() => ({ heat: 20 }), { seed, frames: 400 });
    const lives = fleet.lives.map((life, at) => {
      const frameCount = 195 + (at % 10);
      return { ...life, frames: life.frames.subarray(0, frameCount), frameCount };
    });
    return { ...fleet, lives };
  };
  const { byAgeAlone, tryOn } = learn(idle(1));
  expect(byAgeAlone).toBe(true);
  const { leadError, remainingLife } = tryOn(idle(2));
  expect(remainingLife.withinHorizon.error).toBeLessThan(6);
  expect(leadError).toBeLessThan(5);
});
