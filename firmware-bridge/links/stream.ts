import { type FileHandle, open } from "node:fs/promises";
import { addAbortSignal, pipeline } from "node:stream";
import { InputError } from "../../core/input-error.ts";
import type { Session } from "./link.ts";

const CHUNK_BYTES = 256 * 1024;

/** What a file that is not UTF-8 text may be, by its first bytes in hex. */
const OTHER_FORMS = [
  [/^(fffe|feff)/, "this is UTF-16. Save it as UTF-8"],
  [/^1f8b/, "this is gzipped, so its name must end in .gz"],
  [/^504b0304/, "this is a workbook or a zip file. Save it as CSV"],
] as const;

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

async function openChunks(path: string, signal: AbortSignal): Promise<AsyncIterable<Buffer>> {
  if (path === "-") return addAbortSignal(signal, process.stdin);
  const file = await open(path);
  if (!/\.gz$/i.test(path)) return readChunks(file, signal);
  const gunzip = (await import("node:zlib")).createGunzip({ chunkSize: CHUNK_BYTES });
  // An error reaches the reader through the last stream.
  pipeline(file.createReadStream(), gunzip, () => {});
  return addAbortSignal(signal, gunzip);
}

/** A file, gzipped if its name says so, or standard input for "-". */
export function streamSession(path: string): Session {
  return async (receiver, signal) => {
    const chunks = await openChunks(path, signal);
    receiver.opened();
    let isChecked = path === "-";
    try {
      for await (const chunk of chunks) {
        const form = isChecked ? undefined : OTHER_FORMS.find(([start]) => start.test(chunk.toString("hex", 0, 4)));
        if (form) throw new InputError(form[1], { file: path });
        isChecked = true;
        receiver.data(chunk);
        await receiver.drain();
      }
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code?.startsWith("Z_")) throw new InputError(`cannot be unzipped: ${message}`, { file: path });
      if (code === "EISDIR") throw new InputError("is a folder", { file: path });
      if (code !== "ABORT_ERR") throw error;
    }
  };
}
