/**
 * What an engine's state does not keep, and an alarm's account needs: when each cue last held, and how each sensor has
 * been moving against its normal value. It is of an unbroken run of frames, and starts afresh after a break.
 */
import { type Clues, WHOLE_LIFE } from "./clues.ts";

/** The last frame's results. */
export interface Results {
  readonly frame: number;
  /** Where a signal's value lies in a row, in bytes. */
  placeOfSignal(signal: number): number;
  /** Copies the values at `places`, which count floats. */
  copyValues(places: Int32Array, into: Float32Array): void;
  /** Thirty-two truths, set where they surely hold or, if `negated`, surely do not. */
  truthWord(word: number, negated: number): number;
}

/** Frames in a row at which a cue held, and the reading at the first of them. */
export type Spell = [first: number, last: number, reading: number | null];

export interface SavedRecollection {
  readonly frame: number;
  readonly spells: Spell[][];
  readonly means: (number | null)[];
}

/** Of each cue. A rule that counts more than this is told of the latest. */
const MOST_SPELLS = 16;
/** The span of the slow mean, in frames, for a monitor that states no lead; and the least. */
const USUAL_SPAN = 30;
const LEAST_SPAN = 8;
/** The fast mean has this share of that span. */
const FAST_SHARE = 1 / 4;
/** After this many spans, a mean has forgotten how it began. */
const SETTLED_SPANS = 12;
/** No more than this is stepped singly to recall an operator with no bound. */
const LONGEST_RECALL = 10_000;
const STILL_HOLDS = -1;
const SPELL_FIELDS = 3;

/** The fields of each gauge in `means`, all of its departure from normal. */
const LAST = 0;
const FAST = 1;
const SLOW = 2;
const JITTER = 3;
const FIELDS = 4;

/** All that is the same for each engine of a monitor. */
export class RecallPlan {
  readonly span: number;
  /** The frames that must be seen one by one before an alarm, for its account to be whole. */
  readonly reach: number;
  /** A reading and its `at` for each gauge, in floats, with room for their values. */
  readonly places: Int32Array;
  readonly values: Float32Array;
  /** For each word of truths that holds cues of the past: its place and rail, and the cue of each bit. */
  readonly words: { word: number; negated: number; mask: number; cues: number[][] }[] = [];
  readonly furthest: number[];
  /** By gauge: a normal value that never changes, or NaN where it must be looked up. */
  readonly levels: Float32Array;
  /** By gauge: its normal value in each regime, if it has several. */
  readonly tables: (Float32Array | undefined)[];
  /** By cue: where its reading lies in `values`, or -1. */
  readonly readings: Int32Array;
  readonly blankMeans: readonly number[];

  constructor(
    readonly clues: Clues,
    results: Results,
    lead = 0,
  ) {
    const { gauges, cues, lookbacks } = clues;
    this.span = Math.max(LEAST_SPAN, lead || USUAL_SPAN);
    const places = gauges.flatMap(({ signal, at = 0 }) => [results.placeOfSignal(signal) >> 2, at >> 2]);
    this.places = Int32Array.from(places);
    this.values = new Float32Array(places.length);
    this.levels = Float32Array.from(gauges, ({ at, normals }) => (at === undefined ? (normals?.[0] ?? 0) : Number.NaN));
    this.tables = gauges.map(({ normals }) => normals && Float32Array.from(normals));
    this.readings = Int32Array.from(cues, ({ isReading, suspects }) => (isReading ? 2 * suspects[0].gauge : -1));
    this.blankMeans = Array.from({ length: FIELDS * gauges.length }, () => Number.NaN);
    this.furthest = cues.map(() => 0);
    for (const { cue, furthest } of lookbacks.flat()) this.furthest[cue] = Math.max(this.furthest[cue], furthest);
    const bounded = this.furthest.map((frames) => (frames >= WHOLE_LIFE ? LONGEST_RECALL : frames + 1));
    this.reach = bounded.reduce((most, frames) => Math.max(most, frames), SETTLED_SPANS * this.span);
    const byPlace = new Map<number, RecallPlan["words"][number]>();
    for (const [cue, { literal, subject }] of cues.entries()) {
      if (subject === undefined || this.furthest[cue] === 0) continue;
      const [word, negated, bit] = [literal >> 6, literal & 1, (literal >> 1) & 31];
      const found: RecallPlan["words"][number] = byPlace.get(2 * word + negated) ?? {
        word,
        negated,
        mask: 0,
        cues: Array.from({ length: 32 }, () => []),
      };
      byPlace.set(2 * word + negated, found);
      found.mask |= 1 << bit;
      found.cues[bit].push(cue);
    }
    this.words.push(...byPlace.values());
  }

  /** What the gauge should read, once `values` has been filled. 0 if that is not known. */
  normalOf(gauge: number): number {
    const level = this.levels[gauge];
    if (!Number.isNaN(level)) return level;
    const table = this.tables[gauge];
    const found = this.values[2 * gauge + 1];
    if (!table) return found;
    return found >= 0 && found < table.length ? table[found | 0] : Number.NaN;
  }
}

export class Recollection {
  #frame = 0;
  /** For each cue, its spells as triples in a ring, and how many it has had. */
  #spells: (number[] | undefined)[] = [];
  readonly #counts: number[];
  readonly #held: number[];
  readonly #means: number[];

