import type { Argv } from "yargs";
import { type ArgumentsOf, examples, monitorFile, withData } from "./shared.ts";

const builder = (parser: Argv) =>
  withData(
    parser.positional("monitor", monitorFile).options({
      json: { type: "boolean", describe: "Print the events that a gateway would, one a line", conflicts: "frames" },
      frames: { type: "boolean", describe: "Print CSV with each frame's verdicts and remaining life" },
    }),
  ).example(
    examples({
      "When each unit alarms, and why": "replay engine.fwm new.csv",
      "For a spreadsheet": "replay engine.fwm new.csv --frames > verdicts.csv",
    }),
  );

export type ReplayArguments = ArgumentsOf<typeof builder>;

export const replayCommand = {
  command: "replay <monitor> <data..>",
  describe: "Run a monitor over recorded data",
  builder,
};
