import type { Argv } from "yargs";
import { type ArgumentsOf, command, monitorFile, withData } from "./flags.ts";

const builder = (parser: Argv) =>
  withData(
    parser.positional("monitor", monitorFile).options({
      json: { type: "boolean", describe: "Print the events that a gateway would, one a line", conflicts: "frames" },
      frames: { type: "boolean", describe: "Print CSV with each frame's verdicts and remaining life" },
    }),
  )
    .example("$0 replay engine.fwm new.csv", "When each unit alarms, and why")
    .example("$0 replay engine.fwm new.csv --frames > verdicts.csv", "For a spreadsheet");

export type ReplayArguments = ArgumentsOf<typeof builder>;

export const replayCommand = command({
  command: "replay <monitor> <data..>",
  describe: "Run a monitor over recorded data",
  builder,
  handler: async (argv) => (await import("./actions/replay.ts")).runReplay(argv),
});
