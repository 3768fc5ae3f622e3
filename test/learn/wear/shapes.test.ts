import { expect, test } from "vitest";
import { cutStarts } from "../../../trainer/evaluation/folds.ts";
import { goalOf } from "../../../trainer/evaluation/wishes.ts";
import { withHolds } from "../../../trainer/learn/features/holding.ts";
import { conditionSignals } from "../../../trainer/learn/features/inputs.ts";
import { Lessons } from "../../../trainer/learn/sample/lessons.ts";
import { printPool } from "../../../trainer/logic/syntax/print.ts";
import { endedEarly, learn } from "./learning.ts";
import { fleetOf, SHAPES } from "./shapes.ts";

const unseen = (read, plan = {}) => fleetOf(read, { units: 40, seed: 2, ...plan });
const { "growing vibration": vibration, ...clear } = SHAPES;
const plain = SHAPES["three sensors"];

test.each(Object.entries(clear))("warns on time of unseen failures, given %s", (_, read) => {
  const summary = learn(fleetOf(read, { units: 20 }), { maxFormulas: 12 }).tryOn(unseen(read));
  expect(summary.misses).toBe(0);
  expect(summary.onTime).toBeGreaterThanOrEqual(36);
});

test("sees wear that shows only as growing noise", () => {
  const { pool, tryOn } = learn(fleetOf(vibration, { units: 20 }));
  expect(printPool(pool)).toMatch(/[xy]_(jitter|stray)/);
  expect(tryOn(unseen(vibration)).onTime).toBeGreaterThanOrEqual(20);
});

test("takes the logarithm of a signal only if its noise grows with its level", () => {
  const read = ({ wear, noise }) => ({
    shake: Math.exp(3 * wear + 0.1 * noise()),
    heat: 1 + 20 * wear + 0.1 * noise(),
  });
  const fleet = fleetOf(read, { units: 4 });
  const { channels } = conditionSignals(new Lessons(fleet, goalOf({ lead: 30 })), new Set());
  expect(channels.map(({ name }) => name).filter((name) => name.endsWith("_log"))).toEqual(["shake_log"]);
});

test("is not misled by thirty signals that wander slowly, each unit in its own way", () => {
  const read = ({ wear, frame, trait, noise }) => {
    const wander = (at) => Math.sin(frame / (20 + at) + 1000 * trait * (at + 1)) + 0.3 * noise();
    return {
      ...Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`idle${at}`, wander(at)])),
      heat: 8 * wear + noise(),
    };
  };
  const { pool, tryOn } = learn(fleetOf(read, { units: 12 }), { maxFormulas: 7 });
  expect(pool.signals.length).toBeLessThanOrEqual(4);
  expect(tryOn(unseen(read, { units: 20 })).onTime).toBeGreaterThanOrEqual(17);
});

test("a category is held over a gap if it is a state, and not if it is an event", () => {
  const read = ({ frame }) => ({ mode: Math.floor(frame / 20) % 2, event: Number(frame % 20 === 0) });
  const fleet = fleetOf(read, { units: 2 });
  const signals = fleet.signals.map((signal) => ({ ...signal, categories: ["off", "on"] }));
  expect(withHolds({ ...fleet, signals }, 30).signals.map(({ holdFrames }) => holdFrames ?? 0)).toEqual([3, 0]);
});

test("finds operating regimes where there are some, and does not take wear for one", () => {
  const regimeOf = (read) => learn(fleetOf(read, { units: 6 })).pool.channels.find(({ name }) => name === "regime");
  const centres = regimeOf(SHAPES["three regimes that last"]).value.inputs[2].values;
  expect(centres.toSorted((a, b) => a - b).map((speed) => Math.round(speed / 10) * 10)).toEqual([900, 1500, 1800]);
  expect(regimeOf(({ wear, noise }) => ({ a: 500 * wear + noise(), b: 300 * wear + noise() }))).toBeUndefined();
});

test("time scales follow the lead, from lives of 20 frames to lives of 20,000", () => {
  for (const [frames, units] of [
    [20, 30],
    [20_000, 6],
  ]) {
    const { tryOn } = learn(fleetOf(plain, { frames, units }), { lead: frames / 5, maxFormulas: 8 });
    const { onTime, failures } = tryOn(unseen(plain, { frames, units }));
    expect(onTime / failures).toBeGreaterThanOrEqual(0.8);
  }
});

test("five failures mostly give a useful pool, and one gives a pool that says how little it knows", () => {
  const lives = unseen(plain);
  const onTime = [1, 2, 3, 4, 5].map(
    (seed) => learn(fleetOf(plain, { units: 5, seed: 10 + seed })).tryOn(lives).onTime,
  );
  expect(onTime.filter((count) => count >= 36).length).toBeGreaterThanOrEqual(3);
  const { tryOn, warnings } = learn(fleetOf(plain, { units: 1 }));
  expect(tryOn(lives).misses).toBe(0);
  expect(warnings.join()).toMatch(/only 1 failure/);
});

test("warns on time when the gateway is fitted in mid-life", () => {
  expect(learn(fleetOf(plain)).tryOn(cutStarts(unseen(plain), 0.4)).onTime).toBeGreaterThanOrEqual(36);
});

function halfStillRunning() {
  const whole = fleetOf(plain, { units: 24 });
  const lives = whole.lives.map((life, at) => (at % 2 ? life : endedEarly(whole, life, 4 + 5 * at, "open")));
  return { ...whole, lives };
}

test("units that still run near their end are named, and make no warning late", () => {
  const { tryOn, warnings } = learn(halfStillRunning(), { maxFormulas: 4 });
  expect(Math.abs(tryOn(unseen(plain)).meanLead - 30)).toBeLessThan(2);
  expect(warnings).toEqual([expect.stringMatching(/still running, which may soon fail: u0, u2/)]);
});

test("a stated false-alarm budget holds for those units too, and the user is told its price", () => {
  const fleet = halfStillRunning();
  const strict = learn(fleet, { maxFormulas: 4, falseAlarms: 0.01 });
  expect(strict.tryOn(fleet).falseAlarms).toBe(0);
  const [, enough] = strict.warnings.join().match(/With --false-alarms ([\d.]+) .*still running.*u0, u2/);
  const lenient = learn(fleet, { maxFormulas: 4, falseAlarms: Number(enough) });
  expect(Math.abs(lenient.tryOn(unseen(plain)).meanLead - 30)).toBeLessThan(2);
  expect(lenient.warnings).toEqual([]);
});

test("a pool does not lean on age when all records were cut to one length", () => {
  const fleet = fleetOf(plain, { units: 15 });
  const lastFrames = (life) => ({ ...life, frames: life.frames.subarray(-120 * 3), frameCount: 120 });
  const text = printPool(learn({ ...fleet, lives: fleet.lives.map(lastFrames) }).pool);
  expect(text.slice(text.indexOf("rul_line"), text.indexOf("rul_doubt"))).not.toMatch(/\bage\b/);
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
  const { recall, falseAlarmShare } = learn(cutToLength(1), { lead: 19 }).tryOn(cutToLength(2));
  expect(recall).toBe(1);
  expect(falseAlarmShare).toBeLessThanOrEqual(0.02);
});

test("says so when there is no failure, or only age to go by", () => {
  const fleet = fleetOf(plain, { units: 3 });
  const open = fleet.lives.map((life) => ({ ...life, ending: "open" }));
  expect(() => learn({ ...fleet, lives: open })).toThrow(/no life ends in a failure/);
  expect(learn(fleetOf(() => ({ flat: 1 }), { units: 3 })).warnings.join()).toMatch(/by age alone/);
});
