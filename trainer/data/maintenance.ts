/** Ends lives at the failures and repairs of a maintenance log. */
import { InputError, type Place } from "../../firmware-bridge/input-error.ts";
import { nameFinder, nameKey } from "../../firmware-bridge/names.ts";
import { DAY_MS } from "../../firmware-bridge/times.ts";
import { listFiles } from "./files.ts";
import type { Layout } from "./layout.ts";
import { readFlags, type Span } from "./lives.ts";
import type { DataOptions } from "./options.ts";
import { readTable } from "./read-table.ts";
import { columnFinder, findRoles, type Roles } from "./roles.ts";
import type { Table } from "./table.ts";
import type { Tally } from "./tally.ts";
import { quoted, quotedList } from "./wording.ts";

type Kind = "failed" | "repaired";

interface Entry {
  readonly unit: string;
  readonly kind: Kind;
  /** The earliest and the latest that it can have happened, in the unit of the data's time column. */
  readonly from: number;
  readonly time: number;
  readonly place: Place;
}

const KIND_COLUMN = /^(event|type|kind|action|activity|status)$|(event|maintenance|work|order)type$/;
const FAILURE_WORDS = /fail|break ?down|broke|corrective|unplanned|unscheduled|ausfall/i;
const REPAIR_WORDS = /repair|replace|overhaul|preventive|preventative|maintenance|service|reparatur|wartung/i;
/** A failure this many rows' time, and this share of the life, after the last row was not seen coming. */
const MOST_UNSEEN_STEPS = 3;
const MOST_UNSEEN_SHARE = 0.05;

/** `usualStep` is the usual time from one row to the next. */
export async function applyLogs(
  spans: readonly Span[],
  data: Table,
  usualStep: number,
  options: DataOptions,
  tally: Tally,
): Promise<Span[]> {
  const units = [...new Set(spans.map(({ unit }) => unit))];
  const find = nameFinder(units);
  const entries = new Map(units.map((unit) => [unit, [] as Entry[]]));
  for (const [path, kind] of [
    [options.failures, "failed"],
    [options.repairs, "repaired"],
  ] as const) {
    if (path === undefined) continue;
    const log = await readLog(path, kind, data, usualStep, options, tally);
    const unitOf = ({ unit }: Entry) => (unit === "" ? units[0] : units[find(unit)]);
    if (log.some(({ unit }) => unit === "") && units.length > 1) {
      throw new InputError("the log needs a unit column, named as in the data", { file: path });
    }
    if (log.length > 0 && !log.some(unitOf)) {
      const reason = `the log names units such as ${quoted(log[0].unit)}, but the data has ${quotedList(units, 3)}`;
      throw new InputError(reason, log[0].place);
    }
    for (const entry of log) {
      if (!entries.get(unitOf(entry))?.push(entry)) tally.add("Log entries for units that have no data", entry.place);
    }
  }
  const times = data.time?.values ?? new Float64Array(0);
  // At one time, the failure comes before its repair.
  for (const list of entries.values()) list.sort((a, b) => a.time - b.time || a.kind.localeCompare(b.kind));
  const used = new Set<Entry>();
  const lives = spans.flatMap((span, index) => {
    const next = spans[index + 1];
    const until = next?.unit === span.unit ? times[next.rows[0]] : Number.POSITIVE_INFINITY;
    const during = entries.get(span.unit)?.filter(({ time }) => time >= times[span.rows[0]] && time < until) ?? [];
    for (const entry of during) used.add(entry);
    return split(span, during, times, usualStep, tally);
  });
  for (const entry of [...entries.values()].flat()) {
    if (!used.has(entry)) tally.add("Log entries from before their unit's first row", entry.place);
  }
  return lives;
}

