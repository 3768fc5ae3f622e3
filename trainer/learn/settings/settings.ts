/** Every tuned number of the learner, by stage. A goal may override any of them, which is how an ablation is run. */
import { CALIBRATION } from "./calibration.ts";
import { FEATURES } from "./features.ts";
import { NORMAL } from "./normal.ts";
import { PATTERNS } from "./patterns.ts";
import { SAMPLE } from "./sample.ts";
import { SELECTION } from "./selection.ts";
import { WEAR } from "./wear.ts";

export const DEFAULT_SETTINGS = {
  sample: SAMPLE,
  features: FEATURES,
  wear: WEAR,
  patterns: PATTERNS,
  normal: NORMAL,
  selection: SELECTION,
  calibration: CALIBRATION,
};

export type LearnerSettings = typeof DEFAULT_SETTINGS;

export type Overrides = { readonly [Stage in keyof LearnerSettings]?: Partial<LearnerSettings[Stage]> };

/** One stage's settings, with the goal's overrides. */
export function settingsOf<Stage extends keyof LearnerSettings>(
  goal: { readonly settings?: Overrides },
  stage: Stage,
): Readonly<LearnerSettings[Stage]> {
  return { ...DEFAULT_SETTINGS[stage], ...goal.settings?.[stage] };
}
