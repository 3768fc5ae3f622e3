/** Sensor histories in memory, as the learners and the evaluation take them. */
import type { Signal } from "../../core/signal.ts";
import type { Columns, Settings } from "../../host/runtime/description.ts";

/** Frames `from` up to but not including `to`, counted from 0. */
export interface Stretch {
  readonly from: number;
  readonly to: number;
}

/** One unit, or one component of it, from new or repaired to failure, repair or the end of the record. */
export interface Life {
  readonly unit: string;
  /** Absent in a life of the whole machine. A component's lives view the same frames as the machine's. */
  readonly component?: string;
  /** Frames end to end, each in the order of the fleet's signals; NaN where missing. Shared with workers. */
  readonly frames: Float32Array;
  readonly frameCount: number;
  /** The frames of its unit's record that came before it. Absent means none. */
  readonly firstFrame?: number;
  /** A failed life fails at its last frame. The others are right-censored. */
  readonly ending: "failed" | "repaired" | "open";
  /** When each frame began, if the data has times: milliseconds since 1970 in a `dated` fleet, else its own numbers. */
  readonly times?: Float64Array;
  /** The frames, counted from 0, that follow a gap in the record or a stop. */
  readonly starts?: readonly number[];
  /** What an operator has called healthy, by acknowledging an alarm as false. */
  readonly confirmedHealthy?: readonly Stretch[];
  /** Where its first frame was read. */
  readonly file?: string;
  readonly line?: number;
}

export interface Fleet extends Pick<Settings, "periodMs" | "spacingMs" | "frameUnit" | "running"> {
  readonly signals: readonly Signal[];
  readonly columns: Columns;
  readonly dated?: boolean;
  /** The parts that have lives of their own. */
  readonly components?: readonly string[];
  /** Units in the order of their first rows; the lives of a unit, and of each of its components, in time order. */
  readonly lives: readonly Life[];
}

/** The lives of one component, or with none those of the whole machines. */
export function fleetOf(fleet: Fleet, component?: string): Fleet {
  return { ...fleet, lives: fleet.lives.filter((life) => life.component === component) };
}
