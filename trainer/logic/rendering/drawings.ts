/** Trees and automata in Graphviz's DOT language. */
import { counted } from "../../../core/wording.ts";
import { possibleLetters, requireDfa, windowDfa } from "../automata/automata.ts";
import type { Dfa } from "../automata/dfa.ts";
import { printFormula, printQuantity } from "../syntax/print.ts";
import {
  chained,
  type Formula,
  formulasOf,
  type Pool,
  partsOf,
  type Quantity,
  type Tree,
  testsOf,
  treesOf,
} from "../syntax/syntax.ts";
import { printName } from "../syntax/words.ts";

export interface Drawing {
  readonly title: string;
  /** A whole `digraph`. */
  readonly dot: string;
}

/** More than this cannot be read on a page. */
const MOST_STATES_DRAWN = 40;
const MOST_LETTERS_LABELLED = 256;

/** Graphviz sizes boxes by its own table of letter widths. It has one for Helvetica, and none for "sans-serif". */
const STYLE = [
  "fontname=Helvetica",
  "labelloc=t",
  'node [fontname=Helvetica, margin="0.15,0.06"]',
  "edge [fontname=Helvetica]",
];

/** Each tree, then each distinct automaton. */
export function drawingsOf(pool: Pool): Drawing[] {
  return figuresOf(pool).map(({ title, statements }) => ({
    title,
    dot: `${block("digraph", [...STYLE, `label=${quote(title)}`, ...statements("n")])}\n`,
  }));
}

/** Each graph as a whole SVG file. Graphviz is large, so it is loaded only here. */
export async function svgOf(dots: readonly string[]): Promise<string[]> {
  const graphviz = await (await import("@viz-js/viz")).instance();
  return dots.map((dot) => graphviz.renderString(dot, { format: "svg" }));
}

/** All the drawings as one graph, one below another. */
export function poolDot(pool: Pool): string {
  const clusters = figuresOf(pool).map(({ title, statements }, at) =>
    block(`subgraph cluster${at}`, [`label=${quote(title)}`, "color=gray", ...statements(`f${at}n`)]),
  );
  return `${block("digraph", [...STYLE, "rankdir=LR", ...clusters.reverse()])}\n`;
}

interface Figure {
  readonly title: string;
  /** `prefix` keeps its nodes apart from those of other figures. */
  readonly statements: (prefix: string) => string[];
}

function figuresOf(pool: Pool): Figure[] {
  const figures: Figure[] = [];
  const drawTree = <Leaf>(title: string, tree: Tree<Leaf>, printLeaf: (leaf: Leaf) => string) =>
    figures.push({ title, statements: (prefix) => treeStatements(tree, printLeaf, prefix) });
  const drawAutomaton = (title: string, dfa: Dfa, accepting: string) =>
    figures.push({ title, statements: (prefix) => automatonStatements(dfa, pool, accepting, prefix) });
  const printLeaf = (leaf: Quantity) => (leaf.kind === "tree" ? "another tree" : printQuantity(leaf));
  for (const channel of pool.channels) {
    const trees = treesOf(channel);
    for (const [at, tree] of trees.entries()) {
      drawTree(printName(channel.name) + (trees.length > 1 ? `, tree ${at + 1}` : ""), tree, printLeaf);
    }
  }
  for (const rule of pool.rules) {
    const title = `${rule.kind} ${printName(rule.name)}`;
    if (rule.kind === "tree") drawTree(title, rule.tree, (fires) => (fires ? "alarm" : "ok"));
    if (rule.kind === "require") drawAutomaton(title, requireDfa(rule.formula, pool), "fires");
  }
  const tested = [...pool.channels.flatMap(treesOf).flatMap(testsOf), ...pool.rules.flatMap(formulasOf)];
  const windows = tested.flatMap(partsOf).filter((part) => part.kind === "window");
  for (const [title, { operand }] of new Map(windows.map((window) => [printFormula(window), window]))) {
    drawAutomaton(title, windowDfa(operand, pool), "holds");
  }
  return figures;
}

