import { MAX_INCREASE_FRAMES, MAX_WINDOW_FRAMES } from "../../../assembly/layout.ts";
import { InputError } from "../../../core/input-error.ts";
import type { Goal } from "../goal/goal.ts";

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

export const PAPER_DEFAULTS: PaperOptions = { window: 30, alphabet: 5, paa: 10, minAccuracy: 0.5, maxTreeTests: 16 };

/** Least and greatest values of the options that are counts. */
const COUNT_LIMITS = [
  ["window", "--window", 2, MAX_WINDOW_FRAMES],
  ["alphabet", "--alphabet", 2, 26],
  ["paa", "--paa", 1, MAX_INCREASE_FRAMES],
  ["maxTreeTests", "--max-tree-tests", 1, 1000],
] as const;

export function optionsOf(goal: PaperGoal): PaperOptions {
  const options = {
    window: goal.window ?? PAPER_DEFAULTS.window,
    alphabet: goal.alphabet ?? PAPER_DEFAULTS.alphabet,
    paa: goal.paa ?? PAPER_DEFAULTS.paa,
    minAccuracy: goal.minAccuracy ?? PAPER_DEFAULTS.minAccuracy,
    maxTreeTests: goal.maxTreeTests ?? PAPER_DEFAULTS.maxTreeTests,
  };
  for (const [key, flag, least, most] of COUNT_LIMITS) {
    const value = options[key];
    if (!Number.isInteger(value) || value < least || value > most) {
      throw new InputError(`${flag} takes a whole number from ${least} to ${most}, not ${value}`);
    }
  }
  if (!(options.minAccuracy >= 0 && options.minAccuracy <= 1)) {
    throw new InputError(`--min-accuracy takes a share from 0 to 1, not ${options.minAccuracy}`);
  }
  return options;
}
