/** The engine signals that need no DBC. The same quantity has the same name and unit on both buses. */
import { identifier, PLACEHOLDER_ADDRESS } from "./j1939.ts";
import { ENGINE_DYNAMIC_PGN, ENGINE_RAPID_PGN, isNmea2000 } from "./nmea2000.ts";
import type { Message } from "./signal.ts";

/** All are little-endian. A negative size in bytes is a signed field, and one with no unit is a status word. */
type Row = readonly [name: string, unit: string, firstByte: number, size: number, scale: number, offset?: number];

function message(pgn: number, length: number, rows: readonly Row[]): Message {
  return {
    name: `PGN${pgn}`,
    id: identifier(pgn, PLACEHOLDER_ADDRESS),
    extended: true,
    length,
    family: isNmea2000(pgn) ? "nmea2000" : "j1939",
    signals: rows.map(([name, unit, firstByte, size, scale, offset = 0]) => ({
      name,
      unit: unit || undefined,
      gather: unit ? undefined : "last",
      start: firstByte * 8,
      length: Math.abs(size) * 8,
      bigEndian: false,
      kind: size < 0 ? "signed" : "unsigned",
      scale,
      offset,
    })),
  };
}

export const ENGINE_MESSAGES: readonly Message[] = [
  message(61_444, 8, [
    ["ActualTorque", "%", 2, 1, 1, -125],
    ["EngineSpeed", "rpm", 3, 2, 0.125],
  ]),
  message(61_443, 8, [["LoadAtSpeed", "%", 2, 1, 1]]),
  message(65_262, 8, [
    ["CoolantTemp", "degC", 0, 1, 1, -40],
    ["FuelTemp", "degC", 1, 1, 1, -40],
    ["OilTemp", "degC", 2, 2, 1 / 32, -273],
  ]),
  message(65_263, 8, [["OilPressure", "kPa", 3, 1, 4]]),
  message(65_270, 8, [
    ["BoostPressure", "kPa", 1, 1, 2],
    ["IntakeTemp", "degC", 2, 1, 1, -40],
    ["ExhaustTemp", "degC", 5, 2, 1 / 32, -273],
  ]),
  message(65_266, 8, [["FuelRate", "L/h", 0, 2, 0.05]]),
  message(65_271, 8, [["BatteryVoltage", "V", 4, 2, 0.05]]),
  message(65_253, 8, [["EngineHours", "h", 0, 4, 0.05]]),
  message(65_030, 8, [
    ["LineVoltage", "V", 0, 2, 1],
    ["PhaseVoltage", "V", 2, 2, 1],
    ["LineFrequency", "Hz", 4, 2, 1 / 128],
    ["LineCurrent", "A", 6, 2, 1],
  ]),
  message(ENGINE_RAPID_PGN, 8, [
    ["EngineSpeed", "rpm", 1, 2, 0.25],
    ["BoostPressure", "kPa", 3, 2, 0.1],
    ["Trim", "%", 5, -1, 1],
  ]),
  message(ENGINE_DYNAMIC_PGN, 26, [
    ["OilPressure", "kPa", 1, 2, 0.1],
    ["OilTemp", "degC", 3, 2, 0.1, -273.15],
    ["CoolantTemp", "degC", 5, 2, 0.01, -273.15],
    ["BatteryVoltage", "V", 7, -2, 0.01],
    ["FuelRate", "L/h", 9, -2, 0.1],
    ["EngineHours", "h", 11, 4, 1 / 3600],
    ["CoolantPressure", "kPa", 15, 2, 0.1],
    ["FuelPressure", "kPa", 17, 2, 1],
    ["EngineStatus1", "", 20, 2, 1],
    ["EngineStatus2", "", 22, 2, 1],
    ["LoadAtSpeed", "%", 24, -1, 1],
    ["ActualTorque", "%", 25, -1, 1],
  ]),
];
