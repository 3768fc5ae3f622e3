/** How a scorecard's loss changes with its parameters: the two sides of the normal equations. */

import { gram, type Matrix } from "../../../core/least-squares.ts";
import { sum } from "../../../core/statistics.ts";
import type { Errors } from "./health.ts";
import type { Column, Curve, Index, Placing, Reading, Scorecard } from "./scorecard.ts";

/** The curvature only steers the steps, and costs the most, so it is taken from about this many rows. */
const CURVATURE_ROWS = 600;

/** Half the rate at which the loss falls as each parameter rises. */
export function descentOf(card: Scorecard, { placings }: Reading, { descent }: Errors): Float64Array {
  const result = new Float64Array(card.parameters.length);
  for (const [index, curve, placing] of placed(card, placings)) {
    const throughCurve = addHeightDescents(result.subarray(curve.at), placing, descent);
    for (const { at, views } of index.terms) result[at] += sumOfProducts(throughCurve, views[curve.view]);
  }
  return result;
}

/** Gauss and Newton's estimate of half the second derivatives, among the parameters at `positions`. */
export function curvatureOf(
  card: Scorecard,
  { placings }: Reading,
  errors: Errors,
  positions: readonly number[],
): Matrix {
  const { rows, scales } = weightyRows(errors.curvature);
  const derivatives = Array.from(card.parameters, () => new Float64Array(rows.length));
  for (const [index, curve, placing] of placed(card, placings)) {
    const throughCurve = setHeightDerivatives(derivatives.slice(curve.at), placing, rows, scales);
    for (const { at, views } of index.terms) addProducts(derivatives[at], throughCurve, views[curve.view], rows);
  }
  return gram(positions.map((at) => derivatives[at]));
}

/** Rows in proportion to their curvature, each with the square root of the curvature that it stands for. */
function weightyRows(curvature: Column): { rows: Int32Array; scales: Float64Array } {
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

function placed({ indices }: Scorecard, placings: Reading["placings"]): [Index, Curve, Placing][] {
  return indices.flatMap((index) =>
    [...placings].flatMap(([curve, placing]): [Index, Curve, Placing][] =>
      index.curves.includes(curve) ? [[index, curve, placing]] : [],
    ),
  );
}

/** Returns each row's descent by the value that the curve is read at. */
function addHeightDescents(heights: Float64Array, { knots, shares, slopes }: Placing, descent: Column): Column {
  const throughCurve = new Float32Array(descent.length);
  for (let row = 0; row < descent.length; row++) {
    heights[knots[row]] += descent[row] * (1 - shares[row]);
    heights[knots[row] + 1] += descent[row] * shares[row];
    throughCurve[row] = descent[row] * slopes[row];
  }
  return throughCurve;
}

/** Returns the scaled derivative at each of `rows` by the value that the curve is read at. */
function setHeightDerivatives(
  heights: readonly Float64Array[],
  { knots, shares, slopes }: Placing,
  rows: Int32Array,
  scales: Float64Array,
): Float64Array {
  const throughCurve = new Float64Array(rows.length);
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    heights[knots[row]][at] = scales[at] * (1 - shares[row]);
    heights[knots[row] + 1][at] = scales[at] * shares[row];
    throughCurve[at] = scales[at] * slopes[row];
  }
  return throughCurve;
}

function sumOfProducts(first: Column, second: Column): number {
  let total = 0;
  for (let row = 0; row < first.length; row++) total += first[row] * second[row];
  return total;
}

function addProducts(total: Float64Array, factors: Float64Array, column: Column, rows: Int32Array): void {
  for (let at = 0; at < rows.length; at++) total[at] += factors[at] * column[rows[at]];
}
