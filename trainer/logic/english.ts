/** Rules, trees and channels in plain English. All of it is plain text, to be escaped by whoever shows it. */
import { counted } from "../data/wording.ts";
import { clauses, formulaInEnglish, leadsWithTime, propertyInEnglish, series } from "./english-formula.ts";
import { FUNCTIONS, type Signature } from "./functions.ts";
import {
  type Argument,
  type Channel,
  type Pool,
  type Quantity,
  quantitiesOf,
  type Rule,
  type Term,
  type Tree,
} from "./syntax.ts";

/** Every channel and rule, one paragraph each. A channel's trees follow it, one line to a leaf. */
export function poolInEnglish(pool: Pool): string {
  const withTrees = (channel: Channel) => {
    const trees = treesOf(channel).map((tree, at) =>
      [`  Tree ${at + 1}:`, ...treeInEnglish(tree, pool)].join("\n    "),
    );
    return [channelInEnglish(channel, pool), ...trees].join("\n");
  };
  const rules = pool.rules.map((rule) => `${rule.name}: ${ruleInEnglish(rule, pool)}`);
  return [...pool.channels.map(withTrees), ...rules].map((paragraph) => `${paragraph}\n`).join("\n");
}

export function ruleInEnglish(rule: Rule, pool: Pool): string {
  if (rule.kind !== "tree") {
    if (rule.kind === "alarm") return sentence("Fires when", formulaInEnglish(rule.formula, pool));
    const demand = sentence("Requires that", propertyInEnglish(rule.formula, pool));
    return `${demand} Fires as soon as that can no longer be met.`;
  }
  const cases = casesOf(rule.tree, pool).filter(({ leaf }) => leaf);
  if (cases.length === 0 || cases[0].when === "") return cases.length === 0 ? "Never fires." : "Always fires.";
  return cases.map(({ when }, at) => sentence(at === 0 ? "Fires when" : "Also fires when", when)).join(" ");
}

function sentence(opening: string, clause: string): string {
  return `${opening}${leadsWithTime(clause) ? "," : ""} ${clause}.`;
}

/** One sentence. It calls the channel's trees by their numbers in `treesOf`, counted from 1. */
export function channelInEnglish(channel: Channel, pool: Pool): string {
  const { estimate } = pool;
  const roles = new Map([
    [estimate?.interval?.[0], ", the low end of the remaining life,"],
    [estimate?.interval?.[1], ", the high end of the remaining life,"],
    [estimate?.channel, ", the remaining life in frames,"],
  ]);
  return `${channel.name}${roles.get(channel.name) ?? ""} is ${phrase(channel.value, treesOf(channel))}.`;
}

/** One sentence for each leaf. */
export function treeInEnglish(tree: Tree<Quantity>, pool: Pool): string[] {
  return casesOf(tree, pool).map(({ when, leaf }) => `${when ? `If ${when}` : "Always"}: ${phrase(leaf, [])}.`);
}

/** In the order of the text. */
export function treesOf(channel: Channel): Tree<Quantity>[] {
  return quantitiesOf(channel.value).flatMap((quantity) => (quantity.kind === "tree" ? [quantity.tree] : []));
}

function casesOf<Leaf>(tree: Tree<Leaf>, pool: Pool, path: readonly string[] = []): { when: string; leaf: Leaf }[] {
  if ("leaf" in tree) {
    const runsOn = (step: string) => path.length > 1 && /,| or /.test(step.replace(/\(.*\)/, ""));
    const steps = path.map((step) => (runsOn(step) ? `(${step})` : step));
    return [{ when: clauses(steps, "and"), leaf: tree.leaf }];
  }
  const holds = formulaInEnglish(tree.test, pool);
  return [
    ...casesOf(tree.yes, pool, [...path, holds]),
    ...casesOf(tree.no, pool, [...path, formulaInEnglish(tree.test, pool, false)]),
    ...(tree.unknown ? casesOf(tree.unknown, pool, [...path, `it is not known whether ${holds}`]) : []),
  ];
}

