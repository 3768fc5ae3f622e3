/**
 * A future formula to a deterministic automaton, by progression. A state is what the rest of the trace still owes: a
 * condition on promises of the form "`left` until `right`, between `from` and `to` frames on". Promises that differ
 * only in `to` are thresholds of one variable, so of many open deadlines only the one that matters is kept.
 */
import { MAX_DFA_STATES } from "../../../assembly/layout.ts";
import { ALWAYS, type Condition, Diagrams, NEVER, numberOf, TooComplex } from "./diagram.ts";
import type { Transitions } from "./minimise.ts";

/** All future operators are written with `until`. Operands are positions of earlier terms; the last is the whole. */
export type Term =
  | { readonly kind: "true" }
  | { readonly kind: "input"; readonly bit: number }
  | { readonly kind: "not"; readonly operand: number }
  | { readonly kind: "and"; readonly left: number; readonly right: number }
  | Until;

interface Until {
  readonly kind: "until";
  readonly left: number;
  readonly right: number;
  readonly from: number;
  readonly to: number;
}

export const UNBOUNDED = 0x7fffffff;

/** Minimising may shrink an automaton a lot, so the search goes this many times past the limit on states. */
const OVERSHOOT = 8;
/** Of work on diagrams, and of cells in the table. */
const MAX_STEPS = 3_000_000;
/** A delayed `eventually` up to this bound is promised frame by frame, so that overlapping spans merge. */
const MAX_SPELLED_OUT = 128;

/** One column for each of `letters`. Throws `TooComplex` when the automaton grows far past the limits. */
export function explore(
  terms: readonly Term[],
  inputCount: number,
  letters: readonly number[],
  mostStates: number,
): Transitions {
  const progression = new Progression(terms, inputCount);
  const { diagrams } = progression;
  const states = new Map([[progression.start, 0]]);
  const columns = letters.map((): number[] => []);
  for (const state of states.keys()) {
    if (states.size > OVERSHOOT * mostStates) throw new TooComplex();
    diagrams.spend(letters.length);
    const byLetter = progression.advance(state);
    letters.forEach((letter, column) => {
      let owed = byLetter;
      while (diagrams.variable(owed) < inputCount) {
        owed = (letter >> diagrams.variable(owed)) & 1 ? diagrams.yes(owed) : diagrams.no(owed);
      }
      columns[column].push(numberOf(states, owed));
    });
  }
  return { columns, accepting: [...states.keys()].map((state) => progression.mayEnd(state)) };
}

/** The first variables are the inputs of the frame being read; the rest are promises about the frames after it. */
class Progression {
  readonly diagrams = new Diagrams(MAX_STEPS);
  readonly start: Condition;
  /** Each term, in terms of this frame's inputs and of promises. */
  private readonly expansions: Condition[] = [];
  private readonly advanced = new Map<Condition, Condition>();
  private readonly operandPairs = new Map<string, number>();
  private readonly promises = new Map<number, Until>();

  constructor(
    terms: readonly Term[],
    private readonly inputCount: number,
  ) {
    for (const term of terms) this.expansions.push(this.expand(term));
    const whole = terms.length - 1;
    this.start = this.promise({ kind: "until", left: whole, right: whole, from: 0, to: 0 });
  }

  /** Where the trace ends, every promise is broken. */
  mayEnd(state: Condition): boolean {
    let node = state;
    while (node > ALWAYS) node = this.diagrams.no(node);
    return node === ALWAYS;
  }

  /** Replaces each promise by what it asks of the next frame and of those after it. */
  advance(state: Condition): Condition {
    if (state <= ALWAYS) return state;
    let result = this.advanced.get(state);
    if (result === undefined) {
      const { diagrams } = this;
      const promise = { ...(this.promises.get(diagrams.variable(state)) as Until), to: diagrams.threshold(state) };
      result = diagrams.choose(
        this.expand(promise),
        this.advance(diagrams.yes(state)),
        this.advance(diagrams.no(state)),
      );
      this.advanced.set(state, result);
    }
    return result;
  }

  private expand(term: Term): Condition {
    const { diagrams, expansions } = this;
    switch (term.kind) {
      case "true":
        return ALWAYS;
      case "input":
        return diagrams.atMost(term.bit, 0);
      case "not":
        return diagrams.not(expansions[term.operand]);
      case "and":
        return diagrams.and(expansions[term.left], expansions[term.right]);
      case "until": {
        const now = term.from === 0 ? expansions[term.right] : NEVER;
        return term.to === 0 ? now : diagrams.or(now, diagrams.and(expansions[term.left], this.later(term)));
      }
    }
  }

  private later(term: Until): Condition {
    const [from, to] = [Math.max(term.from - 1, 0), term.to === UNBOUNDED ? UNBOUNDED : term.to - 1];
    const spelledOut = term.from > 0 && to <= MAX_SPELLED_OUT && this.expansions[term.left] === ALWAYS;
    if (!spelledOut) return this.promise({ ...term, from, to });
    let any = NEVER;
    for (let at = to; at >= from; at--) any = this.diagrams.or(this.promise({ ...term, from: at, to: at }), any);
    return any;
  }

  private promise(term: Until): Condition {
    const pair = numberOf(this.operandPairs, `${term.left} ${term.right}`);
    const variable = this.inputCount + pair * (MAX_DFA_STATES + 1) + term.from;
    this.promises.set(variable, term);
    return this.diagrams.atMost(variable, term.to);
  }
}
