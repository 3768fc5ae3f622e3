/** Frames on their way to the disk. All engines share one buffer, so that a burst from one costs no lasting memory. */

const MIN_VALUES = 16 << 10;
/** With many engines, each write should still carry several frames. */
const FRAMES_PER_ENGINE = 16;

export class WaitingFrames {
  #values = new Float32Array(MIN_VALUES);
  #used = 0;

  hasRoomFor(frame: Float32Array): boolean {
    return this.#used + frame.length <= this.#values.length;
  }

  /** Copies the frame, and gives its place. */
  add(frame: Float32Array): number {
    const place = this.#used;
    this.#values.set(frame, place);
    this.#used += frame.length;
    return place;
  }

  /** A copy of the frames at these places, end to end. */
  gather(places: readonly number[], width: number): Float32Array {
    const values = this.#values;
    const [first] = places;
    const length = places.length * width;
    if (places[places.length - 1] + width === first + length) return values.slice(first, first + length);
    const frames = new Float32Array(length);
    for (let at = 0; at < length; at++) frames[at] = values[places[Math.floor(at / width)] + (at % width)];
    return frames;
  }

  /** Forgets every frame, and makes room for `valuesPerRound`: one frame of each engine. */
  clear(valuesPerRound = 0): void {
    this.#used = 0;
    const wanted = valuesPerRound * FRAMES_PER_ENGINE;
    if (wanted > this.#values.length) this.#values = new Float32Array(2 * wanted);
  }
}
