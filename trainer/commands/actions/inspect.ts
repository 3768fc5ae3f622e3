import { parsePool } from "../../logic/parse.ts";
import type { InspectArguments } from "../inspect.ts";
import { factsOf } from "./facts.ts";
import { loadMonitor } from "./files.ts";
import { printJson, stream } from "./terminal.ts";

export async function runInspect(argv: InspectArguments): Promise<void> {
  const monitor = loadMonitor(argv.monitor);
  const { text } = monitor.description;
  if (!argv.json) return stream([text]);
  printJson(factsOf(monitor, parsePool(text, argv.monitor)));
}
