/**
 * Metropolis-Hastings over conjunctions of one template's instances (Kim, Muise, Shah, Agarwal and Shah, IJCAI 2019).
 *
 * The prior picks a template, all being equally likely; then k conjuncts with probability (1 - L) L^(k-1); then each
 * of them uniformly. A proposal is a fresh draw from the prior, or else, at even odds, inserts a uniform instance at a
 * uniform position or drops a uniform one. In the Hastings ratio a fresh draw cancels the prior, and all that is left
 * of an insertion is L, and of a drop 1 / L.
 */
import type { Random } from "../../../core/random.ts";

/** L above. */
const ANOTHER_CONJUNCT = 0.6;
const FRESH_DRAW = 0.2;
/** A trace has likelihood 0.99 if it is classified rightly, and 0.01 if not. */
const LOG_ODDS_PER_ERROR = Math.log(0.99 / 0.01);

export interface Hypothesis {
  readonly template: number;
  readonly instances: readonly number[];
}

export interface Scored extends Hypothesis {
  /** Traces that it classifies wrongly. */
  readonly errors: number;
}

export class Sampler {
  state: Scored;

  /** `instanceCounts` has an entry for each template. */
  constructor(
    private readonly instanceCounts: readonly number[],
    private readonly errorsOf: (template: number, instances: readonly number[]) => number,
    private readonly random: Random,
  ) {
    this.state = this.drawAfresh();
  }

  /** Gives the proposal, whether or not the chain moved to it. */
  step(): Scored {
    const { state, random } = this;
    const { template, instances } = state;
    if (random() < FRESH_DRAW) return this.consider(this.drawAfresh(), 1);
    if (random() < 0.5) {
      const longer = instances.toSpliced(
        this.below(instances.length + 1),
        0,
        this.below(this.instanceCounts[template]),
      );
      return this.consider(this.score(template, longer), ANOTHER_CONJUNCT);
    }
    // The empty conjunction has no prior, so the chain stays.
    if (instances.length === 1) return state;
    const shorter = instances.toSpliced(this.below(instances.length), 1);
    return this.consider(this.score(template, shorter), 1 / ANOTHER_CONJUNCT);
  }

  private consider(proposal: Scored, priorAndHastingsRatio: number): Scored {
    const likelihoodRatio = Math.exp(LOG_ODDS_PER_ERROR * (this.state.errors - proposal.errors));
    if (this.random() < priorAndHastingsRatio * likelihoodRatio) this.state = proposal;
    return proposal;
  }

  private drawAfresh(): Scored {
    const template = this.below(this.instanceCounts.length);
    const instances = [];
    do instances.push(this.below(this.instanceCounts[template]));
    while (this.random() < ANOTHER_CONJUNCT);
    return this.score(template, instances);
  }

  private score(template: number, instances: readonly number[]): Scored {
    return { template, instances, errors: this.errorsOf(template, instances) };
  }

  private below(count: number): number {
    return Math.floor(this.random() * count);
  }
}
