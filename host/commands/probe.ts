import type { CommandModule } from "yargs";
import { parseDuration } from "../../core/units.ts";
import { SOURCE_OPTIONS } from "../../firmware-bridge/feed/protocols.ts";
import { flagsFor, sourceFromArguments } from "./source-options.ts";

/** A probe shows readings, and makes no frames. */
const MAKE_FRAMES = ["periodMs", "clock", "running"];

export const probeCommand: CommandModule<object, { for?: string }> = {
  command: "probe",
  describe: "List the serial ports, or show what a source sends: each signal's value and rate",
  builder: (parser) =>
    parser
      .options(flagsFor(...Object.keys(SOURCE_OPTIONS).filter((key) => !MAKE_FRAMES.includes(key))))
      .option("for", { type: "string", describe: "How long to listen; 5s in a pipe, and until Ctrl-C on a terminal" })
      .example("$0 probe", "List the serial ports")
      .example("$0 probe --serial /dev/ttyACM0 --protocol slcan", "Show the engine signals on a J1939 bus"),
  async handler(argv) {
    const { probePorts, probeSource } = await import("../inspection/probe-source.ts");
    const source = sourceFromArguments(argv);
    const durationMs = argv.for === undefined ? undefined : parseDuration(argv.for, "--for");
    await (Object.keys(source).length === 0 ? probePorts() : probeSource(source, durationMs));
  },
};
