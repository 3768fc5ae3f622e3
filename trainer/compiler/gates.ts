/**
 * Connectives and past operators as counter gates. A gate's literals are `keep`, `first` and `second`, and it holds
 * `keep since[0,k] (first && second)`. Only constants are folded: `p || !p` is unknown when p is, and must stay so.
 */
import { Op } from "../../assembly/layout.ts";
import { FALSE, type Graph, isNegated, type Literal, type Node, nodeOf, not, TRUE } from "./graph.ts";

const MAX_NARROW_RELOAD = 255;

/** A gate's `numbers`. */
export type Counter = [reload: number, decay: 0 | 1, primed: 0 | 1];

export function isGate(node: Node): boolean {
  return node.op === Op.Gates || node.op === Op.WideGates;
}

function conjunction(first: Literal, second: Literal): Node {
  const counter: Counter = [1, 1, 0];
  return { op: Op.Gates, values: [], literals: [FALSE, first, second], numbers: counter, count: 0 };
}

/** A gate that only passes a literal on. */
export function wire(literal: Literal): Node {
  return conjunction(literal, TRUE);
}

export function and(graph: Graph, left: Literal, right: Literal): Literal {
  const [first, second] = left < right ? [left, right] : [right, left];
  if (first === FALSE) return FALSE;
  return first === TRUE || first === second ? second : graph.addTruth(conjunction(first, second));
}

export function or(graph: Graph, left: Literal, right: Literal): Literal {
  return not(and(graph, not(left), not(right)));
}

/** Pairs them off, so that a long chain is shallow and its gates fill whole vectors. */
export function all(graph: Graph, literals: readonly Literal[]): Literal {
  if (literals.length <= 1) return literals[0] ?? TRUE;
  const half = literals.length >> 1;
  return and(graph, all(graph, literals.slice(0, half)), all(graph, literals.slice(half)));
}

export function any(graph: Graph, literals: readonly Literal[]): Literal {
  return not(all(graph, literals.map(not)));
}

/** `keep since[0,frames] start`, unbounded without `frames`. `primed` has `start` hold just before the life begins. */
export function since(graph: Graph, keep: Literal, start: Literal, frames?: number, primed = false): Literal {
  if (frames === 0) return start;
  const source = graph.nodes[nodeOf(start)];
  const fusible = !isNegated(start) && isGate(source) && source.literals[0] === FALSE;
  const counter: Counter = [(frames ?? 0) + 1, frames === undefined ? 0 : 1, primed ? 1 : 0];
  return graph.addTruth({
    op: counter[0] > MAX_NARROW_RELOAD ? Op.WideGates : Op.Gates,
    literals: [keep, ...(fusible ? source.literals.slice(1) : [start, TRUE])],
    numbers: counter,
  });
}

/** A bounded one is false until its span has been seen, as if the literal had failed just before the life began. */
export function historically(graph: Graph, literal: Literal, frames?: number): Literal {
  return not(since(graph, TRUE, not(literal), frames, frames !== undefined));
}

/** False for the life's first `frames`. */
export function delayed(graph: Graph, literal: Literal, frames: number): Literal {
  return frames === 0 ? literal : graph.addTruth({ op: Op.Delays, literals: [literal], numbers: [frames] });
}

/** Whether the literal held in at least `least` of the `frames` that end `delay` ago, or of all the life until then. */
export function atLeast(graph: Graph, literal: Literal, least: number, delay: number, frames?: number): Literal {
  if (least <= 0) return TRUE;
  if (least > (frames ?? 2 ** 32 - 2)) return FALSE;
  const entering = delayed(graph, literal, delay);
  if (least === 1) return since(graph, TRUE, entering, frames === undefined ? undefined : frames - 1);
  const leaving = frames === undefined ? FALSE : delayed(graph, literal, delay + frames);
  return graph.addTruth({ op: Op.Counts, literals: [entering, leaving], numbers: [least, frames ?? least] });
}
