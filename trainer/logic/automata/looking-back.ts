/**
 * A window's formula, said in the past. An automaton counts a bound out in states, and a window pays for each state,
 * where a past operator counts for nothing. A bounded formula is settled once its horizon has gone by, so only the
 * window's last few frames are still open, and there its bounds may no longer bite.
 */
import { chained, type Formula, looksAhead, operandsOf } from "../syntax/syntax.ts";

/** How many frames ahead the formula can look. */
function horizonOf(formula: Formula): number {
  if (!looksAhead(formula)) return 0;
  const inner = Math.max(...operandsOf(formula).map(horizonOf));
  if (formula.kind === "next") return inner + 1;
  if (isConnective(formula)) return inner;
  return inner + (("bounds" in formula ? formula.bounds?.to : undefined) ?? Number.POSITIVE_INFINITY);
}

function isConnective({ kind }: Formula): boolean {
  return kind === "not" || kind === "and" || kind === "or" || kind === "implies";
}

function withOperands(formula: Formula, change: (operand: Formula) => Formula): Formula {
  if ("operand" in formula) return { ...formula, operand: change(formula.operand) };
  return "left" in formula ? { ...formula, left: change(formula.left), right: change(formula.right) } : formula;
}

/** A window, without the bounds that reach to its end from anywhere in it. */
function windowOf(frames: number, formula: Formula): Formula {
  const loosened = (part: Formula): Formula => {
    if (!looksAhead(part)) return part;
    const isIdle = "bounds" in part && part.bounds?.from === 0 && part.bounds.to >= frames - 1;
    return withOperands(isIdle ? { ...part, bounds: undefined } : part, loosened);
  };
  const operand = loosened(formula);
  return answeredWithin(frames, operand) ?? { kind: "window", frames, operand };
}

/** `always (p -> eventually q)` needs no automaton at all: it fails just where the latest p still waits. */
function answeredWithin(frames: number, formula: Formula): Formula | undefined {
  if (formula.kind !== "always" || formula.bounds || formula.operand.kind !== "implies") return undefined;
  const { left: trigger, right: response } = formula.operand;
  if (response.kind !== "eventually" || response.bounds || [trigger, response.operand].some(looksAhead))
    return undefined;
  const waiting: Formula = { kind: "not", operand: response.operand };
  const bounds = { from: 0, to: frames - 1 };
  return { kind: "not", operand: { kind: "since", bounds, left: waiting, right: chained("and", [trigger, waiting]) } };
}

function once(from: number, to: number, operand: Formula): Formula {
  return { kind: "once", bounds: { from, to }, operand };
}

/** The formula as it stood `ago` frames ago, which is no less than its horizon. */
function settled(formula: Formula, ago: number): Formula {
  const horizon = horizonOf(formula);
  if (!looksAhead(formula)) return once(ago, ago, formula);
  if (isConnective(formula)) return withOperands(formula, (operand) => settled(operand, ago));
  if (formula.kind === "next") return settled(formula.operand, ago - 1);
  if ((formula.kind === "eventually" || formula.kind === "always") && formula.bounds) {
    const { from, to } = formula.bounds;
    const bounds = { from: ago - horizon, to: ago - horizon + to - from };
    return {
      kind: formula.kind === "always" ? "historically" : "once",
      bounds,
      operand: settled(formula.operand, horizon - to),
    };
  }
  return once(ago - horizon, ago - horizon, windowOf(horizon + 1, formula));
}

/** The same as `window[frames] formula`, once that many frames have come and while none of its inputs is unknown. */
export function lookingBack(formula: Formula, frames: number): Formula {
  if (horizonOf(formula) < frames) return settled(formula, frames - 1);
  if (isConnective(formula)) return withOperands(formula, (operand) => lookingBack(operand, frames));
  const horizon = Math.max(...operandsOf(formula).map(horizonOf));
  const isUnbounded = formula.kind !== "next" && !("bounds" in formula && formula.bounds);
  if (!isUnbounded || horizon === 0 || horizon >= frames) return windowOf(frames, formula);
  // The window's settled frames decide it, or leave it to the open ones.
  const open = windowOf(horizon, formula);
  const bounds = { from: 0, to: frames - 1 - horizon };
  if (formula.kind === "always") return chained("and", [settled({ ...formula, bounds }, frames - 1), open]);
  if (formula.kind === "eventually") return chained("or", [settled({ ...formula, bounds }, frames - 1), open]);
  const early = withOperands(formula, (operand) => settled(operand, horizon));
  const decided = windowOf(frames - horizon, early);
  const [left] = operandsOf(early);
  return formula.kind === "until"
    ? chained("or", [decided, chained("and", [{ kind: "historically", bounds, operand: left }, open])])
    : chained("and", [decided, chained("or", [{ kind: "once", bounds, operand: left }, open])]);
}
