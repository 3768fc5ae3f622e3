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

export interface PartEnd {
  readonly component: string;
  readonly ending: "failed" | "repaired";
}

const NO_PART = /^(|-+|0|no|none|ok|false|nan|null|n\/?a)$/i;

/** The parts that a cell names, joined by "+". Beside one that failed, "NAME:repaired" was only replaced. */
export function partsIn(cell: string, ending: PartEnd["ending"]): PartEnd[] {
  if (NO_PART.test(cell)) return [];
  return cell.split("+").map((part) => {
    const component = part.trim().replace(/:repaired$/, "");
    return { component, ending: component === part.trim() ? ending : "repaired" };
  });
}

/** How a column that names a part ends that part's life, in place of the machine's. */
export class PartEnds {
  /** The cell of the row before, if that ended a part's life. */
  private last = "";

  /**
   * `failed` is undefined if the data has no such column: a part's name then says that it failed. While rows go on
   * saying the same the machine is down, unless they are those of a log.
   */
  row(cell: string, failed: boolean | undefined, repaired: boolean | undefined, isLog = false): PartEnd[] | "downtime" {
    const hasFailed = failed ?? !repaired;
    const ends = hasFailed || repaired ? partsIn(cell, hasFailed ? "failed" : "repaired") : [];
    const repeats = !isLog && ends.length > 0 && cell === this.last;
    this.last = ends.length > 0 ? cell : "";
    return repeats ? "downtime" : ends;
  }
}
