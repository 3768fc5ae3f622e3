/** Fits a scorecard's weights and curves together, by Gauss and Newton's method, and drops what does little. */
import { addScaled, dot, type Matrix, Surgeon, solver, submatrix, times, zeros } from "../../../core/least-squares.ts";
import { curvatureOf, descentOf } from "./derivatives.ts";
import type { Errors } from "./loss.ts";
import { CONSTANT, type Scorecard, stepsOf } from "./scorecard.ts";

/** Levenberg's, which keeps a step short where two parameters do the same. */
const DAMPING = 3e-4;
/** A step that makes things worse is halved, at most this often. */
const HALVINGS = 3;

/** The loss at some parameters, with its penalties, which are in shares of the loss of one failure. */
class Assessment {
  readonly reading;
  readonly errors: Errors;
  readonly perFailure: number;
  readonly penalty: number;

  constructor(
    private readonly card: Scorecard,
    readonly parameters: Float64Array,
    private readonly penalties = penaltiesOf(card),
  ) {
    this.reading = card.read(parameters);
    this.errors = card.loss.errorsOf(this.reading.health);
    this.perFailure = this.errors.loss / card.sample.failures;
    this.penalty = dot(parameters, times(penalties, parameters));
  }

  moved(change: Float64Array, length = 1): Assessment {
    const parameters = this.parameters.map((value, at) => value + length * change[at]);
    return new Assessment(this.card, parameters, this.penalties);
  }

  /** What `other` takes off the penalised loss, as a share of it. */
  gainOf(other: Assessment): number {
    const lossOf = ({ errors, penalty }: Assessment) => errors.loss + this.perFailure * penalty;
    return 1 - lossOf(other) / lossOf(this);
  }

  curvature(errors = this.errors): Matrix {
    const matrix = curvatureOf(this.parameters.length, this.reading, errors);
    for (const [at, row] of matrix.entries()) addScaled(row, this.perFailure, this.penalties[at]);
    return matrix;
  }

  /** One step, in which no curve turns back. */
  change(free: readonly number[], errors = this.errors): Float64Array {
    const { parameters } = this;
    const curvature = this.curvature(errors);
    const descent = descentOf(parameters.length, this.reading, errors);
    addScaled(descent, -this.perFailure, times(this.penalties, parameters));
    const signs = new Map(this.card.curves.flatMap((curve) => stepsOf(curve).map((at) => [at, curve.sign] as const)));
    const pinned = new Float64Array(parameters.length);
    // A step of a curve that would turn back is pinned at 0, and the rest are solved for again.
    for (let loose = free; ; ) {
      const target = loose.map((at) => descent[at] - dot(curvature[at], pinned));
      const solution = solver(submatrix(curvature, loose), DAMPING)(target);
      const change = pinned.slice();
      for (const [position, at] of loose.entries()) change[at] = solution[position];
      const turned = loose.filter((at) => (signs.get(at) ?? 0) * (parameters[at] + change[at]) < 0);
      if (turned.length === 0) return change;
      for (const at of turned) pinned[at] = -parameters[at];
      loose = loose.filter((at) => !turned.includes(at));
    }
  }
}

export function refine(card: Scorecard): void {
  let here = new Assessment(card, card.parameters);
  for (let step = 0; step < card.settings.steps; step++) {
    const isFlat = ({ curves }: { curves: Scorecard["curves"] }) =>
      curves.flatMap(stepsOf).every((at) => here.parameters[at] === 0);
    // While an index has only flat curves its weights have no effect, and only their penalty would move them.
    const isNew = step === 0 && card.indices.some(isFlat);
    // From a standing start, the focus on the wanted lead is too far off to steer by.
    const errors = isFlat(card) ? card.loss.errorsOf(here.reading.health, 0) : here.errors;
    const change = here.change([...curvePositions(card), ...(isNew ? [] : weightPositions(card))], errors);
    let there = here.moved(change);
    for (let halving = 1; halving <= HALVINGS && !(here.gainOf(there) > 0); halving++) {
      there = here.moved(change, 2 ** -halving);
    }
    const gain = here.gainOf(there);
    if (gain > 0) here = there;
    if (!isNew && !(gain > card.settings.settled)) break;
  }
  card.parameters = here.parameters;
}

