/** Formulas, by recursive descent. From loosest to tightest: `->`, `||`, `&&`, `since until release`, prefixes. */

import { MAX_PAST_FRAMES, MAX_WINDOW_FRAMES } from "../../../assembly/layout.ts";
import { quoted } from "../../../core/wording.ts";
import { type Cursor, keyOf } from "./cursor.ts";
import { FUNCTIONS } from "./functions.ts";
import { placed } from "./places.ts";
import type { Atom, Bounds, Comparison, Formula } from "./syntax.ts";
import type { Token } from "./tokens.ts";
import { bandOf, PREFIX_OPERATORS, printName, suggestion } from "./words.ts";

const COMPARISONS: readonly string[] = ["<", "<=", ">", ">=", "==", "!=", "="];
const ARITHMETIC = "arithmetic goes in a channel, as in channel gap = abs(a - b)";

export function formula(cursor: Cursor): Formula {
  const left = chain(cursor, "or", "||", () => chain(cursor, "and", "&&", () => temporal(cursor)));
  const { place } = cursor.peek();
  if (!cursor.accept("->", "implies")) return left;
  return placed({ kind: "implies", left, right: cursor.nested(() => formula(cursor)) }, place);
}

function chain(cursor: Cursor, kind: "and" | "or", symbol: string, operand: () => Formula): Formula {
  let left = operand();
  while (cursor.at(symbol, kind)) {
    const { place } = cursor.take();
    left = placed({ kind, left, right: operand() }, place);
  }
  return left;
}

function temporal(cursor: Cursor): Formula {
  const left = prefixed(cursor);
  const { place } = cursor.peek();
  const kind = cursor.accept("since", "until", "release");
  if (!kind) return left;
  const span = kind === "release" ? noBounds(cursor, kind) : bounds(cursor);
  return placed({ kind, ...span, left, right: cursor.nested(() => temporal(cursor)) }, place);
}

function prefixed(cursor: Cursor): Formula {
  const opening = cursor.peek();
  if (cursor.accept("(")) {
    const inner = cursor.nested(() => formula(cursor));
    cursor.close(opening);
    return inner;
  }
  // What is compared is a name, even if it is spelled like an operator: `F > 3`, `count == 0`.
  const after = keyOf(cursor.peek(1));
  const compared = cursor.atName() && !cursor.at("true", "false") && (COMPARISONS.includes(after) || after === "in");
  return placed(compared ? atom(cursor) : operation(cursor), opening.place);
}

function operation(cursor: Cursor): Formula {
  const operand = () => cursor.nested(() => prefixed(cursor));
  const kind = cursor.accept(...PREFIX_OPERATORS, "!", "true", "false");
  switch (kind) {
    case undefined:
      return notAFormula(cursor);
    case "true":
    case "false":
      return { kind: "constant", value: kind === "true" };
    case "!":
    case "not":
      return { kind: "not", operand: operand() };
    case "previously":
    case "next":
      return { kind, ...noBounds(cursor, kind), operand: operand() };
    case "window":
      return { kind, frames: windowLength(cursor), operand: operand() };
    case "count":
      return { kind, ...bounds(cursor), operand: operand(), comparison: comparison(cursor), value: cursor.number() };
    default:
      return { kind, ...bounds(cursor), operand: operand() };
  }
}

