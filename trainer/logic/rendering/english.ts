/** Rules, trees and channels in plain English. All of it is plain text, to be escaped by whoever shows it. */

import { textTable } from "../../../core/text-table.ts";
import { counted, series } from "../../../core/wording.ts";
import { indented } from "../syntax/layout.ts";
import {
  type Channel,
  chained,
  chainOf,
  type Formula,
  namesIn,
  type Pool,
  type Quantity,
  quantitiesOf,
  type Rule,
  type Tree,
  testsOf,
  treesOf,
} from "../syntax/syntax.ts";
import { formulaInEnglish, leadsWithTime, propertyInEnglish } from "./english-formula.ts";
import { normalRuleInEnglish, stopOf } from "./english-normal.ts";
import { phrase } from "./english-quantity.ts";
import { sensorTable, wearRuleInEnglish, wearTestOf } from "./english-wear.ts";
import { type Glossary, glossaryOf } from "./glossary.ts";
import { influencesOn } from "./influence.ts";

/** In characters. */
const LONG_SENTENCE = 200;

/** What a reader is told of a pool, in order. No channel that the learner made is named. */
export interface Telling {
  readonly rules: readonly { readonly name: string; readonly english: string }[];
  /** With its header, or empty. */
  readonly sensors: readonly (readonly string[])[];
  /** The channels that the user wrote, the remaining life first. */
  readonly channels: readonly string[];
  readonly footnotes: readonly string[];
}

const MOST_CAUTIONS = 3;

export function tellPool(pool: Pool): Telling {
  const glossary = glossaryOf(pool);
  const net = pool.rules.filter(({ judges }) => judges !== undefined);
  // Beside rules for known failures, the table says enough of the net.
  const hasKnownFailures = pool.rules.some(({ learned, judges }) => learned && judges === undefined);
  const rules = pool.rules
    .filter(({ judges }) => !hasKnownFailures || judges === undefined)
    .map((rule) => ({ name: rule.name, english: ruleInEnglish(rule, pool) }));
  const netInEnglish =
    `For failures of other kinds, ${counted(net.length, "sensor has", "sensors each have")} a rule that fires when ` +
    "the sensor strays, drifts or turns noisy against what is expected from the others.";
  const isEstimate = (channel: Channel) => Number(roleOf(channel, pool) !== undefined);
  const written = pool.channels.filter(({ name }) => !glossary.isLearned(name));
  return {
    rules: hasKnownFailures && net.length > 0 ? [...rules, { name: "Normal behaviour", english: netInEnglish }] : rules,
    sensors: hasKnownFailures ? sensorTable(glossary) : [],
    channels: written
      .toSorted((a, b) => isEstimate(b) - isEstimate(a))
      .map((channel) => channelAndTreesInEnglish(channel, pool)),
    footnotes: footnotesOf(glossary),
  };
}

export function poolInEnglish(pool: Pool): string {
  const { rules, sensors, channels, footnotes } = tellPool(pool);
  const paragraphs = [
    ...rules.map(({ name, english }) => `${name}: ${english}`),
    textTable(sensors),
    ...channels,
    footnotes.join(" "),
  ];
  return paragraphs.flatMap((paragraph) => (paragraph ? `${paragraph}\n` : [])).join("\n");
}

/** How readings are conditioned, and when the monitor doubts itself. */
function footnotesOf(glossary: Glossary): string[] {
  const { channels, signals, running, cautions = [] } = glossary.pool;
  const calls = channels
    .filter(({ name }) => glossary.isLearned(name))
    .flatMap(({ value }) => quantitiesOf(value).filter((part) => part.kind === "call"));
  const regimes = calls.filter(({ name }) => name === "regime");
  const tellers = new Set(
    regimes.flatMap(({ inputs }) => inputs.flatMap((input) => [...influencesOn(input, glossary).keys()])),
  );
  const stop = stopOf(glossary);
  const reasons = [...new Set(cautions.map(({ reason }) => reason))];
  const more = reasons.length > MOST_CAUTIONS ? `; or in ${reasons.length - MOST_CAUTIONS} more such cases` : "";
  return [
    running && `Only readings made while ${running} count.`,
    stop && `Nothing is judged while ${formulaInEnglish(stop, glossary.pool)}.`,
    tellers.size > 0 &&
      `Normal values depend on the operating regime, which is told by ${series([...tellers], "and")}.`,
    calls.some(({ name }) => name === "despike") && "A lone wild reading is passed over.",
    signals.some(({ stuckFrames }) => stuckFrames) && "A stuck sensor counts as missing, and is reported.",
    reasons.length > 0 && `The monitor reports doubt when ${reasons.slice(0, MOST_CAUTIONS).join("; when ")}${more}.`,
  ].filter((note): note is string => Boolean(note));
}

/** The channel's sentence, then its trees on indented lines. */
function channelAndTreesInEnglish(channel: Channel, pool: Pool): string {
  const trees = treesOf(channel);
  const lines = trees.flatMap((tree, at) => {
    const cases = treeLines(tree, pool, trees);
    return trees.length === 1 && channel.value.kind === "tree" ? cases : [`Tree ${at + 1}:`, ...cases.map(indented)];
  });
  return [channelInEnglish(channel, pool), ...lines.map(indented)].join("\n");
}

export function ruleInEnglish(rule: Rule, pool: Pool): string {
  const glossary = glossaryOf(pool);
  const judged = rule.learned ? glossary.signals.get(rule.judges ?? "") : undefined;
  if (judged && !judged.categories) return normalRuleInEnglish(rule, judged.name, glossary);
  const wear = wearTestOf(rule, glossary);
  if (wear) return wearRuleInEnglish(rule, wear, glossary);
  const fires = rule.component === undefined ? "Fires when" : `Warns of ${rule.component} when`;
  if (rule.kind !== "tree") {
    if (rule.kind === "alarm") return firing(fires, rule.formula, pool);
    const demand = sentence("Requires that", propertyInEnglish(rule.formula, pool));
    return `${demand} Fires as soon as that can no longer be met.`;
  }
  const paths = firingPaths(rule.tree);
  if (paths.some((path) => path.length === 0)) return "Always fires.";
  const cases = paths.map((path, at) => firing(at === 0 ? fires : "Also fires when", chained("and", path), pool));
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
