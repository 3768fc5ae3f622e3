/**
 * The proposer of patterns: alarms for the failures that follow events rather than gradual wear. Formulas are sought
 * in a small sample of the lives that are still unexplained, and then tuned to the loop's cost on all lives.
 */
import { counted, quoted } from "../../../core/wording.ts";
import type { Fleet, Life } from "../../data/fleet.ts";
import { printFormula } from "../../logic/syntax/print.ts";
import { type Formula, namesIn } from "../../logic/syntax/syntax.ts";
import { gradeAt, type Leads, someLives } from "../selection/alarms.ts";
import type { Cost } from "../selection/cost.ts";
import type { Candidate, Proposer } from "../selection/proposer.ts";
import { settingsOf } from "../settings/settings.ts";
import { coarseSearch, inFrames, inSteps } from "./coarse.ts";
import { Columns, columnsOf } from "./columns.ts";
import { Lanes } from "./lanes.ts";
import { Merits } from "./merits.ts";
import { Narrowing } from "./narrowing.ts";
import { alarmOn } from "./rules.ts";
import { withSlack } from "./schedule.ts";
import { withoutHolds } from "./screening.ts";
import { Search } from "./search.ts";
import { fewOfEachShape, isSharp, netOf, rewrites, warmUpOf } from "./shapes.ts";
import { Truths } from "./truths.ts";
import { centre, ranked, reworded, type Scored, tune } from "./tuning.ts";
import { type Settings, termsOf, timeScales, type Vocabulary } from "./vocabulary.ts";

export function patternProposer(fleet: Fleet, cost: Cost): Proposer {
  let miner: Miner | undefined;
  return ({ leads, room, isMined = false }) => {
    // More rules can only make a first alarm earlier.
    const open = fleet.lives.filter(
      (life, at) => leads[at] < 0 || ["late", "missed"].includes(gradeAt(life, leads[at], cost.goal)),
    );
    const failures = open.filter(({ ending }) => ending === "failed").length;
    // The countdown takes a formula too.
    if (failures < cost.settings.leastFailures || room.formulas < 2) return [];
    // A few stragglers among many failures are no cause of their own.
    const areStragglers = failures < (1 - settingsOf(cost.goal, "patterns").complete) * cost.failures;
    if (areStragglers && areFew(failures, cost)) return [];
    miner ??= new Miner(withoutHolds(fleet, cost.goal), cost);
    return miner.propose(open, failures, leads, isMined);
  };
}

class Miner {
  private readonly settings: Settings;
  private readonly columns: Columns;
  private readonly vocabulary: Vocabulary;
  private readonly truths: Truths;
  private readonly merits: Merits;
  private readonly narrowing: Narrowing;
  /** The frames in one step of the search. */
  private readonly step: number;
  /** The part of each life that is searched. */
  private readonly endOf: (life: Life) => Life;
  /** These are kept from round to round, because a search is dear. */
  private found: Formula[] = [];
  private search!: Search;
  private searchedAmong = Infinity;

  constructor(
    private readonly fleet: Fleet,
    private readonly cost: Cost,
  ) {
    const { goal } = cost;
    const settings = settingsOf(goal, "patterns");
    const { spans, reach } = timeScales(fleet.lives, goal.lead, settings);
    const searched = 2 * settings.reach * Math.max(goal.lead, settings.shortestLead);
    this.settings = settings;
    this.step = Math.ceil(goal.lead / settings.longestLead);
    const ends = new Map(fleet.lives.map((life) => [life, endOf(life, searched, goal.horizon)]));
    this.endOf = (life) => ends.get(life) ?? endOf(life, searched, goal.horizon);
    this.columns = new Columns(
      fleet.signals,
      columnsOf(fleet, goal, [spans[spans.length >> 1], spans[spans.length - 1]]),
    );
    this.truths = new Truths(new Lanes(fleet.lives), this.columns);
    this.merits = new Merits(this.truths, cost);
    const sample = this.sampleOf(fleet.lives);
    // Narrowing, which a budget of false alarms calls for, reads every column.
    this.columns.trace(cost.allowed > 0 ? [...sample, ...fleet.lives] : sample);
    const terms = termsOf(this.columns, sample, settings);
    this.vocabulary = { terms, signals: fleet.signals.length, spans, reach, settings };
    this.narrowing = new Narrowing(this.truths, this.merits, cost, this.vocabulary);
  }

