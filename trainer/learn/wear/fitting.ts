/** Fits a scorecard's weights and curves together, by Gauss and Newton's method, and drops what does little. */
import { addScaled, dot, type Matrix, Surgeon, solver, submatrix, times, zeros } from "../../../core/least-squares.ts";
import { curvatureOf, descentOf } from "./derivatives.ts";
import type { Errors } from "./loss.ts";
import { CONSTANT, type Curve, heightsOf, type Reading, type Scorecard, stepsOf } from "./scorecard.ts";

/** Levenberg's, which keeps a step short where two parameters do the same. */
const DAMPING = 3e-4;
/** The shares of a step that are tried, until one makes things better. */
const LENGTHS = [1, 1 / 2, 1 / 6, 1 / 24, 1 / 96];

/** The loss at some parameters, with its penalties, which are in shares of the loss of one failure. */
class Assessment {
  readonly reading: Reading;
  readonly errors: Errors;
  readonly perFailure: number;
  readonly penalty: number;

  constructor(
    private readonly card: Scorecard,
    readonly parameters = card.parameters,
    private readonly penalties = penaltiesOf(card),
  ) {
    this.reading = card.read(parameters);
    this.errors = card.loss.errorsOf(this.reading.health);
    this.perFailure = this.errors.loss / card.sample.failures;
    this.penalty = dot(parameters, times(penalties, parameters));
  }

  moved(change: Float64Array, length: number): Assessment {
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
    // No step may stretch an index. Its penalty would shrink it, until all its rows lay between two knots.
    for (const { terms } of this.card.indices) {
      for (const one of terms) for (const other of terms) matrix[one.at][other.at] += one.stretch * other.stretch;
    }
    return matrix;
  }

  /** One step of the parameters at `free`, in which no curve turns against its direction. */
  change(free: readonly number[], errors = this.errors, curvature = this.curvature(errors)): Float64Array {
    const { parameters } = this;
    const descent = descentOf(parameters, this.reading, errors);
    addScaled(descent, -this.perFailure, times(this.penalties, parameters));
    const directions = directionsOf(this.card);
    const pinned = new Float64Array(parameters.length);
    // The steps of curves that would turn first are pinned at 0, and the rest are solved for again.
    for (let loose = free; ; ) {
      const target = loose.map((at) => descent[at] - dot(curvature[at], pinned));
      const solution = solver(submatrix(curvature, loose), DAMPING)(target);
      const change = pinned.slice();
      for (const [position, at] of loose.entries()) change[at] = solution[position];
      const turned = loose.filter((at) => directions[at] * (parameters[at] + change[at]) < 0);
      if (turned.length === 0) return change;
      const turnsAt = (at: number) => -parameters[at] / change[at];
      const soonest = Math.min(...turned.map(turnsAt));
      const first = turned.filter((at) => turnsAt(at) === soonest);
      for (const at of first) pinned[at] = -parameters[at];
      loose = loose.filter((at) => !first.includes(at));
    }
  }
}

/** Returns the loss that is left. */
export function refine(card: Scorecard): number {
  const isFlat = (curves: readonly Curve[]) => curves.flatMap(stepsOf).every((at) => card.parameters[at] === 0);
  let here = new Assessment(card);
  // While an index has only flat curves its weights have no effect, and only their penalty would move them.
  if (card.indices.some(({ curves }) => isFlat(curves))) {
    // From a standing start, the focus on the wanted lead is too far off to steer by.
    const errors = isFlat(card.curves) ? card.loss.errorsOf(here.reading.health, 0) : here.errors;
    here = bestAlong(here, here.change(curvePositions(card), errors));
  }
  for (let gain = 1; gain > card.settings.settled; ) {
    const there = bestAlong(here, here.change([...curvePositions(card), ...weightPositions(card)]));
    [gain, here] = [here.gainOf(there), there];
  }
  card.parameters = here.parameters;
  return here.errors.loss;
}

function bestAlong(here: Assessment, change: Float64Array): Assessment {
  for (const length of LENGTHS) {
    const there = here.moved(change, length);
    if (here.gainOf(there) > 0) return there;
  }
  return here;
}

/** How each row's health would differ had its fold been held out of the fit, to within one step. */
export function heldOutShifts(card: Scorecard, folds: Int32Array): Float32Array {
  const here = new Assessment(card);
  const free = [...curvePositions(card), ...weightPositions(card)];
  const curvature = here.curvature();
  // The fit stopped a little short of its end, and that last step is no fold's doing.
  const unfinished = here.change(free, here.errors, curvature);
  const shifts = new Float32Array(folds.length);
  const all = new Set(folds);
  // The other folds stand for the whole, so that one curvature serves for all.
  const scale = all.size / Math.max(1, all.size - 1);
  for (const fold of all) {
    const descent = here.errors.descent.map((value, row) => (folds[row] === fold ? 0 : scale * value));
    const change = here.change(free, { ...here.errors, descent }, curvature);
    const { health } = card.read(card.parameters.map((value, at) => value + change[at] - unfinished[at]));
    for (let row = 0; row < folds.length; row++) {
      if (folds[row] === fold) shifts[row] = health[row] - here.reading.health[row];
    }
  }
  return shifts;
}

