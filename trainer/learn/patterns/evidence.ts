/**
 * How strongly a formula's firings are tied to failure, as a log-likelihood ratio in nats. Unlike a count of good
 * first alarms, it also rewards part of a cause: an event that comes before every failure, though at other times too.
 * That gives the search a slope to climb.
 */
import { sum } from "../../../core/statistics.ts";
import type { Formula } from "../../logic/syntax/syntax.ts";
import { type Bits, type Lanes, popcount, type Strip, type Truth } from "./lanes.ts";
import { once } from "./operators.ts";
import { warmUpOf } from "./shapes.ts";
import type { Truths } from "./truths.ts";

export interface Finding {
  readonly nats: number;
  /** The most that it or a narrower formula could have, given the failures in which it fires at all. */
  readonly ceiling: number;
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
  /** For each word, the end of its block. */
  private readonly blockEnds: Int32Array;
  private readonly hits: Tally;
  /** By the failures in which a formula fires: its evidence, were that at one lead and at no other time. */
  private readonly ceilings: readonly number[];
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
    this.blockEnds = blockEndsOf(truths.lanes, this.blockFrames, this.hits.onsets.length);
    const { failures, survivors, near, far, onsets } = this.exposureAfter(0);
    const frames = (far + sum(near)) * this.blockFrames;
    this.ceilings = Array.from({ length: failures + 1 }, (_, hits) =>
      Math.max(contrast(hits, failures, 0, survivors), contrast(hits, failures, 0, frames) - Math.log(onsets.length)),
    );
  }

  /** The most that any formula could have. */
  get ceiling(): number {
    return this.ceilings[this.ceilings.length - 1];
  }

  /**
   * The best of: failures against survivors, and a window before the failure against all the time before it. Windows
   * are skipped unless its ceiling is above `wanted`.
   */
  of(formula: Formula, wanted = 0): Finding {
    const { blockFrames } = this;
    const { failures, survivors } = this.exposureAfter(0);
    const exposure = this.exposureAfter(warmUpOf(formula));
    const truth = this.truths.of(formula);
    const { bits } = truth;
    const hits = this.count(truth, this.hits);
    const ceiling = this.ceilings[hits.failures];
    const overall = contrast(hits.failures, exposure.failures, hits.survivors, exposure.survivors);
    let best = { nats: overall, ceiling, covered: hits.failures / failures, clean: false };
    if (ceiling <= wanted) return best;
    for (const frames of this.windows) {
      const from = densest(hits.onsets, frames);
      // The rest of the block in which the window ends counts as a block of its own.
      const beyond = from + frames;
      const next = Math.ceil(beyond / blockFrames);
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
      if (!marksEnds) best = { nats, ceiling, covered: caught / failures, clean: before === 0 };
    }
    return best;
  }

  /** The frames at which a formula has its chance. Its silence before them shows only that the unit is young. */
  private exposureAfter(warmUp: number): Tally {
    const { lanes } = this.truths;
    this.exposures[warmUp] ??= this.count(
      lanes.anywhere(once(lanes, lanes.alive, { from: warmUp, to: warmUp }, lanes.blank())),
      this.blankTally(),
    );
    return this.exposures[warmUp];
  }

  private blankTally(): Tally {
    const onsets = new Int32Array(this.nearBlocks * this.blockFrames);
    return { near: new Int32Array(this.nearBlocks), far: 0, onsets, failures: 0, survivors: 0 };
  }

  private count({ bits, places }: Truth, tally: Tally): Tally {
    const { blockFrames, blockEnds } = this;
    const { near, onsets } = tally;
    near.fill(0);
    onsets.fill(0);
    tally.far = tally.failures = tally.survivors = 0;
    let next = 0;
    for (const { start, end, failed } of this.truths.lanes.strips) {
      const last = failed ? end - 2 : end - 1;
      let ever = 0;
      while (next < places.length && places[next] < end) {
        const first = places[next];
        if (bits[first] === 0 || first > last) {
          next++;
          continue;
        }
        const stop = blockEnds[first];
        let fired = 0;
        for (; next < places.length && places[next] < stop; next++) fired |= bits[places[next]];
        ever |= fired;
        if (!failed || last - first >= onsets.length) {
          tally.far += popcount(fired);
          continue;
        }
        near[((last - first) / blockFrames) | 0] += popcount(fired);
        for (let at = first, earlier = first > start ? bits[first - 1] : 0; at < stop; earlier = bits[at++]) {
          onsets[last - at] += popcount(bits[at] & ~earlier);
        }
      }
      if (failed) tally.failures += popcount(ever);
      else tally.survivors += popcount(ever);
    }
    return tally;
  }
}

/** Blocks are counted back from a failure over `nearFrames`, and elsewhere from the start of a strip. */
function blockEndsOf(lanes: Lanes, frames: number, nearFrames: number): Int32Array {
  const ends = lanes.blank();
  for (const { start, end, failed } of lanes.strips) {
    const near = failed ? Math.max(start, end - 1 - nearFrames) : end;
    for (let at = start; at < near; at += frames) ends.fill(Math.min(at + frames, near), at, at + frames);
    for (let at = end - 1; at > near; at -= frames) ends.fill(at, Math.max(near, at - frames), at);
  }
  return ends;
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
  for (let at = 0, total = 0, most = 0; at < counts.length; at++) {
    total += counts[at] - (at >= width ? counts[at - width] : 0);
    if (total <= most) continue;
    most = total;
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
