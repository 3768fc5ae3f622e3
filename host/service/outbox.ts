/** Numbers events, puts them in the journal, and only then shows them to the outputs, which read at their own pace. */
import type { Event } from "../runtime/events.ts";
import type { Entry, Journal } from "../store/journal.ts";
import type { Faults } from "./faults.ts";

/** How much is kept in memory for a slow output, and for a full disk. */
const MAX_RECENT_CHARS = 1 << 20;

export class Outbox {
  /** Their ids follow one another. */
  readonly #recent: Entry[] = [];
  #recentChars = 0;
  #pending: Entry[] = [];
  readonly #followers: (() => void)[] = [];

  /** With no journal, events carry no id and no time, and so are exactly those of `replay`. */
  constructor(
    private readonly journal: Journal | undefined,
    private readonly faults: Faults,
    /** Of the last committed event. No file may name a later one: after a kill, the ids between would be skipped. */
    public lastId: number,
  ) {}

  /** Gives the event's id. Events of one turn of the event loop share one commit. */
  add(event: Event): number {
    const id = this.lastId + this.#pending.length + 1;
    const json = JSON.stringify(this.journal ? { ...event, id, time: new Date().toISOString() } : event);
    if (this.#pending.push({ id, json }) === 1) queueMicrotask(() => this.commit());
    return id;
  }

  /** A full disk holds no event back: it is published, and written with a later commit. False if any is unwritten. */
  commit(): boolean {
    const fresh = this.#pending;
    this.#pending = [];
    this.lastId += fresh.length;
    for (const entry of fresh) {
      this.#recent.push(entry);
      this.#recentChars += entry.json.length;
    }
    const written = this.#write();
    if (fresh.length === 0) return written;
    for (const follower of this.#followers) follower();
    let dropped = 0;
    while (this.#recentChars > MAX_RECENT_CHARS) this.#recentChars -= this.#recent[dropped++].json.length;
    this.#recent.splice(0, dropped);
    return written;
  }

  /** `follower` is called after each commit. */
  follow(follower: () => void): void {
    this.#followers.push(follower);
  }

  /** The next committed events after `id`. Their ids jump where events are no longer kept. */
  after(id: number): readonly Entry[] {
    const firstRecent = this.#recent[0]?.id ?? Number.POSITIVE_INFINITY;
    const onDiskOnly = this.journal && id + 1 < firstRecent && id < this.journal.lastId;
    return (onDiskOnly && this.journal?.after(id).next().value) || this.#recentAfter(id);
  }

  #recentAfter(id: number): Entry[] {
    return this.#recent.slice(Math.max(id + 1 - (this.#recent[0]?.id ?? 0), 0));
  }

  #write(): boolean {
    const { journal } = this;
    if (!journal) return true;
    let unwritten = this.#recentAfter(journal.lastId);
    return this.faults.attempt("the journal", () => {
      while (unwritten.length > 0) unwritten = unwritten.slice(journal.append(unwritten));
    });
  }
}
