/**
 * A generalised additive model of health: a constant, less what each of a few monotone curves takes off. A curve is
 * read at one view of an index, which is a weighted sum of inputs. This file holds the parameters, for fitting. What a
 * finished pool gives is always worked out by the monitor.
 */
import { combination, sortedPresent } from "../../../core/columns.ts";
import { centring, dot } from "../../../core/least-squares.ts";
import { quantile, sum } from "../../../core/statistics.ts";
import { roundedFor } from "../pool/writing.ts";
import type { Sample } from "../sample/sample.ts";
import { type LearnerSettings, settingsOf } from "../settings/settings.ts";
import type { HealthLoss } from "./loss.ts";
import { type Direction, LEVEL } from "./views.ts";

/** The position of the constant among the parameters. */
export const CONSTANT = 0;
/** The share of rows beyond each end of a curve, so that a few wild ones do not stretch it. */
const TAIL = 0.003;

/** One feature, or an age, at each row. */
export interface Input {
  /** One for each view, with 0 where it is missing. */
  readonly columns: readonly Float32Array[];
  readonly missingRows: Int32Array;
}

export interface Term {
  /** The position of its weight among the parameters. */
  readonly at: number;
  readonly input: Input;
}

export interface FittedTerm extends Term {
  /** How much its weight stretches the index: its input's covariance with the index as that was first guessed. */
  readonly stretch: number;
}

export interface Index {
  terms: FittedTerm[];
  curves: Curve[];
  /** Its weights stay as they are. */
  readonly fixed: boolean;
}

export interface Curve {
  /** Where its steps begin among the parameters. Each is what it takes off from one knot to the next. */
  readonly at: number;
  readonly knots: readonly number[];
  readonly view: number;
  direction: Direction;
}

/** Where each row falls on a curve. */
export interface Placing {
  readonly index: Index;
  readonly curve: Curve;
  /** The view of the index, and what its present terms were multiplied by to make up for the missing ones. */
  readonly values: Float32Array;
  readonly scales: Float32Array;
  /** The knot before the value, the share of the way to the next, and the slope of health there. */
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

  /** One that indices can be added to, and that can be fitted, while this stays as it is. */
  copy(): Scorecard {
    return Object.assign(new Scorecard(this.sample, this.loss), {
      indices: [...this.indices],
      parameters: this.parameters,
    });
  }

  /** With a flat curve on each of its views. */
  addIndex(
    inputs: readonly Input[],
    weights: ArrayLike<number>,
    directions: readonly Direction[],
    fixed: boolean,
  ): Index {
    const terms = inputs.map((input, term) => ({ at: this.extend([weights[term]]), input }));
    const scales = scalesOf(terms, this.parameters, this.sample.rows.length);
    const centred = centring(this.loss.weights);
    const level = centred(viewOf(terms, LEVEL, this.parameters, scales));
    const fitted = terms.map((term) => ({ ...term, stretch: dot(level, centred(term.input.columns[LEVEL])) }));
    const index: Index = { terms: fitted, curves: [], fixed };
    for (const [view, direction] of directions.entries()) {
      const knots = this.knotsFor(viewOf(terms, view, this.parameters, scales));
      if (knots.length > 1) index.curves.push({ at: this.extend(knots.slice(1).fill(0)), knots, view, direction });
    }
    this.indices.push(index);
    return index;
  }

  read(parameters = this.parameters): Reading {
    const rows = this.sample.rows.length;
    const health = new Float32Array(rows).fill(parameters[CONSTANT]);
    const placings = this.indices.flatMap((index) => {
      const scales = scalesOf(index.terms, parameters, rows);
      return index.curves.map((curve) => {
        const values = viewOf(index.terms, curve.view, parameters, scales);
        const [shares, slopes] = [new Float32Array(rows), new Float32Array(rows)];
        const placing = { index, curve, values, scales, knots: new Uint8Array(rows), shares, slopes };
        takeOff(health, heightsOf(curve, parameters), placing);
        return placing;
      });
    });
    return { health, placings };
  }

  levelsOf({ terms }: Index): Float32Array {
    return viewOf(terms, LEVEL, this.parameters, scalesOf(terms, this.parameters, this.sample.rows.length));
  }

  /** The inner ones cut the frames near a failure evenly. The outer two take in the rest. */
  knotsFor(values: Float32Array): number[] {
    const { truths } = this.loss;
    const inner = this.settings.knots - 2;
    const all = sortedPresent(values);
    const near = sortedPresent(values.map((value, row) => (truths[row] < 1 ? value : Number.NaN)));
    const [low, high] = [quantile(all, TAIL), quantile(all, 1 - TAIL)];
    if (!(low < high)) return [];
    const knots = [low, ...Array.from({ length: inner }, (_, knot) => quantile(near, (knot + 1 / 2) / inner)), high];
    const rounded = knots.filter(Number.isFinite).map((knot) => roundedFor(high - low, knot));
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

export function wholeWeightOf(terms: readonly Term[], parameters: Float64Array): number {
  return sum(terms.map(({ at }) => Math.abs(parameters[at]))) || 1;
}

/** As the monitor's `index` makes up for missing terms, up to the half of the weight at which that gives up. */
export function scalesOf(terms: readonly Term[], parameters: Float64Array, rows: number): Float32Array {
  const whole = wholeWeightOf(terms, parameters);
  const present = new Float32Array(rows).fill(1);
  for (const { at, input } of terms) subtractAt(present, input.missingRows, Math.abs(parameters[at]) / whole);
  for (let row = 0; row < rows; row++) present[row] = 1 / Math.max(present[row], 1 / 2);
  return present;
}

function subtractAt(values: Float32Array, rows: Int32Array, amount: number): void {
  for (let at = 0; at < rows.length; at++) values[rows[at]] -= amount;
}

function viewOf(terms: readonly Term[], view: number, parameters: Float64Array, scales: Float32Array): Float32Array {
  const weights = terms.map(({ at }) => parameters[at]);
  const total = combination(columnsOf(terms, view), weights);
  const values = new Float32Array(scales.length);
  for (let row = 0; row < values.length; row++) values[row] = total[row] * scales[row];
  return values;
}

export function columnsOf(terms: readonly Term[], view: number): Float32Array[] {
  return terms.map(({ input }) => input.columns[view]);
}

/** Takes the curve off `health`, and fills in `placing`. It is level beyond its ends. */
function takeOff(health: Float32Array, heights: Float64Array, { curve, values, knots, shares, slopes }: Placing): void {
  const xs = Float64Array.from(curve.knots);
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
    else slopes[row] = -step * perGap[knot];
    health[row] -= heights[knot] + share * step;
    knots[row] = knot;
    shares[row] = share;
  }
}
