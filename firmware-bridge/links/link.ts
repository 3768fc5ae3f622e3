/** A port, while it is open. */
export interface Connection {
  send(bytes: Uint8Array): void;
  readonly midStream: boolean;
  /** Aborts when the port closes. */
  readonly signal: AbortSignal;
}

/** What a link tells the feed. An error thrown by `data` ends the link, and is thrown by its `run`. */
export interface Receiver {
  /** `send` is for ports. `midStream` says that bytes were already flowing. */
  opened(send?: Connection["send"], midStream?: boolean): void;
  /** The chunk is valid during the call only. */
  data(chunk: Buffer): void;
  lost(reason: string): void;
  problem(message: string): void;
  drain(): Promise<void> | undefined;
}

/** One use of a source, from opening it until it ends, is lost or `signal` aborts. */
export type Session = (receiver: Receiver, signal: AbortSignal) => Promise<void>;

/** False if it was cut short. */
export function pause(durationMs: number, signal: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const finish = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", finish);
      resolve(!signal.aborted);
    };
    const timer = setTimeout(finish, signal.aborted ? 0 : Math.max(durationMs, 0));
    signal.addEventListener("abort", finish);
  });
}

/**
 * A timer for judging that nothing came. Timers run before waiting bytes are read, so with a plain one a slow disk
 * that held the process up would pass for a silent sender. `judge` gets the time up to which all is read, and may
 * still be called just after the timer is cleared.
 */
export function afterReads(judge: (readToMs: number) => void, waitMs: number): NodeJS.Timeout {
  return setTimeout(() => setImmediate(judge, performance.now()), waitMs);
}
