/** Rules, trees and channels in plain English. All of it is plain text, to be escaped by whoever shows it. */

import { series } from "../../../core/wording.ts";
import {
  type Channel,
  chained,
  chainOf,
  type Formula,
  namesIn,
  type Pool,
  type Quantity,
  type Rule,
  type Tree,
  testsOf,
  treesOf,
} from "../syntax/syntax.ts";
import { formulaInEnglish, leadsWithTime, propertyInEnglish } from "./english-formula.ts";
import { phrase } from "./english-quantity.ts";

/** In characters. */
const LONG_SENTENCE = 200;

/** One paragraph each for the rules, the remaining life, and then the channels that they rest on. */
export function poolInEnglish(pool: Pool): string {
  const rules = pool.rules.map((rule) => `${rule.name}: ${ruleInEnglish(rule, pool)}`);
  const isEstimate = (channel: Channel) => Number(roleOf(channel, pool) !== undefined);
  const channels = pool.channels.toSorted((a, b) => isEstimate(b) - isEstimate(a));
  const paragraphs = [...rules, ...channels.map((channel) => channelAndTreesInEnglish(channel, pool))];
  return paragraphs.map((paragraph) => `${paragraph}\n`).join("\n");
}

/** The channel's sentence, then its trees on indented lines. */
export function channelAndTreesInEnglish(channel: Channel, pool: Pool): string {
  const trees = treesOf(channel);
  const lines = trees.flatMap((tree, at) => {
    const cases = treeLines(tree, pool, trees);
    return trees.length === 1 && channel.value.kind === "tree" ? cases : [`Tree ${at + 1}:`, ...cases.map(indented)];
  });
  return [channelInEnglish(channel, pool), ...lines.map(indented)].join("\n");
}

export function ruleInEnglish(rule: Rule, pool: Pool): string {
  if (rule.kind !== "tree") {
    if (rule.kind === "alarm") return firing("Fires when", rule.formula, pool);
    const demand = sentence("Requires that", propertyInEnglish(rule.formula, pool));
    return `${demand} Fires as soon as that can no longer be met.`;
  }
  const paths = firingPaths(rule.tree);
  if (paths.some((path) => path.length === 0)) return "Always fires.";
  const cases = paths.map((path, at) =>
    firing(at === 0 ? "Fires when" : "Also fires when", chained("and", path), pool),
  );
  return cases.join(cases.some((text) => text.length > LONG_SENTENCE) ? "\n" : " ") || "Never fires.";
}

/** A sentence or, where that would be long, a list with a line for each operand of the outermost `&&` or `||`. */
function firing(opening: string, formula: Formula, pool: Pool): string {
  const whole = sentence(opening, formulaInEnglish(formula, pool));
  if (whole.length <= LONG_SENTENCE || (formula.kind !== "and" && formula.kind !== "or")) return whole;
  const items = chainOf(formula).map((operand) => indented(`- ${formulaInEnglish(operand, pool)}`));
  return [`${opening} ${formula.kind === "and" ? "all of these hold" : "any of these holds"}:`, ...items].join("\n");
}

/** One sentence. It calls the channel's trees by their numbers in `treesOf`, counted from 1. */
export function channelInEnglish(channel: Channel, pool: Pool): string {
  const { name, value } = channel;
  const role = roleOf(channel, pool);
  const tested = value.kind === "tree" ? [...namesIn(testsOf(value.tree))] : [];
  const meaning =
    tested.length > 0
      ? `chosen by a tree that looks at ${series(tested, "and")}`
      : phrase(value, treesOf(channel), pool);
  return `${name}${role ? `, ${role},` : ""} is ${meaning}.`;
}

function roleOf({ name }: Channel, { estimate }: Pool): string | undefined {
  if (name === estimate?.channel) return "the remaining life in frames";
  const end = ["low", "high"].find((_, at) => name === estimate?.interval?.[at]);
  return end && `the ${end} end of the remaining life`;
}

function sentence(opening: string, clause: string): string {
  return `${opening}${leadsWithTime(clause) ? "," : ""} ${clause}.`;
}

const indented = (line: string) => `  ${line}`;

/** Nested like the tree itself. */
function treeLines(tree: Tree<Quantity>, pool: Pool, trees: readonly Tree<Quantity>[], opening = "If"): string[] {
  if ("leaf" in tree) return [`Always: ${phrase(tree.leaf, trees, pool)}.`];
  const branch = (head: string, subtree: Tree<Quantity>) =>
    "leaf" in subtree
      ? [`${head}: ${phrase(subtree.leaf, trees, pool)}.`]
      : [`${head}:`, ...treeLines(subtree, pool, trees).map(indented)];
  return [
    ...branch(`${opening} ${formulaInEnglish(tree.test, pool)}`, tree.yes),
    ...(tree.unknown ? branch("If that is not known", tree.unknown) : []),
    ...("leaf" in tree.no ? branch("Otherwise", tree.no) : treeLines(tree.no, pool, trees, "Otherwise, if")),
  ];
}

/** For each leaf that fires, what is true on the way to it, less the tests whose other answer fires as well. */
function firingPaths(tree: Tree<boolean>): Formula[][] {
  if ("leaf" in tree) return tree.leaf ? [[]] : [];
  const via = (step: Formula, branch: Tree<boolean>, other: Tree<boolean>) =>
    firingPaths(branch).map((path) => ("leaf" in other && other.leaf ? path : [step, ...path]));
  return [...via(tree.test, tree.yes, tree.no), ...via({ kind: "not", operand: tree.test }, tree.no, tree.yes)];
}
