/** The signals and channels that the parts of a pool name: finding them, and changing them. */
import type { Estimate } from "../../../host/runtime/description.ts";
import {
  type Argument,
  type Channel,
  type Formula,
  type Pool,
  type Quantity,
  type Rule,
  type Tree,
  withOperands,
} from "../../logic/syntax/syntax.ts";

export type Rename = (name: string) => string;

function renameInFormula(formula: Formula, rename: Rename): Formula {
  if ("name" in formula) return { ...formula, name: rename(formula.name) };
  return withOperands(formula, (operand) => renameInFormula(operand, rename));
}

function renameInTree<Leaf>(tree: Tree<Leaf>, rename: Rename, inLeaf: (leaf: Leaf) => Leaf): Tree<Leaf> {
  if ("leaf" in tree) return { leaf: inLeaf(tree.leaf) };
  return {
    test: renameInFormula(tree.test, rename),
    yes: renameInTree(tree.yes, rename, inLeaf),
    no: renameInTree(tree.no, rename, inLeaf),
    ...(tree.unknown && { unknown: renameInTree(tree.unknown, rename, inLeaf) }),
  };
}

/** `renameValue` is for the names whose values are taken, as opposed to those that a formula tests. */
export function renameInQuantity(quantity: Quantity, rename: Rename, renameValue = rename): Quantity {
  const inPart = (part: Quantity) => renameInQuantity(part, rename, renameValue);
  const inArgument = (input: Argument) => (input.kind === "list" ? input : inPart(input));
  switch (quantity.kind) {
    case "number":
      return quantity;
    case "name":
      return { ...quantity, name: renameValue(quantity.name) };
    case "sum":
      return { ...quantity, terms: quantity.terms.map((term) => ({ ...term, of: inPart(term.of) })) };
    case "call":
      return { ...quantity, inputs: quantity.inputs.map(inArgument) };
    case "tree":
      return { ...quantity, tree: renameInTree(quantity.tree, rename, inPart) };
  }
}

function renameInRule(rule: Rule, rename: Rename): Rule {
  return rule.kind === "tree"
    ? { ...rule, tree: renameInTree(rule.tree, rename, (fires) => fires) }
    : { ...rule, formula: renameInFormula(rule.formula, rename) };
}

function renameInEstimate({ channel, interval }: Estimate, rename: Rename): Estimate {
  return { channel: rename(channel), ...(interval && { interval: [rename(interval[0]), rename(interval[1])] }) };
}

/** Changes the names in what a pool puts out: its rules, cautions, estimates and expectations. */
export function renameInOutputs(pool: Pool, rename: Rename): Pool {
  const { rules, cautions, estimate, components, expectations } = pool;
  return {
    ...pool,
    rules: rules.map((rule) => renameInRule(rule, rename)),
    ...(cautions && { cautions: cautions.map((one) => ({ ...one, formula: renameInFormula(one.formula, rename) })) }),
    ...(estimate && { estimate: renameInEstimate(estimate, rename) }),
    ...(components && {
      components: components.map((one) =>
        one.estimate ? { ...one, estimate: renameInEstimate(one.estimate, rename) } : one,
      ),
    }),
    ...(expectations && { expectations: expectations.map((one) => ({ ...one, channel: rename(one.channel) })) }),
  };
}

/** The signals and channels that a pool's outputs rest on, however indirectly. */
function namesRead(pool: Pool): Set<string> {
  const read = new Set(pool.expectations?.map(({ signal }) => signal));
  const note: Rename = (name) => {
    read.add(name);
    return name;
  };
  renameInOutputs(pool, note);
  const definitions = new Map(pool.channels.map((channel) => [channel.name, channel.value]));
  // A set's iterator also visits what is added on the way.
  for (const name of read) {
    const definition = definitions.get(name);
    if (definition) renameInQuantity(definition, note);
  }
  return read;
}

/** The pool without the signals, channels and bands that none of its outputs rests on. */
export function withoutUnused(pool: Pool): Pool {
  const read = namesRead(pool);
  const isRead = ({ name }: { name: string }) => read.has(name);
  return {
    ...pool,
    signals: pool.signals.filter(isRead),
    channels: pool.channels.filter(isRead),
    bands: pool.bands.filter(isRead),
  };
}

/** `wanted`, or that with the lowest number from 2 that is free. The name is added to `taken`. */
export function claimName(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted}_${number}`;
  taken.add(name);
  return name;
}

/** Makes channels whose names are free among `taken`, and adds them to it. */
export function channelMaker(taken: Set<string>): (wanted: string, value: Quantity) => Channel {
  return (wanted, value) => ({ name: claimName(wanted, taken), value });
}
