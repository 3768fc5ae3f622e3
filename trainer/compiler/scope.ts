import type { Formula, Pool, Quantity } from "../logic/syntax/syntax.ts";
import type { Graph, Literal, NodeId } from "./graph.ts";

/** What lowering one part of a pool needs of the rest. Formulas test channels, and a channel's trees test formulas. */
export interface Scope {
  readonly pool: Pool;
  readonly graph: Graph;
  /** The node of a signal or channel. */
  named(name: string): NodeId;
  valueFor(quantity: Quantity): NodeId;
  literalOf(formula: Formula): Literal;
}
