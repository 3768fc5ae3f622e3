/**
 * How strongly a formula's firings are tied to failure, as a log-likelihood ratio in nats. Unlike a count of good
 * first alarms, it also rewards part of a cause: an event that comes before every failure, though at other times too.
 * That gives the search a slope to climb.
 */
import type { Formula } from "../../logic/syntax/syntax.ts";
import { type Bits, popcount, type Strip } from "./lanes.ts";
import { once } from "./operators.ts";
import { warmUpOf } from "./shapes.ts";
import type { Truths } from "./truths.ts";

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
  private readonly nearBlocks: number;
  private readonly windows = [1];
  private readonly failing: readonly Strip[];
  private readonly surviving: readonly Strip[];
  private readonly hits: Tally;
  /** By the frames that a formula needs before it can hold. */
  private readonly exposures: Tally[] = [];

  constructor(
    private readonly truths: Truths,
    lead: number,
    reach: number,
  ) {
    // Time is cut into blocks of a third of the lead, counted back from the end. A cause may lie in the nearest.
    this.blockFrames = Math.max(2, Math.ceil(lead / 3));
    this.nearBlocks = 3 * reach;
    // The delay from a cause to the failure may be exact or loose.
    for (let blocks = 1; blocks <= reach; blocks *= 2) this.windows.push(blocks * this.blockFrames);
    this.failing = truths.lanes.strips.filter(({ failed }) => failed);
    this.surviving = truths.lanes.strips.filter(({ failed }) => !failed);
    this.hits = this.blankTally();
  }

  /** The best of: failures against survivors, and a window before the failure against all the time before it. */
  of(formula: Formula): Finding {
    const { blockFrames } = this;
    const [{ failures, survivors }, exposure] = [this.exposureAfter(0), this.exposureAfter(warmUpOf(formula))];
    const bits = this.truths.of(formula);
    const hits = this.count(bits, this.hits);
    const overall = contrast(hits.failures, exposure.failures, hits.survivors, exposure.survivors);
    let best = { nats: overall, covered: hits.failures / failures, clean: false };
    if (hits.failures === 0) return best;
    for (const frames of this.windows) {
      const from = densest(hits.onsets, frames);
      // The rest of the block in which the window ends counts as a block of its own.
      const [beyond, next] = [from + frames, Math.ceil((from + frames) / blockFrames)];
      const rest = next * blockFrames - beyond;
      let before = hits.far + livesWithin(this.failing, bits, beyond, rest);
      let blocks = exposure.far + (exposure.near[next - 1] * rest) / blockFrames;
      for (let block = next; block < this.nearBlocks; block++) {
        before += hits.near[block];
        blocks += exposure.near[block];
      }
      const caught = frames > 1 ? livesWithin(this.failing, bits, from, frames) : hits.onsets[from];
      const windows = (blocks * blockFrames) / frames;
      const usually = 1 - Math.max(0, 1 - before / blocks) ** (frames / blockFrames);
      // The narrower the window, the more places it was picked from.
      const picking = Math.log(hits.onsets.length / frames);
      const nats = contrast(caught, failures, usually * windows, windows) - picking;
      if (nats <= best.nats) continue;
      // What survivors show at that time too tells where records end, not that they end in failure.
      const marksEnds = 2 * livesWithin(this.surviving, bits, from, frames) * failures > caught * survivors;
      if (!marksEnds) best = { nats, covered: caught / failures, clean: before === 0 };
    }
    return best;
  }

  /** The frames at which a formula has its chance. Its silence before them shows only that the unit is young. */
  private exposureAfter(warmUp: number): Tally {
    const { lanes } = this.truths;
    this.exposures[warmUp] ??= this.count(
      once(lanes, lanes.alive, { from: warmUp, to: warmUp }, lanes.blank()),
      this.blankTally(),
    );
    return this.exposures[warmUp];
  }

  private blankTally(): Tally {
    const onsets = new Int32Array(this.nearBlocks * this.blockFrames);
    return { near: new Int32Array(this.nearBlocks), far: 0, onsets, failures: 0, survivors: 0 };
  }

  private count(bits: Bits, tally: Tally): Tally {
    const { blockFrames } = this;
    const { near, onsets } = tally;
    near.fill(0);
    onsets.fill(0);
    tally.far = tally.failures = tally.survivors = 0;
    for (const { start, end } of this.failing) {
      let ever = 0;
      let at = end - 2;
      for (let block = 0; block < this.nearBlocks && at >= start; block++) {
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
    return tally;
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
}

function livesWithin(strips: readonly Strip[], bits: Bits, from: number, frames: number): number {
  let lives = 0;
  for (const { start, end } of strips) {
    let fired = 0;
    for (let at = Math.max(start, end - 1 - from - frames); at < end - 1 - from; at++) fired |= bits[at];
    lives += popcount(fired);
  }
  return lives;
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
export function contrast(hits: number, trials: number, otherHits: number, otherTrials: number): number {
  if (!(hits * otherTrials > otherHits * trials)) return 0;
  const apart = likelihood(hits, trials) + likelihood(otherHits, otherTrials);
  return apart - likelihood(hits + otherHits, trials + otherTrials);
}

function likelihood(hits: number, trials: number): number {
  const share = hits / trials;
  return share > 0 && share < 1 ? hits * Math.log(share) + (trials - hits) * Math.log(1 - share) : 0;
}
