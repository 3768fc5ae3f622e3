import type { CommandModule } from "yargs";
import { configFrom, type RunArguments, runOptions } from "./options.ts";

export const checkCommand: CommandModule<object, RunArguments> = {
  command: "check",
  describe: "Test the config, the monitor and the signal mapping, without starting",
  builder: (parser) => parser.options(runOptions).example("$0 check --config gateway.json", ""),
  async handler(argv) {
    const { checkConfig } = await import("../service/check.ts");
    console.log((await checkConfig(await configFrom(argv))).join("\n"));
  },
};
