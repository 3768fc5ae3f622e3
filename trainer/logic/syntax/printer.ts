/** Formulas and quantities as rule text. Parsing it gives the same structure back, so each shape has its own spelling. */
import { formatDuration } from "../../../core/units.ts";
import { FUNCTIONS, parameterOf } from "./functions.ts";
import { headed, indented, list, onLines, parenthesised, printNumber } from "./layout.ts";
import {
  type Argument,
  type Bounds,
  type Call,
  type Formula,
  leftRun,
  type Quantity,
  type Term,
  type Tree,
} from "./syntax.ts";
import { bandLetters, printName, printText } from "./words.ts";

const MOST_TIME_UNITS = 999;

export class Printer {
  /** With a period, bounds and spans are printed as times where that reads better than frames. */
  constructor(private readonly periodMs?: number) {}

  /** `90s` says more than 90 frames, but `7500ms` says less than 75. */
  frames(frames: number): string {
    const { periodMs = Number.NaN } = this;
    if (frames < 1 || !Number.isInteger(frames) || !Number.isInteger(periodMs)) return printNumber(frames);
    const time = formatDuration(frames * periodMs);
    return Number.parseFloat(time) <= Math.max(frames, MOST_TIME_UNITS) ? time : printNumber(frames);
  }

  private bounds(bounds?: Bounds): string {
    return bounds ? `[${this.frames(bounds.from)},${this.frames(bounds.to)}]` : "";
  }

  /** On one line, with more parentheses than the grammar needs, so that no reader has to know the precedences. */
  formula(formula: Formula): string {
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
        return `!${this.enclosed(formula.operand)}`;
      case "and":
      case "or":
        return this.links(formula).join(" ");
      case "implies":
        return `${this.joined(formula.left)} -> ${this.joined(formula.right)}`;
      case "window":
        return `window[${this.frames(formula.frames)}] ${this.enclosed(formula.operand)}`;
      case "count": {
        const { bounds, operand, comparison, value } = formula;
        return `count${this.bounds(bounds)} (${this.formula(operand)}) ${comparison} ${printNumber(value)}`;
      }
      default: {
        const operator = formula.kind + this.bounds("bounds" in formula ? formula.bounds : undefined);
        if ("operand" in formula) return `${operator} ${this.enclosed(formula.operand)}`;
        return `${this.enclosed(formula.left)} ${operator} ${this.enclosed(formula.right)}`;
      }
    }
  }

  /** The operands of a run of `&&` or `||`, each but the first with its connective. */
  private links(formula: Formula): string[] {
    const connective = formula.kind === "and" ? "&& " : "|| ";
    return leftRun(formula).map((operand, at) => (at > 0 ? connective : "") + this.joined(operand));
  }

  /** A long run of `&&` or `||` takes a line for each operand. */
  laidOut(formula: Formula): string {
    return formula.kind === "and" || formula.kind === "or" ? onLines(this.links(formula), " ") : this.formula(formula);
  }

  /** As the operand of a temporal operator or of `!`. */
  private enclosed(formula: Formula): string {
    return formula.kind === "not" || formula.kind === "constant" ? this.formula(formula) : `(${this.formula(formula)})`;
  }

  /** As the operand of a connective. */
  private joined(formula: Formula): string {
    return "left" in formula ? `(${this.formula(formula)})` : this.formula(formula);
  }

  tree<Leaf>(tree: Tree<Leaf>, printLeaf: (leaf: Leaf) => string, mayShareLine = true): string {
    if ("leaf" in tree) return printLeaf(tree.leaf);
    const branch = (head: string, subtree: Tree<Leaf>) => {
      const text = this.tree(subtree, printLeaf);
      return "leaf" in subtree ? headed(head, text) : `${head}\n${indented(text)}`;
    };
    const test = this.laidOut(tree.test);
    const lines = [
      branch(test.includes("\n") ? `if\n${indented(test)}\nthen` : `if ${test} then`, tree.yes),
      ...(tree.unknown ? [branch("unknown", tree.unknown)] : []),
      "leaf" in tree.no ? branch("else", tree.no) : `else ${this.tree(tree.no, printLeaf, false)}`,
    ];
    return mayShareLine && "leaf" in tree.no ? onLines(lines, " ") : lines.join("\n");
  }

  /** Trees and long sums take several lines. */
  quantity(quantity: Quantity): string {
    switch (quantity.kind) {
      case "number":
        return printNumber(quantity.value);
      case "name":
        return printName(quantity.name);
      case "sum":
        return this.sum(quantity.constant, quantity.terms);
      case "call":
        return this.call(quantity);
      case "tree": {
        const text = this.tree(quantity.tree, (leaf) =>
          leaf.kind === "tree" ? this.factor(leaf) : this.quantity(leaf),
        );
        return "leaf" in quantity.tree ? `leaf ${text}` : text;
      }
    }
  }

  private sum(constant: number, terms: readonly Term[]): string {
    if (terms.length === 0) return `${printNumber(constant)} - 0`;
    const parts = Object.is(constant, 0) ? [] : [printNumber(constant)];
    const alone = parts.length === 0 && terms.length === 1;
    for (const { weight, of } of terms) {
      const negative = weight < 0 || Object.is(weight, -0);
      // Without its weight, a number would join the constant, and a lone term would be no sum.
      const implied = Math.abs(weight) === 1 && of.kind !== "number" && (negative || !alone);
      const sign = parts.length > 0 ? (negative ? "- " : "+ ") : negative ? "-" : "";
      parts.push(`${sign}${implied ? "" : `${printNumber(Math.abs(weight))} * `}${this.factor(of)}`);
    }
    return onLines(parts, " ");
  }

  private call(call: Call): string {
    const infix = infixOf(call);
    if (infix) {
      const [left, right] = call.inputs as Quantity[];
      return `${left.kind === "call" ? this.call(left) : this.factor(left)} ${infix} ${this.factor(right)}`;
    }
    const printInput = (input: Argument, position: number) => {
      if (input.kind === "list") return list(input.values.map(printNumber));
      const isSpan =
        input.kind === "number" && FUNCTIONS.has(call.name) && parameterOf(call.name, position) === "frames";
      return isSpan ? this.frames(input.value) : this.quantity(input);
    };
    return call.name + parenthesised(onLines(call.inputs.map(printInput), ", "));
  }

  private factor(quantity: Quantity): string {
    const compound =
      quantity.kind === "sum" || quantity.kind === "tree" || (quantity.kind === "call" && infixOf(quantity));
    return compound ? parenthesised(this.quantity(quantity)) : this.quantity(quantity);
  }
}

/** A product with a number keeps its name: written with `*`, it would read back as a weight. */
function infixOf({ name, inputs }: Call): string | undefined {
  if (name === "ratio") return "/";
  return name === "product" && inputs.every((input) => input.kind !== "number") ? "*" : undefined;
}
