/**
 * Dates and times as people and historians spell them. A time with no zone is read as UTC, so that the result does
 * not depend on the machine.
 */
import type { Heading } from "./names.ts";
import { timeUnitMs } from "./units.ts";

export type DateOrder = "dmy" | "mdy";

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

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

/** Hours ahead of UTC, for the short names of zones that have one usual meaning. */
const ZONES: Record<string, number> = {
  ...{ z: 0, utc: 0, gmt: 0, wet: 0, west: 1, bst: 1, cet: 1, cest: 2, mez: 1, mesz: 2, eet: 2, eest: 3 },
  ...{ est: -5, edt: -4, cst: -6, cdt: -5, mst: -7, mdt: -6, pst: -8, pdt: -7, akst: -9, akdt: -8, hst: -10 },
  ...{ msk: 3, sast: 2, sgt: 8, hkt: 8, jst: 9, kst: 9, awst: 8, acst: 9.5, acdt: 10.5, aest: 10, aedt: 11 },
  ...{ nzst: 12, nzdt: 13 },
};

export const ZONE_NAME = /(?:Africa|America|Antarctica|Asia|Atlantic|Australia|Europe|Indian|Pacific|Etc|US)\/[\w/+-]+/;

/** With no date it may be a duration, of any number of hours. */
const CLOCK = String.raw`(\d{1,6}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*([ap]\.? ?m\.?)?`;
const ZONE = String.raw`\s*((?:${Object.keys(ZONES).join("|")})?(?: ?[-+][01]?\d(?::?[0-5]\d)?)?)`;
const ZONE_ALONE = new RegExp(`^${ZONE}$`, "i");
const DATE_AND_CLOCK = new RegExp(String.raw`^(?:(.{6,40}?)(?:[-t_]|,?\s+))?${CLOCK}${ZONE}$`, "i");
/** Rarer spellings, and how to write them as the usual ones. */
const RESPELLINGS: readonly [RegExp, string][] = [
  // 20240309T140500 and 20240309
  [/^(\d{4})(\d\d)(\d\d)[T_ ]?(\d\d)(\d\d)(?=\d\d(\D|$))/, "$1-$2-$3 $4:$5:"],
  [/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3"],
  // As in file names: 2024.03.09.14.05.00 and 2024-03-09_14-05-00
  [/^(\d{4})[-._](\d\d)[-._](\d\d)[-._T ](\d\d)[-._](\d\d)[-._](?=\d\d(\D|$))/, "$1-$2-$3 $4:$5:"],
  // Java, JavaScript and Go add the zone's name to its offset.
  [/(?<=[-+]\d\d:?\d\d|Z) ?(\[.+\]|\(.+\)| [A-Z]{3,5})$/, ""],
  // C and Java: Sat Mar 9 14:05:00 CET 2024
  [/^(\w+ \w+ +\d+) (\d\d:.+) (\d{4})$/, "$1 $3 $2"],
  // Oracle: 09-MAR-24 02.05.00 PM
  [/ (\d\d)\.(\d\d)\.(?=\d\d)/, " $1:$2:"],
  // SAS: 09MAR2024:14:05:00
  [/^(\d\d)([a-z]{3})(\d{4}):/i, "$1 $2 $3 "],
  // Kibana and IFTTT: Mar 9, 2024 @ 14:05:00
  [/ (@|at) (?=\d)/, " "],
  // A PLC: DT#2024-03-09-14:05:00
  [/^L?DTL?#/, ""],
  // Milliseconds after a colon
  [/(?<=:\d\d:\d\d):(?=\d{3}$)/, "."],
  // The time of day first
  [/^(\d\d?:[\d:.]+(?: ?[ap]m)?),? (\d+[-/.]\w+[-/.]\d+)$/i, "$2 $1"],
  // A sketch that prints its clock's numbers as they are: 14:5:0
  [/(?<=[ T]\d\d?:(\d\d?:)?)\d(?!\d)/g, "0$&"],
  [/^(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]/, "$1-$2-$3"],
];
/** A duration as pandas and .NET write one: "2 days 01:30:00" and "2.01:30:00". */
const DAYS_AND_HOURS = /^(\d{1,4})(?: days?,? |\.)(\d\d?)(?=:\d\d:)/;
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+/;
const DATE_PARTS = /^(\d{1,4}|\p{L}{3,})(?:st|nd|rd|th)?([-/., ]+)(\d\d?|\p{L}{3,})(?:st|nd|rd|th)?[-/., ]+(\d{1,4})$/u;

/** Neighbouring rows mostly share their date, so the last one is remembered. */
let lastDate = { text: "", dmy: Number.NaN, mdy: Number.NaN };

/**
 * Milliseconds since 1970 for a date with or without a time, or since midnight for a time alone; NaN for other text.
 * `order` settles dates such as 01/02/2024. Those with points, as in 01.02.2024, always have the day first.
 */
export function parseTime(text: string, order: DateOrder): number {
  const timeMs = parseUsual(text, order);
  if (!Number.isNaN(timeMs)) return timeMs;
  const usual = respelt(text);
  return usual === text ? Number.NaN : parseUsual(usual, order);
}

function respelt(text: string): string {
  const respelling = RESPELLINGS.find(([rare]) => text.search(rare) >= 0);
  if (respelling) return text.replace(...respelling);
  return text.replace(DAYS_AND_HOURS, (_, days, hours) => String(24 * Number(days) + Number(hours)));
}

function parseUsual(text: string, order: DateOrder): number {
  const match = DATE_AND_CLOCK.exec(text);
  if (!match) return parseDate(text, order);
  const [, date, hours, minutes, seconds = "0", half, zone] = match;
  const hour = half ? (Number(hours) % 12) + (/^p/i.test(half) ? 12 : 0) : Number(hours);
  const second = Number(seconds.replace(",", "."));
  if ((date && hour > 24) || Number(minutes) > 59 || second >= 61) return Number.NaN;
  return (date ? parseDate(date, order) : 0) + (hour * 60 + Number(minutes)) * 60_000 + second * 1000 - offsetMs(zone);
}

/** How far a time's zone is ahead of UTC; undefined if it states none. */
export function zoneMsOf(text: string): number | undefined {
  const zone = (DATE_AND_CLOCK.exec(text) ?? DATE_AND_CLOCK.exec(respelt(text)))?.[6];
  return zone ? offsetMs(zone) : undefined;
}

/** The same for a zone on its own, such as "CET" or "GMT-07:00"; undefined for other text. */
export function parseOffset(zone: string): number | undefined {
  return zone && ZONE_ALONE.test(zone) ? offsetMs(zone.trim()) : undefined;
}

export function isZone(cell: string): boolean {
  return parseOffset(cell) !== undefined || ZONE_NAME.test(cell);
}

function offsetMs(zone: string): number {
  if (zone === "" || zone === "Z") return 0;
  const [, sign, hours, minutes = "0"] = /([-+])([01]?\d):?(\d\d)?$/.exec(zone) ?? [];
  if (!sign) return ZONES[zone.toLowerCase()] * HOUR_MS;
  return Number(`${sign}1`) * (Number(hours) * HOUR_MS + Number(minutes) * 60_000);
}

/** Whether a number in a time column is a date run together, as 20240309140500 is, or 20240309 under "date". */
export function isCompactDate({ name }: Heading, value: number): boolean {
  const isDay = value > 1969e4 && value < 2100e4 && /dat|day/i.test(name);
  return isDay || (value > 1969e10 && value < 2100e10);
}

/** A plain number is none, even if it could be a date run together. */
export function isTime(cell: string): boolean {
  if (/^(\D*|-?\d+(\.\d+)?)$/.test(cell)) return false;
  return !Number.isNaN(parseTime(cell, "dmy")) || !Number.isNaN(parseTime(cell, "mdy"));
}

/** Whether a time that `parseTime` reads has no date. */
export function isClockTime(text: string): boolean {
  return (/^\d+:/.test(text) && !/ \d+[-/.]/.test(text)) || DAYS_AND_HOURS.test(text);
}

/**
 * The milliseconds in one step of a time column of plain numbers. Its heading may say, as "t [s]", "time_ms" and "day"
 * do. Otherwise only Unix times of 2001 to 2096, and a spreadsheet's days in a column of dates, are told by their size.
 */
export function timeStepMs({ name, unit }: Heading, example: number): number | undefined {
  const lastWord = name.split(/[\s_/]+|(?<=[a-z]{2})(?=[A-Z])/).at(-1) ?? name;
  const isSerialDate = /^dat(e|um)/i.test(name) && example > 30_000 && example < 70_000;
  return timeUnitMs(unit ?? "") ?? timeUnitMs(lastWord) ?? (isSerialDate ? DAY_MS : unixStepMs(example));
}

export function unixStepMs(example: number): number | undefined {
  return [1e3, 1, 1e-3, 1e-6].find((stepMs) => example * stepMs >= 1e12 && example * stepMs < 4e12);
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

/**
 * Whether the last of three evenly spaced times starts the hour that local clocks show twice: from 1, 2 or 3 on a
 * Sunday of April, October or November.
 */
export function endsSummerTime(twoBefore: number, before: number, after: number): boolean {
  const keepsItsPace = before > twoBefore && after + HOUR_MS - before === before - twoBefore;
  if (!keepsItsPace) return false;
  const date = new Date(after);
  return date.getUTCDay() === 0 && [3, 9, 10].includes(date.getUTCMonth()) && [1, 2, 3].includes(date.getUTCHours());
}
