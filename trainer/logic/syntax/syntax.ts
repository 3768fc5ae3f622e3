/** A pool as data: what the parser and the learners make, and what the printer and the compiler take. */

import type { Signal } from "../../../core/signal.ts";
import type { Component, Estimate, Expectation, Part, Settings } from "../../../host/runtime/description.ts";

/** Inclusive, in frames. */
export interface Bounds {
  readonly from: number;
  readonly to: number;
}

export type Comparison = "<" | "<=" | ">" | ">=" | "==" | "!=";

/** `name` is a signal or a channel. Numbers are compared as 32-bit floats, like the readings. */
export type Atom =
  | { readonly kind: "compare"; readonly name: string; readonly comparison: Comparison; readonly value: number }
  | { readonly kind: "category"; readonly name: string; readonly comparison: "==" | "!="; readonly value: string }
  /** Band 0 is written A, and lies below the first cut. A cut belongs to the band above it. */
  | { readonly kind: "band"; readonly name: string; readonly band: number };

export type Compare = Extract<Atom, { kind: "compare" }>;

export type Formula =
  | Atom
  | { readonly kind: "constant"; readonly value: boolean }
  | { readonly kind: "not" | "previously" | "next"; readonly operand: Formula }
  | { readonly kind: "and" | "or" | "implies" | "release"; readonly left: Formula; readonly right: Formula }
  | {
      readonly kind: "once" | "historically" | "always" | "eventually";
      readonly bounds?: Bounds;
      readonly operand: Formula;
    }
  | { readonly kind: "since" | "until"; readonly bounds?: Bounds; readonly left: Formula; readonly right: Formula }
  | {
      readonly kind: "count";
      readonly bounds?: Bounds;
      readonly operand: Formula;
      readonly comparison: Comparison;
      readonly value: number;
    }
  | { readonly kind: "window"; readonly frames: number; readonly operand: Formula };

/** Where a test is unknown and there is no `unknown` branch, the tree has no answer. */
export type Tree<Leaf> =
  | { readonly leaf: Leaf }
  | { readonly test: Formula; readonly yes: Tree<Leaf>; readonly no: Tree<Leaf>; readonly unknown?: Tree<Leaf> };

export interface Term {
  readonly weight: number;
  readonly of: Quantity;
}

/** A number at every frame. It is missing (NaN) where something that it needs is missing. */
export type Quantity =
  | { readonly kind: "number"; readonly value: number }
  /** A signal, or a channel. */
  | { readonly kind: "name"; readonly name: string }
  | { readonly kind: "sum"; readonly constant: number; readonly terms: readonly Term[] }
  /** One of `FUNCTIONS`. */
  | { readonly kind: "call"; readonly name: string; readonly inputs: readonly Argument[] }
  | { readonly kind: "tree"; readonly tree: Tree<Quantity> };

export type Call = Extract<Quantity, { kind: "call" }>;

export type Argument = Quantity | { readonly kind: "list"; readonly values: readonly number[] };

export interface Channel {
  readonly name: string;
  readonly value: Quantity;
}

/** SAX breakpoints of a signal or channel, rising. */
export interface Bands {
  readonly name: string;
  readonly cuts: readonly number[];
}

interface RuleHead {
  readonly name: string;
  /** A warmup made it, and a later one may replace it. An expert's rule stays as written. */
  readonly learned?: boolean;
  readonly part?: Part;
  /** Whose life it sees and warns of. With none, the whole machine's. */
  readonly component?: string;
  /** The signal that it holds to its normal behaviour. */
  readonly judges?: string;
}

export type Rule = RuleHead &
  (
    | { readonly kind: "alarm" | "require"; readonly formula: Formula }
    | { readonly kind: "tree"; readonly tree: Tree<boolean> }
  );

/** No alarm, but a doubt about the pool's verdicts. While it holds, the engine does not count as healthy. */
export interface Caution {
  readonly name: string;
  /** For an operator, such as "ambient is colder than any in training". */
  readonly reason: string;
  readonly formula: Formula;
  readonly component?: string;
  readonly part?: Part;
}

export interface Pool extends Settings {
  /** Every signal that it reads, in the order of a frame's values. Each category that a formula names is listed. */
  readonly signals: readonly Signal[];
  readonly channels: readonly Channel[];
  readonly bands: readonly Bands[];
  readonly rules: readonly Rule[];
  readonly estimate?: Estimate;
  readonly components?: readonly Component[];
  readonly expectations?: readonly Expectation[];
  readonly cautions?: readonly Caution[];
}

export function operandsOf(formula: Formula): Formula[] {
  if ("operand" in formula) return [formula.operand];
  return "left" in formula ? [formula.left, formula.right] : [];
}

export function withOperands(formula: Formula, change: (operand: Formula) => Formula): Formula {
  if ("operand" in formula) return { ...formula, operand: change(formula.operand) };
  return "left" in formula ? { ...formula, left: change(formula.left), right: change(formula.right) } : formula;
}

