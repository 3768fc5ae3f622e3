import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const TRAINER = fileURLToPath(new URL("../../dist/trainer/main.js", import.meta.url));
export const HOST = fileURLToPath(new URL("../../dist/host/main.js", import.meta.url));

const run = (program, args, options) =>
  spawnSync(process.execPath, [program, ...args], { encoding: "utf8", maxBuffer: 1 << 28, ...options });

/** The built programs, run to their end as a user would. */
export const forewarn = (args, options = {}) => run(TRAINER, args, options);
export const forewarnHost = (args, options = {}) => run(HOST, args, options);

/** A folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "forewarn-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
