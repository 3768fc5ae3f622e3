/** Streams files into one table, matching their columns by name. */
import { basename } from "node:path";
import { InputError } from "../../firmware-bridge/input-error.ts";
import { MAX_COLUMNS } from "../../firmware-bridge/lines/cutter.ts";
import { type Heading, nameFinder } from "../../firmware-bridge/names.ts";
import { conversion, timeUnitMs } from "../../firmware-bridge/units.ts";
import { Column, FIRST_WORD, MAX_UNITS } from "./column.ts";
import { fileStem, readText } from "./files.ts";
import { type Layout, readLayout } from "./layout.ts";
import type { DataOptions } from "./options.ts";
import { columnFinder, findRoles, type Role, type Roles } from "./roles.ts";
import { wholeLines } from "./rows.ts";
import { notUtf8, Scanner } from "./scanner.ts";
import { Table } from "./table.ts";
import type { Tally } from "./tally.ts";
import { TimeColumn } from "./time-column.ts";
import { quoted } from "./wording.ts";

const HEAD_BYTES = 1 << 19;
const MAX_ROW_MB = 4;
const LINE_END = Buffer.from("\n");

/** `findRolesIn` differs for a maintenance log. */
export async function readTable(
  files: readonly string[],
  options: DataOptions,
  tally: Tally,
  findRolesIn = findRoles,
): Promise<Table> {
  const table = new Table();
  for (const file of files) {
    const reader = new FileReader(table, file, options, tally, findRolesIn);
    await reader.read();
    reader.finish(files.length > 1 ? fileStem(file) : "1");
  }
  table.time?.settle((row) => table.placeOf(row));
  return table;
}

class FileReader {
  private readonly firstRow: number;
  /** The heading under which this file fills each column. */
  private readonly filled = new Map<Column, Heading>();

  constructor(
    private readonly table: Table,
    private readonly file: string,
    private readonly options: DataOptions,
    private readonly tally: Tally,
    private readonly findRolesIn: typeof findRoles,
  ) {
    this.firstRow = table.rowCount;
  }

  async read(): Promise<void> {
    let scanner: Scanner | undefined;
    let waiting: Buffer = Buffer.alloc(0);
    const take = (isLast: boolean) => {
      if (!scanner) {
        const layout = readLayout(wholeLines(waiting), this.file, this.options);
        scanner = this.begin(layout);
        waiting = waiting.subarray(layout.bodyAt);
      }
      waiting = waiting.subarray(scanner.scan(wholeLines(waiting), isLast));
    };
    for await (const chunk of readText(this.file, this.options)) {
      waiting = Buffer.concat([waiting, chunk]);
      if (scanner || (waiting.length >= HEAD_BYTES && wholeLines(waiting).length > 0)) take(false);
      if (waiting.length > MAX_ROW_MB * 1e6) {
        const reason = `this row runs on for over ${MAX_ROW_MB} MB`;
        throw new InputError(reason, scanner?.place ?? { file: this.file });
      }
    }
    waiting = Buffer.concat([waiting, LINE_END]);
    take(true);
  }

  /** Brings the file's rows into line with the table. Without a unit column, they all belong to `unit`. */
  finish(unit: string): void {
    const { table, firstRow, file } = this;
    if (table.rowCount === firstRow) this.tally.add("Files with no rows", { file });
    table.roles.unit ??= table.add(new Column("", undefined, true, MAX_UNITS), "unit");
    for (const column of table.columns) {
      const heading = this.filled.get(column);
      const cells = column.values.subarray(firstRow, table.rowCount);
      if (heading) convert(cells, heading, column, file);
      else if (column === table.roles.unit) cells.fill(column.intern(unit));
      else {
        cells.fill(Number.NaN);
        this.tally.add(`Files with no column ${quoted(column.name)}`, { file });
      }
    }
  }

