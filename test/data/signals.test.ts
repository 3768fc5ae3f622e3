import { describe, expect, test } from "vitest";
import { OTHER_CATEGORY } from "../../core/signal.ts";
import { framesFor } from "../../trainer/data/lives/frames.ts";
import { read, table } from "./reading.ts";

const generated = (header, count, row) => `${header}\n${Array.from({ length: count }, (_, at) => row(at)).join("\n")}`;

test("columns of no use are left out, each with its reason", async () => {
  const row = (at) => `${at % 5},${at},7,,id${at},SN${at % 5},${at},2024-01-0${(at % 9) + 1},${at % 7},${at}`;
  const text = generated("unit,cycle,fixed,void,ticket,serial,hours,checked,x,Unnamed: 0", 2000, row);
  const { names, notes, account } = await read(text, { ignore: ["HOURS"] });
  expect(names).toEqual(["x"]);
  expect(Object.fromEntries(notes.dropped.map(({ name, reason }) => [name, reason]))).toEqual({
    hours: "--ignore names it",
    "Unnamed: 0": "row numbers",
    fixed: "constant",
    void: "no readings",
    ticket: "over 1,000 different texts, like an identifier",
    serial: "another name for the unit",
    checked: "dates or times",
  });
  expect(account).toContain('Read 2,000 rows from 1 file: 5 units (by "unit"), in the order of "cycle".');
  expect(account).toContain("Left out (constant): fixed.");
});

test.each([
  ["events among blanks", " E7  E2", " E7  E2"],
  ["a state with a rare blank", "on on off on on null", "on on off on on NaN"],
  ["codes among words", "0 007 E7 A1", "0 007 E7 A1"],
  ["an event that sounds like a lost reading", " error ", " error "],
  ["truths", "TRUE false  yes", "1 0 NaN 1"],
  ["percentages", "85.6% 7%", "85.6 7"],
  ["padded numbers", "007 012 0.5 00.25", "7 12 0.5 0.25"],
  ["numbers with a remark", "1.5 offline offline 2e3 1e31", "1.5 NaN NaN 2000 NaN"],
])("a column of %s", async (_, column, values) => {
  const cells = column.split(" ");
  const { lives } = await read(generated("cycle,x", cells.length, (at) => `${at},${cells[at]}`));
  expect(lives).toBe(`1 open: ${values}`);
});

test("--category keeps the spelling of numbers", async () => {
  const { fleet } = await read(table("unit,version / a,1.10 / a,1.1"), { category: ["version"] });
  expect(fleet.signals).toEqual([{ name: "version", categories: ["1.1", "1.10"] }]);
});

test.each([
  [{ time: "tyme" }, 'there is no column "tyme", which --time names. Did you mean "time"?'],
  [{ ignore: ["speed"] }, 'which --ignore names. There are "x", "unit", "time".'],
  [{ failed: "broken" }, "which --failed names"],
  [{ unit: "x", time: "x" }, 'both name "x"'],
  [{ ignore: ["x"] }, 'no column can serve as a signal: "x" (--ignore names it)'],
  [{ period: "1h" }, "add --time-unit"],
  [{ period: "1s", timeUnit: "h" }, "rows come every 1h, far too seldom for a period of 1s"],
  [{ period: "1h", timeUnit: "s", gather: ["x=median"] }, "--gather takes SIGNAL=mean"],
])("the options %j are refused", async (options, message) => {
  await expect(read(table("unit,time,x / a,1,1 / a,2,2"), options)).rejects.toThrow(message);
});

describe("a period", () => {
  const text = table(
    "t [min],x,y,event,failed / 0,1,1,,0 / 30,3,5,E7,0 / 45,,2,,0 / 60,7,7,,0 / 70,9,9,,1 / 80,2,2,,0",
  );
  const options = { time: "t", period: "1h", gather: ["y=max"] };

  test("gathers rows, and never across the end of a life", async () => {
    const { lives, fleet } = await read(text, options);
    expect(lives).toBe("1 failed: 2,5,E7 8,9,; 1 open: 2,2,");
    expect(fleet.periodMs).toBe(3_600_000);
  });

  test("is remembered with the roles and the way to gather", async () => {
    const { fleet: monitor, lives } = await read(text, options);
    expect((await read(text, { monitor, replaying: true })).lives).toBe(lives);
    await expect(read(text, { monitor, period: "2h" })).rejects.toThrow("frames of 1h, so --period cannot be 2h");
  });
});

