import fc from "fast-check";
import { expect, test } from "vitest";
import { openFeed } from "../../firmware-bridge/index.ts";
import { withChecksum } from "../../firmware-bridge/lines/checksum.ts";
import { check, damaged, decodeBytes, named, recorder, scratchFile, someCuts } from "../support/feeds.ts";

const NONE = Number.NaN;
const LIVE = { serial: "port" };
const wanted = {
  signals: named("oil", "rpm"),
  columns: { names: ["unit", "cycle", "rpm", "oil"], unit: "unit", time: "cycle" },
};
const TWO_FRAMES = [
  ["7", 2.5, 1500],
  ["8", 3.25, 1600],
];

const SPELLINGS = {
  commas: "unit,cycle,rpm,oil\n7,1,1500,2.5\n8,1,1600,3.25\n",
  "no header, with trailing blanks": "7 1 1500 2.5  \n8  1 1600 3.25  \n",
  "no header, with semicolons": "7;1;1500;2,5\n8;1;1600;3,25",
  "tabs and CR": "unit\trpm\toil\r7\t1500\t2.5\r8\t1600\t3.25\r",
  "bars, padding and CRLF": "oil | rpm | unit\r\n 2.5 | 1500 | 7\r\n\r\n 3.25 | 1600 | 8\r\n",
  "a BOM, quotes and capitals": '\ufeff"UNIT","Rpm","OIL","a ""note"""\n"7","1500","2.5","x, y"\n8,1600,3.25,\n',
  "a separator at the end": "unit,rpm,oil,\n7,1500,2.5,\n8,1600,3.25\n,,,\n",
  "a title of as many words": "Engine log for May\nunit,rpm,oil\n7,1500,2.5\n8,1600,3.25\n",
  "a header that changes": "unit,rpm,oil\n7,1500,2.5\noil;unit;rpm\n3,25;8;1600\n",
  "dashes for units": "unit,rpm,oil\n-,-,[-]\n7,1500,2.5\n8,1600,3.25\n",
  "totals and a footer": "unit,rpm,oil\n7,1500,2.5\n8,1600,3.25\nTotal,3100,5.75\nExported by the logger,,\n",
  "line breaks in quotes": 'unit,rpm,"oil\n[bar]",note\n7,1500,2.5,"one\r\n9,9,9,\ntwo"\n8,1600,3.25,"a\nb"',
  "stray quotes": 'unit,rpm,oil\n9,"1,1\n7,1500,2.5\n"9,1,1\n8,1600,3.25\n',
  "a word of noise, and no header": "@rdy\n7,1,1500,2.5\n8,1,1600,3.25\n",
  "objects among rows": 'unit,cycle,oil,rpm\n{"up":1}\n7,1,2.5,1500\n{"up":2}\n8,1,3.25,1600\n',
  JSON: '{"unit":7,"rpm":1500,"oil":2.5}\n {"oil":"3.25","note":{},"RPM":null,"rpm":1600,"unit":"8"}\n',
};

test.each(Object.entries(SPELLINGS))("lines with %s give the same frames, wherever the bytes are cut", (_, text) => {
  for (let cut = 0; cut <= text.length; cut++) expect(decodeBytes(text, wanted, {}, [cut]).frames).toEqual(TWO_FRAMES);
});

test("a line that starts with the first byte of a byte order mark loses only a whole mark", () => {
  // Half-width katakana, and an Arabic form that shares two of the mark's three bytes.
  const text = "unit,rpm,oil\nﾎﾟﾝﾌﾟ,1500,2.5\n\ufefb1,1600,3.25\n\ufeff9,1700,4\n";
  for (let cut = 0; cut <= Buffer.byteLength(text); cut++) {
    expect(decodeBytes(text, wanted, {}, [cut]).frames.map(([unit]) => unit)).toEqual(["ﾎﾟﾝﾌﾟ", "\ufefb1", "9"]);
  }
});

