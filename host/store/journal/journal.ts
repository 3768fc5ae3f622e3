/** Events on disk: sealed lines in a few files, each named after its first event's id and the format's version. */
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { namesIn, remove, syncFolder, writeAt } from "../disk/files.ts";
import { deleted, type StoredFile } from "../disk/inventory.ts";
import { seal, unseal } from "../disk/sealed.ts";

export interface Entry {
  readonly id: number;
  readonly json: string;
}

interface Segment {
  readonly firstId: number;
  readonly path: string;
  bytes: number;
}

const SEGMENT_NAME = /^(\d+)\.v1\.log$/;
/** The journal is cut back by one part in this many at a time. */
const SEGMENTS = 16;
const LINE_FEED = 0x0a;

export class Journal {
  readonly #folder: string;
  readonly #segments: Segment[];
  /** The id of the last whole event on disk; 0 if there is none. */
  lastId = 0;
  /** The last file is damaged or gone, so the next event begins another. */
  #lastIsSpoilt = false;

  constructor(
    stateFolder: string,
    private readonly maxBytes: number,
    private readonly onLoss: (reason: string) => void = () => {},
  ) {
    this.#folder = join(stateFolder, "journal");
    this.#segments = namesIn(this.#folder)
      .filter((name) => SEGMENT_NAME.test(name))
      .map((name) => ({ firstId: Number.parseInt(name, 10), path: join(this.#folder, name) }))
      .map((segment) => ({ ...segment, bytes: statSync(segment.path).size }))
      .sort((a, b) => a.firstId - b.firstId);
    const last = this.#segments.at(-1);
    if (!last) return;
    try {
      // What follows the last line feed was being written when the host died, so it was never published.
      last.bytes = readFileSync(last.path).lastIndexOf(LINE_FEED) + 1;
      const spoil = () => {
        this.#lastIsSpoilt = true;
      };
      this.lastId = entriesOf(last, spoil).at(-1)?.id ?? last.firstId - (this.#lastIsSpoilt ? 0 : 1);
    } catch {
      this.#lastIsSpoilt = true;
      this.lastId = last.firstId;
    }
  }

  /** The id before the oldest event that is kept. */
  get droppedUpTo(): number {
    return (this.#segments[0]?.firstId ?? this.lastId + 1) - 1;
  }

  get files(): StoredFile[] {
    return this.#segments.filter(({ bytes }) => bytes > 0);
  }

  /** Reads these files for damage. */
  check(chosen: (file: StoredFile) => boolean, onDamage: (reason: string) => void): void {
    for (const segment of this.#segments.filter(chosen)) entriesOf(segment, onDamage);
  }

  /** Resolves once the entries would outlast a power cut. Gives those that it took, which are at least one. */
  async append(entries: readonly Entry[]): Promise<number> {
    const room = this.maxBytes / SEGMENTS;
    const last = this.#segments.at(-1);
    const segment = last && last.bytes < room && !this.#lastIsSpoilt ? last : this.#begin(entries[0].id);
    let text = "";
    let count = 0;
    while (count < entries.length && segment.bytes + text.length < room) text += seal(entries[count++].json);
    const bytes = Buffer.from(text);
    if (!(await writeAt(segment.path, segment.bytes, bytes, { sync: true }))) {
      this.onLoss(deleted(segment.path));
      this.#segments.pop();
      this.#lastIsSpoilt = true;
      return this.append(entries);
    }
    if (segment.bytes === 0) await syncFolder(this.#folder);
    segment.bytes += bytes.length;
    this.lastId = entries[count - 1].id;
    return count;
  }

  /** The id of the last event that `trim` would drop; 0 if it would drop none. */
  get surplusUpTo(): number {
    const surplus = this.#surplusSegments();
    return surplus === 0 ? 0 : this.#segments[surplus].firstId - 1;
  }

  /** Drops the oldest events, to keep the size limit. */
  async trim(): Promise<void> {
    for (const { path } of this.#segments.splice(0, this.#surplusSegments())) await remove(path);
  }

  /** The events after `id`, a file's worth at a time. Damaged lines are passed over, and `onDamage` hears of them. */
  *after(id: number, onDamage?: (reason: string) => void): Generator<Entry[]> {
    const first = this.#segments.findLastIndex((segment) => segment.firstId <= id + 1);
    for (const segment of this.#segments.slice(Math.max(first, 0))) {
      const entries = entriesOf(segment, onDamage).filter((entry) => entry.id > id);
      if (entries.length > 0) yield entries;
    }
  }

  #begin(firstId: number): Segment {
    const segment = { firstId, path: join(this.#folder, `${String(firstId).padStart(12, "0")}.v1.log`), bytes: 0 };
    this.#segments.push(segment);
    this.#lastIsSpoilt = false;
    return segment;
  }

  #surplusSegments(): number {
    let bytes = this.#segments.reduce((sum, segment) => sum + segment.bytes, 0);
    let count = 0;
    while (bytes > this.maxBytes && count < this.#segments.length - 1) bytes -= this.#segments[count++].bytes;
    return count;
  }
}

function entriesOf({ path, bytes }: Segment, onDamage?: (reason: string) => void): Entry[] {
  const entries: Entry[] = [];
  try {
    const lines = bytes === 0 ? [] : readFileSync(path).toString("utf8", 0, bytes).split("\n").slice(0, -1);
    for (const line of lines) {
      const json = unseal(line);
      if (json !== undefined) entries.push({ id: JSON.parse(json).id, json });
    }
    if (entries.length < lines.length) onDamage?.(`${path} has ${lines.length - entries.length} damaged line(s)`);
  } catch (error) {
    onDamage?.((error as Error).message);
  }
  return entries;
}
