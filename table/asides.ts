/** Rows that people put in a table and that are no data. Files and the `lines` protocol pass over the same ones. */
import type { Cutter } from "./cutter.ts";

/** What stands in place of the unit or the time in a row of totals. */
export const SUMMARY = /^((grand |sub)?totals?|sum|summe|gesamt|average|mean):?$/i;
const COMMENT = /^(#\s|\/\/|```|[-=]{3})/;

/** Whether a row that has one cell, or does not fit the table's `width`, is a sentence or a comment. */
export function isRemark(cells: Cutter, width: number, fits: boolean): boolean {
  const filled = cells.filledCount();
  if (filled === 0 || (fits && filled > 1)) return false;
  const first = cells.text(0);
  const isSentence = filled === 1 && (width > 2 || !fits) && /\p{L}.* /u.test(first);
  return isSentence || (COMMENT.test(first) && width > 1);
}
