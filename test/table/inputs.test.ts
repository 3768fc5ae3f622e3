/** Ordinary input from loggers, dashboards and sketches, and what it must be read as. */

import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, test } from "vitest";
import writeWorkbook from "write-excel-file/node";
import { cellText, csvCell, printable } from "../../core/cells.ts";
import { splitHeading } from "../../core/names.ts";
import { read, readPaths, saved, table } from "../data/reading.ts";
import { decodeBytes, named } from "../support/feeds.ts";
import { framesOfBoth } from "./both.ts";

const NONE = Number.NaN;
const LIVE = { serial: "port" };
const ENGINE = {
  signals: [
    { name: "temp", unit: "degC", range: [70, 100] },
    { name: "rpm", range: [1400, 2200] },
  ],
  columns: { names: ["temp", "rpm"] },
};
const FRAMES = [
  [80, 1500],
  [95, 2100],
];

test.each(
  Object.entries({
    "units in cells": "temp,rpm / 80 °C,1500 / 203 °F,2.1e3 rpm",
    "a greeting": "Probe ready, logging / 80,1500 / 95,2100",
    "a greeting that names a signal": "Reading temp / 80 1500 / 95 2100",
    "a boot loader's lines": "load:0x40080000,len:3000 / entry 0x40080600 / 80 1500 / 95 2100",
    "a greeting with a number": "Firmware 2 / 80 1500 / Baud 115200 / 95 2100",
    "a name with a number": "Logger,2 / 80,1500 / 95,2100",
    "rows of the wrong length": "temp,rpm,x / 80,1500,1 / 85,15 / 85,1580,1500,1 / 95,2100,1",
    "an open quote": 'temp,rpm,note / 80,1500,x / 81,1501,"abc / 95,2100,',
    "statistics below the times": "time,temp,rpm / 1,80,1500 / 2,95,2100 / Min,80,1500 / Max,95,2100",
    "a line under the header": " temp | rpm / ------+----- /   80 | 1500 /   95 | 2100 / (2 rows)",
    "a sign apart": "temp (oF),rpm / +176.0,+ 1500 / +203.0,+ 2100",
    "a serial monitor's times": "10:00:00.100 -> temp,rpm / 10:00:01.123 -> 80,1500 / 10:00:02.123 -> 95,2100",
    "a terminal's times": '[2024-03-14 10:00:00.123] {"temp":80,"rpm":1500} / [10:00:01] temp:95,rpm:2100',
    "Python's dictionaries": "{'temp': 80, 'rpm': 1500, 'on': True} / {'temp': 95, 'rpm': 2100, 'on': None}",
    "values with their units in JSON":
      '{"temp":{"value":176,"unit":"°F"},"rpm":{"Value":1500}} / {"temp":{"value":203,"unit":"°F"},"rpm":{"v":2100,"q":true}}',
    "a comma after each label": "temp:,80,rpm:,1500 / temp:,95,rpm:,2100",
    "long format with units under any heading":
      "ts,key,v,symbol / 1710410400,temp,176,°F / 1710410400,rpm,1500,rpm / 1710410401,temp,95,°C / 1710410401,rpm,2100,rpm",
    "a title that holds a unit": "Line,A / temp,rpm / 80,1500 / 95,2100",
    "long format with a shift and a site":
      "time,tag,value,shift,site / 1,temp,80,day,Bad Ems / 1,rpm,1500,day,Bad Ems / 2,temp,95,day,Bad Ems / 2,rpm,2100,day,Bad Ems",
    "a device that names itself once": "Device ID: 1 / temp:80,rpm:1500 / Engine: warm / temp:95,rpm:2100",
    "a greeting between rows": "temp,rpm / 80,1500 / Probe ready, logging / 95,2100",
    comments: "temp,rpm / #warm, steady / 80,1500 # idle / 95,2100,# full load",
    "thousands beside a decimal comma": "temp;rpm;oil / 80;1.500;86,1 / 95;2.100;86,4",
    "TOA5's units and processing":
      '"TOA5","a","1" / "TIMESTAMP","temp","rpm" / "TS","","" / "","Smp","Min" / "2024-03-14 10:00:00",80,1500 / "2024-03-14 11:00:00",95,2100',
    "a comment column with no cells":
      "X_Value\ttemp\tX_Value\trpm\tComment / 0.0\t80\t0.0\t1500 / 1.0\t95\t1.0\t2100\thot",
    "a header that changes its order": "temp,rpm / 80,1500 / rpm,temp / 2100,95",
    "bare NaN in JSON": '{"temp":80,"rpm":1500,"hum":nan} / {"note":"nan","temp":95,"hum":-Infinity,"rpm":2100,},',
    "the plotter's labels": "Temp:80,rpm:1500 / TEMP:95,rpm:2100",
    "labels in prose": "Temp: 176 *F  RPM: 1500 / Temp: 95 C, RPM: 2100",
    "a label a line": "Starting / temp = 80 / rpm = 1500 / hum = 40 / temp = 95 / rpm = 2100 / hum = 41",
    "long format with qualities":
      "time,name,value,quality / 1,temp,80,192 / 1,oil,0,0 / 1,rpm,1500,192 / 2,RPM,2100,192 / 2,temp,95,192 / 2,oil,0,0",
    "labels of several words":
      "10:00:01.123 -> Temp: 80.0°C 176.0°F  Heat index: 3 rpm: 1500 / Temp: 95 Heat index: 3 rpm: 2100",
    "a header in a comment": "# temp rpm / 80 1500 / 95 2100",
    "a row before the header": "80,1500 / rpm,temp / 2100,95",
    "long format with units in cells": "time,tag,value / 1,temp,176 °F / 1,rpm,1500 / 2,temp,95 °C / 2,rpm,2100",
    "long format in JSON":
      '{"time":1,"k":"temp","v":80} / {"time":1,"k":"rpm","v":1500} / {"time":2,"k":"temp","v":95} / {"time":2,"k":"rpm","v":2100}',
  }),
)("%s: replay, a file and a port read the same two frames", async (_, rows) => {
  expect(await framesOfBoth(table(rows), ENGINE)).toEqual({ replayed: { 1: FRAMES }, ran: { 1: FRAMES } });
  const live = decodeBytes(table(rows), ENGINE, LIVE).frames;
  expect(live.map(([, ...values]) => values)).toEqual(FRAMES);
});

