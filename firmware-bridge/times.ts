/**
 * Dates and times as people and historians spell them. A time with no zone is read as UTC, so that the result does
 * not depend on the machine.
 */
import { type Heading, nameKey, splitHeading } from "./names.ts";
import { timeUnitMs } from "./units.ts";

export type DateOrder = "dmy" | "mdy";

export const DAY_MS = 86_400_000;

/** The first letters of each month in English, German, French, Spanish and Italian. */
const MONTHS = [
  /^(jan|jän|ene|gen)/,
  /^(feb|fév|fev)/,
  /^(mar|mär|mrz)/,
  /^(apr|avr|abr)/,
  /^(may|mai|mag)/,
  /^(jun|juin|giu)/,
  /^(jul|juil|lug)/,
  /^(aug|aoû|aou|ago)/,
  /^(sep|set)/,
  /^(oct|okt|ott)/,
  /^nov/,
  /^(dec|dez|déc|dic)/,
];

const CLOCK = String.raw`(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*([ap]\.?m\.?)?`;
const ZONE = String.raw`\s*(?:z|(?:utc|gmt)?(?:([-+])(\d\d?):?(\d\d)?)?)`;
const DATE_AND_CLOCK = new RegExp(String.raw`^(?:(.{6,40}?)(?:t|,?\s+|_))?${CLOCK}${ZONE}$`, "i");
const COMPACT = /^(\d{4})(\d\d)(\d\d)[T_ ](\d\d)(\d\d)(?=\d\d)/;
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+/;
const DATE_PARTS = /^(\d{1,4}|\p{L}{3,})(?:st|nd|rd|th)?([-/., ]+)(\d\d?|\p{L}{3,})(?:st|nd|rd|th)?[-/., ]+(\d{1,4})$/u;

/** Neighbouring rows mostly share their date, so the last one is remembered. */
let lastDate = { text: "", dmy: Number.NaN, mdy: Number.NaN };

/**
 * Milliseconds since 1970 for a date with or without a time, or since midnight for a time alone; NaN for other text.
 * `order` settles dates such as 01/02/2024. Those with points, as in 01.02.2024, always have the day first.
 */
export function parseTime(text: string, order: DateOrder): number {
  const match = DATE_AND_CLOCK.exec(text);
  if (!match) {
    return COMPACT.test(text) ? parseTime(text.replace(COMPACT, "$1-$2-$3T$4:$5:"), order) : parseDate(text, order);
  }
  const [, date, hours, minutes, seconds = "0", half, zoneSign, zoneHours, zoneMinutes = "0"] = match;
  const hour = half ? (Number(hours) % 12) + (/^p/i.test(half) ? 12 : 0) : Number(hours);
  const second = Number(seconds.replace(",", "."));
  if ((date && hour > 24) || Number(minutes) > 59 || second >= 61) return Number.NaN;
  const zone = zoneSign ? Number(`${zoneSign}1`) * (Number(zoneHours) * 60 + Number(zoneMinutes)) : 0;
  return (date ? parseDate(date, order) : 0) + (hour * 60 + Number(minutes) - zone) * 60_000 + second * 1000;
}

export function isTime(cell: string): boolean {
  return !Number.isNaN(parseTime(cell, "dmy")) || !Number.isNaN(parseTime(cell, "mdy"));
}

/** Whether a time that `parseTime` reads has no date. */
export function isClockTime(text: string): boolean {
  return /^\d\d?:/.test(text);
}

/**
 * The milliseconds in one step of a time column of plain numbers. Its heading may say, as "t [s]", "time_ms" and "day"
 * do. Otherwise only Unix times of 2001 to 2096, and a spreadsheet's days in a column of dates, are told by their size.
 */
export function timeStepMs({ name, unit }: Heading, example: number): number | undefined {
  const lastWord = name.split(/[\s_]+/).at(-1) ?? name;
  const unixStepMs = [1e3, 1, 1e-3, 1e-6].find((stepMs) => example * stepMs >= 1e12 && example * stepMs < 4e12);
  const isSerialDate = /^dat(e|um)/i.test(name) && example > 30_000 && example < 70_000;
  return timeUnitMs(unit ?? lastWord) ?? (isSerialDate ? DAY_MS : unixStepMs);
}

/** A monitor remembers its time column with the unit or date order, as "t [s]" or "date [dmy]". A heading's own wins. */
export function asRemembered(heading: Heading, remembered = ""): Heading {
  const { name, unit } = splitHeading(remembered);
  return heading.unit || nameKey(name) !== nameKey(heading.name) ? heading : { name: heading.name, unit };
}

export function dateOrderOf({ unit }: Heading): DateOrder | undefined {
  return unit === "dmy" || unit === "mdy" ? unit : undefined;
}

function parseDate(text: string, order: DateOrder): number {
  if (text !== lastDate.text) lastDate = { text, dmy: readDate(text, "dmy"), mdy: readDate(text, "mdy") };
  return lastDate[order];
}

function readDate(text: string, order: DateOrder): number {
  const [, first, between, second, third] = DATE_PARTS.exec(text.toLowerCase().replace(WEEKDAY, "")) ?? [];
  if (!first) return Number.NaN;
  if (/^\d{4}$/.test(first)) return calendarDay(first, second, third);
  const isName = (part: string) => Number.isNaN(Number(part));
  const monthFirst = isName(first) || (order === "mdy" && between !== "." && !isName(second));
  return monthFirst ? calendarDay(third, first, second) : calendarDay(third, second, first);
}

function calendarDay(yearText: string, monthText: string, dayText: string): number {
  if (yearText.length !== 2 && yearText.length !== 4) return Number.NaN;
  // Two digits mean 1969 to 2068, as in POSIX.
  const century = yearText.length === 4 ? 0 : Number(yearText) < 69 ? 2000 : 1900;
  const month = /^\d/.test(monthText) ? Number(monthText) - 1 : MONTHS.findIndex((name) => name.test(monthText));
  const date = new Date(Date.UTC(century + Number(yearText), month, Number(dayText)));
  return date.getUTCMonth() === month && date.getUTCDate() === Number(dayText) ? date.getTime() : Number.NaN;
}
