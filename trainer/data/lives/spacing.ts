/** How far apart the rows of a life are in time, and what follows from it. */
import { InputError } from "../../../core/input-error.ts";
import { formatDuration } from "../../../core/units.ts";
import { grouped } from "../../../core/wording.ts";
import type { Stretch } from "../read/order.ts";
import type { Table } from "../read/table.ts";

/** The usual step is the median of about this many, spread over the rows. */
const SAMPLE_SIZE = 10_000;
/** A step within this factor of the usual one is regular; a longer one is a gap. */
const TOLERANCE = 1.5;
/** With this share of their steps regular, rows are evenly spaced. Working days alone have 0.8. */
const EVEN_SHARE = 0.75;
const MOST_PERIODS_A_ROW = 100;

interface Spacing {
  /** In the time column's own unit. */
  readonly usual: number;
  readonly isEven: boolean;
  readonly gaps: number;
  readonly longestGap: number;
  /** The row after the longest gap. */
  readonly longestGapRow: number;
}

export function measureSpacing(stretches: readonly Stretch[], table: Table): Spacing | undefined {
  if (!table.time) return undefined;
  const times = table.time.values;
  // In long format, rows share their times.
  const skipsTies = table.roles.value !== undefined;
  const steps = new Float32Array(table.rowCount);
  let [count, longestGap, longestGapRow] = [0, 0, 0];
  for (const { rows } of stretches.filter((stretch) => !table.isExported(stretch))) {
    for (let at = 1; at < rows.length; at++) {
      const step = times[rows[at]] - times[rows[at - 1]];
      if (step > 0 || !skipsTies) steps[count++] = step;
      if (step > longestGap) [longestGap, longestGapRow] = [step, rows[at]];
    }
  }
  // The golden ratio keeps the sample out of step with any rhythm in the data.
  const pick = (_: unknown, nth: number) =>
    steps[count > SAMPLE_SIZE ? Math.floor(((nth * 0.618034) % 1) * count) : nth];
  const sample = Float32Array.from({ length: Math.min(count, SAMPLE_SIZE) }, pick).filter((step) => step > 0);
  if (sample.length === 0) return undefined;
  const usual = sample.sort()[(sample.length - 1) >> 1];
  let [regular, gaps] = [0, 0];
  for (let at = 0; at < count; at++) {
    if (steps[at] > usual * TOLERANCE) gaps++;
    else if (steps[at] >= usual / TOLERANCE) regular++;
  }
  return { usual, isEven: regular >= count * EVEN_SHARE, gaps, longestGap, longestGapRow };
}

/** The time that a frame stands for, if it is known, and what the user should hear about the rows' times. */
export function describeTiming(stretches: readonly Stretch[], table: Table, periodMs: number | undefined) {
  const { time } = table;
  const spacing = measureSpacing(stretches, table);
  const rowMs = spacing && time?.spanMs(spacing.usual);
  const remarks: string[] = [];
  if (periodMs && !time && table.firstHistory)
    remarks.push("There is no time column, so each row is taken as one period.");
  if (spacing && time) {
    if (periodMs && rowMs && rowMs > periodMs * TOLERANCE) {
      const pace = time.spellSpan(spacing.usual);
      if (rowMs > periodMs * MOST_PERIODS_A_ROW) {
        throw new InputError(`rows come every ${pace}, far too seldom for a period of ${formatDuration(periodMs)}`);
      }
      remarks.push(`Rows come every ${pace}, less often than the period, so frames repeat them.`);
    }
    if (!periodMs && !spacing.isEven) remarks.push("Rows are unevenly spaced in time; --period makes even frames.");
    if (spacing.isEven && spacing.gaps > 0) {
      const { file, line } = table.placeOf(spacing.longestGapRow);
      const longest = `the longest ${time.spellSpan(spacing.longestGap)}, before ${file}:${line}`;
      remarks.push(`Gaps in time, taken as stops: ${grouped(spacing.gaps)} (${longest}).`);
    }
  }
  return { frameMs: periodMs ?? (spacing?.isEven ? rowMs : undefined), remarks };
}
