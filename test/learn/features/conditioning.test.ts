import { expect, test } from "vitest";
import { goalOf } from "../../../trainer/evaluation/params.ts";
import { featuresOf } from "../../../trainer/learn/features/features.ts";
import { findRegimes } from "../../../trainer/learn/features/regimes.ts";
import { conditionSignals } from "../../../trainer/learn/features/signals.ts";
import { Sample } from "../../../trainer/learn/sample/sample.ts";
import { printQuantity } from "../../../trainer/logic/syntax/print.ts";
import { fleetOf, SHAPES } from "../wear/shapes.ts";

const goal = goalOf({ lead: 30 });
const sampleOf = (read, plan = { units: 6 }) => new Sample(fleetOf(read, plan), goal).withoutVariants();

function described(read, key, extra = {}) {
  const fleet = fleetOf(read, { units: 3, frames: 400 });
  const signals = fleet.signals.map((signal) => ({ ...signal, ...extra }));
  return Object.fromEntries(conditionSignals({ ...fleet, signals }, goal).signals.map((own) => [own.name, own[key]]));
}

test("a signal is stuck after ten times its longest rest, unless resting is what it does", () => {
  const read = ({ frame, noise }) => ({
    fine: noise(),
    coarse: Math.abs((Math.floor(frame / 7) % 6) - 3),
    setPoint: 50 + 10 * (Math.floor(frame / 90) % 2),
    counter: frame,
    flag: frame % 2,
  });
  const none = undefined;
  expect(described(read, "stuckFrames")).toEqual({ fine: 10, coarse: 70, setPoint: none, counter: none, flag: none });
});

test("a counter, an age and a count of events have no range to outgrow", () => {
  const read = ({ frame, noise }) => ({ level: noise(), counter: frame });
  const range = [-4, 400];
  expect(described(read, "range", { range })).toEqual({ level: range, counter: undefined });
  for (const kind of [{ ageOf: "pump" }, { event: "E7" }]) {
    expect(described(read, "range", { range, ...kind })).toEqual({ level: undefined, counter: undefined });
  }
});

test("a state and a sensor that is seldom read are held over gaps, and an event is not", () => {
  const read = ({ frame }) => ({ mode: Math.floor(frame / 20) % 2, event: Number(frame % 20 === 0) });
  expect(described(read, "holdFrames", { categories: ["off", "on"] })).toEqual({ mode: 3, event: undefined });
  expect(described(read, "holdFrames")).toEqual({ mode: undefined, event: 0 });
  const seldom = ({ frame, noise }) => ({ iron: frame % 5 === 0 ? noise() : Number.NaN });
  expect(described(seldom, "holdFrames")).toEqual({ iron: 12 });
});

test("the usual value is a healthy machine's", () => {
  expect(described(({ wear }) => ({ heat: wear < 0.2 ? 80 : 120 }), "usual")).toEqual({ heat: 80 });
});

test("takes the logarithm of a signal only if its noise grows with its level", () => {
  const read = ({ wear, noise }) => ({
    shake: Math.exp(3 * wear + 0.1 * noise()),
    heat: 1 + 20 * wear + 0.1 * noise(),
  });
  const logged = featuresOf(sampleOf(read), new Set()).features.filter(({ value }) =>
    /log\(/.test(printQuantity(value)),
  );
  expect(logged.map(({ name }) => name)).toEqual(["shake_z"]);
});

test("finds operating regimes where there are some, and does not take wear for one", () => {
  const centres = findRegimes(sampleOf(SHAPES["three regimes that last"])).value.inputs[2].values;
  expect(centres.toSorted((a, b) => a - b).map((speed) => Math.round(speed / 10) * 10)).toEqual([900, 1500, 1800]);
  expect(
    findRegimes(sampleOf(({ wear, noise }) => ({ a: 500 * wear + noise(), b: 300 * wear + noise() }))),
  ).toBeUndefined();
});

test("tells apart two regimes in which the chief signals read the same", () => {
  const read = ({ noise, random }) => {
    const mode = Math.floor(3 * random());
    const chief = () => (mode > 0 ? 100 : 0) + noise();
    return { a: chief(), b: chief(), c: chief(), d: chief(), e: 50 * mode + noise(), f: 70 * mode + noise() };
  };
  expect(findRegimes(sampleOf(read)).count).toBe(3);
});
