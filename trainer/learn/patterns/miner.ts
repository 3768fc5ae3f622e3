/**
 * The proposer of patterns: alarms for the failures that follow events rather than gradual wear. Formulas are sought
 * in a small sample of the lives that are still unexplained, and then tuned to the loop's cost on all lives.
 */
import { counted } from "../../../core/wording.ts";
import type { Fleet, Life } from "../../data/fleet.ts";
import { printFormula } from "../../logic/syntax/print.ts";
import type { Formula } from "../../logic/syntax/syntax.ts";
import { type Alarms, gradeAt, type Leads, someLives } from "../selection/alarms.ts";
import type { Cost } from "../selection/cost.ts";
import type { Candidate, Proposer } from "../selection/proposer.ts";
import { waitsOf } from "../selection/timing.ts";
import { settingsOf } from "../settings/settings.ts";
import { Columns, coarsened, columnsOf } from "./columns.ts";
import { contrast } from "./evidence.ts";
import { Lanes } from "./lanes.ts";
import { channelsOf } from "./rules.ts";
import { Search } from "./search.ts";
import { both, fewOfEachShape, lasting, lengthOf, rescaled, rewrites, sizeOf } from "./shapes.ts";
import { Truths } from "./truths.ts";
import { byScore, centre, reworded, type Score, tune } from "./tuning.ts";
import { termsOf, timeScales, type Vocabulary } from "./vocabulary.ts";

export function patternProposer(fleet: Fleet, cost: Cost): Proposer {
  let miner: Miner | undefined;
  return ({ leads, room }) => {
    // More rules can only make a first alarm earlier.
    const open = fleet.lives.filter((life, at) =>
      ["quiet", "late", "missed"].includes(gradeAt(life, leads[at], cost.goal)),
    );
    const failures = open.filter(({ ending }) => ending === "failed").length;
    // The countdown takes a formula too.
    if (failures < cost.settings.leastFailures || room.formulas < 2) return [];
    miner ??= new Miner(fleet, cost);
    return miner.propose(open, failures, leads);
  };
}

class Miner {
  private readonly columns: Columns;
  private readonly vocabulary: Vocabulary;
  private readonly truths: Truths;
  /** The frames in one step of the search. */
  private readonly step: number;
  /** The part of each life that is searched. */
  private readonly ends: ReadonlyMap<Life, Life>;
  private readonly known = new Map<string, ReturnType<Miner["replay"]>>();
  /** Kept from round to round, because a search is dear. */
  private found: Formula[] = [];
  private pairs?: ReturnType<Miner["replay"]>[];
  private search?: Search;
  private searchedAmong = Infinity;

  constructor(
    private readonly fleet: Fleet,
    private readonly cost: Cost,
  ) {
    const { goal } = cost;
    const settings = settingsOf(goal, "patterns");
    const { spans, reach } = timeScales(fleet.lives, goal.lead, settings);
    const riseSpans = [spans[spans.length >> 1], spans[spans.length - 1]];
    const longest = 2 * settings.reach * Math.max(goal.lead, settings.longestLead / 2);
    this.step = Math.ceil(Math.min(goal.lead, reach) / settings.longestLead);
    this.ends = new Map(fleet.lives.map((life) => [life, endOf(life, longest, goal.horizon)]));
    this.columns = new Columns(fleet.signals, columnsOf(fleet, goal, riseSpans));
    this.truths = new Truths(new Lanes(fleet.lives), this.columns);
    const terms = termsOf(this.columns, this.sampleOf(fleet.lives, settings), settings);
    this.vocabulary = { terms, signals: fleet.signals.length, spans, reach, settings };
  }

  /** The best formula within the budget, and a better one that the budget forbids. */
  propose(open: readonly Life[], failures: number, before: Leads): Candidate[] {
    const { settings } = this.vocabulary;
    const isFresh = failures < settings.stale * this.searchedAmong;
    if (isFresh) {
      this.searchedAmong = failures;
      this.search = this.searchAmong(open);
      this.admit(this.search.fromAtoms());
    }
    const spare = this.cost.spareBeside(before);
    let best = this.bestBeside(before, spare);
    const explained = best ? this.cost.changeBy(this.measure(best).alarms, before).gain : 0;
    // Where the rules so far are loose, so are the causes, and no wider search will find an exact one.
    const isExact = this.cost.onTimeOf(before) >= settings.stale * (this.cost.failures - failures);
    if (isFresh && isExact && explained < failures / settings.beam && this.search) {
      this.admit(this.search.fromPairs());
      best = this.bestBeside(before, spare);
    }
    const free = this.scoreBeside(before, Infinity);
    const forbidden = best ? undefined : ranked(this.found, free).find((formula) => this.isReal(formula));
    return [best ?? forbidden ?? []].flat().map((formula) => this.candidateOf(formula));
  }

