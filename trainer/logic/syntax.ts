/** A pool as data: what the parser and the learners make, and what the printer and the compiler take. */
import type { Estimate, Settings, Signal } from "../../host/description.ts";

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
  /** A signal, or a channel defined above. */
  | { readonly kind: "name"; readonly name: string }
  | { readonly kind: "sum"; readonly constant: number; readonly terms: readonly Term[] }
  /** One of `FUNCTIONS`. */
  | { readonly kind: "call"; readonly name: string; readonly inputs: readonly Argument[] }
  | { readonly kind: "tree"; readonly tree: Tree<Quantity> };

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

/** `learned` marks what a warmup made and a later one may replace; an expert's rule stays as written. */
export type Rule = { readonly name: string; readonly learned?: boolean } & (
  | { readonly kind: "alarm" | "require"; readonly formula: Formula }
  | { readonly kind: "tree"; readonly tree: Tree<boolean> }
);

export interface Pool extends Settings {
  /** Every signal that the pool reads, in the order of a frame's values. Each category that a formula names is listed. */
  readonly signals: readonly Signal[];
  readonly channels: readonly Channel[];
  readonly bands: readonly Bands[];
  readonly rules: readonly Rule[];
  readonly estimate?: Estimate;
}

export function operandsOf(formula: Formula): Formula[] {
  if ("operand" in formula) return [formula.operand];
  return "left" in formula ? [formula.left, formula.right] : [];
}

/** The formula and all that is inside it, outermost first. Its length is the formula's size. */
export function partsOf(formula: Formula): Formula[] {
  return [formula, ...operandsOf(formula).flatMap(partsOf)];
}

/** The tree and all its subtrees, root first. */
export function nodesOf<Leaf>(tree: Tree<Leaf>): Tree<Leaf>[] {
  if ("leaf" in tree) return [tree];
  return [tree, ...nodesOf(tree.yes), ...nodesOf(tree.no), ...(tree.unknown ? nodesOf(tree.unknown) : [])];
}
