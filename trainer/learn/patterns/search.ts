/**
 * Finds the past-time formulas that are most tied to failure. A beam search: it starts from the best atoms and the
 * usual patterns of them, tunes those, and joins them in each way to each atom, until nothing gains. A formula's score
 * is its evidence less the length of its description, so that what chance alone would find scores about nothing.
 */

import { type Formula, namesIn, partsOf } from "../../logic/syntax/syntax.ts";
import { Evidence } from "./evidence.ts";
import { fingerprint } from "./lanes.ts";
import { fewOfEachShape, isAllowed, isSharp, isThreshold, lengthOf, shapeOf } from "./shapes.ts";
import { Templates } from "./templates.ts";
import type { Truths } from "./truths.ts";
import { byScore, centre, type Scored, tune } from "./tuning.ts";
import type { Settings, Vocabulary } from "./vocabulary.ts";

/** In words of 32 lives: what a formula costs beside reading them. */
const FORMULA_WORK = 600;

export class Search {
  /** Tuned, best first. */
  private found: Scored[] = [];
  /** The best score from which each shape has been tuned. */
  private readonly shapes = new Map<string, number>();
  private readonly evidence: Evidence;
  private readonly templates: Templates;
  private readonly settings: Settings;
  /** Most telling first. */
  readonly atoms: Formula[];
  private readonly partners: Formula[];
  private readonly singles: Scored[][];

  constructor(
    private readonly truths: Truths,
    private readonly vocabulary: Vocabulary,
    lead: number,
  ) {
    const { settings, terms } = vocabulary;
    this.settings = settings;
    this.evidence = new Evidence(truths, lead, settings.reach);
    this.templates = new Templates(truths, vocabulary);
    // Among atoms that say nothing alone, the plainest are likelier than those that chance has favoured.
    const byPromise = (rated: Scored[]) =>
      rated
        .map(({ formula, score }) => ({ formula, score: score > 0 ? score : -lengthOf(formula, vocabulary) }))
        .sort(byScore)
        .map(({ formula }) => formula);
    const all = truths.distinct([...terms.values()].flatMap(({ atoms }) => atoms));
    const atoms = all.length > settings.atoms ? byPromise(this.rate(all)).slice(0, settings.atoms) : all;
    this.singles = atoms.map((atom) =>
      [[atom], ...this.templates.overTime(atom)].flatMap((ladder) => this.rateWhileSeen(ladder)),
    );
    const rated = this.singles.map((forms) => ({
      formula: forms[0].formula,
      score: Math.max(...forms.map(({ score }) => score)),
    }));
    this.atoms = rated.toSorted(byScore).map(({ formula }) => formula);
    const likely = byPromise(rated);
    this.partners = [...new Set([1, 2].flatMap((each) => fewOfEachShape(likely, each)))].slice(0, settings.partners);
  }

  /** Evidence less length, in nats. */
  private readonly score = (formula: Formula): number =>
    this.evidence.of(formula).nats - lengthOf(formula, this.vocabulary);

  natsOf(formula: Formula): number {
    return this.evidence.of(formula).nats;
  }

  /** With `alone`, no atom is joined to another. */
  fromAtoms(alone: boolean): Formula[] {
    const { beam, focus } = this.settings;
    const timed = this.singles.flatMap((forms) => forms.slice(1));
    const events = this.refine(
      this.singles.map(([atom]) => atom),
      beam,
    );
    const seeds = this.refine(timed, beam);
    if (alone || this.found.length === 0) return this.found.map(({ formula }) => formula);
    const likeliest = this.eventsOf([this.found[0].formula, ...this.atoms.slice(0, beam * focus)]);
    seeds.push(...this.refinePatterns(likeliest.slice(0, focus), 1));
    if (!this.isDone()) seeds.push(...this.refinePairs(this.rate(this.templates.around(likeliest[0], this.partners))));
    this.climb(seeds, events);
    return this.found.map(({ formula }) => formula);
  }

