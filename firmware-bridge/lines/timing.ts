/** Tells the framer when each row was made. What it would have to guess, it refuses. */

import type { Cells } from "../../table/cells/cutter.ts";
import { type Clock, dateOrderDoubt } from "../../table/time/clock.ts";
import type { Framer } from "../frames/framer.ts";

export class RowTimer {
  /** The last row's time as `Clock` gives it. While the order of its date is in doubt, it only serves to tell repeats. */
  time = Number.NaN;
  /** Whether that can be compared with the times before it. */
  isSure = true;
  private wasInDoubt = false;

  constructor(
    private readonly framer: Framer,
    readonly clock: Clock | undefined,
  ) {}

  /** False if the row should have a time and has none. */
  read(cells: Cells): boolean {
    const { clock } = this;
    if (!clock) return true;
    const time = clock.read(cells);
    const shiftMs = clock.monthFirstShiftMs;
    const order = clock.settings.dateOrder;
    this.time = order === "mdy" ? time + shiftMs : time;
    this.wasInDoubt ||= shiftMs !== 0 && !order;
    this.isSure = !this.wasInDoubt;
    if (clock.order) this.wasInDoubt = false;
    return !Number.isNaN(time);
  }

  /** For a row that is used without its time. */
  tellOfNoTime(cells: Cells): void {
    const { clock, framer } = this;
    if (!clock?.text(cells)) return;
    framer.drop("odd-cell");
    if (!clock.kind) framer.say(`the times in ${clock.heading.name} cannot be read: give the date format`);
  }

  /** Sets the framer's position. False if a period needs the row's time, and that cannot be had. */
  place(): boolean {
    const { framer, clock } = this;
    const stepMs = clock?.stepMs;
    const isInDoubt = clock !== undefined && clock.monthFirstShiftMs !== 0 && !clock.settings.dateOrder;
    framer.position.timeMs = isInDoubt ? Number.NaN : this.time * (stepMs ?? 1);
    const dated = clock?.kind === "dates";
    if (clock && (framer.timeScale.dated !== dated || framer.timeScale.stepMs !== stepMs))
      framer.timeScale = { dated, stepMs };
    if (framer.periodMs === undefined || framer.timedByArrival) return true;
    if (!clock) return this.placeUntimed();
    if (Number.isNaN(this.time)) return false;
    if (isInDoubt) framer.refuse(dateOrderDoubt(clock.heading.name));
    else if (!stepMs) framer.refuse(`a period needs the unit of ${clock.heading.name}: give the time unit, such as s`);
    return !isInDoubt && stepMs !== undefined;
  }

  /** In a file each row is then one period, as in the trainer. */
  private placeUntimed(): boolean {
    const { framer } = this;
    if (framer.isFile && framer.engines.size === 0) {
      framer.periodMs = undefined;
      framer.say("there is no time column, so each row is taken as one period");
    } else framer.untimed();
    return framer.periodMs === undefined || framer.timedByArrival;
  }
}
