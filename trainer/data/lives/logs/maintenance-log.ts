/** Reads maintenance logs: tables with a unit, a time, and perhaps a kind and a part, for each failure or repair. */
import { InputError, type Place } from "../../../../core/input-error.ts";
import { columnFinder, nameFinder, nameKey } from "../../../../core/names.ts";
import { DAY_MS, isClockTime, isTime } from "../../../../core/times.ts";
import { quoted, quotedList } from "../../../../core/wording.ts";
import { partsIn } from "../../../../firmware-bridge/frames/life-ends.ts";
import type { Layout } from "../../../../table/layout/layout.ts";
import { findRoles, noSuchColumn, type Roles } from "../../../../table/roles.ts";
import { TimeZone } from "../../../../table/time/calendar.ts";
import type { Column } from "../../read/columns/column.ts";
import { noUnit } from "../../read/columns/order.ts";
import type { Table } from "../../read/columns/table.ts";
import { listFiles } from "../../read/files/files.ts";
import type { DataOptions } from "../../read/options.ts";
import { readTable } from "../../read/scan/read-table.ts";
import type { Tally } from "../../read/tally.ts";
import { epochOf, timesAs } from "../rows/clocks.ts";
import { textsOf } from "../rows/events.ts";
import { type Joined, unitFinder } from "../rows/join.ts";
import { flagIn } from "../rows/spans.ts";
import { downtimeReader } from "./log-downtime.ts";
import { KIND_WORDS, type Kind, kindReader } from "./log-kinds.ts";

export interface Entry {
  /** Absent if the log has no unit column. */
  readonly unit?: string;
  /** Absent if it is of the whole machine. */
  readonly component?: string;
  readonly kind: Kind;
  /** In the unit of the data's time column. They differ where the log gives a day with no time. */
  readonly earliest: number;
  readonly latest: number;
  /** When the unit ran again; NaN if the log does not say. */
  readonly until: number;
  readonly place: Place;
}

const START_COLUMN = /start|begin|^from$|^when$|date|[ _](at|on)$/i;
const UNTIL_COLUMN = /(?<![a-z])(end|back)|ende?$|until|finish|return|restart|restored|repaired/i;

/** The entries of `--failures` and `--repairs`. `others` are the tables of the data, which may name parts too. */
export async function readLogs(main: Table | undefined, others: readonly Table[], options: DataOptions, tally: Tally) {
  const paths = [
    [options.failures, "failed"],
    [options.repairs, "repaired"],
  ] as const;
  const entries: Entry[][] = [];
  const names = others.flatMap((table) => table.names);
  for (const [path, usual] of paths) {
    if (path === undefined) continue;
    if (!main?.time) throw new InputError("a maintenance log needs a time column in the data; name it with --time");
    const { encoding, decimal, dateOrder = main.time.order, timeZone = main.time.timeZone, logSheet: sheet } = options;
    const settings = { dateFormat: options.dateFormat, encoding, decimal, dateOrder, timeZone, sheet };
    const log = await readTable(listFiles([path]), settings, tally, (layout, file) =>
      logRoles(layout, file, usual, main, options),
    );
    names.push(...log.names);
    if (log.rowCount > 0) entries.push(entriesOf(log, usual, main, options, tally));
  }
  const find = columnFinder([...new Set(names)]);
  if (options.component?.every((name) => find(name) < 0))
    throw noSuchColumn(options.component[0], "--component", names);
  return entries.flat();
}

