/** A pool as rule text. Parsing that text gives the same structure back, so every shape has its own spelling. */

import type { Signal } from "../../../core/signal.ts";
import { formatDuration } from "../../../core/units.ts";
import type { Component, Estimate } from "../../../host/runtime/description.ts";
import { FUNCTIONS, parameterOf } from "./functions.ts";
import {
  type Argument,
  type Bounds,
  type Caution,
  type Formula,
  leftRun,
  type Pool,
  type Quantity,
  type Rule,
  type Term,
  type Tree,
} from "./syntax.ts";
import { bandLetters, printName, printText, ROLES, SIGNAL_FLAGS } from "./words.ts";

/** Past this many characters, a sum, call or chain is laid out over several lines. */
const LINE_WIDTH = 100;
const MOST_TIME_UNITS = 999;

export function printPool(pool: Pool): string {
  const { estimate, components = [], expectations = [], cautions = [] } = pool;
  const sections = inTime(pool, () => [
    settings(pool),
    pool.signals.map(printSignal),
    pool.channels.map(({ name, value }) => headed(`channel ${printName(name)} =`, printQuantity(value))),
    pool.bands.map(({ name, cuts }) => `bands ${printName(name)}: ${list(cuts.map(printNumber))}`),
    expectations.map(({ signal, channel }) => `expect ${printName(signal)} = ${printName(channel)}`),
    [...(estimate ? [printEstimate(estimate)] : []), ...components.map(printComponent)],
    pool.rules.map(printRule),
    cautions.map(printCaution),
  ]);
  return sections.flatMap((lines) => (lines.length > 0 ? [`${lines.join("\n")}\n`] : [])).join("\n");
}

function settings({ columns, periodMs, spacingMs, frameUnit, running, lead, horizon }: Pool): string[] {
  return [
    lead !== undefined && `lead ${printFrames(lead)}`,
    horizon !== undefined && `horizon ${printFrames(horizon)}`,
    periodMs !== undefined && `period ${formatDuration(periodMs)}`,
    spacingMs !== undefined && `spacing ${formatDuration(spacingMs)}`,
    frameUnit !== undefined && `frame ${printText(frameUnit)}`,
    running !== undefined && `running ${printText(running)}`,
    columns !== undefined && `columns ${list(columns.names.map(printName))}`,
    ...ROLES.map((role) => columns?.[role] !== undefined && `role ${role}: ${printName(columns[role])}`),
  ].filter((line) => line !== false);
}

function printSignal(signal: Signal): string {
  const { name, of, event, ageOf, unit, range, categories, holdFrames, stuckFrames, gather } = signal;
  const properties = [
    of !== undefined && `of ${printName(of)}`,
    event !== undefined && `event ${printText(event)}`,
    ageOf !== undefined && `age of ${printName(ageOf)}`,
    ...SIGNAL_FLAGS.filter((flag) => signal[flag]),
    unit !== undefined && `unit ${printText(unit)}`,
    range && `range ${list(range.map(printNumber))}`,
    categories && `categories ${list(categories.map((value) => printText(value)))}`,
    holdFrames !== undefined && `hold ${printFrames(holdFrames)}`,
    stuckFrames !== undefined && `stuck after ${printFrames(stuckFrames)}`,
    gather && `gather ${gather}`,
  ].filter(Boolean);
  return `signal ${printName(name)}${properties.length > 0 ? `: ${properties.join(", ")}` : ""}`;
}

function printEstimate({ channel, interval }: Estimate): string {
  return `estimate ${printName(channel)}${interval ? ` between ${interval.map(printName).join(" and ")}` : ""}`;
}

function printComponent({ name, estimate }: Component): string {
  return `component ${printName(name)}${estimate ? `: ${printEstimate(estimate)}` : ""}`;
}

/** The length of a frame in the pool being printed, if it has one. Bounds and spans may then be times. */
let periodMs: number | undefined;

/** Whatever `print` prints meanwhile has its bounds and spans in time, where that reads better than frames. */
export function inTime<Text>(pool: Pick<Pool, "periodMs">, print: () => Text): Text {
  const outer = periodMs;
  periodMs = pool.periodMs;
  try {
    return print();
  } finally {
    periodMs = outer;
  }
}

