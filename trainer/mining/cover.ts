/**
 * Chooses the formulas that become alarms, by the first alarm of each life. Each round searches the failures that are
 * still unexplained and adds the formula that is worth most. A false alarm has a price, which starts high and falls
 * until the budget is spent, so that the budget goes to the rules that buy the most warnings with it.
 */
import { median } from "../evaluation/statistics.ts";
import type { Formula } from "../logic/syntax.ts";
import { Evidence } from "./evidence.ts";
import type { Bits } from "./lanes.ts";
import { Ledger, leadAt } from "./ledger.ts";
import { or } from "./operators.ts";
import type { Sample } from "./sample.ts";
import { isAllowed, lengthOf, shapeOf, within } from "./shapes.ts";
import { centre, type Score, type Scored, tune } from "./tuning.ts";
import type { Workbench } from "./workbench.ts";

const P = (k: string, d: number) => Number(process.env[k] ?? d);
/** Evidence beyond a formula's length, in nats, that it needs to be more than chance. */
const LEAST_EVIDENCE = P("EV", 3);
/** In failures: what a rule must be worth, and a change to one. */
export const LEAST_WORTH = 2;
const LEAST_STEP = 0.4;
/** Each rule was fitted to the survivors at hand, so it will trouble about this many more of as many others. */
const UNSEEN_FALSE_ALARMS = P("UN", 0.5);
const LOWEST_PRICE = P("LP", 0.5);
/** The candidates that are tuned in full each round. */
const FINALISTS = 5;

export class Cover {
  formulas: Formula[] = [];
  readonly ledger: Ledger;
  private readonly prior: Bits;
  private readonly allowed: number;
  private candidates: Formula[] = [];
  private searchedWith = Infinity;

  /** `priorAlarms` gives, for each life of the fleet, the first alarm of the rules that these will join. */
  constructor(
    private readonly bench: Workbench,
    private readonly priorAlarms?: Int32Array,
  ) {
    const { lanes, lives } = bench.judged;
    this.ledger = new Ledger(lanes, bench.goal);
    this.prior = lanes.from((life) => priorAlarms?.[lives[life].source] ?? -1);
    this.allowed = Math.floor(bench.goal.falseAlarms * this.ledger.survivors + 1e-9);
  }

  get credit(): number {
    return this.creditWith(this.formulas);
  }

  /** What the prior rules and these formulas are worth together. */
  creditWith(formulas: readonly Formula[]): number {
    return this.ledger.of(this.alarms(formulas), this.prior).credit;
  }

  fill(maxFormulas: number): this {
    const highest = this.allowed > 0 ? this.ledger.failures / this.allowed : LOWEST_PRICE;
    for (let price = Math.max(highest, LOWEST_PRICE); price >= LOWEST_PRICE; price /= Math.SQRT2) {
      this.retune(price);
      while (this.formulas.length < maxFormulas && this.add(price)) this.retune(price);
    }
    for (const [position, formula] of this.formulas.entries()) {
      const worth = this.worthBeside(this.formulas.toSpliced(position, 1), LOWEST_PRICE);
      this.formulas[position] = centre(formula, worth, this.bench.vocabulary);
    }
    return this;
  }

  /** Where the prior rules or any of these formulas fire. */
  private alarms(formulas: readonly Formula[]): Bits {
    const { truths } = this.bench.judged;
    return formulas.reduce<Bits>(
      (bits, formula) => or(bits, truths.of(truths.keep(formula)), bits),
      this.prior.slice(),
    );
  }