test("a garbled line is counted by its reason, and is not a frame", () => {
  const bad = ["00,2.5", "7,2,1500,2.5,9", "7,2,15\x000,2.5", "x".repeat(70_000), '{"rpm":', ",2,1500,2.5"];
  const read = (input) =>
    decodeBytes(["7,1,1500,2.5", ...bad, "8,1,1600,3.25"].join("\n"), wanted, { input }, [40_000]);
  const others = { "wrong-length": 2, "too-long": 1, "no-unit": 1 };
  expect(read("-")).toMatchObject({ frames: TWO_FRAMES, dropped: { ...others, garbled: 1, noise: 1 } });
  // In a file, a control byte spoils only its cell.
  const frames = TWO_FRAMES.toSpliced(1, 0, ["7", 2.5, NONE]);
  expect(read("data")).toMatchObject({ frames, dropped: { ...others, garbled: 1, "odd-cell": 1 } });
});

test("a device's own messages do not displace the columns", () => {
  const text = "7,1,1500,2.5\nunit is booting\nlow oil, check it, now, please\n8,1,1600,3.25\n";
  expect(decodeBytes(text, wanted).frames).toEqual(TWO_FRAMES);
});

test("an empty cell is missing, truths are numbers, and categories and flags are passed on", () => {
  const signals = named("rpm", { name: "mode", code: (text) => ["idle", "run"].indexOf(text) });
  const { frames, flags } = decodeBytes("rpm,mode,failed\n,run,0\nBad,idle,\ntrue,odd,yes\n", signals);
  expect(frames).toEqual([
    ["1", NONE, 1],
    ["1", NONE, 0],
    ["1", 1, -1],
  ]);
  expect(flags).toEqual([false, false, true].map((failed) => [failed, undefined]));
});

test("a repeated header is not a row, even where every signal is text", () => {
  const signals = named({ name: "event", code: (text) => text.length });
  expect(decodeBytes("unit,event\na,E7\nunit,event\na,E10\n", signals).frames).toEqual([
    ["a", 2],
    ["a", 3],
  ]);
});

test("units are converted, from a heading, a row of units or the mapping", () => {
  const signals = named({ name: "oil", unit: "kPa" });
  const mapped = { signals: { oil: { from: "p1", unit: "bar", invalid: [-1] } } };
  expect(decodeBytes("oil (bar),x\n2,0\n", signals).frames).toEqual([["1", 200]]);
  expect(decodeBytes("oil [bar]\n2\n", signals).frames).toEqual([["1", 200]]);
  expect(decodeBytes("oil,x\nbar,-\n2,0\noil,x\n3,0\n", signals).frames.flat()).toEqual(["1", 200, "1", 300]);
  expect(decodeBytes("p1,x\n2,0\n-1,0\n", signals, mapped).frames.flat()).toEqual(["1", 200, "1", NONE]);
});

test("a file in the wrong unit or with a signal missing is refused; a port says so and goes on without it", () => {
  const signals = named({ name: "oil", unit: "kPa" }, "rpm");
  expect(() => decodeBytes("oil [degC],rpm\n2,3\n", signals)).toThrow("data:2: oil comes in degC, which cannot be");
  expect(() => decodeBytes("oil,speed\n2,3\n", signals)).toThrow("no single signal named rpm");
  const { frames, problems } = decodeBytes("oil [degC],rpm\n2,3\n2,4\n", signals, LIVE);
  expect(frames.flat()).toEqual(["1", NONE, 3, "1", NONE, 4]);
  expect(problems).toHaveLength(1);
});

test("a mapping whose name is misspelt is reported", () => {
  const { problems } = decodeBytes("oil\n2\n", named("oil"), { signals: { oli: { unit: "psi" } } });
  expect(problems).toEqual([expect.stringContaining("the mapping of oli has no effect")]);
});

test("rows under a foreign header are not taken for the training file's", () => {
  expect(() => decodeBytes("a,b,c,d\n7,1,1500,2.5\n", wanted)).toThrow("no single signal named oil, rpm");
});

test("once a line has had a checksum, every line needs a right one", () => {
  expect(withChecksum("GPGLL,5300.97914,N,00259.98174,E,125926,A")).toMatch(/\*28$/);
  const good = withChecksum("7,1,1500,2.5");
  const lines = [good, good.replace("1500", "1900"), "7,2,1500,2.5", withChecksum("8,1,1600,3.25")];
  expect(decodeBytes(lines.join("\n"), wanted)).toMatchObject({ frames: TWO_FRAMES, dropped: { checksum: 2 } });
  expect(decodeBytes("7,2,1500,2.5\n", wanted, { checksum: true }).frames).toEqual([]);
});

