import { InputError } from "../../core/input-error.ts";
import type { Protocol } from "../driver/driver.ts";
import { loadLink, overLink } from "../driver/over-link.ts";
import { isModbusTcp, MODBUS_OPTIONS, type ModbusSource } from "./options.ts";

/** Modbus TCP on a socket, and RTU on a serial port. */
export const modbus = {
  options: MODBUS_OPTIONS,
  usualOn: ["serial", "tcp"],
  async load(framer) {
    const source: ModbusSource = framer.source;
    if (source.registers === undefined) throw new InputError("modbus needs a register map (registers)");
    const [{ ModbusDecoder }, { readRegisterMap }] = await Promise.all([import("./decoder.ts"), import("./map.ts")]);
    const decoder = new ModbusDecoder(framer, await readRegisterMap(source.registers, isModbusTcp(source)));
    return { ...overLink(framer, decoder, await loadLink(source)), intervalMs: source.pollMs };
  },
} satisfies Protocol;
