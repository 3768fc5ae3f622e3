import { expect, test } from "vitest";
import { seeded } from "../../core/random.ts";
import { parseRegisterMap } from "../../firmware-bridge/modbus/map.ts";
import { WIRE_FAULTS } from "../../firmware-bridge/playback/faults.ts";
import { ModbusDevices } from "../../firmware-bridge/playback/modbus.ts";
import { playedBytes } from "../../firmware-bridge/playback/play.ts";
import { decodeBytes, named, scratchFile } from "../support/feeds.ts";

const NONE = Number.NaN;
const rowsOf = (...rows) => rows.map((values) => ({ engine: "7", values, failed: false, repaired: false }));
const play = (playback) => Buffer.concat([...playedBytes(playback)]);
const signals = named({ name: "EngineSpeed", unit: "rpm" }, { name: "oil_pressure", unit: "bar" });
const rows = rowsOf([649, 4], [NONE, 1e6]);

test("J1939 goes out as the bytes that an engine sends, with its codes for missing and impossible readings", () => {
  expect(String(play({ protocol: "candump", signals, rows }))).toBe(`(0.000000) can0 18F00400#FFFFFF4814FFFFFF
(0.000000) can0 18FEEF00#FFFFFF64FFFFFFFF
(1.000000) can0 18F00400#FFFFFFFFFFFFFFFF
(1.000000) can0 18FEEF00#FFFFFFFEFFFFFFFF
`);
});

test("NMEA 2000 goes out in fast packets, and a signal that is not played is not available", () => {
  const bytes = play({ protocol: "slcan", nmea2000: true, signals, rows });
  const { readings } = decodeBytes(bytes, named(...signals, "FuelRate"), { protocol: "slcan" });
  const shown = readings.map(([, , value, quality]) => (quality === "ok" ? value : quality));
  expect(shown).toEqual([649, 4, "na", "na", "error", "na"]);
});

test("fault columns go out as DM1, by transport when there are several", () => {
  const played = named("EngineSpeed", "SPN100_FMI1", "SPN110_FMI16");
  const bytes = play({ protocol: "slcan", signals: played, rows: rowsOf([0, 0, 0], [0, 0, 1], [0, 1, 1]) });
  const { readings } = decodeBytes(bytes, named("ActiveFaults", "SPN110_FMI16"), { protocol: "slcan" });
  expect(readings.map(([, , value]) => value)).toEqual([0, 0, 1, 1, 2, 1]);
});

test("multiplexed signals go out on their own pages", () => {
  const field = (name, start) => ` SG_ ${name} : ${start}|8@1+ (1,0) [0|0] "" X\n`;
  const dbc = scratchFile("x.dbc", `BO_ 5 A: 2 X\n${field("page M", 0)}${field("a m1", 8)}${field("b m2", 8)}`);
  const bytes = play({ protocol: "slcan", dbc, signals: named("a", "b"), rows: rowsOf([10, 11]) });
  expect(String(bytes)).toBe("t0052010A0000\rt0052020B0000\r");
});

test.each([false, true])("lines with checksums (JSON: %s) lose rows to every fault, but gain no wrong one", (json) => {
  const counting = rowsOf(...Array.from({ length: 500 }, (_, row) => [row, 2 * row]));
  const mischief = { faults: WIRE_FAULTS, rate: 0.1, random: seeded(3) };
  const bytes = play({ protocol: "lines", json, checksum: true, signals, rows: counting, mischief });
  const { frames } = decodeBytes(bytes, signals, { serial: "port", checksum: true });
  expect(frames.length).toBeGreaterThan(400);
  expect(frames.length).toBeLessThan(490);
  expect(frames.filter(([engine, speed, oil]) => engine !== "7" || oil !== 2 * speed)).toEqual([]);
});

test("a Modbus device shows no reading as its fault code, or refuses", () => {
  const map = "name,address,scale,unit,invalid\nEngineSpeed,0,,,0xFFFF\noil_pressure,1,0.1,kPa,\n";
  const devices = new ModbusDevices(signals, parseRegisterMap(Buffer.from(map), "map.csv"), "map.csv");
  const ask = (count) => devices.answer({ device: 1, functionCode: 3, address: 0, count }).answer;
  devices.show(rows[0]);
  expect(ask(2)).toEqual(Buffer.from("02890fa0", "hex"));
  devices.show(rows[1]);
  expect([ask(1), ask(2)]).toEqual([Buffer.from("ffff", "hex"), 2]);
});

test("played bits share their register, and coils are packed", () => {
  const map = "name,address,table,bit\nlow,0,,0\nmode,0,,4-7\nspare,0,,9\nrun,0,coil,\nfan,1,coil,\n";
  const devices = new ModbusDevices(
    named("low", "mode", "run", "fan"),
    parseRegisterMap(Buffer.from(map), "map.csv"),
    "map.csv",
  );
  devices.show(rowsOf([1, 5, 0, 1])[0]);
  const ask = (functionCode, count) =>
    devices.answer({ device: 1, functionCode, address: 0, count }).answer.toString("hex");
  expect([ask(3, 1), ask(1, 2)]).toEqual(["0051", "02"]);
});
