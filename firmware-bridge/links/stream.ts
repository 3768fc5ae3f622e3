import { type FileHandle, open } from "node:fs/promises";
import { addAbortSignal } from "node:stream";
import { refuseFolder } from "../../core/whole-file.ts";
import { textChunks } from "../../table/bytes.ts";
import type { Session } from "./link.ts";

const CHUNK_BYTES = 256 * 1024;

/** Into one buffer again and again, which spares a large file most of its page faults. */
async function* readChunks(file: FileHandle, signal: AbortSignal): AsyncGenerator<Buffer> {
  const buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES);
  try {
    for (;;) {
      const { bytesRead } = await file.read(buffer, 0, CHUNK_BYTES, null);
      if (bytesRead === 0 || signal.aborted) return;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await file.close();
  }
}

/** A file, or standard input for "-". Either may be gzipped or UTF-16. */
export function streamSession(path: string, encoding?: string): Session {
  if (path !== "-") refuseFolder(path);
  return async (receiver, signal) => {
    const raw = path === "-" ? addAbortSignal(signal, process.stdin) : readChunks(await open(path), signal);
    receiver.opened();
    try {
      for await (const chunk of textChunks(raw, path === "-" ? "standard input" : path, encoding)) {
        if (signal.aborted) return;
        receiver.data(chunk);
        await receiver.drain();
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  };
}
