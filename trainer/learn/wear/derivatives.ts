/** How a scorecard's loss changes with its parameters: the two sides of the normal equations. */
import { gram, productsWith } from "../../../core/columns.ts";
import type { Matrix } from "../../../core/least-squares.ts";
import { sum } from "../../../core/statistics.ts";
import type { Errors } from "./loss.ts";
import { CONSTANT, columnsOf, type Placing, type Reading, wholeWeightOf } from "./scorecard.ts";

/** The curvature only steers the steps, and costs the most, so it is taken from about this many rows. */
const CURVATURE_ROWS = 500;

/** Half the rate at which the loss falls as each parameter rises. */
export function descentOf(parameters: Float64Array, { placings }: Reading, { descent }: Errors): Float64Array {
  const result = new Float64Array(parameters.length);
  result[CONSTANT] = sum(descent);
  for (const placing of placings) {
    const { index, curve, values, scales } = placing;
    const bySum = setStepDescents(result.subarray(curve.at), placing, descent);
    // A weight also moves the scale that makes up for missing terms: up where its own is missing, else down.
    const ofScales = descentOfScales(bySum, values, scales);
    const whole = wholeWeightOf(index.terms, parameters);
    const products = productsWith(bySum, columnsOf(index.terms, curve.view));
    for (const [term, { at, input }] of index.terms.entries()) {
      const throughScale = (ofScales + productsAt(bySum, values, input.missingRows)) / whole;
      result[at] += products[term] + Math.sign(parameters[at]) * throughScale;
    }
  }
  return result;
}

/** Gauss and Newton's estimate of half the second derivatives. */
export function curvatureOf(size: number, { placings }: Reading, errors: Errors): Matrix {
  const { rows, sizes } = weightyRows(errors.curvature);
  const derivatives = Array.from({ length: size }, () => new Float64Array(rows.length));
  derivatives[CONSTANT].set(sizes);
  for (const placing of placings) {
    const { index, curve } = placing;
    const bySum = setStepDerivatives(derivatives.slice(curve.at), placing, rows, sizes);
    for (const { at, input } of index.terms) addProducts(derivatives[at], bySum, input.columns[curve.view], rows);
  }
  return gram(derivatives);
}

/**
 * Some rows, each with the square root of the curvature that it stands for. They are drawn by the root of their own:
 * in proportion to it, nearly all would lie at the wanted lead, and nothing would hold the ends of the curves.
 */
function weightyRows(curvature: Float32Array): { rows: Int32Array; sizes: Float64Array } {
  const roots = curvature.map(Math.sqrt);
  const share = sum(roots) / CURVATURE_ROWS;
  const rows: number[] = [];
  const sizes: number[] = [];
  let owed = share / 2;
  for (let row = 0; row < curvature.length; row++) {
    owed += roots[row];
    const picks = Math.floor(owed / share);
    if (!(picks > 0)) continue;
    owed -= picks * share;
    rows.push(row);
    sizes.push(Math.sqrt(picks * share * roots[row]));
  }
  return { rows: Int32Array.from(rows), sizes: Float64Array.from(sizes) };
}

/** A row feels the whole of each step before it, and a share of its own. Returns its descent by the sum of terms. */
function setStepDescents(steps: Float64Array, placing: Placing, descent: Float32Array): Float64Array {
  const { curve, knots, shares, slopes, scales } = placing;
  const bySum = new Float64Array(descent.length);
  const within = new Float64Array(curve.knots.length);
  for (let row = 0; row < descent.length; row++) {
    within[knots[row]] += descent[row];
    steps[knots[row]] -= descent[row] * shares[row];
    bySum[row] = descent[row] * slopes[row] * scales[row];
  }
  for (let step = 0; step < within.length - 1; step++) steps[step] -= sum(within.subarray(step + 1));
  return bySum;
}

/** Returns the derivative at each of `rows` by the sum of terms. All are multiplied by `sizes`. */
function setStepDerivatives(
  steps: readonly Float64Array[],
  { knots, shares, slopes, scales }: Placing,
  rows: Int32Array,
  sizes: Float64Array,
): Float64Array {
  const bySum = new Float64Array(rows.length);
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    for (let step = 0; step < knots[row]; step++) steps[step][at] = -sizes[at];
    steps[knots[row]][at] = -sizes[at] * shares[row];
    bySum[at] = sizes[at] * slopes[row] * scales[row];
  }
  return bySum;
}

function descentOfScales(bySum: Float64Array, values: Float32Array, scales: Float32Array): number {
  let total = 0;
  for (let row = 0; row < bySum.length; row++) total += bySum[row] * values[row] * (1 / scales[row] - 1);
  return total;
}

function productsAt(first: Float64Array, second: Float32Array, rows: Int32Array): number {
  let total = 0;
  for (let at = 0; at < rows.length; at++) total += first[rows[at]] * second[rows[at]];
  return total;
}

function addProducts(total: Float64Array, factors: Float64Array, column: Float32Array, rows: Int32Array): void {
  for (let at = 0; at < rows.length; at++) total[at] += factors[at] * column[rows[at]];
}