/** Drops the curves and the terms that do little, or that there is no room for. False if all stay. */
export function simplify(card: Scorecard, mostTerms: number): boolean {
  const size = () => card.curves.length + weightPositions(card).length;
  const before = size();
  const here = new Assessment(card);
  const curvature = here.curvature();
  /** The first position of each group that stays; one always does. Their parameters make up for the rest. */
  const survivors = (groups: number[][], most: number): Set<number> => {
    const positions = [CONSTANT, ...groups.flat()];
    const values = Float64Array.from(positions, (at) => card.parameters[at]);
    const surgeon = new Surgeon(submatrix(curvature, positions), values);
    const kept = groups.map((group) => group.map((at) => positions.indexOf(at)));
    while (kept.length > 1) {
      const costs = kept.map((group) => surgeon.costOf(group));
      const cheapest = costs.indexOf(Math.min(...costs));
      if (costs[cheapest] >= card.settings.worth * here.perFailure && kept.length <= most) break;
      surgeon.remove(kept.splice(cheapest, 1)[0]);
    }
    for (const [position, at] of positions.entries()) card.parameters[at] = values[position];
    return new Set(kept.map(([first]) => positions[first]));
  };
  const dropEmpty = () => {
    card.indices = card.indices.filter(({ curves, terms }) => curves.length > 0 && terms.length > 0);
  };
  const curves = survivors(card.curves.map(stepsOf), card.settings.mostCurves);
  for (const index of card.indices) index.curves = index.curves.filter(({ at }) => curves.has(at));
  dropEmpty();
  const terms = survivors(
    weightPositions(card).map((at) => [at]),
    mostTerms,
  );
  for (const index of card.indices) index.terms = index.terms.filter(({ at }) => index.fixed || terms.has(at));
  dropEmpty();
  makeMonotone(card);
  return size() < before;
}

/** A curve that was free keeps the direction that it has taken overall. Steps against a direction are levelled. */
function makeMonotone(card: Scorecard): void {
  for (const curve of card.curves) curve.direction ||= (heightsOf(curve, card.parameters).at(-1) ?? 0) < 0 ? -1 : 1;
  const directions = directionsOf(card);
  card.parameters = card.parameters.map((value, at) => (directions[at] * value < 0 ? 0 : value));
}

/** Small weights share the work among sensors. Curves should be straight. */
function penaltiesOf(card: Scorecard): Matrix {
  const { weightPenalty, bendPenalty } = card.settings;
  const matrix = zeros(card.parameters.length);
  /** Adds the square of a combination of neighbouring parameters to the loss. */
  const penalise = (strength: number, at: number, pattern: readonly number[]) => {
    for (const [row, first] of pattern.entries()) {
      for (const [column, second] of pattern.entries()) matrix[at + row][at + column] += strength * first * second;
    }
  };
  for (const at of weightPositions(card)) penalise(weightPenalty, at, [1]);
  for (const { at, knots } of card.curves) {
    const [steps, width] = [knots.length - 1, knots[knots.length - 1] - knots[0]];
    // Knots that crowd together must not make the curve rigid between them.
    const steepness = knots.slice(1).map((knot, before) => 1 / ((steps * (knot - knots[before])) / width + 1 / steps));
    for (const [step, own] of steepness.entries()) {
      // Of two curves that cancel, the flatter are meant.
      penalise(bendPenalty / (2 * steps), at + step, [1]);
      if (step > 0) penalise(bendPenalty, at + step - 1, [steepness[step - 1], -own]);
    }
  }
  return matrix;
}

/** For each parameter, the sign that it may take; 0 for either. */
function directionsOf({ curves, parameters }: Scorecard): Int8Array {
  const directions = new Int8Array(parameters.length);
  for (const curve of curves) for (const at of stepsOf(curve)) directions[at] = curve.direction;
  return directions;
}

function curvePositions({ curves }: Scorecard): number[] {
  return [CONSTANT, ...curves.flatMap(stepsOf)];
}

function weightPositions({ indices }: Scorecard): number[] {
  return indices.flatMap(({ terms, fixed }) => (fixed ? [] : terms.map(({ at }) => at)));
}
