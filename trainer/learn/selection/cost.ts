/**
 * The one cost and the one false-alarm budget. A missed failure costs 1, and a warning the square of its error in
 * wanted leads, up to a ceiling. False alarms cost nothing, but may not pass the budget.
 */
import { shareInterval } from "../../../core/statistics.ts";
import type { Life } from "../../data/fleet.ts";
import { type Grade, gradeOfLead } from "../../scoring/summary.ts";
import type { Goal } from "../goal/goal.ts";
import { type LearnerSettings, settingsOf } from "../settings/settings.ts";
import type { Alarms, Leads } from "./alarms.ts";

/** What a change to a pool takes off its cost, and the false alarms that it adds. */
export interface Change {
  readonly gain: number;
  readonly falseAlarms: number;
}

export class Cost {
  readonly settings: LearnerSettings["selection"];
  readonly failed: Uint8Array;
  readonly failures: number;
  readonly survivors: number;
  /** The survivors that may alarm. */
  readonly allowed: number;
  private readonly repaired: Uint8Array;
  private readonly ceiling: number;

  constructor(
    readonly lives: readonly Life[],
    readonly goal: Goal,
  ) {
    this.settings = settingsOf(goal, "selection");
    const { witnesses, untimely, nuisance, confidence } = this.settings;
    this.failed = Uint8Array.from(lives, ({ ending }) => +(ending === "failed"));
    this.repaired = Uint8Array.from(lives, ({ ending }) => +(ending === "repaired"));
    this.failures = lives.filter(({ ending }) => ending === "failed").length;
    this.survivors = lives.length - this.failures;
    this.allowed = binomialBound(this.survivors, goal.falseAlarms, confidence);
    this.ceiling = this.survivors >= witnesses ? untimely : nuisance;
  }

  /** Of one failure. */
  at(lead: number): number {
    const error = lead / this.goal.lead - 1;
    return lead > 0 ? Math.min(error * error, this.ceiling) : 1;
  }

  falseAlarmsOf(leads: Leads): number {
    let count = 0;
    for (let life = 0; life < leads.length; life++) if (leads[life] >= 0 && !this.failed[life]) count++;
    return count;
  }

  /** The false alarms that may still be added. A deployed pool may be past the budget already. */
  spareBeside(leads: Leads): number {
    return Math.max(0, this.allowed - this.falseAlarmsOf(leads));
  }

  /** The least budget, in whole percents, that allows so many false alarms. */
  shareFor(falseAlarms: number): number {
    let percent = Math.floor((100 * falseAlarms) / this.survivors);
    while (binomialBound(this.survivors, percent / 100, this.settings.confidence) < falseAlarms) percent++;
    return percent / 100;
  }

  onTimeOf(leads: Leads): number {
    return leads.filter((lead, life) => this.failed[life] && this.gradeOf(lead) === "on time").length;
  }

  /** Whether so many warnings are surely on time that little is left to gain. */
  isSettled(leads: Leads): boolean {
    return shareInterval(this.onTimeOf(leads), this.failures)[0] >= this.settings.settled;
  }

  /** Of adding a rule to those that alarmed `before`. */
  changeBy({ lives, leads }: Alarms, before: Leads): Change {
    let gain = 0;
    let falseAlarms = 0;
    for (let at = 0; at < lives.length; at++) {
      const life = lives[at];
      if (leads[at] <= before[life]) continue;
      if (this.failed[life]) gain += this.at(before[life]) - this.at(leads[at]);
      else if (before[life] < 0) falseAlarms++;
    }
    return { gain, falseAlarms };
  }

  /** From one pool to another. It is `clear` if a paired test tells it from chance: `leastFailures` that gain alike do. */
  changeBetween(before: Leads, after: Leads): Change & { readonly clear: boolean } {
    let gain = 0;
    let squares = 0;
    let falseAlarms = 0;
    for (let life = 0; life < before.length; life++) {
      if (before[life] === after[life]) continue;
      if (this.failed[life]) {
        const saved = this.at(before[life]) - this.at(after[life]);
        gain += saved;
        squares += saved * saved;
      } else falseAlarms += +(after[life] >= 0) - +(before[life] >= 0);
    }
    const clear = gain > Math.sqrt((this.settings.leastFailures - 1) * squares);
    return { gain, clear, falseAlarms };
  }

  /** The gain, less the price of `size` atoms, operators and index terms, for each false alarm that it spends. */
  meritOf({ gain, falseAlarms }: Change, size: number): number {
    const { sizePrice, unseenAlarms } = this.settings;
    const worth = gain - sizePrice * Math.sqrt(this.failures) * size;
    return worth > 0 ? worth / (1 + Math.max(0, falseAlarms) / unseenAlarms) : worth;
  }

  /**
   * Right-censoring: a rule's alarms, without those whose outcome is unknown because the life ended within the horizon.
   * A repair may have been made to head the failure off. A record that just stops is given the same doubt only if the
   * rule is on time for most failures, and does not foretell where records stop: one that is cut at a chance moment after a right
   * warning mostly ends sooner than the failure would have come.
   */
  uncensored(alarms: Alarms): Alarms {
    const { lives, leads } = alarms;
    const { failed, repaired, goal, settings } = this;
    let timely = 0;
    let foretold = 0;
    for (let at = 0; at < lives.length; at++) {
      const grade = this.gradeOf(leads[at]);
      if (failed[lives[at]]) timely += +(grade === "on time");
      else if (!repaired[lives[at]] && grade !== "early") foretold += grade === "on time" ? 1 : -1;
    }
    const doubtsOpen = timely > settings.trusted * this.failures && foretold <= settings.leastFailures;
    const isUnknown = (life: number, at: number) =>
      !failed[life] && leads[at] <= goal.horizon && (doubtsOpen || repaired[life]);
    const censored = lives.filter(isUnknown);
    if (censored.length === 0) return alarms;
    const isKnown = (_: number, at: number) => !isUnknown(lives[at], at);
    return { lives: lives.filter(isKnown), leads: leads.filter(isKnown), censored };
  }

  /** Of a warning, were its life to end in failure. */
  private gradeOf(lead: number): Grade {
    return gradeOfLead("failed", Math.max(lead, 0), this.goal);
  }
}

/** The most alarms among `trials` lives that leave it `confidence` sure that their rate is within `share`; at least 0. */
export function binomialBound(trials: number, share: number, confidence: number): number {
  if (share >= 1) return trials;
  let logChance = trials * Math.log1p(-share);
  let count = 0;
  for (let atMost = Math.exp(logChance); atMost <= 1 - confidence && count < trials; atMost += Math.exp(logChance)) {
    logChance += Math.log((share * (trials - count)) / ((1 - share) * ++count));
  }
  return Math.max(0, count - 1);
}
