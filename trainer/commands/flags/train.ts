import type { Argv } from "yargs";
import { type ArgumentsOf, examples, jsonFlag, outFlag, reportFlag, withLearning } from "./shared.ts";

const builder = (parser: Argv) =>
  withLearning(parser.options({ out: outFlag, report: reportFlag, json: jsonFlag })).example(
    examples({
      "Learn what is normal from a healthy history": "train healthy.csv --out engine.fwm",
      "The columns unit and failed need no flag": "train fleet.csv --lead 30 --out engine.fwm",
      "Failures are in a maintenance log":
        "train export.xlsx --unit Pump --time Date --failures log.csv --lead 48h -o pump.fwm",
      "Extend a monitor": "train new.csv --from engine.fwm --out next.fwm --report next.html",
    }),
  );

export type TrainArguments = ArgumentsOf<typeof builder>;

export const trainCommand = {
  command: "train <data..>",
  describe: "Learn a monitor from histories, with or without failures",
  builder,
};
