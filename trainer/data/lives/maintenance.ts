/** Ends lives at the failures and repairs of maintenance logs. */
import { InputError } from "../../../core/input-error.ts";
import { quoted, quotedList } from "../../../core/wording.ts";
import type { DataOptions } from "../read/options.ts";
import type { Table } from "../read/table.ts";
import type { Tally } from "../read/tally.ts";
import type { Span } from "./lives.ts";
import { type Entry, readLog, unitFinder } from "./maintenance-log.ts";
import { measureSpacing } from "./spacing.ts";

/** A failure this many rows' time, and this share of the life, after the last row was not seen coming. */
const MOST_UNSEEN_STEPS = 3;
const MOST_UNSEEN_SHARE = 0.05;

export async function applyLogs(spans: Span[], table: Table, options: DataOptions, tally: Tally): Promise<Span[]> {
  const { failures, repairs } = options;
  const logs = [
    failures === undefined ? [] : await readLog(failures, "failed", table, options, tally),
    repairs === undefined ? [] : await readLog(repairs, "repaired", table, options, tally),
  ].flat();
  if (!table.time || logs.length === 0) return spans;
  const times = table.time.values;
  const usualStep = measureSpacing(spans, table)?.usual ?? 0;
  const waiting = entriesByUnit(logs, [...new Set(spans.map(({ unit }) => unit))], tally);
  return spans.flatMap((span, index) => {
    if (table.isExported(span)) return span;
    const next = spans[index + 1];
    const until = next?.unit === span.unit && !table.isExported(next) ? times[next.rows[0]] : Number.POSITIVE_INFINITY;
    const entries = waiting.get(span.unit) ?? [];
    const later = entries.findIndex(({ latest }) => latest >= until);
    return split(span, entries.splice(0, later < 0 ? entries.length : later), times, usualStep, tally);
  });
}

/** Each unit's entries in time order, a failure before the repair of the same time. */
function entriesByUnit(entries: readonly Entry[], units: readonly string[], tally: Tally): Map<string, Entry[]> {
  const unnamed = entries.find(({ unit }) => unit === undefined);
  if (unnamed && units.length > 1) {
    throw new InputError("the log needs a unit column, named as in the data", unnamed.place);
  }
  const find = unitFinder(units);
  const positions = entries.map(({ unit = units[0] }) => find(unit));
  if (positions.every((position) => position < 0)) {
    const [{ unit = "", place }] = entries;
    const reason = `the log has units such as ${quoted(unit)}, but the data has ${quotedList(units, 3)}`;
    throw new InputError(units.length > 1 ? reason : `${reason}. Name its units with --unit or --tag-pattern`, place);
  }
  const lists = units.map((): Entry[] => []);
  const strangers = entries.filter((_, index) => positions[index] < 0);
  const names = quotedList([...new Set(strangers.map(({ unit = "" }) => unit))], 5);
  tally.add(`Log entries for units that have no data (${names})`, strangers[0]?.place, strangers.length);
  for (const [index, entry] of entries.entries()) lists[positions[index]]?.push(entry);
  for (const list of lists) {
    list.sort((a, b) => a.latest - b.latest || Number(b.kind === "failed") - Number(a.kind === "failed"));
  }
  return new Map(units.map((unit, position) => [unit, lists[position]]));
}

/** An entry ends the life at the last row that is not later than it. The next starts when the unit runs again. */
function split(span: Span, entries: readonly Entry[], times: Float64Array, usualStep: number, tally: Tally): Span[] {
  const { unit, rows } = span;
  const spans: Span[] = [];
  let start = 0;
  for (const { kind, earliest, latest, until, place } of entries) {
    let end = start;
    while (end < rows.length && times[rows[end]] <= latest) end++;
    if (end === 0) tally.add("Log entries from before their unit's first row", place);
    if (end === start) continue;
    const lastSeen = times[rows[end - 1]];
    const patience = Math.max(usualStep * MOST_UNSEEN_STEPS, (lastSeen - times[rows[start]]) * MOST_UNSEEN_SHARE);
    const wasSeen = kind === "repaired" || earliest - lastSeen <= patience;
    if (!wasSeen) tally.add("Failures logged long after the last reading before them, not learned from", place);
    if (latest - earliest > usualStep) {
      tally.add("Log entries with no time of day, put at the day's last reading", place);
    }
    const hasFailed = end === rows.length && span.ending === "failed";
    spans.push({ unit, rows: rows.subarray(start, end), ending: hasFailed ? "failed" : wasSeen ? kind : "open" });
    for (start = end; times[rows[start]] < until; ) start++;
    tally.add("Rows of logged downtime, dropped", place, start - end);
  }
  if (start < rows.length) spans.push({ ...span, rows: rows.subarray(start) });
  return spans;
}
