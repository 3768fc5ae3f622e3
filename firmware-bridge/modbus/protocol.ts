import type { Protocol } from "../driver/driver.ts";
import { loadLink, overLink } from "../driver/over-link.ts";
import { MODBUS_OPTIONS, type ModbusSource } from "./options.ts";

/** Modbus TCP on a socket, and RTU on a serial port. */
export const modbus = {
  options: MODBUS_OPTIONS,
  usualOn: ["serial", "tcp"],
  async load(framer) {
    const source: ModbusSource = framer.source;
    const [{ ModbusDecoder }, link] = await Promise.all([import("./decoder.ts"), loadLink(source)]);
    return { ...overLink(framer, new ModbusDecoder(framer), link), intervalMs: source.pollMs };
  },
} satisfies Protocol;
