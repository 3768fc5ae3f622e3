/**
 * Lives side by side in the bits of a word. A strip holds up to 32 lives, one to a lane, with a word for each frame
 * and their last frames in line. One instruction thus steps an operator for 32 lives, and one popcount tells how many
 * of them fire at a given lead.
 */
import { lowestBit } from "../../../core/bits.ts";
import type { Life } from "../../data/fleet.ts";
import type { Alarms } from "../selection/alarms.ts";
import { firstFrom, type Track, valuesOf } from "./tracks.ts";

const LANES = 32;

/** One truth for each frame of each life. Bits before the start of a life are 0. */
export type Bits = Int32Array;

export interface Truth {
  readonly bits: Bits;
  /** Rising. All other words are 0, so that what rests on a rare event costs little. */
  places: Int32Array;
}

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
  /** The place of every word. */
  readonly everywhere: Int32Array;
  /** Scratch space for `pinpoint`. */
  private readonly gathered: Int32Array;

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
    this.everywhere = this.blank().map((_, at) => at);
    this.gathered = this.blank();
    this.alive = this.blank();
    for (const strip of this.strips) {
      for (const [lane, life] of strip.lives.entries()) this.alive[strip.end - lives[life].frameCount] |= 1 << lane;
      for (let at = strip.start + 1; at < strip.end; at++) this.alive[at] |= this.alive[at - 1];
    }
  }

  blank(): Bits {
    return new Int32Array(this.words);
  }

  /** Any of its words may be set. */
  anywhere(bits: Bits): Truth {
    return { bits, places: this.everywhere };
  }

  /** Finds the words that are set, which pays for a truth that is used again. */
  pinpoint(truth: Truth): Truth {
    const { gathered, everywhere } = this;
    const { bits } = truth;
    if (truth.places !== everywhere) return truth;
    let count = 0;
    for (let at = 0; at < bits.length; at++) if (bits[at] !== 0) gathered[count++] = at;
    // A view takes no memory, and shows that this was done.
    truth.places = 2 * count > bits.length ? everywhere.subarray() : gathered.slice(0, count);
    return truth;
  }

  /** True where a life's value is at least `least`, so never where it is missing. `out` must be blank. */
  from(column: readonly Track[], least: number, out: Bits): Bits {
    // Each lane is marked where its truth changes, and one pass over the strip then fills in the rest.
    for (const { start, end, lives } of this.strips) {
      let isMarked = false;
      for (let lane = 0; lane < lives.length; lane++) {
        const track = column[lives[lane]];
        if (track.greatest < least) continue;
        markChanges(track, least, out, end - track.frames, 1 << lane);
        isMarked = true;
      }
      for (let at = start, word = 0; isMarked && at < end; at++) out[at] = word ^= out[at];
    }
    return out;
  }

  /** Where the value is `first`, where it is one more, and so on for 32. None for a value that never occurs. */
  byCode(column: readonly Track[], first: number, blank: () => Bits): Bits[] {
    const codes: Bits[] = Array(32);
    for (const { end, lives } of this.strips) {
      for (let lane = 0; lane < lives.length; lane++) {
        const values = valuesOf(column[lives[lane]]);
        for (let frame = 0, at = end - values.length; at < end; at++) {
          const offset = values[frame++] - first;
          const code = offset & 31;
          if (code !== offset) continue;
          codes[code] ??= blank();
          codes[code][at] |= 1 << lane;
        }
      }
    }
    return codes;
  }

  /** The first true frame of each life that has one. */
  alarmsOf({ bits, places }: Truth): Alarms {
    const alarms = { lives: [] as number[], leads: [] as number[] };
    let next = 0;
    for (const { end, lives } of this.strips) {
      for (let seen = 0; next < places.length && places[next] < end; next++) {
        const at = places[next];
        for (let fresh = bits[at] & ~seen; fresh !== 0; fresh &= fresh - 1) {
          alarms.lives.push(lives[lowestBit(fresh)]);
          alarms.leads.push(end - 1 - at);
        }
        seen |= bits[at];
      }
    }
    return alarms;
  }
}

/** For a track whose greatest value is at least `least`. Its first frame is at the word `first`. */
function markChanges(track: Track, least: number, bits: Bits, first: number, lane: number): void {
  const { values, starts } = track;
  if (track.rising || (track.whole && track.least >= least)) {
    const run = firstFrom(values, least);
    bits[first + (starts ? starts[run] : run)] ^= lane;
    return;
  }
  // With no branch on the value, which noise would make slow.
  for (let run = 0, held = 0; run < values.length; run++) {
    const holds = lane & -(values[run] >= least);
    bits[first + (starts ? starts[run] : run)] ^= holds ^ held;
    held = holds;
  }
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
