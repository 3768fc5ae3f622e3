import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { zipSync } from "fflate";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import writeWorkbook from "write-excel-file/node";
import { read, readPaths, saved, table } from "./reading.ts";

const HEADER = ["unit", "time", "Öl temp [°C]", "pressure", "event", "failed"];
const ROWS = [
  ["A", "2024-01-13 10:00:00", "80.5", "1234.5", "ok", "0"],
  ["A", "2024-01-13 11:00:00", "", "1235.25", "E7", "0"],
  ["A", "2024-01-13 12:00:00", "-82.5", "1236", "ok", "1"],
  ["B", "2024-01-02 10:00:00", "79", "1200.5", "ok", "0"],
  ["B", "2024-01-02 11:00:00", "78.25", "1201.5", "ok", "0"],
];
const LIFE_OF_A = "A failed: 80.5,1234.5,ok NaN,1235.25,E7 -82.5,1236,ok";
const LIVES = `${LIFE_OF_A}; B open: 79,1200.5,ok 78.25,1201.5,ok`;
const joined = (rows, separator = ",") => rows.map((row) => `${row.join(separator)}\n`).join("");
const CLEAN = joined([HEADER, ...ROWS]);
const GERMAN = joined([HEADER, ...ROWS], ";").replaceAll(".", ",");
const dated = (form) => CLEAN.replace(/(\d{4})-(\d\d)-(\d\d) (\d\d):00:00/g, form);
const withRow = (position, line) => CLEAN.split("\n").toSpliced(position, 0, line).join("\n");

describe("a table reads the same with", () => {
  test.each(
    Object.entries({
      "nothing odd": CLEAN,
      gzip: gzipSync(CLEAN),
      "a byte-order mark": `\uFEFF${CLEAN}`,
      "UTF-16 and tabs": Buffer.from(`\uFEFF${joined([HEADER, ...ROWS], "\t")}`, "utf16le"),
      "big-endian UTF-16": Buffer.from(`\uFEFF${CLEAN}`, "utf16le").swap16(),
      "CRLF and no last line end": CLEAN.replaceAll("\n", "\r\n").trimEnd(),
      CR: CLEAN.replaceAll("\n", "\r"),
      "semicolons and decimal commas": GERMAN,
      "points between thousands": GERMAN.replaceAll(";12", ";1.2"),
      "commas between thousands": CLEAN.replace(/,1(2\d\d[.\d]*)/g, ',"1,$1"'),
      "quoted decimal commas": CLEAN.replace(/(-?\d+)\.(\d+)/g, '"$1,$2"'),
      "every cell quoted": Papa.unparse([HEADER, ...ROWS], { quotes: true }),
      "padded cells": joined([HEADER, ...ROWS], " | "),
      "a separator at each line's end": CLEAN.replaceAll("\n", ",\n"),
      "an index column with no heading": joined([HEADER, ...ROWS].map((row, index) => [index || "", ...row])),
      "a title": `Plant 7, export of 2024\n\n${CLEAN}`,
      "details padded to the table's width": `Site;North;;;;\nExported;14.01.2024;;;;\n;;;;;\n${GERMAN}`,
      "group names": `Key,Key,Sensors,Sensors,Log,Log\n${CLEAN}`,
      "a row of units": withRow(1, ",,°C,,,").replace(" [°C]", ""),
      "a row of dashes": withRow(1, ",,-,-,,-"),
      "empty rows": `${withRow(2, "\n  \n,,,,,")},,,,,\n`,
      "a repeated header": withRow(4, HEADER.join()),
      "totals and a footer": `${CLEAN}Total,,155.25,6107.75,,1\nEnd of report\n`,
      "role names in capitals": CLEAN.replace("unit,time", "UNIT,Time").replace("failed", "Failed"),
      "another usual name for the unit": CLEAN.replace("unit", "Asset ID"),
      "words for truth": CLEAN.replaceAll(",0\n", ",FALSE\n").replace(",1\n", ",TRUE\n"),
      "a category in another case": CLEAN.replace("ok", "OK"),
      ...Object.fromEntries(
        ["NaN", "Bad", "#N/A", "Calibrating"].map((word) => [word, CLEAN.replace(",,", `,${word},`)]),
      ),
      "the day first": dated("$3/$2/$1 $4:00"),
      "the month first": dated("$2/$3/$1 $4:00"),
      "a zone": dated("$1-$2-$3T$4:00:00.000+02:00"),
      "a zone's name": dated("Sat Jan $3 $4:00:00 CET $1"),
      "times run together": dated((_, ...parts) => `${parts.slice(0, 4).join("")}0000`),
      "an index of dates with no heading": joined(
        [HEADER, ...ROWS].map(([unit, time, ...rest], row) => [row ? time : "", unit, ...rest]),
      ),
      "a title wider than the table": `TOA5,north,CR1000,1234,std,CPU:a,123,hourly\n${CLEAN}`,
      "a minus in brackets": CLEAN.replace("-82.5", "(82.5)"),
      "a minus behind": CLEAN.replace("-82.5", "82.5-"),
      "date and time apart": dated("$3.$2.$1,$4:00").replace("time", "date,time"),
      "rows out of order": joined([HEADER, ...[2, 4, 0, 3, 1].map((row) => ROWS[row])]),
      "rows given twice": joined([HEADER, ...ROWS, ...ROWS.slice(1)]),
    }),
  )("%s", async (_, content) => {
    const { lives, fleet, notes } = await read(content);
    expect(lives).toBe(LIVES);
    expect(fleet.signals[0]).toEqual({ name: "Öl temp", unit: "°C", range: [-82.5, 80.5] });
    expect(notes.frameMs).toBe(3_600_000);
  });

  test("a named encoding", async () => {
    const bytes = Buffer.from(GERMAN, "latin1");
    await expect(read(bytes)).rejects.toThrow(/data.csv:1: this is not UTF-8.*--encoding windows-1252/);
    expect((await read(bytes, { encoding: "windows-1252" })).names[0]).toBe("Öl temp");
  });
});

