/** What the parts of `npm run accuracy` share: reading a public data set as `train` does, and printing Markdown. */

import { auditFleet } from "../../trainer/data/audit/audit.ts";
import type { Fleet } from "../../trainer/data/fleet.ts";
import { readFleet } from "../../trainer/data/lives/read.ts";
import type { DataOptions } from "../../trainer/data/read/options.ts";
import { isMet, type Target, wordsFor } from "./measure.ts";
import { dataPath } from "./shared.ts";

export async function readShared(path: string, options: DataOptions = {}): Promise<Fleet> {
  return auditFleet((await readFleet([dataPath(path)], options)).fleet).fleet;
}

export function heading(...cells: string[]): void {
  row(...cells);
  console.log(`|${"---|".repeat(cells.length)}`);
}

export function row(...cells: (string | number)[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}

/** The settings that `--set` overrides, by stage. */
export const ablation: Record<string, Record<string, number>> = {};

/** The figures that were past their bounds. */
export const breaches: string[] = [];

/** A bound is the figure that has been reached, with a margin for noise. It shows only where it is broken. */
export function figure(value: number, bound?: Target, digits = 1): string {
  const text = value.toFixed(digits);
  if (!bound || isMet(value, bound)) return text;
  const breach = `${text} (should be ${wordsFor(bound)})`;
  breaches.push(breach);
  return breach;
}
