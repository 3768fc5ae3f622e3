/** Fits a scorecard's weights and curves together, by Gauss and Newton's method, and drops what does little. */

import { dot, type Matrix, Surgeon, solver, zeros } from "../../../core/least-squares.ts";
import { curvatureOf, descentOf } from "./derivatives.ts";
import type { Curve, Scorecard } from "./scorecard.ts";

/** As shares of the loss of one failure, so that few noisy lives give a plain model and many clear ones a fine one. */
const WEIGHT_PENALTY = 7;
const RISE_PENALTY = 3;
const BEND_PENALTY = 25;
/** A term or a curve stays if it takes this share off the loss of one failure. */
const TERM_WORTH = 0.2;
const CURVE_WORTH = 0.3;
/** A step that changes the loss by less than this share is the last. */
const SETTLED = 0.004;
const DAMPING = 3e-4;
/** A step that makes things worse is halved, down to this share of its length. */
const SHORTEST_STEP = 0.1;

type Assessment = ReturnType<typeof assess>;

/** False if no step lowered the loss. */
export function refine(card: Scorecard, steps: number): boolean {
  const penalties = penaltiesOf(card);
  const first = assess(card, card.parameters, penalties);
  let here = first;
  for (let step = 0; step < steps; step++) {
    const hasNewCurves = curvesOf(card).some((curve) => isFlat(card, curve));
    const change = changeFrom(card, here, penalties, hasNewCurves);
    const { perFailure } = here;
    const lossOf = ({ errors, penalty }: Assessment) => errors.loss + perFailure * penalty;
    const before = lossOf(here);
    for (let length = 1; length > SHORTEST_STEP && lossOf(here) === before; length /= 2) {
      const moved = card.parameters.map((value, at) => value + length * change[at]);
      const there = assess(card, moved, penalties);
      if (lossOf(there) < before) [card.parameters, here] = [moved, there];
    }
    if (!hasNewCurves && lossOf(here) > (1 - SETTLED) * before) break;
  }
  return here !== first;
}

/** One step. While an index has only flat curves its weights have no effect, and only their penalty would move them. */
function changeFrom(card: Scorecard, here: Assessment, penalties: Matrix, curvesOnly: boolean): Float64Array {
  const curves = curvesOf(card);
  const free = [...(curvesOnly ? [] : weightPositions(card)), ...curves.flatMap(heightPositions)];
  // From a standing start, the focus on the wanted lead is too far off to steer by.
  const errors = curves.every((curve) => isFlat(card, curve))
    ? card.loss.errorsOf(here.reading.health, 0)
    : here.errors;
  const descent = descentOf(card, here.reading, errors);
  const target = free.map((at) => descent[at] - here.perFailure * dot(penalties[at], card.parameters));
  const solution = solver(here.curvature(free, errors), DAMPING)(target);
  const change = new Float64Array(card.parameters.length);
  for (const [position, at] of free.entries()) change[at] = solution[position];
  return change;
}

/** The health at each row as a card would read it that was fitted without that row's fold, to within one step. */
export function outOfFold(card: Scorecard, folds: Int32Array): Float32Array {
  const penalties = penaltiesOf(card);
  const here = assess(card, card.parameters, penalties);
  const result = here.reading.health.slice();
  for (const fold of new Set(folds)) {
    const without = (values: Float32Array) => values.map((value, row) => (folds[row] === fold ? 0 : value));
    const errors = { ...here.errors, descent: without(here.errors.descent), curvature: without(here.errors.curvature) };
    const change = changeFrom(card, { ...here, errors }, penalties, false);
    const { health } = card.read(card.parameters.map((value, at) => value + change[at]));
    for (let row = 0; row < folds.length; row++) if (folds[row] === fold) result[row] = health[row];
  }
  return result;
}

