/** Fits a scorecard's weights and curves together, by Levenberg and Marquardt's method, and drops what does little. */
import { dot, type Matrix, Surgeon, solver, submatrix, zeros } from "./least-squares.ts";
import type { Curve, Scorecard } from "./scorecard.ts";

/** Each is divided by the number of failures, so that a few give a plain model and many a detailed one. */
const WEIGHT_PENALTY = 4e-3;
const RISE_PENALTY = 1e-3;
const BEND_PENALTY = 0.08;
/** A term or a curve stays if it takes this share off the loss of one failure. */
const TERM_WORTH = 0.1;
const CURVE_WORTH = 0.3;
/** A step that changes the loss by less than this share is the last. */
const SETTLED = 0.004;
/** The curvature only steers the steps, and costs the most, so it is taken from about this many rows. */
const CURVATURE_ROWS = 1500;

/** The loss near some parameters, as a quadratic. */
interface Quadratic {
  readonly loss: number;
  readonly descent: Float64Array;
  readonly curvature: Matrix;
}

export function fit(card: Scorecard, steps: number): void {
  const penalties = penaltiesOf(card);
  let here = quadraticAt(card, card.parameters, penalties);
  let damping = 1e-3;
  for (let step = 0; step < steps; step++) {
    // While an index has only flat curves its weights have no effect, so nothing but their penalty would move them.
    const isNew = card.curves.some((curve) => heightPositions(curve).every((at) => card.parameters[at] === 0));
    const free = [...(isNew ? [] : weightPositions(card)), ...card.curves.flatMap(heightPositions)];
    const change = solver(submatrix(here.curvature, free), damping)(free.map((at) => here.descent[at]));
    const moved = card.parameters.slice();
    for (const [position, at] of free.entries()) moved[at] += change[position];
    const there = quadraticAt(card, moved, penalties);
    const gain = 1 - there.loss / here.loss;
    damping *= gain > 0 ? 0.4 : 8;
    if (gain > 0) [card.parameters, here] = [moved, there];
    if (!isNew && Math.abs(gain) < SETTLED) break;
  }
}

/** Drops the curves and the terms that do little, and then terms until there are at most `mostTerms`. */
export function simplify(card: Scorecard, mostTerms: number): void {
  const { loss, curvature } = quadraticAt(card, card.parameters, penaltiesOf(card));
  const perFailure = loss / card.evidence.failures;
  const heights = card.curves.map(heightPositions);
  const curves = survivors(card.parameters, curvature, heights, CURVE_WORTH * perFailure, heights.length);
  card.curves = card.curves.filter(({ at }) => curves.has(at));
  card.indices = card.indices.filter((index) => card.curves.some((curve) => curve.index === index));
  const weights = weightPositions(card).map((at) => [at]);
  const terms = survivors(card.parameters, curvature, weights, TERM_WORTH * perFailure, mostTerms);
  for (const index of card.indices) index.terms = index.terms.filter((term) => terms.has(index.at + term));
  card.indices = card.indices.filter((index) => index.terms.length > 0);
  card.curves = card.curves.filter(({ index }) => !index || index.terms.length > 0);
}

/** The first position of each group that stays; one always does. Their parameters make up for the rest, in place. */
function survivors(parameters: Float64Array, curvature: Matrix, groups: number[][], worth: number, most: number) {
  const positions = groups.flat();
  const values = Float64Array.from(positions, (at) => parameters[at]);
  const surgeon = new Surgeon(submatrix(curvature, positions), values);
  const kept = groups.map((group) => group.map((at) => positions.indexOf(at)));
  while (kept.length > 1) {
    const costs = kept.map((group) => surgeon.costOf(group));
    const cheapest = costs.indexOf(Math.min(...costs));
    if (costs[cheapest] >= worth && kept.length <= most) break;
    surgeon.remove(kept.splice(cheapest, 1)[0]);
  }
  for (const [position, at] of positions.entries()) parameters[at] = values[position];
  return new Set(kept.map(([first]) => positions[first]));
}

function quadraticAt(card: Scorecard, parameters: Float64Array, penalties: Matrix): Quadratic {
  const { derivatives, positions } = card;
  const health = card.evidence.loss;
  const stride = Math.ceil(health.weights.length / CURVATURE_ROWS);
  const half = zeros(parameters.length);
  const descent = Float64Array.from(penalties, (row) => -dot(row, parameters));
  let loss = -dot(descent, parameters);
  for (let row = 0; row < health.weights.length; row++) {
    const residual = health.residual(row, card.healthAt(parameters, row));
    if (health.slope === 0) continue;
    const weight = health.weights[row] * health.slope;
    loss += health.weights[row] * residual * residual;
    for (let at = 0; at < card.derivativeCount; at++) descent[positions[at]] += weight * residual * derivatives[at];
    if (row % stride === 0) addProducts(half, card, stride * weight * health.slope);
  }
  const curvature = penalties.map((row) => row.slice());
  for (let row = 0; row < half.length; row++) {
    for (let column = 0; column < half.length; column++) {
      curvature[row][column] += half[row][column] + (row === column ? 0 : half[column][row]);
    }
  }
  return { loss, descent, curvature };
}

/** Adds the product of each pair of derivatives once, on whichever side of the diagonal it falls. */
function addProducts(half: Matrix, { derivatives, positions, derivativeCount }: Scorecard, weight: number): void {
  for (let first = 0; first < derivativeCount; first++) {
    const line = half[positions[first]];
    const factor = weight * derivatives[first];
    if (factor === 0) continue;
    for (let second = 0; second <= first; second++) line[positions[second]] += factor * derivatives[second];
  }
}

/** Small weights share the work among sensors, so that one may die. Curves should be flat, or else straight. */
function penaltiesOf(card: Scorecard): Matrix {
  const matrix = zeros(card.parameters.length);
  const { failures } = card.evidence;
  for (const at of weightPositions(card)) penalise(matrix, WEIGHT_PENALTY / failures, at, [1]);
  for (const { at, knots } of card.curves) {
    const evenGap = (knots[knots.length - 1] - knots[0]) / (knots.length - 1);
    const steepness = knots.slice(1).map((knot, before) => 1 / ((knot - knots[before]) / evenGap + 0.2));
    // One curve may rise as a whole while another sinks; this settles which.
    penalise(matrix, 1e-8, at, [1]);
    for (const [knot, after] of steepness.entries()) {
      const before = steepness[knot - 1];
      penalise(matrix, RISE_PENALTY / failures, at + knot, [-1, 1]);
      if (knot > 0) penalise(matrix, BEND_PENALTY / failures, at + knot - 1, [before, -before - after, after]);
    }
  }
  return matrix;
}

/** Adds the square of a combination of neighbouring parameters to the loss. */
function penalise(matrix: Matrix, strength: number, at: number, pattern: readonly number[]): void {
  for (const [row, first] of pattern.entries()) {
    for (const [column, second] of pattern.entries()) matrix[at + row][at + column] += strength * first * second;
  }
}

function weightPositions({ indices }: Scorecard): number[] {
  return indices.flatMap(({ at, terms }) => terms.map((term) => at + term));
}

function heightPositions({ at, knots }: Curve): number[] {
  return knots.map((_, knot) => at + knot);
}
