/** Reads a maintenance log: a table with a unit, a time and perhaps a kind for each failure or repair. */
import { InputError, type Place } from "../../../core/input-error.ts";
import { columnFinder, nameFinder, nameKey } from "../../../core/names.ts";
import { DAY_MS, isClockTime, isTime, parseTime } from "../../../core/times.ts";
import { quoted } from "../../../core/wording.ts";
import { listFiles } from "../read/files.ts";
import type { Layout } from "../read/layout.ts";
import type { DataOptions } from "../read/options.ts";
import { readTable } from "../read/read-table.ts";
import { findRoles, type Roles } from "../read/roles.ts";
import type { Table } from "../read/table.ts";
import type { Tally } from "../read/tally.ts";
import { readFlags } from "./lives.ts";

export type Kind = "failed" | "repaired";

export interface Entry {
  /** Absent if the log has no unit column. */
  readonly unit?: string;
  readonly kind: Kind;
  /** In the unit of the data's time column. They differ where the log gives a day with no time. */
  readonly earliest: number;
  readonly latest: number;
  /** When the unit ran again; NaN if the log does not say. */
  readonly until: number;
  readonly place: Place;
}

const KIND_COLUMN = /^(event|type|kind|action|activity|status)$|(event|maintenance|work|order)type$/;
const UNTIL_COLUMN = /(?<![a-z])(end|back)|ende?$|until|finish|return|restart|restored|repaired/i;
const KIND_WORDS: Record<Kind, RegExp> = {
  failed: /(?<!\bno )fail|break ?down|broke|corrective|unplanned|unscheduled|ausfall|störung|^[ce]m$/i,
  repaired: /repair|replace|overhaul|prevent|maintenance|service|planned|scheduled|reparatur|wartung|^pm$/i,
};

/** Its rows are of the `usual` kind, unless a column tells. */
export async function readLog(path: string, usual: Kind, data: Table, options: DataOptions, tally: Tally) {
  if (!data.time) throw new InputError("a maintenance log needs a time column in the data; name it with --time");
  const { encoding, decimal, dateOrder = data.time.order, logSheet: sheet } = options;
  const rolesOf = (layout: Layout, file: string) => logRoles(layout, file, usual, data);
  const log = await readTable(listFiles([path]), { encoding, decimal, dateOrder, sheet }, tally, rolesOf);
  if (!log.time || log.rowCount === 0) return [];
  if (log.time.kind !== data.time.kind) {
    throw new InputError(`the log's times are ${log.time.kind}, but the data's are ${data.time.kind}`, log.placeOf(0));
  }
  const times = [...log.time.values.subarray(0, log.rowCount)];
  const scale = log.time.stepMs && data.time.stepMs ? log.time.stepMs / data.time.stepMs : 1;
  const hasDaysOnly = log.time.kind === "dates" && times.every((time) => time % DAY_MS === 0);
  // People write a log in local time.
  const zoneMs = log.time.zoneMs === undefined ? (data.time.zoneMs ?? 0) : 0;
  if (zoneMs) tally.add("Log times with no zone, read in that of the data's first row", { file: path }, log.rowCount);
  const order = log.time.order ?? "dmy";
  const kindOf = kindReader(log, usual, tally);
  return times.flatMap((time, row): Entry[] => {
    const kind = kindOf(row);
    const unit = log.roles.unit?.name ? log.roles.unit.spell(row) : undefined;
    const earliest = time * scale - zoneMs;
    const latest = earliest + (hasDaysOnly ? DAY_MS - 1 : 0);
    const until = parseTime(log.roles.until?.spell(row) ?? "", order) - zoneMs;
    return kind ? [{ unit, kind, earliest, latest, until, place: log.placeOf(row) }] : [];
  });
}

/** The time is in a column such as "failed at", or in one named as in the data, or as usual. */
function logRoles(layout: Layout, file: string, kind: Kind, data: Table): Roles {
  const names = layout.headings.map(({ name }) => name);
  const ifPresent = (name = "") => (name && columnFinder(names)(name) >= 0 ? name : undefined);
  const firstCell = (name: string) => layout.sample.map((row) => row[names.indexOf(name)]).find(Boolean) ?? "";
  const dated = names.filter((name) => isTime(firstCell(name)) && !isClockTime(firstCell(name)));
  const isStart = (name: string) => KIND_WORDS[kind].test(name) && (kind === "repaired" || !UNTIL_COLUMN.test(name));
  const time = dated.find(isStart) ?? ifPresent(data.time?.heading.name);
  const unit = namesUnits(layout, data) ?? ifPresent(data.roles.unit?.name);
  const roles = findRoles(layout, file, { unit, time });
  if (roles.time === undefined && dated.length > 0) roles.time = names.indexOf(dated[0]);
  if (roles.time === undefined) throw new InputError("the log needs a time column, named as in the data", { file });
  // Work orders keep the time of day in the column after its date.
  const isClock = (column: number) => isClockTime(firstCell(names[column]));
  const isDate = (column: number) => dated.includes(names[column]);
  if (isDate(roles.time) && isClock(roles.time + 1) && /time|zeit/i.test(names[roles.time + 1])) roles.time++;
  if (isClock(roles.time) && isDate(roles.time - 1)) roles.date ??= roles.time - 1;
  const until = dated.find((name) => UNTIL_COLUMN.test(name) && names.indexOf(name) > (roles.time ?? 0));
  if (until) roles.until = names.indexOf(until);
  // Such as a column of dates called "repaired".
  for (const flag of ["failed", "repaired"] as const) if (isDate(roles[flag] ?? -1)) delete roles[flag];
  return roles;
}

/** The column whose cells most often name a unit of the data. Numbers could do so by chance, and do not count. */
function namesUnits({ headings, sample }: Layout, data: Table): string | undefined {
  const find = unitFinder(data.roles.unit?.words ?? []);
  const counts = headings.map(
    (_, column) => sample.filter((row) => /\p{L}/u.test(row[column] ?? "") && find(row[column]) >= 0).length,
  );
  return counts.some(Boolean) ? headings[counts.indexOf(Math.max(...counts))].name : undefined;
}

/** Finds a unit however it is typed: "p 7" is "P-007". */
export function unitFinder(units: readonly string[]): (unit: string) => number {
  const unpadded = (unit: string) => unit.replace(/(?<!\d)0+(?=\d)|\.0+$/g, "");
  const [find, findUnpadded] = [nameFinder(units), nameFinder(units.map(unpadded))];
  return (unit) => (find(unit) >= 0 ? find(unit) : findUnpadded(unpadded(unit)));
}

/** Tells a row's kind by failed and repaired columns, or by the words of a column such as "event". */
function kindReader(log: Table, usual: Kind, tally: Tally): (row: number) => Kind | undefined {
  const [failed, repaired] = [log.roles.failed, log.roles.repaired].map((column) => column && readFlags(log, column));
  if (failed || repaired) return (row) => (failed?.(row) ? "failed" : repaired?.(row) ? "repaired" : undefined);
  const kindOf = (text: string) => (["failed", "repaired"] as const).find((kind) => KIND_WORDS[kind].test(text));
  const column = log.inputs.find(({ name, words }) => KIND_COLUMN.test(nameKey(name)) && words.some(kindOf));
  if (!column) return () => usual;
  return (row) => {
    const kind = kindOf(column.spell(row));
    if (!kind) tally.add(`Log entries ${quoted(column.spell(row))}, neither failure nor repair`, log.placeOf(row));
    return kind;
  };
}
