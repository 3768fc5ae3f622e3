/** Matches a file's columns with the table's by name, and adds to the table those that are new. */
import { columnFinder, nameFinder, nameKey, RECORDED_FRAME, typedKey } from "../../../../core/names.ts";
import { parseRunning } from "../../../../firmware-bridge/frames/running.ts";
import { MAX_COLUMNS } from "../../../../table/cells/cutter.ts";
import type { Layout } from "../../../../table/layout/layout.ts";
import { type Role, type Roles, TIME_ROLES } from "../../../../table/roles.ts";
import { Column, MAX_CATEGORIES, MAX_UNITS } from "../columns/column.ts";
import type { Table } from "../columns/table.ts";
import type { DataOptions } from "../options.ts";

const ROW_NUMBERS =
  /^(#|unnamed\d+|index(level0)?|idx|id|n[or]?|num(ber)?|lfdnr|(row|line|rec(ord)?|sample|scan|seq(uence)?|entry)(id|n[or]|num(ber)?|index)?)$/;

/** The table's column for each of the file's; none where it is not read, or holds the time. */
export function matchFields(table: Table, layout: Layout, roles: Roles, options: DataOptions): (Column | undefined)[] {
  const find = columnFinder(layout.headings.map(({ name }) => name));
  const findEarlier = nameFinder(table.inputs.map(({ name }) => name));
  const roleAt = new Map(Object.entries(roles).map(([role, field]) => [field, role as Role]));
  const signals = options.monitor?.signals ?? [];
  const running = options.running ?? options.monitor?.running;
  const wanted = new Map(signals.map((signal) => [find(signal.name), signal]));
  const sources = [
    ...signals.flatMap(({ name, of }) => [name, of ?? name]),
    ...(running ? [parseRunning(running).signal] : []),
  ];
  const needed = new Set(sources.map(find));
  const events = signals.flatMap(({ of, event }) => (event !== undefined && of) || []);
  const ignored = new Set(options.ignore?.map(find));
  const codes = new Set([...(options.category ?? []), ...events].map(find));
  const matched = new Set<Column>();

  const leaveOut = (name: string, reason: string) => void table.unread.set(name, reason);
  return layout.headings.map(({ name, unit }, field) => {
    const role = roleAt.get(field);
    if (role) return columnForRole(table, role, name);
    if (name === RECORDED_FRAME) return undefined;
    if (!needed.has(field)) {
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
export function numbersTheRows({ headings, sample }: Layout, field: number): boolean {
  if (!ROW_NUMBERS.test(nameKey(headings[field].name))) return false;
  const cells = sample.map((row) => row[field]);
  const isNamedSo = /^(unnamed|index|id$|row|record$)/.test(nameKey(headings[field].name));
  // "N" may be a speed, so it must count too.
  const counts = cells.length > 2 && cells.every((cell, row) => Number(cell) === Number(cells[0]) + row);
  return counts || (isNamedSo && cells.every((cell) => /^\d+$/.test(cell)) && new Set(cells).size === cells.length);
}

function columnForRole(table: Table, role: Role, name: string): Column | undefined {
  if (TIME_ROLES.some((timeRole) => timeRole === role)) return undefined;
  const mostWords = role === "tag" || role === "value" ? MAX_COLUMNS : MAX_UNITS;
  const keyOf = role === "tag" ? typedKey : undefined;
  return table.roles[role] ?? table.add(new Column(name, undefined, role !== "value", mostWords, keyOf), role);
}
