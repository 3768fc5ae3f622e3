/** Rows that people put in a table and that are no data. Files and the `lines` protocol pass over the same ones. */
import { isMissing, parseFlag } from "../../core/cells.ts";
import { isTime } from "../../core/times.ts";
import type { Cutter } from "../cells/cutter.ts";
import type { Roles } from "../roles.ts";
import { isSelfReport } from "./greetings.ts";
import { areNamedAlike, isReading } from "./header.ts";
import type { Layout } from "./layout.ts";

export type Aside = "empty" | "remark" | "header" | "totals" | "wrong-length";

/** What stands in place of the unit or the time in a row of totals. */
const SUMMARY = /^((grand |sub)?totals?|sum|summe|gesamt|average|mean):?$/i;
/** These may name a machine or the state of a sensor, so they count only in place of a time. */
const STATISTIC = /^(min(imum)?|max(imum)?|avg|median|count|std\.? ?dev\.?|mittelwert)[.:]?$/i;
const COMMENT = /^(#|\/\/|```|[-=*]{3})/;
const INFLUX_ANNOTATION = /^#(group|datatype|default)$/;
const WORDS = /^\P{L}*\p{L}.* /u;

/** Whether a row has a cell for each column, and past them nothing but a comment. Those that it may lack are added. */
export function fitsLayout(cells: Cutter, { headings, leastCells }: Layout): boolean {
  const width = headings.length;
  if (cells.count === width) return true;
  if (cells.count > width) return cells.filledCount() <= width || /^(#\s|\/\/)/.test(`${cells.text(width)} `);
  if (cells.count < leastCells) return false;
  cells.pad(width);
  return true;
}

/**
 * Why a row is no data; undefined if it is. This is slow, so ask only of a row that does not fit, has a single cell,
 * names a new unit, or has words in place of a number or its time.
 */
export function asideOf(
  cells: Cutter,
  layout: Layout,
  roles: Roles,
  isKnownUnit: (name: string) => boolean,
): Aside | undefined {
  const fits = fitsLayout(cells, layout);
  if (fits && roles.unit === 0 && opensWithSerial(cells, layout)) return undefined;
  const texts = cells.texts();
  const filled = texts.filter(Boolean);
  if (filled.length === 0) return cells.count > 0 ? "empty" : "wrong-length";
  const joined = filled.join();
  if (layout.headerRows.some((header) => header.filter(Boolean).join() === joined)) return "header";
  if (holdsTotals(texts, layout, roles)) return "totals";
  const width = layout.headings.length;
  const isComment = COMMENT.test(texts[0]) && !isMissing(texts[0]) && !isKnownUnit(texts[0]);
  const isSentence = filled.length === 1 && WORDS.test(texts[0]);
  if (!fits) {
    const isWords = !texts.some(isReading) && !isKnownUnit(texts[roles.unit ?? 0] ?? "") && /\p{L}/u.test(joined);
    return COMMENT.test(texts[0]) || isSentence || isWords ? "remark" : "wrong-length";
  }
  if (INFLUX_ANNOTATION.test(texts[0]) || (isSentence && width > 2)) return "remark";
  const leadsWithReading = layout.readings[0] === 0 && roles.unit !== 0;
  if (isComment && (leadsWithReading || (filled.length === 1 && width > 1))) return "remark";
  if (leadsWithReading && !isFlagged(texts, roles) && isSelfReport(texts, layout.headerRows.length > 0))
    return "remark";
  return !cells.hasNumber() && isMessage(texts, layout, roles, isKnownUnit) ? "remark" : undefined;
}

/** A name with a digit, beside a number, is neither totals nor a remark. A fleet may have a million such to ask of. */
function opensWithSerial(cells: Cutter, { headerRows }: Layout): boolean {
  const name = cells.text(0);
  return (
    /\d/.test(name) && cells.hasNumber() && cells.filledCount() > 1 && headerRows.every(([first]) => first !== name)
  );
}

/** In a column of text, "Average" may be a value like any other. */
function holdsTotals(texts: readonly string[], { readings }: Layout, { unit, time }: Roles): boolean {
  const first = texts.findIndex(Boolean);
  if (first === time && STATISTIC.test(texts[first])) return true;
  if (!SUMMARY.test(texts[first]) || isTime(texts[time ?? first] ?? "")) return false;
  return readings.includes(first) || [unit, time].some((column) => column === first || texts[column ?? first] === "");
}

function isFlagged(texts: readonly string[], { failed, repaired }: Roles): boolean {
  return [failed, repaired].some((column) => parseFlag(texts[column ?? -1] ?? ""));
}

/** Words that happen to make as many cells as a row has. An engine whose sensors all say OPEN is no such thing. */
function isMessage(texts: readonly string[], layout: Layout, roles: Roles, isKnownUnit: (name: string) => boolean) {
  const words = layout.readings.map((column) => texts[column]).filter((text) => !isMissing(text));
  if (words.length === 0 || isFlagged(texts, roles) || texts.some(isReading)) return false;
  if (roles.time !== undefined) return true;
  const { unit } = roles;
  if (unit === undefined) return words.some((text) => WORDS.test(text) || /[.!:]$/.test(text));
  return !isKnownUnit(texts[unit]) && !areNamedAlike(texts[unit], layout.sample.at(-1)?.[unit]);
}
