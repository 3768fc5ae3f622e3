import {
  closeSync,
  fsyncSync,
  lstatSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { InputError } from "./input-error.ts";

type Piece = string | Uint8Array;

/** Node's own error for reading a folder does not say which. */
export function refuseFolder(file: string): void {
  if (statSync(file || ".", { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError("this is a folder; name a file", { file });
  }
}

/** A file that the user has named. */
export function readWhole(file: string): Buffer {
  refuseFolder(file);
  return readFileSync(file);
}

/** Writes a file whole or not at all, even through a power cut. `content` may come in pieces. */
export function writeWhole(path: string, content: Piece | Iterable<Piece>, mode = 0o666): void {
  const pieces = typeof content === "string" || content instanceof Uint8Array ? [content] : content;
  // Renaming over /dev/stdout or a link would replace it, where the user meant to write through it.
  const inPlace = lstatSync(path, { throwIfNoEntry: false })?.isFile() === false;
  const draft = inPlace ? path : `${path}.${process.pid}.part`;
  try {
    const file = openSync(draft, "w", mode);
    try {
      for (const piece of pieces) writeFileSync(file, piece);
      if (inPlace) return;
      fsyncSync(file);
    } finally {
      closeSync(file);
    }
    renameSync(draft, path);
  } catch (error) {
    if (!inPlace) rmSync(draft, { force: true });
    const failure = error as NodeJS.ErrnoException;
    if (failure.path === draft) failure.path = path;
    throw failure;
  }
  try {
    syncFolder(dirname(path));
  } catch {
    // The file is in place, so the caller must not take it for unwritten. Some network shares cannot sync a folder.
  }
}

/** Makes a new or renamed file's name outlast a power cut. Windows has no such call. */
export function syncFolder(path: string): void {
  if (process.platform === "win32") return;
  const folder = openSync(path, "r");
  try {
    fsyncSync(folder);
  } finally {
    closeSync(folder);
  }
}
