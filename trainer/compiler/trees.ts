/**
 * Sums of trees to lookups. Trees that ask at most four different questions between them are tabulated together,
 * for every combination of false, unknown and true. A larger tree picks among its subtrees' values.
 */
import { LOOKUP_TESTS, Op } from "../../assembly/layout.ts";
import { nodesOf, type Quantity, type Tree, testsOf } from "../logic/syntax/syntax.ts";
import { FALSE, type Leaf, type Literal, type NodeId } from "./graph.ts";
import type { Scope } from "./scope.ts";
import { padded } from "./table-writer.ts";

/** A tree looks for room only in this many of the latest lookups, so that a large sum packs in linear time. */
const RECENT_LOOKUPS = 64;

interface Lookup {
  readonly tests: Set<Literal>;
  readonly trees: Tree<Quantity>[];
  /** Numbers can be added ahead of time, so only trees of numbers share a lookup. */
  readonly numeric: boolean;
}

function withBranches(tree: Tree<Quantity>, change: (branch: Tree<Quantity>) => Tree<Quantity>): Tree<Quantity> {
  if ("leaf" in tree) return tree;
  return { test: tree.test, yes: change(tree.yes), no: change(tree.no), unknown: tree.unknown && change(tree.unknown) };
}

/** A subtree in brackets is parsed as a leaf, and is opened again so that it can share its parent's lookup. */
function opened(tree: Tree<Quantity>): Tree<Quantity> {
  return "leaf" in tree && tree.leaf.kind === "tree" ? opened(tree.leaf.tree) : withBranches(tree, opened);
}

/** The root's test, with each subtree as a leaf. */
function rootOf(tree: Tree<Quantity>): Tree<Quantity> {
  return withBranches(tree, (branch) => ("leaf" in branch ? branch : { leaf: { kind: "tree", tree: branch } }));
}

function pack(scope: Scope, trees: readonly Tree<Quantity>[]): Lookup[] {
  const literalsOf = (tree: Tree<Quantity>) => new Set(testsOf(tree).map((test) => scope.literalOf(test)));
  const lookups: Lookup[] = [];
  for (const whole of trees.map(opened)) {
    const tree = literalsOf(whole).size > LOOKUP_TESTS ? rootOf(whole) : whole;
    const tests = literalsOf(tree);
    const numeric = nodesOf(tree).every((node) => "test" in node || node.leaf.kind === "number");
    const hasRoom = (lookup: Lookup) => lookup.numeric && new Set([...lookup.tests, ...tests]).size <= LOOKUP_TESTS;
    const home = numeric ? lookups.slice(-RECENT_LOOKUPS).find(hasRoom) : undefined;
    if (!home) lookups.push({ tests, trees: [tree], numeric });
    else {
      home.trees.push(tree);
      for (const test of tests) home.tests.add(test);
    }
  }
  return lookups;
}

export function lowerTrees(scope: Scope, trees: readonly Tree<Quantity>[], constant: number): NodeId {
  const valueLeaves = new Map<Quantity, Leaf>();
  const values: NodeId[] = [];
  const reach = (tree: Tree<Quantity> | undefined, truthOf: (test: Literal) => number): Leaf => {
    if (!tree) return Number.NaN;
    if ("test" in tree) return reach([tree.no, tree.unknown, tree.yes][truthOf(scope.literalOf(tree.test))], truthOf);
    if (tree.leaf.kind === "number") return tree.leaf.value;
    const leaf = valueLeaves.get(tree.leaf) ?? { value: values.push(scope.valueFor(tree.leaf)) - 1 };
    valueLeaves.set(tree.leaf, leaf);
    return leaf;
  };
  const packed = pack(scope, trees);
  const lookups = packed.map((lookup) => {
    const tests = [...lookup.tests];
    return Array.from({ length: 3 ** tests.length }, (_, digits) =>
      lookup.trees
        .map((tree) => reach(tree, (test) => Math.floor(digits / 3 ** tests.indexOf(test)) % 3))
        .reduce((sum, leaf) => Number(sum) + Number(leaf)),
    );
  });
  const literals = packed.flatMap(({ tests }) => padded([...tests], LOOKUP_TESTS, FALSE));
  const identity = lookups.flat().map((leaf) => (typeof leaf === "number" ? leaf : `v${leaf.value}`));
  return scope.graph.add({ op: Op.Trees, values, literals, numbers: [constant], lookups }, identity.join());
}
