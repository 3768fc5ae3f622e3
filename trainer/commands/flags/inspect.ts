import type { Argv } from "yargs";
import { type ArgumentsOf, examples, monitorFile } from "./shared.ts";

const builder = (parser: Argv) =>
  parser
    .positional("monitor", monitorFile)
    .options({
      english: { type: "boolean", describe: "Put each rule into plain English", conflicts: ["json", "svg", "dot"] },
      json: { type: "boolean", describe: "Print its sizes, signals and rules as JSON", conflicts: ["svg", "dot"] },
      svg: { type: "boolean", describe: "Draw its trees and automata", conflicts: "dot" },
      dot: { type: "boolean", describe: "Print that drawing in Graphviz's language" },
    })
    .example(
      examples({
        "Read what it does": "inspect engine.fwm --english",
        "Get rule text to edit and compile": "inspect engine.fwm > pool.rules",
        "See its trees": "inspect engine.fwm --svg > trees.svg",
      }),
    );

export type InspectArguments = ArgumentsOf<typeof builder>;

export const inspectCommand = {
  command: "inspect <monitor>",
  describe: "Show a monitor as rule text, plain English or drawings",
  builder,
};
