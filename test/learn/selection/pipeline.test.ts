import { expect, test } from "vitest";
import { seeded } from "../../../core/random.ts";
import { Monitor } from "../../../host/runtime/monitor.ts";
import { compile } from "../../../trainer/compiler/compile.ts";
import { scheduleOf } from "../../../trainer/learn/patterns/schedule.ts";
import { printFormula } from "../../../trainer/logic/syntax/print.ts";
import { formulasOf } from "../../../trainer/logic/syntax/syntax.ts";
import { makeFleet } from "../../../trainer/simulation/fleet.ts";
import { endedEarly, learn } from "../wear/learning.ts";
import { fleetOf, SHAPES } from "../wear/shapes.ts";

const wearing = SHAPES["three sensors"];

test("units that are about to fail when their records end do not make the warnings late", () => {
  const whole = fleetOf(wearing, { units: 40 });
  const lives = whole.lives.map((life, at) => (at % 2 ? life : endedEarly(whole, life, 1 + 2 * at, "open")));
  const learned = learn({ ...whole, lives });
  expect(learned.tryOn(fleetOf(wearing, { seed: 2 })).onTime).toBeGreaterThanOrEqual(27);
  expect(learned.warnings.join()).toMatch(/still running, which may soon fail: u0, u2/);
  expect(compile(learn({ ...whole, lives }, { falseAlarms: 0.01 }).pool)).toEqual(compile(learned.pool));
});

test("a pool says whether it goes by age alone", () => {
  const silent = fleetOf(({ noise }) => ({ heat: noise(), shake: noise() }));
  expect([silent, fleetOf(wearing)].map((fleet) => learn(fleet).byAgeAlone)).toEqual([true, false]);
});

test("a lead that no life is long enough for is refused", () => {
  expect(() => learn(fleetOf(wearing), { lead: 30_000 })).toThrow("give a shorter --lead");
});

/**
 * A pump fails 10 frames after a warning light, but only when that comes at its weekly test and it is an old model.
 * The fan fails once.
 */
function plant(seed, period = 7) {
  const random = seeded(seed);
  const signals = [
    { name: "light", of: "event", event: "light" },
    { name: "model", categories: ["old", "new"], fixed: true },
    { name: "pump_age", ageOf: "pump" },
  ];
  const lives = Array.from({ length: 120 }, (_, unit) => {
    const [model, lit] = [unit % 2, period * Math.floor((10 + 40 * random()) * (7 / period) + 1)];
    const frameCount = lit + (model ? 60 : 10);
    const isNear = (age) => (age + 5) % period <= 10;
    const rows = Array.from({ length: frameCount }, (_, frame) => {
      const isChance = (frame + 1) % period > 0 && random() < 0.14 / period && !(period > 7 && isNear(frame + 1));
      return [+(frame + 1 === lit || isChance), model, frame + 1];
    });
    const life = { unit: `${unit}`, frames: Float32Array.from(rows.flat()), frameCount, ending: "open" };
    return [
      life,
      { ...life, component: "pump", ending: model ? "open" : "failed" },
      { ...life, component: "fan", ending: unit ? "open" : "failed" },
    ];
  });
  return { signals, columns: { names: [] }, components: ["pump", "fan"], lives: lives.flat() };
}

test("each component gets its own rules, from events, its age and the register, or is said to have none", () => {
  const params = { lead: 10, falseAlarms: 0.05 };
  const { pool, warnings, tryOn } = learn(plant(1), params);
  const rules = pool.rules.filter(({ part }) => part !== "normal");
  expect(rules.map(({ name, component }) => [name, component])).toEqual([["pump_cause_1", "pump"]]);
  const conditions = printFormula(formulasOf(rules[0])[0]).split(" && ");
  expect(conditions.sort()).toEqual(["light > 0", expect.stringMatching(/^model /), "pump_age_phase == 0"]);
  expect(warnings).toEqual([
    expect.stringMatching(
      /^Component "pump": .* cycle of "pump_age", so it needs each replacement stated to the frame/,
    ),
    'Component "fan": With 1 failure to learn from, it is left to the rules of normal behaviour.',
  ]);
  const unseen = plant(2);
  const pumps = unseen.lives.filter(({ component }) => component === "pump");
  expect(tryOn({ ...unseen, lives: pumps })).toMatchObject({ onTime: 60, falseAlarms: 0 });
  const extended = learn(unseen, { ...params, from: pool }).pool;
  expect([extended.rules, extended.components]).toEqual([pool.rules, pool.components]);
});

test("a schedule is a band where that costs nothing, and the estimate counts down from the usual delay", () => {
  const { pool, warnings, tryOn } = learn(plant(1, 24), { lead: 10, falseAlarms: 0.05 });
  expect(warnings.join()).not.toMatch(/stated to the frame/);
  const unseen = plant(2, 24);
  const pumps = unseen.lives.filter(({ component }) => component === "pump");
  const statedLate = pumps.map((life) => ({
    ...life,
    frames: life.frames.map((value, at) => value - +(at % 3 === 2)),
  }));
  expect(tryOn({ ...unseen, lives: statedLate })).toMatchObject({ onTime: 60, falseAlarms: 0 });

  const engine = Monitor.loadSync(compile({ ...pool, signals: unseen.signals })).engine();
  const [estimates] = engine.trace(pumps[0].frames, [pool.components[0].estimate.channel]).channels;
  expect([...estimates.slice(-12)].map(Math.round)).toEqual([20, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]);
});

test("failures at chance ages show no schedule, and the search can be switched off", () => {
  const random = seeded(1);
  const periodOf = (ages, settings) => {
    const lives = ages.map((age) => ({ ending: "failed", frames: Float32Array.of(age) }));
    return scheduleOf({ signals: [{ name: "age" }], lives }, 0, { settings });
  };
  const draw = (length) => Array.from({ length }, () => Math.ceil(-1000 * Math.log(random())));
  for (let failures = 5; failures < 100; failures++) expect(periodOf(draw(failures))).toBe(1);
  const weekly = draw(20).map((weeks) => 168 * weeks + 30);
  expect([periodOf(weekly), periodOf(weekly, { patterns: { longestSchedule: 0 } })]).toEqual([168, 1]);
});

test("where all records are of one length, no pattern serves as a stopwatch", () => {
  const whole = fleetOf(({ noise }) => ({ heat: noise() }));
  const frameCount = Math.min(...whole.lives.map((life) => life.frameCount));
  const lives = whole.lives.map((life) => ({ ...life, frames: life.frames.subarray(0, frameCount), frameCount }));
  expect(learn({ ...whole, lives }).byAgeAlone).toBe(true);
});

test.each([
  [40, 1],
  [40, 2],
])(
  "the few seizures among %i engines that wear out get a rule of their own, and do not spoil that of wear",
  (units, seed) => {
    const { pool, tryOn } = learn(makeFleet({ units, seed }));
    const mined = pool.rules.filter(({ part }) => part === "patterns").flatMap(formulasOf);
    expect(mined.map(printFormula)).toEqual([expect.stringMatching(/^count\[0,\d+\] \(event == "LOW_OIL"\) >= 3$/)]);
    const { misses, onTime } = tryOn(makeFleet({ units: 60, seed: 77 }));
    expect(misses).toBe(0);
    expect(onTime).toBeGreaterThanOrEqual(54);
  },
);
