import fc from "fast-check";
import { expect, test } from "vitest";
import { measurePool } from "../../trainer/logic/syntax/measure.ts";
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
