import type { Framer } from "../framer.ts";
import type { Heading } from "../names.ts";
import { type DateOrder, dateOrderOf, isClockTime, isCompactDate, parseTime, timeStepMs } from "../times.ts";
import { timeUnitMs } from "../units.ts";
import type { Layout } from "./layout.ts";
import type { Cells } from "./records.ts";

/** Reads the time of a line. What it would have to guess, it refuses. */
export class Clock {
  private dateOrder: DateOrder | undefined;
  private stepMs: number | undefined;

  constructor(
    private readonly heading: Heading,
    private readonly layout: Layout,
    private readonly framer: Framer,
  ) {
    const { timeUnit, dateOrder } = framer.source;
    this.dateOrder = dateOrder;
    this.stepMs = timeUnit === undefined ? undefined : timeUnitMs(timeUnit);
  }

  /** The time as it is written, which is quicker to have than its meaning. */
  stamp(cells: Cells): number | string {
    const { time, date } = this.layout;
    const number = cells.quickNumber(time);
    if (!Number.isNaN(number)) return number;
    const text = cells.text(time);
    return date >= 0 && isClockTime(text) ? `${cells.text(date)} ${text}` : text;
  }

  /** NaN if the line's `stamp` is no time. */
  timeMs(cells: Cells, stamp: number | string): number {
    const number = cells.number(this.layout.time);
    const isDate = number === undefined || (this.stepMs === undefined && isCompactDate(this.heading, number));
    if (isDate) return this.readDate(String(stamp));
    if (Number.isNaN(number)) return number;
    this.stepMs ??= timeStepMs(this.heading, number);
    if (this.stepMs !== undefined) return number * this.stepMs;
    this.framer.refuse(`a period needs the unit of ${this.heading.name}: give the time unit, such as s`);
    return Number.NaN;
  }

  private readDate(text: string): number {
    if (this.dateOrder) return parseTime(text, this.dateOrder);
    const [dayFirst, monthFirst] = [parseTime(text, "dmy"), parseTime(text, "mdy")];
    if (Object.is(dayFirst, monthFirst)) return dayFirst;
    this.dateOrder = Number.isNaN(dayFirst) ? "mdy" : Number.isNaN(monthFirst) ? "dmy" : undefined;
    const order = this.dateOrder ?? dateOrderOf(this.heading);
    if (order) return parseTime(text, order);
    this.framer.refuse(`${this.heading.name} may have the day or the month first: give the date order, dmy or mdy`);
    return Number.NaN;
  }
}