/** How each row's health would differ had its fold been held out of the fit, to within one step. */
export function heldOutShifts(card: Scorecard, folds: Int32Array): Float32Array {
  const here = new Assessment(card, card.parameters);
  const free = [...curvePositions(card), ...weightPositions(card)];
  const shifts = new Float32Array(folds.length);
  for (const fold of new Set(folds)) {
    const without = (values: Float32Array) => values.map((value, row) => (folds[row] === fold ? 0 : value));
    const errors = { ...here.errors, descent: without(here.errors.descent), curvature: without(here.errors.curvature) };
    const { health } = here.moved(here.change(free, errors)).reading;
    for (let row = 0; row < folds.length; row++)
      if (folds[row] === fold) shifts[row] = health[row] - here.reading.health[row];
  }
  return shifts;
}

/** Drops the curves and the terms that do little, and then terms until there are at most `mostTerms`. */
export function simplify(card: Scorecard, mostTerms: number): void {
  const here = new Assessment(card, card.parameters);
  const curvature = here.curvature();
  /** The first position of each group that stays; one always does. Their parameters make up for the rest. */
  const survivors = (groups: number[][], worth: number, most: number): Set<number> => {
    const positions = [CONSTANT, ...groups.flat()];
    const values = Float64Array.from(positions, (at) => card.parameters[at]);
    const surgeon = new Surgeon(submatrix(curvature, positions), values);
    const kept = groups.map((group) => group.map((at) => positions.indexOf(at)));
    while (kept.length > 1) {
      const costs = kept.map((group) => surgeon.costOf(group));
      const cheapest = costs.indexOf(Math.min(...costs));
      if (costs[cheapest] >= worth * here.perFailure && kept.length <= most) break;
      surgeon.remove(kept.splice(cheapest, 1)[0]);
    }
    for (const [position, at] of positions.entries()) card.parameters[at] = values[position];
    return new Set(kept.map(([first]) => positions[first]));
  };
  const dropEmpty = () => {
    card.indices = card.indices.filter(({ curves, terms }) => curves.length > 0 && terms.length > 0);
  };
  const curves = survivors(card.curves.map(stepsOf), card.settings.curveWorth, Number.POSITIVE_INFINITY);
  for (const index of card.indices) index.curves = index.curves.filter(({ at }) => curves.has(at));
  for (const curve of card.curves)
    for (const at of stepsOf(curve)) if (curve.sign * card.parameters[at] < 0) card.parameters[at] = 0;
  dropEmpty();
  const terms = survivors(
    weightPositions(card).map((at) => [at]),
    card.settings.termWorth,
    mostTerms,
  );
  for (const index of card.indices) index.terms = index.terms.filter(({ at }) => index.fixed || terms.has(at));
  dropEmpty();
}

/** Small weights share the work among sensors. Curves should be flat, or else straight. */
function penaltiesOf(card: Scorecard): Matrix {
  const { weightPenalty, risePenalty, bendPenalty } = card.settings;
  const matrix = zeros(card.parameters.length);
  /** Adds the square of a combination of neighbouring parameters to the loss. */
  const penalise = (strength: number, at: number, pattern: readonly number[]) => {
    for (const [row, first] of pattern.entries()) {
      for (const [column, second] of pattern.entries()) matrix[at + row][at + column] += strength * first * second;
    }
  };
  for (const at of weightPositions(card)) penalise(weightPenalty, at, [1]);
  for (const { at, knots } of card.curves) {
    const evenGap = (knots[knots.length - 1] - knots[0]) / (knots.length - 1);
    // Knots that crowd together must not make the curve rigid between them.
    const steepness = knots
      .slice(1)
      .map((knot, before) => 1 / ((knot - knots[before]) / evenGap + 1 / (knots.length - 1)));
    for (const [step, own] of steepness.entries()) {
      penalise(risePenalty, at + step, [1]);
      if (step > 0) penalise(bendPenalty, at + step - 1, [steepness[step - 1], -own]);
    }
  }
  return matrix;
}

function curvePositions({ curves }: Scorecard): number[] {
  return [CONSTANT, ...curves.flatMap(stepsOf)];
}

function weightPositions({ indices }: Scorecard): number[] {
  return indices.flatMap(({ terms, fixed }) => (fixed ? [] : terms.map(({ at }) => at)));
}