describe("a workbook", () => {
  const typed = (cell) => {
    if (/^\d{4}-/.test(cell)) return { value: new Date(`${cell}Z`), format: "yyyy-mm-dd hh:mm" };
    return cell === "" ? null : Number.isNaN(Number(cell)) ? cell : Number(cell);
  };
  const rows = [["Export"], [], HEADER, ...ROWS.map((row) => row.map(typed))];
  const book = async (sheets) => {
    const bytes = await writeWorkbook(Object.entries(sheets).map(([sheet, data]) => ({ sheet, data }))).toBuffer();
    return saved({ "data.xlsx": bytes });
  };

  test("gives its longest sheet", async () => {
    const { lives, account } = await readPaths(await book({ Notes: [["Hello"]], Log: rows }));
    expect(lives).toBe(LIVES);
    expect(account).toContain('Sheets unlike the longest, not read ("Notes"): 1');
  });

  test("may hold some numbers as text with a decimal comma", async () => {
    const paths = await book({
      One: [
        ["x", "y"],
        [1.234, "2,5"],
        ["1,235", 3],
      ],
    });
    expect((await readPaths(paths)).lives).toBe("1 open: 1.234,2.5 1.235,3");
  });

  test("is refused by the size that it would unpack to", async () => {
    const zip = Buffer.from(zipSync({ "sheet.xml": new Uint8Array(9) }, { level: 0 }));
    // The unpacked size stands 24 bytes into an entry of the zip's directory.
    zip.writeUInt32LE(4e8, zip.indexOf("PK\x01\x02") + 24);
    await expect(read(zip)).rejects.toThrow("may unpack to at most 300 MB");
  });

  test("with sheets that are alike is read as a folder, and may hold its own log", async () => {
    const sheet = (title, first) => [[title], ["cycle", "x"], [1, first], [2, first + 1]];
    const [path] = await book({
      One: sheet("North", 5),
      Two: sheet("South", 7),
      Log: [
        ["unit", "cycle"],
        ["two", 2],
      ],
    });
    expect((await readPaths([path], { failures: path, logSheet: "log" })).lives).toBe("One open: 5 6; Two failed: 7 8");
    expect((await readPaths([path], { sheet: "two" })).lives).toBe("1 open: 7 8");
    await expect(readPaths([path], { failures: path })).rejects.toThrow("add --log-sheet");
  });
});

test("a first row that is mostly text is still data", async () => {
  const { lives } = await read(table("time,x,y,z / 10:00,offline,offline,offline / 10:01,1.5,2.5,3.5 / 10:02,2,3,4"));
  expect(lives).toBe("1 open: NaN,NaN,NaN 1.5,2.5,3.5 2,3,4");
});

test("a long title is passed over", async () => {
  const title = Array.from({ length: 150 }, (_, line) => `Setting ${line},${line},,\n`).join("");
  const rows = Array.from({ length: 300 }, (_, row) => `${row},${row},${row},${row}\n`).join("");
  const { names, notes } = await read(`${title}w,x,y,z\n${rows}`);
  expect([names.join(), notes.frames]).toEqual(["w,x,y,z", 300]);
});

test("what is ambiguous needs an option", async () => {
  const dates = table("time,x / 01/02/2024,1 / 02/01/2024,2");
  await expect(read(dates)).rejects.toThrow(/data.csv:2: "01\/02\/2024" may have .* --date-order dmy/);
  expect((await read(dates, { dateOrder: "dmy" })).lives).toBe("1 open: 2 1");
  expect((await read(dates, { dateOrder: "mdy" })).lives).toBe("1 open: 1 2");

  const numbers = table("unit;x / a;1.234 / a;987");
  await expect(read(numbers)).rejects.toThrow(/data.csv:2: "1.234" may be 1.234 or 1234: add --decimal/);
  expect((await read(numbers, { decimal: "," })).lives).toBe("a open: 1234 987");
});

