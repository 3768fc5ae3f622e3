/**
 * A model of health as a sum of curves, each read off one view of a weighted sum of columns. This file holds its
 * parameters and their derivatives, for fitting. What a finished pool gives is always worked out by the monitor.
 */
import { quantile } from "../../../core/statistics.ts";
import { sortedPresent } from "../features/spread.ts";
import { roundedFor } from "../pool/writing.ts";
import type { HealthLoss } from "./health.ts";

const KNOTS = 6;

/** Values at each row, none of them missing. */
export type Column = Float32Array;

export interface Term {
  /** The position of its weight among the parameters. */
  readonly at: number;
  /** One column for each view of the index. */
  readonly views: readonly Column[];
}

export interface Index {
  terms: Term[];
  curves: Curve[];
  /** Its weights stay as they are. */
  readonly fixed: boolean;
}

export interface Curve {
  /** Where its heights begin among the parameters. */
  readonly at: number;
  readonly knots: readonly number[];
  readonly view: number;
}

/** Where each row falls on a curve: the knot before it, the share of the way to the next, and the slope there. */
export interface Placing {
  readonly knots: Uint8Array;
  readonly shares: Float32Array;
  readonly slopes: Float32Array;
}

export interface Reading {
  readonly health: Float32Array;
  readonly placings: ReadonlyMap<Curve, Placing>;
}

export class Scorecard {
  indices: Index[] = [];
  parameters: Float64Array = new Float64Array();

  constructor(
    readonly loss: HealthLoss,
    readonly failures: number,
  ) {}

  /** With a flat curve on each of its views. `columns` are by term, then by view. */
  addIndex(columns: readonly (readonly Column[])[], weights: ArrayLike<number>, fixed = false): Index {
    const index: Index = { terms: [], curves: [], fixed };
    for (const [term, views] of columns.entries()) this.addTerm(index, views, weights[term]);
    for (const view of columns[0]?.keys() ?? []) {
      const knots = this.knotsFor(this.sumOf(index, view));
      if (knots.length > 1) index.curves.push({ at: this.extend(knots.map(() => 0)), knots, view });
    }
    this.indices.push(index);
    return index;
  }

  addTerm(index: Index, views: readonly Column[], weight = 0): Term {
    const term = { at: this.extend([weight]), views };
    index.terms.push(term);
    return term;
  }

  sumOf({ terms }: Index, view: number, parameters = this.parameters): Column {
    const sum = new Float32Array(this.loss.truths.length);
    for (let term = 0; term < terms.length; term += 2) {
      const first = terms[term];
      const second = terms[term + 1] ?? first;
      const secondWeight = second === first ? 0 : parameters[second.at];
      addTwo(sum, parameters[first.at], first.views[view], secondWeight, second.views[view]);
    }
    return sum;
  }

  read(parameters = this.parameters): Reading {
    const rows = this.loss.truths.length;
    const health = new Float32Array(rows).fill(1);
    const placings = new Map<Curve, Placing>();
    for (const index of this.indices) {
      for (const curve of index.curves) {
        const values = this.sumOf(index, curve.view, parameters);
        const placing = { knots: new Uint8Array(rows), shares: new Float32Array(rows), slopes: new Float32Array(rows) };
        addCurve(health, values, Float64Array.from(curve.knots), parameters.subarray(curve.at), placing);
        placings.set(curve, placing);
      }
    }
    return { health, placings };
  }

  /** They cut the frames near a failure into equally likely bands, and the outer two take in all the rest. */
  private knotsFor(values: Column): number[] {
    const { truths } = this.loss;
    const [all, near] = [values, values.filter((_, row) => truths[row] < 1)].map(sortedPresent);
    const inner = Array.from({ length: KNOTS - 2 }, (_, knot) => quantile(near, (knot + 1) / (KNOTS - 1)));
    const [low, high] = [quantile(all, 0.004), quantile(all, 0.998)];
    if (!(low < high)) return [];
    const rounded = [low, ...inner, high].map((knot) => roundedFor(high - low, knot));
    return [...new Set(rounded)].sort((first, second) => first - second);
  }

  private extend(values: readonly number[]): number {
    const at = this.parameters.length;
    this.parameters = Float64Array.of(...this.parameters, ...values);
    return at;
  }
}

/** Two terms a pass halve the reading and writing of the sum. */
function addTwo(sum: Column, firstWeight: number, first: Column, secondWeight: number, second: Column): void {
  for (let row = 0; row < sum.length; row++) {
    sum[row] = Math.fround(sum[row] + firstWeight * first[row]) + secondWeight * second[row];
  }
}

/** Adds the curve at `values` to `health`, and fills in `placing`. It is level beyond its ends. */
function addCurve(health: Column, values: Column, xs: Float64Array, heights: Float64Array, placing: Placing): void {
  const { knots, shares, slopes } = placing;
  const last = xs.length - 1;
  const perGap = xs.map((x, knot) => 1 / (xs[knot + 1] - x));
  let knot = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    // Neighbouring rows are alike, so the search goes on from where the last one ended.
    while (knot > 0 && value < xs[knot]) knot--;
    while (knot < last - 1 && value > xs[knot + 1]) knot++;
    const rise = heights[knot + 1] - heights[knot];
    let share = (value - xs[knot]) * perGap[knot];
    if (share < 0) share = 0;
    else if (share > 1) share = 1;
    else slopes[row] = rise * perGap[knot];
    health[row] += heights[knot] + share * rise;
    knots[row] = knot;
    shares[row] = share;
  }
}
