/** Arithmetic and trees. Numbers that multiply a term become its weight, so a sum keeps the shape it was written in. */
import { quoted } from "../../../core/wording.ts";
import type { Cursor } from "./cursor.ts";
import { checkArguments, FUNCTIONS, parameterOf } from "./functions.ts";
import { formula } from "./parse-formula.ts";
import { placed } from "./places.ts";
import type { Argument, Quantity, Term, Tree } from "./syntax.ts";
import { INFIX_OPERATORS, suggestion } from "./words.ts";

/** `unknown` comes before `else`, so that every branch belongs to one `if` whatever the indentation. */
function tree<Leaf>(cursor: Cursor, leaf: () => Tree<Leaf>, inDoubt?: () => Tree<Leaf>): Tree<Leaf> {
  if (!cursor.accept("if")) return leaf();
  const branch = () => cursor.nested(() => tree(cursor, leaf, inDoubt));
  const test = formula(cursor);
  if (!cursor.accept("then")) cursor.expected('"then"', ["then", ...INFIX_OPERATORS]);
  const yes = branch();
  const unknown = cursor.accept("unknown") && { unknown: (inDoubt ?? branch)() };
  if (!cursor.accept("else")) cursor.expected('"else"', ["else", "unknown"]);
  return { test, yes, no: branch(), ...unknown };
}

/** The body of a `tree` rule. In doubt it may stand aside, but not fire. */
export function verdictTree(cursor: Cursor): Tree<boolean> {
  const leaf = () => {
    const opening = cursor.peek();
    if (!cursor.accept("(")) return { leaf: cursor.expect("alarm", "ok") === "alarm" };
    const inner = cursor.nested(() => verdictTree(cursor));
    cursor.close(opening);
    return inner;
  };
  return tree(cursor, leaf, () => ({ leaf: cursor.expect("ok") !== "ok" }));
}

export function quantity(cursor: Cursor): Quantity {
  const { place } = cursor.peek();
  const isTree = cursor.accept("leaf") || cursor.at("if");
  return isTree ? placed({ kind: "tree", tree: tree(cursor, () => ({ leaf: sum(cursor) })) }, place) : sum(cursor);
}

/** A factor or product, with the weight that was written on it, if any. */
interface Weighed {
  readonly weight?: number;
  readonly of: Quantity;
}

function sealed({ weight, of }: Weighed): Quantity {
  return weight === undefined ? of : { kind: "sum", constant: 0, terms: [{ weight, of }] };
}

function sum(cursor: Cursor): Quantity {
  const first = product(cursor);
  if (!cursor.at("+", "-")) return sealed(first);
  let constant: number | undefined;
  const terms: Term[] = [];
  const add = (sign: number, { weight, of }: Weighed) => {
    if (weight === undefined && of.kind === "number") constant = (constant ?? -0) + sign * of.value;
    else terms.push({ weight: sign * (weight ?? 1), of });
  };
  add(1, first);
  while (cursor.at("+", "-")) add(cursor.take().text === "-" ? -1 : 1, product(cursor));
  return { kind: "sum", constant: constant ?? 0, terms };
}

function product(cursor: Cursor): Weighed {
  let result = factor(cursor);
  while (cursor.at("*", "/")) {
    const { text, place } = cursor.take();
    const [left, right] = [sealed(result), sealed(factor(cursor))];
    if (text === "*" && left.kind === "number") result = { weight: left.value, of: right };
    else if (text === "*" && right.kind === "number") result = { weight: right.value, of: left };
    else {
      const name = text === "*" ? "product" : "ratio";
      result = { of: placed({ kind: "call", name, inputs: [left, right] }, place) };
    }
  }
  return result;
}

function factor(cursor: Cursor): Weighed {
  if (cursor.atNumber()) return { of: { kind: "number", value: cursor.number() } };
  if (cursor.accept("missing")) return { of: { kind: "number", value: Number.NaN } };
  if (cursor.accept("-")) return { weight: -1, of: sealed(cursor.nested(() => factor(cursor))) };
  const token = cursor.peek();
  if (cursor.accept("(")) {
    const inner = cursor.nested(() => quantity(cursor));
    cursor.close(token);
    return { of: inner };
  }
  if (cursor.at("if")) cursor.fail("a tree inside arithmetic goes in parentheses");
  if (cursor.at("then", "else", "unknown")) cursor.expected("a number or a name");
  const name = cursor.name("a number or a name");
  if (!cursor.at("(")) return { of: placed({ kind: "name", name }, token.place) };
  const known = name.toLowerCase();
  if (!FUNCTIONS.has(known)) {
    cursor.fail(`there is no function ${quoted(name)}${suggestion(name, FUNCTIONS.keys())}`, token);
  }
  const inputs = callInputs(cursor, known);
  // `index(x)` is a sum of one term.
  if (known === "index" && inputs.length === 1 && inputs[0].kind !== "sum" && inputs[0].kind !== "list") {
    inputs[0] = sealed({ weight: 1, of: inputs[0] });
  }
  const fault = checkArguments(known, inputs);
  if (fault) cursor.fail(fault, token);
  return { of: placed({ kind: "call", name: known, inputs }, token.place) };
}

function callInputs(cursor: Cursor, name: string): Argument[] {
  const opening = cursor.take();
  let position = 0;
  const input = (): Argument => {
    const isTime = parameterOf(name, position++) === "frames" && cursor.atDuration();
    if (isTime) return { kind: "number", value: cursor.frames("a span") };
    return cursor.at("[") ? { kind: "list", values: cursor.list(() => listed(cursor)) } : quantity(cursor);
  };
  const inputs = cursor.at(")") ? [] : cursor.nested(() => cursor.series(input));
  cursor.close(opening);
  return inputs;
}

function listed(cursor: Cursor): number {
  return cursor.accept("missing") ? Number.NaN : cursor.number();
}
