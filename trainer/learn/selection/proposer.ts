/** What a proposer gives to the warmup loop, and what it is told. It only proposes: the loop selects. */
import type { Pool } from "../../logic/syntax/syntax.ts";
import type { Run } from "../sample/lessons.ts";

/** What a pool may still take and stay readable. */
export interface Room {
  readonly formulas: number;
  readonly indexTerms: number;
}

/** The pool so far, replayed over the lives. */
export interface Standing {
  /** For each life of the fleet, the frames left at its first alarm; -1 if it has none. */
  readonly leads: Int32Array;
  readonly room: Room;
}

/** Rules that join a pool together. They take the place of any that were chosen under the same names. */
export interface Candidate {
  /** The rules and all that they rest on, with an estimate if they have one. Its signals are the fleet's. */
  readonly pool: Pool;
  /** As in `Standing`, of these rules alone. Without them, the loop replays the pool. */
  readonly leads?: Int32Array;
  /** The evidence that chance alone could give to a candidate like it, in nats. */
  readonly length?: number;
  /**
   * For a rule that begins `estimate <= level`: the loop sets that level. It does so on the whole lives and on these
   * variants of them, such as late starts.
   */
  readonly variants?: readonly Run[];
  /** What the user should know if it is chosen. */
  readonly warnings?: readonly string[];
}

/** Asked in each round. A candidate that is given again, as the same object, is not replayed again. */
export type Proposer = (standing: Standing) => readonly Candidate[];
