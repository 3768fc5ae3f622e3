/** The formulas that the search tries. They share their parts, so that most cost one pass over the lanes. */
import { type Formula, partsOf } from "../logic/syntax.ts";
import { both, denied, lasting, previously, repeated, rewrites, unbroken, within } from "./shapes.ts";
import type { Truths } from "./truths.ts";

const REPEATS = [2, 3, 5, 9, 16];

/** What can be said about a formula. The lists have one entry for each span. */
interface Relatives {
  readonly not: Formula;
  /** It held in the frames before this one. */
  readonly before: readonly Formula[];
  /** It has not held in the last frames. */
  readonly absent: readonly Formula[];
  /** It held just that long ago. */
  readonly ago: readonly Formula[];
}

export class Patterns {
  private readonly relatives = new Map<Formula, Relatives>();

  constructor(
    private readonly truths: Truths,
    private readonly spans: readonly number[],
  ) {}

  /** It lasts, it stays away, or it is repeated. */
  overTime(formula: Formula): Formula[] {
    const not = this.truths.keep(denied(formula));
    return this.spans.flatMap((span) => [
      lasting(span, formula),
      lasting(span, not),
      ...REPEATS.filter((times) => times < span).map((times) => repeated(times, span, formula)),
    ]);
  }

  /** The first comes after the second, or the second fails to answer the first. */
  pairs(first: Formula, second: Formula): Formula[] {
    const [{ ago }, { before, absent }] = [this.relativesOf(first), this.relativesOf(second)];
    return [...before.map((earlier) => both(first, earlier)), ...absent.map((none, span) => both(ago[span], none))];
  }

  /** By kind: lasting, repeated, in order, unanswered, and in order with nothing between. */
  among(atoms: readonly Formula[]): Formula[][] {
    const each = (make: (atom: Formula) => Formula[]) => atoms.flatMap(make);
    const not = (atom: Formula) => this.relativesOf(atom).not;
    const timed = each((atom) => this.overTime(atom));
    const unbrokenBefore = each((first) =>
      each((breaker) =>
        this.spans.map((span) => this.truths.keep(previously(unbroken(0, span - 1, not(breaker), first)))),
      ),
    );
    return [
      timed.filter(({ kind }) => kind === "historically"),
      timed.filter(({ kind }) => kind === "count"),
      each((first) => each((last) => this.relativesOf(first).before.map((earlier) => both(last, earlier)))),
      each((request) => each((answer) => this.spans.map((span) => unbroken(span, span, not(answer), request)))),
      each((last) => unbrokenBefore.map((earlier) => both(last, earlier))),
    ];
  }

  /** The formula with one more thing said: about an atom, or about one of the `others`, which are good formulas. */
  grown(formula: Formula, atoms: readonly Formula[], others: readonly Formula[]): Formula[] {
    const { before: earlier, ago } = this.relativesOf(formula);
    const grown = this.overTime(formula);
    for (const other of others) grown.push(both(other, formula), ...earlier.map((before) => both(other, before)));
    for (const atom of atoms) {
      const { not, before, absent } = this.relativesOf(atom);
      for (const context of [atom, not, ...before, ...absent]) grown.push(both(formula, context));
      for (const context of earlier) grown.push(both(atom, context));
      for (const [span, none] of absent.entries()) grown.push(both(ago[span], none));
    }
    return grown;
  }

  /** The formula with one more condition inside it. These are few, so every atom can be tried. */
  narrowed(formula: Formula, atoms: readonly Formula[]): Formula[] {
    for (const part of partsOf(formula)) this.truths.keep(part);
    return atoms.flatMap((atom) => rewrites(formula, (part) => narrowedPart(part, atom, this.relativesOf(atom).not)));
  }

  private relativesOf(formula: Formula): Relatives {
    const kept = (make: (span: number) => Formula) => this.spans.map((span) => this.truths.keep(make(span)));
    const relatives = this.relatives.get(formula) ?? {
      not: this.truths.keep(denied(this.truths.keep(formula))),
      before: kept((span) => within(1, span, formula)),
      absent: kept((span) => denied(within(0, span, formula))),
      ago: kept((span) => within(span, span, formula)),
    };
    this.relatives.set(formula, relatives);
    return relatives;
  }
}

/** A part with one more condition inside it: nothing of the kind in between, or that too at each frame. */
function narrowedPart(part: Formula, atom: Formula, not: Formula): Formula[] {
  if (part.kind === "once" && part.bounds) {
    const { from, to } = part.bounds;
    const strictly = from > 0 ? [previously(unbroken(from - 1, to - 1, not, part.operand))] : [];
    return [unbroken(from, to, not, part.operand), ...strictly];
  }
  if (part.kind === "since") {
    return [
      { ...part, left: both(part.left, not) },
      { ...part, right: both(part.right, not) },
    ];
  }
  return part.kind === "historically" || part.kind === "count" ? [{ ...part, operand: both(part.operand, atom) }] : [];
}
