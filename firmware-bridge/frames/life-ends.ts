/** How the failed and repaired columns of one unit end its lives. Files and live feeds share this reading. */

/**
 * - `frame`: the life goes on.
 * - `failed`, `repaired`: this row is the life's last frame.
 * - `downtime`: the row belongs to no life.
 * - `fresh`: the rows so far were all marked failed, and are over; this row starts a new life.
 */
export type RowMeaning = "frame" | "failed" | "repaired" | "downtime" | "fresh";

export class LifeEnds {
  /** `labelled`: failed has been true from the first row, so it names the unit's fate and not the moment. */
  state: "new" | "labelled" | "running" | "down" = "new";

  row(failed: boolean, repaired: boolean): RowMeaning {
    const before = this.state;
    if (failed && (before === "new" || before === "labelled")) {
      this.state = repaired ? "new" : "labelled";
      return repaired ? "repaired" : "frame";
    }
    this.state = failed || repaired ? "down" : "running";
    if (this.state === "running") return before === "labelled" ? "fresh" : "frame";
    if (before === "down") return "downtime";
    return failed ? "failed" : "repaired";
  }

  /** How the life in progress ends if the record stops here. */
  end(): "failed" | "open" {
    return this.state === "labelled" ? "failed" : "open";
  }
}
