/** What first alarms are worth: the failures that they warn of, and the survivors that they trouble. */
import type { Life } from "../data/fleet.ts";

/** A warning at the wrong time is worth this much of one on time. */
export const UNTIMELY = 0.85;
/** It takes this many survivors to show that an alarm long before a failure was a warning of it, and not chance. */
const WITNESSES = 30;
/** Without them, it is a nuisance: worse than silence. */
const NUISANCE = -0.5;
/** In wanted leads: where an alarm is as early as makes any difference. */
const LONG_BEFORE = 3;

/** For each life, the frames left at its first alarm; -1 if it has none. */
export type Leads = Int32Array;

export function earlier(leads: Leads, others: Leads): Leads {
  const first = new Int32Array(leads.length);
  for (let life = 0; life < leads.length; life++) first[life] = Math.max(leads[life], others[life]);
  return first;
}

export class Ledger {
  readonly failures: number;
  readonly survivors: number;
  private readonly failed: Uint8Array;
  /** From a lead of -1. */
  private readonly credits: Float64Array;

  constructor(lives: readonly Life[], wanted: number) {
    this.failed = Uint8Array.from(lives, ({ ending }) => +(ending === "failed"));
    this.failures = lives.filter(({ ending }) => ending === "failed").length;
    this.survivors = lives.length - this.failures;
    const floor = this.survivors >= WITNESSES ? UNTIMELY : NUISANCE;
    this.credits = Float64Array.from({ length: LONG_BEFORE * wanted + 2 }, (_, at) =>
      creditFor((at - 1) / wanted, floor),
    );
  }

  /** What `leads` add to the alarms that came `before`. Credit is in failures warned of on time. */
  gainOf(leads: Leads, before: Leads): { credit: number; falseAlarms: number } {
    const { credits, failed } = this;
    const last = credits.length - 1;
    let credit = 0;
    let falseAlarms = 0;
    for (let life = 0; life < leads.length; life++) {
      if (leads[life] <= before[life]) continue;
      if (failed[life]) credit += credits[Math.min(leads[life] + 1, last)] - credits[Math.min(before[life] + 1, last)];
      else if (before[life] < 0) falseAlarms++;
    }
    return { credit, falseAlarms };
  }
}

/** Level over all leads that are on time, so that no rule is bent out of its meaning to gain a frame or two. */
function creditFor(ratio: number, floor: number): number {
  if (ratio <= 0) return 0;
  if (ratio < 2 / 3) return UNTIMELY + (1 - UNTIMELY) * 1.5 * ratio;
  return 1 - ((1 - floor) * Math.max(0, ratio - 4 / 3)) / (LONG_BEFORE - 4 / 3);
}
