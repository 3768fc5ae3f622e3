import { expect, test } from "vitest";
import { openFeed } from "../../firmware-bridge/index.ts";
import { decodeBytes, named, scratchFile } from "../support/feeds.ts";

const NONE = Number.NaN;
const logOf = (frames) => frames.map((frame) => (frame.startsWith("(") ? frame : `(0.0) can0 ${frame}`)).join("\n");
const decode = (frames, names, source = {}) =>
  decodeBytes(logOf(frames), named(...names), { protocol: "candump", ...source });
const values = ({ readings }) => readings.map(([, , value]) => value);

const TWO_BUSES = [
  "0CF00400#FFFFFF401F",
  "18F00401#FFFFFF803E",
  "(0.0) can1 0CF00400#FFFFFF2003",
  "0CF00403#FFFFFFFFFF",
];

test("each source address on each interface is an engine, whatever the priority, unless it knows no signal", () => {
  expect(decode(TWO_BUSES, ["EngineSpeed"], { periodMs: 1000 }).frames).toEqual([
    ["can0:0", 1000],
    ["can0:1", 2000],
    ["can1:0", 100],
  ]);
});

test("an address and an interface can be pinned", () => {
  const source = { periodMs: 1000, address: 0, interface: "can1", engine: "port" };
  expect(decode(TWO_BUSES, ["EngineSpeed"], source).frames).toEqual([["port", 100]]);
  expect(decode(TWO_BUSES, ["EngineSpeed"], { periodMs: 1000, address: 1 })).toMatchObject({
    frames: [["can0:1", 2000]],
    dropped: { "other-address": 3 },
  });
});

test("error and not-available codes are ranges, and never readings", () => {
  const { readings } = decode(
    ["FFFA", "00FB", "20FE", "00FF"].map((raw) => `18FEEE00#FFFF${raw}`),
    ["OilTemp"],
  );
  expect(readings.map((reading) => reading.slice(2))).toEqual([
    [1734.96875, "ok"],
    [NONE, "error"],
    [NONE, "error"],
    [NONE, "na"],
  ]);
});

test("signals at their own rates become frames, in the wanted units, while the engine runs", () => {
  const frames = [
    "(0.1) can0 0CF00400#FFFFFF401F",
    "(0.2) can0 18FEEF00#FFFFFF64",
    "(0.6) can0 0CF00400#FFFFFF803E",
    "(1.1) can0 0CF00400#FFFFFF401F",
    "(2.1) can0 0CF00400#FFFFFF0000",
  ];
  const source = { periodMs: 1000, running: "EngineSpeed > 400", signals: { oil: { from: "OilPressure" } } };
  expect(decode(frames, ["engine_speed", { name: "oil", unit: "bar" }], source).frames).toEqual([
    ["can0:0", 1500, 4],
    ["can0:0", 1000, 4],
  ]);
});

/** Amber lamp; SPN 100 with FMI 1, and SPN 0x7F000 with FMI 31. */
const DM1 = ["1CECFF00#200A0002FFCAFE00", "1CEBFF00#0104FF6400010500", "1CEBFF00#02F0FF01FFFFFFFF"];
const FAULTS = ["ActiveFaults", "AmberWarningLamp", "RedStopLamp", "SPN100", "spn100_fmi2", "SPN520192_FMI31"];

test("fault codes are signals, by transport or in one frame", () => {
  expect(values(decode(DM1, FAULTS))).toEqual([2, 1, 0, 1, 0, 1]);
  expect(values(decode(["18FECA00#30FF00000000FFFF"], FAULTS))).toEqual([0, 0, NONE, 0, 0, 0]);
});

test.each([
  ["a lost packet", [DM1[0], DM1[2]]],
  ["a repeated packet", [DM1[0], DM1[1], DM1[1], DM1[2]]],
  ["a pause", [DM1[0], DM1[1], `(0.8) can0 ${DM1[2]}`]],
  ["a wrong size", ["1CECFF00#20FF0002FFCAFE00", DM1[1], DM1[2]]],
])("a transfer with %s is dropped and counted", (_, frames) => {
  expect(decode(frames, FAULTS)).toMatchObject({ readings: [], dropped: { "broken-transfer": 1 } });
});

test("transfers of two senders interleave, and a connection may repeat a packet or be aborted", () => {
  const other = DM1.map((frame) => frame.replace("FF00#", "F901#").replace("#20", "#10"));
  const mixed = [DM1[0], other[0], other[1], DM1[1], other[1], other[2], DM1[2]];
  expect(decode(mixed, ["ActiveFaults"]).readings.map(([engine]) => engine)).toEqual(["can0:1", "can0:0"]);
  expect(values(decode([other[0], other[1], "1CEC01F9#FF01FFFFFFCAFE00", other[2]], FAULTS))).toEqual([]);
});

test("another controller's faults do not make it an engine", () => {
  const frames = ["18FECA03#00FF64000101FFFF", "0CF00400#FFFFFF401F", "18FECA00#00FF00000000FFFF"];
  expect(decode(frames, ["EngineSpeed", "SPN100"], { periodMs: 1000 }).frames).toEqual([["can0:0", 1000, 0]]);
});

const DYNAMIC = ["401A012F06FFFFBB", "41736905FF7F5310", "420000FFFFFFFFFF", "43060000007EF6"].map(
  (data) => `09F20110#${data}`,
);

test("NMEA 2000 engines are told apart by instance, and their long message comes as a fast packet", () => {
  const names = ["OilPressure", "OilTemp", "CoolantTemp", "FuelRate", "LoadAtSpeed", "ActualTorque", "EngineSpeed"];
  expect(decode([...DYNAMIC, "09F20010#0000FBFFFF7FFFFF"], names).readings).toEqual([
    ["can0:engine1", 0, expect.closeTo(158.3), "ok"],
    ["can0:engine1", 1, NONE, "na"],
    ["can0:engine1", 2, expect.closeTo(23.12), "ok"],
    ["can0:engine1", 3, NONE, "na"],
    ["can0:engine1", 4, NONE, "error"],
    ["can0:engine1", 5, -10, "ok"],
    ["can0:engine0", 6, 16_064, "ok"],
  ]);
});

test("frames of two fast packets are not joined", () => {
  expect(decode(DYNAMIC.with(2, "09F20110#620000FFFFFFFFFF"), ["OilPressure"]).readings).toEqual([]);
});

test("if nothing matches the DBC, the error lists what was seen", async () => {
  const dbc = scratchFile("x.dbc", 'BO_ 2364540158 EEC1: 8 X\n SG_ Speed : 24|16@1+ (0.125,0) [0|0] "rpm" X\n');
  const source = { input: scratchFile("x.log", logOf(TWO_BUSES)), dbc };
  const run = async (source) => (await openFeed(source, { signals: named("Speed") }, {})).run();
  await expect(run(source)).rejects.toThrow(/set j1939\); seen: can0 0CF00400 \(PGN 61444 from 0\) x1, /);
  await expect(run({ ...source, j1939: true })).resolves.toBeUndefined();
});
