/**
 * Chooses the formulas that become alarms, by the first alarm of each life. Each round searches the failures that are
 * still unexplained and adds the formula that is worth most. If failures are left and there is a false-alarm budget to
 * spend on them, the choice is then made again, by consensus.
 */
import { sum } from "../../../core/statistics.ts";
import type { Atom, Formula } from "../../logic/syntax/syntax.ts";
import { Candidates } from "./candidates.ts";
import { byConsensus } from "./consensus.ts";
import { Evidence, LEAST_EVIDENCE } from "./evidence.ts";
import { LEAST_WORTH, type Leads, type Ledger, withAlarms } from "./ledger.ts";
import { lengthOf, rewrites, withoutWait } from "./shapes.ts";
import { byScore, centre, reworded, type Score, type Scored, tune } from "./tuning.ts";
import type { Workbench } from "./workbench.ts";

/** In failures: what a change to a rule must be worth. */
const LEAST_STEP = 0.4;
/** In failures: the lowest price of a false alarm, and that of a nat of length, which grows with the fleet. */
const LOWEST_PRICE = 0.3;
const LENGTH_PRICE = { least: 0.05, perFailure: 0.0001 };
/** While formulas are sought, the price is such that the whole budget would have to buy this share of the failures. */
const SEARCH_SHARE = 0.1;
/** Rules trouble more new survivors than those that they were fitted to, so this share of the budget is kept back. */
const RESERVE = 0.05;
/** In nats: what a plainer formula may have over a rule. */
const SLACK = 2;
/** The candidates that are tuned in full each round. */
const FINALISTS = 8;
/** The search is widened if this share of the failures is left, and no candidate explains as much of it. */
const MUCH = 0.25;
/** But not where the rules so far fall short of this share of full credit: those failures follow no exact cause. */
const EXACT = 0.96;
/** A rule that alarms in more than this share of survivors is of no use at any budget. */
const FEW_SURVIVORS = 0.25;

export class Cover {
  formulas: Formula[] = [];
  private readonly ledger: Ledger;
  private readonly prior: Leads;
  private readonly allowed: number;
  private readonly candidates: Candidates;

  /** `priorAlarms` gives, for each life of the fleet, the frame at which the rules that these will join first alarm. */
  constructor(
    readonly bench: Workbench,
    private readonly atoms: readonly Atom[],
    priorAlarms?: Int32Array,
  ) {
    const { lives, sources, goal } = bench;
    this.ledger = bench.ledger;
    this.prior = Int32Array.from(lives, ({ frameCount }, life) => {
      const frame = priorAlarms?.[sources[life]] ?? -1;
      return frame < 0 ? -1 : Math.max(-1, frameCount - 1 - frame);
    });
    const budget = Math.floor(goal.falseAlarms * this.ledger.survivors + 1e-9);
    this.allowed = Math.max(Math.ceil((1 - RESERVE) * budget), this.ledger.falseAlarmsOf(this.prior));
    this.candidates = new Candidates(bench, atoms);
  }

  get credit(): number {
    return this.creditWith(this.formulas);
  }

  /** The most that these rules, and the prior ones, could add to another cover. */
  edgeOver(other: Cover): number {
    const [ours, theirs] = [this, other].map((cover) => cover.ledger.creditsOf(cover.leadsWith(cover.formulas)));
    return sum(ours.map((credit, life) => Math.max(0, credit - Math.max(0, theirs[life]))));
  }

  /** A candidate that would bring the credit above `least`, at a few more false alarms than the budget allows. */
  forbidden(least: number): Formula | undefined {
    const worth = this.worthBeside([], LOWEST_PRICE, FEW_SURVIVORS * this.ledger.survivors);
    const [best] = this.ledger.survivors > 0 ? this.candidates.rankedBy(worth) : [];
    return best && this.creditWith([]) + worth(best) > least ? best : undefined;
  }

  /** What a formula is worth by itself. */
  creditOf(formula: Formula): number {
    return this.ledger.gainOf(this.bench.alarmsOf(formula), new Int32Array(this.prior.length).fill(-1)).credit;
  }

  /** What the prior rules and these formulas are worth together. */
  creditWith(formulas: readonly Formula[]): number {
    return sum(this.ledger.creditsOf(this.leadsWith(formulas)));
  }