  /** The best formula within the budget, or else the best that it forbids, so that the user can be told. */
  propose(open: readonly Life[], failures: number, before: Leads, isMined: boolean): Candidate[] {
    if (failures < this.settings.stale * this.searchedAmong) this.searchAgain(open, failures, before, isMined);
    const best =
      this.bestBeside(before) ??
      ranked(this.found, this.merits.scoreBeside(before, Infinity)).find((formula) => this.isReal(formula));
    return best ? [this.candidateOf(best, before)] : [];
  }

  private searchAgain(open: readonly Life[], failures: number, before: Leads, isMined: boolean): void {
    const { cost } = this;
    this.searchedAmong = failures;
    this.search = this.searchAmong(this.sampleOf([...open, ...this.witnesses(before)]), areFew(failures, cost));
    // Loose rules suggest loose causes, which a deep search does not help, unless they are patterns that never err.
    const areTimely = cost.onTimeOf(before) >= this.settings.stale * (cost.failures - failures);
    const areExact = isMined && cost.falseAlarmsOf(before) === 0;
    this.admit(this.search.fromAtoms(isMined && !areTimely && !areExact));
    // Exact patterns explain the failures that they are late for.
    const missed = before.filter((lead, life) => lead <= 0 && cost.failed[life]).length;
    if ((areTimely || areExact) && this.mayHideCause(areTimely ? failures : missed, before)) {
      this.admit(this.search.fromPairs());
    }
  }

  /**
   * Where few units survive, the failures that are explained stand in for them, as if repaired in time. Without that,
   * a rare second cause would have only its own few lives to show how seldom it comes by chance.
   */
  private witnesses(before: Leads): Life[] {
    const { lives, goal, survivors, settings } = this.cost;
    if (survivors >= settings.witnesses) return [];
    const explained = lives.filter((life, at) => gradeAt(life, before[at], goal) === "on time");
    return explained.map((life) => ({ ...life, ending: "repaired" }));
  }

  private sampleOf(lives: readonly Life[]): Life[] {
    const ends = lives.map(this.endOf).filter(({ frameCount }) => frameCount > 0);
    return someLives(ends, this.cost.goal, this.settings.searchedFrames * this.step, this.settings.searchedLives);
  }

  private searchAmong(lives: readonly Life[], isScarce: boolean): Search {
    const { step, columns } = this;
    const { goal } = this.cost;
    const vocabulary = isScarce ? onlySharp(this.vocabulary) : this.vocabulary;
    if (step > 1) return coarseSearch(lives, columns, vocabulary, goal.lead, step);
    return new Search(new Truths(new Lanes(lives), columns), vocabulary, goal.lead);
  }

  private admit(found: readonly Formula[]): void {
    const best = fewOfEachShape(found, this.step > 1 ? 2 * this.settings.beam : Infinity);
    this.found = fewOfEachShape([...best.map((formula) => inFrames(formula, this.step, this.truths)), ...this.found]);
  }

  /** Whether many failures are left that may follow an exact cause, which no formula so far comes near. */
  private mayHideCause(failures: number, before: Leads): boolean {
    const { cost, merits } = this;
    const { much } = this.settings;
    if (areFew(failures, cost) || failures < much * cost.failures) return false;
    const comesNear = (formula: Formula) =>
      merits.changesBy(formula, before).some(({ gain, falseAlarms }) => gain - falseAlarms > much * failures);
    return !this.found.some((formula) => comesNear(formula) && this.isReal(formula));
  }

  private bestBeside(before: Leads): Formula | undefined {
    const { vocabulary, settings } = this;
    const score = this.merits.scoreBeside(before, this.cost.spareBeside(before));
    const narrowed = this.narrowing.beside(before, this.found, this.search.atoms);
    const starts = [this.found, narrowed].flatMap((formulas) => fewOfEachShape(ranked(formulas, score), settings.beam));
    let best: Scored | undefined;
    for (const start of ranked(starts, score)) {
      const record = best?.score ?? 0;
      // Tuning on all lives is dear. It mends false alarms, but seldom adds a gain, and makes no cause of chance.
      if (this.merits.hopeOf(start, before) <= settings.rival * record || this.netEvidenceOf(start) <= 0) continue;
      const tuned = tune(start, score, vocabulary, settings.leastStep);
      if (tuned.score > record && this.isReal(tuned.formula)) best = tuned;
    }
    return best && centre(best.formula, score, vocabulary, 0);
  }

