/**
 * The recorder's folder. File names are its whole index, so there is none to keep in step:
 *
 *     UNIT.LIFE.FIRST-FRAME.v1.frames     a segment of a life; UNIT is the name's UTF-8 in hex
 *     UNIT.LIFE.ENDING.v1.end             an empty file that says how the life ended
 */
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Ending } from "../runtime/events.ts";
import { readFrameFile, type Stretch } from "./frame-file.ts";

export interface Segment {
  readonly firstFrame: number;
  readonly path: string;
  bytes: number;
}

export interface RecordedLife {
  readonly unit: string;
  /** The journal's last id when the life began. The event that ends it has a greater one. */
  readonly id: number;
  /** In the order of their frames. */
  readonly segments: Segment[];
  ending?: Ending;
}

const FILE_NAME = /^((?:[0-9a-f]{2})+)\.(\d+)\.(?:(\d+)\.v1\.frames|(failure|repaired|retired)\.v1\.end)$/;

export function livesFolder(stateFolder: string): string {
  return join(stateFolder, "lives");
}

export function segmentPath(folder: string, life: RecordedLife, firstFrame: number): string {
  return `${stem(folder, life)}.${firstFrame}.v1.frames`;
}

export function endingPath(folder: string, life: RecordedLife): string {
  return `${stem(folder, life)}.${life.ending}.v1.end`;
}

function stem(folder: string, { unit, id }: RecordedLife): string {
  return join(folder, `${Buffer.from(unit).toString("hex")}.${id}`);
}

/** Oldest first. */
export function listLives(folder: string): RecordedLife[] {
  const lives = new Map<string, RecordedLife>();
  for (const name of readdirSync(folder)) {
    const [, unit, id, firstFrame, ending] = FILE_NAME.exec(name) ?? [];
    if (unit === undefined) continue;
    const key = `${unit}.${id}`;
    const life = lives.get(key) ?? { unit: Buffer.from(unit, "hex").toString(), id: Number(id), segments: [] };
    lives.set(key, life);
    const path = join(folder, name);
    if (ending) life.ending = ending as Ending;
    else {
      const bytes = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
      life.segments.push({ firstFrame: Number(firstFrame), path, bytes });
    }
  }
  for (const life of lives.values()) life.segments.sort((a, b) => a.firstFrame - b.firstFrame);
  return [...lives.values()].sort((a, b) => a.id - b.id);
}

/** The life's frames after `frame`, in order and each once, reading one file at a time. There may be gaps. */
export function* framesAfter(life: RecordedLife, frame: number): Generator<Stretch> {
  const first = life.segments.findLastIndex((segment) => segment.firstFrame <= frame + 1);
  let nextFrame = frame + 1;
  for (const { path } of life.segments.slice(Math.max(first, 0))) {
    for (const { firstFrame, layout, frames } of readFrameFile(path).stretches) {
      const width = layout.signals.length;
      const seen = Math.max(nextFrame - firstFrame, 0);
      if (seen * width >= frames.length) continue;
      nextFrame = firstFrame + frames.length / width;
      yield { firstFrame: firstFrame + seen, layout, frames: frames.subarray(seen * width) };
    }
  }
}
