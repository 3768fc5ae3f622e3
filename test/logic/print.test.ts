import fc from "fast-check";
import { expect, test } from "vitest";
import { measureParts, measurePool } from "../../trainer/logic/syntax/measure.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";
import { printPool } from "../../trainer/logic/syntax/print.ts";
import { pool } from "./arbitrary.ts";

test("any pool reads back from its text as the same structure", () => {
  fc.assert(
    fc.property(pool, (made) => {
      expect(parsePool(printPool(made))).toEqual(made);
    }),
    { seed: 1, numRuns: 200 },
  );
});

const EXAMPLE = `lead 30h
horizon 60h
period 1h
columns [engine, cycle, s4, "oil temp", event]
role unit: engine
role time: cycle

signal s4: unit "K", range [1382.25, 1441.49], hold 5h, gather max
signal "oil temp"
signal event: categories ["", "E7"]

channel wear = smooth(index(0.5 + 0.25 * s4 - 2 * "oil temp"), 10h)
channel rul =
  60
  + (
    if wear in B then
      if once[0,9h] (event == "E7") then -30 else -20
    unknown -5
    else if s4 > 1400 then -2
    else 0
  )
  + (if wear in B then -1 else s4 / 1000)

bands wear: [1, 2]

estimate rul

learned alarm worn: rul <= 30
require starts: always (event == "E7" -> eventually[0,20h] (s4 > 600))
tree hot: if s4 > 1400 then alarm else ok
`;

test("a pool is laid out for reading", () => {
  expect(printPool(parsePool(EXAMPLE.replace(/\n +/g, " ")))).toBe(EXAMPLE);
});

test("a pool's size counts each formula once", () => {
  expect(measurePool(parsePool(EXAMPLE))).toEqual({ formulas: 5, largestFormula: 5, indexTerms: 2, trees: 3 });
});

test("each kind of learning is measured with the channels that it rests on", () => {
  const text = `${EXAMPLE.replace("worn:", "worn from wear:")}learned alarm off from normal: once[0,2] (s4 > 1)`;
  expect(measureParts(parsePool(text))).toEqual({
    wear: { formulas: 4, largestFormula: 2, indexTerms: 2 },
    normal: { formulas: 1, largestFormula: 2, indexTerms: 0 },
  });
});

test("a time is the frames that it takes, wherever the period is stated", () => {
  const inTime = "channel m = smooth(x, 1h)\nalarm a: window[2min] always once[30 s,1.5min] (m > 1)\nperiod 10s";
  const inFrames = "channel m = smooth(x, 360)\nalarm a: window[12] always once[3,9] (m > 1)\nperiod 10s";
  expect(parsePool(inTime)).toEqual(parsePool(inFrames));
  expect(printPool(parsePool(inFrames))).toContain("window[2min] (always (once[30s,90s] (m > 1)))");
  expect(printPool(parsePool("period 100ms\nalarm a: once[0,75] (x > 1)"))).toContain("once[0,75]");
});

test.each(["spacing", "frame", "running", "component", "expect", "caution", "for", "from", "judging", "log", "s"])(
  "%s is still a name, as it was in format 1",
  (word) => {
    const text = `channel c = if x > 1 then\n${word} else 0\nalarm ${word}:\n${word} > 1 && c > 0`;
    expect(parsePool(text).signals.map(({ name }) => name)).toEqual(["x", word]);
  },
);
