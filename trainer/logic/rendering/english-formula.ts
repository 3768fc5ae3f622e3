/** Formulas in plain English. Parentheses stay wherever a sentence could be read in two ways. */
import { frameMsOf, type Pace, spellSpan } from "../../../core/spans.ts";
import { printFormula } from "../syntax/print.ts";
import {
  type Atom,
  type Bounds,
  type Comparison,
  chainOf,
  type Formula,
  isFuture,
  looksAhead,
  operandsOf,
  type Pool,
} from "../syntax/syntax.ts";
import { eventTest, predicateInEnglish } from "./english-atom.ts";
import { glossaryOf } from "./glossary.ts";

/** A clause with no capital and no full stop. */
export function formulaInEnglish(formula: Formula, pool: Pool): string {
  return new Speaker(pool).clause(formula, true, "now");
}

/** What a `require` asks of a life, as a clause. */
export function propertyInEnglish(formula: Formula, pool: Pool): string {
  return new Speaker(pool).clause(formula, true, "life");
}

/** Clauses joined so that none runs into the next. */
function clauses(items: readonly string[], conjunction: "and" | "or"): string {
  const short = items.length === 2 && items.every((item) => !/ and | or |,| frame| life/.test(item));
  return items.join(short ? ` ${conjunction} ` : `, ${conjunction} `);
}

/** Such a phrase reaches over all that follows it. */
export function leadsWithTime(clause: string): boolean {
  return /^(at|in|for|over|whenever|from|within|throughout|then|\d[\d,]*) .*, /.test(clause);
}

/**
 * The frame that a clause speaks of: the present one, an earlier one, the first of a window or of a life, or one
 * that comes later in that window or life.
 */
type Moment = "now" | "earlier" | "window" | "later in window" | "life" | "later in life";

const COUNTS: Readonly<Record<Comparison, readonly [holds: string, fails: string]>> = {
  "<": ["fewer than", "at least"],
  "<=": ["at most", "more than"],
  ">": ["more than", "at most"],
  ">=": ["at least", "fewer than"],
  "==": ["exactly", "more or fewer than"],
  "!=": ["more or fewer than", "exactly"],
};

const isOver = (moment: Moment) => moment === "earlier" || moment.endsWith("window");
const isStart = (moment: Moment) => moment === "window" || moment === "life";
const after = (moment: Moment): Moment => (moment.endsWith("window") ? "later in window" : "later in life");
const denied = (statement: string, moment: Moment) =>
  `it ${isOver(moment) ? "was" : "is"} not true that (${statement})`;
const bare = (formula: Formula): Formula => (formula.kind === "not" ? bare(formula.operand) : formula);
const isSimple = (formula: Formula) => operandsOf(bare(formula)).length === 0;

/** Whether it joins two comparisons of one value, which is then named once: "x is below 1 or above 9". */
function isOfOneName(formula: Formula): boolean {
  const [left, right] = operandsOf(formula);
  return left.kind === "compare" && right.kind === "compare" && left.name === right.name;
}

/** Windows of one length that stand side by side in a conjunction are spoken of once. */
function withSharedWindows(conjuncts: readonly Formula[]): Formula[] {
  const merged: Formula[] = [];
  for (const part of conjuncts) {
    const last = merged.at(-1);
    if (last?.kind === "window" && part.kind === "window" && last.frames === part.frames) {
      const both: Formula = { kind: "and", left: last.operand, right: part.operand };
      const isBlank = last.operand.kind === "constant" && last.operand.value;
      merged[merged.length - 1] = isBlank ? part : { ...part, operand: both };
    } else merged.push(part);
  }
  return merged;
}

class Speaker {
  constructor(private readonly pool: Pool) {}

