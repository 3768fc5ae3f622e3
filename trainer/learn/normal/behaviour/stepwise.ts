/** Stepwise regression on a covariance matrix. A step reads one row of it, so a wide matrix is never rewritten. */
import { addScaled, type Matrix } from "../../../../core/least-squares.ts";

/** A column of which others leave less than this share is theirs but for rounding. */
const COLLINEAR = 1e-6;

/** Covariances. The diagonal is also kept apart, since reading it from a wide matrix misses the cache at each step. */
export class Covariances {
  readonly variances: Float64Array;

  constructor(readonly matrix: Matrix) {
    this.variances = new Float64Array(matrix.map((row, at) => row[at]));
  }
}

/** What is left of each column once some have been regressed out. */
class Remainder {
  readonly #variances: Float64Array;
  readonly #shared: Float64Array;
  readonly #factors: Float64Array[] = [];

  constructor(
    private readonly whole: Covariances,
    private readonly target: number,
    pivots: readonly number[],
  ) {
    this.#variances = whole.variances.slice();
    this.#shared = whole.matrix[target].slice();
    for (const pivot of pivots) this.take(pivot);
  }

  /** Of the target. */
  get variance(): number {
    return this.#variances[this.target];
  }

  /** One column of a pivoted Cholesky factorisation. */
  take(pivot: number): void {
    const variances = this.#variances;
    const shared = this.#shared;
    const factor = this.whole.matrix[pivot].slice();
    for (const earlier of this.#factors) addScaled(factor, -earlier[pivot], earlier);
    const scale = 1 / Math.sqrt(variances[pivot]);
    const ofTarget = factor[this.target] * scale;
    for (let at = 0; at < factor.length; at++) {
      const value = factor[at] * scale;
      factor[at] = value;
      variances[at] -= value * value;
      shared[at] -= value * ofTarget;
    }
    this.#factors.push(factor);
  }

  /** The column that lowers the logarithm of the target's variance by most beyond its cost, if any does. */
  best(costs: Float64Array): number | undefined {
    const { variance, whole } = this;
    const variances = this.#variances;
    const shared = this.#shared;
    if (!(variance > COLLINEAR ** 2 * whole.variances[this.target])) return undefined;
    let best: number | undefined;
    let least = 1;
    for (let at = 0; at < costs.length; at++) {
      const explained = shared[at] * shared[at];
      const most = variances[at] * variance;
      // The power exceeds 1 + cost, so this spares most columns both it and the division.
      if (!((most - explained) * (1 + costs[at]) < least * most)) continue;
      const charged = Math.max(1 - explained / most, COLLINEAR) * Math.exp(costs[at]);
      if (charged < least && variances[at] > COLLINEAR * whole.variances[at]) [best, least] = [at, charged];
    }
    return best;
  }
}

/** At most `most` columns, added to `given` one at a time. */
export function selectForward(
  covariances: Covariances,
  target: number,
  costs: Float64Array,
  most: number,
  given: readonly number[] = [],
): number[] {
  const chosen = [...given];
  const remainder = new Remainder(covariances, target, chosen);
  while (chosen.length < most) {
    const best = remainder.best(costs);
    if (best === undefined) break;
    if (chosen.push(best) < most) remainder.take(best);
  }
  return chosen;
}

/** Forward, and then each column must win its place again. The lower the `loss`, the better the choice. */
export function selectStepwise(
  covariances: Covariances,
  target: number,
  costs: Float64Array,
  most: number,
): { chosen: number[]; loss: number } {
  let chosen = selectForward(covariances, target, costs, most);
  // A lone column would only be chosen again.
  for (let turn = 0; turn < most && chosen.length > 1; turn++) {
    chosen = selectForward(covariances, target, costs, most, chosen.slice(1));
  }
  const left = Math.max(new Remainder(covariances, target, chosen).variance, Number.MIN_VALUE);
  return { chosen, loss: chosen.reduce((loss, at) => loss + costs[at], Math.log(left)) };
}
