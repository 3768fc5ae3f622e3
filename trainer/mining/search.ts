/**
 * Finds the past-time formulas that are most tied to failure. A beam search: it starts from the best atoms and the
 * usual patterns of them, tunes those, and joins them in each way to each atom, until nothing gains. A formula's score
 * is its evidence less the length of its description, so that what chance alone would find scores about nothing.
 */

import { type Formula, opposite, partsOf } from "../logic/syntax.ts";
import { Evidence } from "./evidence.ts";
import type { Bits } from "./lanes.ts";
import { Patterns } from "./patterns.ts";
import { both, isAllowed, lengthOf, shapeOf } from "./shapes.ts";
import type { Truths } from "./truths.ts";
import { byScore, centre, type Scored, tune } from "./tuning.ts";
import type { Vocabulary } from "./vocabulary.ts";

const BEAM = 4;
const MAX_DEPTH = 4;
/** The atoms that may narrow a formula, and those that may be joined to it in any way. */
const MAX_ATOMS = 512;
const MAX_PARTNERS = 112;
/** The atoms that are tried in every pattern with each other. */
const FOCUS = 5;
/** The atoms that are paired with others where false alarms are dear. */
const NARROWED = 12;
/** The words that the search through all pairs may read; about half a second's work. */
const PAIR_WORDS = 2e8;
/** In nats. Less is not worth a step. */
const LEAST_GAIN = 0.5;
/** A formula that comes before this share of failures, and at no other time, leaves nothing to look for. */
const ALL = 0.97;

export class Search {
  /** Tuned, best first. */
  private found: Scored[] = [];
  private readonly shapes = new Set<string>();
  private readonly evidence: Evidence;
  private readonly patterns: Patterns;
  /** Most telling first. */
  private readonly atoms: Formula[];
  private readonly partners: Formula[];
  private readonly singles: Scored[][];

  constructor(
    private readonly truths: Truths,
    private readonly vocabulary: Vocabulary,
    lead: number,
  ) {
    this.evidence = new Evidence(truths.lanes, lead);
    this.patterns = new Patterns(truths, vocabulary.time.spans);
    const prints = new Set([truths.lanes.blank(), truths.lanes.alive].map(fingerprint));
    const isNew = (atom: Formula) => prints.size < prints.add(fingerprint(truths.of(truths.keep(atom)))).size;
    const atoms = vocabulary.atoms.filter(isNew);
    const best = (forms: Scored[]) => Math.max(...forms.map(({ score }) => score));
    this.singles = atoms.map((atom) => this.rate([atom, ...this.patterns.overTime(atom)]));
    this.singles.sort((a, b) => best(b) - best(a));
    this.atoms = this.singles.map(([plain]) => plain.formula).slice(0, MAX_ATOMS);
    this.partners = [...new Set([1, 2].flatMap((each) => fewOfEachShape(this.atoms, each)))].slice(0, MAX_PARTNERS);
  }

  /** Evidence less length, in nats. */
  private readonly score = (formula: Formula): number =>
    this.evidence.of(this.truths.of(formula)).nats - lengthOf(formula, this.vocabulary);

  fromAtoms(): Formula[] {
    const timed = this.singles.flatMap((forms) => forms.slice(1));
    const focus = this.eventsOf(this.partners.slice(0, 4 * FOCUS)).slice(0, FOCUS);
    this.climb([...this.refine(this.plain(), BEAM), ...this.refine(timed, 2), ...this.refinePatterns(focus, 1)]);
    return this.found.map(({ formula }) => formula);
  }

  /**
   * The best atoms, alone and two together. Where false alarms are dear, a formula that covers few failures and hardly
   * any survivors can be worth more than those with the most evidence.
   */
  narrow(): Formula[] {
    const ranked = this.plain().map(({ formula }) => formula);
    const atoms = fewOfEachShape(ranked, 1).slice(0, NARROWED);
    const signalOf = (atom: Formula) => ("name" in atom ? this.truths.columns.signalOf(atom.name) : "");
    const others = (atom: Formula) =>
      ranked.slice(0, 4 * NARROWED).filter((other) => signalOf(other) !== signalOf(atom));
    return [...atoms, ...atoms.flatMap((atom) => others(atom).map((other) => both(atom, other)))];
  }