  clause(formula: Formula, holds: boolean, moment: Moment, verb = isOver(moment) ? "was" : "is"): string {
    // A part with no future operator speaks of the first frame alone, which is easy to overlook.
    if (isStart(moment) && !looksAhead(formula)) {
      return this.qualified(formula, holds, after(moment), "at the first frame");
    }
    if ("name" in formula) return this.atom(formula, holds, verb);
    switch (formula.kind) {
      case "constant":
        return formula.value === holds ? `anything ${verb} the case` : `the impossible ${verb} the case`;
      case "not":
        return this.clause(formula.operand, !holds, moment, verb);
      case "and":
      case "or": {
        const operands = formula.kind === "and" ? withSharedWindows(chainOf(formula)) : chainOf(formula);
        if (operands.length === 1) return this.clause(operands[0], holds, moment);
        const conjunction = (formula.kind === "and") === holds ? "and" : "or";
        if (isOfOneName(formula)) {
          const second = predicateInEnglish(formula.right as Atom, holds, glossaryOf(this.pool));
          return `${this.clause(formula.left, holds, moment, verb)} ${conjunction} ${second}`;
        }
        const parts = operands.map((part) => this.joined(part, holds, moment));
        return clauses(parts, conjunction);
      }
      case "implies": {
        const premise = this.joined(formula.left, true, moment);
        const conclusion = this.joined(formula.right, holds, moment);
        return holds ? `if ${premise}, then ${conclusion}` : `${premise}, and yet ${conclusion}`;
      }
      case "count": {
        const amount = `${COUNTS[formula.comparison][holds ? 0 : 1]} ${formula.value.toLocaleString("en")}`;
        const span =
          (formula.bounds && !frameMsOf(this.pool) ? "" : "the frames of ") + this.span(formula.bounds, moment);
        return this.qualified(formula.operand, true, "earlier", `in ${amount} of ${span}`);
      }
      case "once":
        return this.once(formula.operand, formula.bounds, holds, moment);
      case "historically":
        return this.historically(formula.operand, formula.bounds, holds, moment);
      default: {
        if (formula.kind === "window" && formula.operand.kind === "constant" && formula.operand.value) {
          return `the life ${verb} ${holds ? "at least" : "under"} ${this.length(formula.frames)} old`;
        }
        const statement = isFuture(formula) ? this.ahead(formula, moment) : this.back(formula, moment);
        return holds ? statement : denied(statement, moment);
      }
    }
  }

  /** As one side of a connective. */
  private joined(formula: Formula, holds: boolean, moment: Moment): string {
    const text = this.clause(formula, holds, moment);
    return "left" in bare(formula) || leadsWithTime(text) ? `(${text})` : text;
  }

  /** As one side of a temporal operator. */
  private enclosed(formula: Formula, moment: Moment): string {
    const text = this.clause(formula, true, moment);
    return isSimple(formula) ? text : `(${text})`;
  }

  /** The phrase that says when follows a short clause and leads a long one. */
  private qualified(formula: Formula, holds: boolean, moment: Moment, when: string, verb?: string): string {
    if (isSimple(formula)) return `${this.clause(formula, holds, moment, verb)} ${when}`;
    return `${when}, ${this.clause(formula, holds, moment)}`;
  }

  private atom(atom: Atom, holds: boolean, verb: string): string {
    const glossary = glossaryOf(this.pool);
    const { words } = glossary.meaningOf(atom.name);
    const comes = eventTest(atom, holds, glossary);
    return `${words} ${verb} ${comes ? "reported" : predicateInEnglish(atom, holds, glossary)}`;
  }

  private length(count: number): string {
    return spellSpan(count, this.pool);
  }

  private span(bounds: Bounds | undefined, moment: Moment): string {
    const now = moment === "now";
    if (!bounds) return now ? "this life" : "the life up to then";
    const { from, to } = bounds;
    if (to === 0) return now ? "this frame" : "that frame";
    const length = this.length(to - from + 1);
    if (from > 0) return `the ${length} that ended ${this.exactly(from, moment)}`;
    return now ? `the last ${length}` : `the ${length} up to then`;
  }

  private exactly(lag: number, moment: Moment): string {
    if (lag === 0) return moment === "now" ? "at this frame" : "at that frame";
    return `${this.length(lag)} ${moment === "now" ? "ago" : "before that"}`;
  }

  private historically(operand: Formula, bounds: Bounds | undefined, holds: boolean, moment: Moment): string {
    const [has, span] = [isOver(moment) ? "had" : "has", this.span(bounds, moment)];
    if (!holds) {
      if (isSimple(operand)) return this.qualified(operand, true, moment, `for all of ${span}`, `${has} not stayed`);
      return denied(this.historically(operand, bounds, true, moment), moment);
    }
    if (bounds?.from === 0 && bounds.to > 0 && isSimple(operand)) {
      return this.qualified(operand, true, moment, `for ${this.length(bounds.to + 1)} in a row`, `${has} been`);
    }
    return this.qualified(operand, true, "earlier", `throughout ${span}`);
  }

