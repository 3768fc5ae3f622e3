/**
 * What an engine's state does not keep, and an alarm's account needs: when each cue last held, and how each sensor has
 * been moving against its normal value. It is of an unbroken run of frames, and starts afresh after a break.
 */
import { lowestBit } from "../../../core/bits.ts";
import { type Clues, WHOLE_LIFE } from "./clues.ts";

/** The last frame's results. */
export interface Results {
  readonly frame: number;
  /** The memory that the row of values lies in, and the float at which it begins. */
  readonly floats: Float32Array;
  readonly firstFloat: number;
  /** Where a signal's value lies in a row, in bytes. */
  placeOfSignal(signal: number): number;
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

/** The fields of each gauge in `means`, all of its departure from normal. */
const LAST = 0;
const FAST = 1;
const SLOW = 2;
const JITTER = 3;
const FIELDS = 4;

/** Where a gauge finds its numbers in a row, in floats. */
interface Dial {
  readonly readingAt: number;
  /** Of its normal value or, with `normals`, of the regime that picks one. -1 where `level` is always normal. */
  readonly normalAt: number;
  readonly level: number;
  readonly normals: Float32Array | undefined;
}

/** A word of truths that holds cues of the past, and the cues of each of its bits. */
interface CueWord {
  readonly word: number;
  readonly negated: number;
  mask: number;
  readonly cues: number[][];
}

function normalIn(floats: Float32Array, row: number, { normalAt, level, normals }: Dial): number {
  if (normalAt < 0) return level;
  const found = floats[row + normalAt];
  if (normals === undefined) return found;
  return found >= 0 && found < normals.length ? normals[found | 0] : Number.NaN;
}

/** All that is the same for each engine of a monitor. */
export class RecallPlan {
  readonly span: number;
  /** The frames that must be seen one by one before an alarm, for its account to be whole. */
  readonly reach: number;
  readonly dials: readonly Dial[];
  readonly words: readonly CueWord[];

  constructor(
    readonly clues: Clues,
    results: Results,
    lead = 0,
  ) {
    const { gauges, cues, lookbacks } = clues;
    this.span = Math.max(LEAST_SPAN, lead || USUAL_SPAN);
    this.dials = gauges.map(({ signal, at, normals }) => ({
      readingAt: results.placeOfSignal(signal) >> 2,
      normalAt: at === undefined ? -1 : at >> 2,
      level: Math.fround(normals?.[0] ?? 0),
      normals: normals && Float32Array.from(normals),
    }));
    const reaches = cues.map(() => 0);
    for (const { cue, furthest } of lookbacks.flat()) reaches[cue] = Math.max(reaches[cue], furthest);
    const bounded = reaches.map((frames) => (frames >= WHOLE_LIFE ? LONGEST_RECALL : frames + 1));
    this.reach = bounded.reduce((most, frames) => Math.max(most, frames), SETTLED_SPANS * this.span);
    const byPlace = new Map<number, CueWord>();
    for (const [cue, { literal, subject }] of cues.entries()) {
      if (subject === undefined || reaches[cue] === 0) continue;
      const [word, negated, bit] = [literal >> 6, literal & 1, (literal >> 1) & 31];
      const found = byPlace.get(2 * word + negated) ?? {
        word,
        negated,
        mask: 0,
        cues: Array.from({ length: 32 }, (): number[] => []),
      };
      byPlace.set(2 * word + negated, found);
      found.mask |= 1 << bit;
      found.cues[bit].push(cue);
    }
    this.words = [...byPlace.values()];
  }
}

export class Recollection {
  #frame = 0;
  /** For each cue that has held, its latest spells. */
  #spells: (Spell[] | undefined)[] = [];
  readonly #held: number[];
  readonly #means: Float64Array;

