/** Writes the recorder's folder, and keeps it within its size limit. Its methods run in the write queue, one at a time. */
import type { Ending, EngineEvent } from "../../runtime/events.ts";
import { remove, syncFolder, truncate, writeAt } from "../disk/files.ts";
import { deleted } from "../disk/inventory.ts";
import { framesRecord, layoutRecord, readFrameFile } from "./frame-file.ts";
import type { Layout } from "./layout.ts";
import {
  endingPath,
  hasLongName,
  listLives,
  livesFolder,
  notesFile,
  type RecordedLife,
  type Segment,
  segmentPath,
} from "./lives.ts";

/** The files that hold a life's first frames are never dropped while it lasts: baselines are taken from them. */
export const OPENING_FRAMES = 1024;
/** Each costs a block or two on the disk, however short it is. */
const MAX_ENDED_LIVES = 10_000;
const MIN_SEGMENT_BYTES = 16 << 10;
const MAX_SEGMENT_BYTES = 1 << 20;
/** Until the recorder is full, it makes no choices. Then it first cuts any life that has more than this share. */
const FAIR_SHARE = 1 / 16;
/** With more, their files stay open from one audit of the folder to the next. Only then is a deletion noticed. */
const MANY_LIVES = 32;
/** And this many are written at once, as waking a thread for each write costs five times the write. */
const LIVES_AT_ONCE = 64;

export interface LifeFilesHooks {
  /** Names a life that begins now. */
  lastEventId(): number;
  beforeRemoving(): Promise<void>;
}

export class LifeFiles {
  /** Oldest first. */
  readonly lives: Set<RecordedLife>;
  bytes = 0;
  readonly #folder: string;
  readonly #running = new Set<RecordedLife>();
  /** The segment that this process is writing of each life, and the layout that it ends with. */
  readonly #tails = new WeakMap<RecordedLife, { segment: Segment; layout: Layout }>();

