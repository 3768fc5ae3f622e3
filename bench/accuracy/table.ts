/** What the parts of `npm run accuracy` share: reading a public data set as `train` does, and printing Markdown. */
import type { Fleet } from "../../trainer/data/fleet.ts";
import type { DataOptions } from "../../trainer/data/options.ts";
import { readFleet } from "../../trainer/data/read.ts";
import { auditFleet } from "../../trainer/mining/audit.ts";
import { judge, type Target } from "../measure.ts";
import { sharedPath } from "../shared.ts";

export async function readShared(path: string, options: DataOptions = {}): Promise<Fleet> {
  return auditFleet((await readFleet([sharedPath(`data/${path}`)], options)).fleet).fleet;
}

export function heading(...cells: string[]): void {
  row(...cells);
  console.log(`|${"---|".repeat(cells.length)}`);
}

export function row(...cells: (string | number)[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}

/** A figure, and whether it meets its target. */
export function figure(value: number, target?: Target, digits = 1): string {
  return `${value.toFixed(digits)}${target ? judge(value, target).replace("  ", " ") : ""}`;
}