  /** Where a cause's events say nothing one by one, no atom stands out to start from. */
  fromPairs(): Formula[] {
    const { partners, truths, vocabulary } = this;
    const wordsEach = partners.length * 2 * vocabulary.time.spans.length * truths.lanes.words;
    const pairs = partners.slice(0, Math.ceil(PAIR_WORDS / wordsEach)).flatMap((atom) =>
      this.rate(partners.flatMap((other) => this.patterns.pairs(atom, other)))
        .sort(byScore)
        .slice(0, BEAM),
    );
    this.climb(this.refine(pairs, 2 * BEAM));
    return this.found.map(({ formula }) => formula);
  }

  private plain(): Scored[] {
    return this.singles.map(([atom]) => atom).sort(byScore);
  }

  private climb(seeds: Scored[]): void {
    const findingOf = ({ formula }: Scored) => this.evidence.of(this.truths.of(formula));
    for (let depth = 0, beam = seeds; depth < MAX_DEPTH && beam.length > 0; depth++) {
      const [record] = this.found;
      const { clean, covered } = findingOf(record);
      if (clean && covered >= ALL) break;
      const parents = beam.filter((parent) => !findingOf(parent).clean);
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
    this.refinePatterns(this.eventsOf([this.found[0].formula, ...this.partners.slice(0, 2)]), 2);
    this.found.unshift(...this.rate([centre(this.found[0].formula, this.score, this.vocabulary, 2 * LEAST_GAIN)]));
  }

  /** The atoms of some formulas, each put as the rarer of itself and its opposite. */
  private eventsOf(formulas: readonly Formula[]): Formula[] {
    const events = formulas.flatMap(partsOf).flatMap((part) => {
      if (!("name" in part)) return [];
      const atom = this.vocabulary.counted.get(part.name) ?? part;
      return this.truths.isUsual(atom) ? opposite(atom) : atom;
    });
    return fewOfEachShape(events, 1);
  }

  /** The best of each kind of pattern, whether or not it is yet as good as those of other kinds. */
  private refinePatterns(atoms: readonly Formula[], each: number): Scored[] {
    return this.patterns.among(atoms).flatMap((kind) => this.refine(this.rate(kind), each));
  }

  private rate(formulas: readonly Formula[]): Scored[] {
    const allowed = formulas.filter((formula) => isAllowed(formula, this.vocabulary));
    return allowed.map((formula) => ({ formula, score: this.score(formula) }));
  }

  /** Tunes the best few that are of a shape not tuned before, and differ in where they hold. */
  private refine(candidates: Scored[], width: number): Scored[] {
    const chosen = new Map<number, Scored>();
    for (const { formula } of candidates.sort(byScore)) {
      if (chosen.size === width) break;
      if (this.shapes.size === this.shapes.add(shapeOf(formula)).size) continue;
      const print = fingerprint(this.truths.of(formula));
      if (!chosen.has(print)) chosen.set(print, tune(formula, this.score, this.vocabulary, LEAST_GAIN));
    }
    this.found = [...this.found, ...chosen.values()].sort(byScore);
    return [...chosen.values()];
  }
}

export function fewOfEachShape(formulas: readonly Formula[], most: number): Formula[] {
  const counts = new Map<string, number>();
  return formulas.filter((formula) => {
    const shape = shapeOf(formula);
    const before = counts.get(shape) ?? 0;
    counts.set(shape, before + 1);
    return before < most;
  });
}

/** 53 bits, equal for equal truth vectors. */
function fingerprint(bits: Bits): number {
  let low = 0;
  let high = 0;
  for (let at = 0; at < bits.length; at++) {
    low = (Math.imul(low ^ bits[at] ^ (low >>> 15), 0x9e3779b1) + 1) | 0;
    high = (Math.imul(high ^ (high >>> 13), 0x85ebca6b) + bits[at]) | 0;
  }
  return (low >>> 0) * 2 ** 21 + (high >>> 11);
}
