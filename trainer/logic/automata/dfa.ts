/** A future formula as a minimal automaton: what the logic hands to the compiler. */
import type { Formula } from "../syntax/syntax.ts";

export interface Dfa {
  /** The largest parts with no free future operator, less any leading `!`. Bit i of a letter is input i's truth. */
  readonly inputs: readonly Formula[];
  /** The class of each of the 2^inputs letters. Letters that no state tells apart share one. */
  readonly classOf: Uint8Array;
  readonly classCount: number;
  /** State 0 is the start. */
  readonly stateCount: number;
  /** The successor, at `class * stateCount + state`. */
  readonly next: Uint16Array;
  /** 1 where the frames read so far, if any, give the verdict true. */
  readonly accepting: Uint8Array;
}