function block(head: string, statements: readonly string[]): string {
  return `${head} {\n${statements.map((statement) => `  ${statement.replaceAll("\n", "\n  ")}\n`).join("")}}`;
}

/** Graphviz reads backslashes and HTML entities in a label, so both are escaped. */
function quote(text: string): string {
  return `"${text
    .replace(/["\\]/g, "\\$&")
    .replace(/&(?=#?\w+;)/g, "&amp;")
    .replaceAll("\n", "\\n")}"`;
}

function treeStatements<Leaf>(tree: Tree<Leaf>, printLeaf: (leaf: Leaf) => string, prefix: string): string[] {
  const statements: string[] = [];
  const draw = (node: Tree<Leaf>, id: string) => {
    if ("leaf" in node) {
      statements.push(
        `${id} [label=${quote(printLeaf(node.leaf))}, shape=box, style="rounded,filled", fillcolor=gray92]`,
      );
      return;
    }
    statements.push(`${id} [label=${quote(printFormula(node.test))}, shape=box]`);
    for (const answer of ["yes", "no", "unknown"] as const) {
      const branch = node[answer];
      if (!branch) continue;
      const child = prefix + statements.length;
      statements.push(`${id} -> ${child} [label=${answer}${answer === "unknown" ? ", style=dashed" : ""}]`);
      draw(branch, child);
    }
  };
  draw(tree, `${prefix}0`);
  return statements;
}

function automatonStatements(dfa: Dfa, pool: Pool, accepting: string, prefix: string): string[] {
  const letters = possibleLetters(dfa.inputs, pool);
  const drawn = Math.min(dfa.stateCount, MOST_STATES_DRAWN);
  const statements = [`${prefix}start [shape=point]`, `${prefix}start -> ${prefix}0`];
  for (let state = 0; state < drawn; state++) {
    const look = dfa.accepting[state] ? `label=${accepting}, shape=doublecircle` : `label=${state}, shape=circle`;
    statements.push(`${prefix}${state} [${look}]`);
    const targetOf = (letter: number) => Math.min(dfa.next[dfa.classOf[letter] * dfa.stateCount + state], drawn);
    for (const target of new Set(letters.map(targetOf))) {
      const label = guard(dfa.inputs, letters, (letter) => targetOf(letter) === target);
      statements.push(`${prefix}${state} -> ${prefix}${target} [label=${quote(label)}]`);
    }
  }
  const more = counted(dfa.stateCount - drawn, "more state");
  return drawn < dfa.stateCount
    ? [...statements, `${prefix}${drawn} [label=${quote(more)}, shape=box, style=dashed]`]
    : statements;
}

/** A short condition for the letters that are `taken`, one line to a case. Each case drops what tests it can. */
function guard(inputs: readonly Formula[], letters: readonly number[], taken: (letter: number) => boolean): string {
  const others = letters.filter((letter) => !taken(letter));
  if (others.length === 0) return "any frame";
  let left = letters.filter(taken);
  if (letters.length > MOST_LETTERS_LABELLED) return `${left.length} of ${letters.length} cases`;
  const cases: string[] = [];
  while (left.length > 0) {
    const [letter] = left;
    let tested = (1 << inputs.length) - 1;
    for (let bit = 0; bit < inputs.length; bit++) {
      const fewer = tested & ~(1 << bit);
      if (others.every((other) => (other ^ letter) & fewer)) tested = fewer;
    }
    left = left.filter((other) => (other ^ letter) & tested);
    const tests = inputs
      .map((input, bit): Formula => ((letter >> bit) & 1 ? input : { kind: "not", operand: input }))
      .filter((_, bit) => (tested >> bit) & 1);
    cases.push(printFormula(chained("and", tests)));
  }
  return cases.join("\nor ");
}
