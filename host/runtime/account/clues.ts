/** What the compiler works out so that an alarm can be told in terms of sensors, with no parser at hand. */

/** A signal, and where to find what it would read in a healthy machine. With neither field, that is not known. */
export interface Gauge {
  readonly signal: number;
  /** The byte offset, in a row, of the expected value; or with `normals`, of the regime that picks one of them. */
  readonly at?: number;
  readonly normals?: readonly number[];
}

/** How a signal's departure from normal pushes a test toward holding. */
export interface Suspect {
  readonly gauge: number;
  readonly slope: number;
  /** It pushes whichever way it departs. */
  readonly eitherWay?: boolean;
}

/** One comparison within a condition, turned the way in which it helps the rule to fire. */
export interface Cue {
  readonly literal: number;
  /** In the user's words: "coolant", "above 105 °C". Absent for a test of something that the learner made. */
  readonly subject?: string;
  readonly predicate?: string;
  /** An event comes, and a state lasts. An absence says only that something else did not happen. */
  readonly kind: "event" | "state" | "absence";
  /** Its subject is the reading of its one suspect. */
  readonly isReading?: boolean;
  readonly suspects: readonly Suspect[];
}

/** A cue that counts toward a condition if it held from `nearest` to `furthest` frames ago. */
export interface Lookback {
  readonly cue: number;
  readonly nearest: number;
  readonly furthest: number;
}

export interface Complaint {
  /** What follows the signal's name: "is abnormally low". */
  readonly words: string;
  /** For a drift, which one frame may not show: the channel of the signal's average departure. */
  readonly average?: string;
}

export interface Clues {
  readonly gauges: readonly Gauge[];
  readonly cues: readonly Cue[];
  /** For each of the description's conditions. */
  readonly lookbacks: readonly (readonly Lookback[])[];
  /** For each rule that judges a signal: its gauge, then those of the sensors that it is expected from. */
  readonly judged: readonly (readonly number[])[];
  /** For each condition: what it finds wrong with a judged signal, if anything. */
  readonly complaints: readonly (Complaint | null)[];
}

/** A monitor of format 1 has none. */
export const NO_CLUES: Clues = { gauges: [], cues: [], lookbacks: [], judged: [], complaints: [] };

/** Stands for an operator with no bound, as JSON has no infinity. */
export const WHOLE_LIFE = Number.MAX_SAFE_INTEGER;
