/**
 * The model of wear: health is a sum of curves, each read off one view of an index, or off the age. The weights of the
 * indices and the points of the curves are fitted together, by Levenberg and Marquardt's method.
 */
import { quantile } from "../evaluation/statistics.ts";
import type { HealthLoss } from "./health.ts";
import { dot, type Matrix, Surgeon, solver, submatrix, zeros } from "./least-squares.ts";
import { sortedPresent } from "./spread.ts";
import { roundedFor } from "./writing.ts";

const KNOTS = 6;
/** Each is divided by the number of failures, so that a few give a plain model and many a detailed one. */
const PENALTY = { weight: 4e-3, rise: 1e-3, bend: 0.08 };
/** A weight or a point stays if it takes this share off the loss of one failure. */
const WORTH = { weight: 0.1, curve: 0.3 };
const SETTLED = 0.004;

/** What the scorecard reads at each row. */
export interface Evidence {
  readonly inputs: number;
  readonly views: number;
  /** By row, then view, then input. */
  readonly viewed: Float32Array;
  readonly ages: Float32Array;
  readonly loss: HealthLoss;
  readonly failures: number;
}

export interface Index {
  /** Where its weights begin among the parameters. */
  readonly at: number;
  /** The inputs that it still has. */
  terms: number[];
}

export interface Curve {
  /** Where its heights begin among the parameters. */
  readonly at: number;
  readonly knots: readonly number[];
  /** Absent for the curve of age. */
  readonly index?: Index;
  readonly view: number;
}

/** The loss near the present parameters, as a quadratic. */
interface Quadratic {
  readonly loss: number;
  readonly descent: Float64Array;
  readonly curvature: Matrix;
}

export class Scorecard {
  indices: Index[] = [];
  curves: Curve[] = [];
  parameters: Float64Array = new Float64Array();
  /** The derivatives of one row's health that are not zero, and the parameters that they belong to. */
  private readonly derivatives = new Float64Array(256);
  private readonly positions = new Int32Array(256);
  private derivativeCount = 0;

  constructor(private readonly evidence: Evidence) {}

  /** With a flat curve on each of its views. */
  addIndex(weights: Float64Array): void {
    const index = { at: this.extend(weights), terms: [...weights.keys()] };
    this.indices.push(index);
    for (let view = 0; view < this.evidence.views; view++) this.addCurve(index, view);
  }

  addCurve(index?: Index, view = 0): void {
    const { ages, loss } = this.evidence;
    const values = ages.map((_, row) => this.valueOf({ index, view }, this.parameters, row));
    const [all, near] = [values, values.filter((_, row) => loss.truths[row] < 1)].map(sortedPresent);
    const inner = Array.from({ length: KNOTS - 2 }, (_, knot) => quantile(near, (knot + 1) / (KNOTS - 1)));
    const [low, high] = [quantile(all, 0.004), quantile(all, 0.998)];
    if (!(low < high)) return;
    const rounded = [low, ...inner, high].map((knot) => roundedFor(high - low, knot));
    const knots = [...new Set(rounded)].sort((first, second) => first - second);
    this.curves.push({ at: this.extend(new Float64Array(knots.length)), knots, index, view });
  }

  /** Returns the loss. The first step moves only the curves: while they are flat, no weight has any effect. */
  fit(steps: number): number {
    let here = this.quadratic(this.parameters);
    let damping = 1e-3;
    for (let step = 0; step < steps; step++) {
      const free = [...(step > 0 ? this.weightPositions() : []), ...this.curves.flatMap(heightPositions)];
      const change = solver(submatrix(here.curvature, free), damping)(free.map((at) => here.descent[at]));
      const moved = this.parameters.slice();
      for (const [position, at] of free.entries()) moved[at] += change[position];
      const there = this.quadratic(moved);
      const gain = 1 - there.loss / here.loss;
      damping *= gain > 0 ? 0.25 : 8;
      if (gain > 0) [this.parameters, here] = [moved, there];
      if (step > 1 && Math.abs(gain) < SETTLED) break;
    }
    this.last = here;
    return here.loss;
  }

  private last?: Quadratic;

  /** Drops the curves and the terms that do little, and then terms until there are at most `mostTerms`. */
  simplify(mostTerms: number): void {
    const { loss, curvature } = this.last ?? this.quadratic(this.parameters);
    const perFailure = loss / this.evidence.failures;
    const groups = this.curves.map(heightPositions);
    const curvesKept = this.survivors(curvature, groups, WORTH.curve * perFailure, groups.length);
    this.curves = this.curves.filter((_, position) => curvesKept.has(groups[position][0]));
    this.indices = this.indices.filter((index) => this.curves.some((curve) => curve.index === index));
    const weights = this.weightPositions().map((at) => [at]);
    const weightsKept = this.survivors(curvature, weights, WORTH.weight * perFailure, mostTerms);
    for (const index of this.indices) index.terms = index.terms.filter((term) => weightsKept.has(index.at + term));
    this.indices = this.indices.filter(({ terms }) => terms.length > 0);
    this.curves = this.curves.filter(({ index }) => !index || index.terms.length > 0);
  }

  heightsOf({ at, knots }: Curve): Float64Array {
    return this.parameters.subarray(at, at + knots.length);
  }

