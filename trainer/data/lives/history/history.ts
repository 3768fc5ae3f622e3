/** All the tables but a gateway's exports, joined on one timeline that the maintenance logs have cut into lives. */
import { InputError } from "../../../../core/input-error.ts";
import { quoted, quotedList } from "../../../../core/wording.ts";
import { orderRows, type Stretch } from "../../read/columns/order.ts";
import type { Table } from "../../read/columns/table.ts";
import type { DataOptions } from "../../read/options.ts";
import type { Tally } from "../../read/tally.ts";
import { type Entry, flaggedEntries, mayNameParts } from "../logs/maintenance-log.ts";
import { firstWhere, inTimeOrder, type Joined, join, tellOfLacking } from "../rows/join.ts";
import { applyLogs } from "./maintenance.ts";
import { measureSpacing, type Timing, timingOf } from "./spacing.ts";
import type { Tables } from "./tables.ts";
import { type Timeline, timelineOfEvents, timelineOfReadings, unitsOf } from "./timeline.ts";

/** Tables are at one rate if this share of the timeline's rows have a row of their time in the other. */
const SAME_RATE_SHARE = 0.75;

export interface History {
  readonly timeline: Timeline;
  readonly timing: Timing;
  readonly readings: readonly Joined[];
  readonly events: readonly Joined[];
}

export function readHistory(
  tables: Tables,
  logged: readonly Entry[],
  periodMs: number | undefined,
  options: DataOptions,
  tally: Tally,
): History {
  const [main, ...others] = tables.readings;
  const uncut = main ? timelineOfReadings(main, options, tally) : timelineOfEvents(tables.events, logged, periodMs);
  const units = unitsOf([uncut]);
  const joined = (table: Table, stretches: readonly Stretch[]) => join(table, stretches, uncut.table, units, tally);
  const endsNoLife = () => false;
  const readings = others.map((table) => joined(table, orderRows(table, endsNoLife, tally)));
  const events = tables.events.map((table) => joined(table, inTimeOrder(table)));
  if (readings.length + events.length > 0) refuseRestarts(uncut);
  for (const other of readings) tellOfLacking(other, units, tally);
  if (!options.component) for (const table of tables.all) tellOfParts(table, tally);

  const spacing = main && measureSpacing(uncut.spans, main);
  const isOneRate = readings.every((other) => shareOfCommonTimes(uncut, other) >= SAME_RATE_SHARE);
  const timing = timingOf(uncut.table, spacing, { periodMs, needsPeriod: !isOneRate }, options);
  const flagged = [
    ...readings.map((each) => flaggedEntries(each, false, options)),
    ...events.map((each) => flaggedEntries(each, true, options)),
  ];
  const timeline = applyLogs(uncut, [...logged, ...flagged.flat()], spacing?.usual ?? timing.sampling.frameStep, tally);
  return { timeline, timing, readings, events };
}

function refuseRestarts({ spans, times, placeOf }: Timeline): void {
  for (const [index, { unit, rows }] of spans.entries()) {
    const before = spans[index - 1];
    if (!times || before?.unit !== unit || times[rows[0]] >= times[before.rows[before.rows.length - 1]]) continue;
    throw new InputError(
      `the time of ${quoted(unit)} starts again, so no other table can be joined to it`,
      placeOf(rows[0]),
    );
  }
}

function tellOfParts({ inputs, parts }: Table, tally: Tally): void {
  for (const { name, words } of inputs.filter((column) => mayNameParts(column.name, column.words.filter(Boolean)))) {
    const advice = `if ${quoted(name)} (${quotedList(words.filter(Boolean), 3)}) names a part that failed, add --component ${quoted(name)}`;
    tally.add(`Columns not taken as parts; ${advice}`, { file: parts[0].file });
  }
}

function shareOfCommonTimes({ spans, times }: Timeline, other: Joined): number {
  let [common, all] = [0, 0];
  for (const { unit, rows } of spans) {
    const others = other.rows.get(unit);
    if (!others || !times) continue;
    let next = firstWhere(others, other.times, (time) => time >= times[rows[0]]);
    for (const row of rows) {
      while (other.times[others[next]] < times[row]) next++;
      if (other.times[others[next]] === times[row]) common++;
    }
    all += rows.length;
  }
  return common / all;
}
