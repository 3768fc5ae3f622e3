import type { Faults } from "../health/faults.ts";
import type { OutputStatus } from "../health/status.ts";
import type { Cursor } from "../store/journal/cursor.ts";
import type { Entry } from "../store/journal/journal.ts";
import { MIN_ID_LEAP, type Outbox } from "../store/journal/outbox.ts";

export const RETRY_MS = 1000;

/** Delivers events in order, a batch at a time, however far it falls behind. */
export abstract class Output {
  /** Why it is not open, where that is known. */
  protected trouble: string | undefined;
  #missed = 0;
  #delivering: Promise<void> | undefined;
  #retrying = false;

  constructor(
    private readonly name: string,
    private readonly outbox: Outbox,
    protected readonly cursor: Cursor,
    protected readonly faults: Faults,
  ) {}

  protected abstract get open(): boolean;

  /** Calls `delivered` as it goes. If it fails, it is given the rest again a little later. */
  protected abstract deliver(entries: readonly Entry[]): Promise<void>;

  /** Delivers what it can, and notes how far it got. */
  async finish(): Promise<void> {
    await this.busy;
    await this.cursor.written;
  }

  start(): void {
    this.outbox.follow(() => this.#pump());
    this.#pump();
  }

  /** Resolves when all is delivered, or delivery fails; undefined if there is nothing to wait for. */
  get busy(): Promise<void> | undefined {
    return this.#delivering?.then(() => this.busy);
  }

  status(): OutputStatus {
    const { name, open, trouble } = this;
    return { name, open, waiting: this.outbox.countAfter(this.cursor.id), missed: this.#missed, trouble };
  }

  protected delivered(entries: readonly Entry[]): void {
    let missed = 0;
    let last = this.cursor.id;
    for (const { id } of entries) {
      if (id - last < MIN_ID_LEAP) missed += id - last - 1;
      last = id;
    }
    this.cursor.moveTo(last);
    this.#missed += missed;
    if (missed > 0) this.faults.loss(`${this.name} has missed events, which are no longer kept`);
  }

  #pump(): void {
    if (this.#delivering || this.#retrying) return;
    const entries = this.outbox.after(this.cursor.id);
    if (entries.length > 0) this.#send(entries);
  }

  #send(entries: readonly Entry[]): void {
    this.#retrying = false;
    this.#delivering = this.deliver(entries)
      .catch(() => {
        this.#retrying = true;
        setTimeout(() => this.#send(entries.filter(({ id }) => id > this.cursor.id)), RETRY_MS).unref();
      })
      .then(() => {
        this.#delivering = undefined;
        this.#pump();
      });
  }
}
