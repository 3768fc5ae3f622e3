/** Future formulas in a basis of three operators: `!`, `&&` and `until`. All the others can be said with those. */
import { InputError } from "../../../core/input-error.ts";
import { type Bounds, type Formula, isFuture, operandsOf } from "../syntax/syntax.ts";

export const TRUE: Formula = { kind: "constant", value: true };
export const FALSE: Formula = { kind: "not", operand: TRUE };

export function not(operand: Formula): Formula {
  if (operand === TRUE) return FALSE;
  return operand.kind === "not" ? operand.operand : { kind: "not", operand };
}

/** Folds only the two constants above, and none that a user wrote: that could lose an input whose doubt counts. */
export function and(left: Formula, right: Formula): Formula {
  if (left === FALSE || right === TRUE) return left;
  if (right === FALSE || left === TRUE) return right;
  return { kind: "and", left, right };
}

export function or(left: Formula, right: Formula): Formula {
  return not(and(not(left), not(right)));
}

export function until(left: Formula, right: Formula, bounds?: Bounds): Formula {
  return { kind: "until", left, right, bounds };
}

export function always(operand: Formula, bounds?: Bounds): Formula {
  return not(until(TRUE, not(operand), bounds));
}

/** So many `next`s. */
export function later(operand: Formula, frames: number): Formula {
  return until(TRUE, operand, { from: frames, to: frames });
}

/** Parts that do not look ahead stay the very objects that they were. */
export function inBasis(formula: Formula): Formula {
  const operands = formula.kind === "window" ? [] : operandsOf(formula);
  const changed = operands.map(inBasis);
  if (!isFuture(formula) && changed.every((operand, at) => operand === operands[at])) return formula;
  const [first, second] = changed;
  switch (formula.kind) {
    case "not":
      return not(first);
    case "and":
      return and(first, second);
    case "or":
      return or(first, second);
    case "implies":
      return or(not(first), second);
    case "next":
      return later(first, 1);
    case "eventually":
      return until(TRUE, first, formula.bounds);
    case "always":
      return always(first, formula.bounds);
    case "until":
      return until(first, second, formula.bounds);
    case "release":
      return not(until(not(first), not(second)));
    default:
      throw new InputError(`a future operator inside "${formula.kind}" needs a window[N] of its own`);
  }
}