  private sampleOf(lives: readonly Life[], { searchedFrames, searchedLives } = this.vocabulary.settings): Life[] {
    const ends = lives.map((life) => this.ends.get(life) as Life).filter(({ frameCount }) => frameCount > 0);
    return someLives(ends, this.cost.goal, searchedFrames * this.step, searchedLives);
  }

  private searchAmong(lives: readonly Life[]): Search {
    const { step, columns, vocabulary } = this;
    const { lead } = this.cost.goal;
    const sample = this.sampleOf(lives);
    if (step === 1) return new Search(new Truths(new Lanes(sample), columns), vocabulary, lead);
    const of = (name: string) => {
      const [usual, isCategory] = [vocabulary.terms.get(name)?.usual ?? 0, columns.get(name).kind === "category"];
      return columns.of(name, sample).map((track) => coarsened(track, step, usual, isCategory));
    };
    const lanes = new Lanes(sample.map((life) => ({ ...life, frameCount: Math.ceil(life.frameCount / step) })));
    const coarse = { ...vocabulary, ...timeScales(this.fleet.lives, lead, vocabulary.settings, step) };
    return new Search(new Truths(lanes, { of, get: (name) => columns.get(name) }), coarse, lead / step);
  }

  private admit(found: readonly Formula[]): void {
    const { step, vocabulary } = this;
    const best = fewOfEachShape(found, 1);
    const scaled =
      step === 1
        ? best
        : best
            .slice(0, vocabulary.settings.likelyPairs)
            .map((one) => rescaled(one, step, (part) => this.framesInStep(part)));
    this.found = fewOfEachShape([...scaled, ...this.found], 1);
  }

  private bestBeside(before: Leads, spare: number): Formula | undefined {
    const { vocabulary } = this;
    const { beam, leastStep } = vocabulary.settings;
    const score = this.scoreBeside(before, spare);
    // One that overspends may be a step away from one that does not, so half are picked with no regard to the budget.
    const finalists = [score, this.scoreBeside(before, Infinity)].flatMap((by) =>
      ranked(this.found, by).slice(0, beam),
    );
    const tuned = [...new Set(finalists)].map((formula) => tune(formula, score, vocabulary, leastStep));
    this.pairs ??= this.plainPairs(before);
    const pairs = this.pairs.map((pair) => ({ formula: pair.formula, score: this.meritOf(pair, before, spare) }));
    const [best] = [...tuned.filter(({ formula, score }) => score > 0 && this.isReal(formula)), ...pairs].sort(byScore);
    return best?.score > 0 ? centre(best.formula, score, vocabulary, 0) : undefined;
  }

  /** Atoms, alone and in pairs. The search passes over those that flag few failures, though hardly any survivor. */
  private plainPairs(before: Leads) {
    const { cost, truths, columns, vocabulary } = this;
    const { partners, work } = vocabulary.settings;
    if (cost.allowed === 0) return [];
    const atoms = truths
      .distinct([...vocabulary.terms.values()].flatMap((terms) => terms.atoms))
      .map((formula) => ({ formula, ...cost.changeBy(truths.lanes.alarmsOf(truths.of(formula)), before) }))
      .map(({ formula, gain, falseAlarms }) => ({ formula, score: gain / (falseAlarms + cost.allowed) }))
      .sort(byScore)
      .slice(0, Math.min(2 * partners, Math.sqrt((2 * work) / truths.lanes.words)))
      .map(({ formula }) => ({ atom: formula, signal: columns.get(formula.name).signal }));
    const pairs = atoms.flatMap(({ atom, signal }, at) => [
      atom,
      ...atoms.slice(at + 1).flatMap((other) => (other.signal === signal ? [] : both(atom, other.atom))),
    ]);
    return pairs.flatMap((formula) => {
      const alarms = truths.lanes.alarmsOf(truths.of(formula));
      const fits = cost.changeBy(alarms, before).falseAlarms <= cost.allowed;
      return fits && this.contrastOf(formula, alarms) > 0 ? this.replay(formula, alarms) : [];
    });
  }

