/** Quantities to nodes: what each channel function is made of. */
import { MAX_PLAIN_MEAN_FRAMES, Op } from "../../assembly/layout.ts";
import { InputError } from "../../core/input-error.ts";
import { checkArguments } from "../logic/syntax/functions.ts";
import type { Argument, Quantity, Term } from "../logic/syntax/syntax.ts";
import type { Graph, NodeId } from "./graph.ts";
import type { Scope } from "./scope.ts";
import { lowerTrees } from "./trees.ts";

/** A call's arguments, which `checkArguments` has found to be of the kinds that its function takes. */
class Call {
  constructor(
    readonly scope: Scope,
    readonly inputs: readonly Argument[],
  ) {}

  get graph(): Graph {
    return this.scope.graph;
  }

  value(position: number): NodeId {
    return this.scope.valueFor(this.inputs[position] as Quantity);
  }

  number(position: number): number {
    return this.argument<"number">(position).value;
  }

  list(position: number): readonly number[] {
    return this.argument<"list">(position).values;
  }

  argument<Kind extends Argument["kind"]>(position: number): Extract<Argument, { kind: Kind }> {
    return this.inputs[position] as Extract<Argument, { kind: Kind }>;
  }

  /** A node on the first argument, with the others as its parameters. One that is left out is NaN. */
  filter(op: Op, parameterCount: number): NodeId {
    const numbers = Array.from({ length: parameterCount }, (_, at) =>
      this.inputs[at + 1] ? this.number(at + 1) : Number.NaN,
    );
    return this.graph.add({ op, values: [this.value(0)], numbers });
  }

  pair(op: Op): NodeId {
    return this.graph.add({ op, values: [this.value(0), this.value(1)] });
  }

  ring(op: Op): NodeId {
    return this.graph.add({ op, values: [this.value(0)], count: this.number(1) });
  }
}

function mean(graph: Graph, value: NodeId, frames: number, fade: number, mostWeight: number): NodeId {
  const count = Number(frames > MAX_PLAIN_MEAN_FRAMES);
  return graph.add({ op: Op.Mean, values: [value], numbers: [fade, mostWeight], count });
}

function smooth(graph: Graph, value: NodeId, frames: number): NodeId {
  return mean(graph, value, frames, 1 - 1 / frames, Number.POSITIVE_INFINITY);
}

/** Short sums run four to a vector. */
function weighted(graph: Graph, values: NodeId[], weights: number[], constant = 0): NodeId {
  if (values.length === 1 && weights[0] === 1 && constant === 0) return values[0];
  if (values.length === 0 || values.length > 2)
    return graph.add({ op: Op.Sum, values, numbers: [constant, ...weights] });
  return graph.add({
    op: Op.Mix,
    values: [values[0], values[1] ?? values[0]],
    numbers: [weights[0], weights[1] ?? 0, constant],
  });
}

/** Brown's estimate: on a steady slope, each smoothing lags by `frames - 1`. */
function trend(call: Call): NodeId {
  const frames = call.number(1);
  const once = smooth(call.graph, call.value(0), frames);
  const rise = weighted(call.graph, [once, smooth(call.graph, once, frames)], [1, -1]);
  // Scaling after the subtraction keeps a small slope on a large level exact.
  return weighted(call.graph, [rise], [1 / Math.max(frames - 1, 1)]);
}

function regime(call: Call): NodeId {
  const starts = call.inputs.map((_, position) => position).filter((position) => position % 3 === 0);
  const numbers = starts.flatMap((start) => [1 / call.number(start + 1), ...call.list(start + 2)]);
  return call.graph.add({ op: Op.Regime, values: starts.map((start) => call.value(start)), numbers });
}

function normalise(call: Call): NodeId {
  const deviations = call.list(3);
  const numbers = call.list(2).flatMap((mean, position) => [mean, 1 / deviations[position]]);
  return call.graph.add({
    op: Op.Normalise,
    values: [call.value(0), call.value(1)],
    numbers,
    count: deviations.length,
  });
}

function index(call: Call): NodeId {
  const { constant, terms } = call.argument<"sum">(0);
  const values = terms.map((term) => call.scope.valueFor(term.of));
  return call.graph.add({ op: Op.Index, values, numbers: [constant, ...terms.map((term) => term.weight)] });
}

function curve(call: Call): NodeId {
  const xs = call.list(1);
  const ys = call.list(2);
  const slopeAfter = (point: number) =>
    point + 1 < xs.length ? (ys[point + 1] - ys[point]) / (xs[point + 1] - xs[point]) : 0;
  const numbers = xs.flatMap((x, point) => [x, ys[point], slopeAfter(point)]);
  return call.graph.add({ op: Op.Curve, values: [call.value(0)], numbers });
}

