import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../core/input-error.ts";
import { Monitor } from "../../host/runtime/monitor.ts";
import { compile } from "../../trainer/compiler/compile.ts";
import { checkPool } from "../../trainer/logic/checks/checks.ts";
import { poolInEnglish } from "../../trainer/logic/rendering/english.ts";
import { MAX_NESTING } from "../../trainer/logic/syntax/cursor.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";
import { printPool } from "../../trainer/logic/syntax/print.ts";
import { MAX_CHAIN } from "../../trainer/logic/syntax/uses.ts";
import { EVERY_RECORD } from "../support/monitors.ts";

const CLEAN = 'alarm hot: once[0,9] (t >= -1.5) && e != "on"\nrequire r: always (t > 1 -> next !(t > 1))\n';

test.each([
  ["a byte-order mark and CRLF", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
  ["CR alone", CLEAN.replaceAll("\n", "\r")],
  ["tabs and no-break spaces", CLEAN.replaceAll(" ", "\t\u00a0")],
  ["a word on each line", CLEAN.replaceAll(" ", " # why\n\n  ")],
  ["curly quotes", CLEAN.replace('"on"', "“on”")],
  ["single quotes", CLEAN.replace('"on"', "'on'")],
  ["typeset symbols", CLEAN.replace(">=", "≥").replace("-1", "–1").replace("!=", "≠").replace("->", "→")],
  [
    "capitals and words",
    CLEAN.replace(/alarm|once|always/g, (word) => word.toUpperCase())
      .replace("&&", "And")
      .replace("!(", "not ("),
  ],
])("a file with %s reads as the clean one", (_, text) => {
  expect(parsePool(text)).toEqual(parsePool(CLEAN));
});

test("a file in another encoding is refused as such", () => {
  const read = (encoding) => () => parsePool(Buffer.from('alarm a: "Öl" > 1', encoding).toString());
  expect(read("utf16le")).toThrow("save the rules as UTF-8");
  expect(read("latin1")).toThrow("save the rules as UTF-8");
});

test("signals and categories are declared by first use, after those that are stated", () => {
  const { signals } = parsePool('alarm a: e == "b" && y > 1 && e != "c"\nchannel c = x + y\nsignal z');
  expect(signals).toEqual([{ name: "z" }, { name: "e", categories: ["b", "c"] }, { name: "y" }, { name: "x" }]);
});

test("a monitor's own text compiles to the same bytes", () => {
  const file = compile(parsePool(EVERY_RECORD));
  expect(compile(parsePool(Monitor.loadSync(file).description.text))).toEqual(file);
});

const chain = (length, link, operator) => Array.from({ length }, (_, at) => link(at)).join(operator);
const TO_THE_LIMIT = [
  [MAX_CHAIN, (size) => `alarm a: ${chain(size, (at) => `x == ${at}`, " || ")}`],
  [MAX_CHAIN - 1, (size) => `require a: always (${chain(size, (at) => `s${at} < 1`, " || ")} || next x > 1)`],
  [MAX_NESTING + 1, (size) => `channel a = ${chain(size, () => "x", " * ")}`],
  [MAX_NESTING, (size) => `alarm a: ${"once[1,2] ".repeat(size)} x > 1`],
  [MAX_NESTING, (size) => `alarm a: ${"(y > 1 && ".repeat(size)} x > 1 ${")".repeat(size)}`],
  [MAX_NESTING - 1, (size) => `channel a = ${chain(size, (at) => `if x < ${at} then ${at} else `, "")} 0`],
  [MAX_NESTING, (size) => `channel a = ${"-".repeat(size)}x`],
  [MAX_NESTING, (size) => chain(size, (at) => `channel c${at} = c${at + 1} + 1`, "\n")],
];

test.each(TO_THE_LIMIT)("what is as deep as the limit works, and what is deeper is refused (%#)", (limit, make) => {
  const pool = parsePool(make(limit));
  expect(checkPool(pool)).toEqual([]);
  expect(printPool(parsePool(Monitor.loadSync(compile(pool)).description.text))).toBe(printPool(pool));
  expect(poolInEnglish(pool)).not.toBe("");
  for (const size of [limit + 2, 5000]) expect(() => parsePool(make(size))).toThrow(InputError);
});

test("damaged text compiles, or is refused with its place", () => {
  const words = `${EVERY_RECORD}${CLEAN}bands t: [1, 2]\nperiod 1h`.split(/(?=\W)/);
  const position = fc.nat(words.length - 1);
  fc.assert(
    fc.property(position, fc.nat(2), fc.array(position, { maxLength: 2 }), (at, removed, added) => {
      try {
        const pool = parsePool(words.toSpliced(at, removed, ...added.map((from) => words[from])).join(""));
        Monitor.loadSync(compile(pool));
      } catch (error) {
        if (!(error instanceof InputError && error.place.line && error.place.column)) throw error;
      }
    }),
    { seed: 1, numRuns: 120 },
  );
});
