import type { Argv } from "yargs";
import { WIRE_FAULTS } from "../../../firmware-bridge/playback/faults.ts";
import { flagsFor } from "../../../host/commands/source-options.ts";
import { withDataOptions } from "./data.ts";
import { type ArgumentsOf, examples, number, text } from "./shared.ts";

/** The settings of a source that also say how to play one. */
export const LINK_SETTINGS = [
  "protocol",
  "serial",
  "tcp",
  "rtu",
  "mqtt",
  "baud",
  "parity",
  "stopBits",
  "dbc",
  "j1939",
  "registers",
];

const FLEET = "A made-up fleet:";
const OUTPUT = "Output:";
const FAULTS = "Faults:";

function builder(parser: Argv) {
  const flags = parser
    .positional("data", { type: "string", array: true, describe: "Files to play; a made-up fleet if there are none" })
    .options({
      units: { ...number, group: FLEET, describe: "How many engines; 60 by default" },
      "life-frames": { ...number, group: FLEET, describe: "Mean frames to wear out; 200 by default" },
      healthy: { type: "boolean", group: FLEET, describe: "No wear and no failures: a history of what is normal" },
      survivors: { ...number, group: FLEET, describe: "Share of engines that do not fail; 0 by default" },
      seizures: { ...number, group: FLEET, describe: "Share of failures caused by events; 0.2 by default" },
      missing: { ...number, group: FLEET, describe: "Share of readings that are missing; 0 by default" },
      signals: { ...number, group: FLEET, describe: "How many signals; 13 by default" },
      seed: { ...number, default: 1, group: FLEET, describe: "The same seed gives the same fleet and faults" },
      out: { ...text, group: OUTPUT, describe: "File to write; standard output by default" },
      ...(flagsFor(...LINK_SETTINGS) as Record<never, never>),
      only: { ...text, array: true, group: OUTPUT, describe: "Only these units" },
      interval: { ...text, group: OUTPUT, describe: "Time from row to row; the period, or 1s on CAN, by default" },
      json: { type: "boolean", group: OUTPUT, describe: "Send lines as JSON objects" },
      checksum: { type: "boolean", group: OUTPUT, describe: "End each line with a checksum" },
      nmea2000: { type: "boolean", group: OUTPUT, describe: "With no DBC, send NMEA 2000 and not J1939" },
      describe: { ...text, group: OUTPUT, describe: "Make up a DBC or register map, write it here, and use it" },
      fault: { choices: WIRE_FAULTS, array: true, group: FAULTS, describe: "What goes wrong on the wire" },
      "fault-rate": { ...number, default: 0.02, group: FAULTS, describe: "Share of lines or frames that suffer" },
      dead: { ...text, array: true, group: FAULTS, describe: "SIGNAL@FRAME: no reading from that frame of each life" },
      drift: { ...text, array: true, group: FAULTS, describe: "SIGNAL=AMOUNT@FRAME: the reading moves by that much" },
    })
    .example(
      examples({
        "Write a made-up fleet": "simulate --out fleet.csv",
        "Play one engine as lines": "simulate fleet.csv --only 1 --serial /dev/ttyUSB0",
        "Play a fleet as J1939": "simulate --serial /dev/ttyUSB0 --protocol slcan --describe fleet.dbc",
      }),
    );
  return withDataOptions(flags);
}

export type SimulateArguments = ArgumentsOf<typeof builder>;

export const simulateCommand = {
  command: "simulate [data..]",
  describe: "Make up a fleet, or play data onto a port in any protocol",
  builder,
};
