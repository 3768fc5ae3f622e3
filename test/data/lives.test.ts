import { dirname } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { framesIn, requireFailures } from "../../trainer/data/lives/notes.ts";
import { readFleet } from "../../trainer/data/lives/read.ts";
import { sharedPath, sharedTest } from "../support/shared.ts";
import { read, readPaths, saved, table } from "./reading.ts";

/** One unit, with a row for each letter: f failed, r repaired, b both. Its readings count the rows from 1. */
function flagged(letters) {
  const rows = [...letters].map((letter, row) => `${row + 1},${+"fb".includes(letter)},${+"rb".includes(letter)}\n`);
  return `x,failed,repaired\n${rows.join("")}`;
}

test.each([
  ["...", "1 open: 1 2 3"],
  ["..fff", "1 failed: 1 2 3"],
  ["fff", "1 failed: 1 2 3"],
  [".ff..", "1 failed: 1 2; 1 open: 4 5"],
  [".r.f", "1 repaired: 1 2; 1 failed: 3 4"],
  [".fr..", "1 failed: 1 2; 1 open: 4 5"],
  [".b.", "1 failed: 1 2; 1 open: 3"],
  ["ff..f", "1 failed: 3 4 5"],
])("the flags %s cut lives as defined", async (letters, lives) => {
  expect((await read(flagged(letters))).lives).toBe(lives);
});

test("failures are never guessed", async () => {
  const text = table("unit,x / a,1 / a,2");
  const { notes } = await read(text);
  expect(() => requireFailures(notes)).toThrow(/does not say when units failed.*--run-to-failure/);
  expect((await read(text, { runToFailure: true })).lives).toBe("a failed: 1 2");
});

test("a C-MAPSS file runs to failure only if it is named train", async () => {
  const text = [1, 2].map((cycle) => `7 ${cycle} ${"0.5 ".repeat(23)}${cycle}.25  \n`).join("");
  const { lives, names } = await readPaths(saved({ "train_X.txt": text, "test_X.txt": text.replaceAll("7 ", "8 ") }));
  expect(names).toEqual(["s21"]);
  expect(lives).toBe("7 failed: 1.25 2.25; 8 open: 1.25 2.25");
});

test("the order of the rows is no matter", async () => {
  const rows = [..."abc"].flatMap((unit) => [1, 2, 3, 10].map((t) => `${unit},${t},${t * 2},E${t % 3},${+(t === 3)}`));
  const expected = [..."abc"].flatMap((unit) => [`${unit} failed: 2,E1 4,E2 6,E0`, `${unit} open: 20,E1`]);
  const isSame = async (lines) => {
    const { lives } = await read(`unit,t,x,e,failed\n${lines.join("\n")}`, { time: "t" });
    expect(lives.split("; ").sort()).toEqual(expected);
  };
  await fc.assert(fc.asyncProperty(fc.shuffledSubarray(rows, { minLength: 12 }), isSame), { seed: 1, numRuns: 30 });
});

test("units that are spelt almost alike are pointed out", async () => {
  const { account } = await read(table("unit,x / Pump 1,1 / pump1,2"));
  expect(account).toMatch(/but for case or spaces, kept apart: 1 \(at .*data.csv:3\)/);
});

