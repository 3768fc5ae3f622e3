import type { Goal } from "../learning/learner.ts";

export interface PaperOptions {
  /** Frames in the failure window. */
  readonly window: number;
  /** SAX letters. */
  readonly alphabet: number;
  /** Frames averaged into each symbol. */
  readonly paa: number;
  /** Stop when a new tree classifies less than this share of its traces rightly. */
  readonly minAccuracy: number;
  /** Stop when a new tree needs more tests than this. */
  readonly maxTreeTests: number;
}

export interface PaperGoal extends Goal, Partial<PaperOptions> {}

export const PAPER_DEFAULTS: PaperOptions = { window: 30, alphabet: 5, paa: 1, minAccuracy: 0.5, maxTreeTests: 32 };