test("with checksums, no change of one byte makes a wrong frame", () => {
  const text = Buffer.from(["7,1,1500,2.5", "8,1,1600,3.25"].map((line) => `${withChecksum(line)}\n`).join(""));
  check(
    fc.property(fc.nat(text.length - 1), fc.nat(255), (at, byte) => {
      const { frames } = decodeBytes(text.with(at, byte), wanted, { ...LIVE, checksum: true });
      for (const frame of frames) expect(TWO_FRAMES).toContainEqual(frame);
    }),
    1000,
  );
});

test("damaged lines never throw, split alike, and reading recovers after them", () => {
  const tail = "\nunit,cycle,rpm,oil\n7,500,1500,2.5\n8,500,1600,3.25\n";
  const input = fc.constantFrom(...Object.values(SPELLINGS)).chain(damaged);
  check(
    fc.property(input, someCuts, (bytes, cuts) => {
      const data = Buffer.concat([bytes, Buffer.from(tail)]);
      const whole = decodeBytes(data, wanted, LIVE);
      expect(decodeBytes(data, wanted, LIVE, cuts)).toEqual(whole);
      expect(whole.frames.slice(-2)).toEqual(TWO_FRAMES);
    }),
    500,
  );
});

test("a period gathers a file by its own times, and a failure closes it", () => {
  const rows = ["10:00:00,1,0", "10:00:30,3,0", "10:01:00,5,0", "10:01:10,7,1", "10:01:20,100,0"];
  const text = `time,rpm,failed\n${rows.map((row) => `2024-05-01 ${row}\n`).join("")}`;
  const { frames, flags } = decodeBytes(text, named("rpm"), { periodMs: 60_000 });
  expect(frames.map(([, rpm], index) => [rpm, flags[index][0]])).toEqual([
    [2, false],
    [6, true],
    [100, false],
  ]);
});

test.each([
  ["time,rpm\n1,2\n", "needs the unit of time"],
  ["time,rpm\n01/02/2024,2\n", "the day or the month first"],
])("a period is refused rather than guessed at for %j", (text, reason) => {
  expect(() => decodeBytes(text, named("rpm"), { periodMs: 1000 })).toThrow(reason);
});

test("with a period, lines that hold no reading still make frames, which are missing", () => {
  const rows = ["0,5", "1,", "2,Bad", "3,", "4,"];
  const { frames } = decodeBytes(`time [s],rpm\n${rows.join("\n")}`, named("rpm"), { periodMs: 1000 });
  expect(frames.map(([, rpm]) => rpm)).toEqual([5, 5, 5, NONE, NONE]);
});

test("an exact repeat of a timed line is dropped, unless the clock is coarser than the lines", () => {
  const read = (rows) => decodeBytes(`time,rpm\n${rows.replaceAll(" ", "\n")}`, named("rpm"));
  expect(read("1,5 1,5 2,5 3,6 3,6").dropped).toEqual({ repeat: 2 });
  expect(read("1,5 1,6 1,6 2,5 2,7 2,7").frames).toHaveLength(6);
});

test.each([
  ["2,1,0|1,1,0", true],
  ["0.5,1,0|0.25,1,0", true],
  ["2024-05-02,1,0|2024-05-01,1,0", true],
  ["13.01.2024,1,0|14.12.2023,1,0", true],
  ["1/13/24 01:00 PM,1,0|1/13/24 11:00 AM,1,0", true],
  ["1/13/24 12:00 PM,1,0|1/13/24 01:00 PM,1,0", false],
  ["31.01.2024,1,0|01.02.2024,1,0", false],
  ["2024-10-27T02:30+02:00,1,0|2024-10-27T02:00+01:00,1,0", false],
  ["2024-10-27 02:00,1,0|2024-10-27 02:30,1,0|2024-10-27 02:00,1,0", false],
  ["2024-10-27 01:00,1,0|2024-10-27 02:00,1,0|2024-10-27 02:00,1,0", false],
  ["2,1,1|1,1,0", false],
])("time that goes back within a life stops a file, and is told of a pipe: %s", (rows, goesBack) => {
  const read = (input) => decodeBytes(`time,rpm,failed\n${rows.replaceAll("|", "\n")}`, named("rpm"), { input });
  const { length } = rows.split("|");
  expect(read("-")).toMatchObject({ frames: { length }, problems: { length: Number(goesBack) } });
  if (goesBack) expect(() => read("data")).toThrow("data:3: the time of engine 1 goes back");
  else expect(read("data").frames).toHaveLength(length);
});