  /**
   * Whether a formula says more about the failures than chance would, and more than it does without one of its parts.
   * A chance condition can always be found that spares a few survivors, and so slips under the budget.
   */
  private isReal(formula: Formula): boolean {
    const { leastEvidence } = this.vocabulary.settings;
    const scoreOf = (one: Formula) =>
      Math.max(this.evidenceOf(one) - leastEvidence, this.contrastOf(one, this.measure(one).alarms));
    const score = scoreOf(formula);
    return score > 0 && rewrites(formula, reworded).every((plainer) => scoreOf(plainer) < score + leastEvidence / 2);
  }

  private evidenceOf(formula: Formula): number {
    return (this.search as Search).score(rescaled(formula, 1 / this.step, (part) => 1 / this.framesInStep(part)));
  }

  /** How long a formula usually holds on end, up to a step. */
  private framesInStep(formula: Formula): number {
    if (this.step === 1) return 1;
    const [frames, further] = [formula, lasting(2, formula)].map((one) => this.truths.framesOf(one));
    return Math.min(this.step, Math.round(frames / (frames - further)) || 1);
  }

  /** The evidence, beyond what is needed, that it alarms in failures more often than in survivors. */
  private contrastOf(formula: Formula, { lives }: Alarms): number {
    const { cost, vocabulary } = this;
    const failures = lives.filter((life) => cost.failed[life]).length;
    const nats = contrast(failures, cost.failures, lives.length - failures, cost.survivors);
    return nats - lengthOf(formula, vocabulary) - vocabulary.settings.leastEvidence;
  }

  private scoreBeside(before: Leads, spare: number): Score {
    return (formula) => this.meritOf(this.measure(formula), before, spare);
  }

  /** At its best timing. Overspending is worth less than nothing. */
  private meritOf({ formula, waits }: ReturnType<Miner["replay"]>, before: Leads, spare: number): number {
    const merits = waits.map(({ alarms, handicap }) => {
      const { gain, falseAlarms } = this.cost.changeBy(alarms, before);
      const merit = this.cost.meritOf({ gain: gain - handicap, falseAlarms }, sizeOf(formula));
      return falseAlarms > spare ? Math.min(merit, 0) - (falseAlarms - spare) : merit;
    });
    return Math.max(...merits);
  }

  private measure(formula: Formula) {
    const key = JSON.stringify(formula);
    const known = this.known.get(key) ?? this.replay(formula);
    this.known.set(key, known);
    return known;
  }

  private replay(formula: Formula, alarms = this.truths.lanes.alarmsOf(this.truths.of(formula))) {
    return { formula, alarms, waits: waitsOf(alarms, this.cost) };
  }

  private candidateOf(formula: Formula): Candidate {
    const { alarms } = this.measure(formula);
    const channels = channelsOf(formula, this.columns, this.truths, this.vocabulary);
    const failures = alarms.lives.filter((life) => this.cost.failed[life]).length;
    const warning =
      `The rule ${printFormula(formula)} rests on only ${counted(failures, "failure")}. Its bounds may be off, and it ` +
      "may lack a condition that they never put to the test.";
    const warnings = failures < settingsOf(this.cost.goal, "sample").enoughLives ? [warning] : [];
    const rule = { kind: "alarm", name: "cause", learned: true, part: "patterns", formula } as const;
    return { pool: { signals: this.fleet.signals, channels, bands: [], rules: [rule] }, alarms, warnings };
  }
}

function ranked(formulas: readonly Formula[], score: Score): Formula[] {
  const scored = formulas.map((formula) => ({ formula, score: score(formula) }));
  return scored.sort(byScore).map(({ formula }) => formula);
}

/** At most the last `frames`. A repaired life lacks its last horizon, in which the cause of the repair may lie. */
function endOf(life: Life, frames: number, horizon: number): Life {
  const to = Math.max(0, life.frameCount - (life.ending === "repaired" ? horizon + 1 : 0));
  const [from, width] = [Math.max(0, to - frames), life.frames.length / life.frameCount];
  if (to - from === life.frameCount) return life;
  return { ...life, frames: life.frames.subarray(from * width, to * width), frameCount: to - from };
}
