/**
 * Chooses the formulas that become alarms, by the first alarm of each life. Each round searches the failures that are
 * still unexplained and adds the formula that is worth most. A false alarm has a price, which starts high and falls
 * until the budget is spent, so that the budget goes to the rules that buy the most warnings with it.
 */
import { median } from "../evaluation/statistics.ts";
import { printFormula } from "../logic/print.ts";
import type { Formula } from "../logic/syntax.ts";
import { Evidence } from "./evidence.ts";
import { earlier, type Leads, Ledger } from "./ledger.ts";
import { fewOfEachShape, Search } from "./search.ts";
import { isAllowed, lengthOf, within } from "./shapes.ts";
import { byScore, centre, type Score, type Scored, tune } from "./tuning.ts";
import type { Workbench } from "./workbench.ts";

const P = (k: string, d: number) => Number(process.env[k] ?? d);
/** Evidence beyond a formula's length, in nats, that it needs to be more than chance. */
const LEAST_EVIDENCE = P("EV", 3);
/** In failures: what a rule must be worth, and a change to one. */
export const LEAST_WORTH = 2;
const LEAST_STEP = 0.4;
/** Each rule was fitted to the survivors at hand, so it will trouble about this many more of as many others. */
const UNSEEN_FALSE_ALARMS = P("UN", 0.5);
const LOWEST_PRICE = P("LP", 0.3);
/** The candidates that are tuned in full each round. */
const FINALISTS = P("FIN", 8);
/** The search is made again when fewer than this share of the failures that it saw are left. */
const STALE = P("FR", 0.8);

export class Cover {
  readonly formulas: Formula[] = [];
  readonly ledger: Ledger;
  private readonly silence: Leads;
  private readonly prior: Leads;
  private readonly allowed: number;
  private candidates: Formula[] = [];
  private searchedAmong = Infinity;
  private triedPairs = false;

  /** `priorAlarms` gives, for each life of the fleet, the frame at which the rules that these will join first alarm. */
  constructor(
    private readonly bench: Workbench,
    priorAlarms?: Int32Array,
  ) {
    const { lives, sources, goal } = bench;
    this.ledger = new Ledger(lives, goal.lead);
    this.silence = new Int32Array(lives.length).fill(-1);
    this.prior = Int32Array.from(lives, ({ frameCount }, life) => {
      const frame = priorAlarms?.[sources[life]] ?? -1;
      return frame < 0 ? -1 : Math.max(-1, frameCount - 1 - frame);
    });
    this.allowed = Math.floor(goal.falseAlarms * this.ledger.survivors + 1e-9);
  }

  get credit(): number {
    return this.creditWith(this.formulas);
  }

  /** What the prior rules and these formulas are worth together. */
  creditWith(formulas: readonly Formula[]): number {
    return this.ledger.gainOf(this.leadsWith(formulas), this.silence).credit;
  }

  fill(maxFormulas: number): void {
    const highest = this.allowed > 0 ? this.ledger.failures / this.allowed / P("HI", 2) : 0;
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
    const isReal = this.testAmong(open);
    let search: Search | undefined;
    if (left < STALE * this.searchedAmong) {
      this.searchedAmong = left;
      search = new Search(bench.truthsOf(bench.sampleOf(open)), bench.vocabulary, bench.goal.lead);
      this.admit(search.fromAtoms());
      if (this.allowed > 0) this.narrow = search.narrow();
    }
    let best = this.bestCandidate(price, isReal);
    if (
      search &&
      !this.triedPairs &&
      this.credit >= 0.9 * (ledger.failures - left) &&
      4 * left > ledger.failures &&
      4 * (best?.score ?? 0) < left
    ) {
      this.triedPairs = true;
      this.admit(search.fromPairs());
      best = this.bestCandidate(price, isReal);
    }
    if (best) this.formulas.push(best.formula);
    if (best && process.env.V)
      console.log(
        price.toFixed(1),
        left,
        best.score.toFixed(1),
        printFormula(best.formula),
        this.ledger.gainOf(this.leadsWith(this.formulas), this.silence),
      );
    return best !== undefined;
  }
  private narrow: Formula[] = [];

  private admit(found: readonly Formula[]): void {
    this.candidates = fewOfEachShape([...found, ...this.candidates], 1);
  }

  /** Whether a formula says more about the failures among these lives than chance would. */
  private testAmong(open: readonly number[]): (formula: Formula) => boolean {
    const { bench } = this;
    const truths = bench.truthsOf(open.map((life) => bench.lives[life]));
    const evidence = new Evidence(truths.lanes, bench.goal.lead);
    return (formula) => evidence.of(truths.of(formula)).nats >= lengthOf(formula, bench.vocabulary) + LEAST_EVIDENCE;
  }

  /** The lives with no alarm, and the failures with only a late one of the prior rules. */
  private unexplained(): number[] {
    const { lives, goal } = this.bench;
    const leads = this.leadsWith(this.formulas);
    const isLate = (life: number) =>
      leads[life] === 0 || (leads[life] === this.prior[life] && 3 * leads[life] < 2 * goal.lead);
    return [...lives.keys()].filter((life) => leads[life] < 0 || (lives[life].ending === "failed" && isLate(life)));
  }

  private bestCandidate(price: number, isReal: (formula: Formula) => boolean): Scored | undefined {
    const worth = this.worthBeside(this.formulas, price);
    const ranked = [
      ...this.candidates.map((formula) => this.timed(formula, worth)),
      ...this.narrow.map((formula) => ({ formula, score: worth(formula) })),
    ].sort(byScore);
    return fewOfEachShape(
      ranked.map(({ formula }) => formula),
      1,
    )
      .slice(0, FINALISTS)
      .map((formula) => tune(formula, worth, this.bench.vocabulary, LEAST_STEP))
      .sort(byScore)
      .find(({ formula, score }) => score >= LEAST_WORTH && isReal(formula));
  }

  /** A cause that comes well before the wanted lead is better announced after a wait. */
  private timed(formula: Formula, worth: Score): Scored {
    const { lives, goal, vocabulary } = this.bench;
    const leads = this.bench.leadsOf(formula).filter((lead, life) => lead > 0 && lives[life].ending === "failed");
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
    const before = this.leadsWith(others);
    const spent =
      ledger.gainOf(before, this.silence).falseAlarms +
      Math.min(UNSEEN_FALSE_ALARMS * (others.length + 1), this.allowed / 10);
    const spare = Math.max(0, this.allowed - spent);
    const lengthPrice = 0.05 + ledger.failures * P("LEN", 0.0003);
    return (formula) => {
      const { credit, falseAlarms } = ledger.gainOf(bench.leadsOf(formula), before);
      const worth = credit - price * falseAlarms - lengthPrice * lengthOf(formula, bench.vocabulary);
      return falseAlarms > spare ? Math.min(worth, 0) - (falseAlarms - spare) : worth;
    };
  }
}
