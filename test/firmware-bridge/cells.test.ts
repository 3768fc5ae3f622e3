import fc from "fast-check";
import Papa from "papaparse";
import { expect, test } from "vitest";
import * as cells from "../../core/cells.ts";
import { nameFinder, readHeadings } from "../../core/names.ts";
import { conversion, formatDuration, parseDuration } from "../../core/units.ts";
import { Cutter } from "../../table/cells/cutter.ts";
import { check } from "../support/feeds.ts";

function scan(text) {
  const cutter = new Cutter();
  cutter.cut(Buffer.from(`${text}9`), 0, text.length, 0x3b, 0x2e);
  return cutter.plainNumber(0);
}

test.each([
  ["12.5", ".", 12.5],
  [" -1e3 ", ".", -1000],
  ["1,234.5", ".", 1234.5],
  ["1.234,5", ",", 1234.5],
  ["1 234,5", ",", 1234.5],
  ["−3", ".", -3],
  ["85.6 %", ".", 85.6],
  ["1,5", ".", undefined],
  ["0x10", ".", undefined],
  ["12abc", ".", undefined],
])("%j with the mark %j is %j", (text, mark, value) => {
  expect(cells.parseNumber(text, mark)).toBe(value);
});

test.each(["", " ", "NaN", "Bad", "#N/A", "null", "-", "I/O Timeout", "inf"])(
  "%j is no reading, and never 0",
  (text) => {
    expect(cells.parseNumber(text)).toBeNaN();
  },
);

test("the fast scan gives what Number gives, or declines", () => {
  const text = fc.string({ unit: fc.constantFrom(..."0011223456789..-+eE,"), maxLength: 12 });
  check(
    fc.property(text, (cell) => {
      if (!Number.isNaN(scan(cell))) expect(scan(cell)).toBe(Number(cell));
    }),
    3000,
  );
  expect(["-0.0007", "1.25e+01", "5", ".5"].map(scan)).toEqual([-0.0007, 12.5, 5, 0.5]);
});

test("a float32 reads back from its text", () => {
  check(
    fc.property(fc.float({ noNaN: true, noDefaultInfinity: true }), (x) => Math.fround(cells.formatFloat32(x)) === x),
  );
  expect(cells.formatFloat32(Math.fround(641.82))).toBe("641.82");
});

test("text stays text in a spreadsheet, and reads back", () => {
  const text = fc.string({ unit: fc.constantFrom(..."=+-@'\",;a1"), minLength: 1, maxLength: 6 });
  check(
    fc.property(text, (name) => {
      const [cell] = Papa.parse(`${cells.csvCell(name)},x`, { delimiter: "," }).data[0];
      expect(/^[=+\-@]/.test(cell) && Number.isNaN(Number(cell))).toBe(false);
      expect(cells.cellText(cell)).toBe(name);
    }),
    1000,
  );
});

test("a heading's brackets are a unit only where they can be one", () => {
  expect(readHeadings(["Öl temp [°C]", "p (psi)", "Temp (inlet)", "cyl[1]", "T (A)", "T (C)"])).toEqual([
    { name: "Öl temp", unit: "°C" },
    { name: "p", unit: "psi" },
    { name: "Temp (inlet)" },
    { name: "cyl[1]" },
    { name: "T (A)" },
    { name: "T (C)" },
  ]);
});

test("names match whatever their case, accents and spacing, unless that is ambiguous", () => {
  const find = nameFinder(["Öl Temp", "a_b", "AB"]);
  expect(["ol_temp", "a_b", "AB", "ab", "other"].map(find)).toEqual([0, 1, 2, -1, -1]);
});

test.each([
  [100, "psi", "kPa", 689.4757],
  [212, "°F", "degC", 100],
  [25, "℃", "K", 298.15],
  [1, "MW", "kW", 1000],
  [1000, "mW", "W", 1],
  [50, "Hz", "RPM", 3000],
  [2, "m³/h", "l/h", 2000],
  [7, "widgets", "Widgets", 7],
])("%d %s in %s is %d", (value, from, to, expected) => {
  const { scale, offset } = conversion(from, to);
  expect(value * scale + offset).toBeCloseTo(expected, 3);
});

test.each([
  ["psi", "degC"],
  ["psig", "psia"],
  ["widgets", "kPa"],
  ["mw", "kW"],
])("%s is not converted to %s", (from, to) => {
  expect(conversion(from, to)).toBeUndefined();
});

test("durations", () => {
  const texts = ["500ms", "1s", "10m", "48h", "1.5 days"];
  expect(texts.map((text) => parseDuration(text))).toEqual([500, 1000, 600_000, 172_800_000, 129_600_000]);
  for (const text of ["", "5", "0s", "-1s", "1kg"])
    expect(() => parseDuration(text, "--period")).toThrow("--period must");
  check(fc.property(fc.integer({ min: 1, max: 1e9 }), (ms) => parseDuration(formatDuration(ms)) === ms));
});
