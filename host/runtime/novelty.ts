/** Readings unlike any in training: far outside a signal's range, or in a category that it never had. */
import { MAX_READING } from "../../assembly/layout.ts";
import { OTHER_CATEGORY } from "../../core/signal.ts";
import type { Description } from "./description.ts";

/** Ranges are tested on one frame in this many, to keep them off the common path; but on each while one is in question. */
const RANGE_TEST_FRAMES = 8;
/** Frames in a row that a signal must be outside to be reported, or inside to be reported back. */
const RANGE_TESTS = 3;
/** An unknown category may have stood for one that a rule looks back for, so the doubt outlasts it by this long. */
const UNSEEN_FRAMES = 100;

/** What the frame being stepped says at a position whose category the monitor does not list. */
export type TextOf = (position: number) => string | undefined;

export class Novelty {
  /** Names of the signals that are reported as out of range. */
  readonly outOfRange = new Set<string>();
  /** Names of those that lately had an unknown category, with its text and the frames for which it still counts. */
  readonly unseen = new Map<string, { frames: number; text?: string }>();
  readonly #contraryTests: Uint8Array;
  readonly #categories: readonly number[];
  /** The first frame is tested, so a feed whose columns are in another order shows at once. */
  #framesToTest = 1;

  constructor(
    private readonly description: Description,
    private readonly onTurn: (position: number, value: number) => void,
    private readonly textOf?: TextOf,
  ) {
    const { signals, rules } = description;
    this.#contraryTests = new Uint8Array(signals.length);
    // A learner lists every category that it saw. Rules written by hand list only those that they name.
    const isLearned = rules.some(({ learned }) => learned);
    this.#categories = [...signals.keys()].filter((position) => isLearned && signals[position].categories);
  }

  get any(): boolean {
    return this.outOfRange.size > 0 || this.unseen.size > 0;
  }

  test(frame: Float32Array): void {
    if (this.#categories.length > 0) this.#testCategories(frame);
    if (--this.#framesToTest === 0) this.#testRanges(frame);
  }

  #testCategories(frame: Float32Array): void {
    const { unseen } = this;
    if (unseen.size > 0) for (const [name, doubt] of unseen) if (--doubt.frames === 0) unseen.delete(name);
    for (const position of this.#categories) {
      if (frame[position] !== OTHER_CATEGORY) continue;
      unseen.set(this.description.signals[position].name, { frames: UNSEEN_FRAMES, text: this.textOf?.(position) });
    }
  }

  #testRanges(frame: Float32Array): void {
    const { signals } = this.description;
    this.#framesToTest = RANGE_TEST_FRAMES;
    for (let position = 0; position < signals.length; position++) {
      const { name, range } = signals[position];
      const value = frame[position];
      if (!range || !(Math.abs(value) <= MAX_READING)) continue;
      const reported = this.outOfRange.size > 0 && this.outOfRange.has(name);
      if (isFarOutside(value, range) === reported) this.#contraryTests[position] = 0;
      else if (++this.#contraryTests[position] < RANGE_TESTS) this.#framesToTest = 1;
      else {
        this.#contraryTests[position] = 0;
        if (!this.outOfRange.delete(name)) this.outOfRange.add(name);
        this.onTurn(position, value);
      }
    }
  }
}

/** Wear may go somewhat past what training saw. Other units, or another sensor, go much further. */
function isFarOutside(value: number, range: readonly [number, number]): boolean {
  const margin = Math.max((range[1] - range[0]) / 2, Math.abs(range[1]) / 100);
  return value < range[0] - margin || value > range[1] + margin;
}
