/** What formulas would be worth in the pool: their first alarms on all the loop's lives, at the loop's cost. */
import type { Formula } from "../../logic/syntax/syntax.ts";
import type { Alarms, Leads } from "../selection/alarms.ts";
import type { Change, Cost } from "../selection/cost.ts";
import { waitsOf } from "../selection/timing.ts";
import { contrast } from "./evidence.ts";
import { sizeOf } from "./shapes.ts";
import type { Truths } from "./truths.ts";
import type { Score } from "./tuning.ts";

interface Replayed {
  readonly alarms: Alarms;
  readonly failures: number;
  waits?: ReturnType<typeof waitsOf>;
}

export class Merits {
  private readonly byText = new Map<string, Replayed>();
  private readonly byFormula = new WeakMap<Formula, Replayed>();

  constructor(
    private readonly truths: Truths,
    private readonly cost: Cost,
  ) {}

  alarmsOf(formula: Formula): Alarms {
    return this.replayed(formula).alarms;
  }

  /** The failed lives in which it fires. */
  failuresOf(formula: Formula): number {
    return this.replayed(formula).failures;
  }

  survivorsOf(formula: Formula): number {
    return this.alarmsOf(formula).lives.length - this.failuresOf(formula);
  }

  /** The evidence that it fires in failed lives more often than in survivors, in nats. */
  contrastOf(formula: Formula): number {
    return contrast(this.failuresOf(formula), this.cost.failures, this.survivorsOf(formula), this.cost.survivors);
  }

  /** Of adding it to the rules that alarmed `before`: at once, and after a wait. */
  changesBy(formula: Formula, before: Leads): Change[] {
    const replayed = this.replayed(formula);
    replayed.waits ??= waitsOf(replayed.alarms, this.cost);
    return replayed.waits.map(({ alarms, handicap }) => {
      const { gain, falseAlarms } = this.cost.changeBy(alarms, before);
      return { gain: gain - handicap, falseAlarms };
    });
  }

  /** At its best timing. Adding more than `spare` false alarms is worth less than nothing. */
  scoreBeside(before: Leads, spare: number): Score {
    return (formula) =>
      this.bestOf(formula, before, (change, size) => {
        const merit = this.cost.meritOf(change, size);
        return change.falseAlarms > spare ? Math.min(merit, 0) - (change.falseAlarms - spare) : merit;
      });
  }

  /** Its score, were it rid of its false alarms at no loss. */
  hopeOf(formula: Formula, before: Leads): number {
    return this.bestOf(formula, before, ({ gain }, size) => this.cost.meritOf({ gain, falseAlarms: 0 }, size));
  }

  private bestOf(formula: Formula, before: Leads, meritOf: (change: Change, size: number) => number): number {
    const size = sizeOf(formula);
    return this.changesBy(formula, before).reduce((best, change) => Math.max(best, meritOf(change, size)), -Infinity);
  }

  private replayed(formula: Formula): Replayed {
    const seen = this.byFormula.get(formula);
    if (seen) return seen;
    const text = JSON.stringify(formula);
    const replayed = this.byText.get(text) ?? this.replay(formula);
    this.byText.set(text, replayed);
    this.byFormula.set(formula, replayed);
    return replayed;
  }

  private replay(formula: Formula): Replayed {
    const alarms = this.truths.lanes.alarmsOf(this.truths.of(formula));
    return { alarms, failures: alarms.lives.reduce((failures, life) => failures + this.cost.failed[life], 0) };
  }
}
