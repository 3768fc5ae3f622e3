/**
 * A window's formula, said in the past. An automaton counts a bound out in states, and a window pays for each state,
 * where a past operator counts for nothing.
 *
 * A bounded part is settled once its horizon has gone by, and is then only a delayed input. So a window is cut in two.
 * The head has no bounds left, and is read that many frames late. The tail is too short for the longest bound to bite,
 * and is cut again for the next. An `until` that is still waiting where the head ends takes its truth from the tail.
 */
import { VECTOR_BYTES } from "../../../assembly/layout.ts";
import { InputError } from "../../../core/input-error.ts";
import { printFormula } from "../syntax/print.ts";
import { type Formula, looksAhead, operandsOf, type Pool, withOperands } from "../syntax/syntax.ts";
import { windowDfa } from "./automata.ts";
import { always, and, FALSE, inBasis, later, not, or, TRUE, until } from "./basis.ts";
import type { Dfa } from "./dfa.ts";
import { asLatch } from "./latch.ts";
import { regrouped } from "./reshape.ts";

const ENDLESS = Number.POSITIVE_INFINITY;
const AT_LAST_FRAME = not(later(TRUE, 1));

/** What a frame costs, against one past operator or connective: for a window, and for each state or copy that it moves. */
const WINDOW_COST = 20;
const MOVE_COST = 3;
/** Laps pass over the states twice a frame, where staggered copies pass over the window once. */
export const MOVES_IN_LAPS = 2;

function costOfWindow({ stateCount }: Dfa, frames: number): number {
  return WINDOW_COST + (stateCount <= VECTOR_BYTES ? 0 : MOVE_COST * Math.min(MOVES_IN_LAPS * stateCount, frames));
}

/** Leaves no bound that reaches past a window of so many frames, and no lower bound but that of a `later`. */
function fitted(formula: Formula, frames: number): Formula {
  if (!looksAhead(formula)) return formula;
  if (formula.kind !== "until") return withOperands(formula, (operand) => fitted(operand, frames));
  const { left, right, bounds: { from, to } = { from: 0, to: ENDLESS } } = formula;
  if (from >= frames) return FALSE;
  if (to === 0) return fitted(right, frames);
  if (from === 0) {
    const [held, goal] = [fitted(left, frames), fitted(right, frames)];
    if (to >= frames - 1) return until(held, goal);
    return (held === TRUE && soonOrAtDeadline(goal, to, frames)) || until(held, goal, { from, to });
  }
  const rest = later(fitted(to > from ? until(left, right, { from: 0, to: to - from }) : right, frames - from), from);
  return left === TRUE ? rest : and(fitted(always(left, { from: 0, to: from - 1 }), frames), rest);
}

/**
 * `eventually[0,deadline] goal`, where the goal is an unbounded `until` or its denial, which no delay settles. It is
 * met by a frame that decides the goal there and then, or else at the deadline itself.
 */
function soonOrAtDeadline(goal: Formula, deadline: number, frames: number): Formula | undefined {
  const open = goal.kind === "not" ? goal.operand : goal;
  if (open.kind !== "until" || open.bounds) return undefined;
  const decisive = open === goal ? open.right : and(not(open.right), or(not(open.left), AT_LAST_FRAME));
  return fitted(or(until(TRUE, decisive, { from: 0, to: deadline }), later(goal, deadline)), frames);
}

/** How many frames ahead the formula can look. */
function horizonOf(formula: Formula): number {
  if (!looksAhead(formula)) return 0;
  const own = formula.kind === "until" ? (formula.bounds?.to ?? ENDLESS) : 0;
  return own + Math.max(...operandsOf(formula).map(horizonOf));
}

/** How late the formula must be read for all its bounds to be settled. One over an unbounded `until` never is. */
function lagOf(formula: Formula): number {
  const bounds = formula.kind === "until" ? formula.bounds : undefined;
  if (!looksAhead(formula) || bounds?.from === 0) return horizonOf(formula);
  return (bounds?.from ?? 0) + Math.max(...operandsOf(formula).map(lagOf));
}

/** The formula as a disjunction, in which each part looks ahead in fewer ways. */
function alternativesOf(formula: Formula): Formula[] {
  if (!looksAhead(formula)) return [formula];
  if (formula.kind === "and") {
    const [present, future] = looksAhead(formula.left) ? [formula.right, formula.left] : [formula.left, formula.right];
    return looksAhead(present) ? [formula] : alternativesOf(future).map((part) => and(present, part));
  }
  const denied = not(formula);
  if (denied.kind === "and") return operandsOf(denied).map(not).flatMap(alternativesOf);
  if (denied.kind !== "until" || !denied.bounds || denied.left === TRUE) return [formula];
  return [not(until(denied.left, denied.right)), not(until(TRUE, denied.right, denied.bounds))];
}

