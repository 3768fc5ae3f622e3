/**
 * How strongly a formula's firings are tied to failure, as a log-likelihood ratio in nats. Unlike a count of good
 * first alarms, it also rewards part of a cause: an event that comes before every failure, though at other times too.
 * That gives the search a slope to climb.
 */
import { type Bits, type Lanes, popcount } from "./lanes.ts";

/** Time is cut into blocks of a third of the lead, counted back from the end. A cause may lie in the nearest few. */
const NEAR_BLOCKS = 16;
/** A cause is sought in runs of 1, 2, 4 and 8 blocks, since its delay may be exact or loose. */
const WIDTHS = 4;

/** Lives with a firing, by where it lies. */
class Tally {
  /** In the run of 2^w blocks that starts at near block b: at `w * NEAR_BLOCKS + b`. */
  readonly near = new Int32Array(WIDTHS * NEAR_BLOCKS);
  /** Summed over the earlier blocks of failed lives, and all blocks of survivors. */
  far = 0;
  failures = 0;
  survivors = 0;
}

export class Evidence {
  private readonly blockFrames: number;
  private readonly runs = new Int32Array(NEAR_BLOCKS);
  private readonly hits = new Tally();
  private readonly exposure = new Tally();

  /** Only the lanes in `counted`, a mask for each strip, are looked at. */
  constructor(
    private readonly lanes: Lanes,
    private readonly counted: Int32Array,
    lead: number,
  ) {
    this.blockFrames = Math.max(2, Math.ceil(lead / 3));
    this.count(lanes.alive, this.exposure);
  }

  /** The best of: failures against survivors, and each run of blocks before failure against the time before it. */
  of(bits: Bits): number {
    const { hits, exposure } = this;
    this.count(bits, hits);
    let best = contrast(hits.failures, exposure.failures, hits.survivors, exposure.survivors);
    for (let level = 0; level < WIDTHS; level++) {
      const [row, width] = [level * NEAR_BLOCKS, 1 << level];
      let peak = 0;
      for (let block = 1; block <= NEAR_BLOCKS - width; block++) {
        if (hits.near[row + block] >= hits.near[row + peak]) peak = block;
      }
      let [before, blocks] = [hits.far, exposure.far];
      for (let block = peak + width; block < NEAR_BLOCKS; block++) {
        before += hits.near[block];
        blocks += exposure.near[block];
      }
      if (blocks === 0) continue;
      const chance = 1 - (1 - before / blocks) ** width;
      const runs = blocks / width;
      best = Math.max(best, contrast(hits.near[row + peak], exposure.near[row + peak], chance * runs, runs));
    }
    return best;
  }

  private count(bits: Bits, tally: Tally): void {
    const { blockFrames, runs } = this;
    const { strips } = this.lanes;
    tally.near.fill(0);
    tally.far = tally.failures = tally.survivors = 0;
    for (let strip = 0; strip < strips.length; strip++) {
      const { start, end, failed } = strips[strip];
      const counted = this.counted[strip];
      if (counted === 0) continue;
      let ever = 0;
      let block = 0;
      // An alarm at the frame of the failure is a miss.
      for (let at = failed ? end - 2 : end - 1; at >= start; block++) {
        let fired = 0;
        for (const stop = Math.max(at - blockFrames, start - 1); at > stop; at--) fired |= bits[at];
        fired &= counted;
        ever |= fired;
        if (failed && block < NEAR_BLOCKS) runs[block] = fired;
        else tally.far += popcount(fired);
      }
      if (ever === 0) continue;
      if (failed) {
        tally.failures += popcount(ever);
        while (block < NEAR_BLOCKS) runs[block++] = 0;
        this.countRuns(tally.near);
      } else tally.survivors += popcount(ever);
    }
  }

  /** Each pass joins neighbouring runs into runs of twice the width. */
  private countRuns(near: Int32Array): void {
    const { runs } = this;
    for (let level = 0, width = 1; level < WIDTHS; level++, width *= 2) {
      for (let block = 0; block <= NEAR_BLOCKS - width; block++) {
        near[level * NEAR_BLOCKS + block] += popcount(runs[block]);
        if (block + width < NEAR_BLOCKS) runs[block] |= runs[block + width];
      }
    }
  }
}

/** The log-likelihood ratio that hits are likelier in the first group than in the second; 0 if they are not. */
export function contrast(hits: number, trials: number, otherHits: number, otherTrials: number): number {
  if (hits * otherTrials <= otherHits * trials) return 0;
  return fit(hits, trials) + fit(otherHits, otherTrials) - fit(hits + otherHits, trials + otherTrials);
}

function fit(hits: number, trials: number): number {
  const share = hits / trials;
  return share > 0 && share < 1 ? hits * Math.log(share) + (trials - hits) * Math.log(1 - share) : 0;
}
