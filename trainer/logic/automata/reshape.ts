/** Other spellings of a future formula, with the same verdicts, for ordinary rules whose automata would be too large. */
import { MAX_DFA_STATES } from "../../../assembly/layout.ts";
import { chained, chainOf, type Formula, looksAhead, withOperands } from "../syntax/syntax.ts";

/**
 * Brings together the conditions that can be one input of an automaton: those of a chain that do not look ahead, and
 * those under its `always`es, as in `always p && always q`. Under `||`, the same goes for `eventually`.
 */
export function regrouped(formula: Formula): Formula {
  if (!looksAhead(formula)) return formula;
  if (formula.kind === "and" || formula.kind === "or") return regroupedChain(formula.kind, chainOf(formula));
  return withOperands(formula, regrouped);
}

function regroupedChain(kind: "and" | "or", parts: readonly Formula[]): Formula {
  const spreading = kind === "and" ? "always" : "eventually";
  const present = parts.filter((part) => !looksAhead(part));
  const others = present.length > 0 ? [chained(kind, present)] : [];
  const bySpan = new Map<string, Formula & { operand: Formula }>();
  for (const part of parts.filter(looksAhead)) {
    if (part.kind === spreading) {
      const span = `${part.bounds?.from} ${part.bounds?.to}`;
      const earlier = bySpan.get(span);
      bySpan.set(span, earlier ? { ...part, operand: chained(kind, [earlier.operand, part.operand]) } : part);
    } else others.push(part);
  }
  return chained(kind, [...others, ...bySpan.values()].map(regrouped));
}

export interface DelayedResponse {
  readonly delay: number;
  /** Asks the same, with no lower bound, of a trigger `delay` frames ago. */
  readonly prompt: Formula;
  /** Some frame must be able to satisfy this, or a trigger would be a bad prefix long before its deadline. */
  readonly wayOut: Formula;
}

/**
 * An automaton for `always (p -> eventually[a,b] q)` must remember which of the last a frames had p, in 2^a states,
 * where a delay takes a bits. Undefined for other shapes than this and its twin with `always`, and for small bounds.
 */
export function delayedResponse(formula: Formula): DelayedResponse | undefined {
  if (formula.kind !== "always" || formula.bounds || formula.operand.kind !== "implies") return undefined;
  const { left: trigger, right: response } = formula.operand;
  if ((response.kind !== "eventually" && response.kind !== "always") || !response.bounds) return undefined;
  const { from: delay, to } = response.bounds;
  const isSmall = delay === 0 || 2 ** delay * (to - delay + 1) <= MAX_DFA_STATES / 2;
  if (isSmall || looksAhead(trigger) || looksAhead(response.operand)) return undefined;
  const left: Formula = { kind: "once", bounds: { from: delay, to: delay }, operand: trigger };
  const right: Formula = { ...response, bounds: { from: 0, to: to - delay } };
  const answer = chained("and", [response.operand, { kind: "not", operand: trigger }]);
  return {
    delay,
    prompt: { kind: "always", operand: { kind: "implies", left, right } },
    wayOut: response.kind === "eventually" ? answer : { kind: "constant", value: true },
  };
}
