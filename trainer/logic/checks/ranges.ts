/**
 * The values that a channel can take whatever the readings, by interval arithmetic. A signal can take any: its range
 * in training is no promise. Each range allows all that can happen and perhaps more, rounding included.
 */
import { type Call, inputsOf, type Pool, type Quantity, type Term } from "../syntax/syntax.ts";

export type Range = readonly [least: number, greatest: number];

const ANY: Range = [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
/** Of a value that is always missing. */
const NONE: Range = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];

/** What 32-bit rounding can cost, as a share of the numbers involved: in a few operations, and in a running mean. */
const ROUNDING = 1e-5;
const MEAN_ROUNDING = 1e-3;

export class Ranges {
  private readonly channels: ReadonlyMap<string, Quantity>;
  private readonly known = new Map<string, Range>();

  constructor({ channels }: Pool) {
    this.channels = new Map(channels.map(({ name, value }) => [name, value]));
  }

  /** Of a signal or channel. */
  named(name: string): Range {
    const value = this.channels.get(name);
    if (value && !this.known.has(name)) {
      // A channel that rests on itself is refused elsewhere.
      this.known.set(name, ANY);
      this.known.set(name, this.of(value));
    }
    return this.known.get(name) ?? ANY;
  }

  private of(quantity: Quantity): Range {
    const range = this.unchecked(quantity);
    return range[0] <= range[1] ? range : ANY;
  }

  private unchecked(quantity: Quantity): Range {
    switch (quantity.kind) {
      case "number":
        return spanOf([Math.fround(quantity.value)]);
      case "name":
        return this.named(quantity.name);
      case "sum":
        return total([[quantity.constant, quantity.constant], ...quantity.terms.map((term) => this.weighed(term))]);
      case "tree":
        return hull(inputsOf(quantity).map((leaf) => (leaf.kind === "number" ? this.unchecked(leaf) : this.of(leaf))));
      case "call":
        return this.ofCall(quantity);
    }
  }

  private weighed({ weight, of }: Term): Range {
    return product([weight, weight], this.of(of));
  }

  private ofCall({ name, inputs }: Call): Range {
    const [x, y, z, , standIn = NONE] = inputs.map((input) => (input.kind === "list" ? ANY : this.of(input)));
    const [first, second] = inputs.flatMap((input) => (input.kind === "list" ? [input.values] : []));
    switch (name) {
      case "age":
        return [1, Number.POSITIVE_INFINITY];
      case "smooth":
      case "average":
      case "baseline":
        return widened(x, sizeOf(x) * MEAN_ROUNDING);
      case "trend":
      case "increase":
        return widened([x[0] - x[1], x[1] - x[0]], sizeOf(x) * MEAN_ROUNDING);
      case "despike":
        return hull([x, standIn]);
      case "within":
        return [Math.max(x[0], y[0]), Math.min(x[1], z[1])];
      case "regime":
        return [0, first.length - 1];
      case "normalise":
        return hull(first.map((mean, at) => quotient(total([x, [-mean, -mean]]), [second[at], second[at]])));
      case "index":
        return inputs[0].kind === "sum" ? this.ofIndex(inputs[0]) : ANY;
      case "curve":
        return curve(x, first, second);
      case "product":
        return product(x, y);
      case "ratio":
        return quotient(x, y);
      case "min":
        return lesser(x, y);
      case "max":
        return greater(x, y);
      case "clamp":
        return lesser(greater(x, y), z);
      case "shrink":
        return y[0] >= 0 ? hull([x, [0, 0]]) : ANY;
      case "abs":
        return [Math.max(x[0], -x[1], 0), Math.max(-x[0], x[1])];
      case "sqrt":
      case "log":
        return rounded([Math[name](Math.max(x[0], 0)), Math[name](x[1])]);
      case "bit":
      case "bits":
        return [0, 2 ** ((z ?? y)[0] - y[0] + 1) - 1];
      case "otherwise":
        return hull([x, y]);
      default:
        return ANY;
    }
  }

  /** Any one term may have to stand for all. */
  private ofIndex({ constant, terms }: Extract<Quantity, { kind: "sum" }>): Range {
    const allWeight = terms.reduce((sum, { weight }) => sum + Math.abs(weight), 0);
    const alone = terms.map(({ weight, of }) => this.weighed({ weight: Math.sign(weight) * allWeight, of }));
    return total([[constant, constant], hull(alone)]);
  }
}

function spanOf(values: readonly number[]): Range {
  return hull(values.filter((value) => !Number.isNaN(value)).map((value) => [value, value]));
}

function hull(ranges: readonly Range[]): Range {
  return ranges.reduce((whole, [low, high]) => [Math.min(whole[0], low), Math.max(whole[1], high)], NONE);
}

const lesser = (x: Range, y: Range): Range => [Math.min(x[0], y[0]), Math.min(x[1], y[1])];
const greater = (x: Range, y: Range): Range => [Math.max(x[0], y[0]), Math.max(x[1], y[1])];
const widened = ([low, high]: Range, margin: number): Range => [low - margin, high + margin];
const sizeOf = (ends: readonly number[]) =>
  ends.filter(Number.isFinite).reduce((most, end) => Math.max(most, Math.abs(end)), 0);

/** Rounding keeps a sign, so an end at zero stays there. */
function rounded([low, high]: Range): Range {
  return [low * (1 - Math.sign(low) * ROUNDING), high * (1 + Math.sign(high) * ROUNDING)];
}

function total(ranges: readonly Range[]): Range {
  return ranges.map(rounded).reduce((sum, [low, high]) => [sum[0] + low, sum[1] + high]);
}

function product(x: Range, y: Range): Range {
  return rounded(spanOf(x.flatMap((one) => y.map((other) => one * other || 0))));
}

function quotient(x: Range, [low, high]: Range): Range {
  return low > 0 || high < 0 ? product(x, [1 / high, 1 / low]) : ANY;
}

/** A straight piece lies between its ends, so the points around and within the input's range bound it. */
function curve([low, high]: Range, xs: readonly number[], ys: readonly number[]): Range {
  const reached = ys.filter((_, at) => !(Math.fround(xs[at + 1]) < low || Math.fround(xs[at - 1]) > high));
  const slopes = xs.slice(1).map((x, at) => ((ys[at + 1] - ys[at]) / (x - xs[at])) * sizeOf([x, xs[at]]));
  return widened(spanOf(reached), ROUNDING * sizeOf([...reached, ...slopes]));
}