function entriesOf(log: Table, usual: Kind, main: Table, options: DataOptions, tally: Tally): Entry[] {
  const times = timesAs(main, log, tally);
  const epoch = epochOf(main);
  const dayEnd = (time: number) => epoch?.fromMs(epoch.toMs(time) + DAY_MS - 1) ?? time;
  const lastOf = hasDaysOnly(log) ? dayEnd : (time: number) => time;
  const { columns, kindOf } = kindReader(log, usual, tally);
  const parts = log.roles.component ?? guessParts(log, columns, options, tally);
  const untilOf = downtimeReader(log, main, tally);
  return [...times].flatMap((earliest, row): Entry[] => {
    const kind = kindOf(row);
    if (!kind) return [];
    const unit = log.roles.unit?.name ? log.roles.unit.spell(row) : undefined;
    // Passed over, a failure would be learned as a life that went well.
    if (log.roles.unit && unit === "" && !options.replaying) throw noUnit(log.roles.unit, log.placeOf(row));
    const entry: Entry = {
      unit,
      kind,
      earliest,
      latest: lastOf(earliest),
      until: untilOf(row, earliest),
      place: log.placeOf(row),
    };
    if (parts || !options.component) return withParts(entry, parts?.spell(row));
    tally.add("Entries of a log with no column of parts, taken as of the whole machine", entry.place);
    return [entry];
  });
}

function hasDaysOnly(log: Table): boolean {
  const { time, rowCount } = log;
  const epoch = epochOf(log);
  const zone = time?.timeZone === undefined ? undefined : new TimeZone(time.timeZone);
  const midnightNear = (timeMs: number) => Math.round(timeMs / DAY_MS) * DAY_MS;
  const isMidnight = (timeMs: number) => (zone?.toUtc(midnightNear(timeMs)) ?? midnightNear(timeMs)) === timeMs;
  return Boolean(epoch && time?.values.subarray(0, rowCount).map(epoch.toMs).every(isMidnight));
}

function withParts(entry: Entry, cell = ""): Entry[] {
  const parts = partsIn(cell, entry.kind);
  return parts.length > 0 ? parts.map(({ component, ending }) => ({ ...entry, component, kind: ending })) : [entry];
}

/** A monitor's own parts are known by their names. Any other column that could name parts is told of. */
function guessParts(log: Table, used: readonly Column[], options: DataOptions, tally: Tally): Column | undefined {
  const findPart = nameFinder(options.monitor?.components?.map(({ name }) => name) ?? []);
  const column = log.inputs.find(({ words }) => words.some((word) => word && findPart(word) >= 0));
  for (const other of column ? [] : log.inputs.filter((each) => !used.includes(each))) {
    const texts = [...textsOf(other, log.rowCount).values()];
    if (!mayNameParts(other.name, texts, log.rowCount)) continue;
    const what = `Log entries taken as of the whole machine; if ${quoted(other.name)} (${quotedList(texts, 3)}) names the part`;
    tally.add(`${what}, add --component ${quoted(other.name)}`, { file: log.parts[0].file }, log.rowCount);
  }
  return column;
}

const PART_COLUMN =
  /^(fail(ure|ed)|fault)(mode|type|part|component)?$|comp(onent)?(id|name)?$|^(sub)?(part|system|assembly)|teil$/;

export function mayNameParts(name: string, texts: readonly string[], rowCount = 0): boolean {
  const recur = texts.length > 1 && texts.length <= rowCount / 2 && texts.every((text) => /\p{L}/u.test(text));
  return texts.length > 0 && (recur || PART_COLUMN.test(nameKey(name)));
}

/** The failed and repaired columns of a joined table. Among readings, the rest of a run of true rows is downtime. */
export function flaggedEntries({ table, rows: units, times }: Joined, isLog: boolean, options: DataOptions): Entry[] {
  const [failed, repaired] = [flagIn(table, "failed", options), flagIn(table, "repaired", options)];
  const { component } = table.roles;
  if (!failed && !repaired && !component) return [];
  const kindOf = (row: number): Kind | undefined => {
    const hasFailed = failed?.(row) ?? (!repaired?.(row) && partsIn(component?.spell(row) ?? "", "failed").length > 0);
    return hasFailed ? "failed" : repaired?.(row) ? "repaired" : undefined;
  };
  return [...units].flatMap(([unit, rows]) => {
    const entries: Entry[] = [];
    for (let at = 0; at < rows.length; at++) {
      const [row, kind] = [rows[at], kindOf(rows[at])];
      if (!kind) continue;
      while (!isLog && at + 1 < rows.length && kindOf(rows[at + 1])) at++;
      const until = rows[at] === row ? Number.NaN : (times[rows[at + 1]] ?? Number.POSITIVE_INFINITY);
      const entry = { unit, kind, earliest: times[row], latest: times[row], until, place: table.placeOf(row) };
      entries.push(...withParts(entry, component?.spell(row)));
    }
    return entries;
  });
}