  /** The first position of each group that stays. The last group always does. */
  private survivors(curvature: Matrix, groups: readonly number[][], leastCost: number, most: number): Set<number> {
    const positions = groups.flat();
    const values = Float64Array.from(positions, (at) => this.parameters[at]);
    const surgeon = new Surgeon(submatrix(curvature, positions), values);
    const kept = groups.map((group) => group.map((at) => positions.indexOf(at)));
    while (kept.length > 1) {
      const costs = kept.map((group) => surgeon.costOf(group));
      const cheapest = costs.indexOf(Math.min(...costs));
      if (costs[cheapest] >= leastCost && kept.length <= most) break;
      surgeon.remove(kept.splice(cheapest, 1)[0]);
    }
    for (const [position, at] of positions.entries()) this.parameters[at] = values[position];
    return new Set(kept.map(([first]) => positions[first]));
  }

  private extend(values: Float64Array): number {
    const at = this.parameters.length;
    this.parameters = Float64Array.of(...this.parameters, ...values);
    return at;
  }

  private weightPositions(): number[] {
    return this.indices.flatMap(({ at, terms }) => terms.map((term) => at + term));
  }

  private valueOf({ index, view }: Pick<Curve, "index" | "view">, parameters: Float64Array, row: number): number {
    const { viewed, views, inputs, ages } = this.evidence;
    if (!index) return ages[row];
    const { at, terms } = index;
    const first = (row * views + view) * inputs;
    let value = 0;
    for (let term = 0; term < terms.length; term++) value += parameters[at + terms[term]] * viewed[first + terms[term]];
    return value;
  }

  private quadratic(parameters: Float64Array): Quadratic {
    const { derivatives, positions } = this;
    const health = this.evidence.loss;
    const curvature = this.penalties();
    const descent = Float64Array.from(curvature, (row) => -dot(row, parameters));
    let loss = -dot(descent, parameters);
    for (let row = 0; row < health.weights.length; row++) {
      const residual = health.residual(row, this.differentiate(parameters, row));
      if (health.slope === 0) continue;
      const [weight, count] = [health.weights[row] * health.slope, this.derivativeCount];
      loss += health.weights[row] * residual * residual;
      for (let first = 0; first < count; first++) {
        descent[positions[first]] += weight * residual * derivatives[first];
        const line = curvature[positions[first]];
        const factor = weight * health.slope * derivatives[first];
        for (let second = 0; second <= first; second++) line[positions[second]] += factor * derivatives[second];
      }
    }
    const penalties = this.penalties();
    for (let row = 0; row < curvature.length; row++) {
      for (let column = 0; column < row; column++) {
        const both = curvature[row][column] + curvature[column][row] - penalties[row][column];
        curvature[row][column] = curvature[column][row] = both;
      }
    }
    return { loss, descent, curvature };
  }

  /** The health at a row. It leaves the derivatives behind. */
  private differentiate(parameters: Float64Array, row: number): number {
    const { derivatives, positions, curves } = this;
    const { viewed, views, inputs } = this.evidence;
    let health = 1;
    let count = 0;
    let current: Index | undefined;
    let termsAt = 0;
    for (let position = 0; position < curves.length; position++) {
      const curve = curves[position];
      const { at, knots, index } = curve;
      const value = this.valueOf(curve, parameters, row);
      let knot = 0;
      while (knot < knots.length - 2 && value > knots[knot + 1]) knot++;
      const gap = knots[knot + 1] - knots[knot];
      const reach = (value - knots[knot]) / gap;
      const share = reach < 0 ? 0 : reach > 1 ? 1 : reach;
      const rise = parameters[at + knot + 1] - parameters[at + knot];
      health += parameters[at + knot] + share * rise;
      positions[count] = at + knot;
      derivatives[count++] = 1 - share;
      positions[count] = at + knot + 1;
      derivatives[count++] = share;
      if (!index) continue;
      const { terms } = index;
      if (index !== current) {
        current = index;
        termsAt = count;
        for (let term = 0; term < terms.length; term++) {
          positions[count] = index.at + terms[term];
          derivatives[count++] = 0;
        }
      }
      if (share !== reach) continue;
      const first = (row * views + curve.view) * inputs;
      const slope = rise / gap;
      for (let term = 0; term < terms.length; term++)
        derivatives[termsAt + term] += slope * viewed[first + terms[term]];
    }
    this.derivativeCount = count;
    return health;
  }

  /** Small weights share the work among sensors, so that one may die. Curves should be flat, or else straight. */
  private penalties(): Matrix {
    const matrix = zeros(this.parameters.length);
    const penalise = (strength: number, at: number, pattern: readonly number[]) => {
      for (const [row, first] of pattern.entries()) {
        for (const [column, second] of pattern.entries()) {
          matrix[at + row][at + column] += (strength / this.evidence.failures) * first * second;
        }
      }
    };
    for (const at of this.weightPositions()) penalise(PENALTY.weight, at, [1]);
    for (const { at, knots } of this.curves) {
      const evenGap = (knots[knots.length - 1] - knots[0]) / (knots.length - 1);
      const steepness = knots.slice(1).map((knot, before) => 1 / ((knot - knots[before]) / evenGap + 0.2));
      penalise(1e-6, at, [1]);
      for (const [knot, after] of steepness.entries()) {
        const before = steepness[knot - 1];
        penalise(PENALTY.rise, at + knot, [-1, 1]);
        if (knot > 0) penalise(PENALTY.bend, at + knot - 1, [before, -before - after, after]);
      }
    }
    return matrix;
  }
}

function heightPositions({ at, knots }: Curve): number[] {
  return knots.map((_, knot) => at + knot);
}
