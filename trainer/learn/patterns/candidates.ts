/** The formulas that may become the next alarm, kept from round to round because a search is dear. */
import { median } from "../../../core/statistics.ts";
import type { Atom, Formula } from "../../logic/syntax/syntax.ts";
import { Search } from "./search.ts";
import { fewOfEachShape, isAllowed, within } from "./shapes.ts";
import { byScore, type Score, type Scored } from "./tuning.ts";
import type { Workbench } from "./workbench.ts";

/** The search is made again when fewer than this share of the failures that it saw are left. */
const STALE = 0.8;
/** A wait must add this share to a formula's warnings. */
const WORTH_WAITING = 0.02;

interface Timing {
  /** The formula after the wait that would bring its usual warning to the wanted lead. */
  readonly delayed?: Formula;
  readonly warnings: number;
}

export class Candidates {
  private found: Formula[] = [];
  private searchedAmong = Infinity;
  /** The search of this round, if it had one. */
  private search?: Search;
  /** They hold from round to round, whatever the score. */
  private readonly timings = new WeakMap<Formula, Timing>();

  constructor(
    private readonly bench: Workbench,
    private readonly atoms: readonly Atom[],
  ) {}

  /** Starts a round on the lives at these positions, of which so many fail. */
  turnTo(open: readonly number[], failures: number): void {
    const { bench } = this;
    this.search = undefined;
    if (failures >= STALE * this.searchedAmong) return;
    this.searchedAmong = failures;
    this.search = new Search(
      bench.truthsOf(bench.sampleOf(open)),
      { ...bench.vocabulary, atoms: this.atoms },
      bench.goal.lead,
    );
    this.admit(this.search.fromAtoms());
  }

  /** Searches further, in a round that had a search; returns whether it did. */
  widen(): boolean {
    if (this.search) this.admit(this.search.fromPairs());
    return this.search !== undefined;
  }

  /** The best of each shape, best first. */
  rankedBy(score: Score): Formula[] {
    const ranked = this.found.map((formula) => this.timed(formula, score)).sort(byScore);
    return fewOfEachShape(
      ranked.map(({ formula }) => formula),
      1,
    );
  }

  private admit(found: readonly Formula[]): void {
    this.found = fewOfEachShape([...found, ...this.found], 1);
  }

  /** A cause that comes well before the wanted lead is better announced after a wait. */
  private timed(formula: Formula, score: Score): Scored {
    const { delayed, warnings } = this.timings.get(formula) ?? this.measureTiming(formula);
    const prompt = { formula, score: score(formula) };
    if (!delayed) return prompt;
    const waiting = { formula: delayed, score: score(delayed) };
    return waiting.score > prompt.score + WORTH_WAITING * warnings ? waiting : prompt;
  }

  private measureTiming(formula: Formula): Timing {
    const { goal, vocabulary } = this.bench;
    const leads = this.bench.warningsOf(formula);
    const wait = Math.round(median(leads) - goal.lead);
    const delayed = within(wait, wait, formula);
    const timing = {
      delayed: wait > 0 && isAllowed(delayed, vocabulary) ? delayed : undefined,
      warnings: leads.length,
    };
    this.timings.set(formula, timing);
    return timing;
  }
}
