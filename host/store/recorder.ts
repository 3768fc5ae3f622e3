/**
 * Keeps each engine's frames, within a size limit, for retraining and for rebuilding an engine's state.
 * Frames go to the operating system at each `flush` and are not synced: a crash of the host loses none of those,
 * and a power cut loses what the kernel had not yet written back.
 */
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { syncFolder } from "../../core/whole-file.ts";
import type { Ending } from "../runtime/events.ts";
import { framesRecord, layoutRecord, readFrameFile } from "./frame-file.ts";
import type { Layout } from "./layout.ts";
import { endingPath, listLives, livesFolder, type RecordedLife, type Segment, segmentPath } from "./lives.ts";
import { WaitingFrames } from "./waiting-frames.ts";
import { writeAt } from "./write-at.ts";

/** The files that hold a life's first frames are never dropped while it lasts: baselines are taken from them. */
export const OPENING_FRAMES = 1024;
/** Each costs a block or two on the disk, however short it is. */
const MAX_ENDED_LIVES = 10_000;
const MIN_SEGMENT_BYTES = 16 << 10;
const MAX_SEGMENT_BYTES = 1 << 20;
/** Until the recorder is full, it makes no choices. Then it first cuts any life that has more than this share. */
const FAIR_SHARE = 1 / 16;

/** A life in progress, and the places of its frames that wait to be written. */
interface Tape {
  readonly life: RecordedLife;
  readonly places: number[];
  firstFrame: number;
  layout?: Layout;
  /** The layout that the last segment ends with; undefined until this process has written to it. */
  writtenLayout?: Layout;
}

export class Recorder {
  readonly #folder: string;
  /** Oldest first. */
  readonly #lives: Set<RecordedLife>;
  readonly #tapes = new Map<string, Tape>();
  readonly #unflushed = new Set<Tape>();
  readonly #waiting = new WaitingFrames();
  bytes = 0;
  /** Since it was opened, whatever has been dropped. */
  writtenBytes = 0;

  /** `attempt` runs each write, and deals with its failure. */
  constructor(
    stateFolder: string,
    private readonly maxBytes: number,
    private readonly attempt: (write: () => void) => void,
  ) {
    this.#folder = livesFolder(stateFolder);
    mkdirSync(this.#folder, { recursive: true });
    this.#lives = new Set(listLives(this.#folder));
    for (const life of this.#lives) {
      this.bytes += bytesOf(life);
      // A life that another follows is over, even if a full disk kept its ending from being written.
      const before = this.#tapes.get(life.unit)?.life;
      if (before) before.ending = "retired";
      if (life.ending) this.#tapes.delete(life.unit);
      else this.#openTape(life);
    }
  }

  /** Every new event's id must be greater than this. */
  get lastLifeId(): number {
    return [...this.#lives].at(-1)?.id ?? 0;
  }

  get units(): string[] {
    return [...this.#tapes.keys()];
  }

  /** The unit's life in progress, with all its frames written. */
  lifeOf(unit: string): RecordedLife | undefined {
    this.flush(unit);
    return this.#tapes.get(unit)?.life;
  }

  /** Copies the frame. `lastEventId` names the life, if this frame begins one. */
  record(unit: string, frameNumber: number, frame: Float32Array, layout: Layout, lastEventId: number): void {
    const tape = this.#tapes.get(unit) ?? this.#openTape({ unit, id: lastEventId, segments: [] });
    if (!this.#waiting.hasRoomFor(frame)) {
      const engines = this.#unflushed.size;
      this.flush();
      this.#waiting.clear(engines * frame.length);
    }
    if (tape.layout !== layout) this.#write(tape);
    if (tape.places.push(this.#waiting.add(frame)) > 1) return;
    tape.firstFrame = frameNumber;
    tape.layout = layout;
    this.#unflushed.add(tape);
  }

  /** Marks the life that the event with this id ended. Told twice, it leaves the next life alone. */
  end(unit: string, ending: Ending, eventId: number): void {
    const life = this.lifeOf(unit);
    if (!life || life.id >= eventId) return;
    this.#tapes.delete(unit);
    life.ending = ending;
    this.attempt(() => {
      writeFileSync(endingPath(this.#folder, life), "");
      syncFolder(this.#folder);
      if (this.#lives.size - this.#tapes.size > MAX_ENDED_LIVES) this.#dropOldestEnded();
    });
  }

  /** Writes the waiting frames of one unit, or of all. */
  flush(unit?: string): void {
    for (const tape of unit === undefined ? this.#unflushed : [this.#tapes.get(unit)]) if (tape) this.#write(tape);
    if (this.#unflushed.size === 0) this.#waiting.clear();
  }

  #openTape(life: RecordedLife): Tape {
    const tape = { life, places: [], firstFrame: 0 };
    this.#lives.add(life);
    this.#tapes.set(life.unit, tape);
    return tape;
  }

  #write(tape: Tape): void {
    const { layout, firstFrame } = tape;
    if (!this.#unflushed.delete(tape) || !layout) return;
    const frames = framesRecord(firstFrame, this.#waiting.gather(tape.places, layout.signals.length));
    tape.places.length = 0;
    this.attempt(() => {
      const segment = this.#segmentFor(tape);
      const sameLayout = segment.bytes > 0 && tape.writtenLayout === layout;
      const bytes = sameLayout ? frames : Buffer.concat([layoutRecord(layout), frames]);
      writeAt(segment.path, segment.bytes, bytes);
      tape.writtenLayout = layout;
      segment.bytes += bytes.length;
      this.bytes += bytes.length;
      this.writtenBytes += bytes.length;
      while (this.bytes > this.maxBytes && this.#makeRoom());
    });
  }

  #segmentFor({ life, firstFrame, writtenLayout }: Tape): Segment {
    const last = life.segments.at(-1);
    if (last && !writtenLayout) {
      const { wholeBytes } = readFrameFile(last.path);
      this.bytes -= last.bytes - wholeBytes;
      last.bytes = wholeBytes;
    }
    const share = (this.maxBytes * FAIR_SHARE) / this.#tapes.size;
    const room = Math.min(Math.max(share, MIN_SEGMENT_BYTES), MAX_SEGMENT_BYTES);
    if (last && (last.firstFrame >= firstFrame || last.bytes < room)) return last;
    const segment = { firstFrame, path: segmentPath(this.#folder, life, firstFrame), bytes: 0 };
    life.segments.push(segment);
    return segment;
  }

  /** Cuts the middle of the longest life, or drops the oldest ended one. False if all that is left must stay. */
  #makeRoom(): boolean {
    let longest: RecordedLife | undefined;
    let longestBytes = 0;
    let endedBytes = 0;
    for (const life of this.#lives) {
      const bytes = bytesOf(life);
      if (life.ending) endedBytes += bytes;
      if (bytes > longestBytes && middleOf(life) >= 0) [longest, longestBytes] = [life, bytes];
    }
    if (!longest || (longestBytes <= this.maxBytes * FAIR_SHARE && endedBytes > this.maxBytes / 2)) {
      return this.#dropOldestEnded();
    }
    this.#remove(longest.segments.splice(middleOf(longest), 1));
    return true;
  }

  #dropOldestEnded(): boolean {
    for (const life of this.#lives) {
      if (!life.ending) continue;
      this.#remove(life.segments);
      rmSync(endingPath(this.#folder, life), { force: true });
      return this.#lives.delete(life);
    }
    return false;
  }

  #remove(segments: readonly Segment[]): void {
    for (const { path, bytes } of segments) {
      rmSync(path, { force: true });
      this.bytes -= bytes;
    }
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
