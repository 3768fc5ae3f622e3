import { expect, test } from "vitest";
import { LaneField, MAX_RULES, VECTOR_BYTES } from "../../assembly/layout.ts";
import { Monitor } from "../../host/runtime/monitor.ts";
import { compile } from "../../trainer/compiler/compile.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";
import { EVERY_RECORD, fileOf, monitorOf } from "../support/monitors.ts";

test("the text in a monitor compiles to the same bytes", () => {
  const file = fileOf(EVERY_RECORD);
  expect(Buffer.compare(fileOf(Monitor.loadSync(file).description.text), file)).toBe(0);
});

test("rules share their equal parts, however those are written", () => {
  const spellings = ["window[30] ((x > 1) until (y > 1))", "count[0,999] (x > 1) >= 5", "count[0,999] !(x <= 1) > 4"];
  const rules = spellings.map((formula, rule) => `alarm r${rule}: ${formula}`);
  const alone = monitorOf(rules.slice(0, 2).join("\n"));
  const repeated = monitorOf([...rules, `alarm again: !${spellings[0]}`].join("\n"));
  expect([repeated.tableBytes, repeated.stateBytes]).toEqual([alone.tableBytes, alone.stateBytes]);
});

test("chains that end alike keep their lanes, however they begin", () => {
  const starts = ["2 * x + y", "x + y + z", "y * z", "z"];
  const tableBytes = (wrap) => {
    const rules = Array.from({ length: 8 }, (_, at) => {
      return `channel c${at} = ${wrap(`abs(s${at} - (${at} + ${starts[at % 4]}))`)}\nalarm r${at}: c${at} > 1`;
    });
    return monitorOf(rules.join("\n")).tableBytes;
  };
  const bare = tableBytes((start) => start);
  const longer = tableBytes((start) => `smooth(otherwise(increase(clamp(${start}, 0, 9), 5), 0), 9)`);
  // Four more operations on two vectors, and no record to pick their inputs.
  expect(longer - bare).toBe(4 * 2 * (LaneField.C + VECTOR_BYTES));
});

test("a past bound costs no state, unless frames must be remembered", () => {
  const stateBytes = (formula) => monitorOf(`alarm a: ${formula}`).stateBytes;
  expect(stateBytes("once[0,1000000] (x > 1)")).toBe(stateBytes("once[0,1000] (x > 1)"));
  expect(stateBytes("count[0,999999] (x > 1) >= 2")).toBeLessThan(1_000_000 / 4 + 500);
});

test("a short delay does not take a long one's room", () => {
  const rules = ["once[100000,100000] (x > 0)", ...Array.from({ length: 15 }, (_, step) => `previously (x > ${step})`)];
  const { stateBytes } = monitorOf(rules.map((formula, rule) => `alarm r${rule}: ${formula}`).join("\n"));
  expect(stateBytes).toBeLessThan(100_000 / 4 + 500);
});

test("a require and an alarm that fire together are each explained in their own words", () => {
  const engine = monitorOf("require a: always (x > 5)\nalarm b: x <= 5").engine();
  engine.step(Float32Array.of(0));
  expect(["a", "b"].map((rule) => engine.explain(rule)[0].condition)).toEqual(["violated: always (x > 5)", "x <= 5"]);
});

test("a pool past a limit is refused by what it needs", () => {
  const pool = parsePool("alarm a: x > 1");
  expect(() => compile({ ...pool, rules: Array(MAX_RULES + 1).fill(pool.rules[0]) })).toThrow(/8193 rules.*8192/);
  const counts = Array.from({ length: 70 }, (_, rule) => `alarm r${rule}: count[0,16000000] (x > ${rule}) >= 2`);
  expect(() => fileOf(counts.join("\n"))).toThrow(/bytes of state/);
});

test("a pool made in code is refused by the part that is wrong", () => {
  const pool = parsePool("channel a = x + 1\nalarm hot: a > 1");
  const looped = { ...pool, channels: [{ name: "a", value: { kind: "name", name: "a" } }] };
  expect(() => compile(looped)).toThrow(/channel a: .*defined by itself/);
  expect(() => compile({ ...pool, channels: [] })).toThrow(/rule hot: a is no signal or channel/);
  const inputs = [
    { kind: "name", name: "x" },
    { kind: "number", value: 2.5 },
  ];
  const unprintable = { ...pool, channels: [{ name: "a", value: { kind: "call", name: "smooth", inputs } }] };
  expect(() => compile(unprintable)).toThrow(/channel a: .*whole number of frames/);
});
