import { open } from "node:fs/promises";
import { addAbortSignal, pipeline, type Readable } from "node:stream";
import { InputError } from "../input-error.ts";
import type { Session } from "./link.ts";

const CHUNK_BYTES = 256 * 1024;

async function openStream(path: string): Promise<Readable> {
  if (path === "-") return process.stdin;
  const file = (await open(path)).createReadStream({ highWaterMark: CHUNK_BYTES });
  if (!/\.gz$/i.test(path)) return file;
  const { createGunzip } = await import("node:zlib");
  // An error reaches the reader through the last stream.
  return pipeline(file, createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
}

/** A file, gzipped if its name says so, or standard input for "-". */
export function streamSession(path: string): Session {
  return async (receiver, signal) => {
    const stream = addAbortSignal(signal, await openStream(path));
    receiver.opened();
    try {
      for await (const chunk of stream) {
        receiver.data(chunk);
        await receiver.drain();
      }
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code?.startsWith("Z_")) throw new InputError(`cannot be unzipped: ${message}`, { file: path });
      if (code !== "ABORT_ERR") throw error;
    }
  };
}
