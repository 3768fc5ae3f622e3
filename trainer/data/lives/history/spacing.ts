/** How far apart the rows of a life are in time, and what follows from it. */
import { InputError } from "../../../../core/input-error.ts";
import { nameKey } from "../../../../core/names.ts";
import { spellSpan } from "../../../../core/spans.ts";
import { formatDuration } from "../../../../core/units.ts";
import { grouped } from "../../../../core/wording.ts";
import { offPace, TOLERANCE } from "../../../../firmware-bridge/frames/pace.ts";
import type { Fleet } from "../../fleet.ts";
import type { Stretch } from "../../read/columns/order.ts";
import type { Table } from "../../read/columns/table.ts";
import type { DataOptions } from "../../read/options.ts";
import { shareFrame } from "../rows/spans.ts";
import { stepMsOf } from "./timeline.ts";

/** The usual step is the median of about this many, spread over the rows. */
const SAMPLE_SIZE = 10_000;
/** With this share of their steps regular, rows are evenly spaced. Working days alone have 0.8. */
const EVEN_SHARE = 0.75;
const MOST_PERIODS_A_ROW = 100;
const COUNTED_FRAMES = /^(?:time(?:in)?)?(cycle|step|flight|trip|batch|run|shot|stroke|pass)s?$/;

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
  const steps = new Float32Array(table.rowCount);
  let [count, longestGap, longestGapRow] = [0, 0, 0];
  for (const { rows } of stretches) {
    for (let at = 1; at < rows.length; at++) {
      const step = times[rows[at]] - times[rows[at - 1]];
      if (step > 0 || !shareFrame(table, rows[at], rows[at - 1])) steps[count++] = step;
      if (step > longestGap) [longestGap, longestGapRow] = [step, rows[at]];
    }
  }
  // The golden ratio keeps the sample out of step with any rhythm in the data.
  const sample: number[] = [];
  for (let nth = 0; nth < Math.min(count, SAMPLE_SIZE); nth++) {
    const step = steps[count > SAMPLE_SIZE ? Math.floor(((nth * 0.618034) % 1) * count) : nth];
    if (step > 0) sample.push(step);
  }
  if (sample.length === 0) return undefined;
  const usual = new Float32Array(sample).sort()[(sample.length - 1) >> 1];
  let [regular, gaps] = [0, 0];
  for (let at = 0; at < count; at++) {
    if (steps[at] > usual * TOLERANCE) gaps++;
    else if (steps[at] >= usual / TOLERANCE) regular++;
  }
  return { usual, isEven: regular >= count * EVEN_SHARE, gaps, longestGap, longestGapRow };
}

export interface Timing {
  /** What a frame stands for, as a monitor is to remember it. */
  readonly pace: Pick<Fleet, "periodMs" | "spacingMs" | "frameUnit">;
  /** What the rows are gathered to, and the time from frame to frame in their own terms. */
  readonly sampling: { readonly periodMs?: number; readonly spacingMs?: number; readonly frameStep: number };
  readonly remarks: readonly string[];
}

/** Tables at different rates `needsPeriod`, through which the slower readings stand; it is the finest table's spacing. */
export function timingOf(
  table: Table,
  spacing: Spacing | undefined,
  asked: { periodMs?: number; needsPeriod: boolean },
  { monitor, replaying }: DataOptions,
): Timing {
  const { time } = table;
  const rowMs = spacing && time?.spanMs(spacing.usual);
  const trainedMs = monitor?.spacingMs;
  const periodMs = asked.periodMs ?? (asked.needsPeriod ? (trainedMs ?? rowMs ?? stepMsOf(table)) : undefined);
  const place = { file: table.parts[0].file };
  if (trainedMs && periodMs && periodMs !== trainedMs) {
    throw new InputError(
      `the rules count frames of ${formatDuration(trainedMs)}, so --period cannot be ${formatDuration(periodMs)}`,
    );
  }
  if (trainedMs && rowMs && rowMs > trainedMs * TOLERANCE && !periodMs) {
    throw new InputError(offPace(`every ${formatDuration(rowMs)}`, trainedMs), place);
  }
  const remarks = spacing ? describeSpacing(table, spacing, periodMs ?? trainedMs, periodMs !== undefined) : [];
  if (periodMs && !time) remarks.push("There is no time column, so each row is taken as one period.");
  if (periodMs && time)
    return { pace: { periodMs }, sampling: { periodMs, frameStep: periodMs / stepMsOf(table) }, remarks };
  const spacingMs = periodMs ? undefined : (trainedMs ?? (spacing?.isEven ? rowMs : undefined));
  const isCount = spacing?.usual === 1 && !rowMs;
  const frameUnit = isCount ? COUNTED_FRAMES.exec(nameKey(time?.heading.name ?? ""))?.[1] : undefined;
  // A gateway holds its rows only to a spacing that its monitor knows.
  const heldToMs = time?.stepMs && (trainedMs || !replaying) ? spacingMs : undefined;
  const frameStep = heldToMs ? heldToMs / stepMsOf(table) : (spacing?.usual ?? 1);
  return { pace: { periodMs, spacingMs, frameUnit }, sampling: { spacingMs: heldToMs, frameStep }, remarks };
}

/** What the user should hear about the rows' times. */
function describeSpacing(table: Table, spacing: Spacing, frameMs: number | undefined, isPeriod: boolean): string[] {
  const { time } = table;
  const [rowMs, pace] = [time?.spanMs(spacing.usual) ?? Number.NaN, time?.spellSpan(spacing.usual)];
  const remarks: string[] = [];
  if (frameMs && rowMs > frameMs * MOST_PERIODS_A_ROW) {
    throw new InputError(`rows come every ${pace}, far too seldom for a period of ${formatDuration(frameMs)}`);
  }
  if (frameMs && rowMs > frameMs * TOLERANCE)
    remarks.push(`Rows come every ${pace}, less often than the period, so frames repeat them.`);
  if (frameMs && !isPeriod && rowMs < frameMs / TOLERANCE) {
    remarks.push(`Rows come every ${pace}, and are gathered to the ${formatDuration(frameMs)} of training.`);
  }
  if (!isPeriod && !spacing.isEven) remarks.push("Rows are unevenly spaced in time; --period makes even frames.");
  if (spacing.isEven && spacing.gaps > 0) {
    const { file, line } = table.placeOf(spacing.longestGapRow);
    const longestGap = time?.stepMs ? spellSpan(spacing.longestGap, { spacingMs: time.stepMs }) : spacing.longestGap;
    const longest = `the longest ${longestGap}, before ${file}:${line}`;
    remarks.push(`Gaps in time, taken as stops: ${grouped(spacing.gaps)} (${longest}).`);
  }
  return remarks;
}
