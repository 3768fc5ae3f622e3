/** How a scorecard's loss changes with its parameters: the two sides of the normal equations. */
import { gram, type Matrix } from "../../../core/least-squares.ts";
import { sum } from "../../../core/statistics.ts";
import type { Errors } from "./loss.ts";
import { CONSTANT, type Placing, type Reading } from "./scorecard.ts";

/** The curvature only steers the steps, and costs the most, so it is taken from about this many rows. */
const CURVATURE_ROWS = 600;

/** Half the rate at which the loss falls as each of `size` parameters rises. */
export function descentOf(size: number, { placings }: Reading, { descent }: Errors): Float64Array {
  const result = new Float64Array(size);
  result[CONSTANT] = sum(descent);
  for (const placing of placings) {
    const { index, curve } = placing;
    const throughCurve = setStepDescents(result.subarray(curve.at), placing, descent);
    for (const { at, input } of index.terms) result[at] += sumOfProducts(throughCurve, input.columns[curve.view]);
  }
  return result;
}

/** Gauss and Newton's estimate of half the second derivatives. */
export function curvatureOf(size: number, { placings }: Reading, errors: Errors): Matrix {
  const { rows, scales } = weightyRows(errors.curvature);
  const derivatives = Array.from({ length: size }, () => new Float64Array(rows.length));
  derivatives[CONSTANT].set(scales);
  for (const placing of placings) {
    const { index, curve } = placing;
    const throughCurve = setStepDerivatives(derivatives.slice(curve.at), placing, rows, scales);
    for (const { at, input } of index.terms)
      addProducts(derivatives[at], throughCurve, input.columns[curve.view], rows);
  }
  return gram(derivatives);
}

/** Rows in proportion to their curvature, each with the square root of the curvature that it stands for. */
function weightyRows(curvature: Float32Array): { rows: Int32Array; scales: Float64Array } {
  const share = sum(curvature) / CURVATURE_ROWS;
  const rows: number[] = [];
  const scales: number[] = [];
  let owed = share / 2;
  for (let row = 0; row < curvature.length; row++) {
    owed += curvature[row];
    const picks = Math.floor(owed / share);
    if (!(picks > 0)) continue;
    owed -= picks * share;
    rows.push(row);
    scales.push(Math.sqrt(picks * share));
  }
  return { rows: Int32Array.from(rows), scales: Float64Array.from(scales) };
}

/** A row feels the whole of each step before it, and a share of its own. Returns its descent by the curve's input. */
function setStepDescents(steps: Float64Array, { curve, knots, shares, slopes }: Placing, descent: Float32Array) {
  const throughCurve = new Float32Array(descent.length);
  const within = new Float64Array(curve.knots.length);
  for (let row = 0; row < descent.length; row++) {
    within[knots[row]] += descent[row];
    steps[knots[row]] -= descent[row] * shares[row];
    throughCurve[row] = descent[row] * slopes[row];
  }
  for (let step = 0; step < within.length - 1; step++) steps[step] -= sum(within.subarray(step + 1));
  return throughCurve;
}

/** Returns the scaled derivative at each of `rows` by the value that the curve is read at. */
function setStepDerivatives(
  steps: readonly Float64Array[],
  { knots, shares, slopes }: Placing,
  rows: Int32Array,
  scales: Float64Array,
): Float64Array {
  const throughCurve = new Float64Array(rows.length);
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    for (let step = 0; step < knots[row]; step++) steps[step][at] = -scales[at];
    steps[knots[row]][at] = -scales[at] * shares[row];
    throughCurve[at] = scales[at] * slopes[row];
  }
  return throughCurve;
}

function sumOfProducts(first: Float32Array, second: Float32Array): number {
  let total = 0;
  for (let row = 0; row < first.length; row++) total += first[row] * second[row];
  return total;
}

function addProducts(total: Float64Array, factors: Float64Array, column: Float32Array, rows: Int32Array): void {
  for (let at = 0; at < rows.length; at++) total[at] += factors[at] * column[rows[at]];
}