  fill(maxFormulas: number): void {
    const { ledger, allowed } = this;
    const price = allowed > 0 ? Math.max(LOWEST_PRICE, (SEARCH_SHARE * ledger.failures) / allowed) : LOWEST_PRICE;
    while (this.formulas.length < maxFormulas && this.add(price)) this.retune(price);
    if (allowed > 0 && this.credit < EXACT * ledger.failures) {
      const evidence = new Evidence(this.bench.truths, this.bench.goal.lead);
      const found = [
        ...this.formulas,
        ...this.candidates.rankedBy(this.worthBeside([], price)).filter((formula) => this.isReal(formula, evidence)),
      ];
      this.formulas = byConsensus(this.bench, this.atoms, found, this.prior, allowed);
      this.trim(maxFormulas);
    }
    for (const [position, formula] of this.formulas.entries()) {
      const worth = this.worthBeside(this.formulas.toSpliced(position, 1), LOWEST_PRICE);
      // A step too small for tuning to take: a wait that gains nothing only obscures the cause.
      const plain = formula.kind === "once" && worth(formula.operand) >= worth(formula) ? formula.operand : formula;
      this.formulas[position] = centre(plain, worth, this.bench.vocabulary, 0);
    }
    this.formulas.sort((first, second) => this.creditOf(second) - this.creditOf(first));
  }

  /** Drops the rules that add least. */
  private trim(maxFormulas: number): void {
    while (this.formulas.length > maxFormulas) {
      const credits = this.formulas.map((_, position) => this.creditWith(this.formulas.toSpliced(position, 1)));
      this.formulas.splice(credits.indexOf(Math.max(...credits)), 1);
    }
  }

  private leadsWith(formulas: readonly Formula[]): Leads {
    return formulas.map((formula) => this.bench.alarmsOf(formula)).reduce(withAlarms, this.prior);
  }

  private add(price: number): boolean {
    const { bench } = this;
    const open = this.unexplained();
    const left = open.filter((life) => bench.fails(life)).length;
    if (left <= LEAST_WORTH) return false;
    this.candidates.turnTo(open, left);
    const evidence = new Evidence(bench.truthsOf(open.map((life) => bench.lives[life])), bench.goal.lead);
    let best = this.bestCandidate(price, evidence);
    const isStuck = (best?.score ?? 0) < MUCH * left && this.mayHideCause(left, evidence);
    if (isStuck && this.candidates.widen()) best = this.bestCandidate(price, evidence);
    if (best) this.formulas.push(best.formula);
    return best !== undefined;
  }

  /** The lives with no alarm, and the failures with only a late one of the prior rules. */
  private unexplained(): number[] {
    const { lives, goal } = this.bench;
    const leads = this.leadsWith(this.formulas);
    const isLate = (life: number) =>
      leads[life] === 0 || (leads[life] === this.prior[life] && 3 * leads[life] < 2 * goal.lead);
    return [...lives.keys()].filter((life) => leads[life] < 0 || (this.bench.fails(life) && isLate(life)));
  }

  /** Whether the failures that are left may follow an exact cause that no candidate comes near at any price. */
  private mayHideCause(left: number, evidence: Evidence): boolean {
    const { failures } = this.ledger;
    if (left <= MUCH * failures || this.credit < EXACT * (failures - left)) return false;
    const worth = this.worthBeside(this.formulas, LOWEST_PRICE);
    return this.candidates
      .rankedBy(worth)
      .every((formula) => worth(formula) < MUCH * left || !this.isReal(formula, evidence));
  }

  private bestCandidate(price: number, evidence: Evidence): Scored | undefined {
    const worth = this.worthBeside(this.formulas, price);
    // One that overspends may be a step away from one that does not, so half are picked with no regard to the budget.
    const finalists = [worth, this.worthBeside(this.formulas, price, Infinity)].flatMap((score) =>
      this.candidates.rankedBy(score).slice(0, FINALISTS / 2),
    );
    return [...new Set(finalists)]
      .map((formula) => tune(formula, worth, this.bench.vocabulary, LEAST_STEP))
      .sort(byScore)
      .find(({ formula, score }) => score >= LEAST_WORTH && this.isReal(formula, evidence));
  }

  /**
   * Whether a formula says more about the failures than chance would, and no less than it does without one of its
   * parts. A chance condition can always be found that spares a few survivors, and so slips under the budget.
   */
  private isReal(formula: Formula, evidence: Evidence): boolean {
    const scoreOf = (one: Formula) => evidence.of(one).nats - lengthOf(one, this.bench.vocabulary);
    const [cause] = withoutWait(formula);
    const score = scoreOf(cause);
    return score >= LEAST_EVIDENCE && rewrites(cause, reworded).every((plainer) => scoreOf(plainer) < score + SLACK);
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
    const spare = Math.max(0, allowed - ledger.falseAlarmsOf(before));
    const lengthPrice = LENGTH_PRICE.least + LENGTH_PRICE.perFailure * ledger.failures;
    return (formula) => {
      const { credit, falseAlarms } = ledger.gainOf(bench.alarmsOf(formula), before);
      const worth = credit - price * falseAlarms - lengthPrice * lengthOf(formula, bench.vocabulary);
      return falseAlarms > spare ? Math.min(worth, 0) - (falseAlarms - spare) : worth;
    };
  }
}