function notAFormula(cursor: Cursor): never {
  if (cursor.atNumber()) cursor.fail("a comparison begins with the name, as in rpm > 600");
  if (!cursor.atName()) cursor.expected("a condition such as rpm > 600");
  if (cursor.at("if")) cursor.fail('"if" begins a tree, as in tree NAME: if ... then alarm else ok');
  const word = cursor.take();
  if (cursor.at("(") && FUNCTIONS.has(keyOf(word))) {
    cursor.fail(`a function is not compared itself; ${ARITHMETIC}`, word);
  }
  const likely = word.kind === "word" ? suggestion(word.text, PREFIX_OPERATORS) : "";
  const operandFollows = cursor.at("[", "(", "!") || (likely && cursor.atName());
  if (operandFollows) cursor.fail(`there is no operator ${quoted(word.text)}${likely}`, word);
  if (cursor.at("+", "-", "*", "/")) cursor.fail(`${ARITHMETIC}; a name that holds a symbol goes in quotes`, word);
  if (cursor.at("&&") && cursor.peek(1).kind === "number") {
    cursor.fail(
      `a bit is tested in a channel, as in channel flag = bit(${printName(word.text)}, 2); bit 0 is the lowest`,
      word,
    );
  }
  const spaced = cursor.atName() && !cursor.peek().opensLine ? "; a name with spaces goes in quotes" : "";
  return cursor.fail(`${quoted(word.text)} needs a comparison, as in ${printName(word.text)} > 0${spaced}`, word);
}

function atom(cursor: Cursor): Atom {
  const name = cursor.take().text;
  if (cursor.accept("in")) {
    const { kind, text } = cursor.peek();
    if (kind !== "word" || !/^[a-z]{1,3}$/i.test(text)) cursor.expected("a band's letter");
    return { kind: "band", name, band: bandOf(cursor.take().text) };
  }
  const operator = cursor.peek();
  const relation = comparison(cursor);
  if (cursor.atNumber()) return { kind: "compare", name, comparison: relation, value: cursor.number() };
  const value = cursor.peek();
  const equality = relation === "==" || relation === "!=";
  if (value.kind !== "quoted") return notAValue(cursor, value, equality);
  if (!equality) cursor.fail("a category is compared with == or !=, and a number stands without quotes", operator);
  return { kind: "category", name, comparison: relation, value: cursor.take().text };
}

function notAValue(cursor: Cursor, value: Token, equality: boolean): never {
  if (!cursor.atName()) cursor.expected(equality ? "a number or a category in quotes" : "a number");
  if (equality) cursor.fail(`a category goes in quotes: ${quoted(value.text)}`);
  return cursor.fail(`a reading is compared with a number; ${ARITHMETIC}`);
}

function comparison(cursor: Cursor): Comparison {
  const token = cursor.peek();
  if (!cursor.at(...COMPARISONS)) cursor.expected("a comparison such as >= 3");
  cursor.take();
  if (token.text !== "=") return token.text as Comparison;
  if (cursor.at("<", ">")) cursor.fail(`did you mean "${cursor.peek().text}="?`, token);
  return "==";
}

function bounds(cursor: Cursor): { bounds?: Bounds } {
  const opening = cursor.peek();
  if (!cursor.accept("[")) return {};
  const from = cursor.wholeFrames("a bound", 0, MAX_PAST_FRAMES);
  if (cursor.at("]")) cursor.fail(`bounds come in pairs, as in [0,${from}]`, opening);
  cursor.expect(",");
  const to = cursor.wholeFrames("a bound", 0, MAX_PAST_FRAMES);
  cursor.expect("]");
  if (from > to) cursor.fail(`the lesser bound comes first: [${to},${from}]`, opening);
  return { bounds: { from, to } };
}

function noBounds(cursor: Cursor, operator: "previously" | "next" | "release"): { bounds?: never } {
  const instead = { previously: "once[n,n]", next: "eventually[n,n]", release: "!(!p until[a,b] !q)" }[operator];
  return cursor.at("[") ? cursor.fail(`"${operator}" takes no bounds; write ${instead}`) : {};
}

function windowLength(cursor: Cursor): number {
  if (!cursor.accept("[")) cursor.expected("a length, as in window[30]");
  const opening = cursor.peek();
  if (keyOf(cursor.peek(1)) === ",") cursor.fail("a window has one length, as in window[30]", opening);
  const frames = cursor.wholeFrames("a window's length", 1, MAX_WINDOW_FRAMES);
  cursor.expect("]");
  return frames;
}