/** The time is in a column such as "failed at", or in one named as in the data, or as usual. */
function logRoles(layout: Layout, file: string, kind: Kind, data: Table, { component }: DataOptions): Roles {
  const names = layout.headings.map(({ name }) => name);
  const ifPresent = (name = "") => (name && columnFinder(names)(name) >= 0 ? name : undefined);
  const cellsOf = (column: number) => layout.sample.map((row) => row[column] ?? "").filter((cell) => /\d/.test(cell));
  const mostly = (test: (cell: string) => boolean) => (column: number) =>
    cellsOf(column).filter(test).length > cellsOf(column).length / 2;
  const [isClock, isDate] = [mostly(isClockTime), mostly((cell) => isTime(cell) && !isClockTime(cell))];
  const dated = names.filter((_, column) => isDate(column));
  const starts = dated.filter((name) => !UNTIL_COLUMN.test(name));
  const named = (kind === "repaired" ? dated : starts).find((name) => KIND_WORDS[kind].test(name));
  const time = named ?? ifPresent(data.time?.heading.name);
  const unit = namesUnits(layout, data) ?? ifPresent(data.roles.unit?.name);
  const roles = findRoles(layout, file, { unit, time, component });
  const isEnd = !time && starts.length > 0 && UNTIL_COLUMN.test(names[roles.time ?? -1] ?? "");
  if ((roles.time === undefined || isEnd) && dated.length > 0) roles.time = names.indexOf(starts[0] ?? dated[0]);
  // Numbers do not show that they are times, nor do the cells of a log with no entries yet.
  const start = names.findIndex((name) => START_COLUMN.test(name) && !UNTIL_COLUMN.test(name));
  if (roles.time === undefined && start >= 0) roles.time = start;
  if (roles.time === undefined) throw new InputError("the log needs a time column, named as in the data", { file });
  // Work orders keep the time of day in the column after its date.
  if (isDate(roles.time) && isClock(roles.time + 1) && /time|zeit/i.test(names[roles.time + 1])) roles.time++;
  if (isClock(roles.time) && isDate(roles.time - 1)) roles.date ??= roles.time - 1;
  // Such as a column of dates called "repaired".
  for (const flag of ["failed", "repaired"] as const) if (isDate(roles[flag] ?? -1)) delete roles[flag];
  // The first rows may all lack an end, and an end in plain numbers looks like any number.
  const taken = Object.values(roles);
  const mayEnd = (column: number) =>
    isDate(column) || isClock(column) || cellsOf(column).length === 0 || !isDate(roles.date ?? roles.time ?? -1);
  const ends = [...names.keys()].filter((column) => UNTIL_COLUMN.test(names[column]) && !taken.includes(column));
  const until = ends.find(isDate) ?? ends.find(mayEnd);
  return until === undefined ? roles : { ...roles, until };
}

/** The column whose cells most often name a unit of the data. Numbers could do so by chance, and do not count. */
function namesUnits({ headings, sample }: Layout, data: Table): string | undefined {
  const find = unitFinder(data.roles.unit?.words ?? []);
  const counts = headings.map(
    (_, column) => sample.filter((row) => /\p{L}/u.test(row[column] ?? "") && find(row[column]) >= 0).length,
  );
  return counts.some(Boolean) ? headings[counts.indexOf(Math.max(...counts))].name : undefined;
}
