/** The part of a monitor file that the WASM module does not read: names, units and what explains an alarm. */

/** One input of a monitor. */
export interface Signal {
  readonly name: string;
  /** Engineering unit, where known. */
  readonly unit?: string;
  /** Least and greatest reading in training. */
  readonly range?: readonly [number, number];
  /** Present for a category. A value's code is its position here. */
  readonly categories?: readonly string[];
  /** Frames for which the last reading stands in for missing ones, before the signal is stale. */
  readonly holdFrames?: number;
  /** How readings within one period become one value. Numbers default to the mean, categories to the last. */
  readonly gather?: "mean" | "min" | "max" | "last";
}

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

/** The training file's columns, in order, and the ones that are never inputs. */
export interface Columns {
  readonly names: readonly string[];
  readonly unit?: string;
  readonly time?: string;
  readonly failed?: string;
  readonly repaired?: string;
}

/** What a pool says about its feed and its purpose, beside its logic. */
export interface Settings {
  readonly columns?: Columns;
  /** Absent when each row or line is one frame. */
  readonly periodMs?: number;
  /** The wanted lead and the cap on the remaining-life estimate, in frames. Learned pools only. */
  readonly lead?: number;
  readonly horizon?: number;
}

/** The channels that hold the remaining life, and the ends of its 80% interval. */
export interface Estimate {
  readonly channel: string;
  readonly interval?: readonly [string, string];
}

/** How the condition of a `require` begins. */
export const VIOLATED = "violated: ";

/** A test that an explanation can cite. */
export interface Condition {
  readonly text: string;
  /** Its bit in an engine's row of truths, doubled, plus one when the condition is that bit's negation. */
  readonly literal: number;
  /** Positions in `signals` and `channels` of the values that it rests on, the weightiest first. */
  readonly signals: readonly number[];
  readonly channels: readonly number[];
  /** The channels that those channels add up, such as the trends in a remaining life. */
  readonly terms: readonly { readonly channel: number; readonly weight: number }[];
  /** A condition that this one makes not worth citing, as `x > 5` does `x > 3`. */
  readonly implies?: number;
}

/**
 * Which conditions raise a rule: a position in `conditions`, or all or any of several. `most` only adds detail:
 * its parts come in order of weight, and the first few that hold are cited. `last` needs all its parts and cites only
 * the last. A `fork` of a tree has four parts: its test, the branch for yes, the test's negation, the branch for no.
 */
export type Grounds = number | readonly ["all" | "any" | "most" | "last" | "fork", ...Grounds[]];

export interface Description extends Settings {
  /** The whole pool, as rule text that compiles to this same file. */
  readonly text: string;
  /** In the order of a frame's values. */
  readonly signals: readonly Signal[];
  /** Named channels, with the byte offset of each in an engine's row. */
  readonly channels: readonly { readonly name: string; readonly at: number }[];
  /** Named rules, in the order of their verdict bits. `signals` are the positions of those that it reads. */
  readonly rules: readonly {
    readonly name: string;
    readonly learned: boolean;
    readonly signals: readonly number[];
    readonly grounds: Grounds;
  }[];
  readonly conditions: readonly Condition[];
  readonly estimate?: Estimate;
}
