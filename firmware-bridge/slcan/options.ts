import type { CanSource } from "../can/options.ts";
import type { Options, Settings } from "../source/options.ts";

export const ADAPTER_OPTIONS = {
  bitrate: { type: "whole", describe: "Bit rate of the bus behind an SLCAN adapter; 250000 by default" },
  adapter: {
    type: "choice",
    choices: ["lawicel", "canable"],
    describe: "With --allow-bus-ack, the dialect of an adapter that does not name itself; lawicel by default",
  },
} as const satisfies Options;

export type SlcanSource = CanSource & Settings<typeof ADAPTER_OPTIONS>;
