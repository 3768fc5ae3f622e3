import type { CommandModule } from "yargs";
import { flagsFor, sourceFromArguments } from "./source-options.ts";

type DecodeArguments = { log: string; dbc?: string; faults?: boolean; signals?: string[] };

export const decodeCommand: CommandModule<object, DecodeArguments> = {
  command: "decode <log>",
  describe: "Print a CAN log's signals as CSV: each reading, or with --period one frame a row, ready for train",
  builder: (parser) =>
    parser
      .positional("log", {
        type: "string",
        demandOption: true,
        describe: "candump, ASC, TRC, CSV, RAW or SLCAN log, or -",
      })
      .nargs("log", 1)
      .options({
        protocol: { choices: ["candump", "slcan"] as const, describe: "candump, unless the name ends in .slcan" },
        signals: { type: "string", array: true, requiresArg: true, describe: "Only these signals" },
        faults: { type: "boolean", describe: "Include J1939 fault codes (DM1); the default when there is no --dbc" },
        ...flagsFor("dbc", "j1939", "address", "interface", "spnMethod", "periodMs", "running", "engine"),
      })
      .example("$0 decode engine.log --dbc engine.dbc", "Every reading, with its quality")
      .example("$0 decode engine.log --period 1s > frames.csv", "Common J1939 signals, as frames"),
  async handler(argv) {
    const { decodeLog } = await import("../inspection/decode-log.ts");
    const source = sourceFromArguments({ ...argv, input: argv.log });
    await decodeLog(source, { faults: argv.faults ?? argv.dbc === undefined, names: argv.signals });
  },
};
