import { log } from "./log.ts";

/** A disk that is nearly full takes one write and refuses the next; that is one fault, and not many. */
const RECOVERY_MS = 60_000;
/** A ruined disk has a loss for every file. */
const MAX_LOSSES = 20;

/** What is wrong with the gateway itself. None of it stops the monitoring. */
export class Faults {
  readonly #lasting = new Map<string, { reason: string; atMs: number }>();
  readonly #losses = new Set<string>();

  /** `announce` hears of each fault once, when it begins. */
  constructor(private readonly announce: (reason: string) => void) {}

  get reasons(): string[] {
    const losses = [...this.#losses].map((reason) => `${reason} (acknowledge with ack --all)`);
    return [...[...this.#lasting.values()].map(({ reason }) => reason), ...losses];
  }

  /** Whether some fault may yet pass by itself. */
  get lasting(): boolean {
    return this.#lasting.size > 0;
  }

  /** Says that `subject` is out of order, until `end`. */
  begin(subject: string, reason: string): void {
    const known = this.#lasting.has(subject);
    this.#lasting.set(subject, { reason, atMs: performance.now() });
    if (!known) this.announce(reason);
  }

  /** Says that `subject` has worked. Its fault is over if it has not failed for `steadyMs`. */
  end(subject: string, steadyMs = RECOVERY_MS): void {
    const fault = this.#lasting.get(subject);
    if (!fault || performance.now() - fault.atMs < steadyMs) return;
    this.#lasting.delete(subject);
    log(`${subject} works again`);
  }

  /** Something is gone for good. Like an alarm, that is latched until a person has acknowledged it. */
  readonly loss = (reason: string): void => {
    if (this.#losses.has(reason) || this.#losses.size >= MAX_LOSSES) return;
    this.#losses.add(reason);
    this.announce(reason);
  };

  /** Gives the losses that were waiting for it. */
  acknowledge(): string[] {
    const losses = [...this.#losses];
    this.#losses.clear();
    return losses;
  }
}
