/**
 * Keeps each engine's frames, for retraining and for rebuilding an engine's state. They are written several times
 * a second, and not synced: a power cut loses what the kernel had not yet written back.
 */
import { isDeepStrictEqual } from "node:util";
import { sum } from "../../../core/statistics.ts";
import type { Ending, EngineEvent } from "../../runtime/events.ts";
import type { StoredFile } from "../disk/inventory.ts";
import type { WriteQueue } from "../disk/write-queue.ts";
import type { Layout } from "./layout.ts";
import { LifeFiles, type LifeFilesHooks } from "./life-files.ts";
import type { RecordedLife } from "./lives.ts";
import { WaitingFrames } from "./waiting-frames.ts";

const SUBJECT = "the recorder";
/** The most that a crash of the host loses of the frames. */
const FLUSH_MS = 200;
/** What a waiting stretch costs in memory, beside its frames. */
const STRETCH_BYTES = 256;

/** A life in progress, and the places of its frames that wait for the next flush. */
interface Recording {
  readonly life: RecordedLife;
  readonly places: number[];
  firstFrame: number;
  layout: Layout;
}

export class Recorder {
  readonly #files: LifeFiles;
  /** By unit. */
  readonly #recordings = new Map<string, Recording>();
  readonly #unflushed = new Set<Recording>();
  readonly #waiting = new WaitingFrames();
  #flushTimer: NodeJS.Timeout | undefined;
  /** Since it was opened, whatever has been dropped. */
  writtenBytes = 0;

  constructor(
    stateFolder: string,
    maxBytes: number,
    private readonly writes: WriteQueue,
    hooks: LifeFilesHooks,
  ) {
    this.#files = new LifeFiles(stateFolder, maxBytes, hooks, writes.faults.loss);
    for (const life of this.#files.lives) if (!life.ending) this.#open(life);
  }

  get bytes(): number {
    return this.#files.bytes;
  }

  get files(): StoredFile[] {
    return [...this.#files.lives].flatMap(({ segments }) => segments.filter(({ bytes }) => bytes > 0));
  }

  /** Every new event's id must be greater than this. */
  get lastLifeId(): number {
    return [...this.#files.lives].at(-1)?.id ?? 0;
  }

  get units(): string[] {
    return [...this.#recordings.keys()];
  }

  /** The unit's life in progress, with all its frames. */
  lifeOf(unit: string): RecordedLife | undefined {
    this.flush(unit);
    return this.#recordings.get(unit)?.life;
  }

  /** Copies the frame. */
  record(unit: string, frameNumber: number, frame: Float32Array, layout: Layout): void {
    const recording = this.#recordings.get(unit) ?? this.#open({ unit, segments: [], queued: [], marks: [] });
    if (!this.#waiting.hasRoomFor(frame)) {
      const engines = this.#unflushed.size;
      this.flush();
      this.#waiting.clear(engines * frame.length);
    }
    if (recording.layout !== layout) this.flush(unit);
    if (recording.places.push(this.#waiting.add(frame)) > 1) return;
    recording.firstFrame = frameNumber;
    recording.layout = layout;
    this.#unflushed.add(recording);
    this.#flushSoon();
  }

  /** Keeps an event with the life in progress, beyond the journal's reach. Told twice, it keeps it once. */
  mark(event: EngineEvent, eventId = Number.POSITIVE_INFINITY): void {
    const life = this.#lifeBefore(event.unit, eventId);
    if (!life || life.marks.some((mark) => isDeepStrictEqual(mark, event))) return;
    life.marks = [...life.marks, event];
    const { marks } = life;
    void this.writes.add(SUBJECT, () => this.#files.writeNotes(life, marks));
  }

  /** Ends the life in progress. Told again of an event that is in the journal, it leaves the next life alone. */
  end(unit: string, ending: Ending, eventId = Number.POSITIVE_INFINITY): void {
    const life = this.#lifeBefore(unit, eventId);
    if (!life) return;
    this.#recordings.delete(unit);
    void this.writes.add(SUBJECT, () => this.#files.end(life, ending));
  }

  /** Queues the waiting frames of one unit, or of all. */
  flush(unit?: string): void {
    if (unit === undefined) {
      const due = [...this.#unflushed];
      while (due.length > 0) this.#queueNext(due);
    } else {
      const own = this.#recordings.get(unit);
      if (own) this.#queueNext([own]);
    }
  }

  /** A few at a time, so that no event waits for a whole fleet's frames, and a slow disk gets fewer and larger writes. */
  #flushSoon(): void {
    this.#flushTimer ??= setTimeout(async () => {
      const due = [...this.#unflushed];
      while (due.length > 0) {
        await this.writes.settled();
        this.#queueNext(due);
      }
      this.#flushTimer = undefined;
      if (this.#unflushed.size > 0) this.#flushSoon();
    }, FLUSH_MS);
  }

  #lifeBefore(unit: string, eventId: number): RecordedLife | undefined {
    const life = this.lifeOf(unit);
    return (life?.id ?? 0) < eventId ? life : undefined;
  }

  #open(life: RecordedLife): Recording {
    const recording = { life, places: [], firstFrame: 0, layout: { signals: [] } };
    this.#recordings.set(life.unit, recording);
    return recording;
  }

  /** Takes as many off the list as are written at once. */
  #queueNext(due: Recording[]): void {
    const recordings = due.splice(0, this.#files.livesAtOnce).filter((recording) => this.#unflushed.delete(recording));
    if (recordings.length === 0) return;
    const stretches = recordings.map(({ firstFrame, layout, places }) => {
      return { firstFrame, layout, frames: this.#waiting.gather(places.splice(0), layout.signals.length) };
    });
    if (this.#unflushed.size === 0) this.#waiting.clear();
    if (this.writes.load > 1) {
      this.writes.faults.begin(SUBJECT, "the disk is too slow, and some frames are not recorded");
      return;
    }
    const lives = recordings.map(({ life }) => life);
    for (const [position, life] of lives.entries()) life.queued.push(stretches[position]);
    const bytes = sum(stretches.map(({ frames }) => frames.byteLength));
    this.writtenBytes += bytes;
    void this.writes.add(SUBJECT, () => this.#files.append(lives), bytes + lives.length * STRETCH_BYTES);
  }
}
