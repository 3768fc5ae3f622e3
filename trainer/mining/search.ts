/**
 * Finds the past-time formulas that are most tied to failure. A beam search: every atom is tried alone, lasting and
 * repeated; the best are tuned, and then joined in each way to each atom, until nothing gains. A formula's score is its
 * evidence less the length of its description, so that what chance alone would find scores about nothing.
 */
import { type Formula, partsOf } from "../logic/syntax.ts";
import type { Evidence } from "./evidence.ts";
import type { Bits } from "./lanes.ts";
import {
  both,
  isAllowed,
  lasting,
  lengthOf,
  opposite,
  repeated,
  rewrites,
  shapeOf,
  unbroken,
  within,
} from "./shapes.ts";
import type { Truths } from "./truths.ts";
import { type Scored, tune } from "./tuning.ts";
import type { Vocabulary } from "./vocabulary.ts";

const BEAM = 4;
const MAX_DEPTH = 4;
/** The atoms that may be joined to a formula, at most. */
const MAX_PARTNERS = 160;
/** The words that the search through all pairs may read; about a second's work. */
const PAIR_WORDS = 3e8;
const REPEATS = [2, 3, 5, 9];
/** In nats. Less is not worth a step. */
const LEAST_GAIN = 0.5;

/** An atom, with the formulas about it that candidates share. */
interface Partner {
  readonly is: Formula;
  readonly isNot: Formula;
  /** One for each span: it held in the frames before this one; it did not hold in the last frames. */
  readonly before: readonly Formula[];
  readonly absent: readonly Formula[];
}

export class Search {
  private readonly atoms: Partner[];

  constructor(
    private readonly truths: Truths,
    private readonly vocabulary: Vocabulary,
  ) {
    const keep = (formula: Formula) => truths.keep(formula);
    const { spans } = vocabulary.time;
    this.atoms = this.distinct(vocabulary.atoms.map(keep)).map((is) => ({
      is,
      isNot: keep(opposite(is)),
      before: spans.map((span) => keep(within(1, span, is))),
      absent: spans.map((span) => keep(opposite(within(0, span, is)))),
    }));
  }

  /**
   * Tuned formulas, best first. Where a cause's events say nothing one by one, no single atom stands out to start from:
   * `thoroughly` starts from all pairs instead.
   */
  run(evidence: Evidence, thoroughly: boolean): Scored[] {
    const score = (formula: Formula) => evidence.of(this.truths.of(formula)) - lengthOf(formula, this.vocabulary);
    const rate = (formulas: readonly Formula[]) => formulas.map((formula) => ({ formula, score: score(formula) }));
    const singles = this.atoms.map((atom) => ({ atom, forms: rate(this.formsOf(atom.is)).sort(byScore) }));
    singles.sort((a, b) => byScore(a.forms[0], b.forms[0]));
    const partners = this.fewPerSignal(singles.map(({ atom }) => atom));
    const plain = rate(partners.map(({ is }) => is)).sort(byScore);
    const first = thoroughly ? this.pairs(partners, rate) : singles.flatMap(({ forms }) => forms);
    const found: Scored[] = [];
    const seen = new Set<string>();
    const refine = (candidates: Scored[], width: number) =>
      this.best(candidates, width, seen).map(({ formula }) => tune(formula, score, this.vocabulary, LEAST_GAIN));
    let beam = thoroughly ? refine(first, 2 * BEAM) : [...refine(plain, BEAM), ...refine(first, BEAM / 2)];
    for (let depth = 1; beam.length > 0; depth++) {
      found.push(...beam);
      if (depth > MAX_DEPTH) break;
      const record = Math.max(0, ...found.map((known) => known.score));
      const conditions = beam.map(({ formula }) => this.truths.keep(formula));
      const children = beam.flatMap((parent) =>
        rate(this.grow(parent.formula, partners, conditions)).filter((child) => child.score > parent.score),
      );
      beam = refine(children, BEAM);
      if (beam.every((child) => child.score <= record)) {
        found.push(...beam);
        break;
      }
    }
    return [...found, ...this.best(plain, 2 * BEAM, seen)].sort(byScore);
  }

  /** A formula alone, lasting and repeated. */
  private formsOf(formula: Formula): Formula[] {
    const forms = this.vocabulary.time.spans.flatMap((span) => [
      lasting(span, formula),
      ...REPEATS.filter((times) => times < span).map((times) => repeated(times, span, formula)),
    ]);
    return [formula, ...forms];
  }

