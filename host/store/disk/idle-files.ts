/** Files that stay open between writes. Where those are many, opening and closing would be most of the work. */
import { close, existsSync, readFileSync } from "node:fs";

const LIMITS = "/proc/self/limits";
/** The least that any system allows a process. */
const USUAL_FILE_LIMIT = 256;

/** Descriptors by path. One that is being written through is not among them. */
const idle = new Map<string, number>();
let maxIdle: number | undefined;

/** Half of what the process may have, so that ports and sockets are never short. */
function affordableFiles(): number {
  const limit = existsSync(LIMITS) && /open files +(\d+)/.exec(readFileSync(LIMITS, "latin1"))?.[1];
  return Number(limit || USUAL_FILE_LIMIT) / 2;
}

/** False if there is no room for it. */
export function keepIdle(path: string, file: number): boolean {
  maxIdle ??= affordableFiles();
  const hasRoom = idle.size < maxIdle && !idle.has(path);
  if (hasRoom) idle.set(path, file);
  return hasRoom;
}

/** Undefined if the file is not open. */
export function takeIdle(path: string): number | undefined {
  const file = idle.get(path);
  idle.delete(path);
  return file;
}

export function closeIdle(paths: Iterable<string> = idle.keys()): void {
  for (const path of paths) {
    const file = takeIdle(path);
    if (file !== undefined) close(file, () => {});
  }
}
