/** What a set of first alarms is worth: the failures that it warns of, and the survivors that it troubles. */
import type { Life } from "../data/fleet.ts";
import type { Goal } from "../learning/learner.ts";
import { type Bits, type Lanes, popcount } from "./lanes.ts";

/** A warning at the wrong time is worth this much of one on time. */
export const UNTIMELY = 0.75;
/** It takes this many survivors to show that an alarm long before a failure was a warning of it, and not chance. */
const WITNESSES = 30;

interface Account {
  /** In failures warned of on time. */
  readonly credit: number;
  readonly falseAlarms: number;
}

export class Ledger {
  readonly failures: number;
  readonly survivors: number;
  private readonly longBefore: number;
  private readonly creditByLead: Float64Array;

  constructor(
    readonly lanes: Lanes,
    private readonly goal: Goal,
  ) {
    this.failures = lanes.lives.filter(({ ending }) => ending === "failed").length;
    this.survivors = lanes.lives.length - this.failures;
    this.longBefore = this.survivors >= WITNESSES ? UNTIMELY : 0;
    this.creditByLead = Float64Array.from({ length: 3 * goal.lead }, (_, lead) => this.creditFor(lead));
  }

  /** Level over all leads that are on time, so that no rule is bent out of its meaning to gain a frame or two. */
  private creditFor(lead: number): number {
    const ratio = lead / this.goal.lead;
    if (lead === 0) return 0;
    if (ratio < 2 / 3) return UNTIMELY + (1 - UNTIMELY) * 1.5 * ratio;
    return 1 - (1 - this.longBefore) * Math.min(1, Math.max(0, 0.6 * (ratio - 4 / 3)));
  }

  /** Of the first frame in each life where either holds. */
  of(bits: Bits, others: Bits): Account {
    const { creditByLead, longBefore } = this;
    let [credit, falseAlarms] = [0, 0];
    for (const { start, end, failed } of this.lanes.strips) {
      const near = failed ? Math.max(start, end - creditByLead.length) : end;
      let seen = 0;
      for (let at = start; at < near; at++) seen |= bits[at] | others[at];
      if (failed) credit += longBefore * popcount(seen);
      else falseAlarms += popcount(seen);
      for (let at = near; at < end; at++) {
        const fresh = (bits[at] | others[at]) & ~seen;
        if (fresh !== 0) credit += creditByLead[end - 1 - at] * popcount(fresh);
        seen |= fresh;
      }
    }
    return { credit, falseAlarms };
  }
}

/** Frames left at an alarm at this frame, counted from 0. No alarm, which is -1, is a miss. */
export function leadAt({ frameCount }: Life, frame: number): number {
  return frame < 0 ? 0 : frameCount - 1 - frame;
}
