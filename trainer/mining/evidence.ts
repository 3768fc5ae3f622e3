/**
 * How strongly a formula's firings are tied to failure, as a log-likelihood ratio in nats. Unlike a count of good
 * first alarms, it also rewards part of a cause: an event that comes before every failure, though at other times too.
 * That gives the search a slope to climb.
 */
import { type Bits, type Lanes, popcount, type Strip } from "./lanes.ts";

/** Time is cut into blocks of a third of the lead, counted back from the end. A cause may lie in the nearest few. */
const NEAR_BLOCKS = 18;
/** In blocks. The delay from a cause to the failure may be exact or loose. */
const WINDOWS = [1, 2, 4, 8];

export interface Finding {
  readonly nats: number;
  /** The share of failures that have a firing in the best window. */
  readonly covered: number;
  /** It never fires before that window, nor in a survivor. */
  readonly clean: boolean;
}

/** Of firings. Arrays are by distance from the failure, and start one frame before it: a later alarm is a miss. */
interface Tally {
  /** Lives with one, in each near block; and summed over all other blocks, of survivors too. */
  readonly near: Int32Array;
  far: number;
  /** Lives in which one begins, at each near frame. */
  readonly onsets: Int32Array;
  /** Lives with any. */
  failures: number;
  survivors: number;
}

export class Evidence {
  private readonly blockFrames: number;
  private readonly failing: readonly Strip[];
  private readonly surviving: readonly Strip[];
  private readonly hits: Tally;
  private readonly exposure: Tally;

  constructor({ strips, alive }: Lanes, lead: number) {
    this.blockFrames = Math.max(2, Math.ceil(lead / 3));
    this.failing = strips.filter(({ failed }) => failed);
    this.surviving = strips.filter(({ failed }) => !failed);
    [this.hits, this.exposure] = [0, 1].map(() => {
      const onsets = new Int32Array(NEAR_BLOCKS * this.blockFrames);
      return { near: new Int32Array(NEAR_BLOCKS), far: 0, onsets, failures: 0, survivors: 0 };
    });
    this.count(alive, this.exposure);
  }

  /** The best of: failures against survivors, and a window before the failure against all the time before it. */
  of(bits: Bits): Finding {
    const { hits, exposure, blockFrames } = this;
    this.count(bits, hits);
    const overall = contrast(hits.failures, exposure.failures, hits.survivors, exposure.survivors);
    let best = { nats: overall, covered: hits.failures / exposure.failures, clean: false };
    for (const width of hits.failures > 0 ? WINDOWS : []) {
      const from = densest(hits.onsets, width * blockFrames);
      // The rest of the block in which the window ends counts as a block of its own.
      const [beyond, next] = [from + width * blockFrames, Math.ceil(from / blockFrames) + width];
      let before = hits.far + this.livesWithin(bits, beyond, next * blockFrames - beyond);
      let blocks = exposure.far + exposure.failures * (next - beyond / blockFrames);
      for (let block = next; block < NEAR_BLOCKS; block++) {
        before += hits.near[block];
        blocks += exposure.near[block];
      }
      const [caught, windows] = [this.livesWithin(bits, from, width * blockFrames), blocks / width];
      const byChance = windows * (1 - Math.max(0, 1 - before / blocks) ** width);
      const nats = contrast(caught, exposure.failures, byChance, windows);
      if (nats > best.nats) best = { nats, covered: caught / exposure.failures, clean: before === 0 };
    }
    return best;
  }

  private count(bits: Bits, tally: Tally): void {
    const { blockFrames } = this;
    const { near, onsets } = tally;
    near.fill(0);
    onsets.fill(0);
    tally.far = tally.failures = tally.survivors = 0;
    for (const { start, end } of this.failing) {
      let ever = 0;
      let at = end - 2;
      for (let block = 0; block < NEAR_BLOCKS && at >= start; block++) {
        let fired = 0;
        for (const stop = Math.max(at - blockFrames, start - 1); at > stop; at--) {
          if (bits[at] === 0) continue;
          fired |= bits[at];
          onsets[end - 2 - at] += popcount(at > start ? bits[at] & ~bits[at - 1] : bits[at]);
        }
        near[block] += popcount(fired);
        ever |= fired;
      }
      tally.failures += popcount(ever | this.countFar(bits, start, at + 1, tally));
    }
    for (const { start, end } of this.surviving) tally.survivors += popcount(this.countFar(bits, start, end, tally));
  }

  /** Returns the lanes that fire at all. */
  private countFar(bits: Bits, start: number, end: number, tally: Tally): number {
    const { blockFrames } = this;
    let ever = 0;
    let far = 0;
    for (let at = start; at < end; ) {
      let fired = 0;
      for (const stop = Math.min(at + blockFrames, end); at < stop; at++) fired |= bits[at];
      far += popcount(fired);
      ever |= fired;
    }
    tally.far += far;
    return ever;
  }

  private livesWithin(bits: Bits, from: number, frames: number): number {
    let lives = 0;
    for (const { start, end } of this.failing) {
      let fired = 0;
      for (let at = Math.max(start, end - 1 - from - frames); at < end - 1 - from; at++) fired |= bits[at];
      lives += popcount(fired);
    }
    return lives;
  }
}

/** The start of the first window with the greatest sum. It slides by frames, so that a mere delay gains nothing. */
function densest(counts: Int32Array, width: number): number {
  let best = 0;
  for (let at = 0, sum = 0, most = 0; at < counts.length; at++) {
    sum += counts[at] - (at >= width ? counts[at - width] : 0);
    if (sum <= most) continue;
    most = sum;
    best = Math.max(0, at + 1 - width);
  }
  return best;
}

/** The log-likelihood ratio that hits are likelier in the first group than in the second; 0 if they are not. */
function contrast(hits: number, trials: number, otherHits: number, otherTrials: number): number {
  if (!(hits * otherTrials > otherHits * trials)) return 0;
  const apart = likelihood(hits, trials) + likelihood(otherHits, otherTrials);
  return apart - likelihood(hits + otherHits, trials + otherTrials);
}

function likelihood(hits: number, trials: number): number {
  const share = hits / trials;
  return share > 0 && share < 1 ? hits * Math.log(share) + (trials - hits) * Math.log(1 - share) : 0;
}
