/**
 * Finds the past-time formulas that are most tied to failure. A beam search: it starts from the best atoms and the
 * usual patterns of them, tunes those, and joins them in each way to other atoms, until nothing gains. A formula's
 * score is its evidence less the length of its description, so that what chance alone would find scores about nothing.
 */
import { type Formula, namesIn, partsOf } from "../../logic/syntax/syntax.ts";
import { Evidence } from "./evidence.ts";
import { fingerprint } from "./lanes.ts";
import { fewOfEachShape, isAllowed, isContext, isSharp, isThreshold, lengthOf, shapeOf, sizeOf } from "./shapes.ts";
import { type Series, Templates } from "./templates.ts";
import type { Truths } from "./truths.ts";
import { byScore, centre, ranked, type Scored, tune } from "./tuning.ts";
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
  /** Each atom's best score: alone, or over time if it has been `timed`. */
  private readonly promises = new Map<Formula, number>();
  private readonly timed = new Set<Formula>();

  constructor(
    private readonly truths: Truths,
    private readonly vocabulary: Vocabulary,
    lead: number,
  ) {
    const { settings, terms } = vocabulary;
    this.settings = settings;
    this.evidence = new Evidence(truths, lead, settings.reach);
    this.templates = new Templates(truths, vocabulary);
    for (const atom of truths.distinct([...terms.values()].flatMap(({ atoms }) => atoms))) {
      this.promises.set(atom, this.score(atom));
    }
  }

  /** Most promising first. Of those that say nothing, the plainest are likelier than those that chance has favoured. */
  get atoms(): Formula[] {
    const promise = (atom: Formula) => Math.max(0, this.promises.get(atom) ?? 0) || -lengthOf(atom, this.vocabulary);
    return ranked([...this.promises.keys()], promise).slice(0, this.settings.atoms);
  }

  /** The atoms that can be put in a pattern over time. A rise over several frames is one already. */
  private get events(): Formula[] {
    const { terms } = this.vocabulary;
    return this.atoms.filter((atom) => "name" in atom && !terms.get(atom.name)?.counted && !isContext(atom, terms));
  }

  /** Evidence less length, in nats. */
  private readonly score = (formula: Formula): number => this.natsOf(formula) - lengthOf(formula, this.vocabulary);

  natsOf(formula: Formula): number {
    return this.evidence.of(formula).nats;
  }

  /** From one atom of each shape, joined to the others unless `alone`. */
  fromAtoms(alone: boolean): Formula[] {
    const { beam, focus } = this.settings;
    const rated = [...this.promises].flatMap(([formula, score]) =>
      isAllowed(formula, this.vocabulary) ? { formula, score } : [],
    );
    const plain = this.refine(rated, beam);
    const seeds = this.refineOverTime(fewOfEachShape(this.events));
    if (alone || this.found.length === 0) return this.found.map(({ formula }) => formula);
    const partners = fewOfEachShape(this.events, this.settings.partners);
    const likeliest = this.eventsOf([this.found[0].formula, ...partners]).slice(0, focus);
    seeds.push(...this.refinePatterns(likeliest, 1));
    if (!this.isDone() && likeliest.length > 0) {
      seeds.push(...this.refinePairs(this.rate(this.templates.around(likeliest[0], partners)), partners));
    }
    return this.climb(seeds, plain, partners);
  }

  /** Where a cause's events say nothing one by one, no atom stands out to start from. */
  fromPairs(): Formula[] {
    const { templates, vocabulary, settings } = this;
    const seeds = this.refineOverTime(this.events);
    const { events } = this;
    const partners = [...new Set([1, 2].flatMap((each) => fewOfEachShape(events, Infinity, each)))].slice(
      0,
      settings.partners,
    );
    const affordable = settings.work / (vocabulary.spans.length * (this.truths.lanes.words + FORMULA_WORK));
    const pairs = partners.slice(0, Math.ceil(affordable / (2 * partners.length))).flatMap((atom) =>
      this.rate(templates.pairs(atom, partners))
        .sort(byScore)
        .slice(0, 2 * settings.beam),
    );
    seeds.push(...this.refinePairs(pairs, partners));
    const sharp = events.filter((atom) => "name" in atom && isSharp(atom, vocabulary.terms.get(atom.name)));
    seeds.push(...this.refinePatterns(this.eventsOf(sharp).slice(0, Math.cbrt(affordable)), 1));
    return this.climb(seeds, [], partners);
  }

  /** Whether the best formula leaves nothing to look for. */
  private isDone(): boolean {
    if (this.found.length === 0) return true;
    const { clean, covered } = this.evidence.of(this.found[0].formula);
    return clean && covered >= this.settings.complete;
  }

  /** Returns all that has been found. */
  private climb(seeds: Scored[], plain: readonly Scored[], partners: readonly Formula[]): Formula[] {
    const { beam: width, largestFormula, focus, leastStep } = this.settings;
    const { atoms } = this;
    let beam = [...plain, ...seeds.sort(byScore).slice(0, width - plain.length / 2)];
    // Each step adds at least two nodes.
    for (let size = 1; size < largestFormula && !this.isDone(); size += 2) {
      const [record] = this.found;
      const parents = beam.filter(({ formula }) => !this.evidence.of(formula).clean);
      const others = parents.map(({ formula }) => formula);
      const children = parents.flatMap(({ formula, score }) => {
        const grown = this.templates.grown(formula, partners, others);
        const narrowed = this.templates.narrowed(formula, atoms);
        return this.rate([...grown, ...narrowed]).filter((child) => child.score > score);
      });
      beam = this.refine(children, width);
      if (this.found[0] === record) break;
    }
    if (this.found.length === 0) return [];
    const best = this.found[0].formula;
    if (sizeOf(best) > 2) {
      // The way up may have led to a roundabout way of saying something plain.
      this.shapes.clear();
      const names = namesIn([best]);
      const siblings = atoms.filter((atom) => "name" in atom && names.has(atom.name) && !isThreshold(atom));
      this.refinePatterns(this.eventsOf([best, ...siblings.slice(0, focus), ...partners.slice(0, 2)]), 2);
    }
    const centred = centre(this.found[0].formula, this.score, this.vocabulary, 2 * leastStep);
    this.found.unshift({ formula: centred, score: this.score(centred) });
    return this.found.map(({ formula }) => formula);
  }

  /** The events in some formulas, each put as the rarer of itself and its opposite. */
  private eventsOf(formulas: readonly Formula[]): Formula[] {
    const { terms } = this.vocabulary;
    const events = formulas.flatMap(partsOf).flatMap((part) => {
      if (!("name" in part) || isContext(part, terms)) return [];
      return this.truths.rarerOf(terms.get(part.name)?.counted ?? part);
    });
    return fewOfEachShape(events);
  }

  private refineOverTime(events: readonly Formula[]): Scored[] {
    const rated = events.flatMap((event) => {
      if (this.timed.has(event)) return [];
      const forms = this.rate(this.templates.overTime(event));
      this.timed.add(event);
      this.promises.set(event, Math.max(this.promises.get(event) as number, ...forms.map(({ score }) => score)));
      return forms;
    });
    return this.refine(rated, this.settings.beam);
  }

  /** The best of each kind of pattern, whether or not it is yet as good as those of other kinds. */
  private refinePatterns(atoms: readonly Formula[], each: number): Scored[] {
    return this.templates.among(atoms).flatMap((kind) => this.refine(this.rate(kind), each));
  }

  /** A pair may be worth less than its length until a third atom is put between the two. */
  private refinePairs(pairs: Scored[], partners: readonly Formula[]): Scored[] {
    const width = 2 * this.settings.beam;
    const formulas = pairs.sort(byScore).map(({ formula }) => formula);
    const likely = fewOfEachShape(formulas, width);
    const triples = this.rate(likely.flatMap((pair) => this.templates.narrowed(pair, partners)));
    return [pairs, triples].flatMap((kind) => this.refine(kind, width));
  }

  /** Only those that fire before enough failures to rival the best yet, were they never to fire in vain. */
  private rate(all: readonly Series[]): Scored[] {
    const wanted = this.settings.rival * Math.max(this.found[0]?.score ?? 0, 0);
    const rated: Scored[] = [];
    for (const series of all) {
      let ceiling = this.evidence.ceiling;
      for (const formula of series) {
        const length = lengthOf(formula, this.vocabulary);
        if (ceiling - length <= wanted) break;
        if (!isAllowed(formula, this.vocabulary)) continue;
        const finding = this.evidence.of(formula, wanted + length);
        ceiling = finding.ceiling;
        if (ceiling - length > wanted) rated.push({ formula, score: finding.nats - length });
      }
    }
    return rated;
  }

  /** Tunes the best few that differ in where they hold, and are each the best start yet for their shape. */
  private refine(candidates: Scored[], width: number): Scored[] {
    const chosen = new Map<number, Scored>();
    for (const { formula, score } of candidates.sort(byScore)) {
      if (chosen.size >= width) break;
      const shape = shapeOf(formula);
      if (score <= (this.shapes.get(shape) ?? -Infinity)) continue;
      this.shapes.set(shape, score);
      const print = fingerprint(this.truths.of(formula).bits);
      if (!chosen.has(print)) chosen.set(print, tune(formula, this.score, this.vocabulary, this.settings.leastStep));
    }
    this.found = [...this.found, ...chosen.values()].sort(byScore);
    return [...chosen.values()];
  }
}
