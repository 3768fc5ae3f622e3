/** From a frame to the signals' values: a missing reading takes the last good one for a while, and is then NaN. */
import { header, rowBytes } from "./block";
import { Field, Header, MAX_READING, VECTOR_BYTES } from "./layout";

// In memory, since V8 would rebuild a vector constant at every turn of the loop.
const READING_LIMIT = memory.data<f32>([f32(MAX_READING)]);

/** The signals' values, padded to whole vectors. The record's body holds, for each, its hold in frames plus one. */
export function readingsBytes(): u32 {
  return (4 * header(Header.SignalCount) + VECTOR_BYTES - 1) & -VECTOR_BYTES;
}

/** Reads up to a vector past the last frame. Returns whether a signal is stale there. */
export function stepReadings(record: u32, state: u32, frames: u32, rows: u32, end: u32): bool {
  const frameBytes = header(Header.SignalCount) * 4;
  const out = load<u32>(record, Field.Out);
  const stride = rowBytes();
  const zero = i32x4.splat(0);
  const limit = v128.load32_splat(READING_LIMIT);
  let stale = zero;
  for (let offset: u32 = 0; offset < frameBytes; offset += VECTOR_BYTES) {
    const own = state + 2 * offset;
    const lifetime = v128.load(record + offset, Field.Body);
    let last = v128.load(own);
    let framesLeft = v128.load(own, VECTOR_BYTES);
    let frame = frames + offset;
    let row = rows;
    do {
      const reading = v128.load(frame);
      const present = f32x4.le(f32x4.abs(reading), limit);
      if (i32x4.bitmask(present) === 15) {
        last = reading;
        framesLeft = lifetime;
      } else {
        framesLeft = v128.bitselect(lifetime, i32x4.add(framesLeft, i32x4.gt_s(framesLeft, zero)), present);
        // All bits set is a NaN.
        last = v128.or(v128.bitselect(reading, last, present), i32x4.eq(framesLeft, zero));
      }
      v128.store(row + out + offset, last);
      frame += frameBytes;
      row += stride;
    } while (row < end);
    v128.store(own, last);
    v128.store(own, framesLeft, VECTOR_BYTES);
    // Padding lanes have no lifetime, and are not signals.
    stale = v128.or(stale, v128.and(i32x4.eq(framesLeft, zero), lifetime));
  }
  return v128.any_true(stale);
}