  /**
   * Whether a formula says more about the failures than chance would. Where no false alarm is allowed it must also say
   * no less than a plainer one, since a chance condition can always be found that spares the last few survivors.
   */
  private isReal(formula: Formula): boolean {
    const score = this.netEvidenceOf(formula);
    const isPlainest = () =>
      rewrites(formula, reworded).every((one) => this.netEvidenceOf(one) < score + this.settings.choiceNats);
    return score > 0 && !this.isStopwatch(formula) && (this.cost.allowed > 0 || isPlainest());
  }

  /** In most lives it fires about as soon as its bounds let it. That is age in disguise, which wear offers openly. */
  private isStopwatch(formula: Formula): boolean {
    const { lives, leads } = this.merits.alarmsOf(formula);
    const soonest = this.settings.fineRatio * (warmUpOf(formula) + 1);
    const prompt = lives.filter((life, at) => this.cost.lives[life].frameCount - leads[at] <= soonest);
    return 2 * prompt.length > this.cost.lives.length;
  }

  /** From the search's sample or from all lives, whichever says more. */
  private netEvidenceOf(formula: Formula): number {
    const inSample = this.search.natsOf(inSteps(formula, this.step, this.truths));
    return netOf(Math.max(inSample, this.merits.contrastOf(formula)), formula, this.vocabulary);
  }

  /** Of the bands that may stand for an exact place in a schedule, the best; and of equally good ones, the widest. */
  private candidateOf(formula: Formula, before: Leads): Candidate {
    const exact = this.ruleOf(formula);
    const columns = [...namesIn([formula])].map((name) => this.columns.get(name));
    const age = columns.find(({ kind }) => kind === "phase")?.signal.name;
    if (age === undefined) return exact;
    const score = this.merits.scoreBeside(before, Infinity);
    const [band] = ranked(withSlack(formula, this.vocabulary).reverse(), score);
    if (band && score(band) >= score(formula)) return this.ruleOf(band);
    const warning =
      `A rule holds only at one place in a cycle of ${quoted(age)}, so it needs each replacement stated to the frame. ` +
      "One that is entered early or late keeps it silent until the next.";
    return { ...exact, warnings: [...(exact.warnings ?? []), warning], slacker: band && this.ruleOf(band) };
  }

  private ruleOf(formula: Formula): Candidate {
    const failures = this.merits.failuresOf(formula);
    const warning =
      `The rule ${printFormula(formula)} rests on only ${counted(failures, "failure")}. Its bounds may be off, and it ` +
      "may lack a condition that they never put to the test.";
    return {
      pool: alarmOn(formula, this.fleet, this.truths, this.vocabulary),
      alarms: this.merits.alarmsOf(formula),
      warnings: areFew(failures, this.cost) ? [warning] : [],
    };
  }
}

function areFew(failures: number, { goal }: Cost): boolean {
  return failures < settingsOf(goal, "sample").enoughLives;
}

/** A few failures can show a cause among clear events, but never a threshold within a signal's noise. */
function onlySharp(vocabulary: Vocabulary): Vocabulary {
  const terms = [...vocabulary.terms].map(
    ([name, own]) => [name, { ...own, atoms: own.atoms.filter((atom) => isSharp(atom, own)) }] as const,
  );
  return { ...vocabulary, terms: new Map(terms) };
}

/** At most the last `frames`. A repaired life lacks its last horizon, in which the cause of the repair may lie. */
function endOf(life: Life, frames: number, horizon: number): Life {
  const to = Math.max(0, life.frameCount - (life.ending === "repaired" ? horizon + 1 : 0));
  const [from, width] = [Math.max(0, to - frames), life.frames.length / life.frameCount];
  if (to - from === life.frameCount) return life;
  return { ...life, frames: life.frames.subarray(from * width, to * width), frameCount: to - from };
}