/** An entry ends the life at the last row that is not later than it. */
function split(
  { unit, rows, ending }: Span,
  entries: readonly Entry[],
  times: Float64Array,
  usualStep: number,
  tally: Tally,
): Span[] {
  const spans: Span[] = [];
  let start = 0;
  for (const { kind, from, time, place } of entries) {
    let end = start;
    while (end < rows.length && times[rows[end]] <= time) end++;
    if (end === start) continue;
    const lastSeen = times[rows[end - 1]];
    const patience = Math.max(usualStep * MOST_UNSEEN_STEPS, (lastSeen - times[rows[start]]) * MOST_UNSEEN_SHARE);
    const wasSeen = kind === "repaired" || from - lastSeen <= patience;
    if (!wasSeen) tally.add("Failures logged long after the last reading before them, not learned from", place);
    const isKnown = end === rows.length && ending === "failed";
    spans.push({ unit, rows: rows.subarray(start, end), ending: isKnown ? ending : wasSeen ? kind : "open" });
    start = end;
  }
  if (start < rows.length) spans.push({ unit, rows: rows.subarray(start), ending });
  return spans;
}

async function readLog(
  path: string,
  usualKind: Kind,
  data: Table,
  usualStep: number,
  options: DataOptions,
  tally: Tally,
): Promise<Entry[]> {
  if (!data.time) throw new InputError("a maintenance log needs a time column in the data; name it with --time");
  const { encoding, decimal } = options;
  const dateOrder = options.dateOrder ?? data.time.order;
  const log = await readTable(listFiles([path]), { encoding, decimal, dateOrder }, tally, (layout, file) =>
    logRoles(layout, file, data),
  );
  if (!log.time || log.rowCount === 0) return [];
  if (log.time.kind !== data.time.kind) {
    throw new InputError(`the log's times are ${log.time.kind}, but the data's are ${data.time.kind}`, log.placeOf(0));
  }
  const times = log.time.values.subarray(0, log.rowCount);
  const scale = log.time.stepMs && data.time.stepMs ? log.time.stepMs / data.time.stepMs : 1;
  const hasDaysOnly = log.time.kind === "dates" && times.every((time) => time % DAY_MS === 0);
  if (hasDaysOnly && usualStep < DAY_MS) {
    tally.add("Log entries with no time of day, each put at its day's last reading", log.placeOf(0), log.rowCount);
  }
  const kindOf = kindReader(log, usualKind, tally);
  return [...times].flatMap((time, row) => {
    const kind = kindOf(row);
    const unit = log.roles.unit?.name ? log.roles.unit.spell(row) : "";
    return kind
      ? [
          {
            unit,
            kind,
            from: time * scale,
            time: time * scale + (hasDaysOnly ? DAY_MS - 1 : 0),
            place: log.placeOf(row),
          },
        ]
      : [];
  });
}

/** The log's unit and time columns have the names that they have in the data, or else the usual ones. */
function logRoles(layout: Layout, file: string, data: Table): Roles {
  const find = columnFinder(layout.headings.map(({ name }) => name));
  const [unit, time] = [data.roles.unit?.name, data.time?.heading.name].map((name) =>
    name && find(name) >= 0 ? name : undefined,
  );
  const roles = findRoles(layout, file, { unit, time });
  if (roles.time === undefined) throw new InputError("the log needs a time column, named as in the data", { file });
  return roles;
}

/** Tells a row's kind by failed and repaired columns, or by the words of a column such as "event". */
function kindReader(log: Table, usualKind: Kind, tally: Tally): (row: number) => Kind | undefined {
  const [failed, repaired] = [log.roles.failed, log.roles.repaired].map((column) => column && readFlags(log, column));
  if (failed || repaired) return (row) => (failed?.(row) ? "failed" : repaired?.(row) ? "repaired" : undefined);
  const kindOf = (text: string) =>
    FAILURE_WORDS.test(text) ? "failed" : REPAIR_WORDS.test(text) ? "repaired" : undefined;
  const column = log.inputs.find(({ name, words }) => KIND_COLUMN.test(nameKey(name)) && words.some(kindOf));
  if (!column) return () => usualKind;
  return (row) => {
    const kind = kindOf(column.spell(row));
    if (!kind) tally.add(`Log entries ${quoted(column.spell(row))}, neither failure nor repair`, log.placeOf(row));
    return kind;
  };
}