test("a word or a sentinel costs only its own reading, and never a failure", async () => {
  const rows = table("unit,temp,rpm,failed / a,80,1500,0 / a,OPEN,OPEN,0 / a,-9999,1500,0 / a,99,TRIP,1");
  const frames = { a: [FRAMES[0], [NONE, NONE], [NONE, 1500], [99, NONE]] };
  expect(await framesOfBoth(rows, ENGINE)).toEqual({ replayed: frames, ran: frames });
  expect(decodeBytes(rows, ENGINE, LIVE)).toMatchObject({
    flags: { 3: [true, undefined] },
    dropped: { "odd-cell": 3 },
  });
});

test("words above rows of the usual width are a greeting, unless they are such as head columns", async () => {
  const monitor = { signals: named("a", "b", "c"), columns: { names: ["a", "b", "c"] } };
  const frames = { 1: [[1, 2, 3]] };
  expect(await framesOfBoth(table("Genset,Logger,Blue / 1,2,3"), monitor)).toEqual({ replayed: frames, ran: frames });
  await expect(read(table("Coolant,Speed,Boost / 1,2,3"), { monitor })).rejects.toThrow('no column "a"');
});

test("a replay counts the rows that a gateway drops, and keeps one whose time is spoilt", async () => {
  const rows = table("unit,time,temp,rpm / a,1,80,1500 / ,2,1,1 / a,2,85 / b,9,81,1500 / a,?3,95,2100 / a,4,80,1500");
  const frames = { a: [...FRAMES, FRAMES[0]], b: [[81, 1500]] };
  expect(await framesOfBoth(rows, ENGINE)).toEqual({ replayed: frames, ran: frames });
  const { account } = await read(rows, { monitor: ENGINE, replaying: true });
  for (const told of [/no unit.*:3\)/, /too few cells.*:4\)/, /no time, kept.*:6\)/]) expect(account).toMatch(told);
});

