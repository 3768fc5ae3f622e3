/** The formulas that the search tries. They share their parts, so that most cost one pass over the lanes. */
import { type Formula, partsOf } from "../../logic/syntax/syntax.ts";
import { both, denied, lasting, previously, repeated, rewrites, unbroken, within } from "./shapes.ts";
import type { Truths } from "./truths.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** What can be said about a formula. The lists have one entry for each span. */
interface Relatives {
  readonly not: Formula;
  /** It held in the frames before this one. */
  readonly before: readonly Formula[];
  /** It has not held in the last frames. */
  readonly absent: readonly Formula[];
  /** It has held at most of them, as a noisy reading does after a shift. */
  readonly mostly: readonly Formula[];
}

export class Templates {
  private readonly relatives = new Map<Formula, Relatives>();
  private readonly spans: readonly number[];
  private readonly fineSpans: number[] = [];
  private readonly repeats: readonly number[];

  constructor(
    private readonly truths: Truths,
    private readonly vocabulary: Vocabulary,
  ) {
    const { spans, settings } = vocabulary;
    this.spans = spans;
    for (let span = 2; span <= Math.max(...spans); span = Math.ceil(span * settings.fineRatio))
      this.fineSpans.push(span);
    this.repeats = this.fineSpans.filter(
      (times) => times <= Math.max(settings.shortestLead, spans[spans.length - 1] / 2) / 2,
    );
  }

  /** It lasts, it stays away, or it is repeated. In each list, a formula implies the one before. */
  overTime(formula: Formula, spans = this.spans): Formula[][] {
    const not = this.truths.keep(denied(formula));
    return [
      this.fineSpans.map((span) => lasting(span, formula)),
      spans.map((span) => lasting(span, not)),
      ...spans.map((span) =>
        this.repeats.filter((times) => times < span).map((times) => repeated(times, span, formula)),
      ),
    ];
  }

  /** The event comes after another, or another fails to answer it. */
  pairs(event: Formula, others: readonly Formula[]): Formula[] {
    return others.flatMap((other) => [...this.inOrder(other, event), ...this.unanswered(event, other, this.spans)]);
  }

  /** The event is either of the two in a pair, and deadlines lie closer together. */
  around(event: Formula, others: readonly Formula[]): Formula[] {
    return others.flatMap((other) => [
      ...this.inOrder(other, event),
      ...this.inOrder(event, other),
      ...this.unanswered(event, other, this.fineSpans),
      ...this.unanswered(other, event, this.fineSpans),
    ]);
  }

  /** By kind: lasting, repeated, in order, unanswered, and in order with nothing between. */
  among(atoms: readonly Formula[]): Formula[][] {
    const each = (make: (atom: Formula) => Formula[]) => atoms.flatMap(make);
    const not = (atom: Formula) => this.relativesOf(atom).not;
    const timed = each((atom) => this.overTime(atom, this.fineSpans).flat());
    const unbrokenBefore = each((first) =>
      each((breaker) =>
        this.spans.map((span) => this.truths.keep(previously(unbroken(0, span - 1, not(breaker), first)))),
      ),
    );
    return [
      timed.filter(({ kind }) => kind === "historically"),
      timed.filter(({ kind }) => kind === "count"),
      each((first) => each((last) => this.inOrder(first, last))),
      each((request) => each((answer) => this.unanswered(request, answer, this.fineSpans))),
      each((last) => unbrokenBefore.map((earlier) => both(last, earlier))),
    ];
  }

  /** The formula with one more thing said: about an atom, or about one of the `others`, which are good formulas. */
  grown(formula: Formula, atoms: readonly Formula[], others: readonly Formula[]): Formula[] {
    const { before: earlier } = this.relativesOf(formula);
    const grown = this.overTime(formula).flat();
    for (const other of others) grown.push(both(other, formula), ...earlier.map((before) => both(other, before)));
    for (const atom of atoms) {
      const { not, before, absent, mostly } = this.relativesOf(atom);
      for (const context of [atom, not, ...before, ...absent, ...mostly]) grown.push(both(formula, context));
      for (const context of earlier) grown.push(both(atom, context));
    }
    return grown;
  }

  /** The formula with one more condition inside it. These are few, so every atom can be tried. */
  narrowed(formula: Formula, atoms: readonly Formula[]): Formula[] {
    for (const part of partsOf(formula)) this.truths.keep(part);
    return atoms.flatMap((atom) => rewrites(formula, (part) => narrowedPart(part, atom, this.relativesOf(atom).not)));
  }

  private inOrder(first: Formula, last: Formula): Formula[] {
    return this.relativesOf(first).before.map((earlier) => both(last, earlier));
  }

  private unanswered(request: Formula, answer: Formula, deadlines: readonly number[]): Formula[] {
    const { not } = this.relativesOf(answer);
    return deadlines.map((frames) => unbroken(frames, frames, not, request));
  }

  private relativesOf(formula: Formula): Relatives {
    const kept = (make: (span: number) => Formula) => this.spans.map((span) => this.truths.keep(make(span)));
    const relatives = this.relatives.get(formula) ?? {
      not: this.truths.keep(denied(this.truths.keep(formula))),
      before: kept((span) => within(1, span, formula)),
      absent: kept((span) => denied(within(0, span, formula))),
      mostly: kept((span) => repeated(Math.ceil(this.vocabulary.settings.mostly * span), span, formula)),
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
