/** Drivers for the protocols that are a stream of bytes. */
import type { Framer } from "../frames/framer.ts";
import type { Connection, Receiver, Session } from "../links/link.ts";
import type { Source, Wanted } from "../source/source.ts";
import type { Driver } from "./driver.ts";

/** Reads bytes, and hands rows or readings to its framer's engines. */
export interface Decoder {
  push(chunk: Buffer): void;
  /** The wanted signals have changed. Throws before changing anything if it cannot give them. */
  plan(wanted: Wanted): void;
  /** A port has opened. A rejection ends the feed. */
  connect?(connection: Connection): Promise<void>;
  /** The link is gone, perhaps in mid-frame. */
  interrupt?(): void;
  /** A file or pipe is complete. */
  end?(): void;
  /** What was seen, to explain why no reading came of it. */
  explain?(): string | undefined;
}

/** The source's file, socket or serial port. On a port, `batchMs` trades that much delay for fewer wake-ups. */
export async function loadLink(source: Source, batchMs?: number): Promise<Session> {
  const { input, tcp, serial } = source;
  if (input !== undefined) return (await import("../links/stream.ts")).streamSession(input, source.encoding);
  if (tcp !== undefined) return (await import("../links/tcp.ts")).tcpSession(tcp);
  return (await import("../links/serial.ts")).serialSession(serial as string, source, batchMs);
}

export function overLink(framer: Framer, decoder: Decoder, link: Session): Driver {
  const push = (chunk: Buffer) => decoder.push(chunk);
  return {
    plan: (wanted) => decoder.plan(wanted),
    explain: () => decoder.explain?.(),
    async session(watch, signal) {
      const suspect = watch.suspect.bind(watch);
      const receiver: Receiver = {
        opened(duplex) {
          if (duplex) decoder.connect?.({ ...duplex, signal, suspect }).catch((error) => watch.fail(error));
          watch.opened();
        },
        data: (chunk) => watch.arrived(chunk, push),
        lost: (reason) => watch.lost(reason),
        drain: () => framer.listener.drain?.(),
      };
      await link(receiver, signal);
      if (framer.live) decoder.interrupt?.();
      else if (!signal.aborted) decoder.end?.();
    },
  };
}
