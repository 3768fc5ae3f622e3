/**
 * Numbers events, puts them in the journal, and only then shows them to the outputs, which read at their own pace.
 * A disk that fails holds no event back. But nothing would then tell the next run which ids were used, so the ids first
 * leap to where no other run will count: to the clock's microseconds, or a random way ahead if they are past those.
 */
import { printableJson } from "../../health/log.ts";
import type { Event } from "../../runtime/events.ts";
import type { WriteQueue } from "../disk/write-queue.ts";
import type { Entry, Journal } from "./journal.ts";

/** How much is kept in memory for a slow output, and for a full disk. */
const MAX_RECENT_CHARS = 1 << 20;
const LATEST_EVENTS = 20;
/** No state folder lasts for this many events. */
export const MIN_ID_LEAP = 1e9;

/** Events that go to the journal with one sync. */
interface Batch {
  /** Those that are not yet published. */
  events: { readonly event: Event; readonly time: string }[];
  /** The last id that was published with this batch. */
  lastId?: number;
}

export class Outbox {
  /** Of the last event whose turn in the write queue has come. No file may name a later one. */
  settledId: number;
  #latest: Entry[];
  readonly #recent: Entry[] = [];
  #recentChars = 0;
  #open: Batch = { events: [] };
  readonly #queued: Batch[] = [];
  /** Whether ids have leapt since the journal last held every event. */
  #leapt = false;
  readonly #followers: (() => void)[] = [];

  /** With no journal, events carry no id and no time, and so are exactly those of `replay`. */
  constructor(
    private readonly writes: WriteQueue,
    private readonly journal?: Journal,
    /** Of the last published event. */
    public lastId = 0,
  ) {
    this.settledId = lastId;
    this.#latest = journal ? [...journal.after(journal.lastId - LATEST_EVENTS)].flat() : [];
    writes.onStall = () => {
      for (const batch of this.#queued) this.#publishUnwritten(batch);
      void this.commit();
    };
  }

  /** The last few events, those before the restart included. */
  get latest(): Event[] {
    return this.#latest.map(({ json }) => JSON.parse(json));
  }

  /** Events of one turn of the event loop share one commit, as do all that come during a sync. */
  add(event: Event): void {
    const time = this.journal ? new Date().toISOString() : "";
    if (this.#open.events.push({ event, time }) === 1) queueMicrotask(() => this.#commitIfIdle());
  }

  /** Queues the events so far, and any that the journal lacks. Resolves to whether it then has them all. */
  async commit(): Promise<boolean> {
    const { journal, writes } = this;
    const batch = this.#open;
    this.#open = { events: [] };
    if (!journal) {
      this.#publish(batch, this.#number(batch, this.lastId + 1));
      return true;
    }
    this.#queued.push(batch);
    const written = writes.add("the journal", () => this.#write(journal, batch));
    if (!writes.stalled) return written;
    this.#publishUnwritten(batch);
    return false;
  }

  /** `follower` is called whenever events are published. */
  follow(follower: () => void): void {
    this.#followers.push(follower);
  }

  /** The next published events after `id`. Their ids skip those that are no longer kept. */
  after(id: number): readonly Entry[] {
    const { journal } = this;
    const onDiskOnly = journal && id + 1 < (this.#recent[0]?.id ?? Number.POSITIVE_INFINITY) && id < journal.lastId;
    return (onDiskOnly && journal.after(id, this.writes.faults.loss).next().value) || this.#recentAfter(id);
  }

  countAfter(id: number): number {
    if (this.lastId - id < MIN_ID_LEAP) return this.lastId - id;
    const entries = this.after(id);
    return entries.length && entries.length + this.countAfter(entries[entries.length - 1].id);
  }

  #commitIfIdle(): void {
    if (this.#open.events.length > 0 && (this.#queued.length === 0 || this.writes.stalled)) void this.commit();
  }

  async #write(journal: Journal, batch: Batch): Promise<void> {
    try {
      for (let owed = this.#recentAfter(journal.lastId); owed.length > 0; ) {
        owed = owed.slice(await journal.append(owed));
      }
      for (let entries = this.#number(batch, this.lastId + 1); batch.events.length > 0; ) {
        const count = await journal.append(entries);
        // A stall may have published them meanwhile.
        if (batch.events.length > 0) this.#publish(batch, entries.slice(0, count));
        entries = entries.slice(count);
      }
      if (journal.lastId === this.lastId) this.#leapt = false;
    } finally {
      this.#publishUnwritten(batch);
      this.settledId = batch.lastId ?? this.settledId;
      this.#queued.shift();
      this.#commitIfIdle();
    }
  }

  #publishUnwritten(batch: Batch): void {
    if (batch.events.length === 0) return;
    const leap = Math.max(this.lastId + MIN_ID_LEAP * (1 + Math.random()), (Date.now() + Math.random()) * 1000);
    const firstId = this.#leapt ? this.lastId + 1 : Math.floor(leap);
    this.#leapt = true;
    this.#publish(batch, this.#number(batch, firstId));
  }

  #number({ events }: Batch, firstId: number): Entry[] {
    return events.map(({ event, time }, position) => {
      const id = firstId + position;
      return { id, json: printableJson(this.journal ? { ...event, id, time } : event) };
    });
  }

  /** `entries` are the batch's first events. */
  #publish(batch: Batch, entries: readonly Entry[]): void {
    if (entries.length === 0) return;
    batch.events = batch.events.slice(entries.length);
    this.lastId = batch.lastId = entries[entries.length - 1].id;
    for (const entry of entries) {
      this.#recent.push(entry);
      this.#recentChars += entry.json.length;
    }
    this.#latest = [...this.#latest, ...entries].slice(-LATEST_EVENTS);
    for (const follower of this.#followers) follower();
    let dropped = 0;
    while (this.#recentChars > MAX_RECENT_CHARS) this.#recentChars -= this.#recent[dropped++].json.length;
    this.#recent.splice(0, dropped);
  }

  #recentAfter(id: number): Entry[] {
    return this.#recent.slice(this.#recent.findLastIndex((entry) => entry.id <= id) + 1);
  }
}