/** `90s` says more than 90 frames, but `7500ms` says less than 75. */
export function printFrames(frames: number): string {
  if (periodMs === undefined || frames < 1 || !Number.isInteger(frames) || !Number.isInteger(periodMs)) {
    return printNumber(frames);
  }
  const time = formatDuration(frames * periodMs);
  return Number.parseFloat(time) <= Math.max(frames, MOST_TIME_UNITS) ? time : printNumber(frames);
}

export function printRule(rule: Rule): string {
  const { learned, kind, name, component, judges, part } = rule;
  const head = `${learned ? "learned " : ""}${kind} ${printName(name)}`;
  const marks = clause("for", component) + clause("judging", judges) + clause("from", part);
  const body = rule.kind === "tree" ? printTree(rule.tree, (fires) => (fires ? "alarm" : "ok")) : laidOut(rule.formula);
  return headed(`${head}${marks}:`, body);
}

function printCaution({ name, component, reason, formula }: Caution): string {
  return headed(`caution ${printName(name)}${clause("for", component)} saying ${printText(reason)}:`, laidOut(formula));
}

function clause(word: string, name: string | undefined): string {
  return name === undefined ? "" : ` ${word} ${printName(name)}`;
}

/** The shortest text that reads back as exactly this number. */
function printNumber(value: number): string {
  if (Number.isNaN(value)) return "missing";
  return Object.is(value, -0) ? "-0" : String(value).replace("Infinity", "infinity");
}

const list = (items: readonly string[]) => `[${items.join(", ")}]`;
const indented = (text: string) => `  ${text.replaceAll("\n", "\n  ")}`;
const headed = (head: string, body: string) => (body.includes("\n") ? `${head}\n${indented(body)}` : `${head} ${body}`);
const printBounds = (bounds?: Bounds) => (bounds ? `[${printFrames(bounds.from)},${printFrames(bounds.to)}]` : "");

/** On one line, with more parentheses than the grammar needs, so that no reader has to know the precedences. */
export function printFormula(formula: Formula): string {
  switch (formula.kind) {
    case "constant":
      return String(formula.value);
    case "compare":
      return `${printName(formula.name)} ${formula.comparison} ${printNumber(formula.value)}`;
    case "category":
      return `${printName(formula.name)} ${formula.comparison} ${printText(formula.value)}`;
    case "band":
      return `${printName(formula.name)} in ${bandLetters(formula.band)}`;
    case "not":
      return `!${enclosed(formula.operand)}`;
    case "and":
    case "or":
      return links(formula).join(" ");
    case "implies":
      return `${joined(formula.left)} -> ${joined(formula.right)}`;
    case "window":
      return `window[${printFrames(formula.frames)}] ${enclosed(formula.operand)}`;
    case "count": {
      const { bounds, operand, comparison, value } = formula;
      return `count${printBounds(bounds)} (${printFormula(operand)}) ${comparison} ${printNumber(value)}`;
    }
    default: {
      const operator = formula.kind + printBounds("bounds" in formula ? formula.bounds : undefined);
      if ("operand" in formula) return `${operator} ${enclosed(formula.operand)}`;
      return `${enclosed(formula.left)} ${operator} ${enclosed(formula.right)}`;
    }
  }
}

/** The operands of a run of `&&` or `||`, each but the first with its connective. */
function links(formula: Formula): string[] {
  const connective = formula.kind === "and" ? "&& " : "|| ";
  return leftRun(formula).map((operand, at) => (at > 0 ? connective : "") + joined(operand));
}

/** A long run of `&&` or `||` takes a line for each operand. */
function laidOut(formula: Formula): string {
  return formula.kind === "and" || formula.kind === "or" ? onLines(links(formula), " ") : printFormula(formula);
}

/** As the operand of a temporal operator or of `!`. */
function enclosed(formula: Formula): string {
  return formula.kind === "not" || formula.kind === "constant" ? printFormula(formula) : `(${printFormula(formula)})`;
}

