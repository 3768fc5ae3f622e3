/**
 * The seven templates: each as a formula, and as a way to find all the windows that satisfy it at once. The second
 * serves the miner alone; verdicts come from the compiled table.
 *
 * `p until q` is settled by the first q, so it holds in a window if it holds, unbounded, at the window's first frame
 * and q occurs in the window. The other templates of two propositions are negations of that, or of its mirror image.
 */
import type { Atom, Formula } from "../../logic/syntax/syntax.ts";
import { delay, not, type Row, since, type Timeline, until } from "./timeline.ts";

export interface Proposition {
  readonly atom: Atom;
  /** Frames. */
  readonly holds: Row;
  readonly fails: Row;
  /** Windows. */
  readonly everHolds: Row;
  readonly everFails: Row;
}

export function propositionOf(atom: Atom, holds: Row, timeline: Timeline): Proposition {
  const fails = not(holds);
  return { atom, holds, fails, everHolds: timeline.somewhere(holds), everFails: timeline.somewhere(fails) };
}

export interface Template {
  readonly name: string;
  /** Those of one proposition ignore q. */
  readonly arity: 1 | 2;
  formula(p: Formula, q: Formula): Formula;
  /** Fills `out` with the windows that satisfy the formula. */
  windows(p: Proposition, q: Proposition, window: number, out: Row): void;
}

const always = (operand: Formula): Formula => ({ kind: "always", operand });
const eventually = (operand: Formula): Formula => ({ kind: "eventually", operand });
const negated = (operand: Formula): Formula => ({ kind: "not", operand });

const KEEP = 0;
const NEGATE = -1;

/** Narrows `out` to the windows in `within`, and then keeps or negates it. */
function narrow(out: Row, within: Row, flip: typeof KEEP | typeof NEGATE): void {
  for (let at = 0; at < out.length; at++) out[at] = (out[at] & within[at]) ^ flip;
}

function untilFromStart(held: Row, goal: Row, window: number, out: Row): void {
  until(held, goal, out);
  delay(out, window - 1);
}

export const TEMPLATES: readonly Template[] = [
  {
    name: "globally",
    arity: 1,
    formula: always,
    windows: (p, _q, _window, out) => narrow(out.fill(-1), p.everFails, NEGATE),
  },
  { name: "eventually", arity: 1, formula: eventually, windows: (p, _q, _window, out) => out.set(p.everHolds) },
  {
    name: "stability",
    arity: 1,
    formula: (p) => eventually(always(p)),
    // On a finite trace this says no more than that p holds at the end.
    windows: (p, _q, _window, out) => out.set(p.holds),
  },
  {
    name: "until",
    arity: 2,
    formula: (left, right) => ({ kind: "until", left, right }),
    windows(p, q, window, out) {
      untilFromStart(p.holds, q.holds, window, out);
      narrow(out, q.everHolds, KEEP);
    },
  },
  {
    name: "release",
    arity: 2,
    formula: (left, right) => ({ kind: "release", left, right }),
    windows(p, q, window, out) {
      untilFromStart(p.fails, q.fails, window, out);
      narrow(out, q.everFails, NEGATE);
    },
  },
  {
    name: "response",
    arity: 2,
    formula: (p, q) => always({ kind: "implies", left: p, right: { kind: "next", operand: eventually(q) } }),
    windows(p, q, _window, out) {
      since(q.fails, p.holds, out);
      narrow(out, p.everHolds, NEGATE);
    },
  },
  {
    name: "sometime-before",
    arity: 2,
    formula: (p, q) => ({ kind: "release", left: { kind: "and", left: q, right: negated(p) }, right: negated(p) }),
    windows(p, q, window, out) {
      untilFromStart(q.fails, p.holds, window, out);
      narrow(out, p.everHolds, NEGATE);
    },
  },
];
