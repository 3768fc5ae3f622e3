/** Asks devices for registers, one request at a time. */
import { afterReads, type Connection } from "../links/link.ts";
import type { Reply, Request } from "./pdu.ts";

/** The longest wait before a silent device is tried again, in timeouts. */
export const MAX_WAIT = 10;

/** `missed` if the device let the time pass; `unsure` if it was not asked, or its reply was spoilt. */
export type Answer = Reply["answer"] | "missed" | "unsure";

/** Short requests, of which a device that is there answers at least one. */
export type Probes = (device: number) => readonly Request[];

export abstract class Master {
  protected waiting: { readonly request: Request; readonly settle: (reply: Reply) => void } | undefined;

  constructor(
    protected readonly timeoutMs: number,
    protected readonly drop: (reason: string) => void,
  ) {}

  abstract push(chunk: Buffer): void;

  abstract ask(request: Request, connection: Connection): Promise<Answer>;

  /** A poll is over, and the line is free. */
  async idle(_connection: Connection, _probesOf: Probes): Promise<void> {}

  /** A silent device is tried ever more rarely, so that the others keep their pace. */
  protected retryAt(misses: number): number {
    return performance.now() + Math.min(2 * misses, MAX_WAIT) * this.timeoutMs;
  }

  /** Resolves once `waiting` is settled; to undefined if the time passes, or the connection closes. */
  protected awaitReply(request: Request, { signal }: Connection, transitMs = 0): Promise<Reply | undefined> {
    return new Promise((resolve) => {
      const waiting = {
        request,
        settle: (reply?: Reply) => {
          clearTimeout(timer);
          signal.removeEventListener("abort", giveUp);
          if (this.waiting === waiting) this.waiting = undefined;
          resolve(reply);
        },
      };
      const giveUp = () => waiting.settle();
      const timer = afterReads(giveUp, this.timeoutMs + transitMs);
      signal.addEventListener("abort", giveUp);
      this.waiting = waiting;
    });
  }
}
