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

/** Delivers events in order, a batch at a time, however far it falls behind. */
export abstract class Output {
  #missed = 0;
  #delivering: Promise<void> | undefined;

  constructor(
    private readonly name: string,
    private readonly outbox: Outbox,
    protected readonly cursor: Cursor,
  ) {}

  protected abstract get open(): boolean;

  /** Moves the cursor past the entries. A promise holds back the next batch, and is never rejected. */
  protected abstract deliver(entries: readonly Entry[]): Promise<void> | undefined;

  abstract close(): Promise<void>;

  start(): void {
    this.outbox.follow(() => this.#pump());
    this.#pump();
  }

  /** Resolves when all is delivered; undefined if it already is. */
  get busy(): Promise<void> | undefined {
    return this.#delivering?.then(() => this.busy);
  }

  status(): OutputStatus {
    return { name: this.name, open: this.open, waiting: this.outbox.lastId - this.cursor.id, missed: this.#missed };
  }

  #pump(): void {
    while (!this.#delivering) {
      const entries = this.outbox.after(this.cursor.id);
      if (entries.length === 0) return;
      const missed = entries[entries.length - 1].id - this.cursor.id - entries.length;
      if (missed > 0) log(`${this.name} has missed ${missed} event(s), which are no longer kept`);
      this.#missed += missed;
      this.#delivering = this.deliver(entries)?.then(() => {
        this.#delivering = undefined;
        this.#pump();
      });
    }
  }
}
