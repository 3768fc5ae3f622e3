/** Sensor histories in memory, as the learners and the evaluation take them. */
import type { Columns, Signal } from "../../host/description.ts";

/** One unit, from new or repaired to failure, repair or the end of the record. */
export interface Life {
  readonly unit: string;
  /** Frames end to end, each in the order of the fleet's signals; NaN where missing. Shared with workers. */
  readonly frames: Float32Array;
  readonly frameCount: number;
  /** A failed life fails at its last frame. */
  readonly ending: "failed" | "repaired" | "open";
  /** When each frame began, in milliseconds since 1970. Only a replay of rows with dates keeps them. */
  readonly times?: Float64Array;
  /** Where its first frame was read. */
  readonly file?: string;
  readonly line?: number;
}

export interface Fleet {
  readonly signals: readonly Signal[];
  readonly columns: Columns;
  readonly periodMs?: number;
  /** Units in the order of their first rows; a unit's lives in time order. */
  readonly lives: readonly Life[];
}