  /** Searches anew once a good share of the failures that the last search saw have been explained. */
  private add(price: number): boolean {
    const { open, left } = this.unexplained();
    if (left <= LEAST_WORTH) return false;
    const evidenceIn = ({ lanes, lives }: Sample) =>
      new Evidence(
        lanes,
        lanes.select((life) => open.has(lives[life].source)),
        this.bench.goal.lead,
      );
    const fresh = left < P("FR", 0.8) * this.searchedWith;
    const look = (thoroughly: boolean) => {
      const found = this.bench.search.run(evidenceIn(this.bench.searched), thoroughly);
      const known = new Map(
        [...this.candidates, ...found.map(({ formula }) => formula).reverse()].map((f) => [shapeOf(f), f]),
      );
      this.candidates = [...known.values()];
    };
    if (fresh) {
      this.searchedWith = left;
      look(false);
    }
    const evidence = evidenceIn(this.bench.judged);
    let best = this.bestCandidate(price, evidence);
    if (fresh && 4 * left > this.ledger.failures && (best?.score ?? 0) < left / 4 && !this.thorough) {
      this.thorough = true;
      look(true);
      best = this.bestCandidate(price, evidence);
    }
    if (best) this.formulas.push(best.formula);
    return best !== undefined;
  }
  private thorough = false;

  /** The lives with no alarm of these rules, and at most a late one of the prior rules; and how many of them fail. */
  private unexplained(): { open: Set<number>; left: number } {
    const { lanes, lives } = this.bench.judged;
    const firstFrames = lanes.firstFrames(this.alarms(this.formulas));
    const open = lives.filter((life, at) => {
      const frame = firstFrames[at];
      if (frame < 0 || life.ending !== "failed") return frame < 0;
      const lead = leadAt(life, frame);
      return lead === 0 || (frame === this.priorAlarms?.[life.source] && 3 * lead < 2 * this.bench.goal.lead);
    });
    return {
      open: new Set(open.map(({ source }) => source)),
      left: open.filter(({ ending }) => ending === "failed").length,
    };
  }

  private bestCandidate(price: number, evidence: Evidence): Scored | undefined {
    const { vocabulary, judged } = this.bench;
    const worth = this.worthBeside(this.formulas, price);
    const isReal = (formula: Formula) =>
      evidence.of(judged.truths.of(formula)) >= lengthOf(formula, vocabulary) + LEAST_EVIDENCE;
    const byWorth = (a: Scored, b: Scored) => b.score - a.score;
    return this.candidates
      .filter(isReal)
      .map((formula) => this.timed(formula, worth))
      .sort(byWorth)
      .slice(0, P("FIN", FINALISTS))
      .map(({ formula }) => tune(formula, worth, vocabulary, LEAST_STEP))
      .sort(byWorth)
      .find(({ formula, score }) => score >= LEAST_WORTH && isReal(formula));
  }

  /** A cause that comes well before the wanted lead is better announced after a wait. */
  private timed(formula: Formula, worth: Score): Scored {
    const { judged, goal, vocabulary } = this.bench;
    const frames = judged.lanes.firstFrames(judged.truths.of(formula));
    const leads = judged.lives.flatMap((life, at) => (life.ending === "failed" && leadAt(life, frames[at])) || []);
    const wait = Math.round(median(leads) - goal.lead);
    const [prompt, delayed] = [{ formula, score: worth(formula) }, within(wait, wait, formula)];
    if (!(wait > 0 && isAllowed(delayed, vocabulary))) return prompt;
    const score = worth(delayed);
    return score > prompt.score + 0.02 * leads.length ? { formula: delayed, score } : prompt;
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
  private worthBeside(others: readonly Formula[], price: number): Score {
    const { ledger, bench } = this;
    const alarms = this.alarms(others);
    const before = ledger.of(alarms, alarms);
    const spare = Math.max(0, this.allowed - before.falseAlarms - UNSEEN_FALSE_ALARMS * (others.length + 1));
    const lengthPrice = 0.05 + ledger.failures * P("LEN", 0.0003);
    return (formula) => {
      const after = ledger.of(bench.judged.truths.of(formula), alarms);
      const troubled = after.falseAlarms - before.falseAlarms;
      const cost = price * troubled + lengthPrice * lengthOf(formula, bench.vocabulary);
      return troubled > spare ? -cost - ledger.failures : after.credit - before.credit - cost;
    };
  }
}
