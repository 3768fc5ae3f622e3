import type { Argv } from "yargs";
import { type ArgumentsOf, command, monitorFile, text } from "./flags.ts";

const builder = (parser: Argv) =>
  parser
    .positional("monitor", monitorFile)
    .options({
      english: { type: "boolean", describe: "Put each rule into plain English", conflicts: ["json", "draw"] },
      json: { type: "boolean", describe: "Print its sizes, signals and rules as JSON", conflicts: "draw" },
      draw: { ...text, describe: "Draw its trees and automata into this folder" },
      format: { choices: ["svg", "dot"] as const, implies: "draw", describe: "Of drawings", defaultDescription: "svg" },
    })
    .example("$0 inspect engine.fwm --english", "Read what it does")
    .example("$0 inspect engine.fwm > pool.rules", "Get rule text to edit and compile");

export type InspectArguments = ArgumentsOf<typeof builder>;

export const inspectCommand = command({
  command: "inspect <monitor>",
  describe: "Show a monitor as rule text, plain English or drawings",
  builder,
  handler: async (argv) => (await import("./actions/inspect.ts")).runInspect(argv),
});
