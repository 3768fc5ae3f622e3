/** What first alarms are worth: the failures that they warn of, and the survivors that they trouble. */
import type { Life } from "../../data/fleet.ts";
import type { Alarms } from "./lanes.ts";

/** In failures: what a rule must be worth. */
export const LEAST_WORTH = 2;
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

export function withAlarms(before: Leads, { lives, leads }: Alarms): Leads {
  const first = before.slice();
  for (let at = 0; at < lives.length; at++) first[lives[at]] = Math.max(first[lives[at]], leads[at]);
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

  /** In failures warned of on time, for each life. */
  creditsOf(leads: Leads): Float64Array {
    const credits = new Float64Array(leads.length);
    for (let life = 0; life < leads.length; life++) if (this.failed[life]) credits[life] = this.creditAt(leads[life]);
    return credits;
  }

  falseAlarmsOf(leads: Leads): number {
    let falseAlarms = 0;
    for (let life = 0; life < leads.length; life++) if (leads[life] >= 0 && !this.failed[life]) falseAlarms++;
    return falseAlarms;
  }

  /** What these alarms add to those that came `before`. In a resample, each life counts as so many `copies`. */
  gainOf({ lives, leads }: Alarms, before: Leads, copies?: Uint8Array): { credit: number; falseAlarms: number } {
    let credit = 0;
    let falseAlarms = 0;
    for (let at = 0; at < lives.length; at++) {
      const life = lives[at];
      if (leads[at] <= before[life]) continue;
      const weight = copies ? copies[life] : 1;
      if (this.failed[life]) credit += weight * (this.creditAt(leads[at]) - this.creditAt(before[life]));
      else if (before[life] < 0) falseAlarms += weight;
    }
    return { credit, falseAlarms };
  }

  private creditAt(lead: number): number {
    return this.credits[Math.min(lead + 1, this.credits.length - 1)];
  }
}

/** Level over all leads that are on time, so that no rule is bent out of its meaning to gain a frame or two. */
function creditFor(ratio: number, floor: number): number {
  if (ratio <= 0) return 0;
  if (ratio < 2 / 3) return UNTIMELY + (1 - UNTIMELY) * 1.5 * ratio;
  return 1 - ((1 - floor) * Math.max(0, ratio - 4 / 3)) / (LONG_BEFORE - 4 / 3);
}
