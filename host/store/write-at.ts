import { closeSync, constants, fdatasyncSync, openSync, writeSync } from "node:fs";

/**
 * Writes at a known position rather than at the file's end, so that whatever a power cut or a full disk
 * left half written there is overwritten.
 */
export function writeAt(path: string, position: number, bytes: Uint8Array, { sync = false } = {}): void {
  const file = openSync(path, constants.O_WRONLY | constants.O_CREAT);
  try {
    for (let done = 0; done < bytes.length; ) {
      done += writeSync(file, bytes, done, bytes.length - done, position + done);
    }
    if (sync) fdatasyncSync(file);
  } finally {
    closeSync(file);
  }
}
