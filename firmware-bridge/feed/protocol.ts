/** Which protocol a source speaks, and whether its settings make sense together. */
import { InputError } from "../../core/input-error.ts";
import { timeUnitMs } from "../../core/units.ts";
import type { PROTOCOLS, Source } from "../source/source.ts";

export type Protocol = (typeof PROTOCOLS)[number];

const CAN: readonly Protocol[] = ["slcan", "candump"];

/** A setting that is given to another protocol would be ignored, so it is refused. */
const OWNERS: Partial<Record<keyof Source, readonly Protocol[]>> = {
  checksum: ["lines"],
  timeUnit: ["lines"],
  dateOrder: ["lines"],
  registers: ["modbus"],
  pollMs: ["modbus"],
  timeoutMs: ["modbus"],
  bitrate: ["slcan"],
  adapter: ["slcan"],
  socketcan: ["candump"],
  interface: ["candump"],
  dbc: CAN,
  j1939: CAN,
  address: CAN,
};

const RANGES: Partial<Record<keyof Source, readonly [number, number]>> = {
  baud: [50, 12_000_000],
  periodMs: [0.001, Number.MAX_SAFE_INTEGER],
  silenceMs: [1, Number.MAX_SAFE_INTEGER],
  pollMs: [1, 86_400_000],
  timeoutMs: [1, 60_000],
  address: [0, 253],
};

export function protocolOf(source: Source): Protocol {
  if ([source.serial, source.input, source.socketcan].filter((link) => link !== undefined).length !== 1) {
    throw new InputError("give exactly one of serial, input and socketcan");
  }
  for (const [key, [least, most]] of Object.entries(RANGES)) {
    const value = source[key as keyof Source] as number | undefined;
    if (value !== undefined && !(value >= least && value <= most)) {
      throw new InputError(`${key} must be from ${least} to ${most}, not ${value}`);
    }
  }
  if (source.timeUnit !== undefined && timeUnitMs(source.timeUnit) === undefined) {
    throw new InputError(`timeUnit must be a unit of time, such as s or ms, not "${source.timeUnit}"`);
  }
  const given = Object.entries(OWNERS).filter(([key]) => source[key as keyof Source] !== undefined);
  const [first = "lines", second = first] = given[0]?.[1] ?? [];
  const isSlcanLog = /\.slcan(\.gz)?$/i.test(source.input ?? "");
  const protocol = source.protocol ?? (isSlcanLog ? "slcan" : source.serial === undefined ? second : first);
  for (const [key, owners] of given) {
    if (!owners.includes(protocol)) throw new InputError(`${key} is for ${owners.join(" and ")}, not for ${protocol}`);
  }
  if (protocol === "modbus" && (source.serial === undefined || source.registers === undefined)) {
    throw new InputError("modbus needs a serial port and a register map (registers)");
  }
  return protocol;
}

/** Unlike a port or a pipe, a file cannot be live. */
export function isFile({ input }: Source): boolean {
  return input !== undefined && input !== "-";
}
