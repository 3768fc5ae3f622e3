/** The files that commands name, other than data. */
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { InputError } from "../../core/input-error.ts";
import { readWhole, refuseFolder } from "../../core/whole-file.ts";
import { Monitor } from "../../host/runtime/monitor.ts";

export function loadMonitor(file: string): Monitor {
  try {
    return Monitor.loadSync(readWhole(file));
  } catch (error) {
    throw error instanceof InputError ? new InputError(error.reason, { file }) : error;
  }
}

/** Refuses, before any work is done, an output that cannot be written or that would replace another named file. */
export function checkOutputs(outputs: readonly (string | undefined)[], inputs: readonly (string | undefined)[]): void {
  const named = new Set(inputs.filter((file) => file !== undefined).map(identityOf));
  for (const file of outputs) {
    if (file === undefined) continue;
    if (named.has(identityOf(file))) throw new InputError("this file is already in use by the command", { file });
    named.add(identityOf(file));
    refuseFolder(file);
    accessSync(existsSync(file) ? file : dirname(file), constants.W_OK);
  }
}

/** The same for two paths to one file. */
function identityOf(path: string): string {
  const found = statSync(path, { throwIfNoEntry: false, bigint: true });
  return found ? `${found.dev}:${found.ino}` : resolve(path);
}
