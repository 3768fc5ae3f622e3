/** What a proposer gives to the warmup loop, and what it is told. It only proposes: the loop selects. */
import type { Pool } from "../../logic/syntax/syntax.ts";
import type { NormalCheck } from "../goal/normal-check.ts";
import type { Run } from "../sample/runs.ts";
import type { Alarms, Leads } from "./alarms.ts";

/** What a pool may still take and stay readable. */
export interface Room {
  readonly formulas: number;
  readonly indexTerms: number;
}

/** The pool so far, replayed over the lives. */
export interface Standing {
  readonly leads: Leads;
  readonly room: Room;
  /** All of its rules are patterns. */
  readonly isMined?: boolean;
}

export interface Candidate {
  /**
   * One rule with all that it rests on, and its estimate and cautions if it has any; or all the rules of normal
   * behaviour. A rule of wear begins `estimate <= level`, and the loop sets that level. Any other it may delay.
   */
  readonly pool: Pool;
  /** Of its rule, where the proposer knows them. Otherwise the loop replays it. */
  readonly alarms?: Alarms;
  /** The same rule with slack for a time that a user states. It is taken instead if the pool can afford it. */
  readonly slacker?: Candidate;
  /** Runs that the level is set on beside the whole lives, such as late starts. */
  readonly variants?: readonly Run[];
  /** The pool's estimates at the sample's rows, as they would be had this not learned from each row's life. */
  readonly heldOut?: (estimates: Float32Array) => Float32Array;
  /** Its limits clear every frame of every life until the pool alarms or a warning is due, so it needs no replay. */
  readonly isQuiet?: boolean;
  /** What the rules of normal behaviour found out about themselves. */
  readonly check?: NormalCheck;
  /** What the user should know if it is chosen. */
  readonly warnings?: readonly string[];
}

/** Asked in each round. A candidate stays in play once it is given, and may be given again as the same object. */
export type Proposer = (standing: Standing) => readonly Candidate[];