test.each([
  [/data.csv: the file is empty/, ""],
  [/no rows of data/, table("unit,x")],
  [/data.csv:1: there is no header/, table("1,2 / 3,4")],
  [/data.csv:1: two columns are called "x"/, table("x,y,x / 1,2,3")],
  [/data.csv:4: this row has 3 cells, but the table has 6/, withRow(3, "A,2024-01-13 11:30:00,80")],
  [/data.csv:5: this row has 7 cells/, CLEAN.replace("79", "79,5")],
  [/data.csv:3: a quote in this row is never closed/, CLEAN.replace("E7", '"E7')],
  [/each signal has its own column of times/, table("t1,x,t2,y / 10:00,1,10:05,2 / 10:10,3,10:25,4")],
  [/data.csv:6: "78,25" in "Öl temp" is not a number/, CLEAN.replace("78.25", '"78,25"')],
  [/data.csv:2: "x" holds cells such as "1.5 NTU"/, table("unit,x / a,1.5 NTU / a,1.6 NTU")],
  [/data.csv:3: the time column "time" must hold dates, not "2024-02-30/, CLEAN.replace("01-13 11", "02-30 11")],
  [/data.csv:4: "failed" must be true or false/, CLEAN.replace(",1\n", ",maybe\n")],
  [/data.csv:5: this row's "unit" is empty/, CLEAN.replace("B", "")],
  [/gzip data is damaged or cut short/, gzipSync(CLEAN).subarray(0, 60)],
  [/no readable xlsx workbook/, Buffer.from("PK\x03\x04 and no more")],
  [/not a text table/, Buffer.from(CLEAN, "utf16le")],
  [/this is JSON/, '[{"x":1,"y":2}]\n'],
  [/a row runs on for over 4 MB/, "x".repeat(5e6)],
  [/over 4096 columns/, `${"x,".repeat(5000)}\n`],
])("bad input is refused: %s", async (message, content) => {
  await expect(read(content)).rejects.toMatchObject({ name: "InputError", message: expect.stringMatching(message) });
});

test("any table that Papa Parse writes reads back", async () => {
  const text = fc.stringMatching(/^k[a-y ,;|"é\n\t]{0,6}z$/);
  const row = fc.tuple(fc.float({ min: -1e9, max: 1e9, noNaN: true }), text, fc.integer({ min: -999, max: 999 }));
  const dialect = fc.record({
    delimiter: fc.constantFrom(",", ";", "\t", "|"),
    newline: fc.constantFrom("\n", "\r\n", "\r"),
    quotes: fc.boolean(),
  });
  const readsBack = async (rows, config) => {
    const options = { keepConstant: true, decimal: "." };
    const { fleet } = await read(Papa.unparse([["first", "second", "third"], ...rows], config), options);
    const { categories } = fleet.signals[1];
    const expected = rows.flatMap(([x, word, y]) => [x + 0, categories.indexOf(word), y]);
    expect([...fleet.lives[0].frames].map((value) => value + 0)).toEqual(expected);
  };
  await fc.assert(fc.asyncProperty(fc.array(row, { minLength: 1 }), dialect, readsBack), { seed: 1, numRuns: 60 });
});

test("a damaged file is read or refused, and never crashes", async () => {
  const edit = fc.tuple(
    fc.nat(CLEAN.length),
    fc.nat(12),
    fc.constantFrom("", '"', ",", "\n", "\r", "\0", "-", "é", ";"),
  );
  const survives = async (edits) => {
    const text = edits.reduce((old, [at, cut, piece]) => old.slice(0, at) + piece + old.slice(at + cut), CLEAN);
    const outcome = await read(text).then(
      () => "read",
      ({ name }) => name,
    );
    expect(["read", "InputError"]).toContain(outcome);
  };
  await fc.assert(fc.asyncProperty(fc.array(edit, { maxLength: 6 }), survives), { seed: 1, numRuns: 120 });
});

test("rows and line numbers carry across the chunks of a large file", async () => {
  const rows = Array.from({ length: 30_000 }, (_, row) => `${row},"${"line one ".repeat(8)}\r\nline ${row % 2}"\r\n`);
  const text = `x,remark\r\n${rows.join("")}`;
  const { fleet } = await read(text);
  expect(fleet.lives[0].frames.every((value, at) => value === (at % 2 ? (at >> 1) % 2 : at / 2))).toBe(true);
  expect(fleet.lives[0].frameCount).toBe(30_000);
  await expect(read(`${text}1,2,3`)).rejects.toThrow("data.csv:60002:");
});