class Rewriter {
  private readonly windows = new Map<string, Formula>();
  private readonly costs: Map<Formula, number>;

  constructor(
    private readonly pool: Pool,
    private readonly original: Dfa,
  ) {
    this.costs = new Map(original.inputs.map((input) => [input, 0]));
  }

  /** The cheapest way found to say `window[frames] formula`. */
  window(frames: number, formula: Formula): Formula {
    const operand = fitted(formula, frames);
    if (!looksAhead(operand)) return { kind: "once", bounds: { from: frames - 1, to: frames - 1 }, operand };
    const key = `${frames} ${printFormula(operand)}`;
    let cheapest = this.windows.get(key);
    if (!cheapest) {
      const ways = [this.automaton(frames, operand), ...this.takenApart(frames, operand)];
      cheapest = ways.reduce((best, way) => (this.costOf(way) < this.costOf(best) ? way : best));
      this.windows.set(key, cheapest);
    }
    return cheapest;
  }

  costOf(formula: Formula): number {
    const cost = this.costs.get(formula) ?? this.totalCost(operandsOf(formula), formula.kind === "not" ? 0 : 1);
    this.costs.set(formula, cost);
    return cost;
  }

  private totalCost(formulas: readonly Formula[], own: number): number {
    return formulas.reduce((sum, formula) => sum + this.costOf(formula), own);
  }

  private automaton(frames: number, operand: Formula): Formula {
    const window: Formula = { kind: "window", frames, operand };
    try {
      const dfa = windowDfa(operand, this.pool, this.original.stateCount);
      const latch = asLatch(dfa, frames);
      if (latch) return latch;
      this.costs.set(window, this.totalCost(dfa.inputs, costOfWindow(dfa, frames)));
    } catch (error) {
      // A part may have more inputs than the whole, or far more states. It is then of no use.
      if (!(error instanceof InputError)) throw error;
      this.costs.set(window, Number.POSITIVE_INFINITY);
    }
    return window;
  }

  /** Ways to say it with shorter windows, or with windows on smaller formulas. */
  private takenApart(frames: number, formula: Formula): Formula[] {
    if (formula.kind !== "until") return [withOperands(formula, (operand) => this.window(frames, operand))];
    const { left, right, bounds: { from, to } = { from: 0, to: frames - 1 } } = formula;
    if (from > 0) return [this.window(frames - from, right)];
    const goals = alternativesOf(right).map((goal) => until(left, goal, formula.bounds));
    const ways = goals.length > 1 ? [goals.map((goal) => this.window(frames, goal)).reduce(or)] : [];
    const lag = Math.max(lagOf(left), lagOf(right), frames - 1 - to);
    if (lag === 0 || lag >= frames) return ways;
    const [head, waiting] = [frames - lag, this.readLate(left, lag)];
    const decided = this.automaton(head, until(waiting, this.readLate(right, lag)));
    const tail = to < head ? FALSE : this.window(lag, until(left, right, { from, to: to - head }));
    return [...ways, or(decided, and(this.automaton(head, always(waiting)), tail))];
  }

  /** A formula with no bounds that holds at each frame just when `formula` does `lag` frames before. */
  private readLate(formula: Formula, lag: number): Formula {
    if (formula.kind === "constant") return formula;
    if (horizonOf(formula) <= lag) return this.window(lag + 1, formula);
    if (formula.kind !== "until") return withOperands(formula, (operand) => this.readLate(operand, lag));
    if (formula.bounds) return this.readLate(formula.right, lag - formula.bounds.from);
    if (lag === 0) return formula;
    const [left, right] = operandsOf(formula).map((operand) => this.readLate(operand, lag));
    return until(left, or(right, and(AT_LAST_FRAME, and(left, this.window(lag, formula)))));
  }
}

/**
 * The same as `window[frames] formula`, once that many frames have come and while none of its inputs is unknown.
 * Undefined if that would cost no less than running its automaton, `dfa`.
 */
export function lookingBack(formula: Formula, frames: number, dfa: Dfa, pool: Pool): Formula | undefined {
  const rewriter = new Rewriter(pool, dfa);
  const twin = rewriter.window(frames, inBasis(regrouped(formula)));
  return rewriter.costOf(twin) < costOfWindow(dfa, frames) ? twin : undefined;
}