describe("time", () => {
  test("may start again after a failure", async () => {
    const { lives } = await read(table("cycle,x,failed / 1,1,0 / 2,2,1 / 1,3,0 / 2,4,0"));
    expect(lives).toBe("1 failed: 1 2; 1 open: 3 4");
  });

  test("that starts again for no reason shows machines taken for one", async () => {
    const text = table("motor,cycle,x / a,1,1 / a,2,2 / b,1,3 / b,2,4");
    await expect(read(text)).rejects.toThrow(/data.csv:4: .* --unit "motor"/);
    expect((await read(text, { unit: "motor" })).notes.units).toBe(2);
  });

  test("that is shared shows them too, however their rows come", async () => {
    const interleaved = table("motor,cycle,x / a,1,1 / b,1,3 / a,2,2 / b,2,4");
    await expect(read(interleaved)).rejects.toThrow('data.csv:3: rows of one time differ in "motor"');
    await expect(read(table("motor,cycle,x / 1,1,1 / 1,2,2 / 2,1,3 / 2,2,4"))).rejects.toThrow("with --unit");
    const long = table("motor,cycle,tag,value / a,1,x,1 / b,1,x,3 / a,2,x,2 / b,2,x,4");
    await expect(read(long)).rejects.toThrow('"x" has several readings at one time');
  });

  test("keeps the hour that ends summer time in its place", async () => {
    const rows = ["01:30", "02:00", "02:30", "02:00", "02:30", "03:00"].map((time, x) => `2024-10-27 ${time},${x}`);
    expect((await read(`time,x\n${rows.join("\n")}`)).lives).toBe("1 open: 0 1 2 3 4 5");
  });

  test("is settled by a late date that shows the month first", async () => {
    const rows = ["2/1/24 1:00", "2/1/24 1:30", "1/1/24 1:00", "1/2/24 1:00", "1/13/24 1:00", "1/3/24 1:00"];
    const { lives } = await read(`time,x\n${rows.map((time, x) => `${time},${x}`).join("\n")}`);
    expect(lives).toBe("1 open: 2 3 5 4 0 1");
  });

  test("coarser than the rows keeps them all", async () => {
    const { lives } = await read(table("time,x / 10:00,1 / 10:00,1 / 10:00,2 / 10:01,3 / 10:01,4"));
    expect(lives).toBe("1 open: 1 1 2 3 4");
  });

  test("of day alone cannot be sorted past midnight", async () => {
    await expect(read(table("time,x / 23:59,1 / 00:00,2"))).rejects.toThrow("data.csv:3: the time of day goes back");
  });

  test("turns a duration into frames, and its gaps are told", async () => {
    const rows = [0, 2, 4, 6, 8, 20].map((hour) => `2024-05-01 ${hour}:00,${hour}`);
    const { notes, account } = await read(`time,x\n${rows.join("\n")}`);
    expect(["48h", "30", 30].map((span) => framesIn(span, notes, "--lead"))).toEqual([24, 30, 30]);
    expect(() => framesIn("10min", notes, "--lead")).toThrow("less than one frame (2h)");
    expect(account).toMatch(/Gaps in time.*: 1 \(the longest 12 h, before .*data.csv:7\)/);
  });

  test("gives no duration if it is uneven or of no known unit", async () => {
    for (const text of ["time_s,x / 1,1 / 2,2 / 9,3 / 40,4 / 42,5", "cycle,x / 1,1 / 2,2"]) {
      const { notes } = await read(table(text));
      expect(() => framesIn("48h", notes, "--lead")).toThrow("--period");
    }
  });
});

describe("several files", () => {
  test("in a folder are a unit each, matched by column name and unit", async () => {
    const paths = saved({
      "pump 10.csv": table("p [bar],t / 3,7 / 4,8"),
      "pump 2.CSV": table("T;P [kPa] / 5;100 / 6;200"),
      "notes.md": "not a table",
    });
    expect((await readPaths([dirname(paths[0])])).lives).toBe("pump 2 open: 5,100 6,200; pump 10 open: 7,300 8,400");
  });

  test("with one header may differ in their decimal mark, and in a row of units", async () => {
    const files = { a: "x [bar];y / 1.5;1", b: "x [bar];y / 1.234;2 / 2,5;3", c: "x [bar];y / bar;V / 3;4" };
    const paths = saved(Object.fromEntries(Object.entries(files).map(([name, rows]) => [name, table(rows)])));
    expect((await readPaths(paths)).lives).toBe("a open: 1.5,1; b open: 1234,2 2.5,3; c open: 3,4");
  });

  test("of one name in several folders stay apart", async () => {
    const { lives } = await readPaths(saved({ "a/log.csv": table("x / 1"), "b/log.csv": table("x / 2") }));
    expect(lives).toBe("a/log open: 1; b/log open: 2");
  });

  test("continue a unit, where they overlap too", async () => {
    const paths = saved({
      "b.csv": table("unit,cycle,x / a,2,2 / a,3,3"),
      "a.csv": table("unit,cycle,x / a,1,1 / a,2,2"),
    });
    expect((await readPaths(paths)).lives).toBe("a open: 1 2 3");
  });

  test("may lack a column, but not give it in a unit of another kind", async () => {
    const { lives, account } = await readPaths(saved({ a: table("x,y / 1,2 / 3,4"), b: table("x / 5") }));
    expect(lives).toBe("a open: 1,2 3,4; b open: 5,NaN");
    expect(account).toContain('Files with no column "y": 1');
    const paths = saved({ a: table("x [bar] / 1"), b: table("x [V] / 5") });
    await expect(readPaths(paths)).rejects.toThrow('b: "x" is in V, which cannot be converted to bar');
  });
});

