import { writeWhole } from "../../core/whole-file.ts";
import { Monitor } from "../../host/runtime/monitor.ts";
import { compile } from "../compiler/compile.ts";
import { describeWritten, factsOf } from "./facts.ts";
import { checkOutputs } from "./files.ts";
import type { CompileArguments } from "./flags/compile.ts";
import { readRules } from "./rules.ts";
import { printJson, tell, warn } from "./terminal.ts";

export async function runCompile({ rules, out, json }: CompileArguments): Promise<void> {
  checkOutputs([out], [rules]);
  const { pool, warnings } = await readRules(rules);
  const bytes = compile(pool);
  const facts = factsOf(Monitor.loadSync(bytes), pool);
  writeWhole(out, bytes);
  warn(warnings);
  if (json) printJson({ out, ...facts, warnings });
  else tell([describeWritten(out, facts)]);
}
