/** Building and measuring the formulas that the miner makes. */
import { type Formula, operandsOf, opposite, partsOf } from "../logic/syntax.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** What an engineer can still read at a glance. */
const MAX_NODES = 9;
/** Roughly the logarithm of the number of choices for an operator, and for a bound or a threshold. */
const OPERATOR_NATS = 1.5;
const NUMBER_NATS = 1.5;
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

export function isThreshold(formula: Formula): boolean {
  return formula.kind === "compare" && formula.comparison !== "==" && formula.comparison !== "!=";
}

function isDenial(formula: Formula): boolean {
  return "name" in formula && formula.kind !== "band" && formula.comparison === "!=";
}

function reachOf(formula: Formula): number {
  const own = "bounds" in formula ? (formula.bounds?.to ?? 0) : +(formula.kind === "previously");
  return own + Math.max(0, ...operandsOf(formula).map(reachOf));
}

export function isAllowed(formula: Formula, { time }: Vocabulary): boolean {
  return partsOf(formula).length <= MAX_NODES && reachOf(formula) <= time.reach;
}

/** The length of a formula's description: how much evidence the best of all formulas like it would get by chance. */
export function lengthOf(formula: Formula, vocabulary: Vocabulary): number {
  if ("name" in formula) {
    const hidden = vocabulary.counted.has(formula.name) ? OPERATOR_NATS + 2 * NUMBER_NATS : 0;
    const denial = isDenial(formula) ? DENIAL_NATS : 0;
    // Neighbouring thresholds say nearly the same, so they count as few choices.
    const thresholds = isThreshold(formula) ? Math.cbrt(vocabulary.cuts.get(formula.name)?.length ?? 1) : 1;
    return Math.log(vocabulary.atoms.length * thresholds) + hidden + denial;
  }
  const bounds = "bounds" in formula ? formula.bounds : undefined;
  const numbers = (bounds ? (bounds.from > 1 && bounds.from < bounds.to ? 2 : 1) : 0) + +(formula.kind === "count");
  const natural = formula.kind === "since" && isDenial(formula.left);
  const own = OPERATOR_NATS + numbers * NUMBER_NATS - (natural ? 2 * DENIAL_NATS : 0);
  return operandsOf(formula).reduce((length, operand) => length + lengthOf(operand, vocabulary), own);
}

/** The same for formulas that differ only in their bounds and thresholds. */
export function shapeOf(formula: Formula): string {
  if (formula.kind === "category" || formula.kind === "compare") {
    return `${formula.name} ${formula.comparison} ${isThreshold(formula) ? "" : formula.value}`;
  }
  const operands = operandsOf(formula).map(shapeOf);
  return `${formula.kind}(${formula.kind === "and" ? operands.sort() : operands})`;
}
