/** Stepwise regression on a covariance matrix. A step reads one row of it, so a wide matrix is never rewritten. */
import type { Matrix } from "../../../../core/least-squares.ts";

/** A column of which others leave less than this share is theirs but for rounding. */
const COLLINEAR = 1e-6;

/** What is left of each column once some have been regressed out. */
class Remainder {
  readonly variances: Float64Array;
  readonly shared: Float64Array;
  readonly #factors: Float64Array[] = [];

  constructor(
    private readonly matrix: Matrix,
    private readonly target: number,
  ) {
    this.variances = new Float64Array(matrix.length);
    for (let at = 0; at < matrix.length; at++) this.variances[at] = matrix[at][at];
    this.shared = matrix[target].slice();
  }

  /** One column of a pivoted Cholesky factorisation. */
  take(pivot: number): void {
    const { variances, shared, target } = this;
    const factor = this.matrix[pivot].slice();
    for (const earlier of this.#factors) {
      for (let at = 0; at < factor.length; at++) factor[at] -= earlier[at] * earlier[pivot];
    }
    const scale = 1 / Math.sqrt(variances[pivot]);
    for (let at = 0; at < factor.length; at++) factor[at] *= scale;
    for (let at = 0; at < factor.length; at++) {
      variances[at] -= factor[at] * factor[at];
      shared[at] -= factor[at] * factor[target];
    }
    this.#factors.push(factor);
  }

  /** The column that lowers the logarithm of the target's variance by most beyond its cost, if any does. */
  best(costs: readonly number[]): number | undefined {
    const { variances, shared, matrix, target } = this;
    if (!(variances[target] > COLLINEAR ** 2 * matrix[target][target])) return undefined;
    let best: number | undefined;
    let least = 1;
    for (let at = 0; at < costs.length; at++) {
      const left = Math.max(1 - shared[at] ** 2 / variances[at] / variances[target], COLLINEAR);
      if (!(left < least && variances[at] > COLLINEAR * matrix[at][at])) continue;
      const charged = left * Math.exp(costs[at]);
      if (charged < least) [best, least] = [at, charged];
    }
    return best;
  }
}

function without(matrix: Matrix, target: number, chosen: readonly number[]): Remainder {
  const remainder = new Remainder(matrix, target);
  for (const pivot of chosen) remainder.take(pivot);
  return remainder;
}

/** At most `most` columns, added to `given` one at a time. */
export function selectForward(
  matrix: Matrix,
  target: number,
  costs: readonly number[],
  most: number,
  given: readonly number[] = [],
): number[] {
  const chosen = [...given];
  const remainder = without(matrix, target, chosen);
  while (chosen.length < most) {
    const best = remainder.best(costs);
    if (best === undefined) break;
    remainder.take(best);
    chosen.push(best);
  }
  return chosen;
}

/** Forward, and then each column must win its place again. The lower the `loss`, the better the choice. */
export function selectStepwise(
  matrix: Matrix,
  target: number,
  costs: readonly number[],
  most: number,
): { chosen: number[]; loss: number } {
  let chosen = selectForward(matrix, target, costs, most);
  for (let turn = 0; turn < most; turn++) chosen = selectForward(matrix, target, costs, most, chosen.slice(1));
  const left = Math.max(without(matrix, target, chosen).variances[target], Number.MIN_VALUE);
  return { chosen, loss: chosen.reduce((loss, at) => loss + costs[at], Math.log(left)) };
}
