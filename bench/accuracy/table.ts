/** What the parts of `npm run accuracy` share: reading a public data set as `train` does, and printing Markdown. */

import { auditFleet } from "../../trainer/data/audit/audit.ts";
import type { Fleet } from "../../trainer/data/fleet.ts";
import { readFleet } from "../../trainer/data/lives/read.ts";
import type { DataOptions } from "../../trainer/data/read/options.ts";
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
