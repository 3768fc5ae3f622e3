/**
 * The recorder's files. A file is a row of records, all little-endian:
 *
 *     u32 CRC-32 of the rest | u32 length of the body | f64 first frame | body
 *
 * A first frame of 0 marks a layout, whose body is JSON. Any other record holds float32 frames of the last layout.
 */
import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import type { Layout } from "./layout.ts";

const LENGTH_AT = 4;
const FIRST_FRAME_AT = 8;
const BODY_AT = 16;
/** Far more than one write holds. */
const MAX_BODY_BYTES = 64 << 20;

/** Frames that follow one another. */
export interface Stretch {
  /** Counts from 1 within the life. */
  readonly firstFrame: number;
  readonly layout: Layout;
  readonly frames: Float32Array;
}

export function layoutRecord(layout: Layout): Buffer {
  return record(0, Buffer.from(JSON.stringify(layout)));
}

export function framesRecord(firstFrame: number, frames: Float32Array): Buffer {
  return record(firstFrame, new Uint8Array(frames.buffer, frames.byteOffset, frames.byteLength));
}

function record(firstFrame: number, body: Uint8Array): Buffer {
  const bytes = Buffer.allocUnsafe(BODY_AT + body.length);
  bytes.writeUInt32LE(body.length, LENGTH_AT);
  bytes.writeDoubleLE(firstFrame, FIRST_FRAME_AT);
  bytes.set(body, BODY_AT);
  bytes.writeUInt32LE(crc32(bytes.subarray(LENGTH_AT)));
  return bytes;
}

interface Run {
  readonly firstFrame: number;
  nextFrame: number;
  readonly layout: Layout;
  readonly bodies: Buffer[];
}

/**
 * What a file holds, and where its last sound record ends. A crash can leave the last record unfinished, or zeros at
 * the end; `onDamage` hears of anything else, which is passed over.
 */
export function readFrameFile(
  path: string,
  onDamage: (reason: string) => void = () => {},
): { stretches: Stretch[]; wholeBytes: number; fileBytes: number } {
  const bytes = readOrEmpty(path, onDamage);
  const tellDamage = (at: number) => onDamage(`${path} is damaged from byte ${at}`);
  const runs: Run[] = [];
  let layout: Layout | undefined;
  let wholeBytes = 0;
  for (const { start, end, firstFrame } of soundRecords(bytes)) {
    const body = bytes.subarray(start + BODY_AT, end);
    let run = runs.at(-1);
    if (start > wholeBytes) {
      tellDamage(wholeBytes);
      // Frames that are read by a layout which is not theirs would be worse than lost.
      const lostFrames = firstFrame - (run?.nextFrame ?? firstFrameOf(path));
      if (layout && !couldBeFrames(start - wholeBytes, lostFrames, layout)) layout = undefined;
    }
    wholeBytes = end;
    if (firstFrame === 0) layout = JSON.parse(body.toString());
    else if (layout) {
      if (run?.layout !== layout || run.nextFrame !== firstFrame) {
        run = { firstFrame, nextFrame: firstFrame, layout, bodies: [] };
        runs.push(run);
      }
      run.bodies.push(body);
      run.nextFrame += body.length / frameBytes(layout);
    }
  }
  if (!isTornEnd(bytes.subarray(wholeBytes))) tellDamage(wholeBytes);
  const stretches = runs.map(({ firstFrame, layout, bodies }) => {
    // The copy gives the floats an aligned buffer of their own.
    return { firstFrame, layout, frames: new Float32Array(new Uint8Array(Buffer.concat(bodies)).buffer) };
  });
  return { stretches, wholeBytes, fileBytes: bytes.length };
}

/** After damage, the next record is looked for at every byte. */
function* soundRecords(bytes: Buffer): Generator<{ start: number; end: number; firstFrame: number }> {
  for (let start = 0; start + BODY_AT < bytes.length; ) {
    const end = start + BODY_AT + bytes.readUInt32LE(start + LENGTH_AT);
    const firstFrame = bytes.readDoubleLE(start + FIRST_FRAME_AT);
    const isPlausible = end > start + BODY_AT && end <= bytes.length && Number.isSafeInteger(firstFrame);
    if (isPlausible && crc32(bytes.subarray(start + LENGTH_AT, end)) === bytes.readUInt32LE(start)) {
      yield { start, end, firstFrame };
      start = end;
    } else start++;
  }
}

/** Whether so many bytes are just what records of so many frames would take, with no room for a layout among them. */
function couldBeFrames(bytes: number, frameCount: number, layout: Layout): boolean {
  const records = (bytes - frameCount * frameBytes(layout)) / BODY_AT;
  return Number.isInteger(records) && records >= 1 && records <= frameCount;
}

function frameBytes({ signals }: Layout): number {
  return signals.length * Float32Array.BYTES_PER_ELEMENT;
}

/** A file is named after it. */
function firstFrameOf(path: string): number {
  return Number(path.split(".").at(-3));
}

function isTornEnd(rest: Buffer): boolean {
  const written = rest.subarray(0, rest.findLastIndex((byte) => byte !== 0) + 1);
  if (written.length < BODY_AT) return true;
  const length = written.readUInt32LE(LENGTH_AT);
  return length <= MAX_BODY_BYTES && BODY_AT + length > written.length;
}

function readOrEmpty(path: string, onDamage: (reason: string) => void): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    // The recorder removes files to make room, and the inventory knows which.
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") onDamage((error as Error).message);
    return Buffer.alloc(0);
  }
}