  constructor(
    readonly plan: RecallPlan,
    private readonly results: Results,
    saved?: SavedRecollection,
  ) {
    this.#counts = plan.furthest.map(() => 0);
    this.#held = plan.words.map(() => 0);
    this.#means = plan.blankMeans.slice();
    if (!saved) return;
    this.#frame = saved.frame;
    this.#means = this.#means.map((blank, at) => saved.means[at] ?? blank);
    for (const [position, { cues }] of plan.words.entries()) {
      for (const [bit, sharing] of cues.entries()) {
        for (const cue of sharing) {
          const spells = saved.spells[cue] ?? [];
          this.#spells[cue] = spells.flat().map((field) => field ?? Number.NaN);
          this.#counts[cue] = spells.length;
          if (spells.at(-1)?.[1] === STILL_HOLDS) this.#held[position] |= 1 << bit;
        }
      }
    }
  }

  /** Takes in the frame that the engine has just stepped. */
  note(): void {
    const { plan, results } = this;
    const { frame } = results;
    if (frame !== this.#frame + 1) this.forget();
    this.#frame = frame;
    results.copyValues(plan.places, plan.values);
    this.#noteDepartures();
    for (let position = 0; position < plan.words.length; position++) {
      const { word, negated, mask, cues } = plan.words[position];
      const held = results.truthWord(word, negated) & mask;
      for (let turned = held ^ this.#held[position]; turned !== 0; turned &= turned - 1) {
        const bit = 31 - Math.clz32(turned & -turned);
        for (let at = 0; at < cues[bit].length; at++) this.#turn(cues[bit][at], (held >>> bit) & 1);
      }
      this.#held[position] = held;
    }
  }

  /** The parts of a cue's spells that lie from `nearest` to `furthest` frames ago, the earliest first. */
  spellsOf(cue: number, nearest: number, furthest: number): Spell[] {
    return this.#allSpellsOf(cue)
      .map(([first, last, reading]): Spell => {
        const end = last === STILL_HOLDS ? this.#frame : last;
        return [Math.max(first, this.#frame - furthest), Math.min(end, this.#frame - nearest), reading];
      })
      .filter(([first, last]) => first <= last);
  }

  /** How far a sensor has lately been from normal, in its own unit; 0 if it has not been read. */
  departureOf(gauge: number): number {
    return this.#means[FIELDS * gauge + FAST] || 0;
  }

  /** That departure against how far it usually moves from one frame to the next. */
  oddityOf(gauge: number): number {
    const oddity = Math.abs(this.departureOf(gauge)) / this.#means[FIELDS * gauge + JITTER];
    return Number.isFinite(oddity) ? oddity : 0;
  }

  /** 1 if it is rising against its normal value, -1 if falling, and 0 if that is within about two standard errors. */
  directionOf(gauge: number): number {
    const at = FIELDS * gauge;
    const lead = this.#means[at + FAST] - this.#means[at + SLOW];
    return Math.abs(lead) > (2 * this.#means[at + JITTER]) / Math.sqrt(this.plan.span) ? Math.sign(lead) : 0;
  }

  save(): SavedRecollection {
    const spells = this.#counts.map((_, cue) => this.#allSpellsOf(cue));
    return { frame: this.#frame, spells, means: this.#means.map((mean) => (Number.isFinite(mean) ? mean : null)) };
  }

  forget(): void {
    this.#spells = [];
    this.#counts.fill(0);
    this.#held.fill(0);
    this.#means.fill(Number.NaN);
  }

  #allSpellsOf(cue: number): Spell[] {
    const ring = this.#spells[cue] ?? [];
    const spells: Spell[] = [];
    for (let count = Math.max(0, this.#counts[cue] - MOST_SPELLS); count < this.#counts[cue]; count++) {
      const at = SPELL_FIELDS * (count % MOST_SPELLS);
      spells.push([ring[at], ring[at + 1], Number.isFinite(ring[at + 2]) ? ring[at + 2] : null]);
    }
    return spells;
  }

  #noteDepartures(): void {
    const { plan } = this;
    const { values, levels } = plan;
    const means = this.#means;
    const slow = 1 / plan.span;
    const fast = slow / FAST_SHARE;
    for (let gauge = 0, at = 0; gauge < levels.length; gauge++, at += FIELDS) {
      const departure = values[2 * gauge] - plan.normalOf(gauge);
      const step = Math.abs(departure - means[at + LAST]);
      if (step < Number.POSITIVE_INFINITY) {
        means[at + LAST] = departure;
        means[at + FAST] += fast * (departure - means[at + FAST]);
        means[at + SLOW] += slow * (departure - means[at + SLOW]);
        means[at + JITTER] += slow * (step - means[at + JITTER]);
      } else if (Number.isFinite(departure)) {
        means[at + LAST] = departure;
        means[at + FAST] = departure;
        means[at + SLOW] = departure;
        means[at + JITTER] = 0;
      }
    }
  }

  #turn(cue: number, holds: number): void {
    this.#spells[cue] ??= [];
    const ring = this.#spells[cue];
    const at = SPELL_FIELDS * ((holds ? this.#counts[cue]++ : this.#counts[cue] - 1) % MOST_SPELLS);
    if (holds) {
      const { readings, values } = this.plan;
      ring[at] = this.#frame;
      ring[at + 1] = STILL_HOLDS;
      ring[at + 2] = readings[cue] < 0 ? Number.NaN : values[readings[cue]];
    } else ring[at + 1] = this.#frame - 1;
  }
}
