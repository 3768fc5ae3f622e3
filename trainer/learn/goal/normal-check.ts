/** What the learner of normal behaviour found out about its own rules, and about the history. */

/** A stretch of the history that did not look healthy, and was not learned from. */
export interface SetAside {
  readonly unit: string;
  /** The life's position among the whole machines' lives. */
  readonly life: number;
  /** Frames of that life, from 0, up to but not including `to`. */
  readonly from: number;
  readonly to: number;
  /** Of its first and last frames, as in `Life.times`. */
  readonly times?: readonly [number, number];
  /** The signal that strayed furthest. */
  readonly signal: string;
}

/** The least lasting shift that a signal's rule would notice, in the signal's own unit. */
export interface SmallestFault {
  readonly signal: string;
  readonly up: number;
  readonly down: number;
  /** About how long one of twice that size takes to raise the alarm. */
  readonly frames: number;
}

/** Rules learned from the earlier part of the history, and run through the compiled table on the rest. */
export interface LaterCheck {
  readonly frames: number;
  /** Alarms that follow each other closely count as one. */
  readonly falseAlarms: number;
  /** The signals whose rules raised them. */
  readonly signals: readonly string[];
}

/** A signal that has no rule. */
export interface Unjudged {
  readonly signal: string;
  readonly reason: string;
}

export interface NormalCheck {
  /** Absent if the history has failures, or is too short to split. */
  readonly later?: LaterCheck;
  readonly smallestFaults: readonly SmallestFault[];
  readonly unjudged: readonly Unjudged[];
  readonly setAside: readonly SetAside[];
}
