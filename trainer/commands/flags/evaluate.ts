import type { Argv } from "yargs";
import {
  type ArgumentsOf,
  examples,
  jsonFlag,
  METHOD_FLAGS,
  number,
  reportFlag,
  text,
  withLearning,
} from "./shared.ts";

const builder = (parser: Argv) =>
  withLearning(
    parser.options({
      monitor: {
        ...text,
        describe: "Test this monitor",
        conflicts: ["folds", "test-after", ...Object.keys(METHOD_FLAGS)],
      },
      folds: { ...number, describe: "Or test training: learn this many times, each without the units it is tested on" },
      "test-after": {
        ...text,
        describe: "Or backtest: learn from what came before this date, and test on the rest",
        conflicts: "folds",
      },
      "cut-start": { ...number, describe: "Cut this share off the start of each test life, as if fitted in mid-life" },
      report: reportFlag,
      json: jsonFlag,
    }),
  ).example(
    examples({
      "What training gives on unseen units": "evaluate fleet.csv --folds 5 --lead 30",
      "What it would have given since March": "evaluate plant.csv --test-after 2024-03-01 --lead 48h",
      "How a monitor does on new data": "evaluate new.csv --monitor engine.fwm --report report.html",
    }),
  );

export type EvaluateArguments = ArgumentsOf<typeof builder>;

export const evaluateCommand = {
  command: "evaluate <data..>",
  describe: "Measure the warnings, beside a tuned threshold and a fixed service interval",
  builder,
};
