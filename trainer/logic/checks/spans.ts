/** What past operators say by their bounds alone. This sees through bounds that are too long to unroll. */
import type { Bounds, Formula } from "../syntax/syntax.ts";

/** A condition, and the frames of which something is said. */
export interface Span {
  readonly operand: Formula;
  readonly bounds?: Bounds;
}

export function isInside(inner: Bounds | undefined, outer: Bounds | undefined): boolean {
  return !outer || (inner !== undefined && inner.from >= outer.from && inner.to <= outer.to);
}

/** Whether the first operator implies the second, given the same operand. */
export function asksMore(strong: Formula, weak: Formula): boolean {
  if (strong.kind === "once" && weak.kind === "once") return isInside(strong.bounds, weak.bounds);
  if (strong.kind === "historically" && weak.kind === "historically") {
    // Without bounds it holds from the first frame, while with them it must wait.
    return !strong.bounds === !weak.bounds && isInside(weak.bounds, strong.bounds);
  }
  if (strong.kind === "count" && weak.kind === "count") {
    const rising = strong.comparison.startsWith(">") && strong.comparison === weak.comparison;
    return rising && strong.value >= weak.value && isInside(strong.bounds, weak.bounds);
  }
  return strong.kind === "previously" && weak.kind === "previously";
}

/** What the formula needs to have held at some frame of a span, if anything. */
export function neededOnce(formula: Formula): Span | undefined {
  if (formula.kind === "since") return { operand: formula.right, bounds: formula.bounds };
  if (formula.kind === "count") return formula.comparison.startsWith(">") && formula.value > 0 ? formula : undefined;
  return formula.kind === "once" || formula.kind === "historically" ? formula : undefined;
}

/** What the formula needs to have held at every frame of a span, if anything. */
export function neededThroughout(formula: Formula): Span | undefined {
  if (formula.kind === "historically") return formula;
  if (formula.kind !== "not" || formula.operand.kind !== "once") return undefined;
  return { operand: { kind: "not", operand: formula.operand.operand }, bounds: formula.operand.bounds };
}