/** A sentence gives the sense of a number; the rule text has every digit. */
const rounded = (value: number) => (Number.isNaN(value) ? "missing" : String(Number(value.toPrecision(6))));

/** A longer sum or list is summed up, not read out. */
const MOST_READ_OUT = 4;

type Trees = readonly Tree<Quantity>[];

function phrase(part: Argument, trees: Trees): string {
  switch (part.kind) {
    case "number":
      return rounded(part.value);
    case "name":
      return part.name;
    case "list": {
      const values = part.values.map(rounded);
      return `[${(values.length > MOST_READ_OUT ? [values[0], "...", values.at(-1)] : values).join(", ")}]`;
    }
    case "tree":
      return trees.includes(part.tree)
        ? `the answer of tree ${trees.indexOf(part.tree) + 1}`
        : "the answer of the next tree";
    case "sum":
      return sumPhrase(part.constant, part.terms, trees);
    case "call":
      return callPhrase(part.name, part.inputs, trees);
  }
}

function enclosed(part: Argument, trees: Trees): string {
  return part.kind === "sum" || part.kind === "call" ? `(${phrase(part, trees)})` : phrase(part, trees);
}

function callPhrase(name: string, inputs: readonly Argument[], trees: Trees): string {
  const { meaning } = FUNCTIONS.get(name) as Signature;
  // Steps that each work on the one before read best as a chain: "x, smoothed over about 5 frames, taken as ...".
  const isStep = meaning.startsWith("$1 ") && name !== "product" && name !== "ratio";
  const text = meaning.replace(/\$(\d)/g, (_, digit: string) => {
    const input = inputs[Number(digit) - 1];
    return isStep && digit === "1" && input.kind !== "name" ? `${phrase(input, trees)},` : enclosed(input, trees);
  });
  if (name === "regime") {
    return `${text}, going by ${series(
      inputs.filter((_, at) => at % 3 === 0).map((input) => enclosed(input, trees)),
      "and",
    )}`;
  }
  return name === "normalise" && inputs[1].kind !== "number" ? `${text} for that ${enclosed(inputs[1], trees)}` : text;
}

function sumPhrase(constant: number, terms: readonly Term[], trees: Trees): string {
  const isVote = ({ weight, of }: Term) => weight === 1 && of.kind === "tree" && trees.includes(of.tree);
  const votes = terms.filter(isVote).length;
  const allTrees = votes > 1 && votes === trees.length;
  const rest = allTrees ? terms.filter((term) => !isVote(term)) : terms;
  const parts = rest.length > MOST_READ_OUT ? [{ weight: 1, text: weightedSum(rest, trees) }] : [];
  for (const { weight, of } of parts.length > 0 ? [] : rest) {
    parts.push({
      weight,
      text: `${Math.abs(weight) === 1 ? "" : `${rounded(Math.abs(weight))} times `}${enclosed(of, trees)}`,
    });
  }
  if (allTrees) parts.push({ weight: 1, text: `the answers of ${counted(votes, "tree")}` });
  if ((constant !== 0 && rest.length <= MOST_READ_OUT) || terms.length === 0) {
    const place = constant > 0 ? 0 : parts.length;
    parts.splice(place, 0, { weight: constant, text: rounded(Math.abs(constant)) });
  }
  return parts.map(({ weight, text }, at) => `${weight < 0 ? "minus " : at > 0 ? "plus " : ""}${text}`).join(" ");
}

function weightedSum(terms: readonly Term[], trees: Trees): string {
  const moves = (verb: string, sign: number) => {
    const names = terms.filter(({ weight }) => Math.sign(weight) === sign).map(({ of }) => enclosed(of, trees));
    return names.length > 0 ? [`${verb} with ${series(names, "and")}`] : [];
  };
  return `a weighted sum that ${[...moves("rises", 1), ...moves("falls", -1)].join(", and ") || "is constant"}`;
}