test("a first row of words is data if it names its machine as the next does", async () => {
  const { lives } = await read(table("unit,model,power / Pump A,M1,about 7.5 / Pump B,M2,11.5"), {
    keepConstant: true,
  });
  expect(lives).toMatch(/^Pump A open.*Pump B open/);
});

test.each(["t [s]", "millis", "epoch"])("a column %j is the time", async (heading) => {
  const { lives } = await read(table(`${heading},x / 1710410402,2 / 1710410401,1`));
  expect(lives).toBe("1 open: 1 2");
});

test.each([
  "Year,Month,Day,Hour,temp,rpm / 2023,12,31,22,79,1500 / 2023,12,31,23,81,1500 / 2024,1,1,0,95,2100",
  "temp,rpm,day,month,year,time / 79,1500,31,12,2023,22:00 / 81,1500,31,12,2023,23:59 / 95,2100,1,1,2024,00:00",
])("columns of the year, month and day are the time: %s", async (rows) => {
  const both = await framesOfBoth(table(rows), { ...ENGINE, periodMs: 86_400_000 });
  expect(both).toEqual({ replayed: { 1: FRAMES }, ran: { 1: FRAMES } });
  expect((await read(table(rows))).fleet.signals.map(({ name }) => name)).toEqual(["temp", "rpm"]);
});

test("a zone whose short name has several meanings must be stated", async () => {
  const rows = table("Time (IST),x / 2024-01-01 10:00,1 / 2024-01-01 11:00,2");
  await expect(read(rows)).rejects.toThrow("--time-zone");
  expect((await read(rows, { timeZone: "Asia/Kolkata" })).lives).toBe("1 open: 1 2");
});

test("a thermometer's -127 is no reading", async () => {
  const frames = { 1: [FRAMES[0], [NONE, 1500]] };
  const monitor = { signals: [{ name: "temp", range: [20, 30] }, { name: "rpm" }] };
  expect(await framesOfBoth(table("temp,rpm / 80,1500 / -127.00,1500"), monitor)).toEqual({
    replayed: frames,
    ran: frames,
  });
});

test.each(['state == "RUN"', "state != stop"])("only the rows in which %s are frames", async (running) => {
  const rows = table("temp,rpm,state / 20,0,Stop / 80,1500,run / 20,0,STOP / 95,2100,RUN");
  expect(await framesOfBoth(rows, ENGINE, { running })).toEqual({ replayed: { 1: FRAMES }, ran: { 1: FRAMES } });
  expect((await read(rows, { running })).fleet.lives[0].frameCount).toBe(2);
});

test("labels on lines of their own may name the unit, and say that it failed", async () => {
  const rows = table("unit:a / temp:80 / rpm:1500 / failed:0 / unit:b / temp:95 / rpm:2100 / failed:1");
  const frames = { a: [FRAMES[0]], b: [FRAMES[1]] };
  expect(await framesOfBoth(rows, ENGINE)).toEqual({ replayed: frames, ran: frames });
  expect(decodeBytes(rows, ENGINE, LIVE).flags.at(-1)[0]).toBe(true);
});

test("a record is blamed at its own line", async () => {
  const rows = table('{"time":1,"x":1} /  / Restarting / {"time":"soon","x":2} / {"time":3,"x":2}');
  await expect(read(rows)).rejects.toThrow('data.csv:4: the time column "time"');
});

test("a status of bad is no reading, in long format", async () => {
  const rows = table("time,tag,value,StatusCode / 1,temp,0,BadSensorFailure / 1,rpm,1500,Good");
  const frames = { 1: [[NONE, 1500]] };
  expect(await framesOfBoth(rows, ENGINE)).toEqual({ replayed: frames, ran: frames });
});