  /** `conditions` are other good formulas, which may be joined like atoms. */
  private grow(formula: Formula, partners: readonly Partner[], conditions: readonly Formula[]): Formula[] {
    const { spans } = this.vocabulary.time;
    const earlier = spans.map((span) => this.truths.keep(within(1, span, formula)));
    const grown = this.formsOf(formula).slice(1);
    for (const other of conditions) grown.push(both(other, formula), ...earlier.map((before) => both(other, before)));
    for (const part of partsOf(formula)) this.truths.keep(part);
    for (const { is, isNot, before, absent } of partners) {
      for (const context of [is, isNot, ...before, ...absent]) grown.push(both(formula, context));
      for (const context of earlier) grown.push(both(is, context));
      for (const span of spans) grown.push(unbroken(span, span, isNot, formula));
      grown.push(...rewrites(formula, (part) => narrowed(part, is, isNot)));
    }
    return grown.filter((child) => isAllowed(child, this.vocabulary));
  }

  /** The best of: one atom after another, and one that another fails to answer. The likeliest atoms go first. */
  private pairs(partners: readonly Partner[], rate: (formulas: Formula[]) => Scored[]): Scored[] {
    const { spans } = this.vocabulary.time;
    const wordsEach = partners.length * 2 * spans.length * this.truths.lanes.words;
    return partners.slice(0, Math.ceil(PAIR_WORDS / wordsEach)).flatMap(({ is }) => {
      const ago = spans.map((span) => this.truths.keep(within(span, span, is)));
      const pairs = partners.flatMap(({ before, absent }) => [
        ...before.map((context) => both(is, context)),
        ...absent.map((context, span) => both(ago[span], context)),
      ]);
      return rate(pairs).sort(byScore).slice(0, BEAM).map(asSince);
    });
  }

  /** In order, each signal's best thresholds, and only then their others. */
  private fewPerSignal(atoms: readonly Partner[]): Partner[] {
    const counts = new Map<string, number>();
    const kept = atoms.filter(({ is }) => {
      const shape = shapeOf(is);
      counts.set(shape, (counts.get(shape) ?? 0) + 1);
      return (counts.get(shape) ?? 0) <= 4;
    });
    return kept.slice(0, MAX_PARTNERS);
  }

  /** The best few that differ in shape from those `seen`, and from each other in where they hold. */
  private best(candidates: Scored[], width: number, seen: Set<string>): Scored[] {
    const chosen = new Map<number, Scored>();
    for (const candidate of candidates.sort(byScore)) {
      if (chosen.size === width) break;
      const shape = shapeOf(candidate.formula);
      if (seen.has(shape)) continue;
      seen.add(shape);
      const print = fingerprint(this.truths.of(candidate.formula));
      if (!chosen.has(print)) chosen.set(print, candidate);
    }
    return [...chosen.values()];
  }

  /** The first of each set of formulas with equal truth vectors. */
  private distinct(formulas: readonly Formula[]): Formula[] {
    const prints = new Set([fingerprint(this.truths.lanes.blank()), fingerprint(this.truths.lanes.alive)]);
    return formulas.filter((formula) => prints.size < prints.add(fingerprint(this.truths.of(formula))).size);
  }
}

function byScore(a: Scored, b: Scored): number {
  return b.score - a.score;
}

/** A part with one more condition inside it: nothing of the kind in between, or that too at each frame. */
function narrowed(part: Formula, is: Formula, isNot: Formula): Formula[] {
  if (part.kind === "once" && part.bounds) return [unbroken(part.bounds.from, part.bounds.to, isNot, part.operand)];
  if (part.kind === "since") return [{ ...part, left: both(part.left, isNot) }];
  return part.kind === "historically" || part.kind === "count" ? [{ ...part, operand: both(part.operand, is) }] : [];
}

/** `once[n,n] a && !once[0,n] b` is quick to try in bulk; `!b since[n,n] a` says the same in fewer words. */
function asSince({ formula, score }: Scored): Scored {
  const [, ago, request, , , answer] = partsOf(formula);
  if (ago.kind !== "once" || !ago.bounds) return { formula, score };
  return { formula: unbroken(ago.bounds.from, ago.bounds.to, opposite(answer), request), score };
}

function fingerprint(bits: Bits): number {
  let [low, high] = [0, 0];
  for (const word of bits) {
    low = Math.imul(low ^ word ^ (low >>> 15), 0x9e3779b1) + 1;
    high = Math.imul(high ^ (high >>> 13), 0x85ebca6b) + word;
  }
  return (low >>> 0) * 2 ** 21 + (high >>> 11);
}
