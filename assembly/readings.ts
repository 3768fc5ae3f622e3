/** From a frame to the signals' values: a missing reading takes the last good one for a while, and is then NaN. */
import { header, rowBytes } from "./block";
import { EngineField, Field, Header, MAX_READING, VECTOR_BYTES } from "./layout";

// In memory, since V8 would rebuild a vector constant at every turn of the loop.
const READING_LIMIT = memory.data<f32>([f32(MAX_READING)]);

function frameBytes(): u32 {
  return 4 * header(Header.SignalCount);
}

/** The signals' values, padded to whole vectors. The record's body holds, for each, its hold in frames plus one. */
export function readingsBytes(): u32 {
  return (frameBytes() + VECTOR_BYTES - 1) & -VECTOR_BYTES;
}

function isReading(values: v128, limit: v128): v128 {
  return f32x4.le(f32x4.abs(values), limit);
}

/**
 * Blanks, in the frames themselves, each reading that has stayed the same for too long. A missing one neither ends
 * a run nor adds to it. The record's body holds each signal's longest sound run plus one, or 0 where any run is sound.
 */
export function stepStuck(record: u32, state: u32, frames: u32, count: u32): void {
  const width = frameBytes();
  const limit = v128.load32_splat(READING_LIMIT);
  const one = i32x4.splat(1);
  for (let offset: u32 = 0; offset < width; offset += VECTOR_BYTES) {
    const tooLong = v128.load(record + offset, Field.Body);
    const lastAt = state + readingsBytes() + offset;
    let run = v128.load(state + offset);
    let last = v128.load(lastAt);
    for (let frame = frames + offset; frame < frames + count * width; frame += width) {
      const reading = v128.load(frame);
      const present = isReading(reading, limit);
      const longer = i32x4.min_u(i32x4.add(v128.and(run, f32x4.eq(reading, last)), one), tooLong);
      run = v128.bitselect(longer, run, present);
      last = v128.bitselect(reading, last, present);
      const stuck = i32x4.gt_u(run, i32x4.sub(tooLong, one));
      if (v128.any_true(stuck)) v128.store(frame, v128.or(reading, stuck));
    }
    v128.store(state + offset, run);
    v128.store(lastAt, last);
  }
}

/** Four signals, of which some reading in the block is missing. Returns whether one is stale at its end. */
function hold(state: u32, lifetime: v128, frames: u32, rows: u32, end: u32): bool {
  const zero = i32x4.splat(0);
  const one = i32x4.splat(1);
  const limit = v128.load32_splat(READING_LIMIT);
  let last = v128.load(state);
  let framesLeft = v128.load(state, VECTOR_BYTES);
  let frame = frames;
  let row = rows;
  do {
    const reading = v128.load(frame);
    const present = isReading(reading, limit);
    framesLeft = i32x4.max_s(i32x4.sub(framesLeft, one), v128.and(lifetime, present));
    // All bits set is a NaN.
    last = v128.or(v128.bitselect(reading, last, present), i32x4.eq(framesLeft, zero));
    v128.store(row, last);
    frame += frameBytes();
    row += rowBytes();
  } while (row < end);
  v128.store(state, last);
  v128.store(state, framesLeft, VECTOR_BYTES);
  // Padding lanes have no lifetime, and are not signals.
  return v128.any_true(v128.and(i32x4.eq(framesLeft, zero), lifetime));
}

/** Reads up to a vector past the last frame. Tells the engine whether a signal is stale there. */
export function stepReadings(record: u32, engine: u32, state: u32, frames: u32, rows: u32, end: u32): void {
  const width = frameBytes();
  const out = load<u32>(record, Field.Out);
  const stride = rowBytes();
  const limit = v128.load32_splat(READING_LIMIT);
  let stale: u32 = 0;
  for (let offset: u32 = 0; offset < width; offset += VECTOR_BYTES) {
    const to = out + offset;
    let frame = frames + offset;
    let row = rows;
    let reading: v128;
    let largest = limit;
    do {
      reading = v128.load(frame);
      // Floats that are not negative order as their bits do, with NaN last.
      largest = i32x4.max_s(largest, f32x4.abs(reading));
      v128.store(row + to, reading);
      frame += width;
      row += stride;
    } while (row < end);
    const own = state + 2 * offset;
    const lifetime = v128.load(record + offset, Field.Body);
    if (i32x4.bitmask(i32x4.gt_s(largest, limit)))
      stale |= u32(hold(own, lifetime, frames + offset, rows + to, end + to));
    else {
      v128.store(own, reading);
      v128.store(own, lifetime, VECTOR_BYTES);
    }
  }
  store<u32>(engine, stale, EngineField.Degraded);
}