test("a failed tag that comes after its row was read from a port ends the life, and makes no frame", () => {
  const rows = table("time,tag,value / 1,temp,80 / 1,rpm,1500 / 2,temp,95 / 2,rpm,2100 / 2,hum,40 / 2,failed,1");
  const ends = [];
  const { frames } = decodeBytes(rows, ENGINE, LIVE, [], { lifeEnded: (...end) => ends.push(end) });
  expect(frames).toEqual(FRAMES.map((frame) => ["1", ...frame]));
  expect(ends).toEqual([["1", undefined, "failed"]]);
});

test.each([
  "time,tag,value,uom / 1,P1.temp,80,°C / 1,P2.temp,203,°F / 1,P1.rpm,1500, / 1,P2.rpm,2100,",
  "time,P1.temp [°C],P1.rpm,P2.temp [°F],P2.rpm / 1,80,1500,, / 2,,,203,2100",
  '{"time":1,"P1":{"temp":80,"rpm":1500}} / {"time":2,"P2":{"temp":95,"rpm":2100}}',
])("the tag pattern of training is remembered for %s, and spares a plain table", async (rows) => {
  const { fleet } = await read(table(rows), { tagPattern: "{unit}.{signal}" });
  const monitor = { ...ENGINE, columns: fleet.columns };
  const frames = { P1: [FRAMES[0]], P2: [FRAMES[1]] };
  for (const text of [rows, "unit,time,temp,rpm,a.b / P1,1,80,1500,0 / P2,1,95,2100,0"]) {
    expect(await framesOfBoth(table(text), monitor)).toEqual({ replayed: frames, ran: frames });
    expect(decodeBytes(table(text), monitor, LIVE).frames).toEqual([
      ["P1", ...FRAMES[0]],
      ["P2", ...FRAMES[1]],
    ]);
  }
});

test("a row of units may stand above the header", async () => {
  const both = await framesOfBoth(table("deg F,rpm / temp,rpm / 176,1500 / 203,2100"), ENGINE);
  expect(both).toEqual({ replayed: { 1: FRAMES }, ran: { 1: FRAMES } });
});

test("rows with no header whose readings fit only each other's columns are refused", async () => {
  const rows = table("1500,80 / 2100,95");
  await expect(read(rows, { monitor: ENGINE })).rejects.toThrow('the readings of "temp" fit "rpm"');
  expect(decodeBytes(rows, ENGINE, LIVE)).toMatchObject({ frames: [], problems: [expect.stringContaining("order")] });
  expect(decodeBytes(table("20,0 / 80,1500"), ENGINE, LIVE).frames).toHaveLength(2);
});

test("--columns names a table that has no header", async () => {
  const both = await framesOfBoth(table("1500,80 / 2100,95"), ENGINE, { columns: ["rpm", "temp [°C]"] });
  expect(both).toEqual({ replayed: { 1: FRAMES }, ran: { 1: FRAMES } });
  await expect(read(table("1,2,3"), { columns: ["a", "b"] })).rejects.toThrow("names 2 columns, but the rows have 3");
});

test("a counter that starts again, with no unit column, starts another unit", async () => {
  const rows = table("cycle,temp,rpm / 1,80,1500 / 2,95,2100 / 1,81,1500 / 2,82,1500");
  const units = { 1: FRAMES, 2: [81, 82].map((temp) => [temp, 1500]) };
  expect(await framesOfBoth(rows, ENGINE)).toEqual({ replayed: units, ran: units });
  expect((await read(table("cycle,x / 3,3 / 4,4 / 1,1 / 2,2"))).lives).toBe("1 open: 1 2 3 4");
});

