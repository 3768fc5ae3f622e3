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

/**
 * What a file holds before its first bad record, and how many bytes that is. A crash can leave the last record
 * unfinished, or zeros at the end; `onDamage` hears of anything else.
 */
export function readFrameFile(
  path: string,
  onDamage: (reason: string) => void = () => {},
): { stretches: Stretch[]; wholeBytes: number; fileBytes: number } {
  const bytes = readOrEmpty(path, onDamage);
  const runs: { firstFrame: number; nextFrame: number; layout: Layout; bodies: Buffer[] }[] = [];
  let layout: Layout | undefined;
  let at = 0;
  while (at + BODY_AT <= bytes.length) {
    const end = at + BODY_AT + bytes.readUInt32LE(at + LENGTH_AT);
    if (end > bytes.length || crc32(bytes.subarray(at + LENGTH_AT, end)) !== bytes.readUInt32LE(at)) break;
    const firstFrame = bytes.readDoubleLE(at + FIRST_FRAME_AT);
    const body = bytes.subarray(at + BODY_AT, end);
    at = end;
    if (firstFrame === 0) layout = JSON.parse(body.toString());
    else if (layout) {
      let run = runs.at(-1);
      if (run?.layout !== layout || run.nextFrame !== firstFrame) {
        run = { firstFrame, nextFrame: firstFrame, layout, bodies: [] };
        runs.push(run);
      }
      run.bodies.push(body);
      run.nextFrame += body.length / Float32Array.BYTES_PER_ELEMENT / layout.signals.length;
    }
  }
  if (!isTornEnd(bytes.subarray(at))) onDamage(`${path} is damaged from byte ${at}`);
  const stretches = runs.map(({ firstFrame, layout, bodies }) => {
    // The copy gives the floats an aligned buffer of their own.
    return { firstFrame, layout, frames: new Float32Array(new Uint8Array(Buffer.concat(bodies)).buffer) };
  });
  return { stretches, wholeBytes: at, fileBytes: bytes.length };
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
