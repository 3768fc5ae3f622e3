/** Arithmetic and functions in plain English. */
import { type Pace, spellSpan } from "../../../core/spans.ts";
import { counted, series } from "../../../core/wording.ts";
import { FUNCTIONS, type Signature } from "../syntax/functions.ts";
import type { Argument, Quantity, Term, Tree } from "../syntax/syntax.ts";

/** A sentence gives the sense of a number; the rule text has every digit. */
const rounded = (value: number) => (Number.isNaN(value) ? "missing" : String(Number(value.toPrecision(6))));

/** A longer sum or list is summed up, not read out. */
const MOST_READ_OUT = 4;

type Trees = readonly Tree<Quantity>[];

/** A noun phrase. It calls `trees` by their numbers, counted from 1. */
export function phrase(part: Argument, trees: Trees, pace: Pace): string {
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
      return `the answer of ${trees.includes(part.tree) ? `tree ${trees.indexOf(part.tree) + 1}` : "another tree"}`;
    case "sum":
      return sumPhrase(part.constant, part.terms, trees, pace);
    case "call":
      return callPhrase(part.name, part.inputs, trees, pace);
  }
}

function enclosed(part: Argument, trees: Trees, pace: Pace): string {
  return part.kind === "sum" || part.kind === "call" ? `(${phrase(part, trees, pace)})` : phrase(part, trees, pace);
}

function callPhrase(name: string, inputs: readonly Argument[], trees: Trees, pace: Pace): string {
  const { parameters, meaning, optionally = "" } = FUNCTIONS.get(name) as Signature;
  const template = inputs.length === parameters.length ? meaning + optionally : meaning;
  // Steps that each work on the one before read best as a chain: "x smoothed over about 5 frames, taken as ...".
  const isStep = meaning.startsWith("$1") && name !== "product" && name !== "ratio";
  const fill = (_: string, digit: string, comma: string) => {
    const input = inputs[Number(digit) - 1];
    return isStep && digit === "1" && input.kind !== "name"
      ? `${phrase(input, trees, pace)},`
      : enclosed(input, trees, pace) + comma;
  };
  const span = (_: string, digit: string) => spellSpan((inputs[Number(digit) - 1] as { value: number }).value, pace);
  const text = template.replace(/\$(\d) frames/g, span).replace(/\$(\d)(,?)/g, fill);
  if (name === "regime") {
    const values = inputs.filter((_, at) => at % 3 === 0).map((input) => enclosed(input, trees, pace));
    return `${text}, going by ${series(values, "and")}`;
  }
  return name === "normalise" && inputs[1].kind !== "number"
    ? `${text} for that ${enclosed(inputs[1], trees, pace)}`
    : text;
}

function sumPhrase(constant: number, terms: readonly Term[], trees: Trees, pace: Pace): string {
  if (terms.length === 0) return rounded(constant);
  if (terms.length > 1 && terms.every(({ weight }) => weight === 1)) {
    const allTrees = trees.length > 1 && terms.filter(({ of }) => of.kind === "tree").length === trees.length;
    const listed = terms
      .filter(({ of }) => !(allTrees && of.kind === "tree"))
      .map(({ of }) => enclosed(of, trees, pace));
    const answers = allTrees ? [`the answers of ${counted(trees.length, "tree")}`] : [];
    return `the sum of ${series([...(constant === 0 ? [] : [rounded(constant)]), ...listed, ...answers], "and")}`;
  }
  if (terms.length > MOST_READ_OUT) return weightedSum(terms, trees, pace);
  const parts = terms.map(({ weight, of }) => {
    const times = Math.abs(weight) === 1 ? "" : `${rounded(Math.abs(weight))} times `;
    return { weight, text: times + enclosed(of, trees, pace) };
  });
  const offset = { weight: constant, text: rounded(Math.abs(constant)) };
  if (constant !== 0) parts.splice(constant > 0 ? 0 : parts.length, 0, offset);
  return parts.map(({ weight, text }, at) => `${weight < 0 ? "minus " : at > 0 ? "plus " : ""}${text}`).join(" ");
}

function weightedSum(terms: readonly Term[], trees: Trees, pace: Pace): string {
  const moves = (verb: string, sign: number) => {
    const names = terms.filter(({ weight }) => Math.sign(weight) === sign).map(({ of }) => enclosed(of, trees, pace));
    return names.length > 0 ? [`${verb} with ${series(names, "and")}`] : [];
  };
  return `a weighted sum that ${[...moves("rises", 1), ...moves("falls", -1)].join(", and ") || "is constant"}`;
}