test.each([
  ["Temp, °F (LGR S/N: 111)", "°F"],
  ["Temp (deg F) inlet", "deg F"],
  ["Temp°F", "°F"],
  ["temp_F", "F"],
  ["oil_psi", "psi"],
  ["Battery, V", "V"],
  ["phase_A", undefined],
  ["speed_min", undefined],
  ["load_ma", undefined],
  ["Bearing C", undefined],
])("the heading %j keeps its name, and has the unit %s", (name, unit) => {
  expect(splitHeading(name)).toEqual({ name, unit });
});

describe("times", () => {
  const timesOf = async (rows, options) => {
    const { fleet } = await read(table(rows), { keepConstant: true, ...options });
    const live = [];
    const listener = { reading: (...told) => live.push(told.at(-1).timeMs) };
    decodeBytes(table(rows), { signals: named("x"), columns: fleet.columns }, {}, [], listener);
    expect(live).toEqual([...fleet.lives[0].times]);
    return live.map((time) => new Date(time).toISOString().slice(0, 16)).join(" ");
  };

  test.each([
    ['"Date Time, GMT-07:00",x / 03/14/24 10:00:00 AM,1', {}, "2024-03-14T17:00"],
    ["Time (CET),x / 2024-03-14 10:00,1", {}, "2024-03-14T09:00"],
    ["Date (MM/DD/YYYY),x / 03/04/2024,1", {}, "2024-03-04T00:00"],
    ["time [America/Chicago],x / 2024-07-01 10:00,1", {}, "2024-07-01T15:00"],
    ["time,x / 2024-07-01 10:00 Asia/Kolkata,1", {}, "2024-07-01T04:30"],
    ["time,x / 2024-07-01T10:00+02:00[Europe/Paris],1", { timeZone: "Asia/Tokyo" }, "2024-07-01T08:00"],
    ...[
      "Fecha;Hora;x / 14/03/2024;10:05:00;1",
      "UTC Date,UTC Time,x / 2024-03-14,10:05:00,1",
      "Date (UTC+02:00),Time,x / 2024-03-14,12:05:00,1",
      "Lcl Date,Lcl Time,UTCOfst,x / 2024-03-14,05:05:00,-05:00,1",
      "time,timezone,x / 2024-03-14 11:05,Europe/Paris,1",
      "Time (UTC−05:00),x / 2024-03-14 05:05,1",
      "Timestamp (+0200),x / 2024-03-14 12:05,1",
      "time,x / 2024-03-14 11:05:00 +0100 CET,1",
      'time,x / "Mar 14, 2024 @ 10:05:00.000",1',
      "time,x / DT#2024-03-14-10:05:00,1",
      "time,x / 2024/03/14 10:05:00:250,1",
      "time,x / 10:05:00 14/03/2024,1",
      "time,x / 2024/3/14 10:5:0,1",
      "时间,x / 2024年3月14日 10:05:00,1",
      "time,x / 14/03/2024 10:05:00 a. m.,1",
    ].map((rows) => [rows, {}, "2024-03-14T10:05"]),
    ["Date,Time,x / mm/dd/yyyy,hh:mm,V / 03/04/2024,10:05,1", {}, "2024-03-04T10:05"],
    [
      "time,x / 23:00:00,1 / 1 days 00:30:00,1 / 2.01:00:00,1",
      {},
      "1970-01-01T23:00 1970-01-02T00:30 1970-01-03T01:00",
    ],
    ["time,x / 2004.02.12.10.32.39,1", {}, "2004-02-12T10:32"],
    ...["%d%m%Y %H%M", "ddMMyyyy HHmm", "DDMMYYYY HHmm", "ddmmyyyy hhmm"].map((dateFormat) => [
      "stamp time,x / 01022024 1530,1",
      { dateFormat },
      "2024-02-01T15:30",
    ]),
    [
      "time,x / 2024-03-31 01:30,1 / 2024-03-31 03:00,1",
      { timeZone: "Europe/Berlin" },
      "2024-03-31T00:30 2024-03-31T01:00",
    ],
    [
      "time,x / 2024-10-27 02:10,1 / 2024-10-27 02:50,1 / 2024-10-27 02:05,1 / 2024-10-27 02:55,1",
      { timeZone: "Europe/Berlin" },
      "2024-10-27T00:10 2024-10-27T00:50 2024-10-27T01:05 2024-10-27T01:55",
    ],
  ])("%s with %j, which the monitor remembers for the gateway", async (rows, options, expected) => {
    expect(await timesOf(rows, options)).toBe(expected);
  });

  test("a zone or a format that cannot be is refused", async () => {
    const rows = table("time,x / 2024-03-14 10:00,1");
    await expect(read(rows, { timeZone: "Europe/Berlim" })).rejects.toThrow('no time zone "Europe/Berlim"');
    await expect(read(rows, { dateFormat: "%Y %Q" })).rejects.toThrow('cannot have "%Q"');
  });

  test("files may count in different units", async () => {
    const files = { "a.csv": table("unit,time_s,x / a,1,1 / a,2,2"), "b.csv": table("unit,time_ms,x / a,1500,3") };
    expect((await readPaths(saved(files))).lives).toBe("a open: 1 3 2");
  });

  test.each([
    ["0", 45_365.5, Date.UTC(2024, 2, 14, 12)],
    ["1", 45_365.5 - 1462, Date.UTC(2024, 2, 14, 12)],
    ["true", 45_365.5 - 1462, Date.UTC(2024, 2, 14, 12)],
    ...["0", "1", "true"].map((flag) => [flag, 5.25, 126 * 3_600_000]),
  ])("a workbook with date1904=%j counts %d days as it shows them", async (flag, days, expectedMs) => {
    const cell = (value) => ({ value, type: Number, format: value < 99 ? "[h]:mm:ss" : "yyyy-mm-dd hh:mm" });
    const rows = [["time", "x"], ...[days - 4.5, days].map((value, x) => [cell(value), x])];
    const parts = unzipSync(await writeWorkbook(rows).toBuffer());
    const book = strFromU8(parts["xl/workbook.xml"]).replace(/<workbookPr[^>]*>/, "");
    parts["xl/workbook.xml"] = strToU8(book.replace("<sheets>", `<workbookPr date1904="${flag}"/><sheets>`));
    const { fleet } = await read(zipSync(parts));
    expect([...fleet.lives[0].times]).toEqual([expectedMs - 108 * 3_600_000, expectedMs]);
  });
});

