/** However a table in time order is saved, `replay` and `run` make of it the frames that it was written from. */
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { framesOfBoth } from "./both.ts";

const SIGNALS = [
  { name: "coolant", unit: "degC", range: [60, 100] },
  { name: "rpm", range: [900, 2500] },
  { name: "mode", categories: ["idle", "run"] },
];
const HOUR_MS = 3_600_000;
/** Late on the 12th, so that the first dates leave their order in doubt, and a later one proves it. */
const START_MS = Date.UTC(2024, 2, 12, 21);

const orMissing = (value) => fc.oneof({ weight: 5, arbitrary: value }, fc.constant(Number.NaN));
const reading = fc.record({
  coolant: orMissing(fc.integer({ min: 60, max: 99 }).map((whole) => whole + 0.5)),
  rpm: orMissing(fc.integer({ min: 900, max: 2500 })),
  mode: fc.nat(1),
});
const dialect = fc.record({
  form: fc.constantFrom("wide", "wide", "long", "json", "labelled"),
  separator: fc.constantFrom(",", ";", "\t", "|"),
  units: fc.constantFrom(["a1"], ["North pump", "{3F25-04E0}"], ["7", "-A1"]),
  time: fc.nat(5),
  coolant: fc.constantFrom("coolant [°C]", "Coolant (°F)", "cells", "row"),
  missing: fc.constantFrom("", "NaN", "OPEN", "-9999"),
  long: fc.constantFrom(["tag", "value"], ["entity_id", "state"], ["what", "how much"]),
  title: fc.constantFrom("", "Plant 7, export of 2024\n\n", "# logger 2.1\nSerial;1234\n"),
  aside: fc.constantFrom("", "# checked by hand", "Restarting after a brownout", "header"),
  quotes: fc.boolean(),
  newline: fc.constantFrom("\n", "\r\n", "\r"),
  bytes: fc.constantFrom("utf8", "utf16le", "gzip"),
  periodMs: fc.constantFrom(undefined, HOUR_MS),
});

const TIMES = [
  ["time", (iso) => iso],
  ["when", (iso) => iso.replace(/(\d+)-(\d+)-(\d+)T(.{5}).*/, "$2/$3/$1 $4")],
  ["Zeit", (iso) => iso.replace(/(\d+)-(\d+)-(\d+)T(.{8}).*/, "$3.$2.$1 $4")],
  ["Date Time GMT-07", (iso) => iso.slice(0, 19).replace("T", " ")],
  ["timestamp", (iso) => Date.parse(iso) / 1000],
  ["time [min]", (iso) => (Date.parse(iso) - START_MS) / 60_000],
];

function cellsOf(rows, { form, separator, units, time, coolant, missing }) {
  const isWide = form === "wide";
  const isEuropean = separator === ";" && form !== "json";
  const number = (value, unit = "") =>
    Number.isNaN(value) ? missing : `${isEuropean ? value.toLocaleString("de") : value}${unit}`;
  const heading = coolant.includes("°") ? coolant : "coolant";
  const warmth = (value) =>
    heading.includes("F")
      ? number(Number((value * 1.8 + 32).toFixed(1)))
      : number(value, coolant === "cells" && isWide ? " °C" : "");
  const header = ["unit", TIMES[time][0], heading, "rpm", "mode"];
  const body = rows.flatMap((row, at) =>
    units.map((unit) => {
      const stamp = TIMES[time][1](new Date(START_MS + at * HOUR_MS).toISOString());
      return [unit, stamp, warmth(row.coolant), number(row.rpm), SIGNALS[2].categories[row.mode]];
    }),
  );
  return { header, body };
}

function linesOf(rows, style) {
  const { form, separator, long, title, aside, quotes } = style;
  const { header, body } = cellsOf(rows, style);
  if (form === "json")
    return body.map((row) => JSON.stringify(Object.fromEntries(row.map((cell, at) => [header[at], cell]))));
  if (form === "labelled")
    return body.map((row) => row.map((cell, at) => `${header[at]}: ${cell}`).join(`${separator} `));
  const line = (cells) => cells.map((cell) => (quotes ? `"${cell}"` : cell)).join(separator);
  const head = form === "long" ? [[...header.slice(0, 2), ...long]] : [header];
  if (form === "wide" && style.coolant === "row") head.push(["", "", "°C", "", ""]);
  const byTag = (row) => [2, 3, 4].map((at) => [...row.slice(0, 2), header[at], row[at]]);
  const lines = (form === "long" ? body.flatMap(byTag) : body).map(line);
  return [title + head.map(line).join("\n"), ...lines.toSpliced(2, 0, aside === "header" ? line(head[0]) : aside)];
}

test("replay and run read any spelling of a table as it was meant", async () => {
  const readAlike = async (later, style) => {
    const rows = [{ coolant: 80.5, rpm: 2100, mode: 1 }, ...later];
    const text = linesOf(rows, style).join("\n").replaceAll("\n", style.newline);
    const content = style.bytes === "gzip" ? gzipSync(text) : Buffer.from(`\uFEFF${text}`, style.bytes);
    const { replayed, ran } = await framesOfBoth(content, { signals: SIGNALS, periodMs: style.periodMs });
    expect(ran).toEqual(replayed);
    // A period lets the last reading stand in for a missing one.
    if (style.periodMs)
      expect(Object.values(ran).map(({ length }) => length)).toEqual(style.units.map(() => rows.length));
    else
      expect(ran).toEqual(Object.fromEntries(style.units.map((unit) => [unit, rows.map((row) => Object.values(row))])));
  };
  const property = fc.asyncProperty(fc.array(reading, { minLength: 3, maxLength: 8 }), dialect, readAlike);
  await fc.assert(property, { seed: 11, numRuns: 150 });
});
