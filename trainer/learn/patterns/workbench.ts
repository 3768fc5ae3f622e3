/** What the miner prepares once for a fleet. It works on samples, so that its time and memory level off. */

import { seeded, shuffled } from "../../../core/random.ts";
import type { Fleet, Life } from "../../data/fleet.ts";
import type { Formula } from "../../logic/syntax/syntax.ts";
import type { Goal } from "../goal/goal.ts";
import { Columns } from "./columns.ts";
import { type Conditioned, cleanSignals } from "./conditioning.ts";
import { type Alarms, Lanes } from "./lanes.ts";
import { Ledger } from "./ledger.ts";
import { withoutWait } from "./shapes.ts";
import { Truths } from "./truths.ts";
import { timeScales, type Vocabulary, vocabularyOf } from "./vocabulary.ts";

/** Of each kind of life, failed and not: formulas are sought in a small sample, and chosen by a large one. */
const SEARCHED = { lives: 256, frames: 24_000 };
const JUDGED = { lives: 16_384, frames: 1_000_000 };
/** However long they are. */
const LEAST_LIVES = 64;
/** The search sees only the end of a life that is longer than this, and than this many leads. */
const SEARCHED_END = { frames: 2000, leads: 16 };
const MAX_REMEMBERED_LEADS = 1 << 24;

export class Workbench {
  /** In a random order. A repaired life lacks its last horizon: an alarm there is neither false nor known to be true. */
  readonly lives: readonly Life[];
  /** For each of them, its position in the fleet. */
  readonly sources: readonly number[];
  readonly channels: readonly Conditioned[];
  readonly columns: Columns;
  readonly vocabulary: Vocabulary;
  readonly truths: Truths;
  readonly ledger: Ledger;
  private readonly ends: readonly Life[];
  private readonly remembered = new Map<string, Alarms>();
  private readonly keys = new WeakMap<Formula, string>();

  constructor(
    fleet: Fleet,
    readonly goal: Goal,
  ) {
    const excerpt = (life: Life, from: number, to: number): Life => {
      const frames = life.frames.subarray(from * fleet.signals.length, to * fleet.signals.length);
      return to - from === life.frameCount ? life : { ...life, frames, frameCount: to - from };
    };
    const usable = fleet.lives.map((life) =>
      excerpt(life, 0, Math.max(0, life.frameCount - (life.ending === "repaired" ? goal.horizon + 1 : 0))),
    );
    const order = shuffled([...usable.keys()], seeded(goal.seed)).filter((life) => usable[life].frameCount > 0);
    this.sources = firstOfEachKind(order, usable, JUDGED);
    this.lives = this.sources.map((life) => usable[life]);
    this.ledger = new Ledger(this.lives, goal.lead);
    const longest = Math.max(SEARCHED_END.frames, SEARCHED_END.leads * goal.lead);
    this.ends = this.lives.map((life) => excerpt(life, Math.max(0, life.frameCount - longest), life.frameCount));

    const time = timeScales(fleet, goal.lead);
    const riseSpans = [time.spans[time.spans.length >> 1], time.spans[time.spans.length - 1]];
    this.channels = cleanSignals({ ...fleet, lives: this.lives }, riseSpans);
    this.columns = new Columns(fleet.signals, this.channels);
    this.truths = this.truthsOf(this.lives);
    const sample = { ...fleet, lives: this.sampleOf([...this.lives.keys()]) };
    this.vocabulary = vocabularyOf(sample, this.channels, this.columns, time);
  }

  truthsOf(lives: readonly Life[]): Truths {
    return new Truths(new Lanes(lives), this.columns);
  }

  /** To search: some of the lives at these positions. */
  sampleOf(positions: readonly number[]): Life[] {
    return firstOfEachKind(positions, this.ends, SEARCHED).map((life) => this.ends[life]);
  }

  alarmsOf(formula: Formula): Alarms {
    if (this.remembered.size * this.lives.length > MAX_REMEMBERED_LEADS) this.remembered.clear();
    const key = this.keys.get(formula) ?? JSON.stringify(formula);
    const alarms = this.remembered.get(key) ?? this.findAlarms(formula);
    this.keys.set(formula, key);
    this.remembered.set(key, alarms);
    return alarms;
  }

  /** The leads of the failures that it warns of. */
  warningsOf(formula: Formula): number[] {
    const { lives, leads } = this.alarmsOf(formula);
    return leads.filter((lead, at) => lead > 0 && this.fails(lives[at]));
  }

  fails(life: number): boolean {
    return this.lives[life].ending === "failed";
  }

  /** For a formula that is asked about once. */
  findAlarms(formula: Formula): Alarms {
    const [cause, wait] = withoutWait(formula);
    if (wait === 0) return this.truths.lanes.alarmsOf(this.truths.of(formula));
    // A wait spares no survivor: that its record ended first says nothing about the rule.
    const { lives, leads } = this.alarmsOf(cause);
    return { lives, leads: leads.map((lead, at) => (this.fails(lives[at]) ? Math.max(-1, lead - wait) : lead)) };
  }
}

function firstOfEachKind(positions: readonly number[], lives: readonly Life[], most: typeof JUDGED): number[] {
  return [true, false].flatMap((failed) => {
    let frames = 0;
    return positions
      .filter((life) => (lives[life].ending === "failed") === failed)
      .slice(0, most.lives)
      .filter((life, taken) => {
        frames += lives[life].frameCount;
        return taken < LEAST_LIVES || frames <= most.frames;
      });
  });
}
