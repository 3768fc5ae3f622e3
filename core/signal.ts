/** What a signal is, for the reader, the learner, the bridge and the monitor alike. */

export const GATHERS = ["mean", "min", "max", "last", "rms", "peak", "deviation", "kurtosis"] as const;
export type Gather = (typeof GATHERS)[number];

/** One input of a monitor. */
export interface Signal {
  readonly name: string;
  /** Engineering unit, where known. */
  readonly unit?: string;
  /** Least and greatest reading in training. */
  readonly range?: readonly [number, number];
  /** Present for a category. A value's code is its position here. */
  readonly categories?: readonly string[];
  /** What it mostly read in healthy training frames; for a category, that value's code. */
  readonly usual?: number;
  /** Frames for which the last reading stands in for missing ones, before the signal is stale. */
  readonly holdFrames?: number;
  /** How readings within one period become one value. Numbers default to the mean, categories to the last. */
  readonly gather?: Gather;
  /** A reading that has stayed the same for more frames than this is stuck, and counts as missing. */
  readonly stuckFrames?: number;
  /** The column that it is made of, if that has another name: `vibration` for `vibration_rms`. */
  readonly of?: string;
  /** It counts the frame's rows in which the column `of` has this text. With no such row it is 0, not missing. */
  readonly event?: string;
  /** It is no reading, but the frames since this component was last replaced. */
  readonly ageOf?: string;
  /** It is the same throughout a unit's record: it comes from a register, or a gateway's config. */
  readonly fixed?: boolean;
  /** It explains other signals, and is never judged itself. */
  readonly context?: boolean;
}

/** Enough to ride out a dropped reading. An event that was held would be counted again, so categories are not. */
export const DEFAULT_HOLD_FRAMES = 3;

/** The code of a category that the monitor does not list. It is a reading, so it differs from every listed one. */
export const OTHER_CATEGORY = -1;

const BLANK = /^(|nan|null|n\/?a|#n\/a)$/i;
const foldedLists = new WeakMap<readonly string[], string[]>();

function folded(text: string): string {
  return text.normalize("NFKC").toLowerCase().replace(/\.$/, "");
}

/**
 * A category's code in a frame. Letter case and a closing full stop matter only where they tell listed values apart.
 * A blank is a missing reading (NaN), unless the signal lists it: in a column of events, it means that none happened.
 */
export function categoryCode({ categories = [] }: Signal, text: string): number {
  const exact = categories.indexOf(text);
  if (exact >= 0) return exact;
  const spellings = foldedLists.get(categories) ?? categories.map(folded);
  foldedLists.set(categories, spellings);
  const code = spellings.indexOf(folded(text));
  return code >= 0 ? code : BLANK.test(text) ? Number.NaN : OTHER_CATEGORY;
}
