/** The rows that lives are made of: those of the most frequent readings, or with events alone one for each period. */
import { InputError, type Place } from "../../../../core/input-error.ts";
import { formatDuration } from "../../../../core/units.ts";
import { quoted } from "../../../../core/wording.ts";
import { periodAt } from "../../../../firmware-bridge/frames/periods.ts";
import { MAX_ROWS, type Table } from "../../read/columns/table.ts";
import type { DataOptions } from "../../read/options.ts";
import type { Tally } from "../../read/tally.ts";
import type { Entry } from "../logs/maintenance-log.ts";
import { epochOf, timesAs } from "../rows/clocks.ts";
import { inTimeOrder, unitFinder } from "../rows/join.ts";
import { findLives, type Span } from "../rows/spans.ts";

/** A log entry this share of the record's length past the last event shows that the record went on. */
const MOST_LENGTHENING = 0.05;

export interface Timeline {
  /** It tells what the times are. Its rows are those of the spans if it `hasReadings`. */
  readonly table: Table;
  readonly hasReadings: boolean;
  /** By row. */
  readonly times: Float64Array | undefined;
  readonly spans: readonly Span[];
  placeOf(row: number): Place;
}

export function timelineOfReadings(table: Table, options: DataOptions, tally: Tally): Timeline {
  const spans = findLives(table, options, tally);
  return { table, hasReadings: true, times: table.time?.values, spans, placeOf: (row) => table.placeOf(row) };
}

export function unitsOf(timelines: readonly Timeline[]): string[] {
  return [...new Set(timelines.flatMap(({ spans }) => spans.map(({ unit }) => unit)))];
}

/** Milliseconds for each 1 in the time column. */
export function stepMsOf(table: Table): number {
  const { time } = table;
  if (!time || time.stepMs) return time?.stepMs ?? 1;
  const advice = epochOf(table)?.lacksZone ? "d if these are a spreadsheet's dates, or else such as s" : "such as s";
  throw new InputError(
    `a period needs the unit of ${quoted(time.heading.name)}: add --time-unit, ${advice}`,
    table.placeOf(0),
  );
}

/** Every unit that has an event was watched from the first event of any unit to the last, unless it ran to failure. */
export function timelineOfEvents(
  logs: readonly Table[],
  entries: readonly Entry[],
  periodMs: number | undefined,
): Timeline {
  const [table] = logs;
  const place = { file: table.parts[0].file };
  if (!periodMs) throw new InputError("a log of events with no readings beside it needs --period, such as 1h", place);
  const stepMs = stepMsOf(table);
  const extents = extentsOf(logs).map(({ unit, first, last }) => {
    return { unit, first: periodAt(first * stepMs, periodMs), last: periodAt(last * stepMs, periodMs) };
  });
  const first = extents.reduce((least, extent) => Math.min(least, extent.first), Number.POSITIVE_INFINITY);
  const lastEvent = extents.reduce((greatest, extent) => Math.max(greatest, extent.last), first);
  const last = entries
    .map(({ latest }) => periodAt(latest * stepMs, periodMs))
    .reduce(
      (end, period) => (period - lastEvent <= (lastEvent - first) * MOST_LENGTHENING ? Math.max(end, period) : end),
      lastEvent,
    );
  if ((last - first + 1) * extents.length > MAX_ROWS) {
    throw new InputError(
      `these events span too many periods of ${formatDuration(periodMs)}; choose a longer --period`,
      place,
    );
  }
  const rows = new Uint32Array(last - first + 1).map((_, row) => row);
  const times = Float64Array.from(rows, (row) => ((first + row) * periodMs) / stepMs);
  const spans = extents.map(({ unit, ...own }): Span => {
    if (!table.parts[0].runsToFailure) return { unit, rows, ending: "open" };
    return { unit, rows: rows.subarray(own.first - first, own.last - first + 1), ending: "failed" };
  });
  return { table, hasReadings: false, times, spans, placeOf: () => place };
}

function extentsOf(logs: readonly Table[]) {
  const extents: { unit: string; first: number; last: number }[] = [];
  for (const log of logs) {
    const times = timesAs(logs[0], log);
    const find = unitFinder(extents.map(({ unit }) => unit));
    for (const { unit, rows } of inTimeOrder(log)) {
      const [first, last] = [times[rows[0]], times[rows[rows.length - 1]]];
      const known = extents[find(unit)];
      if (known) [known.first, known.last] = [Math.min(known.first, first), Math.max(known.last, last)];
      else if (log === logs[0] || log.roles.unit?.name) extents.push({ unit, first, last });
    }
  }
  return extents;
}