  constructor(
    readonly plan: RecallPlan,
    private readonly results: Results,
    saved?: SavedRecollection,
  ) {
    this.#held = plan.words.map(() => 0);
    this.#means = new Float64Array(FIELDS * plan.dials.length).fill(Number.NaN);
    if (!saved) return;
    this.#frame = saved.frame;
    this.#means = this.#means.map((blank, at) => saved.means[at] ?? blank);
    this.#spells = saved.spells.map((spells) => (spells.length > 0 ? structuredClone(spells) : undefined));
    for (const [position, { cues }] of plan.words.entries()) {
      for (const [bit, [cue]] of cues.entries()) {
        if (this.#spells[cue]?.at(-1)?.[1] === STILL_HOLDS) this.#held[position] |= 1 << bit;
      }
    }
  }

  /** Takes in the frame that the engine has just stepped. */
  note(): void {
    const { plan, results } = this;
    const { frame } = results;
    if (frame !== this.#frame + 1) this.forget();
    this.#frame = frame;
    this.#noteDepartures();
    for (let position = 0; position < plan.words.length; position++) {
      const { word, negated, mask, cues } = plan.words[position];
      const held = results.truthWord(word, negated) & mask;
      for (let turned = held ^ this.#held[position]; turned !== 0; turned &= turned - 1) {
        const bit = lowestBit(turned);
        for (let at = 0; at < cues[bit].length; at++) this.#turn(cues[bit][at], (held >>> bit) & 1);
      }
      this.#held[position] = held;
    }
  }

  /** What a gauge read at the last frame. */
  readingOf(gauge: number): number {
    return this.results.floats[this.results.firstFloat + this.plan.dials[gauge].readingAt];
  }

  /** What it should have read; NaN if that is not known. */
  normalOf(gauge: number): number {
    const { at, normals } = this.plan.clues.gauges[gauge];
    const { floats, firstFloat } = this.results;
    return at === undefined && !normals ? Number.NaN : normalIn(floats, firstFloat, this.plan.dials[gauge]);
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
    const at = FIELDS * gauge;
    const lead = this.#means[at + FAST] - this.#means[at + SLOW];
    return Math.abs(lead) > (2 * this.#means[at + JITTER]) / Math.sqrt(this.plan.span) ? Math.sign(lead) : 0;
  }

  save(): SavedRecollection {
    const spells = this.plan.clues.cues.map((_, cue) => (this.#spells[cue] ?? []).map((spell): Spell => [...spell]));
    const means = Array.from(this.#means, (mean) => (Number.isFinite(mean) ? mean : null));
    return { frame: this.#frame, spells, means };
  }

  forget(): void {
    this.#spells = [];
    this.#held.fill(0);
    this.#means.fill(Number.NaN);
  }

  #noteDepartures(): void {
    const { dials, span } = this.plan;
    const { floats, firstFloat } = this.results;
    const means = this.#means;
    const slow = 1 / span;
    const fast = slow / FAST_SHARE;
    for (let gauge = 0; gauge < dials.length; gauge++) {
      const dial = dials[gauge];
      const at = FIELDS * gauge;
      const departure = floats[firstFloat + dial.readingAt] - normalIn(floats, firstFloat, dial);
      const step = Math.abs(departure - means[at + LAST]);
      if (step < Number.POSITIVE_INFINITY) {
        means[at + LAST] = departure;
        means[at + FAST] += fast * (departure - means[at + FAST]);
        means[at + SLOW] += slow * (departure - means[at + SLOW]);
        means[at + JITTER] += slow * (step - means[at + JITTER]);
      } else if (Number.isFinite(departure)) {
        means[at + LAST] = means[at + FAST] = means[at + SLOW] = departure;
        means[at + JITTER] = 0;
      }
    }
  }

  #turn(cue: number, holds: number): void {
    this.#spells[cue] ??= [];
    const spells = this.#spells[cue];
    if (!holds) spells[spells.length - 1][1] = this.#frame - 1;
    else {
      const { isReading, suspects } = this.plan.clues.cues[cue];
      const reading = isReading ? this.readingOf(suspects[0].gauge) : Number.NaN;
      if (spells.push([this.#frame, STILL_HOLDS, Number.isFinite(reading) ? reading : null]) > MOST_SPELLS)
        spells.shift();
    }
  }
}
