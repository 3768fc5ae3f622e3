/** What the heading of a time column says of its times. A monitor remembers the options of training in the same way. */
import { formatHeading, type Heading, nameKey, splitHeading } from "../../core/names.ts";
import { parseOffset, ZONE_NAME } from "../../core/times.ts";
import { timeUnitMs } from "../../core/units.ts";
import type { TimeOptions } from "../options.ts";

const OFFSET = /(?:UTC|GMT) ?[-+][\d:]+|(?<![a-z])[-+]\d\d:\d\d|(?<=[ (])[-+][01]\d[034][05]\b/i;
const ORDERS = { dmy: /\bdmy\b|\b(dd?|tt)\W+mm?\W+[yj]/i, mdy: /\bmdy\b|\bmm?\W+dd?\W+y/i };
/** India, Ireland or Israel; the Atlantic or Arabia; the Gulf or South Georgia. */
const AMBIGUOUS_ZONE = /(?<![A-Za-z])[IAG]ST(?![A-Za-z])/;
const FORMAT = "format ";
const ZONE = "zone ";

/** As in "t [s]", "Date (MM/DD/YYYY)", "Date Time, GMT-07:00" and "time [Europe/Berlin]". */
export function timeOptionsOf(heading: Heading): TimeOptions {
  const notes = heading.unit?.split("; ") ?? [];
  const noted = (label: string) => notes.find((note) => note.startsWith(label))?.slice(label.length);
  const text = [heading.name, ...notes.filter((note) => !note.startsWith(FORMAT))].join(" ").replace("−", "-");
  // "Time west" and "est_time" name no zone.
  const shortZone = text
    .match(/(?<![A-Za-z])([A-Z]{3,4}|utc)(?![A-Za-z])/g)
    ?.find((word) => parseOffset(word) !== undefined);
  return {
    timeUnit: notes.find(timeUnitMs),
    dateOrder: (["dmy", "mdy"] as const).find((order) => ORDERS[order].test(text)),
    dateFormat: noted(FORMAT),
    timeZone: noted(ZONE) ?? (ZONE_NAME.exec(text) ?? OFFSET.exec(text))?.[0] ?? shortZone,
  };
}

/** A short name of several zones, if the heading has one. */
export function ambiguousZoneOf(heading: Heading): string | undefined {
  return AMBIGUOUS_ZONE.exec(formatHeading(heading))?.[0];
}

/** The column's name, with what a later file or feed may leave unsaid: "t [s]", "date [dmy; zone Europe/Berlin]". */
export function rememberTime(name: string, { timeUnit, dateOrder, dateFormat, timeZone }: TimeOptions): string {
  const notes = [timeUnit, dateOrder, dateFormat && FORMAT + dateFormat, timeZone && ZONE + timeZone];
  return formatHeading({ name, unit: notes.filter(Boolean).join("; ") });
}

/** What a monitor remembers holds only for a column of the same name. */
export function recallTime({ name }: Heading, remembered = ""): TimeOptions {
  const heading = splitHeading(remembered);
  return nameKey(heading.name) === nameKey(name) ? timeOptionsOf(heading) : {};
}
