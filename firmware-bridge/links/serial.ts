import { realpathSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { DEFAULT_BAUD, type Duplex, type Receiver, type Session } from "./link.ts";
import { Port, type PortSettings } from "./port.ts";

/** A USB converter holds bytes back for up to 16 ms. */
const USB_LATENCY_MS = 20;
const BITS_PER_BYTE = 11;
/** A terminal hands over 4 KiB at most. A shorter read means that we are keeping up, and can let bytes pile up. */
const FULL_READ_BYTES = 4000;

/** Whether a sender was already in full flow, in which case the first line may lack its start. */
async function firstBytes(port: Port, path: string, baud = DEFAULT_BAUD): Promise<Buffer> {
  const isConverter = process.platform !== "linux" || realpathSync(path).includes("ttyUSB");
  await sleep((isConverter ? USB_LATENCY_MS : 2) + (4 * BITS_PER_BYTE * 1000) / baud);
  return port.readNow();
}

/** On a busy bus, bytes have come during the wait, and asking to be woken for them would cost more than the read. */
async function nextChunk(port: Port, waitMs: number): Promise<Buffer> {
  if (waitMs === 0) return port.read();
  await sleep(waitMs);
  const chunk = port.readNow();
  return chunk.length > 0 ? chunk : port.read();
}

/** Returns what ended it. */
async function listen(port: Port, first: Buffer, receiver: Receiver, signal: AbortSignal, batchMs: number) {
  let chunk: Buffer | Error = first;
  while (!(chunk instanceof Error)) {
    if (chunk.length > 0 && !signal.aborted) receiver.data(chunk);
    chunk = await nextChunk(port, chunk.length < FULL_READ_BYTES ? batchMs : 0).catch((error: Error) => error);
  }
  return chunk;
}

/** `batchMs` trades that much delay for fewer wake-ups on a busy bus. */
export function serialSession(path: string, settings: PortSettings, batchMs = 0): Session {
  return async (receiver, signal) => {
    const port = await Port.open(path, settings).catch((error: Error) => error);
    if (port instanceof Error) return receiver.lost(port.message);
    let lastBytes: Uint8Array | undefined;
    // A port that fails in these needs no handling of its own: the next read fails too.
    const duplex: Omit<Duplex, "midStream"> = {
      send: (bytes) => void port.write(bytes).catch(() => {}),
      setBaud: (baud) => port.setBaud(baud).catch(() => {}),
      sendOnClose(bytes) {
        lastBytes = bytes;
      },
    };
    const close = () => {
      if (lastBytes) duplex.send(lastBytes);
      lastBytes = undefined;
      return port.close();
    };
    signal.addEventListener("abort", close);
    process.on("exit", close);
    try {
      const first = await firstBytes(port, path, settings.baud).catch((error: Error) => error);
      if (signal.aborted) return;
      if (!(first instanceof Error)) receiver.opened({ ...duplex, midStream: first.length > 0 });
      const failure = first instanceof Error ? first : await listen(port, first, receiver, signal, batchMs);
      if (!signal.aborted) receiver.lost(`${path}: ${failure.message}`);
    } finally {
      signal.removeEventListener("abort", close);
      process.off("exit", close);
      await close();
    }
  };
}
