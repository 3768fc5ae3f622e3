/** What a monitor remembers of its training file, so that later files, live lines and exports are all read alike. */
import { expect, test } from "vitest";
import { decodeBytes } from "../support/feeds.ts";
import { read, readPaths, saved, table } from "./reading.ts";

const monitorOf = ({ signals, columns, periodMs }) => ({ signals, columns, periodMs });

test.each([
  ["a stated time unit", "t,x / 0,1 / 1,3 / 2,5", { time: "t", timeUnit: "min", period: "2min" }, "2 5"],
  ["a stated date order", "date,x / 01/02/2024,1 / 02/02/2024,3", { dateOrder: "dmy", period: "1d" }, "1 3"],
  ["a date beside a time", "date,time,x / 2024-02-01,00:00,1 / 2024-02-02,00:00,3", { period: "1d" }, "1 3"],
  ["a period and no times", "x,y / 1,1 / ,2 / 3,3", { period: "1h" }, "1 NaN 3"],
  ["rows with no reading", "time [s],x / 0,1 / 1, / 2, / 3, / 4,2", { period: "1s" }, "1 1 1 NaN 2"],
  ["a machine that is not the unit", "machine,x / a,1 / b,2", { ignore: ["machine"] }, "1 2"],
  ["repeats, totals and a footer", "cycle,x,y / 1,1,1 / 1,1,1 / 2,3,2 / Total,4,3 / Made by hand,,", {}, "1 3"],
])("replay and live lines need no options for %s", async (_, rows, options, expected) => {
  const monitor = monitorOf((await read(table(rows), options)).fleet);
  const { fleet } = await read(table(rows), { monitor, replaying: true });
  const replayed = fleet.lives.flatMap(({ frames }) => [...frames.filter((_, at) => at % fleet.signals.length === 0)]);
  const { frames } = decodeBytes(table(rows), monitor, { periodMs: monitor.periodMs });
  expect(replayed.join(" ")).toBe(expected);
  expect(frames.map(([unit, x]) => [unit, x])).toEqual(replayed.map((x) => ["1", x]));
});

test("dates that prove their order overrule the remembered one", async () => {
  const monitor = { signals: [{ name: "x" }], columns: { names: ["date", "x"], time: "date [dmy]" }, periodMs: 864e5 };
  const rows = table("date,x / 01/31/2024,1 / 02/01/2024,2");
  expect((await read(rows, { monitor })).lives).toBe("1 open: 1 2");
  expect(decodeBytes(rows, monitor, { periodMs: monitor.periodMs }).frames.flat()).toEqual(["1", 1, "1", 2]);
});

test.each([
  ["goes on", "a,1,7,0 / a,2,8,1 / a,1,9,0 / a,2,3,1", "a failed: 7 8; a failed: 9 3"],
  ["has dropped the oldest life", "a,1,9,0 / a,2,3,1", "a failed: 7 8; a failed: 9 3"],
  ["is the same", "a,1,7,0 / a,2,8,1 / a,1,9,0", "a failed: 7 8; a open: 9"],
  ["is another gateway's", "a,1,7,0 / a,2,5,1", "a failed: 7 5; a failed: 7 8; a open: 9"],
])("each life is read once, where a second export %s", async (_, rows, lives) => {
  const exports = ["a,1,7,0 / a,2,8,1 / a,1,9,0", rows].map((own) => table(`unit,recorded_frame,x,failed / ${own}`));
  for (const [first, second] of [exports, exports.toReversed()]) {
    const found = await readPaths(saved({ "1.csv": first, "2.csv": second }));
    expect(found.lives.split("; ").sort().join("; ")).toBe(lives);
  }
});

const EXPORT = table("unit,recorded_frame,x,failed,repaired / a,1,7,0,0 / a,2,8,1,0 / a,1,9,0,0");

test.each([
  ["dates", "unit,at,x / a,2024-02-01,1 / a,2024-02-02,2", { time: "at" }],
  ["dates and a period", "unit,at,x / a,2024-02-01,1 / a,2024-02-02,2", { time: "at", period: "1d" }],
  ["seconds and a period", "unit,time,x / a,1700000000,1 / a,1700000001,2", { period: "1s" }],
  ["no times", "unit,x / a,1 / a,2", {}],
])("an export beside a history with %s keeps its lives apart, and the feed's columns", async (_, rows, given) => {
  const options = { ...given, runToFailure: true };
  const paths = saved({ "history.csv": table(rows), "export.csv": EXPORT });
  const monitor = monitorOf((await readPaths([paths[0]], options)).fleet);
  for (const files of [paths, paths.toReversed()]) {
    const { lives, fleet } = await readPaths(files, { ...options, monitor });
    expect(lives).toBe("a failed: 1 2; a failed: 7 8; a open: 9");
    expect(fleet.columns.names).toEqual(monitor.columns.names);
  }
  expect((await readPaths([paths[1]], { monitor })).fleet.columns).toEqual(monitor.columns);
});