  private once(operand: Formula, bounds: Bounds | undefined, holds: boolean, moment: Moment): string {
    if (!holds && isSimple(operand)) {
      return this.qualified(operand, true, moment, `in ${this.span(bounds, moment)}`, "was never");
    }
    const somewhere = `at ${holds ? "some" : "no"} point in ${this.span(bounds, moment)}`;
    const when = holds && bounds && bounds.from === bounds.to ? this.exactly(bounds.to, moment) : somewhere;
    return this.qualified(operand, true, "earlier", when);
  }

  private back(formula: Formula, moment: Moment): string {
    if (formula.kind === "window") {
      const span = this.span({ from: 0, to: formula.frames - 1 }, moment);
      return `over ${span}, ${this.clause(formula.operand, true, "window")}`;
    }
    const [first, second] = operandsOf(formula);
    if (formula.kind !== "since") return this.once(first, { from: 1, to: 1 }, true, moment);
    const began = this.once(second, formula.bounds, true, moment);
    return `${isSimple(second) ? began : `(${began})`}, and ${this.enclosed(first, "earlier")} at every frame since`;
  }

  private whenever(trigger: Formula, response: Formula, moment: Moment): string {
    return `whenever ${this.joined(trigger, true, moment)}, ${this.clause(response, true, moment)}`;
  }

  private release(ending: Formula, held: Formula, moment: Moment): string {
    const first = "the first frame, if any, at which";
    // `(q && !p) release !p` is how LTL says that q comes before p.
    if (held.kind === "not" && ending.kind === "and" && printFormula(ending.right) === printFormula(held)) {
      return `${this.enclosed(ending.left, moment)} before ${first} ${this.enclosed(held.operand, moment)}`;
    }
    return `${this.enclosed(held, moment)} up to and including ${first} ${this.enclosed(ending, moment)}`;
  }

  private ahead(formula: Formula, moment: Moment): string {
    const [first, second] = operandsOf(formula);
    const bounds = "bounds" in formula ? formula.bounds : undefined;
    const [start, later] = [isStart(moment), after(moment)];
    switch (formula.kind) {
      case "next":
        if (first.kind === "eventually" && !first.bounds) {
          return this.qualified(first.operand, true, later, start ? "after the first frame" : "at some later frame");
        }
        return this.qualified(first, true, later, start ? "at the second frame" : "at the next frame");
      case "eventually":
        if (first.kind === "always" && !first.bounds && !bounds) {
          return this.qualified(first.operand, true, later, "from some point on");
        }
        return this.qualified(first, true, later, deadline(bounds, start, this.pool));
      case "always":
        if (first.kind !== "implies") return this.qualified(first, true, later, stretch(bounds, start, this.pool));
        return (
          (start && !bounds ? "" : `${stretch(bounds, start, this.pool)}, `) +
          this.whenever(first.left, first.right, later)
        );
      case "until": {
        const ending = bounds
          ? deadline(bounds, start, this.pool)
          : isOver(moment)
            ? "before the end"
            : "sooner or later";
        const happens = `which ${isOver(moment) ? "happened" : "happens"} ${ending}`;
        const [held, ended] = [first, second].map((part) => this.enclosed(part, later));
        return `${held} ${start ? "from the start " : ""}until ${ended}, ${happens}`;
      }
      default:
        return this.release(first, second, later);
    }
  }
}

/** `start` is true where the bounds count from the first frame of a window or life. */
function deadline(bounds: Bounds | undefined, start: boolean, pace: Pace): string {
  if (!bounds) return start ? "at some point" : "then or later";
  const { from, to } = bounds;
  if (start)
    return from === 0 ? `within the first ${spellSpan(to + 1, pace)}` : `at one of frames ${from + 1} to ${to + 1}`;
  return from === to
    ? `${spellSpan(to, pace)} later`
    : from === 0
      ? `within ${spellSpan(to, pace)}`
      : `${spellSpan([from, to], pace)} later`;
}

function stretch(bounds: Bounds | undefined, start: boolean, pace: Pace): string {
  if (!bounds) return start ? "at every frame" : "from then on";
  const { from, to } = bounds;
  if (start)
    return from === 0 ? `for the first ${spellSpan(to + 1, pace)}` : `throughout frames ${from + 1} to ${to + 1}`;
  return from === 0 ? `then and for the next ${spellSpan(to, pace)}` : `from ${spellSpan([from, to], pace)} later`;
}