describe("training", () => {
  const series = (cell) => Array.from({ length: 40 }, (_, row) => cell(row)).join(" / ");

  test.each([
    [-9999, [80, 89], 1],
    [32_767, [80, 89], 1],
    [1e7, [80, 89], 0],
    [300, [80, 300], 0],
  ])("one reading of %d leaves the range %j", async (odd, range, missing) => {
    const { fleet } = await read(table(`x / ${series((row) => (row === 15 ? odd : 80 + (row % 10)))}`));
    expect(fleet.signals[0].range).toEqual(range);
    expect(fleet.lives[0].frames.filter(Number.isNaN)).toHaveLength(missing);
  });

  test("long format is known by rarer headings, and under any others is not averaged", async () => {
    const body = series(
      (row) => `${row < 20 ? "coolant" : "oil"},${row < 20 ? 70 + (row % 3) : 400 - row},${(row % 20) + row / 100}`,
    );
    const options = { period: "1s", timeUnit: "s" };
    expect((await read(table(`entity_id,state,time / ${body}`), options)).names).toEqual(["coolant", "oil"]);
    await expect(read(table(`a,b,time / ${body}`), options)).rejects.toThrow('Add --tag "a" --value "b"');
  });

  test("a suffix that all of a column's numbers have is its unit, but a dashboard's thousands are refused", async () => {
    const { fleet } = await read(table("x,y / 12 NTU,900 mV / 14 NTU,1.2 V / 15 NTU,1.3V"));
    expect(fleet.signals).toMatchObject([
      { unit: "NTU", range: [12, 15] },
      { unit: "mV", range: [900, 1300] },
    ]);
    await expect(read(table("x,y / 950.5,1 / 1.2 K,2"))).rejects.toThrow('data.csv:3: "1.2 K" in "x" is not a number');
  });

  test.each(["#", "No.", "RECORD", "Sample"])("a column %j that counts the rows is left out", async (name) => {
    expect((await read(table(`${name},x / 1,5 / 2,6 / 3,8`))).names).toEqual(["x"]);
  });

  test("a named failed value ends a life, and a healthy file needs no such column", async () => {
    const paths = saved({ "a.csv": table("x,Estado / 1,ligado / 2,Parado / 3,ligado"), "b.csv": table("x / 4") });
    const { lives, fleet } = await readPaths(paths, { failed: "estado=parado" });
    expect(lives).toBe("a failed: 1 2; a open: 3; b open: 4");
    const { flags } = decodeBytes(table("x,Estado / 1,ligado / 2,Parado"), { ...fleet, signals: named("x") });
    expect(flags.map(([failed]) => failed)).toEqual([false, true]);
    await expect(readPaths(paths, { failed: "Estado=falha" })).rejects.toThrow('is never "falha"');
    await expect(readPaths(paths, { failed: "Falha" })).rejects.toThrow('there is no column "Falha"');
  });

  test.each(["2024-03-14 12:00,3", "2024-03-1", '"2024-03-14 1', "2024-03-14 12:00,3\0\0\0\n\0\0"])(
    "a last row that is cut off as %j is skipped and counted",
    async (last) => {
      const { lives, account } = await read(
        `${table("time,x,y / 2024-03-14 10:00,1,5 / 2024-03-14 11:00,2,6")}${last}`,
      );
      expect(lives).toBe("1 open: 1,5 2,6");
      expect(account).toMatch(/cut off, skipped: 1 \(at .*data.csv:4\)/);
    },
  );

  test("the files in a partition's folder are one unit", async () => {
    const files = { "unit=P%201/a.csv": table("time,x / 1,1"), "unit=P%201/b.csv": table("time,x / 2,2") };
    expect((await readPaths(saved(files))).lives).toBe("P 1 open: 1 2");
  });

  test("any table may mark false alarms", async () => {
    const { fleet, names } = await read(table("x,False alarm / 1,0 / 2,yes / 3,0"));
    expect([names, fleet.lives[0].confirmedHealthy]).toEqual([["x"], [{ from: 1, to: 2 }]]);
  });

  test("Parquet is read as its table", async () => {
    const columnData = [
      { name: "unit", data: ["a", "a", "b"], type: "STRING" },
      { name: "time", data: [0, 1, 0].map((hour) => new Date(Date.UTC(2024, 2, 14, hour))), type: "TIMESTAMP" },
      { name: "oil [bar]", data: [4.1, null, 3.9], type: "FLOAT" },
      { name: "starts", data: [1n, 2n, 7n], type: "INT64" },
      { name: "failed", data: [false, true, false], type: "BOOLEAN" },
    ];
    const bytes = Buffer.from(parquetWriteBuffer({ columnData, rowGroupSize: 2 }));
    const { lives, fleet } = await read(bytes);
    expect(lives).toBe("a failed: 4.1,1 NaN,2; b open: 3.9,7");
    expect(fleet.lives[0].times[1]).toBe(Date.UTC(2024, 2, 14, 1));
    await expect(read(bytes.subarray(0, 99))).rejects.toThrow("no readable Parquet file");
  });
});

test("control characters in a user's text are spelt out, and name the same thing when read back", () => {
  const text = "pump\x1b[2J\x9b1\u202e";
  const spelt = "pump\\u001b[2J\\u009b1\\u202e";
  expect([csvCell(text), printable(text), cellText(text), cellText(spelt)]).toEqual(Array(4).fill(spelt));
  expect(printable("one\r\ntwo")).toBe("one two");
});