/** Where the other inputs are plain numbers they become parameters, which need no records of their own. */
function withNumbers(call: Call, op: Op, parameters: (...numbers: number[]) => number[]): NodeId | undefined {
  const numbers = call.inputs.slice(1).map((input) => (input.kind === "number" ? input.value : Number.NaN));
  if (numbers.some(Number.isNaN)) return undefined;
  return call.graph.add({ op, values: [call.value(0)], numbers: parameters(...numbers) });
}

function clamp(graph: Graph, value: NodeId, low: NodeId, high: NodeId): NodeId {
  return graph.add({ op: Op.Min, values: [graph.add({ op: Op.Max, values: [value, low] }), high] });
}

function shrink({ graph }: Call, value: NodeId, by: NodeId): NodeId {
  return weighted(graph, [value, clamp(graph, value, weighted(graph, [by], [-1]), by)], [1, -1]);
}

function bits(call: Call, from: number, to: number): NodeId {
  return call.graph.add({ op: Op.Bits, values: [call.value(0)], numbers: [2 ** -from, 2 ** (to - from + 1)] });
}

const LOWERINGS = new Map<string, (call: Call) => NodeId>([
  ["age", (call) => call.graph.add({ op: Op.Age })],
  ["smooth", (call) => smooth(call.graph, call.value(0), call.number(1))],
  ["baseline", (call) => mean(call.graph, call.value(0), call.number(1), 1, call.number(1))],
  ["average", (call) => call.ring(Op.Average)],
  ["increase", (call) => call.ring(Op.Increase)],
  ["trend", trend],
  ["despike", (call) => call.filter(Op.Despike, 4)],
  ["within", (call) => call.filter(Op.Within, 2)],
  ["regime", regime],
  ["normalise", normalise],
  ["index", index],
  ["curve", curve],
  ["product", (call) => call.pair(Op.Product)],
  ["ratio", (call) => call.pair(Op.Ratio)],
  ["min", (call) => withNumbers(call, Op.Clamp, (high) => [Number.NEGATIVE_INFINITY, high]) ?? call.pair(Op.Min)],
  ["max", (call) => withNumbers(call, Op.Clamp, (low) => [low, Number.POSITIVE_INFINITY]) ?? call.pair(Op.Max)],
  [
    "clamp",
    (call) =>
      withNumbers(call, Op.Clamp, (low, high) => [low, high]) ??
      clamp(call.graph, call.value(0), call.value(1), call.value(2)),
  ],
  ["shrink", (call) => shrink(call, call.value(0), call.value(1))],
  ["mod", (call) => call.pair(Op.Mod)],
  ["sqrt", (call) => call.filter(Op.Sqrt, 0)],
  ["log", (call) => call.filter(Op.Log, 0)],
  ["bit", (call) => bits(call, call.number(1), call.number(1))],
  ["bits", (call) => bits(call, call.number(1), call.number(2))],
  ["abs", (call) => call.filter(Op.Abs, 0)],
  ["otherwise", (call) => withNumbers(call, Op.Fill, (standIn) => [standIn]) ?? call.pair(Op.Otherwise)],
]);

/** The trees of a sum are walked and added by one record. */
function lowerSum(scope: Scope, constant: number, terms: readonly Term[]): NodeId {
  const trees = terms.flatMap(({ weight, of }) => (weight === 1 && of.kind === "tree" ? [of.tree] : []));
  const others = terms.filter(({ weight, of }) => weight !== 1 || of.kind !== "tree");
  const values = others.map((term) => scope.valueFor(term.of));
  const weights = others.map((term) => term.weight);
  if (trees.length === 0) return weighted(scope.graph, values, weights, constant);
  return weighted(scope.graph, [lowerTrees(scope, trees, constant), ...values], [1, ...weights]);
}

export function lowerQuantity(scope: Scope, quantity: Quantity): NodeId {
  switch (quantity.kind) {
    case "number":
      return weighted(scope.graph, [], [], quantity.value);
    case "name":
      return scope.named(quantity.name);
    case "sum":
      return lowerSum(scope, quantity.constant, quantity.terms);
    case "tree":
      return lowerTrees(scope, [quantity.tree], 0);
    case "call": {
      const lower = LOWERINGS.get(quantity.name);
      if (!lower) throw new InputError(`there is no function called ${quantity.name}`);
      // A pool that was made in code must also be one whose text compiles.
      const fault = checkArguments(quantity.name, quantity.inputs);
      if (fault) throw new InputError(fault);
      return lower(new Call(scope, quantity.inputs));
    }
  }
}