describe("a maintenance log", () => {
  const rows = [..."AB"].flatMap((unit) => [1, 2, 3, 4].map((day) => `${unit},2024-03-0${day} 06:00,${day}`));
  const withLog = (log, option = "failures") => {
    const [data, path] = saved({ "data.csv": `unit,time,x\n${rows.join("\n")}`, "log.csv": table(log) });
    return readPaths([dirname(data)], { [option]: path });
  };

  test("ends lives at its times", async () => {
    const { lives } = await withLog("Machine;Reported;Failed at / a;20.03.2024;02.03.2024 09:30");
    expect(lives).toBe("A failed: 1 2; A open: 3 4; B open: 1 2 3 4");
    expect((await withLog("unit,date / A,2024-03-04", "repairs")).lives).toBe("A repaired: 1 2 3 4; B open: 1 2 3 4");
  });

  test("tells failures from repairs, and says what it left", async () => {
    const entries = "A,2024-03-02,Repair / A,2024-03-02,Breakdown / B,2024-03-01,Inspection / B,2024-03-03,Overhaul";
    const { lives, account } = await withLog(`unit,date,type / ${entries} / C,2024-03-01,Failure`);
    expect(lives).toBe("A failed: 1 2; A open: 3 4; B repaired: 1 2 3; B open: 4");
    expect(account).toMatch(/"Inspection", neither failure nor repair: 1 \(at .*log.csv:4\)/);
    expect(account).toContain('units that have no data ("C"): 1');
  });

  test.each([
    [
      "work orders",
      "WO,Pump,WORKTYPE,REPORTDATE / 1,A,CM,2024-03-02 07:00 / 2,B,PM,2024-03-04 07:00",
      "A failed: 1 2; A open: 3 4; B repaired: 1 2 3 4",
    ],
    [
      "a date beside a time",
      "Equipment;Störungsbeginn;Uhrzeit / A;02.03.2024;05:00",
      "A failed: 1; A open: 2 3 4; B open: 1 2 3 4",
    ],
    [
      "an end of downtime",
      "unit,failed at,back in service / A,2024-03-01 07:00,2024-03-03 07:00",
      "A failed: 1; A open: 4; B open: 1 2 3 4",
    ],
  ])("may have %s", async (_, log, lives) => expect((await withLog(log)).lives).toBe(lives));

  test("is in local time, and spells units its own way", async () => {
    const [data, failures] = saved({
      "data.csv": table("unit,time,x / P-007,2024-03-01T10:00+08:00,1 / P-007,2024-03-01T11:00+08:00,2"),
      "log.csv": table("unit,time / p 7,2024-03-01 10:30"),
    });
    expect((await readPaths([data], { failures })).lives).toBe("P-007 failed: 1; P-007 open: 2");
  });

  test("does not make a failure of a record that ended long before", async () => {
    const { notes, account } = await withLog("unit,date / A,2024-09-01");
    expect(notes.failures).toBe(0);
    expect(account).toContain("long after the last reading");
  });

  test("is refused if it cannot be matched", async () => {
    await expect(withLog("unit,date / 17,2024-03-02")).rejects.toThrow('units such as "17", but the data has "A", "B"');
    await expect(withLog("unit,time / A,3")).rejects.toThrow("these times are plain numbers");
    await expect(withLog("date / 2024-03-02")).rejects.toThrow("the log needs a unit column");
  });
});

sharedTest("the public sets have the sizes that their notes give", async () => {
  const sizes = async (path, options) => {
    const { fleet, notes } = await readFleet([sharedPath(path)], options);
    return [fleet.lives.length, notes.failures];
  };
  expect(await sizes("data/cmapss/train_FD001.txt")).toEqual([100, 100]);
  expect(await sizes("data/filter/liquid.csv.gz", { time: "time_s", runToFailure: true })).toEqual([32, 32]);
  expect(await sizes("data/hdfs/events.csv.gz", { time: "step" })).toEqual([4986, 4113]);
  expect(await sizes("data/backblaze/st4000dm000_daily.csv.gz", { time: "day" })).toEqual([6375, 1376]);
});
