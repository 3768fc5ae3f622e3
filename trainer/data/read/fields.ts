/** Matches a file's columns with the table's by name, and adds to the table those that are new. */
import { InputError } from "../../../core/input-error.ts";
import { columnFinder, type Heading, nameFinder, nameKey, RECORDED_FRAME } from "../../../core/names.ts";
import { asRemembered } from "../../../core/times.ts";
import { timeUnitMs } from "../../../core/units.ts";
import { MAX_COLUMNS } from "../../../table/cutter.ts";
import { Column, MAX_CATEGORIES, MAX_UNITS, typedKey } from "./column.ts";
import type { Layout } from "./layout.ts";
import type { DataOptions } from "./options.ts";
import type { Role, Roles } from "./roles.ts";
import type { Table } from "./table.ts";
import { TimeColumn } from "./time-column.ts";

/** The table's column for each of the file's; none where it is not read, or holds the time. */
export function matchFields(table: Table, layout: Layout, roles: Roles, options: DataOptions): (Column | undefined)[] {
  const find = columnFinder(layout.headings.map(({ name }) => name));
  const findEarlier = nameFinder(table.inputs.map(({ name }) => name));
  const roleAt = new Map(Object.entries(roles).map(([role, field]) => [field, role as Role]));
  const wanted = new Map(options.monitor?.signals.map((signal) => [find(signal.name), signal]));
  const ignored = new Set(options.ignore?.map(find));
  const codes = new Set(options.category?.map(find));
  const matched = new Set<Column>();

  const leaveOut = (name: string, reason: string) => void table.unread.set(name, reason);
  return layout.headings.map(({ name, unit }, field) => {
    const role = roleAt.get(field);
    if (role) return columnForRole(table, role, name);
    if (name === RECORDED_FRAME) return undefined;
    if (!wanted.has(field)) {
      if (options.replaying || (!name && !layout.sample.some((row) => row[field]))) return undefined;
      if (!name) return leaveOut(`column ${field + 1}`, "no heading");
      if (ignored.has(field)) return leaveOut(name, "--ignore names it");
      if (numbersTheRows(layout, field)) return leaveOut(name, "row numbers");
      if ("value" in roles) return leaveOut(name, "the data is in long format");
    }
    let column = table.inputs[findEarlier(name)];
    if (!column || matched.has(column)) {
      // The monitor's own categories come first, so that other texts cannot crowd them out.
      const listed = wanted.get(field)?.categories;
      const mostWords = MAX_CATEGORIES + (listed?.length ?? 0);
      column = table.add(new Column(name, unit, codes.has(field) || listed !== undefined, mostWords));
      for (const category of listed ?? []) column.intern(category);
    }
    matched.add(column);
    return column;
  });
}

/** As pandas, databases and loggers add them. A gateway would never be sent one. */
function numbersTheRows({ headings, sample }: Layout, field: number): boolean {
  if (!/^(unnamed\d+|index|id|row(id|no|number)?|record)$/.test(nameKey(headings[field].name))) return false;
  const cells = sample.map((row) => row[field]);
  return cells.every((cell) => /^\d+$/.test(cell)) && new Set(cells).size === cells.length;
}

function columnForRole(table: Table, role: Role, name: string): Column | undefined {
  if (role === "time" || role === "date") return undefined;
  const mostWords = role === "tag" || role === "value" ? MAX_COLUMNS : MAX_UNITS;
  const keyOf = role === "tag" ? typedKey : undefined;
  return table.roles[role] ?? table.add(new Column(name, undefined, role !== "value", mostWords, keyOf), role);
}

/** The first history decides whether the table has a time column; the others must agree. */
export function matchTime(table: Table, given: Heading | undefined, file: string, options: DataOptions): void {
  const { time } = table;
  const heading = given && asRemembered(given, options.monitor?.columns?.time);
  const other = table.firstHistory?.file;
  if (other !== undefined) {
    if (Boolean(heading) !== Boolean(time)) {
      throw new InputError(`of this file and ${other}, only one has a time column`, { file });
    }
    if (time?.kind === "plain numbers" && time.heading.unit !== heading?.unit) {
      throw new InputError(`the time column has another unit than in ${other}`, { file });
    }
  } else if (heading) {
    const stepMs = timeUnitMs(options.timeUnit ?? "");
    if (options.timeUnit !== undefined && !stepMs) throw new InputError("--time-unit takes ms, s, min, h or d");
    table.time = new TimeColumn(heading, options.dateOrder, stepMs);
    table.time.values = new Float64Array(table.lines.length);
  }
}
