/** A pool as a graph of single operations. Equal operations on equal inputs are one node, so rules share them. */
import { Op } from "../../assembly/layout.ts";
import type { Dfa } from "../logic/automata/dfa.ts";

/** A node's position. Its inputs come before it. */
export type NodeId = number;
/** A truth node's position, doubled, plus one when negated. */
export type Literal = number;

export const FALSE: Literal = 0;
export const TRUE: Literal = 1;

export const not = (literal: Literal): Literal => literal ^ 1;
export const nodeOf = (literal: Literal): NodeId => literal >> 1;
export const isVariable = (literal: Literal): boolean => literal > TRUE;
export const isNegated = (literal: Literal): boolean => (literal & 1) === 1;

/** A number, or the position of one of the node's values. */
export type Leaf = number | { readonly value: number };

export interface Node {
  readonly op: Op;
  readonly values: readonly NodeId[];
  readonly literals: readonly Literal[];
  /** Parameters, in the order that the op's record takes them. */
  readonly numbers: readonly number[];
  /** Frames, regimes or inputs. Nodes share a record only when it is equal. */
  readonly count: number;
  /** Whose history it holds. */
  readonly component?: string;
  readonly dfa?: Dfa;
  /** Each lookup's leaves. Its tests are four of the literals. */
  readonly lookups?: readonly (readonly Leaf[])[];
}

type Sketch = Partial<Node> & Pick<Node, "op">;

/** Node 0 is the constant false. It is never computed: its bit is never written. */
const NOTHING: Node = { op: Op.Readings, values: [], literals: [], numbers: [], count: -1 };

export class Graph {
  private readonly ids = new Map<string, NodeId>();

  /** A component's graph adds to the machine's `nodes`, but shares none that it makes, since their history ends apart. */
  constructor(
    readonly nodes: Node[] = [NOTHING],
    private readonly component?: string,
  ) {}

  /** `identity` tells apart nodes that differ only in their automaton or lookups. */
  add({ op, values = [], literals = [], numbers = [], count = 0, dfa, lookups }: Sketch, identity = ""): NodeId {
    const key = `${op} ${values} ${literals} ${numbers} ${count} ${identity}`;
    let id = this.ids.get(key);
    if (id === undefined) {
      id = this.nodes.push({ op, values, literals, numbers, count, component: this.component, dfa, lookups }) - 1;
      this.ids.set(key, id);
    }
    return id;
  }

  addTruth(sketch: Sketch, identity?: string): Literal {
    return 2 * this.add(sketch, identity);
  }
}

/** Whether such nodes go four to a record. */
export function runsInLanes(op: Op): boolean {
  return op <= Op.Otherwise || (op >= Op.Sqrt && op <= Op.Fill);
}

export function inputsOf(node: Node): readonly NodeId[] {
  return node.literals.length === 0 ? node.values : [...node.values, ...node.literals.map(nodeOf)];
}
