/**
 * The model of wear: health is a sum of curves, each read off one view of an index, or off the age. This file holds
 * its parameters and their derivatives; what a fitted one gives is always worked out by the monitor.
 */
import { quantile } from "../evaluation/statistics.ts";
import type { HealthLoss } from "./health.ts";
import { sortedPresent } from "./spread.ts";
import { roundedFor } from "./writing.ts";

const KNOTS = 6;
const MOST_DERIVATIVES = 256;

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
  /** Where its weights begin among the parameters. There is one for each input, and it stays zero once dropped. */
  readonly at: number;
  /** The inputs that it still has. */
  terms: number[];
}

export interface Curve {
  /** Where its heights begin among the parameters. */
  readonly at: number;
  readonly knots: readonly number[];
  /** Absent for the curve of age. */
  readonly index: Index | undefined;
  readonly view: number;
}

export class Scorecard {
  indices: Index[] = [];
  /** Those of one index stand together. */
  curves: Curve[] = [];
  parameters: Float64Array = new Float64Array();
  /** Left by `healthAt`: the derivatives that are not zero, and the parameters that they belong to. */
  readonly derivatives = new Float64Array(MOST_DERIVATIVES);
  readonly positions = new Int32Array(MOST_DERIVATIVES);
  derivativeCount = 0;

  constructor(readonly evidence: Evidence) {}

  /** With a flat curve on each of its views. */
  addIndex(weights: Float64Array, terms = [...weights.keys()]): Index {
    const index = { at: this.extend(weights), terms };
    this.indices.push(index);
    for (let view = 0; view < this.evidence.views; view++) {
      const values = this.evidence.ages.map((_, row) => this.viewAt(index, view, this.parameters, row));
      this.addCurve(values, index, view);
    }
    return index;
  }

  addAge(): void {
    this.addCurve(this.evidence.ages, undefined, 0);
  }

  healthAt(parameters: Float64Array, row: number): number {
    const { derivatives, positions, curves } = this;
    const { viewed, views, inputs, ages } = this.evidence;
    let [health, count, termsAt] = [1, 0, 0];
    for (let position = 0; position < curves.length; position++) {
      const { at, knots, index, view } = curves[position];
      if (index && (position === 0 || index !== curves[position - 1].index)) {
        termsAt = count;
        for (let term = 0; term < index.terms.length; term++) {
          positions[count] = index.at + index.terms[term];
          derivatives[count++] = 0;
        }
      }
      const value = index ? this.viewAt(index, view, parameters, row) : ages[row];
      let knot = 0;
      while (knot < knots.length - 2 && value > knots[knot + 1]) knot++;
      const gap = knots[knot + 1] - knots[knot];
      const along = (value - knots[knot]) / gap;
      const share = Math.min(Math.max(along, 0), 1);
      const rise = parameters[at + knot + 1] - parameters[at + knot];
      health += parameters[at + knot] + share * rise;
      positions[count] = at + knot;
      derivatives[count++] = 1 - share;
      positions[count] = at + knot + 1;
      derivatives[count++] = share;
      if (!index || share !== along) continue;
      const { terms } = index;
      const first = (row * views + view) * inputs;
      const slope = rise / gap;
      for (let term = 0; term < terms.length; term++)
        derivatives[termsAt + term] += slope * viewed[first + terms[term]];
    }
    this.derivativeCount = count;
    return health;
  }

  viewAt({ at, terms }: Index, view: number, parameters: Float64Array, row: number): number {
    const { viewed, views, inputs } = this.evidence;
    const first = (row * views + view) * inputs;
    let value = 0;
    for (let term = 0; term < terms.length; term++) value += parameters[at + terms[term]] * viewed[first + terms[term]];
    return value;
  }

  /** The knots cut the frames near a failure into equally likely bands, and the outer two take in all the rest. */
  private addCurve(values: Float32Array, index: Index | undefined, view: number): void {
    const { truths } = this.evidence.loss;
    const [all, near] = [values, values.filter((_, row) => truths[row] < 1)].map(sortedPresent);
    const inner = Array.from({ length: KNOTS - 2 }, (_, knot) => quantile(near, (knot + 1) / (KNOTS - 1)));
    const [low, high] = [quantile(all, 0.004), quantile(all, 0.998)];
    if (!(low < high)) return;
    const rounded = [low, ...inner, high].map((knot) => roundedFor(high - low, knot));
    const knots = [...new Set(rounded)].sort((first, second) => first - second);
    this.curves.push({ at: this.extend(new Float64Array(knots.length)), knots, index, view });
  }

  private extend(values: Float64Array): number {
    const at = this.parameters.length;
    this.parameters = Float64Array.of(...this.parameters, ...values);
    return at;
  }
}
