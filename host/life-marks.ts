/** How the failed and repaired columns cut one unit's frames into lives, in training and live alike. */

/**
 * What to do with a frame:
 * - `running`: it joins the life.
 * - `failed`, `repaired`: it joins the life, and is its last.
 * - `downtime`: it is dropped.
 * - `anew`: the frames before it, all marked from the unit's first, were downtime, and it begins a life.
 */
export type Mark = "running" | "failed" | "repaired" | "downtime" | "anew";

/** `leading`: the failed column has been true since the unit's first frame. */
export type MarkPhase = "new" | "leading" | "running" | "down";

export class LifeMarks {
  constructor(public phase: MarkPhase = "new") {}

  /** True for a unit that has been marked failed throughout. If its record ends now, it fails at its last frame. */
  get failedThroughout(): boolean {
    return this.phase === "leading";
  }

  next(failed: boolean, repaired: boolean): Mark {
    const before = this.phase;
    if (!failed) {
      this.phase = "running";
      if (before === "leading") return "anew";
      // A repair that closes a spell of downtime has no life to end.
      if (repaired) return before === "down" ? "downtime" : "repaired";
      return "running";
    }
    // Live, nobody knows yet whether the column labels the whole unit, so these frames are monitored.
    if (before === "new" || before === "leading") {
      this.phase = "leading";
      return "running";
    }
    this.phase = "down";
    return before === "down" ? "downtime" : "failed";
  }
}
