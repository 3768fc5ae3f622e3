import { type Options, PORT_OPTIONS, type Settings } from "../source/options.ts";
import type { Source } from "../source/source.ts";

export const MODBUS_OPTIONS = {
  ...PORT_OPTIONS,
  registers: { type: "path", describe: "Register map (CSV)" },
  rtu: { type: "flag", describe: "With --tcp, send RTU frames, as to a serial device server" },
  pollMs: {
    type: "duration",
    range: [1, 86_400_000],
    describe: "Time between polls; the period by default, and at most 1s",
  },
  timeoutMs: { type: "duration", range: [1, 60_000], describe: "Time that a device has to answer; 500ms by default" },
} as const satisfies Options;

export type ModbusSource = Source & Settings<typeof MODBUS_OPTIONS>;

export const isModbusTcp = ({ tcp, rtu }: Pick<ModbusSource, "tcp" | "rtu">) => tcp !== undefined && !rtu;
