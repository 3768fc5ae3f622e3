/**
 * Lives side by side in the bits of a word. A strip holds up to 32 lives, one to a lane, with a word for each frame
 * and their last frames in line. One instruction thus steps an operator for 32 lives, and one popcount tells how many
 * of them fire at a given lead.
 */
import type { Life } from "../../data/fleet.ts";
import type { Alarms } from "../selection/alarms.ts";
import type { Track } from "./columns.ts";

const LANES = 32;

/** One truth for each frame of each life. Bits before the start of a life are 0. */
export type Bits = Int32Array;

export interface Strip {
  /** Its words run from `start` to just before `end`. */
  readonly start: number;
  readonly end: number;
  /** Failed lives and survivors never share a strip. */
  readonly failed: boolean;
  /** For each lane, the position of its life in `Lanes.lives`. */
  readonly lives: readonly number[];
}

export function popcount(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export class Lanes {
  readonly strips: Strip[] = [];
  readonly words: number;
  /** 1 at every frame that exists. */
  readonly alive: Bits;

  constructor(readonly lives: readonly Life[]) {
    let start = 0;
    for (const failed of [true, false]) {
      // Lives of like length share a strip, so that little of it is padding.
      const order = [...lives.keys()]
        .filter((life) => (lives[life].ending === "failed") === failed)
        .sort((a, b) => lives[b].frameCount - lives[a].frameCount);
      for (let first = 0; first < order.length; first += LANES) {
        const end = start + lives[order[first]].frameCount;
        this.strips.push({ start, end, failed, lives: order.slice(first, first + LANES) });
        start = end;
      }
    }
    this.words = start;
    this.alive = this.blank();
    for (const strip of this.strips) {
      for (const [lane, life] of strip.lives.entries()) this.alive[strip.end - lives[life].frameCount] |= 1 << lane;
      for (let at = strip.start + 1; at < strip.end; at++) this.alive[at] |= this.alive[at - 1];
    }
  }

  blank(): Bits {
    return new Int32Array(this.words);
  }

  /** True where a life's value is from `low` to `high`, so never where it is missing. */
  between(column: readonly Track[], low: number, high: number): Bits {
    // Each lane is marked where its truth changes, and one pass over the strip then fills in the rest.
    const bits = this.blank();
    for (const { start, end, lives } of this.strips) {
      for (let lane = 0; lane < lives.length; lane++) {
        const track = column[lives[lane]];
        const { values, least, greatest, whole } = track;
        if (whole && least >= low && greatest <= high) bits[end - values.length] ^= 1 << lane;
        else if (greatest >= low && least <= high) markChanges(track, low, high, bits, end - values.length, 1 << lane);
      }
      for (let at = start + 1; at < end; at++) bits[at] ^= bits[at - 1];
    }
    return bits;
  }

  /** The first true frame of each life that has one. */
  alarmsOf(bits: Bits): Alarms {
    const alarms = { lives: [] as number[], leads: [] as number[] };
    for (const { start, end, lives } of this.strips) {
      for (let at = start, seen = 0; at < end; seen |= bits[at++]) {
        for (let fresh = bits[at] & ~seen; fresh !== 0; fresh &= fresh - 1) {
          alarms.lives.push(lives[31 - Math.clz32(fresh & -fresh)]);
          alarms.leads.push(end - 1 - at);
        }
      }
    }
    return alarms;
  }
}

function markChanges({ values, rising }: Track, low: number, high: number, bits: Bits, first: number, lane: number) {
  if (rising) {
    for (const frame of [firstFrame(values, (value) => value >= low), firstFrame(values, (value) => value > high)]) {
      if (frame < values.length) bits[first + frame] ^= lane;
    }
    return;
  }
  for (let frame = 0, inside = false; frame < values.length; frame++) {
    if ((values[frame] >= low && values[frame] <= high) === inside) continue;
    inside = !inside;
    bits[first + frame] ^= lane;
  }
}

/** By bisection, for a test that holds from some frame on. */
function firstFrame(values: Float32Array, holds: (value: number) => boolean): number {
  let low = 0;
  for (let high = values.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (holds(values[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** 53 bits, equal for equal truth vectors. */
export function fingerprint(bits: Bits): number {
  let low = 0;
  let high = 0;
  for (let at = 0; at < bits.length; at++) {
    low = (Math.imul(low ^ bits[at] ^ (low >>> 15), 0x9e3779b1) + 1) | 0;
    high = (Math.imul(high ^ (high >>> 13), 0x85ebca6b) + bits[at]) | 0;
  }
  return (low >>> 0) * 2 ** 21 + (high >>> 11);
}
