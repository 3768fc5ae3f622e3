/** Decides from a file's first rows which table it goes into, and which of its columns go where. */
import { InputError } from "../../../../core/input-error.ts";
import { columnFinder, nameKey } from "../../../../core/names.ts";
import { quoted } from "../../../../core/wording.ts";
import { type Layout, readLayout } from "../../../../table/layout/layout.ts";
import { findRoles, isGatewayExport, type Roles } from "../../../../table/roles.ts";
import { tagSplitter } from "../../../../table/tag-pattern.ts";
import type { Column } from "../columns/column.ts";
import { Table } from "../columns/table.ts";
import { TimeColumn } from "../columns/time-column.ts";
import { requireDecoded } from "../files/files.ts";
import type { DataOptions } from "../options.ts";
import { matchFields, numbersTheRows } from "./fields.ts";
import { layoutsByUnit } from "./tags.ts";

/** How one file goes into a table. */
export interface FilePlan {
  readonly file: string;
  readonly table: Table;
  /** Whose rows they are, if the headings tell. It has no row where all its own fields are empty. */
  readonly unit?: { readonly name: string; readonly fields: readonly number[] };
  readonly layout: Layout;
  readonly roles: Roles;
  /** The table's column for each of the file's; none where it is not read, or is the time. */
  readonly fields: readonly (Column | undefined)[];
}

export type RoleFinder = (layout: Layout, file: string, options: DataOptions) => Roles;

/** Files go into one table if they are of one kind and have an input in common. */
interface Group {
  readonly table: Table;
  readonly kind: string;
  readonly inputs: Set<string>;
}

export class Planner {
  private readonly groups: Group[] = [];

  /** Files whose roles are found by `rolesOf`, as a maintenance log's are, all go into one table. */
  constructor(
    private readonly options: DataOptions,
    private readonly rolesOf?: RoleFinder,
  ) {}

  get tables(): Table[] {
    return this.groups.map(({ table }) => table);
  }

  /** One plan; or one for each unit, where the headings name them. */
  plan(head: Buffer, file: string): FilePlan[] {
    const whole = readLayout(head, file, this.options);
    checkHeader(whole, file);
    const options = this.rolesOf ? this.options : optionsFor(whole, this.options);
    const rolesOf = this.rolesOf ?? findRoles;
    const isWide = tagSplitter(options) && !("tag" in rolesOf(whole, file, options));
    const parts = ((isWide && layoutsByUnit(whole, options, file)) || [{ layout: whole }]).map((part) => ({
      ...part,
      roles: rolesOf(part.layout, file, options),
    }));
    const [{ layout, roles }] = parts;
    const table = this.tableFor(layout, roles);
    matchTime(table, layout, roles, file);
    if (table.parts.length === 0) table.names = layout.headings.map(({ name }) => name);
    return parts.map((part) => ({
      ...part,
      file,
      table,
      fields: matchFields(table, part.layout, part.roles, options),
    }));
  }

  private tableFor(layout: Layout, roles: Roles): Table {
    const { groups } = this;
    const kind = isGatewayExport(layout) ? "export" : "tag" in roles ? "long" : "time" in roles ? "timed" : "untimed";
    const cast = new Set(Object.values(roles));
    const inputs = layout.headings.flatMap(({ name }, field) =>
      name && !cast.has(field) && !numbersTheRows(layout, field) ? nameKey(name) : [],
    );
    const isAlike = (group: Group) =>
      group.kind === kind && (kind === "export" || kind === "long" || inputs.some((key) => group.inputs.has(key)));
    let group = this.rolesOf ? groups[0] : groups.find(isAlike);
    if (!group) {
      group = { table: new Table(kind === "export", this.options.replaying), kind, inputs: new Set() };
      groups.push(group);
    }
    for (const key of inputs) group.inputs.add(key);
    return group.table;
  }
}

/** A register has no time, and a log of events no tags, so these options are for the files that have their columns. */
function optionsFor({ headings }: Layout, options: DataOptions): DataOptions {
  const find = columnFinder(headings.map(({ name }) => name));
  const lacks = (name?: string) => name !== undefined && find(name) < 0;
  return {
    ...options,
    ...(lacks(options.time) && { time: undefined }),
    ...(lacks(options.tag ?? options.value) && { tag: undefined, value: undefined }),
  };
}

function checkHeader({ headerRows, headings, titleLines }: Layout, file: string): void {
  const place = { file, line: titleLines + 1 };
  requireDecoded(headerRows.join(), place);
  const names = new Set<string>();
  for (const { name } of headings) {
    if (name && names.has(name)) throw new InputError(`two columns are called ${quoted(name)}`, place);
    names.add(name);
  }
}

/** The first file decides whether the table has a time column; the others must agree. */
function matchTime(table: Table, { headings }: Layout, roles: Roles, file: string): void {
  const other = table.parts[0]?.file;
  if (other !== undefined && "time" in roles !== Boolean(table.time)) {
    throw new InputError(`of this file and ${other}, only one has a time column`, { file });
  }
  if (table.time || roles.time === undefined) return;
  table.time = new TimeColumn(headings[roles.time]);
  table.time.values = new Float64Array(table.lines.length);
}
