/** Memory for a fleet's frames and times, which workers share. */
import { InputError } from "../../../../core/input-error.ts";

const MAX_BYTES = 2 ** 34;
/** The system commits memory only as it is written, so the unused end of a block costs nothing. */
const BLOCK_BYTES = 1 << 24;

export class FrameStore {
  private block = new SharedArrayBuffer(0);
  private used = 0;
  private total = 0;

  frames(length: number): Float32Array {
    return new Float32Array(...this.take(length * Float32Array.BYTES_PER_ELEMENT), length);
  }

  times(length: number): Float64Array {
    return new Float64Array(...this.take(length * Float64Array.BYTES_PER_ELEMENT), length);
  }

  /** Throws if this many more bytes would be too many. */
  require(bytes: number): void {
    if (this.total + bytes <= MAX_BYTES) return;
    throw new InputError("the frames would take over 16 GB; gather them with a longer --period");
  }

  private take(bytes: number): [SharedArrayBuffer, number] {
    const aligned = Math.ceil(bytes / 8) * 8;
    this.require(aligned);
    if (this.used + aligned > this.block.byteLength) {
      [this.block, this.used] = [new SharedArrayBuffer(Math.max(aligned, BLOCK_BYTES)), 0];
    }
    this.total += aligned;
    this.used += aligned;
    return [this.block, this.used - aligned];
  }
}

/** The frames of one life, while their number is not yet known. */
export class GrowingFrames {
  count = 0;
  values = new Float32Array(0);
  times = new Float64Array(0);
  /** For each frame, the position among the life's rows of its first, or of the next if it has none. */
  firstRows = new Uint32Array(0);

  constructor(
    private readonly width: number,
    private readonly store: FrameStore,
  ) {}

  push(frame: ArrayLike<number>, time: number, firstRow: number): void {
    const { count, width } = this;
    if (count === this.times.length) this.grow(Math.max(2 * count, 256));
    const { values } = this;
    for (let slot = 0; slot < width; slot++) values[count * width + slot] = frame[slot];
    this.times[count] = time;
    this.firstRows[count] = firstRow;
    this.count++;
  }

  private grow(capacity: number): void {
    const { values, times, firstRows } = this;
    this.store.require(capacity * this.width * Float32Array.BYTES_PER_ELEMENT);
    this.values = new Float32Array(capacity * this.width);
    this.times = new Float64Array(capacity);
    this.firstRows = new Uint32Array(capacity);
    this.values.set(values);
    this.times.set(times);
    this.firstRows.set(firstRows);
  }
}