/** The formula and all that is inside it, outermost first. Its length is the formula's size. */
export function partsOf(formula: Formula): Formula[] {
  return descend(formula, operandsOf);
}

/** The operands of a run of one connective, such as `a || b || c`, in order. */
export function chainOf(formula: Formula): Formula[] {
  const links = (part: Formula) => (part.kind === formula.kind ? operandsOf(part) : []);
  return descend(formula, links).filter((part) => part.kind !== formula.kind);
}

/** The run of one connective that has these operands, of which there is at least one. */
export function chained(kind: "and" | "or", operands: readonly Formula[]): Formula {
  return operands.reduce((left, right) => ({ kind, left, right }));
}

/** Like `chainOf`, but a part in parentheses stays whole: `a || b || (c || d)` has three operands. */
export function leftRun(formula: Formula): Formula[] {
  const operands: Formula[] = [];
  let link = formula;
  for (; link.kind === formula.kind && "left" in link; link = link.left) operands.push(link.right);
  return [link, ...operands.reverse()];
}

const OPPOSITES: Readonly<Record<Comparison, Comparison>> = {
  "<": ">=",
  "<=": ">",
  ">": "<=",
  ">=": "<",
  "==": "!=",
  "!=": "==",
};

/** The negation, without a `!` where a comparison can be turned round. */
export function opposite(formula: Formula): Formula {
  if (formula.kind === "category") return { ...formula, comparison: formula.comparison === "==" ? "!=" : "==" };
  if ("comparison" in formula) return { ...formula, comparison: OPPOSITES[formula.comparison] };
  return formula.kind === "not" ? formula.operand : { kind: "not", operand: formula };
}

/** The tree and all its subtrees, root first. */
export function nodesOf<Leaf>(tree: Tree<Leaf>): Tree<Leaf>[] {
  return descend(tree, (node) => ("leaf" in node ? [] : [node.yes, node.no, ...(node.unknown ? [node.unknown] : [])]));
}

export function testsOf<Leaf>(tree: Tree<Leaf>): Formula[] {
  return nodesOf(tree).flatMap((node) => ("test" in node ? [node.test] : []));
}

/** The formulas that a rule tests. */
export function formulasOf(rule: Rule): Formula[] {
  return rule.kind === "tree" ? testsOf(rule.tree) : [rule.formula];
}

/** The quantities that this one is worked out from. Of a tree, these are its leaves. */
export function inputsOf(quantity: Quantity): Quantity[] {
  if (quantity.kind === "sum") return quantity.terms.map((term) => term.of);
  if (quantity.kind === "call") return quantity.inputs.filter((input) => input.kind !== "list");
  return quantity.kind === "tree" ? nodesOf(quantity.tree).flatMap((node) => ("leaf" in node ? [node.leaf] : [])) : [];
}

/** The quantity and all that are inside it, outermost first. */
export function quantitiesOf(quantity: Quantity): Quantity[] {
  return descend(quantity, inputsOf);
}

/** In the order of the text. */
export function treesOf(channel: Channel): Tree<Quantity>[] {
  return quantitiesOf(channel.value).flatMap((quantity) => (quantity.kind === "tree" ? [quantity.tree] : []));
}

/** The signals and channels that these formulas test. */
export function namesIn(formulas: readonly Formula[]): Set<string> {
  return new Set(formulas.flatMap(partsOf).flatMap((part) => ("name" in part ? [part.name] : [])));
}

/** The channels among `names` and all that they rest on, in the pool's order. */
export function channelsBeneath({ channels }: Pool, names: Iterable<string>): Channel[] {
  const byName = new Map(channels.map((channel) => [channel.name, channel]));
  const reached = new Set(names);
  for (const name of reached) {
    const channel = byName.get(name);
    if (!channel) continue;
    for (const part of quantitiesOf(channel.value)) if (part.kind === "name") reached.add(part.name);
    for (const tested of namesIn(treesOf(channel).flatMap(testsOf))) reached.add(tested);
  }
  return channels.filter(({ name }) => reached.has(name));
}

const FUTURE: ReadonlySet<string> = new Set(["next", "always", "eventually", "until", "release"]);
const PAST: ReadonlySet<string> = new Set(["previously", "once", "historically", "since", "count"]);

/** Whether the outermost operator looks ahead. */
export function isFuture(formula: Formula): boolean {
  return FUTURE.has(formula.kind);
}

/** Whether a future operator stands in the formula, outside any window. */
export function looksAhead(formula: Formula): boolean {
  return isFuture(formula) || (formula.kind !== "window" && operandsOf(formula).some(looksAhead));
}

/** Whether the outermost operator looks back. */
export function isPast(formula: Formula): boolean {
  return PAST.has(formula.kind);
}

/** Depth first, with a stack of its own, so that a long chain costs linear time. */
function descend<Node>(root: Node, childrenOf: (node: Node) => Node[]): Node[] {
  const nodes: Node[] = [];
  const waiting = [root];
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    nodes.push(node);
    for (const child of childrenOf(node).reverse()) waiting.push(child);
  }
  return nodes;
}
