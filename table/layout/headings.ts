/** The name and unit of each column, from a header, the rows below it and the first cells. */
import { isMissing } from "../../core/cells.ts";
import { InputError, type Place } from "../../core/input-error.ts";
import { type Heading, readHeadings } from "../../core/names.ts";
import { isTime } from "../../core/times.ts";
import { isUnit } from "../../core/units.ts";
import { sharedSuffix } from "../cells/numbers.ts";
import { BRACKETED, looksLikeUnit, type Row } from "./header.ts";

/** Below its units, a Campbell logger says how each column was worked out. */
const PROCESSING = /^(|Smp|Avg|Min|Max|Tot|Std|WVc|TMn|TMx|SMM|Med|Hst|Cov|ETsz|Rso)$/;

export function headingsOf(headerRows: readonly Row[], sample: readonly Row[], width: number, place: Place): Heading[] {
  if (new Set(sample.filter(hasTimesApart).map((row) => row[2])).size > Math.max(1, sample.length / 2)) {
    const advice = "Export them at common times, or in long format (time, tag, value)";
    throw new InputError(`each signal has its own column of times, and they differ. ${advice}`, place);
  }
  // NumPy and gnuplot write the header as a comment.
  const uncommented = headerRows.map((row) => (row[0] === "#" && row.length === width + 1 ? row.slice(1) : row));
  const headings = withUnitsRow(uncommented).map((heading, column) => {
    const unit = heading.unit ?? sharedSuffix(sample, column);
    return unit ? { ...heading, unit } : heading;
  });
  // LabVIEW and others put the same time before each signal.
  const repeatsFirst = (column: number) =>
    column > 0 && headings[column].name === headings[0].name && sample.every((row) => row[column] === row[0]);
  // pandas gives an index of dates no heading.
  const isIndex = !headings[0].name && !headings.some(({ name }) => name === "time") && isTime(sample[0]?.[0] ?? "");
  return headings.map((heading, column) =>
    repeatsFirst(column) ? { name: "" } : column === 0 && isIndex ? { name: "time" } : heading,
  );
}

/** Some loggers write their row of units first. */
export function unitsAbove(rows: readonly Row[], headerAt: number): Row[] {
  const above = rows[headerAt - 1] ?? [];
  const units = above.map((cell) => (isUnit(cell.replace(BRACKETED, "$1")) ? cell : ""));
  const found = units.filter(Boolean);
  // A title may hold one by chance, and a row of groups may be "A", "B" and "C".
  const areUnits =
    found.length > Math.max(1, above.filter(Boolean).length / 3) && found.some(({ length }) => length > 1);
  return areUnits && above.length === rows[headerAt].length ? [units] : [];
}

/** Whether a row goes time, value, time, value, as the recorded values of several tags do when set side by side. */
function hasTimesApart(row: Row): boolean {
  const isPaired = row.length > 3 && row.every((cell, column) => isTime(cell) === (column % 2 === 0));
  return isPaired && row.length % 2 === 0 && row.some((cell, column) => column % 2 === 0 && cell !== row[0]);
}

/** The header's names, with the units of a row below it where the names give none. */
function withUnitsRow([names, ...below]: readonly Row[]): Heading[] {
  const units = below.find((row) => row.some(looksLikeUnit) && !row.every((cell) => PROCESSING.test(cell))) ?? [];
  return readHeadings(names).map((heading, column) => {
    const unit = (units[column] ?? "").replace(BRACKETED, "$1");
    const isBracketed = heading.name !== names[column] && heading.unit;
    return isBracketed || isMissing(unit) || /^(1|[-+=:]+)$/.test(unit) ? heading : { ...heading, unit };
  });
}