/** As the operand of a connective. */
function joined(formula: Formula): string {
  return "left" in formula ? `(${printFormula(formula)})` : printFormula(formula);
}

function printTree<Leaf>(tree: Tree<Leaf>, printLeaf: (leaf: Leaf) => string, mayShareLine = true): string {
  if ("leaf" in tree) return printLeaf(tree.leaf);
  const branch = (head: string, subtree: Tree<Leaf>) => {
    const text = printTree(subtree, printLeaf);
    return "leaf" in subtree ? headed(head, text) : `${head}\n${indented(text)}`;
  };
  const test = laidOut(tree.test);
  const lines = [
    branch(test.includes("\n") ? `if\n${indented(test)}\nthen` : `if ${test} then`, tree.yes),
    ...(tree.unknown ? [branch("unknown", tree.unknown)] : []),
    "leaf" in tree.no ? branch("else", tree.no) : `else ${printTree(tree.no, printLeaf, false)}`,
  ];
  return mayShareLine && "leaf" in tree.no ? onLines(lines, " ") : lines.join("\n");
}

function onLines(parts: readonly string[], separator: string): string {
  const oneLine = parts.join(separator);
  const fits = oneLine.length <= LINE_WIDTH && !oneLine.includes("\n");
  return fits ? oneLine : parts.join(`${separator.trim()}\n`);
}

/** Trees and long sums take several lines. */
export function printQuantity(quantity: Quantity): string {
  switch (quantity.kind) {
    case "number":
      return printNumber(quantity.value);
    case "name":
      return printName(quantity.name);
    case "sum":
      return printSum(quantity.constant, quantity.terms);
    case "call":
      return printCall(quantity);
    case "tree": {
      const text = printTree(quantity.tree, (leaf) => (leaf.kind === "tree" ? factor(leaf) : printQuantity(leaf)));
      return "leaf" in quantity.tree ? `leaf ${text}` : text;
    }
  }
}

function printSum(constant: number, terms: readonly Term[]): string {
  if (terms.length === 0) return `${printNumber(constant)} - 0`;
  const parts = Object.is(constant, 0) ? [] : [printNumber(constant)];
  const alone = parts.length === 0 && terms.length === 1;
  for (const { weight, of } of terms) {
    const negative = weight < 0 || Object.is(weight, -0);
    // Without its weight, a number would join the constant, and a lone term would be no sum.
    const implied = Math.abs(weight) === 1 && of.kind !== "number" && (negative || !alone);
    const sign = parts.length > 0 ? (negative ? "- " : "+ ") : negative ? "-" : "";
    parts.push(`${sign}${implied ? "" : `${printNumber(Math.abs(weight))} * `}${factor(of)}`);
  }
  return onLines(parts, " ");
}

type Call = Extract<Quantity, { kind: "call" }>;

/** A product with a number keeps its name: written with `*`, it would read back as a weight. */
function infixOf({ name, inputs }: Call): string | undefined {
  if (name === "ratio") return "/";
  return name === "product" && inputs.every((input) => input.kind !== "number") ? "*" : undefined;
}

function printCall(call: Call): string {
  const infix = infixOf(call);
  if (infix) {
    const [left, right] = call.inputs as Quantity[];
    return `${left.kind === "call" ? printCall(left) : factor(left)} ${infix} ${factor(right)}`;
  }
  const printInput = (input: Argument, position: number) => {
    if (input.kind === "list") return list(input.values.map(printNumber));
    const isSpan = input.kind === "number" && FUNCTIONS.has(call.name) && parameterOf(call.name, position) === "frames";
    return isSpan ? printFrames(input.value) : printQuantity(input);
  };
  return call.name + parenthesised(onLines(call.inputs.map(printInput), ", "));
}

function factor(quantity: Quantity): string {
  const compound =
    quantity.kind === "sum" || quantity.kind === "tree" || (quantity.kind === "call" && infixOf(quantity));
  return compound ? parenthesised(printQuantity(quantity)) : printQuantity(quantity);
}

function parenthesised(text: string): string {
  return text.includes("\n") ? `(\n${indented(text)}\n)` : `(${text})`;
}
