import { expect, test } from "vitest";
import { column, extents, hourly, readPlant } from "./plant.ts";

const withLog = (failures) => readPlant({ data: hourly(10), failures });

test.each([
  ["an end that the first row lacks", "start,end / @1,- / @4,@7"],
  ["the same rows swapped", "start,end / @4,@7 / @1,-"],
  ["an end that comes first", "end,start / ,@1 / @7,@4"],
  ["a time of day", "start,end / @1, / @4,07:00"],
  ["dates beside times", "date,time,end date,end time / 2024-03-01,01:00,, / 2024-03-01,04:00,2024-03-01,07:00"],
  ["a spreadsheet's days", "start,end / 45352.0416666667, / 45352.1666666667,45352.2916666667"],
  ["Unix times", "start,end / 1709254800, / 1709265600,1709276400"],
  ["a length", "time,downtime [h] / @1,0 / @4,3"],
  ["a length by the clock", "time,Duration / @1,- / @4,03:00:00"],
])("downtime is dropped by %s", async (_, log) => {
  const { fleet } = await withLog(log);
  expect(column(fleet, "x")).toEqual([0, 1, 2, 3, 4, 7, 8, 9]);
  expect(extents(fleet)).toBe("0-1 failed, 2-4 failed, 5-7 open");
});

test("an end is found though the first hundreds of rows have none", async () => {
  const early = Array.from({ length: 300 }, (_, hour) => `@${hour - 400},`);
  expect(column((await withLog(`start,end / ${early.join(" / ")} / @4,@7`)).fleet, "x")).not.toContain(5);
});

test("an end that cannot be read is told of", async () => {
  expect((await withLog("start,end / @1,soon / @4,@7")).account).toContain('Downtimes kept, as "end" is not a time: 1');
});

test.each([
  ["time,Status / @1,Informational / @2,Warning / @5,Stop", "0-5 failed, 6-9 open"],
  ["time,State / @1,Running / @5,Tripped / @6,Back in service", "0-5 failed, 6-9 open"],
  ["time,event / @1,no fault found / @3,planned stop / @5,breakdown", "0-3 repaired, 4-5 failed, 6-9 open"],
  ["time,status,type / @1,cancelled,corrective / @5,done,corrective", "0-5 failed, 6-9 open"],
  ["time,Status / @1,Informational / @2,Warning", "0-9 open"],
])("the log %s is read by its words", async (log, lives) => {
  const { fleet, account } = await withLog(log);
  expect(extents(fleet)).toBe(lives);
  expect(account).toContain("neither failure nor repair");
});

test("words that are not known are told of, as is a column that may name parts", async () => {
  expect((await withLog("time,Status / @1,A7 / @5,B2")).account).toContain('"Status" is not understood ("A7", "B2")');
  expect((await withLog("time,failure / @1,comp2")).account).toContain('add --component "failure"');
  const { account } = await readPlant({ data: "time,x,failure / @0,1,none / @1,2,comp2" });
  expect(account).toContain('add --component "failure"');
});

test("a log's entry with no unit stops training, and one of a strange unit is told of where it stands", async () => {
  const data = hourly(10, ["A", "B"]);
  await expect(readPlant({ data, failures: "unit,time / A,@2 / ,@5" })).rejects.toThrow(/failures.csv:3: .*merged/);
  const { account } = await readPlant({ data, failures: "unit,time / A,@2", repairs: "unit,time / B,@1 / C,@5" });
  expect(account).toMatch(/no data \("C"\): 1 \(at .*repairs.csv:3\)/);
});

test("numbers that may be a spreadsheet's dates are not taken for seconds", async () => {
  await expect(readPlant({ data: "time,x / 45352.25,1 / 45352.5,2" }, { period: "6h" })).rejects.toThrow(
    /data.csv:2: .*--time-unit, d if/,
  );
});

test("a log of dates ends the lives of data in Unix times, and one with no entries ends none", async () => {
  const data = "timestamp,x / 1709251200,0 / 1709254800,1 / 1709258400,2";
  expect(extents((await readPlant({ data, failures: "date / @1" })).fleet)).toBe("0-1 failed, 2-2 open");
  expect(extents((await withLog("unit,start,end")).fleet)).toBe("0-9 open");
});