  private begin(layout: Layout): Scanner {
    const { table, file, options } = this;
    const names = layout.headings.map(({ name }) => name);
    const headerPlace = { file, line: layout.titleLines + 1 };
    if (layout.headerRows.flat().some((cell) => cell.includes("\uFFFD"))) throw notUtf8(headerPlace);
    const twice = names.find((name, field) => name && names.indexOf(name) < field);
    if (twice) throw new InputError(`two columns are called ${quoted(twice)}`, headerPlace);
    if (layout.titleLines > 0) this.tally.add("Lines above the header, skipped", { file, line: 1 }, layout.titleLines);

    const unnamed = names.findIndex((name, field) => !name && layout.sample.some(({ cells }) => cells[field]));
    if (unnamed >= 0) table.unread.set(`column ${unnamed + 1}`, "no heading");

    const roles = this.findRolesIn(layout, file, options);
    this.beginTime(roles.time === undefined ? undefined : layout.headings[roles.time]);
    if (table.parts.length === 0) table.names = names;
    const runsToFailure = options.runToFailure ?? (layout.isCmapss && /^train/i.test(basename(file)));
    table.parts.push({ file, firstRow: this.firstRow, runsToFailure });
    return new Scanner(
      table,
      { file, layout, roles, fields: this.fieldsOf(layout.headings, roles) },
      options,
      this.tally,
    );
  }

  private beginTime(heading: Heading | undefined): void {
    const { table, options, file } = this;
    if (table.parts.length > 0 && Boolean(heading) !== Boolean(table.time)) {
      throw new InputError(`of this file and ${table.parts[0].file}, only one has a time column`, { file });
    }
    if (table.time && table.time.heading.unit !== heading?.unit && table.time.kind === "plain numbers") {
      throw new InputError(`the time column has another unit than in ${table.parts[0].file}`, { file });
    }
    if (!heading || table.time) return;
    const stepMs = options.timeUnit === undefined ? undefined : timeUnitMs(options.timeUnit);
    if (options.timeUnit !== undefined && !stepMs) throw new InputError("--time-unit takes ms, s, min, h or d");
    table.time = new TimeColumn(heading, options.dateOrder, stepMs);
    table.time.values = new Float64Array(table.lines.length);
  }

  /** The table's column for each of the file's. */
  private fieldsOf(headings: readonly Heading[], roles: Roles): (Column | undefined)[] {
    const { table, options } = this;
    const find = columnFinder(headings.map(({ name }) => name));
    const known = nameFinder(table.inputs.map(({ name }) => name));
    const roleAt = new Map(Object.entries(roles).map(([role, field]) => [field, role as Role]));
    const wanted = new Map(options.monitor?.signals.map((signal) => [find(signal.name), signal]));
    const ignored = new Set(options.ignore?.map(find));
    const codes = new Set(options.category?.map(find));
    const columnFor = ({ name, unit }: Heading, field: number): Column | undefined => {
      const role = roleAt.get(field);
      if (role === "time" || role === "date") return undefined;
      if (role) {
        const mostWords = role === "unit" ? MAX_UNITS : MAX_COLUMNS;
        return table.roles[role] ?? table.add(new Column(name, undefined, role !== "value", mostWords), role);
      }
      if (!wanted.has(field)) {
        if (options.replaying) return undefined;
        const reason = ignored.has(field) ? "--ignore names it" : "value" in roles && "the data is in long format";
        if (reason && name) table.unread.set(name, reason);
        if (reason || !name) return undefined;
      }
      const earlier = table.inputs[known(name)];
      if (earlier && !this.filled.has(earlier)) return earlier;
      const categories = wanted.get(field)?.categories;
      const column = table.add(new Column(name, unit, codes.has(field) || categories !== undefined));
      for (const category of categories ?? []) column.intern(category);
      return column;
    };
    return headings.map((heading, field) => {
      const column = columnFor(heading, field);
      if (column) this.filled.set(column, heading);
      return column;
    });
  }
}

/** Files may give one column in different units; the first to name one decides. */
function convert(cells: Float32Array, heading: Heading, column: Column, file: string): void {
  column.unit ??= heading.unit;
  const change = conversion(heading.unit, column.unit);
  if (!change) {
    throw new InputError(`${quoted(column.name)} is in ${heading.unit} here, but in ${column.unit} before`, { file });
  }
  if (change.scale === 1 && change.offset === 0) return;
  cells.set(cells.map((cell) => (cell < FIRST_WORD ? cell * change.scale + change.offset : cell)));
}
