/**
 * Finds the past-time formulas that are most tied to failure. A beam search: it starts from the best atoms and the
 * usual patterns of them, tunes those, and joins them in each way to each atom, until nothing gains. A formula's score
 * is its evidence less the length of its description, so that what chance alone would find scores about nothing.
 */

import { type Formula, namesIn, partsOf } from "../../logic/syntax/syntax.ts";
import { Evidence } from "./evidence.ts";
import { fingerprint } from "./lanes.ts";
import { Patterns } from "./patterns.ts";
import { fewOfEachShape, isAllowed, isSharp, isThreshold, lengthOf, shapeOf } from "./shapes.ts";
import type { Truths } from "./truths.ts";
import { byScore, centre, type Scored, tune } from "./tuning.ts";
import type { Vocabulary } from "./vocabulary.ts";

const BEAM = 4;
const MAX_DEPTH = 4;
/** The atoms that may narrow a formula, and those that may be joined to it in any way. */
const MAX_ATOMS = 512;
const MAX_PARTNERS = 80;
/** The atoms that are tried in every pattern with each other. */
const FOCUS = 5;
/** The pairs that are tried with a third atom between them. */
const LIKELY_PAIRS = 24;
/** The work of the search through all pairs, and of that through all triples; and what a formula costs. In words. */
const WIDE_WORK = 8e7;
const FORMULA_WORK = 600;
/** Past this many words, no new pattern is tried. Only lives and leads of many thousand frames come near it. */
const MOST_WORK = 2e8;
/** In nats. Less is not worth a step. */
const LEAST_GAIN = 0.5;
/** A formula that comes before this share of failures, and at no other time, leaves nothing to look for. */
const ALL = 0.97;

export class Search {
  /** Tuned, best first. */
  private found: Scored[] = [];
  /** The best score from which each shape has been tuned. */
  private readonly shapes = new Map<string, number>();
  private readonly evidence: Evidence;
  private readonly patterns: Patterns;
  /** Most telling first. */
  private readonly atoms: Formula[];
  private readonly partners: Formula[];
  private readonly singles: Scored[][];
  private workLeft = MOST_WORK;

  constructor(
    private readonly truths: Truths,
    private readonly vocabulary: Vocabulary,
    lead: number,
  ) {
    this.evidence = new Evidence(truths, lead);
    this.patterns = new Patterns(truths, vocabulary.time.spans);
    const atoms = truths.distinct(vocabulary.atoms);
    this.singles = atoms.map((atom) =>
      [[atom], ...this.patterns.overTime(atom)].flatMap((ladder) => this.rateWhileSeen(ladder)),
    );
    const rated = this.singles.map((forms) => ({
      formula: forms[0].formula,
      score: Math.max(...forms.map(({ score }) => score)),
    }));
    this.atoms = rated
      .toSorted(byScore)
      .map(({ formula }) => formula)
      .slice(0, MAX_ATOMS);
    // Among atoms that say nothing alone, the plainest are likelier than those that chance has favoured.
    const likely = rated
      .map(({ formula, score }) => ({ formula, score: score > 0 ? score : -lengthOf(formula, vocabulary) }))
      .sort(byScore)
      .map(({ formula }) => formula);
    this.partners = [...new Set([1, 2].flatMap((each) => fewOfEachShape(likely, each)))].slice(0, MAX_PARTNERS);
  }

  /** Evidence less length, in nats. */
  private readonly score = (formula: Formula): number => {
    this.workLeft -= this.truths.lanes.words;
    return this.evidence.of(formula).nats - lengthOf(formula, this.vocabulary);
  };

  fromAtoms(): Formula[] {
    const timed = this.singles.flatMap((forms) => forms.slice(1));
    const events = this.refine(this.plain(), BEAM);
    const seeds = this.refine(timed, BEAM);
    if (this.found.length === 0) return [];
    const focus = this.eventsOf([this.found[0].formula, ...this.atoms.slice(0, 4 * FOCUS)]);
    seeds.push(...this.refinePatterns(focus.slice(0, FOCUS), 1));
    if (!this.isDone()) seeds.push(...this.refinePairs(this.rate(this.patterns.around(focus[0], this.partners))));
    this.climb(seeds, events);
    return this.found.map(({ formula }) => formula);
  }

  /** Where a cause's events say nothing one by one, no atom stands out to start from. */
  fromPairs(): Formula[] {
    const { partners, truths, vocabulary } = this;
    const affordable = WIDE_WORK / (vocabulary.time.spans.length * (truths.lanes.words + FORMULA_WORK));
    const pairs = partners
      .slice(0, Math.ceil(affordable / (2 * partners.length)))
      .flatMap((atom) => this.rate(this.patterns.pairs(atom, partners)).sort(byScore).slice(0, LIKELY_PAIRS));
    const sharp = this.eventsOf(this.atoms.filter((atom) => isSharp(atom, vocabulary)));
    this.climb([...this.refinePairs(pairs), ...this.refinePatterns(sharp.slice(0, Math.cbrt(affordable)), 1)]);
    return this.found.map(({ formula }) => formula);
  }

