/** What both warmup methods take and give. All of it is plain data, so that it can cross to a worker thread. */
import type { Fleet } from "../../data/fleet.ts";
import type { Pool } from "../../logic/syntax/syntax.ts";
import type { Overrides } from "../settings/settings.ts";
import type { NormalCheck } from "./normal-check.ts";

export const SENSITIVITIES = ["low", "normal", "high"] as const;

export interface Goal {
  /** Wanted frames left at the first alarm. It and the horizon are 0 where there is no failure to warn of. */
  readonly lead: number;
  /** Cap on the remaining-life estimate, in frames. */
  readonly horizon: number;
  /** Share of lives without a failure that may alarm. */
  readonly falseAlarms: number;
  /** How small a departure from normal behaviour raises an alarm. */
  readonly sensitivity?: (typeof SENSITIVITIES)[number];
  readonly maxFormulas: number;
  readonly seed: number;
  /** Rules that stay in the pool as written; their verdicts count as failures to anticipate. */
  readonly expert?: Pool;
  /** A deployed pool to extend. */
  readonly from?: Pool;
  /** In place of the learner's defaults, for an ablation. */
  readonly settings?: Overrides;
}

/** The pool after one round of warmup, measured on the lives that it learns from, or a sample of them. */
export interface Round {
  readonly round: number;
  readonly formulas: number;
  readonly meanLead: number;
  readonly leadDeviation: number;
}

export interface Learned {
  readonly pool: Pool;
  readonly rounds: readonly Round[];
  /** Why the warmup ended, as a clause: "no further rule would help". */
  readonly stopped: string;
  /** No signal tells of the failures, so the warnings go by age alone. The user is to be told that first. */
  readonly byAgeAlone?: boolean;
  /** For each whole machine's life, the frames left at its first alarm, or -1. Absent unless all were replayed. */
  readonly leads?: Int32Array;
  readonly normal?: NormalCheck;
  /** What the user should know about the data or the result, in plain words. */
  readonly warnings: readonly string[];
}

/** The same fleet and goal give the same pool. */
export type Learner<Wanted extends Goal = Goal> = (
  fleet: Fleet,
  goal: Wanted,
  onRound?: (round: Round) => void,
) => Learned;
