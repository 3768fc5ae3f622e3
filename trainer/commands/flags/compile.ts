import type { Argv } from "yargs";
import { type ArgumentsOf, examples, jsonFlag, outFlag } from "./shared.ts";

const builder = (parser: Argv) =>
  parser
    .positional("rules", { type: "string", demandOption: true, describe: "Rule text: your own, or from inspect" })
    .options({ out: outFlag, json: jsonFlag })
    .example(
      examples({
        "Compile a rule file": "compile pool.rules --out engine.fwm",
      }),
    )
    .epilogue("A rule looks like this:\n  alarm hot: historically[0,4] (coolant > 105) && rpm > 600");

export type CompileArguments = ArgumentsOf<typeof builder>;

export const compileCommand = {
  command: "compile <rules>",
  describe: "Check rules, and turn them into a monitor",
  builder,
};
