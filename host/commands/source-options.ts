/** The flags that describe a source, for every command that reads one. */
import type { InferredOptionTypes } from "yargs";
import { InputError } from "../../core/input-error.ts";
import { parseDuration } from "../../core/units.ts";
import {
  ADAPTERS,
  CLOCKS,
  type Mapping,
  PARITIES,
  PROTOCOLS,
  type Source,
} from "../../firmware-bridge/source/source.ts";

const LINK = "Source:";
const FRAMES = "Frames:";
const CAN = "CAN:";
const MODBUS = "Modbus:";
export const text = { type: "string", requiresArg: true } as const;
const number = { type: "number", requiresArg: true } as const;

/** Those that say where readings come from, and not how they become frames. */
export const linkOptions = {
  serial: { ...text, group: LINK, describe: "Serial port" },
  input: { ...text, group: LINK, describe: "File, or - for standard input" },
  socketcan: { ...text, group: LINK, describe: "SocketCAN interface, read through candump" },
  protocol: { choices: PROTOCOLS, group: LINK, describe: "lines by default; candump also reads Vector ASC" },
  baud: { ...number, group: LINK, describe: "115200 by default" },
  parity: { choices: PARITIES, group: LINK, describe: "none by default" },
  "stop-bits": { ...number, choices: [1, 2] as const, group: LINK, describe: "1 by default" },
  checksum: { type: "boolean", group: LINK, describe: "Require a checksum of every line from the start" },
  silence: { ...text, group: LINK, describe: "Time without a reading after which the source is lost" },
  engine: { ...text, group: FRAMES, describe: "The engine's name, where the data gives none" },
  dbc: { ...text, group: CAN, describe: "DBC file; without one, the common J1939 and NMEA 2000 engine signals" },
  j1939: { type: "boolean", group: CAN, describe: "Match the DBC's messages by PGN, whatever its attributes say" },
  address: { ...number, group: CAN, describe: "Listen to this source address only" },
  interface: { ...text, group: CAN, describe: "Listen to this interface of a log only" },
  bitrate: { ...number, group: CAN, describe: "Bit rate of the bus behind an SLCAN adapter; 250000 by default" },
  adapter: { choices: ADAPTERS, group: CAN, describe: "SLCAN dialect; lawicel by default" },
  registers: { ...text, group: MODBUS, describe: "Register map (CSV)" },
  poll: { ...text, group: MODBUS, describe: "Time between polls; the period by default, and at most 1s" },
  timeout: { ...text, group: MODBUS, describe: "Time that a device has to answer; 500ms by default" },
} as const;

export const sourceOptions = {
  ...linkOptions,
  period: { ...text, group: FRAMES, describe: "Gather readings into one frame a period, such as 1s" },
  clock: { choices: CLOCKS, group: FRAMES, describe: "What times the periods: arrival on a port, data in a file" },
  running: { ...text, group: FRAMES, describe: 'Make frames only while this holds, such as "EngineSpeed > 400"' },
  map: { ...text, array: true, nargs: 1, group: FRAMES, describe: "SIGNAL=NAME takes a signal from another name" },
  "time-unit": { ...text, group: FRAMES, describe: "The unit of a time column of plain numbers, such as s" },
  "date-order": { choices: ["dmy", "mdy"], group: FRAMES, describe: "Whether 01/02/2024 has the day or month first" },
} as const;

export type SourceArguments = InferredOptionTypes<typeof sourceOptions>;

function mappings(pairs: readonly string[]): Record<string, Mapping> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, signal, from] = /^([^=]+)=(.+)$/.exec(pair) ?? [];
      if (!signal) throw new InputError(`--map takes SIGNAL=NAME, not "${pair}"`);
      return [signal.trim(), { from: from.trim() }];
    }),
  );
}

/** Holds only the settings that were given, so it can be laid over those of a config file. */
export function sourceFromArguments(argv: Partial<SourceArguments>): Source {
  const given = Object.keys(sourceOptions).map((flag) => [flag, argv[flag as keyof SourceArguments]] as const);
  const camelCase = (flag: string) => flag.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
  const { period, silence, poll, timeout, map, ...plain }: Partial<SourceArguments> = Object.fromEntries(
    given.map(([flag, value]) => [camelCase(flag), value]),
  );
  const duration = (value: string | undefined, flag: string) =>
    value === undefined ? undefined : parseDuration(value, flag);
  const settings = {
    ...plain,
    periodMs: duration(period, "--period"),
    silenceMs: duration(silence, "--silence"),
    pollMs: duration(poll, "--poll"),
    timeoutMs: duration(timeout, "--timeout"),
    signals: map && mappings(map),
  };
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
}
