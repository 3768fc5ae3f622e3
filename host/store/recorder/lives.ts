/**
 * The recorder's folder. File names are its whole index, so there is none to keep in step:
 *
 *     UNIT.LIFE.FIRST-FRAME.v1.frames     a segment of a life; UNIT is the name's UTF-8 in hex
 *     UNIT.LIFE.ENDING.v1.end             an empty file that says how the life ended
 *     UNIT.LIFE.v1.notes                  its marks; and its unit's name, where that is long and UNIT is its hash
 */
import { statSync } from "node:fs";
import { join } from "node:path";
import { type Ending, type EngineEvent, isOfPart } from "../../runtime/events.ts";
import { namesIn } from "../disk/files.ts";
import { SealedFile } from "../disk/sealed.ts";
import { readFrameFile, type Stretch } from "./frame-file.ts";

export interface Segment {
  readonly firstFrame: number;
  readonly path: string;
  bytes: number;
}

export interface RecordedLife {
  readonly unit: string;
  /** The journal's last id when its first file was written. The event that ends it has a greater one. */
  id?: number;
  /** In the order of their frames. */
  readonly segments: Segment[];
  /** Frames that follow those, and wait for the disk. */
  readonly queued: Stretch[];
  /** What was said of its parts and of false alarms, in order. */
  marks: EngineEvent[];
  ending?: Ending;
}

const NOTES_FORMAT = 1;
/** A file's name has at most 255 bytes. */
const MAX_SPELT_BYTES = 100;
const FILE_NAME = /^(h?(?:[0-9a-f]{2})+)\.(\d+)\.(?:(\d+)\.v1\.frames|(failure|repaired|retired)\.v1\.end|v1\.notes)$/;

/** Whether an export must tell of this event. A stated age is not one: ages are recorded with the frames. */
export function isMark(event: EngineEvent): boolean {
  return event.event === "false-alarm" || (isOfPart(event) && event.event !== "age");
}

export function livesFolder(stateFolder: string): string {
  return join(stateFolder, "lives");
}

export function segmentPath(folder: string, life: RecordedLife, firstFrame: number): string {
  return `${stem(folder, life)}.${firstFrame}.v1.frames`;
}

export function endingPath(folder: string, life: RecordedLife): string {
  return `${stem(folder, life)}.${life.ending}.v1.end`;
}

export function notesFile(folder: string, life: RecordedLife): SealedFile<Pick<RecordedLife, "unit" | "marks">> {
  return notesAt(stem(folder, life));
}

function notesAt(stem: string): ReturnType<typeof notesFile> {
  return new SealedFile(`${stem}.v1.notes`, NOTES_FORMAT);
}

export function hasLongName({ unit }: RecordedLife): boolean {
  return Buffer.byteLength(unit) > MAX_SPELT_BYTES;
}

function stem(folder: string, life: RecordedLife): string {
  if (!hasLongName(life)) return join(folder, `${Buffer.from(life.unit).toString("hex")}.${life.id}`);
  const hash = process.getBuiltinModule("node:crypto").createHash("sha256").update(life.unit);
  return join(folder, `h${hash.digest("hex")}.${life.id}`);
}

/** Oldest first. */
export function listLives(folder: string, onDamage: (reason: string) => void = () => {}): RecordedLife[] {
  const names = new Set(namesIn(folder));
  const lives = new Map<string, RecordedLife>();
  const open = (unit: string, id: string): RecordedLife => {
    const notes = names.has(`${unit}.${id}.v1.notes`) ? notesAt(join(folder, `${unit}.${id}`)).read(onDamage) : {};
    return { unit: Buffer.from(unit, "hex").toString(), id: Number(id), segments: [], queued: [], marks: [], ...notes };
  };
  for (const name of names) {
    const [, unit, id, firstFrame, ending] = FILE_NAME.exec(name) ?? [];
    if (unit === undefined) continue;
    const life = lives.get(`${unit}.${id}`) ?? open(unit, id);
    lives.set(`${unit}.${id}`, life);
    const path = join(folder, name);
    if (ending) life.ending = ending as Ending;
    else if (firstFrame) {
      const bytes = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
      life.segments.push({ firstFrame: Number(firstFrame), path, bytes });
    }
  }
  for (const life of lives.values()) life.segments.sort((a, b) => a.firstFrame - b.firstFrame);
  // A hash spells no name, so a life whose notes are lost belongs to nobody.
  return [...lives.values()].filter(({ unit }) => unit !== "").sort((a, b) => Number(a.id) - Number(b.id));
}

/** The life's frames after `frame`, in order and each once, reading one file at a time. There may be gaps. */
export function* framesAfter(
  life: RecordedLife,
  frame: number,
  onDamage?: (reason: string) => void,
): Generator<Stretch> {
  const first = life.segments.findLastIndex((segment) => segment.firstFrame <= frame + 1);
  // The recorder may go on while this is paused. What it writes meanwhile is in one list or the other.
  const [segments, queued] = [life.segments.slice(Math.max(first, 0)), life.queued.slice()];
  let nextFrame = frame + 1;
  for (const segment of [...segments, undefined]) {
    for (const { firstFrame, layout, frames } of segment ? readFrameFile(segment.path, onDamage).stretches : queued) {
      const width = layout.signals.length;
      const seen = Math.max(nextFrame - firstFrame, 0);
      if (seen * width >= frames.length) continue;
      nextFrame = firstFrame + frames.length / width;
      yield { firstFrame: firstFrame + seen, layout, frames: frames.subarray(seen * width) };
    }
  }
}
