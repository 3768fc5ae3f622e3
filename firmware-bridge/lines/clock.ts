import type { Heading } from "../../core/names.ts";
import {
  type DateOrder,
  dateOrderOf,
  endsSummerTime,
  isClockTime,
  isCompactDate,
  isTime,
  parseTime,
  timeStepMs,
} from "../../core/times.ts";
import { timeUnitMs } from "../../core/units.ts";
import type { Framer } from "../frames/framer.ts";
import type { Layout } from "./layout.ts";
import type { Cells } from "./records.ts";

/** A line's time as it is written, which is quicker to have than its meaning. Empty if it has none. */
export type Stamp = number | string;

const YEAR_FIRST = /^\d{4}-/;
/** As in 13.01.2024. */
const DATE_LENGTH = 10;

/** Reads the time of a line. What it would have to guess, it refuses. */
export class Clock {
  private dateOrder: DateOrder | undefined;
  private stepMs: number | undefined;
  private holdsDates = false;

  constructor(
    private readonly heading: Heading,
    private readonly layout: Layout,
    private readonly framer: Framer,
  ) {
    const { timeUnit, dateOrder } = framer.source;
    this.dateOrder = dateOrder;
    this.stepMs = timeUnit === undefined ? undefined : timeUnitMs(timeUnit);
  }

  stamp(cells: Cells): Stamp {
    const { time, date } = this.layout;
    const number = this.holdsDates ? undefined : cells.number(time);
    if (number !== undefined) return Number.isNaN(number) ? "" : number;
    const text = cells.text(time);
    this.holdsDates ||= isTime(text);
    return date >= 0 && isClockTime(text) ? `${cells.text(date)} ${text}` : text;
  }

  /** NaN if the stamp is no time. */
  timeMs(stamp: Stamp): number {
    const { heading, framer } = this;
    if (typeof stamp === "string" || (this.stepMs === undefined && isCompactDate(heading, stamp))) {
      const timeMs = this.readDate(String(stamp));
      if (timeMs !== undefined) return timeMs;
      framer.refuse(`${heading.name} may have the day or the month first: give the date order, dmy or mdy`);
      return Number.NaN;
    }
    this.stepMs ??= timeStepMs(heading, stamp);
    if (this.stepMs !== undefined) return stamp * this.stepMs;
    framer.refuse(`a period needs the unit of ${heading.name}: give the time unit, such as s`);
    return Number.NaN;
  }

  /** False where it cannot be told. */
  isBefore(stamp: Stamp, last: Stamp): boolean {
    if (typeof stamp === "number" || typeof last === "number") return typeof stamp === typeof last && stamp < last;
    if (stamp >= last && sortAsText(stamp, last)) return false;
    const lastMs = this.readDate(last) ?? Number.NaN;
    return (this.readDate(stamp) ?? Number.NaN) < lastMs;
  }

  /** Whether a stamp that is no later than the last only shows the clocks going back an hour. */
  repeatsHour(stamp: Stamp, last: Stamp, beforeLast: Stamp): boolean {
    if (last === beforeLast) return false;
    const timeMs = (each: Stamp) => (typeof each === "string" ? this.readDate(each) : undefined) ?? Number.NaN;
    return endsSummerTime(timeMs(beforeLast), timeMs(last), timeMs(stamp));
  }

  /** Undefined while the day or the month may come first. */
  private readDate(text: string): number | undefined {
    if (this.dateOrder || YEAR_FIRST.test(text)) return parseTime(text, this.dateOrder ?? "dmy");
    const [dayFirst, monthFirst] = [parseTime(text, "dmy"), parseTime(text, "mdy")];
    if (Object.is(dayFirst, monthFirst)) return dayFirst;
    this.dateOrder = Number.isNaN(dayFirst) ? "mdy" : Number.isNaN(monthFirst) ? "dmy" : undefined;
    const order = this.dateOrder ?? dateOrderOf(this.heading);
    return order && parseTime(text, order);
  }
}

/** Dates are slow to read, and most pairs need no reading: they start with the year, or differ in a 24-hour time. */
function sortAsText(text: string, other: string): boolean {
  if (text.length !== other.length || /m\.?$/i.test(text)) return false;
  return YEAR_FIRST.test(text) || text.startsWith(other.slice(0, DATE_LENGTH));
}
