/** Tells a user's tables apart by their shape: readings, logs of events, registers and a gateway's exports. */
import { resolve } from "node:path";
import { InputError } from "../../../../core/input-error.ts";
import { columnFinder, nameKey } from "../../../../core/names.ts";
import { FIRST_WORD } from "../../read/columns/column.ts";
import { groupByUnit } from "../../read/columns/order.ts";
import type { Part, Table } from "../../read/columns/table.ts";
import { listFiles } from "../../read/files/files.ts";
import type { DataOptions } from "../../read/options.ts";
import { readTables } from "../../read/scan/read-table.ts";
import type { Tally } from "../../read/tally.ts";
import { EVENT_COLUMN } from "../rows/events.ts";
import { inTimeOrder } from "../rows/join.ts";
import { measureSpacing } from "./spacing.ts";

/** Numbers that go with an event, and are no readings. */
const DETAIL_COLUMN = /severity|priority|level|class|duration|(id|nr|no|number)$/;
/** Fewer rows than this can be evenly spaced by chance. */
const FEW_ROWS = 10;

export interface Tables {
  /** The one with the most frequent rows first. */
  readonly readings: readonly Table[];
  readonly events: readonly Table[];
  readonly registers: readonly Table[];
  readonly exported: Table | undefined;
  readonly all: readonly Table[];
}

export async function openTables(
  paths: readonly string[],
  options: DataOptions,
  periodMs: number | undefined,
  tally: Tally,
): Promise<Tables> {
  const { failures, repairs, logSheet, events = [] } = options;
  const logs = logSheet === undefined ? [failures, repairs].flatMap((log) => log ?? []) : [];
  const eventFiles = events.length > 0 ? listFiles(events) : [];
  const apart = new Set([...logs, ...eventFiles].map((file) => resolve(file)));
  const files = listFiles(paths, [failures, repairs]).filter((file) => !apart.has(resolve(file)));
  if (files.length + eventFiles.length === 0) {
    throw new InputError("this is the data. If the log is another sheet of it, add --log-sheet", { file: paths[0] });
  }
  const found = await readTables([...files, ...eventFiles], options, tally);
  const all = found.filter(({ rowCount }) => rowCount > 0);
  if (all.length === 0) {
    throw new InputError(["there are no rows of data.", ...tally.sentences()].join(" "), { file: paths[0] });
  }
  const isStated = ({ file }: Part) => eventFiles.some((own) => file === own || file.startsWith(`${own} [`));
  const stated = all.filter(({ parts }) => parts.some(isStated));
  for (const { parts } of stated) {
    const other = parts.find((part) => !parts.some((own) => isStated(own) && own.columns === part.columns));
    if (other)
      throw new InputError("this has a column that a log of events has too. Rename one of them", { file: other.file });
  }
  const tables = sortTables(all, stated, options, periodMs);
  // A log with no rows says that nothing happened.
  const quiet = found.filter((table) => table.rowCount === 0 && countsEventsOf(table, options));
  return tables.readings.length > 0 ? { ...tables, events: [...tables.events, ...quiet] } : tables;
}

/** Those that are `stated` are logs of events, whatever their shape. */
function sortTables(
  all: readonly Table[],
  stated: readonly Table[],
  options: DataOptions,
  periodMs: number | undefined,
): Tables {
  const histories = all.filter(({ isExport }) => !isExport);
  const mayBeRegister = (table: Table) => all.length > 1 && !stated.includes(table) && !countsEventsOf(table, options);
  const lookAlikes = histories.filter((table) => mayBeRegister(table) && looksLikeRegister(table));
  const registers = lookAlikes.length < all.length ? lookAlikes : [];
  const timed = histories.filter((table) => !registers.includes(table));
  const isJoined = timed.length > 1;
  const untimed = timed.find((table) => !table.time && (isJoined || stated.includes(table) || table.roles.value));
  if (untimed) {
    const joined = stated.includes(untimed) ? "a log of events" : "a joined table with several rows for a unit";
    const what = untimed.roles.value ? "long format" : joined;
    throw new InputError(`${what} needs a time column; name it with --time`, { file: untimed.parts[0].file });
  }
  const events = timed.filter((table) => stated.includes(table) || looksLikeEvents(table, options, periodMs, isJoined));
  const readings = finestFirst(timed.filter((table) => !events.includes(table)));
  return { readings, events, registers, exported: all.find(({ isExport }) => isExport), all };
}

function countsEventsOf({ inputs }: Table, { monitor }: DataOptions): boolean {
  const find = columnFinder(inputs.map(({ name }) => name));
  return monitor?.signals.some(({ of = "", event }) => event !== undefined && find(of) >= 0) ?? false;
}

/** A register has one row for each unit. It may hold a date, such as that of installation. */
function looksLikeRegister(table: Table): boolean {
  const { time, roles, inputs, rowCount } = table;
  const isLog = time && (roles.failed || inputs.some(({ name }) => EVENT_COLUMN.test(nameKey(name))));
  return !isLog && !roles.value && groupByUnit(table).length === rowCount;
}

/** Every row says what happened, and none holds a reading. Texts at even steps are readings of a state. */
function looksLikeEvents(table: Table, options: DataOptions, periodMs: number | undefined, isJoined: boolean): boolean {
  const { inputs, time, rowCount } = table;
  if (!time || table.roles.value || !(periodMs || isJoined)) return false;
  const find = columnFinder(inputs.map(({ name }) => name));
  const signals = options.monitor?.signals ?? [];
  const asReadings = signals.flatMap(({ name, of = name, event }) => (event === undefined ? of : []));
  if ([...asReadings, ...(options.category ?? [])].some((name) => find(name) >= 0)) return false;
  const isEventful = inputs.every(({ name, values, words }) => {
    const isCode = EVENT_COLUMN.test(nameKey(name)) || DETAIL_COLUMN.test(nameKey(name));
    const fits = (cell: number) => !(cell < FIRST_WORD) || (isCode && Number.isInteger(cell));
    return (isCode || words.length > 2) && values.subarray(0, rowCount).every(fits);
  });
  if (!isEventful) return false;
  const spacing = measureSpacing(inTimeOrder(table), table);
  if (!spacing?.isEven || rowCount < FEW_ROWS) return true;
  return periodMs !== undefined && spacing.usual * (time.stepMs ?? 0) > FEW_ROWS * periodMs;
}

function finestFirst(tables: Table[]): Table[] {
  if (tables.length < 2) return tables;
  const stepOf = (table: Table) =>
    (measureSpacing(inTimeOrder(table), table)?.usual ?? Infinity) * (table.time?.stepMs ?? 1);
  const steps = new Map(tables.map((table) => [table, stepOf(table)]));
  return tables.sort((a, b) => (steps.get(a) as number) - (steps.get(b) as number));
}
