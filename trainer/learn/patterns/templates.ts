/** The formulas that the search tries. They share their parts, so that most cost one pass over the lanes. */
import { type Formula, partsOf } from "../../logic/syntax/syntax.ts";
import { both, denied, lasting, previously, repeated, replaced, rewrites, unbroken, within } from "./shapes.ts";
import type { Truths } from "./truths.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** None fires in a life in which the one before does not, so once one fires in too few, the rest can be skipped. */
export type Series = readonly Formula[];

/** What can be said about a formula. Each series has one entry for each span. */
interface Relatives {
  readonly not: Formula;
  /** It held in the frames before this one. */
  readonly before: Series;
  /** It has not held in the last frames. */
  readonly absent: Series;
}

export class Templates {
  private readonly relatives = new Map<Formula, Relatives>();
  private readonly spans: readonly number[];
  private readonly fineSpans: number[] = [];
  private readonly repeats: readonly number[];

  constructor(
    private readonly truths: Truths,
    { spans, settings }: Vocabulary,
  ) {
    this.spans = spans;
    for (let span = 2; span <= Math.max(...spans); span = Math.ceil(span * settings.fineRatio))
      this.fineSpans.push(span);
    this.repeats = this.fineSpans.filter(
      (times) => times <= Math.max(settings.shortestLead, spans[spans.length - 1] / 2) / 2,
    );
  }

  /** It lasts, it stays away, or it is repeated. */
  overTime(formula: Formula): Series[] {
    return [...this.runs(formula, this.spans), ...this.counts(formula, this.spans)];
  }

  /** The event comes after another, or another fails to answer it. */
  pairs(event: Formula, others: readonly Formula[]): Series[] {
    return others.flatMap((other) => [this.inOrder(other, event), this.unanswered(event, other, this.spans)]);
  }

  /** The event is either of the two in a pair, and deadlines lie closer together. */
  around(event: Formula, others: readonly Formula[]): Series[] {
    return others.flatMap((other) => [
      this.inOrder(other, event),
      this.inOrder(event, other),
      this.unanswered(event, other, this.fineSpans),
      this.unanswered(other, event, this.fineSpans),
    ]);
  }

  /** By kind: lasting, repeated, in order, unanswered, and in order with nothing between. */
  among(atoms: readonly Formula[]): Series[][] {
    const each = (make: (atom: Formula) => Series[]) => atoms.flatMap(make);
    const unbrokenBefore = each((first) =>
      atoms.map((breaker) => {
        const { not } = this.relativesOf(breaker);
        return this.bySpan((span) => previously(unbroken(0, span - 1, not, first))).reverse();
      }),
    );
    return [
      each((atom) => this.runs(atom, this.fineSpans)),
      each((atom) => this.counts(atom, this.fineSpans)),
      each((first) => atoms.map((last) => this.inOrder(first, last))),
      each((request) => atoms.map((answer) => this.unanswered(request, answer, this.fineSpans))),
      each((last) => unbrokenBefore.map((earlier) => joined(last, earlier))),
    ];
  }

  /** The formula with one more thing said: about an atom, or about one of the `others`, which are good formulas. */
  grown(formula: Formula, atoms: readonly Formula[], others: readonly Formula[]): Series[] {
    const grown = this.overTime(formula);
    for (const other of others) grown.push([both(other, formula)], this.inOrder(formula, other));
    for (const atom of atoms) {
      const { not, absent } = this.relativesOf(atom);
      grown.push(joined(formula, [not, ...absent]), this.inOrder(atom, formula), this.inOrder(formula, atom));
    }
    return grown;
  }

  /**
   * The formula with one more condition beside it or inside it, or with several events in place of one. These are few,
   * so every atom can be tried.
   */
  narrowed(formula: Formula, atoms: readonly Formula[]): Series[] {
    for (const part of partsOf(formula)) this.truths.keep(part);
    const narrowed = atoms.flatMap((atom) => [
      both(formula, atom),
      ...rewrites(formula, (part) => narrowedPart(part, atom, this.relativesOf(atom).not)),
    ]);
    const recounted = partsOf(formula).flatMap((part) =>
      part.kind === "once"
        ? this.counts(part.operand, this.spans).map((series) => series.map((count) => replaced(formula, part, count)))
        : [],
    );
    return [...narrowed.map((one) => [one]), ...recounted];
  }

  private runs(formula: Formula, absences: readonly number[]): Series[] {
    const { not } = this.relativesOf(formula);
    return [this.fineSpans.map((span) => lasting(span, formula)), absences.map((span) => lasting(span, not))];
  }

  private counts(formula: Formula, spans: readonly number[]): Series[] {
    // Where one run outlasts every count, to count it says only that it lasts.
    if (this.truths.runOf(formula) >= Math.max(...this.repeats)) return [];
    return spans.map((span) =>
      this.repeats.filter((times) => times < span).map((times) => repeated(times, span, formula)),
    );
  }

  private inOrder(first: Formula, last: Formula): Series {
    return joined(last, this.relativesOf(first).before);
  }

  private unanswered(request: Formula, answer: Formula, deadlines: readonly number[]): Series {
    const { not } = this.relativesOf(answer);
    return deadlines.map((frames) => unbroken(frames, frames, not, request));
  }

  private relativesOf(formula: Formula): Relatives {
    const relatives = this.relatives.get(formula) ?? {
      not: this.truths.keep(denied(this.truths.keep(formula))),
      before: this.bySpan((span) => within(1, span, formula)).reverse(),
      absent: this.bySpan((span) => denied(within(0, span, formula))),
    };
    this.relatives.set(formula, relatives);
    return relatives;
  }

  private bySpan(make: (span: number) => Formula): Formula[] {
    return this.spans.map((span) => this.truths.keep(make(span)));
  }
}

function joined(formula: Formula, contexts: Series): Series {
  return contexts.map((context) => both(formula, context));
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
