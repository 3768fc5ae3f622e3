import type { Options, Settings } from "../source/options.ts";
import type { Source } from "../source/source.ts";

/** Of every protocol that carries CAN frames. */
export const CAN_OPTIONS = {
  dbc: { type: "path", describe: "DBC file; without one, the common J1939 and NMEA 2000 engine signals" },
  j1939: { type: "flag", describe: "Match the DBC's messages by PGN, whatever its attributes say" },
  address: { type: "whole", range: [0, 253], describe: "Listen only to the controller at this source address" },
  spnMethod: { type: "choice", choices: [1, 2, 3], describe: "An old controller's layout of J1939 fault codes" },
  interface: { type: "text", describe: "Listen to this interface of a log only" },
  allowBusAck: { type: "flag", describe: "Use an adapter that is not known to be silent: it may acknowledge frames" },
} as const satisfies Options;

export type CanSource = Source & Settings<typeof CAN_OPTIONS>;
