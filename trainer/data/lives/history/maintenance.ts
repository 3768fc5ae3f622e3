/** Ends lives, of machines and of their parts, at the failures and repairs of maintenance logs. */
import { group } from "d3-array";
import { InputError } from "../../../../core/input-error.ts";
import type { PartEnd } from "../../../../firmware-bridge/frames/life-ends.ts";
import type { Tally } from "../../read/tally.ts";
import type { Entry } from "../logs/maintenance-log.ts";
import { firstWhere, matchUnits } from "../rows/join.ts";
import type { Span } from "../rows/spans.ts";
import { type Timeline, unitsOf } from "./timeline.ts";

/** A failure this many rows' time, and this share of the life, after the last row was not seen coming. */
const MOST_UNSEEN_STEPS = 3;
const MOST_UNSEEN_SHARE = 0.05;

/** `usualStep` is the time from one row to the next. */
export function applyLogs(timeline: Timeline, logs: readonly Entry[], usualStep: number, tally: Tally): Timeline {
  const { spans, times } = timeline;
  if (!times || logs.length === 0) return timeline;
  const waiting = entriesByUnit(logs, unitsOf([timeline]), tally);
  const cutter = new Cutter(times, usualStep, tally);
  const cut = spans.flatMap((span, index) => {
    const next = spans[index + 1];
    const until = next?.unit === span.unit ? times[next.rows[0]] : Number.POSITIVE_INFINITY;
    const entries = waiting.get(span.unit) ?? [];
    const takeBefore = (time: number) => {
      const later = entries.findIndex(({ latest }) => latest >= time);
      return entries.splice(0, later < 0 ? entries.length : later);
    };
    const earlier = takeBefore(times[span.rows[0]]);
    const own = takeBefore(until);
    const marked = cutter.markParts(
      span,
      own.filter(({ component }) => component),
    );
    const [first, ...rest] = cutter.split(
      marked,
      [...earlier, ...own].filter(({ component }) => !component),
    );
    return first ? [{ ...first, replacedAt: lastReplacements(earlier) }, ...rest] : [];
  });
  return { ...timeline, spans: cut };
}

function lastReplacements(entries: readonly Entry[]): Map<string, number> {
  const renewal = entries.findLastIndex(({ component }) => !component);
  return new Map(entries.slice(Math.max(renewal, 0)).map(({ component = "", latest }) => [component, latest]));
}

/** Each unit's entries in time order, a failure before the repair of the same time. */
function entriesByUnit(entries: readonly Entry[], units: readonly string[], tally: Tally): Map<string, Entry[]> {
  const unnamed = entries.find(({ unit }) => unit === undefined);
  if (unnamed && units.length > 1) {
    throw new InputError("the log needs a unit column, named as in the data", unnamed.place);
  }
  const named = group(entries, ({ unit = units[0] }) => unit);
  const inOrder = (a: Entry, b: Entry) =>
    a.latest - b.latest || Number(b.kind === "failed") - Number(a.kind === "failed");
  const matched = matchUnits(named, units, "Log entries", ([{ place }]) => place, tally);
  return new Map([...matched].map(([unit, lists]) => [unit, lists.flat().sort(inOrder)]));
}

/** An entry ends a life at the last row that is not later than it. The next starts when the unit runs again. */
class Cutter {
  constructor(
    private readonly times: Float64Array,
    private readonly usualStep: number,
    private readonly tally: Tally,
  ) {}

  split(span: Span, entries: readonly Entry[]): Span[] {
    const { rows } = span;
    const spans: Span[] = [];
    let start = 0;
    for (const entry of entries) {
      const end = this.rowsUpTo(rows, start, entry);
      if (end === 0) this.tally.add("Log entries from before their unit's first row", entry.place);
      if (end > start) {
        const ending = this.endingOf(entry, rows[start], rows[end - 1]) ?? "open";
        const hasFailed = end === rows.length && span.ending === "failed";
        spans.push({ ...span, rows: rows.subarray(start, end), ending: hasFailed ? "failed" : ending });
      }
      start = this.pastDowntime(rows, end, entry);
    }
    if (start < rows.length) spans.push({ ...span, rows: rows.subarray(start) });
    return spans;
  }

  markParts(span: Span, entries: readonly Entry[]): Span {
    if (entries.length === 0) return span;
    const { rows } = span;
    const partEnds = new Map<number, readonly PartEnd[]>(span.partEnds);
    const firstRows = new Map<string, number>();
    const isDown = new Uint8Array(rows.length);
    let [end, lastUp, upAgain] = [0, 0, 0];
    for (const entry of entries) {
      const { component = "" } = entry;
      end = this.rowsUpTo(rows, end, entry);
      if (end > upAgain) lastUp = rows[end - 1];
      // The part was changed all the same.
      const ending = this.endingOf(entry, firstRows.get(component) ?? rows[0], lastUp) ?? "repaired";
      partEnds.set(lastUp, [...(partEnds.get(lastUp) ?? []), { component, ending }]);
      firstRows.set(component, lastUp);
      upAgain = this.pastDowntime(rows, Math.max(end, upAgain), entry);
      isDown.fill(1, end, upAgain);
    }
    return { ...span, rows: isDown.includes(1) ? rows.filter((_, at) => !isDown[at]) : rows, partEnds };
  }

  /** Row by row, as the hour that repeats when summer time ends keeps its place. */
  private rowsUpTo(rows: Uint32Array, from: number, { latest }: Entry): number {
    let end = from;
    while (end < rows.length && this.times[rows[end]] <= latest) end++;
    return end;
  }

  private pastDowntime(rows: Uint32Array, from: number, { until, place }: Entry): number {
    const count = firstWhere(rows.subarray(from), this.times, (time) => !(time < until));
    this.tally.add("Rows of logged downtime, dropped", place, count);
    return from + count;
  }

  /** Undefined for a failure that the rows cannot have shown coming. */
  private endingOf({ kind, earliest, latest, place }: Entry, firstRow: number, lastRow: number) {
    const { times, usualStep, tally } = this;
    if (latest - earliest > usualStep)
      tally.add("Log entries with no time of day, put at the day's last reading", place);
    const patience = Math.max(usualStep * MOST_UNSEEN_STEPS, (times[lastRow] - times[firstRow]) * MOST_UNSEEN_SHARE);
    if (kind === "repaired" || earliest - times[lastRow] <= patience) return kind;
    tally.add("Failures logged long after the last reading before them, not learned from", place);
    return undefined;
  }
}