  private plain(): Scored[] {
    return this.singles.map(([atom]) => atom).sort(byScore);
  }

  /** Whether the best formula leaves nothing to look for. */
  private isDone(): boolean {
    if (this.found.length === 0) return true;
    const { clean, covered } = this.evidence.of(this.found[0].formula);
    return clean && covered >= ALL;
  }

  private climb(seeds: Scored[], events: readonly Scored[] = []): void {
    for (
      let depth = 0, beam = [...events, ...seeds.sort(byScore).slice(0, BEAM - events.length / 2)];
      depth < MAX_DEPTH && !this.isDone();
      depth++
    ) {
      const [record] = this.found;
      const parents = beam.filter(({ formula }) => !this.evidence.of(formula).clean);
      const others = parents.map(({ formula }) => formula);
      const children = parents.flatMap(({ formula, score }) => {
        const grown = this.patterns.grown(formula, this.partners, others);
        return this.rate([...grown, ...this.patterns.narrowed(formula, this.atoms)]).filter(
          (child) => child.score > score,
        );
      });
      beam = this.refine(children, BEAM);
      if (this.found[0] === record) break;
    }
    if (this.found.length === 0) return;
    // The way up may have led to a roundabout way of saying something plain.
    this.shapes.clear();
    const best = this.found[0].formula;
    const names = namesIn([best]);
    const siblings = this.atoms.filter((atom) => "name" in atom && names.has(atom.name) && !isThreshold(atom));
    this.refinePatterns(this.eventsOf([best, ...siblings.slice(0, FOCUS), ...this.partners.slice(0, 2)]), BEAM);
    this.found.unshift(...this.rate([centre(this.found[0].formula, this.score, this.vocabulary, 2 * LEAST_GAIN)]));
  }

  /** The atoms of some formulas, each put as the rarer of itself and its opposite. */
  private eventsOf(formulas: readonly Formula[]): Formula[] {
    const events = formulas.flatMap(partsOf).flatMap((part) => {
      if (!("name" in part)) return [];
      return this.truths.rarerOf(this.vocabulary.counted.get(part.name) ?? part);
    });
    return fewOfEachShape(events, 1);
  }

  /** The best of each kind of pattern, whether or not it is yet as good as those of other kinds. */
  private refinePatterns(atoms: readonly Formula[], each: number): Scored[] {
    return this.patterns.among(atoms).flatMap((kind) => this.refine(this.rate(kind), each));
  }

  private rate(formulas: readonly Formula[]): Scored[] {
    const allowed = formulas.filter((formula) => isAllowed(formula, this.vocabulary));
    return allowed.flatMap((formula) => (this.workLeft > 0 ? { formula, score: this.score(formula) } : []));
  }

  /** Each formula implies the one before, so once one fires in no failure, neither do the rest. */
  private rateWhileSeen(ladder: readonly Formula[]): Scored[] {
    const rated: Scored[] = [];
    for (const formula of ladder) {
      const { nats, covered } = this.evidence.of(formula);
      rated.push({ formula, score: nats - lengthOf(formula, this.vocabulary) });
      if (covered === 0) break;
    }
    return rated;
  }

  /** A pair may be worth less than its length until a third atom is put between the two. */
  private refinePairs(pairs: Scored[]): Scored[] {
    const likely = fewOfEachShape(
      pairs.sort(byScore).map(({ formula }) => formula),
      1,
    ).slice(0, LIKELY_PAIRS);
    const triples = this.rate(likely.flatMap((pair) => this.patterns.narrowed(pair, this.partners)));
    return [...this.refine(pairs, 2 * BEAM), ...this.refine(triples, 2 * BEAM)];
  }

  /** Tunes the best few that differ in where they hold, and are each the best start yet for their shape. */
  private refine(candidates: Scored[], width: number): Scored[] {
    const chosen = new Map<number, Scored>();
    for (const { formula, score } of candidates.sort(byScore)) {
      if (chosen.size === width) break;
      const shape = shapeOf(formula);
      if (score <= (this.shapes.get(shape) ?? -Infinity)) continue;
      this.shapes.set(shape, score);
      const print = fingerprint(this.truths.of(formula));
      if (!chosen.has(print)) chosen.set(print, tune(formula, this.score, this.vocabulary, LEAST_GAIN));
    }
    this.found = [...this.found, ...chosen.values()].sort(byScore);
    return [...chosen.values()];
  }
}
