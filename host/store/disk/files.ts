/** Every change to the state folder. Each runs off the main thread, so that no port waits for the disk. */
import * as fs from "node:fs";
import { dirname } from "node:path";
import { closeIdle, keepIdle, takeIdle } from "./idle-files.ts";

let isBlocking = false;

/** Where only files are read, no reading can be lost by waiting, and handing each call to a thread doubles the time. */
export function blockOnWrites(): void {
  isBlocking = true;
}

/** One call of node:fs, in whichever form is in use. Callbacks cost half of what the file handles of node:fs/promises do. */
function diskCall<Inputs extends unknown[], Result>(
  blocking: (...inputs: Inputs) => Result,
  calledBack: CallableFunction,
) {
  return (...inputs: Inputs) =>
    new Promise<Result>((resolve, reject) => {
      if (isBlocking) resolve(blocking(...inputs));
      else calledBack(...inputs, (error: unknown, result: Result) => (error ? reject(error) : resolve(result)));
    });
}

const open = diskCall(fs.openSync, fs.open);
const write = diskCall<[number, Uint8Array, number, number, number], number>(fs.writeSync, fs.write);
const close = diskCall(fs.closeSync, fs.close);
const fdatasync = diskCall(fs.fdatasyncSync, fs.fdatasync);
const fsync = diskCall(fs.fsyncSync, fs.fsync);
const rename = diskCall(fs.renameSync, fs.rename);
const rm = diskCall(fs.rmSync, fs.rm);
const mkdir = diskCall(fs.mkdirSync, fs.mkdir);
export const truncate = diskCall(fs.truncateSync, fs.truncate);

const { O_WRONLY, O_CREAT } = fs.constants;

export function isSystemError(error: unknown): error is NodeJS.ErrnoException {
  return error instanceof Error && "syscall" in error;
}

/**
 * Writes at a known position rather than at the file's end, so that whatever a power cut or a full disk left half
 * written there is overwritten. False if the file should have had a beginning, and is gone.
 */
export async function writeAt(
  path: string,
  position: number,
  bytes: Uint8Array,
  { sync = false, keepOpen = false } = {},
): Promise<boolean> {
  const file = takeIdle(path) ?? (await openAt(path, position));
  if (file === undefined) return false;
  try {
    for (let done = 0; done < bytes.length; ) {
      done += await write(file, bytes, done, bytes.length - done, position + done);
    }
    if (sync) await fdatasync(file);
  } finally {
    // An alarm may be waiting, and closing adds nothing to what is written.
    if (isBlocking || !keepOpen || !keepIdle(path, file)) close(file).catch(() => {});
  }
  return true;
}

async function openAt(path: string, position: number): Promise<number | undefined> {
  try {
    return await open(path, position === 0 ? O_WRONLY | O_CREAT : O_WRONLY);
  } catch (error) {
    if (!isSystemError(error) || error.code !== "ENOENT") throw error;
    if (position > 0) return undefined;
    await makeFolder(dirname(path));
    return open(path, O_WRONLY | O_CREAT);
  }
}

/** Writes a file whole or not at all, even through a power cut. */
export async function replaceFile(path: string, content: string | Uint8Array): Promise<void> {
  const draft = `${path}.part`;
  await remove(draft);
  await writeAt(draft, 0, Buffer.from(content), { sync: true });
  await rename(draft, path);
  closeIdle([path]);
  await syncFolder(dirname(path));
}

/** Makes a new or renamed file's name outlast a power cut. */
export async function syncFolder(path: string): Promise<void> {
  const folder = await open(path, "r");
  await fsync(folder).finally(() => close(folder));
}

export async function makeFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true, mode: 0o700 });
}

export function remove(path: string): Promise<void> {
  closeIdle([path]);
  return rm(path, { force: true });
}

/** A folder that cannot be read holds nothing. The inventory knows what it should have held. */
export function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch {
    return [];
  }
}
