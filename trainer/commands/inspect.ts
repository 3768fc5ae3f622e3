import { InputError } from "../../core/input-error.ts";
import type { Pool } from "../logic/syntax/syntax.ts";
import { loadMonitor } from "./files.ts";
import type { InspectArguments } from "./flags/inspect.ts";
import { printJson, stream, tell } from "./terminal.ts";

export async function runInspect({ monitor: file, json, english, svg, dot }: InspectArguments): Promise<void> {
  const monitor = loadMonitor(file);
  const { text } = monitor.description;
  if (!(json || english || svg || dot)) return stream([text]);
  const pool = (await import("../logic/syntax/parse.ts")).parsePool(text, file);
  if (json) printJson((await import("./facts.ts")).factsOf(monitor, pool));
  else if (english) tell([(await import("../logic/rendering/english.ts")).poolInEnglish(pool).trimEnd()]);
  else await stream(await draw(pool, svg ? "svg" : "dot", file));
}

async function draw(pool: Pool, format: "svg" | "dot", file: string): Promise<string[]> {
  const { drawingsOf, poolDot, svgOf } = await import("../logic/rendering/drawings.ts");
  if (drawingsOf(pool).length === 0) throw new InputError("this monitor has no tree or automaton to draw", { file });
  return format === "svg" ? svgOf([poolDot(pool)]) : [poolDot(pool)];
}