test("a file's column of dates is its time, whatever its name", () => {
  const { frames } = decodeBytes("when,rpm\n2024-03-01 10:00,1\n2024-03-01 10:30,3", named("rpm"), {
    periodMs: 3_600_000,
  });
  expect(frames).toEqual([["1", 2]]);
});

test("a unit that is not UTF-8 is told, and is no engine", () => {
  const { frames, problems } = decodeBytes(Buffer.from("unit,rpm\nS\xfcd,1\nNord,2", "latin1"), named("rpm"));
  expect([frames, problems]).toEqual([[["Nord", 2]], [expect.stringContaining("not UTF-8")]]);
});

test("words around JSON objects are not a header and its row", () => {
  expect(decodeBytes('start\n{"rpm":1}\nend', named("rpm")).frames).toEqual([["1", 1]]);
});

test("an object with no readings still ends a life", () => {
  const { flags } = decodeBytes('{"rpm":1}\n{"failed":false}\n{"failed":true}\n{"repaired":1}', named("rpm"));
  expect(flags.slice(1)).toEqual([
    [true, false],
    [false, true],
  ]);
});

test("a no-break space in a name is a space", () => {
  const { frames } = decodeBytes("unit,rpm\npump 1,1\npump\u00a01,2", named("rpm"));
  expect(frames.map(([engine]) => engine)).toEqual(["pump 1", "pump 1"]);
});

test("no frame is made while the engine is known to be stopped", () => {
  const { frames, states } = decodeBytes("oil,rpm\n1,900\n2,0\n3,\n4,800\n", named("oil"), { running: "rpm > 400" });
  expect(frames.map(([, oil]) => oil)).toEqual([1, 3, 4]);
  expect(states.map(([, state]) => state)).toEqual(["stopped", "running"]);
});

test.each([undefined, 1000])(
  "the wanted signals change between two frames (period %s), and none is lost",
  async (periodMs) => {
    const input = scratchFile("rows.csv", "time [s],a,b\n0,1,10\n1,2,20\n2,3,30\n");
    const { heard, listener } = recorder();
    const frame = (...values) => {
      listener.frame(...values);
      expect(() => feed.want({ signals: named("c") })).toThrow("no single signal named c");
      feed.want({ signals: named("b", "a") });
    };
    const feed = await openFeed({ input, periodMs }, { signals: named("a") }, { frame });
    await feed.run();
    expect(heard.frames.map((values) => values.slice(1))).toEqual([[1], [20, 2], [30, 3]]);
  },
);

test("a file of which nothing can be read is an error that says why", async () => {
  const feed = await openFeed({ input: scratchFile("rows.txt", "1 2 3\n4 5 6\n") }, wanted, {});
  await expect(feed.run()).rejects.toThrow(/training file's 4 columns.*dropped: 2 wrong-length/);
});

test.each(["", "unit,rpm,oil\n"])("a file with no rows is an error: %j", async (text) => {
  const feed = await openFeed({ input: scratchFile("rows.csv", text) }, wanted, {});
  await expect(feed.run()).rejects.toThrow("the file holds no readings");
});

test.each([
  [{}, "exactly one of"],
  [{ input: "x", serial: "y" }, "exactly one of"],
  [{ input: "x", protocol: "lines", dbc: "y" }, "dbc is for slcan and candump"],
  [{ input: "x", protocol: "modbus" }, "not for modbus"],
  [{ serial: "x", baud: 0 }, "baud must be"],
  [{ serial: "x", protocol: "slcan" }, "frames need a period"],
  [{ serial: "x", bitrate: 1234, periodMs: 1 }, "bitrate must be"],
  [{ socketcan: "-n 1", periodMs: 1 }, "cannot be a CAN interface"],
  [{ input: "x", running: "rpm" }, "running must compare"],
])("the source %j is refused", async (source, reason) => {
  await expect(openFeed(source, { signals: [] }, recorder().listener)).rejects.toThrow(reason);
});
