/** Text for people goes to standard error. If nobody reads it, it is dropped rather than piled up. */
export function log(message: string): void {
  if (!process.stderr.writableNeedDrain) process.stderr.write(`forewarn-host: ${printable(message)}\n`);
}

/** Names come off the wire, and must not drive a terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, "?");
}

/** A disk that is nearly full takes one write and refuses the next; that is one fault, and not many. */
const RECOVERY_MS = 60_000;

/** What is wrong with the gateway itself. None of it stops the monitoring. */
export class Faults {
  readonly #lasting = new Map<string, { reason: string; atMs: number }>();

  /** `announce` hears of each fault once, when it begins. */
  constructor(private readonly announce: (reason: string) => void) {}

  get reasons(): string[] {
    return [...this.#lasting.values()].map(({ reason }) => reason);
  }

  /** Runs a write to the state folder. A system error is a fault that lasts until such writes work again. */
  attempt(what: string, write: () => void): boolean {
    const lasting = this.#lasting.get(what);
    try {
      write();
    } catch (error) {
      if (!(error instanceof Error && "syscall" in error)) throw error;
      const reason = `${what} cannot be written: ${error.message}`;
      this.#lasting.set(what, { reason, atMs: performance.now() });
      if (!lasting) this.announce(reason);
      return false;
    }
    if (lasting && performance.now() - lasting.atMs > RECOVERY_MS) {
      this.#lasting.delete(what);
      log(`${what} can be written again`);
    }
    return true;
  }
}
