import type { Framer } from "../framer.ts";
import type { Heading } from "../names.ts";
import { parseTime, timeStepMs } from "../times.ts";
import { timeUnitMs } from "../units.ts";
import type { Cells } from "./records.ts";

/** Reads a time column in milliseconds; NaN for a cell that is no time. What it would have to guess, it refuses. */
export function timeReader(heading: Heading, column: number, framer: Framer): (cells: Cells) => number {
  const { timeUnit } = framer.source;
  let { dateOrder } = framer.source;
  let stepMs = timeUnit === undefined ? undefined : timeUnitMs(timeUnit);
  const readDate = (text: string) => {
    if (dateOrder) return parseTime(text, dateOrder);
    const [dayFirst, monthFirst] = [parseTime(text, "dmy"), parseTime(text, "mdy")];
    if (Object.is(dayFirst, monthFirst)) return dayFirst;
    dateOrder = Number.isNaN(dayFirst) ? "mdy" : Number.isNaN(monthFirst) ? "dmy" : undefined;
    if (!dateOrder)
      framer.refuse(`${heading.name} may have the day or the month first: give the date order, dmy or mdy`);
    return dateOrder ? parseTime(text, dateOrder) : Number.NaN;
  };
  return (cells) => {
    const number = cells.number(column);
    if (number === undefined) return readDate(cells.text(column));
    if (Number.isNaN(number)) return number;
    stepMs ??= timeStepMs(heading, number);
    if (stepMs === undefined)
      framer.refuse(`a period needs the unit of ${heading.name}: give the time unit, such as s`);
    return number * (stepMs ?? Number.NaN);
  };
}