describe("long format", () => {
  test("makes a frame of each time", async () => {
    const oil = "a,1,oil,3.5,bar,Good / a,2,oil,0,bar,Bad / a,2,oil,0,bar,Bad / a,3,OIL,4,bar,Good";
    const others = "a,1,mode,idle,,Good / a,2,mode,run,,Good / a,3,mode,run,,Good / a,3,failed,1,,Good";
    const { lives, fleet } = await read(table(`asset,time,tag,value,unit,quality / ${others} / ${oil}`));
    expect(lives).toBe("a failed: idle,3.5 run,NaN run,4");
    expect(fleet.signals[1].unit).toBe("bar");
    expect(fleet.columns.names).toEqual(["asset", "time", "mode", "oil", "failed"]);
  });

  test("needs a period where each signal has its own times", async () => {
    const text = table("time_s,what,is / 0.1,x,1 / 0.2,y,10 / 0.6,x,3 / 1.1,x,5 / 1.2,y,20");
    await expect(read(text, { tag: "what", value: "is" })).rejects.toThrow("add --period");
    expect((await read(text, { tag: "what", value: "is", period: "1s" })).lives).toBe("1 open: 2,10 5,20");
  });

  test.each(
    Object.entries({
      InfluxDB:
        "#group,false,false,true / ,_time,_value,_field / ,1,5,x /  / #group,false,false,true / ,_time,_value,_field / ,2,,x / ,3,7,x",
      Ignition: "path,value,quality,t_stamp / x,5,192,1 / x,0,0,2 / x,7,192,3",
      Wonderware: "DateTime,TagName,Value,vValue,Quality,OPCQuality / 1,x,5,5,0,192 / 2,x,0.5,0.5,1,24 / 3,x,7,7,0,192",
      "PI Web API": "Name,Timestamp,Value,Good / x,1,5,True / x,2,0,False / x,3,7,True",
    }),
  )("is known as %s writes it", async (_, rows) => {
    const { names, lives } = await read(table(rows));
    expect([names, lives]).toEqual([["x"], "1 open: 5 NaN 7"]);
  });

  test("is not seen in a wide table with such names", async () => {
    expect((await read(table("channel,value,temp / a,1,2.5 / b,2,3.5"))).names).toEqual(["channel", "value", "temp"]);
  });
});

test.each([
  [
    "headings",
    "cycle,site|A.x [bar],site|B.x [kPa],site|A.failed,site|B.failed / 1,1,300,0,0 / 2,2,400,1,0 / 3,,500,,0",
  ],
  [
    "tags",
    "cycle,tag,value / 1,site|A.x,1 / 2,site|A.x,2 / 2,site|A.failed,1 / 1,site|B.x,3 / 2,site|B.x,4 / 3,site|B.x,5 / 1,stray,9",
  ],
])("%s may name the unit as well as the signal", async (_, rows) => {
  const { lives, fleet } = await read(table(rows), { tagPattern: "*|{unit}.{signal}" });
  expect([lives, fleet.columns.names]).toEqual(["A failed: 1 2; B open: 3 4 5", ["cycle", "x", "failed"]]);
  await expect(read(table(rows), { tagPattern: "{unit}/{signal}" })).rejects.toThrow("fits none of");
});

describe("data for a monitor", () => {
  const signals = [
    { name: "event", categories: ["", "7", "E2", "E9"] },
    { name: "oil", unit: "kPa" },
  ];
  const text = table("OIL [bar],other,Event / 2,1,E9 / 2,2,E5 / 3,3, / 3,4,7");
  const FRAMES = [3, 200, OTHER_CATEGORY, 200, 0, 300, 1, 300];

  test("is read in its order and units, with a category that it lacks listed after its own", async () => {
    const { fleet } = await read(text, { monitor: { signals }, replaying: true });
    expect(fleet.signals[0].categories).toEqual([...signals[0].categories, "E5"]);
    expect([...fleet.lives[0].frames]).toEqual(FRAMES.with(2, 4));
  });

  test.each([
    ["for a replay", { monitor: { signals }, replaying: true }],
    ["for it", { monitor: { signals } }],
    ["without it", {}],
  ])("is brought to them after being read %s", async (_, options) => {
    const { fleet } = await read(text, options);
    expect([...framesFor(signals, fleet, fleet.lives[0])]).toEqual(FRAMES);
  });

  test("keeps its signals though they are constant or look like numbers", async () => {
    expect((await read(table("oil,event / 5,7 / 5,7"), { monitor: { signals } })).lives).toBe("1 open: 5,7 5,7");
  });

  test("may have no header, as on a serial line", async () => {
    const monitor = { signals, columns: { names: ["id", "oil", "event"], unit: "id" } };
    expect((await read(table("a,5,E2 / a,6,E9"), { monitor })).lives).toBe("a open: 5,E2 6,E9");
  });

  test.each([
    ["oil,other / 1,2", 'there is no column "event", which the monitor names'],
    ["oil [V],event / 1,E2", '"oil" is in V, which cannot be converted to kPa'],
    ["cycle,oil,event / 1,low,E2", 'reads "oil" as a number, but it holds text such as "low"'],
  ])("is refused if it is %s", async (lines, message) => {
    await expect(read(table(lines), { monitor: { signals } })).rejects.toThrow(message);
  });
});