/** Drops the curves and the terms that do little, and then terms until there are at most `mostTerms`. */
export function simplify(card: Scorecard, mostTerms: number): void {
  const { perFailure, curvature } = assess(card, card.parameters, penaltiesOf(card));
  /** The first position of each group that stays; one always does. Their parameters make up for the rest. */
  const survivors = (groups: number[][], worth: number, most: number): Set<number> => {
    const positions = groups.flat();
    const values = Float64Array.from(positions, (at) => card.parameters[at]);
    const surgeon = new Surgeon(curvature(positions), values);
    const kept = groups.map((group) => group.map((at) => positions.indexOf(at)));
    while (kept.length > 1) {
      const costs = kept.map((group) => surgeon.costOf(group));
      const cheapest = costs.indexOf(Math.min(...costs));
      if (costs[cheapest] >= worth * perFailure && kept.length <= most) break;
      surgeon.remove(kept.splice(cheapest, 1)[0]);
    }
    for (const [position, at] of positions.entries()) card.parameters[at] = values[position];
    return new Set(kept.map(([first]) => positions[first]));
  };
  const dropEmpty = () => {
    card.indices = card.indices.filter(({ curves, terms }) => curves.length > 0 && terms.length > 0);
  };
  const curves = survivors(curvesOf(card).map(heightPositions), CURVE_WORTH, Number.POSITIVE_INFINITY);
  for (const index of card.indices) index.curves = index.curves.filter(({ at }) => curves.has(at));
  dropEmpty();
  const terms = survivors(
    weightPositions(card).map((at) => [at]),
    TERM_WORTH,
    mostTerms,
  );
  for (const index of card.indices) index.terms = index.terms.filter(({ at }) => index.fixed || terms.has(at));
  dropEmpty();
}

function assess(card: Scorecard, parameters: Float64Array, penalties: Matrix) {
  const reading = card.read(parameters);
  const errors = card.loss.errorsOf(reading.health);
  const penalty = penalties.reduce((total, row, at) => total + parameters[at] * dot(row, parameters), 0);
  const perFailure = errors.loss / card.failures;
  const curvature = (positions: readonly number[], of = errors): Matrix =>
    curvatureOf(card, reading, of, positions).map((row, first) =>
      row.map((value, second) => value + perFailure * penalties[positions[first]][positions[second]]),
    );
  return { reading, errors, penalty, perFailure, curvature };
}

/** Small weights share the work among sensors, so that one may die. Curves should be flat, or else straight. */
function penaltiesOf(card: Scorecard): Matrix {
  const matrix = zeros(card.parameters.length);
  /** Adds the square of a combination of neighbouring parameters to the loss. */
  const penalise = (strength: number, at: number, pattern: readonly number[]) => {
    for (const [row, first] of pattern.entries()) {
      for (const [column, second] of pattern.entries()) {
        matrix[at + row][at + column] += strength * first * second;
      }
    }
  };
  for (const at of weightPositions(card)) penalise(WEIGHT_PENALTY, at, [1]);
  for (const { at, knots } of curvesOf(card)) {
    const evenGap = (knots[knots.length - 1] - knots[0]) / (knots.length - 1);
    // Knots that crowd together must not make the curve rigid between them.
    const steepness = knots.slice(1).map((knot, before) => 1 / ((knot - knots[before]) / evenGap + 0.2));
    // One curve may rise as a whole while another sinks; this settles which.
    penalise(1e-3, at, [1]);
    for (const [knot, after] of steepness.entries()) {
      const before = steepness[knot - 1];
      penalise(RISE_PENALTY, at + knot, [-1, 1]);
      if (knot > 0) penalise(BEND_PENALTY, at + knot - 1, [before, -before - after, after]);
    }
  }
  return matrix;
}

function isFlat({ parameters }: Scorecard, curve: Curve): boolean {
  return heightPositions(curve).every((at) => parameters[at] === 0);
}

function curvesOf({ indices }: Scorecard): Curve[] {
  return indices.flatMap(({ curves }) => curves);
}

function weightPositions({ indices }: Scorecard): number[] {
  return indices.flatMap(({ terms, fixed }) => (fixed ? [] : terms.map(({ at }) => at)));
}

function heightPositions({ at, knots }: Curve): number[] {
  return knots.map((_, knot) => at + knot);
}
