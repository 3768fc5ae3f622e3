/** A TCP connection to a serial device server or a Modbus TCP device. */
import { connect } from "node:net";
import { InputError } from "../../core/input-error.ts";
import type { Session } from "./link.ts";

const CONNECT_MS = 5000;
/** The kernel then asks whether the other end is still there, which one that lost its power never tells. */
const KEEP_ALIVE_MS = 5000;
/** Bytes that come this soon may be the rest of a line that was under way. */
const MID_STREAM_MS = 100;

/** "plc:502" or "[fd00::1]:502" */
export function parseAddress(address: string): { host: string; port: number } {
  const [, bracketed, plain, port] = /^(?:\[([\da-f:.%\w]+)\]|([\w.-]+)):(\d{1,5})$/i.exec(address) ?? [];
  if (Number(port) >= 1 && Number(port) <= 0xffff) return { host: bracketed ?? plain, port: Number(port) };
  throw new InputError(`tcp must be HOST:PORT, such as 192.168.1.20:502, not "${address}"`);
}

export function tcpSession(address: string): Session {
  const target = parseAddress(address);
  return async (receiver, signal) => {
    const socket = connect({ ...target, noDelay: true, keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MS });
    let lastBytes: Uint8Array | undefined;
    let isOpen = false;
    const open = (midStream: boolean) => {
      if (isOpen) return;
      isOpen = true;
      clearTimeout(timer);
      receiver.opened({
        midStream,
        send: (bytes) => socket.writable && socket.write(bytes),
        sendOnClose(bytes) {
          lastBytes = bytes;
        },
      });
    };
    const close = () => {
      if (lastBytes && socket.writable) socket.write(lastBytes);
      socket.destroy();
    };
    let timer = setTimeout(() => socket.destroy(new Error("no answer")), CONNECT_MS);
    socket.once("connect", () => {
      clearTimeout(timer);
      timer = setTimeout(open, MID_STREAM_MS, false);
    });
    signal.addEventListener("abort", close);
    try {
      // Only an error of the socket is a lost link. One of the receiver is thrown.
      const chunks = socket[Symbol.asyncIterator]();
      for (;;) {
        const next = await chunks.next().catch((error: NodeJS.ErrnoException) => error);
        if (signal.aborted) return;
        if (next instanceof Error) return receiver.lost(`${address}: ${next.code ?? next.message}`);
        if (next.done) return receiver.lost(`${address}: the other end closed the connection`);
        open(true);
        receiver.data(next.value);
      }
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", close);
      close();
    }
  };
}
