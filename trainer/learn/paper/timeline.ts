/**
 * Lives end to end, a bit a frame, so that one instruction deals with 32 frames however few the lives are. A window is
 * known by its last frame. The operators here run across the joins between lives; `mark` keeps to whole windows, and
 * only marked windows are ever counted.
 */
import { popcount } from "../patterns/lanes.ts";

/** Frame i is bit i mod 32 of word i div 32. */
export type Row = Int32Array;

export class Timeline {
  readonly words: number;
  private readonly starts: number[] = [];

  constructor(
    frameCounts: readonly number[],
    readonly window: number,
  ) {
    let frames = 0;
    for (const frameCount of frameCounts) {
      this.starts.push(frames);
      frames += frameCount;
    }
    this.words = Math.ceil(frames / 32);
  }

  blank(): Row {
    return new Int32Array(this.words);
  }

  /** Frames count from 0 within their life. */
  set(row: Row, life: number, frame: number): void {
    const at = this.starts[life] + frame;
    row[at >>> 5] |= 1 << at;
  }

  /** Sets the windows of a life that end from frame `first` to frame `last`. */
  mark(row: Row, life: number, first: number, last: number): void {
    for (let frame = Math.max(first, this.window - 1); frame <= last; frame++) this.set(row, life, frame);
  }

  /** The windows in which `row` is true at some frame. The span covered doubles at each pass. */
  somewhere(row: Row): Row {
    const covered = row.slice();
    const earlier = this.blank();
    for (let span = 1; span < this.window; span *= 2) {
      earlier.set(covered);
      delay(earlier, Math.min(span, this.window - span));
      for (let at = 0; at < covered.length; at++) covered[at] |= earlier[at];
    }
    return covered;
  }
}

/** Moves every bit to a later frame, in place. */
export function delay(row: Row, frames: number): void {
  const bits = frames & 31;
  if (frames >= 32) row.copyWithin(frames >>> 5, 0).fill(0, 0, frames >>> 5);
  if (bits === 0) return;
  for (let at = 0, spilt = 0; at < row.length; at++) {
    const word = row[at];
    row[at] = (word << bits) | spilt;
    spilt = word >>> (32 - bits);
  }
}

/** `held until goal`, unbounded. Within a word the goal spreads back through `held` by 1, 2, 4, 8 and 16 frames. */
export function until(held: Row, goal: Row, out: Row): void {
  for (let at = out.length - 1, later = 0; at >= 0; at--) {
    let open = held[at];
    let met = goal[at] | (open & (later << 31));
    met |= open & (met >>> 1);
    open &= open >>> 1;
    met |= open & (met >>> 2);
    open &= open >>> 2;
    met |= open & (met >>> 4);
    open &= open >>> 4;
    met |= open & (met >>> 8);
    open &= open >>> 8;
    later = met | (open & (met >>> 16));
    out[at] = later;
  }
}

/** `held since trigger`, unbounded: the carries of an addition, which `trigger` starts and `held` passes on. */
export function since(held: Row, trigger: Row, out: Row): void {
  for (let at = 0, carry = 0; at < out.length; at++) {
    const either = held[at] | trigger[at];
    const total = (either + trigger[at] + carry) | 0;
    out[at] = trigger[at] | (either & ~total);
    carry = out[at] >>> 31;
  }
}

export function not(row: Row): Row {
  return row.map((word) => ~word);
}

export function both(first: Row, second: Row): Row {
  return first.map((word, at) => word & second[at]);
}

export function countBoth(first: Row, second: Row): number {
  let count = 0;
  for (let at = 0; at < first.length; at++) {
    const common = first[at] & second[at];
    if (common !== 0) count += popcount(common);
  }
  return count;
}