  constructor(
    stateFolder: string,
    private readonly maxBytes: number,
    private readonly hooks: LifeFilesHooks,
    private readonly onLoss: (reason: string) => void,
  ) {
    this.#folder = livesFolder(stateFolder);
    this.lives = new Set(listLives(this.#folder, onLoss));
    const latest = new Map([...this.lives].map((life) => [life.unit, life]));
    for (const life of this.lives) {
      this.bytes += bytesOf(life);
      // A life that another follows is over, even if a full disk kept its ending from being written.
      if (latest.get(life.unit) !== life) life.ending ??= "retired";
      if (!life.ending) this.#running.add(life);
    }
  }

  /** How many lives `append` should be given. */
  get livesAtOnce(): number {
    return this.#running.size > MANY_LIVES ? LIVES_AT_ONCE : 1;
  }

  /** Writes the oldest queued stretch of each. One goes ahead, so that a disk that has hung holds only one thread. */
  async append([first, ...others]: readonly RecordedLife[]): Promise<void> {
    const failures: unknown[] = [];
    await this.#appendQueued(first, failures);
    for (const write of others.map((life) => this.#appendQueued(life, failures))) await write;
    while (this.bytes > this.maxBytes && (await this.#makeRoom()));
    if (failures.length > 0) throw failures[0];
  }

  async writeNotes(life: RecordedLife, marks: EngineEvent[]): Promise<void> {
    this.#begin(life);
    await notesFile(this.#folder, life).write({ unit: life.unit, marks });
  }

  async end(life: RecordedLife, ending: Ending): Promise<void> {
    this.#begin(life);
    life.ending = ending;
    this.#running.delete(life);
    await writeAt(endingPath(this.#folder, life), 0, new Uint8Array());
    await syncFolder(this.#folder);
    if (this.lives.size - this.#running.size > MAX_ENDED_LIVES) await this.#dropOldestEnded();
  }

  async #appendQueued(life: RecordedLife, failures: unknown[]): Promise<void> {
    const { firstFrame, layout, frames } = life.queued[0];
    const record = framesRecord(firstFrame, frames);
    try {
      for (;;) {
        const tail = this.#tails.get(life);
        const segment = tail && this.#hasRoom(tail.segment) ? tail.segment : await this.#segmentFor(life, firstFrame);
        const goesOn = tail?.segment === segment && tail.layout === layout;
        const bytes = goesOn ? record : Buffer.concat([layoutRecord(layout), record]);
        if (await writeAt(segment.path, segment.bytes, bytes, { keepOpen: this.#running.size > MANY_LIVES })) {
          if (!goesOn) this.#tails.set(life, { segment, layout });
          return this.#resize(segment, segment.bytes + bytes.length);
        }
        this.onLoss(deleted(segment.path));
        this.#tails.delete(life);
        this.#resize(segment, 0);
        life.segments.pop();
      }
    } catch (error) {
      // A write that fails may leave a part behind, so the file is then read afresh.
      this.#tails.delete(life);
      failures.push(error);
    } finally {
      life.queued.shift();
    }
  }

  #begin(life: RecordedLife): void {
    if (life.id !== undefined) return;
    life.id = this.hooks.lastEventId();
    this.lives.add(life);
    this.#running.add(life);
  }

  #hasRoom({ bytes }: Segment): boolean {
    const share = (this.maxBytes * FAIR_SHARE) / this.#running.size;
    return bytes < Math.min(Math.max(share, MIN_SEGMENT_BYTES), MAX_SEGMENT_BYTES);
  }

  async #segmentFor(life: RecordedLife, firstFrame: number): Promise<Segment> {
    this.#begin(life);
    const last = life.segments.at(-1);
    if (!last && hasLongName(life)) await this.writeNotes(life, life.marks);
    const mustGoOn = last !== undefined && last.firstFrame >= firstFrame;
    if (last && (mustGoOn || this.#hasRoom(last)) && (this.#tails.has(life) || (await this.#reopen(last, mustGoOn))))
      return last;
    const segment = { firstFrame, path: segmentPath(this.#folder, life, firstFrame), bytes: 0 };
    life.segments.push(segment);
    return segment;
  }

  /** Cuts off a torn end. A damaged file is left as it is, unless its name is needed; then this gives false. */
  async #reopen(segment: Segment, isNeeded: boolean): Promise<boolean> {
    let isSound = true;
    const { wholeBytes, fileBytes } = readFrameFile(segment.path, () => {
      isSound = false;
    });
    if (!isSound && !isNeeded) return false;
    if (wholeBytes < fileBytes) await truncate(segment.path, wholeBytes);
    this.#resize(segment, wholeBytes);
    return true;
  }

  /** Cuts the middle of the longest life, or drops the oldest ended one. False if all that is left must stay. */
  async #makeRoom(): Promise<boolean> {
    let longest: RecordedLife | undefined;
    let longestBytes = 0;
    let endedBytes = 0;
    for (const life of this.lives) {
      const bytes = bytesOf(life);
      if (life.ending) endedBytes += bytes;
      if (bytes > longestBytes && middleOf(life) >= 0) [longest, longestBytes] = [life, bytes];
    }
    if (!longest || (longestBytes <= this.maxBytes * FAIR_SHARE && endedBytes > this.maxBytes / 2)) {
      return this.#dropOldestEnded();
    }
    await this.#remove(longest.segments.splice(middleOf(longest), 1));
    return true;
  }

  async #dropOldestEnded(): Promise<boolean> {
    for (const life of this.lives) {
      if (!life.ending) continue;
      await this.#remove(life.segments.splice(0));
      if (life.marks.length > 0 || hasLongName(life)) await notesFile(this.#folder, life).remove();
      await remove(endingPath(this.#folder, life));
      return this.lives.delete(life);
    }
    return false;
  }

  async #remove(segments: readonly Segment[]): Promise<void> {
    for (const segment of segments) this.#resize(segment, 0);
    await this.hooks.beforeRemoving();
    for (const { path } of segments) await remove(path);
  }

  #resize(segment: Segment, bytes: number): void {
    this.bytes += bytes - segment.bytes;
    segment.bytes = bytes;
  }
}

function bytesOf(life: RecordedLife): number {
  return life.segments.reduce((sum, segment) => sum + segment.bytes, 0);
}

/** The position of the oldest segment that is neither of the opening nor of the last two; -1 if there is none. */
function middleOf({ segments }: RecordedLife): number {
  const position = segments.findIndex((segment) => segment.firstFrame > OPENING_FRAMES);
  return position < segments.length - 2 ? position : -1;
}