  /** Where a cause's events say nothing one by one, no atom stands out to start from. */
  fromPairs(): Formula[] {
    const { partners, templates, vocabulary } = this;
    const { work, likelyPairs } = this.settings;
    const affordable = work / (vocabulary.spans.length * (this.truths.lanes.words + FORMULA_WORK));
    const pairs = partners
      .slice(0, Math.ceil(affordable / (2 * partners.length)))
      .flatMap((atom) => this.rate(templates.pairs(atom, partners)).sort(byScore).slice(0, likelyPairs));
    const isClear = (atom: Formula) => "name" in atom && isSharp(atom, vocabulary.terms.get(atom.name));
    const sharp = this.eventsOf(this.atoms.filter(isClear));
    this.climb([...this.refinePairs(pairs), ...this.refinePatterns(sharp.slice(0, Math.cbrt(affordable)), 1)]);
    return this.found.map(({ formula }) => formula);
  }

  /** Whether the best formula leaves nothing to look for. */
  private isDone(): boolean {
    if (this.found.length === 0) return true;
    const { clean, covered } = this.evidence.of(this.found[0].formula);
    return clean && covered >= this.settings.complete;
  }

  private climb(seeds: Scored[], events: readonly Scored[] = []): void {
    const { beam: width, largestFormula, focus, leastStep } = this.settings;
    let beam = [...events, ...seeds.sort(byScore).slice(0, width - events.length / 2)];
    // Each step adds at least two nodes.
    for (let size = 1; size < largestFormula && !this.isDone(); size += 2) {
      const [record] = this.found;
      const parents = beam.filter(({ formula }) => !this.evidence.of(formula).clean);
      const others = parents.map(({ formula }) => formula);
      const children = parents.flatMap(({ formula, score }) => {
        const grown = this.templates.grown(formula, this.partners, others);
        const narrowed = this.templates.narrowed(formula, this.atoms);
        return this.rate([...grown, ...narrowed]).filter((child) => child.score > score);
      });
      beam = this.refine(children, width);
      if (this.found[0] === record) break;
    }
    if (this.found.length === 0) return;
    // The way up may have led to a roundabout way of saying something plain.
    this.shapes.clear();
    const best = this.found[0].formula;
    const names = namesIn([best]);
    const siblings = this.atoms.filter((atom) => "name" in atom && names.has(atom.name) && !isThreshold(atom));
    this.refinePatterns(this.eventsOf([best, ...siblings.slice(0, focus), ...this.partners.slice(0, 2)]), width);
    this.found.unshift(...this.rate([centre(this.found[0].formula, this.score, this.vocabulary, 2 * leastStep)]));
  }

  /** The atoms of some formulas, each put as the rarer of itself and its opposite. */
  private eventsOf(formulas: readonly Formula[]): Formula[] {
    const events = formulas.flatMap(partsOf).flatMap((part) => {
      if (!("name" in part)) return [];
      return this.truths.rarerOf(this.vocabulary.terms.get(part.name)?.counted ?? part);
    });
    return fewOfEachShape(events, 1);
  }

  /** The best of each kind of pattern, whether or not it is yet as good as those of other kinds. */
  private refinePatterns(atoms: readonly Formula[], each: number): Scored[] {
    return this.templates.among(atoms).flatMap((kind) => this.refine(this.rate(kind), each));
  }

  private rate(formulas: readonly Formula[]): Scored[] {
    const allowed = formulas.filter((formula) => isAllowed(formula, this.vocabulary));
    return allowed.map((formula) => ({ formula, score: this.score(formula) }));
  }

  /** Each formula implies the one before, so once one fires in no failure, neither do the rest. */
  private rateWhileSeen(ladder: readonly Formula[]): Scored[] {
    const rated: Scored[] = [];
    for (const formula of ladder) {
      if (!isAllowed(formula, this.vocabulary)) break;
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
    ).slice(0, this.settings.likelyPairs);
    const triples = this.rate(likely.flatMap((pair) => this.templates.narrowed(pair, this.partners)));
    return [...this.refine(pairs, 2 * this.settings.beam), ...this.refine(triples, 2 * this.settings.beam)];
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
      if (!chosen.has(print)) chosen.set(print, tune(formula, this.score, this.vocabulary, this.settings.leastStep));
    }
    this.found = [...this.found, ...chosen.values()].sort(byScore);
    return [...chosen.values()];
  }
}
