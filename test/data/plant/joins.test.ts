import { expect, test } from "vitest";
import { column, extents, hourly, readPlant } from "./plant.ts";

test.each([
  ["other columns", "unit,time,y / A,@2,30 / A,@0,10 / A,@1,20"],
  ["a column in common", "unit,time,x,y / A,@0,0,10 / A,@1,1,20 / A,@2,2,30"],
  ["long format", "unit,time,tag,value / A,@0,y,10 / A,@1,y,20 / A,@2,y,30"],
  ["no unit column", "time,y / @0,10 / @1,20 / @2,30"],
])("a second file for the same dates, with %s, adds signals and no lives", async (_, more) => {
  const { lives, fleet } = await readPlant({ data: hourly(3), more });
  expect(lives).toBe("A open: 0,10 1,20 2,30");
  expect([fleet.periodMs, fleet.spacingMs]).toEqual([undefined, 3_600_000]);
});

test("slower readings stand through the frames of the faster, whichever file comes first", async () => {
  const slow = "unit,time,y / A,@0,10 / A,@2,20 / A,@4,30";
  for (const files of [
    { slow, data: hourly(6) },
    { data: hourly(6), slow },
  ]) {
    const { fleet } = await readPlant(files);
    expect(column(fleet, "y")).toEqual([10, 10, 20, 20, 30, 30]);
    expect(fleet.periodMs).toBe(3_600_000);
  }
});

test("a failed column counts in any of the tables", async () => {
  const more = "unit,time,y,failed / A,@0,1,0 / A,@1,2,1 / A,@2,3,1 / A,@3,4,0";
  const { lives } = await readPlant({ data: hourly(4), more });
  expect(lives).toBe("A failed: 0,1 1,2; A open: 3,4");
});

test("a register gives each unit its own fixed signals, and a unit that it lacks is told of", async () => {
  const register = "asset,installed,model,kW / b,2019-05-01,M2,75 / a,2020-01-01,M1,55 / Z,2020-01-02,M1,10";
  const { fleet, lives, account } = await readPlant({ data: hourly(2, ["A", "B", "C"]), register });
  expect(lives).toBe("A open: 0,M1,55 1,M1,55; B open: 0,M2,75 1,M2,75; C open: 0,NaN,NaN 1,NaN,NaN");
  expect(fleet.signals.map(({ fixed }) => fixed)).toEqual([undefined, true, true]);
  expect(account).toContain('Units that a table lacks ("C")');
});

const EVENTS = "unit,time,event / A,@1,LOW_OIL / A,@1,LOW_OIL / A,@1,HOT / A,@2.5,hot / B,@4,HOT";

test("events are counted in the frame of the next reading, and may share a time", async () => {
  const { fleet, names } = await readPlant({ data: hourly(5, ["A", "B"]), events: EVENTS });
  expect(names).toEqual(["x", "HOT", "LOW_OIL"]);
  expect(column(fleet, "HOT")).toEqual([0, 1, 0, 1, 0, 0, 0, 0, 0, 1]);
  expect(column(fleet, "LOW_OIL")).toEqual([0, 2, 0, 0, 0, 0, 0, 0, 0, 0]);
});

test("a log with no rows, or with one for each unit, is still a log to a monitor that counts its events", async () => {
  const options = { monitor: { signals: [{ name: "x" }, { name: "hot", of: "what", event: "HOT" }] }, replaying: true };
  const counts = async (events) => column((await readPlant({ data: hourly(3), events }, options)).fleet, "hot");
  expect([await counts("unit,time,what"), await counts("unit,time,what / A,@1,HOT")]).toEqual([
    [0, 0, 0],
    [0, 1, 0],
  ]);
});

test("events alone make a frame every period, for as long as any unit was watched", async () => {
  const { fleet } = await readPlant({ events: EVENTS, failures: "unit,time / A,@3" }, { period: "1h" });
  expect(extents(fleet)).toBe("0-2 failed, 3-3 open, 0-3 open");
  expect(column(fleet, "HOT")).toEqual([1, 1, 0, 0, 0, 0, 0, 1]);
});

test("--events makes codes of numbers, and a message that says the same is left out", async () => {
  const stated = "time,id2,text / @0,17,Oil low / @1,4,Hot / @2,17,Oil low";
  expect((await readPlant({ stated }, { period: "1h" })).names).toEqual(["Hot", "Oil low"]);
  expect((await readPlant({ stated: "time,e / @0,17 / @1,4" }, { period: "1h" })).names).toEqual(["e_17", "e_4"]);
  await expect(readPlant({ stated })).rejects.toThrow("needs --period");
});

test("tables that cannot be joined are refused with the cause", async () => {
  const join = (more) => readPlant({ data: hourly(3, ["A", "B"]), more });
  await expect(join("unit,time,y / P1,@0,1 / P1,@1,2 / P2,@0,1")).rejects.toThrow('units such as "P1"');
  await expect(join("unit,y / A,1 / A,2")).rejects.toThrow("needs a time column");
  await expect(join("unit,cycle,y / A,1,1 / A,2,2")).rejects.toThrow("plain numbers");
});
