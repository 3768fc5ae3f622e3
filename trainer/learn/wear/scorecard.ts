/**
 * A generalised additive model of health: a constant, less what each of a few curves takes off. A curve is read at one
 * view of an index, which is a weighted sum of columns. This file holds the parameters, for fitting. What a finished
 * pool gives is always worked out by the monitor.
 */
import { quantile, sum } from "../../../core/statistics.ts";
import { sortedPresent } from "../features/spread.ts";
import { roundedFor } from "../pool/writing.ts";
import type { Sample } from "../sample/sample.ts";
import { type LearnerSettings, settingsOf } from "../settings/settings.ts";
import type { HealthLoss } from "./loss.ts";

/** The position of the constant among the parameters. */
export const CONSTANT = 0;
/** The share of rows that lie beyond each end of a curve. */
const TAIL = 0.003;

/** One feature at each row. */
export interface Input {
  /** One for each view, with 0 where the feature is missing. */
  readonly columns: readonly Float32Array[];
  readonly missingRows: Int32Array;
}

export interface Term {
  /** The position of its weight among the parameters. */
  readonly at: number;
  readonly input: Input;
}

export interface Index {
  terms: Term[];
  curves: Curve[];
  /** Its weights stay as they are. */
  readonly fixed: boolean;
}

export interface Curve {
  /** Where its steps begin among the parameters. Each is what it takes off from one knot to the next. */
  readonly at: number;
  readonly knots: readonly number[];
  readonly view: number;
  readonly sign: number;
}

/** Where each row falls on a curve: the knot before it, the share of the way to the next, and health's slope there. */
export interface Placing {
  readonly index: Index;
  readonly curve: Curve;
  readonly knots: Uint8Array;
  readonly shares: Float32Array;
  readonly slopes: Float32Array;
}

export interface Reading {
  readonly health: Float32Array;
  readonly placings: readonly Placing[];
}

export class Scorecard {
  indices: Index[] = [];
  parameters: Float64Array = Float64Array.of(1);
  readonly settings: Readonly<LearnerSettings["wear"]>;

  constructor(
    readonly sample: Sample,
    readonly loss: HealthLoss,
  ) {
    this.settings = settingsOf(sample.goal, "wear");
  }

  get curves(): Curve[] {
    return this.indices.flatMap(({ curves }) => curves);
  }

  /** With a flat curve on each of its views. */
  addIndex(inputs: readonly Input[], weights: ArrayLike<number>, fixed: boolean, signs: readonly number[]): Index {
    const terms = inputs.map((input, term) => ({ at: this.extend([weights[term]]), input }));
    const index: Index = { terms, curves: [], fixed };
    const scales = this.scalesOf(index, this.parameters);
    for (const [view, sign] of signs.entries()) {
      const knots = this.knotsFor(sumOf(index, view, this.parameters, scales));
      if (knots.length > 1) index.curves.push({ at: this.extend(knots.slice(1).fill(0)), knots, view, sign });
    }
    this.indices.push(index);
    return index;
  }

  read(parameters = this.parameters): Reading {
    const rows = this.loss.truths.length;
    const health = new Float32Array(rows).fill(parameters[CONSTANT]);
    const placings = this.indices.flatMap((index) => {
      const scales = this.scalesOf(index, parameters);
      return index.curves.map((curve) => {
        const [shares, slopes] = [new Float32Array(rows), new Float32Array(rows)];
        const placing = { index, curve, knots: new Uint8Array(rows), shares, slopes };
        takeOff(health, sumOf(index, curve.view, parameters, scales), heightsOf(curve, parameters), scales, placing);
        return placing;
      });
    });
    return { health, placings };
  }

  /** What the present terms are multiplied by at each row, to make up for the missing ones as the monitor does. */
  private scalesOf({ terms }: Index, parameters: Float64Array): Float32Array {
    const whole = sum(terms.map(({ at }) => Math.abs(parameters[at]))) || 1;
    const scales = new Float32Array(this.loss.truths.length).fill(1);
    for (const { at, input } of terms) subtractAt(scales, input.missingRows, Math.abs(parameters[at]) / whole);
    for (let row = 0; row < scales.length; row++) scales[row] = 1 / Math.max(scales[row], 1 / 2);
    return scales;
  }

  /** They cut the frames near a failure into equally likely bands, and the outer two take in all the rest. */
  private knotsFor(values: Float32Array): number[] {
    const { truths } = this.loss;
    const count = this.settings.knots;
    const [all, near] = [values, values.map((value, row) => (truths[row] < 1 ? value : Number.NaN))].map(sortedPresent);
    const inner = Array.from({ length: count - 2 }, (_, knot) => quantile(near, (knot + 1) / (count - 1)));
    const [low, high] = [quantile(all, TAIL), quantile(all, 1 - TAIL)];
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

/** The positions of a curve's steps among the parameters. */
export function stepsOf({ at, knots }: Curve): number[] {
  return knots.slice(1).map((_, step) => at + step);
}

/** What the curve takes off at each knot. */
export function heightsOf({ at, knots }: Curve, parameters: Float64Array): Float64Array {
  return Float64Array.from(knots, (_, knot) => sum(parameters.subarray(at, at + knot)));
}

function subtractAt(values: Float32Array, rows: Int32Array, amount: number): void {
  for (let at = 0; at < rows.length; at++) values[rows[at]] -= amount;
}

function sumOf({ terms }: Index, view: number, parameters: Float64Array, scales: Float32Array): Float32Array {
  const total = new Float32Array(scales.length);
  for (const { at, input } of terms) addWeighted(total, parameters[at], input.columns[view]);
  for (let row = 0; row < total.length; row++) total[row] *= scales[row];
  return total;
}

function addWeighted(total: Float32Array, weight: number, column: Float32Array): void {
  for (let row = 0; row < total.length; row++) total[row] += weight * column[row];
}

/** Takes the curve at `values` off `health`, and fills in `placing`. It is level beyond its ends. */
function takeOff(
  health: Float32Array,
  values: Float32Array,
  heights: Float64Array,
  scales: Float32Array,
  placing: Placing,
): void {
  const { knots, shares, slopes } = placing;
  const xs = Float64Array.from(placing.curve.knots);
  const last = xs.length - 1;
  const perGap = xs.map((x, knot) => 1 / (xs[knot + 1] - x));
  let knot = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    // Neighbouring rows are alike, so the search goes on from where the last one ended.
    while (knot > 0 && value < xs[knot]) knot--;
    while (knot < last - 1 && value > xs[knot + 1]) knot++;
    const step = heights[knot + 1] - heights[knot];
    let share = (value - xs[knot]) * perGap[knot];
    if (share < 0) share = 0;
    else if (share > 1) share = 1;
    else slopes[row] = -step * perGap[knot] * scales[row];
    health[row] -= heights[knot] + share * step;
    knots[row] = knot;
    shares[row] = share;
  }
}
