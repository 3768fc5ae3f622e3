/** Building and measuring the formulas that the miner makes. */
import { type Atom, chainOf, type Formula, operandsOf, opposite } from "../../logic/syntax/syntax.ts";
import type { Terms, Vocabulary } from "./vocabulary.ts";

/** Just enough to settle a tie: a trigger reads best as "A", and what follows it as "no B since". */
const DENIAL_NATS = 0.1;

export const both = (left: Formula, right: Formula): Formula => ({ kind: "and", left, right });

export const previously = (operand: Formula): Formula => ({ kind: "previously", operand });

export const within = (from: number, to: number, operand: Formula): Formula => ({
  kind: "once",
  bounds: { from, to },
  operand,
});

export const lasting = (frames: number, operand: Formula): Formula => ({
  kind: "historically",
  bounds: { from: 0, to: frames - 1 },
  operand,
});

export const repeated = (times: number, frames: number, operand: Formula): Formula => ({
  kind: "count",
  bounds: { from: 0, to: frames - 1 },
  operand,
  comparison: ">=",
  value: times,
});

export const unbroken = (from: number, to: number, left: Formula, right: Formula): Formula => ({
  kind: "since",
  bounds: { from, to },
  left,
  right,
});

/** A count keeps its `>=`, the only one that lanes can work out. */
export const denied = (formula: Formula): Formula =>
  formula.kind === "count" ? { kind: "not", operand: formula } : opposite(formula);

/** Every formula that differs from this one in one part, which `change` has replaced. Other parts are shared. */
export function rewrites(formula: Formula, change: (part: Formula) => readonly Formula[]): Formula[] {
  const found = [...change(formula)];
  if ("operand" in formula) {
    for (const operand of rewrites(formula.operand, change)) found.push({ ...formula, operand });
  } else if ("left" in formula) {
    for (const left of rewrites(formula.left, change)) found.push({ ...formula, left });
    for (const right of rewrites(formula.right, change)) found.push({ ...formula, right });
  }
  return found;
}

export function replaced(formula: Formula, part: Formula, by: Formula): Formula {
  return rewrites(formula, (old) => (old === part ? [by] : []))[0];
}

export function isThreshold(formula: Formula): boolean {
  return formula.kind === "compare" && formula.comparison !== "==" && formula.comparison !== "!=";
}

function isDenial(formula: Formula): boolean {
  return "name" in formula && formula.kind !== "band" && formula.comparison === "!=";
}

export function sizeOf(formula: Formula): number {
  if ("operand" in formula) return 1 + sizeOf(formula.operand);
  return "left" in formula ? 1 + sizeOf(formula.left) + sizeOf(formula.right) : 1;
}

function reachOf(formula: Formula): number {
  const own = "bounds" in formula ? (formula.bounds?.to ?? 0) : +(formula.kind === "previously");
  if ("operand" in formula) return own + reachOf(formula.operand);
  return "left" in formula ? own + Math.max(reachOf(formula.left), reachOf(formula.right)) : 0;
}

/** The first frames of a life, in which the formula cannot hold, or a count is still filling. */
export function warmUpOf(formula: Formula): number {
  switch (formula.kind) {
    case "and":
      return Math.max(warmUpOf(formula.left), warmUpOf(formula.right));
    case "previously":
      return 1 + warmUpOf(formula.operand);
    case "once":
      return (formula.bounds?.from ?? 0) + warmUpOf(formula.operand);
    case "since":
      return (formula.bounds?.from ?? 0) + warmUpOf(formula.right);
    case "historically":
    case "count":
      return (formula.bounds?.to ?? 0) + warmUpOf(formula.operand);
    default:
      return 0;
  }
}

/** That something has not happened is no alarm by itself: it would hold at the start of a life. */
export function isAllowed(formula: Formula, { reach, settings, terms }: Vocabulary): boolean {
  if (formula.kind === "not") return false;
  return sizeOf(formula) <= settings.largestFormula && reachOf(formula) <= reach && !misusesContext(formula, terms);
}

/**
 * Context may only be a condition beside the rest. An age may only be required to be high, so that no rule falls silent
 * in a part older than any in training.
 */
