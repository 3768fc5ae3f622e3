export const DEFAULT_BAUD = 115_200;

/** A link that goes both ways, while it is open. */
export interface Duplex {
  send(bytes: Uint8Array): void;
  /** These are the last bytes that go out, however the port comes to be closed. */
  sendOnClose?(bytes: Uint8Array): void;
  setBaud?(baud: number): Promise<void>;
  /** Whether bytes were already flowing when it opened. */
  readonly midStream: boolean;
}

/** A port, as a protocol uses it. */
export interface Connection extends Duplex {
  /** Aborts when the port closes. */
  readonly signal: AbortSignal;
  /** If no reading comes, this is why. Undefined takes it back. If it `isCertain`, the link is down at once. */
  suspect(reason: string | undefined, isCertain?: boolean): void;
}

/** What a link tells. An error thrown by `data` ends the session, and is thrown by it. */
export interface Receiver {
  opened(duplex?: Duplex): void;
  /** The chunk is valid during the call only. */
  data(chunk: Buffer): void;
  lost(reason: string): void;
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
