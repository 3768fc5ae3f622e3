/** Tells what a device says as it starts from a header, and from a row of readings. */
import { splitHeading } from "../../core/names.ts";
import { namesARole } from "../roles.ts";
import { isReading, type Row } from "./header.ts";

const START_UP =
  /[.!:]$|^v?\d|\b(ready|ok|start\w*|boot\w*|init\w*|hello|welcome|logger|monitor|firmware|wait|mk ?\d|v\d+\.\d)\b/i;
/** What a device tells of itself, with a number after it. */
const SELF_REPORT = /^(firmware|fw|ver(sion)?|rev(ision)?|build|baud(rate)?|boot|found)\b/i;
/** Headings name what is measured, number their channels, or are written as in a program. */
const HEADING = new RegExp(
  "temp|press|speed|rpm|volt|curr|power|flow|level|load|torque|vib|hum|oil|cool|fuel|druck|drehzahl|value" +
    "|_|^(\\p{L}|ch(annel)?|col(umn)?|sensor) ?\\d*$",
  "iu",
);
/** What a failed sensor may say in place of its number. In capitals, any word is taken for such. */
const SENSOR_STATE =
  /^(open|short|trip|fault|fail|broken|off|over|under|low|high|err|bad|invalid|unknown|disconn|timeout|not?\b)/i;

/** Whether words above rows of the usual width, of which `knownCount` are usual names, head no other columns. */
export function isGreeting(row: Row, isSpaced: boolean, knownCount: number): boolean {
  if (row.some((cell) => START_UP.test(cell))) return true;
  if (row.some((cell) => splitHeading(cell).unit || (!isSpaced && namesARole(cell)))) return false;
  const isLowerCase = row.length > 2 && row.every((cell) => /^[a-z\d]*$/.test(cell));
  return isSpaced || (knownCount === 0 && !isLowerCase && !row.some((cell) => HEADING.test(cell)));
}

/** For a row that has a word where its first reading should be, such as "Firmware 2". With no header, more is doubted. */
export function isSelfReport(row: Row, hasHeader: boolean): boolean {
  const [first] = row;
  const isName = !hasHeader && /^\p{Lu}\p{Ll}{2}/u.test(first) && !SENSOR_STATE.test(first);
  return (isName || SELF_REPORT.test(first)) && row.filter(isReading).length <= row.length / 2;
}
