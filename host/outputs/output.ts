import { log } from "../service/faults.ts";
import type { Outbox } from "../service/outbox.ts";
import type { Cursor } from "../store/cursor.ts";
import type { Entry } from "../store/journal.ts";

export interface OutputStatus {
  readonly name: string;
  readonly open: boolean;
  /** Events that it has yet to deliver. */
  readonly waiting: number;
  /** Events that were gone by the time it could deliver them. */
  readonly missed: number;
}

export const RETRY_MS = 1000;

/** Delivers events in order, a batch at a time, however far it falls behind. */
export abstract class Output {
  #missed = 0;
  #delivering: Promise<void> | undefined;
  #retrying = false;

  constructor(
    private readonly name: string,
    private readonly outbox: Outbox,
    protected readonly cursor: Cursor,
  ) {}

  protected abstract get open(): boolean;

  /** Calls `delivered` as it goes. If it fails, it is given the rest again a little later. */
  protected abstract deliver(entries: readonly Entry[]): Promise<void>;

  async close(): Promise<void> {}

  start(): void {
    this.outbox.follow(() => this.#pump());
    this.#pump();
  }

  /** Resolves when all is delivered, or delivery fails; undefined if there is nothing to wait for. */
  get busy(): Promise<void> | undefined {
    return this.#delivering?.then(() => this.busy);
  }

  status(): OutputStatus {
    return { name: this.name, open: this.open, waiting: this.outbox.lastId - this.cursor.id, missed: this.#missed };
  }

  protected delivered(entries: readonly Entry[]): void {
    const { id } = entries[entries.length - 1];
    const missed = id - this.cursor.id - entries.length;
    this.cursor.moveTo(id);
    if (missed > 0) log(`${this.name} has missed ${missed} event(s), which are no longer kept`);
    this.#missed += missed;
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
