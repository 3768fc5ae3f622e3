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
  readonly spells: (Spell[] | null)[];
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

/** The fields of each gauge in `means`. The last three are of its departure from normal. */
const [LAST, FAST, SLOW, JITTER, FIELDS] = [0, 1, 2, 3, 4];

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
    this.furthest = cues.map(() => 0);
    for (const { cue, furthest } of lookbacks.flat()) this.furthest[cue] = Math.max(this.furthest[cue], furthest);
    const bounded = this.furthest.map((frames) => (frames >= WHOLE_LIFE ? LONGEST_RECALL : frames + 1));
    this.reach = bounded.reduce((most, frames) => Math.max(most, frames), SETTLED_SPANS * this.span);
    const byPlace = new Map<number, RecallPlan["words"][number]>();
    for (const [cue, { literal, subject }] of cues.entries()) {
      if (subject === undefined || this.furthest[cue] === 0) continue;
      const [word, negated, bit] = [literal >> 6, literal & 1, (literal >> 1) & 31];
      const found = byPlace.get(2 * word + negated) ?? { word, negated, mask: 0, cues: [] };
      byPlace.set(2 * word + negated, found);
      found.mask |= 1 << bit;
      found.cues[bit] = [...(found.cues[bit] ?? []), cue];
    }
    this.words.push(...byPlace.values());
  }

  /** What the gauge should read, once `values` has been filled. 0 if that is not known. */
  normalOf(gauge: number): number {
    const level = this.levels[gauge];
    if (!Number.isNaN(level)) return level;
    const { normals } = this.clues.gauges[gauge];
    const found = this.values[2 * gauge + 1];
    return normals ? (normals[found] ?? Number.NaN) : found;
  }
}

export class Recollection {
  #frame = 0;
  #spells: (Spell[] | undefined)[] = [];
  readonly #held: number[];
  readonly #means: number[];

  constructor(
    readonly plan: RecallPlan,
    private readonly results: Results,
    saved?: SavedRecollection,
  ) {
    this.#held = plan.words.map(() => 0);
    this.#means = Array.from({ length: FIELDS * plan.levels.length }, (_, at) => saved?.means[at] ?? Number.NaN);
    if (!saved) return;
    this.#frame = saved.frame;
    this.#spells = saved.spells.map((spells) => spells?.map((spell): Spell => [...spell]));
    for (const [position, { cues }] of plan.words.entries()) {
      cues.forEach(([cue], bit) => {
        if (this.#spells[cue]?.at(-1)?.[1] === STILL_HOLDS) this.#held[position] |= 1 << bit;
      });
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
        for (const cue of cues[bit]) this.#turn(cue, (held >>> bit) & 1);
      }
      this.#held[position] = held;
    }
  }

  /** The parts of a cue's spells that lie from `nearest` to `furthest` frames ago, the earliest first. */
  spellsOf(cue: number, nearest: number, furthest: number): Spell[] {
    return (this.#spells[cue] ?? [])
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
    const lead = this.departureOf(gauge) - this.#means[FIELDS * gauge + SLOW];
    return Math.abs(lead) > (2 * this.#means[FIELDS * gauge + JITTER]) / Math.sqrt(this.plan.span)
      ? Math.sign(lead)
      : 0;
  }

  save(): SavedRecollection {
    const spells = Array.from(this.#spells, (own) => own?.map((spell): Spell => [...spell]) ?? null);
    return { frame: this.#frame, spells, means: this.#means.map((mean) => (Number.isFinite(mean) ? mean : null)) };
  }

  forget(): void {
    this.#spells = [];
    this.#held.fill(0);
    this.#means.fill(Number.NaN);
  }

  #noteDepartures(): void {
    const { plan } = this;
    const means = this.#means;
    const slow = 1 / plan.span;
    const fast = slow / FAST_SHARE;
    for (let gauge = 0, at = 0; at < means.length; gauge++, at += FIELDS) {
      const departure = plan.values[2 * gauge] - plan.normalOf(gauge);
      if (!Number.isFinite(departure)) continue;
      if (Number.isNaN(means[at + LAST])) means.fill(departure, at, at + JITTER)[at + JITTER] = 0;
      means[at + FAST] += fast * (departure - means[at + FAST]);
      means[at + SLOW] += slow * (departure - means[at + SLOW]);
      means[at + JITTER] += slow * (Math.abs(departure - means[at + LAST]) - means[at + JITTER]);
      means[at + LAST] = departure;
    }
  }

  #turn(cue: number, holds: number): void {
    const { clues, values, furthest } = this.plan;
    this.#spells[cue] ??= [];
    const spells = this.#spells[cue];
    if (!holds) {
      spells[spells.length - 1][1] = this.#frame - 1;
      return;
    }
    while (spells.length >= MOST_SPELLS || spells[0]?.[1] < this.#frame - furthest[cue]) spells.shift();
    const { isReading, suspects } = clues.cues[cue];
    const reading = isReading ? values[2 * suspects[0].gauge] : Number.NaN;
    spells.push([this.#frame, STILL_HOLDS, Number.isFinite(reading) ? reading : null]);
  }
}
