/**
 * Chooses the formulas that become alarms, by the first alarm of each life. Each round searches the failures that are
 * still unexplained and adds the formula that is worth most. A false alarm has a price, which starts high and falls
 * until the budget is spent, so that the budget goes to the rules that buy the most warnings with it.
 */
import type { Formula } from "../logic/syntax.ts";
import { Candidates } from "./candidates.ts";
import { earlier, type Leads, Ledger } from "./ledger.ts";
import { lengthOf } from "./shapes.ts";
import { byScore, centre, type Score, type Scored, tune } from "./tuning.ts";
import type { Workbench } from "./workbench.ts";

/** In failures: what a rule must be worth, and a change to one. */
export const LEAST_WORTH = 2;
const LEAST_STEP = 0.4;
/** In failures: the lowest price of a false alarm, and that of a nat of length, which grows with the fleet. */
const LOWEST_PRICE = 0.3;
const LENGTH_PRICE = { least: 0.05, perFailure: 0.0001 };
/** Rules trouble more new survivors than those that they were fitted to, so this share of the budget is kept back. */
const RESERVE = 0.05;
/** The candidates that are tuned in full each round. */
const FINALISTS = 8;
/** The pairs of all atoms are searched if this share of the failures is left, and no candidate explains as much of it. */
const MUCH = 0.25;
/** But not where the rules so far fall short of this share of full credit: those failures follow no exact cause. */
const EXACT = 0.96;

export class Cover {
  readonly formulas: Formula[] = [];
  readonly ledger: Ledger;
  private readonly silence: Leads;
  private readonly prior: Leads;
  private readonly allowed: number;
  private readonly candidates: Candidates;

  /** `priorAlarms` gives, for each life of the fleet, the frame at which the rules that these will join first alarm. */
  constructor(
    readonly bench: Workbench,
    priorAlarms?: Int32Array,
  ) {
    const { lives, sources, goal } = bench;
    this.ledger = new Ledger(lives, goal.lead);
    this.silence = new Int32Array(lives.length).fill(-1);
    this.prior = Int32Array.from(lives, ({ frameCount }, life) => {
      const frame = priorAlarms?.[sources[life]] ?? -1;
      return frame < 0 ? -1 : Math.max(-1, frameCount - 1 - frame);
    });
    this.allowed = Math.ceil((1 - RESERVE) * Math.floor(goal.falseAlarms * this.ledger.survivors + 1e-9));
    this.candidates = new Candidates(bench);
  }

  get credit(): number {
    return this.creditWith(this.formulas);
  }

  /** The most that the prior rules and one candidate would be worth if false alarms were free. */
  get creditAtAnyPrice(): number {
    return this.creditWith(this.candidates.rankedBy((formula) => this.creditWith([formula])).slice(0, 1));
  }

  /** What the prior rules and these formulas are worth together. */
  creditWith(formulas: readonly Formula[]): number {
    return this.ledger.gainOf(this.leadsWith(formulas), this.silence).credit;
  }

  fill(maxFormulas: number): void {
    // At first, the whole budget would have to buy half of the failures.
    const highest = this.allowed > 0 ? this.ledger.failures / 2 / this.allowed : 0;
    for (let price = Math.max(highest, LOWEST_PRICE); price >= LOWEST_PRICE; price /= Math.SQRT2) {
      this.retune(price);
      while (this.formulas.length < maxFormulas && this.add(price)) this.retune(price);
    }
    for (const [position, formula] of this.formulas.entries()) {
      const worth = this.worthBeside(this.formulas.toSpliced(position, 1), LOWEST_PRICE);
      this.formulas[position] = centre(formula, worth, this.bench.vocabulary, 0);
    }
  }

  private leadsWith(formulas: readonly Formula[]): Leads {
    return formulas.map((formula) => this.bench.leadsOf(formula)).reduce(earlier, this.prior);
  }

  private add(price: number): boolean {
    const { bench, ledger } = this;
    const open = this.unexplained();
    const left = open.filter((life) => bench.lives[life].ending === "failed").length;
    if (left <= LEAST_WORTH) return false;
    this.candidates.turnTo(open, left, this.allowed > 0);
    let best = this.bestCandidate(price);
    const isStuck = left > MUCH * ledger.failures && (best?.score ?? 0) < MUCH * left;
    if (isStuck && this.credit >= EXACT * (ledger.failures - left) && this.candidates.widen()) {
      best = this.bestCandidate(price);
    }
    if (best) this.formulas.push(best.formula);
    return best !== undefined;
  }

  /** The lives with no alarm, and the failures with only a late one of the prior rules. */
  private unexplained(): number[] {
    const { lives, goal } = this.bench;
    const leads = this.leadsWith(this.formulas);
    const isLate = (life: number) =>
      leads[life] === 0 || (leads[life] === this.prior[life] && 3 * leads[life] < 2 * goal.lead);
    return [...lives.keys()].filter((life) => leads[life] < 0 || (lives[life].ending === "failed" && isLate(life)));
  }

  private bestCandidate(price: number): Scored | undefined {
    const worth = this.worthBeside(this.formulas, price);
    // One that overspends may be a step away from one that does not, so half are picked with no regard to the budget.
    const finalists = [worth, this.worthBeside(this.formulas, price, Infinity)].flatMap((score) =>
      this.candidates.rankedBy(score).slice(0, FINALISTS / 2),
    );
    return [...new Set(finalists)]
      .map((formula) => tune(formula, worth, this.bench.vocabulary, LEAST_STEP))
      .sort(byScore)
      .find(({ formula, score }) => score >= LEAST_WORTH && this.candidates.isReal(formula));
  }

  /** Tunes each formula beside the others, and drops any that they have made needless. */
  private retune(price: number): void {
    for (let position = this.formulas.length - 1; position >= 0; position--) {
      const worth = this.worthBeside(this.formulas.toSpliced(position, 1), price);
      const { formula, score } = tune(this.formulas[position], worth, this.bench.vocabulary, LEAST_STEP);
      if (score < LEAST_WORTH / 2) this.formulas.splice(position, 1);
      else this.formulas[position] = formula;
    }
  }

  /** In failures warned of, less the price of false alarms and of length. Overspending is worth less than nothing. */
  private worthBeside(others: readonly Formula[], price: number, allowed = this.allowed): Score {
    const { ledger, bench } = this;
    const before = this.leadsWith(others);
    const spare = Math.max(0, allowed - ledger.gainOf(before, this.silence).falseAlarms);
    const lengthPrice = LENGTH_PRICE.least + LENGTH_PRICE.perFailure * ledger.failures;
    return (formula) => {
      const { credit, falseAlarms } = ledger.gainOf(bench.leadsOf(formula), before);
      const worth = credit - price * falseAlarms - lengthPrice * lengthOf(formula, bench.vocabulary);
      return falseAlarms > spare ? Math.min(worth, 0) - (falseAlarms - spare) : worth;
    };
  }
}
