import { expect, test } from "vitest";
import { monitorOf } from "../support/monitors.ts";

function reasons(text, ...frames) {
  const engine = monitorOf(text).engine();
  engine.run(Float32Array.from(frames.flat()));
  return engine.explain(0);
}
const conditions = (text, ...frames) => reasons(text, ...frames).map(({ condition }) => condition);

test("a reason gives its readings as they were written, with units and category names", () => {
  const text = 'signal oil: unit "kPa"\nalarm a: oil < 150 && state == "running"';
  expect(reasons(text, [141.3, 0])).toEqual([
    { condition: "oil < 150", readings: { oil: 141.3 }, units: { oil: "kPa" } },
    { condition: 'state == "running"', readings: { state: "running" } },
  ]);
});

test("only the side of an or that fired is cited, and nothing when the rule is quiet", () => {
  const text = "alarm a: (x > 1 && y > 1) || !(z > 1 -> x > 5)";
  expect(conditions(text, [2, 0, 2])).toEqual(["z > 1", "x <= 5"]);
  expect(conditions(text, [2, 0, 0])).toEqual([]);
});

test("a tree cites the path that it took", () => {
  const text = "tree t: if x > 1 then alarm else if once[0,2] (y > 1) then alarm else ok";
  expect(conditions(text, [0, 2], [0, 0])).toEqual(["x <= 1", "once[0,2] (y > 1)"]);
});

test("an estimate cites the tests that lowered it, the greatest first and none that another implies", () => {
  const text = `channel gap = x - y
    channel rul = 60 + (if gap > 1 then -5 else 0) + (if gap > 2 then -10 else 0) + (if z > 0 then -20 else 0)
      + (if z > 9 then -1 else 0)
    alarm wear: rul <= 30`;
  expect(reasons(text, [7, 4, 1])).toEqual([
    { condition: "rul <= 30", readings: { rul: 25 } },
    { condition: "z > 0", readings: { z: 1 } },
    { condition: "gap > 2", readings: { gap: 3, x: 7, y: 4 } },
  ]);
});

test("a broken requirement is cited whole", () => {
  expect(reasons("require r: always (x > 0 -> next (y > 0))", [1, 0], [0, -2])).toEqual([
    { condition: expect.stringMatching(/^violated: always/), readings: { x: 0, y: -2 } },
  ]);
});

test("of many trees the three weightiest are cited, and an index's readings come by weight", () => {
  const trees = ["a", "b", "c", "d"].map((name, rank) => `(if ${name} > 0 then ${-1 - rank} else 0)`).join(" + ");
  const text = `channel rul = index(0.1 * x - 0.7 * y + 0.2 * z) + ${trees}\nalarm wear: rul <= 30`;
  const [own, ...cited] = reasons(text, [1, 1, 1, 1, 1, 1, 1]);
  expect(Object.keys(own.readings)).toEqual(["rul", "y", "z", "x"]);
  expect(cited.map(({ condition }) => condition)).toEqual(["d > 0", "c > 0", "b > 0"]);
});

test("a tree that fires whatever its unknown test would say cites both branches", () => {
  const text = "tree t: if x > 1 then (if y > 1 then alarm else ok) else if z > 1 then alarm else ok";
  expect(conditions(text, [Number.NaN, 2, 2])).toEqual(["y > 1", "z > 1"]);
});

test.each(["curve(wear, [0, 10], [60, 0])", "60 / wear"])("behind %s, what raised the wear is cited", (rul) => {
  const text = `channel wear = 1 + (if x > 0 then 8 else 0) + (if y > 0 then 1 else 0)
    channel rul = ${rul}
    alarm worn: rul <= 30`;
  expect(conditions(text, [1, 0])).toEqual(["rul <= 30", "x > 0"]);
});

test("tests of what drives the sum are cited first, and those of what holds it back last", () => {
  const text = `channel slope = smooth(x, 1)
    channel level = smooth(x, 2)
    channel rul = 49 + 2 * level - 20 * slope + (if level > 1 then -3 else 0) + (if y > 0 then -2 else 0)
      + (if slope > 1 then -1 else 0)
    alarm wear: rul <= 30`;
  expect(conditions(text, [2, 1])).toEqual(["rul <= 30", "slope > 1", "y > 0", "level > 1"]);
});

test("an estimate cites only the answers that lowered it, and says what each of its terms adds", () => {
  const text = `channel slope = smooth(x, 1)
    channel level = smooth(x, 2)
    channel line = 49 + 0.5 * level - 10 * slope
    channel rul = curve(line + (if y > 9 then -9 else if z > 0 then -2 else 0), [0, 60], [0, 60])
    alarm wear: rul <= 30`;
  expect(reasons(text, [2, 1, 1])).toEqual([
    { condition: "rul <= 30", readings: { rul: 28, x: 2 }, effects: { slope: -20, level: 1 } },
    { condition: "z > 0", readings: { z: 1 } },
  ]);
});