function misusesContext(formula: Formula, terms: Vocabulary["terms"]): boolean {
  if (!mentionsContext(formula, terms)) return false;
  const conditions = formula.kind === "and" ? chainOf(formula) : [formula];
  const rest = conditions.filter((part) => !isContext(part, terms));
  const kindOf = (part: Formula) => ("name" in part ? terms.get(part.name)?.column.kind : undefined);
  const fades = (part: Formula) => part.kind === "compare" && part.comparison !== ">" && kindOf(part) === "age";
  // Beside only what came earlier, a condition would be a roundabout way to wait. Beside nothing, a phase is a clock.
  const waits =
    rest.every(({ kind }) => kind === "once" || kind === "previously") &&
    (rest.length > 0 || conditions.some((part) => kindOf(part) === "phase"));
  return waits || conditions.some(fades) || rest.some((part) => mentionsContext(part, terms));
}

function mentionsContext(formula: Formula, terms: Vocabulary["terms"]): boolean {
  if ("operand" in formula) return mentionsContext(formula.operand, terms);
  if ("left" in formula) return mentionsContext(formula.left, terms) || mentionsContext(formula.right, terms);
  return isContext(formula, terms);
}

/** An age, a phase or a register's value is no event. */
export function isContext(formula: Formula, terms: Vocabulary["terms"]): boolean {
  const column = "name" in formula ? terms.get(formula.name)?.column : undefined;
  return column !== undefined && (column.kind === "age" || column.kind === "phase" || column.signal.fixed === true);
}

/** The length of a formula's description: how much evidence the best of all formulas like it would get by chance. */
export function lengthOf(formula: Formula, vocabulary: Vocabulary): number {
  const { choiceNats } = vocabulary.settings;
  if ("name" in formula) {
    const terms = vocabulary.terms.get(formula.name);
    // A rise hides an operator and its two numbers.
    const hidden = terms?.counted ? 3 * choiceNats : 0;
    return Math.log(vocabulary.signals * choicesFor(formula, terms)) + hidden + (isDenial(formula) ? DENIAL_NATS : 0);
  }
  const bounds = "bounds" in formula ? formula.bounds : undefined;
  const numbers = (bounds ? (bounds.from > 1 && bounds.from < bounds.to ? 2 : 1) : 0) + +(formula.kind === "count");
  const natural = formula.kind === "since" && isDenial(formula.left);
  const own = (1 + numbers) * choiceNats - (natural ? 2 * DENIAL_NATS : 0);
  if ("left" in formula) return own + lengthOf(formula.left, vocabulary) + lengthOf(formula.right, vocabulary);
  return "operand" in formula ? own + lengthOf(formula.operand, vocabulary) : own;
}

/** Evidence, beyond what it takes for a formula like this to be more than chance. */
export function netOf(nats: number, formula: Formula, vocabulary: Vocabulary): number {
  return nats - lengthOf(formula, vocabulary) - vocabulary.settings.leastEvidence;
}

/** Whether the data itself marks the atom out: a category, a code, or a threshold in the gap between two levels. */
export function isSharp(atom: Formula, terms?: Terms): boolean {
  if (atom.kind !== "compare" || !isThreshold(atom)) return true;
  return terms?.gap !== undefined && terms.gap[0] <= atom.value && atom.value < terms.gap[1];
}

/** The different things that an atom like this could say of its signal. */
function choicesFor(atom: Atom, terms?: Terms): number {
  if (!isThreshold(atom)) return terms?.values ?? 2;
  // Neighbouring thresholds say nearly the same, so they count as few.
  return isSharp(atom, terms) ? 2 : 4 * Math.sqrt(terms?.cuts.length ?? 1);
}

/** The same for formulas that differ only in their bounds and thresholds. */
export function shapeOf(formula: Formula): string {
  if (formula.kind === "category" || formula.kind === "compare") {
    return `${formula.name} ${formula.comparison} ${isThreshold(formula) ? "" : formula.value}`;
  }
  const operands = operandsOf(formula).map(shapeOf);
  return `${formula.kind}(${formula.kind === "and" ? operands.sort() : operands})`;
}

/** The first formula of each shape, or the first few of `each`; and `most` in all. */
export function fewOfEachShape(formulas: readonly Formula[], most = Infinity, each = 1): Formula[] {
  const counts = new Map<string, number>();
  const few: Formula[] = [];
  for (const formula of formulas) {
    if (few.length >= most) break;
    const shape = shapeOf(formula);
    const before = counts.get(shape) ?? 0;
    counts.set(shape, before + 1);
    if (before < each) few.push(formula);
  }
  return few;
}
