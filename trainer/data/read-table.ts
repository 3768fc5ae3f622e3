/** Streams files into one table. */
import { statSync } from "node:fs";
import { basename } from "node:path";
import { InputError } from "../../firmware-bridge/input-error.ts";
import { Column, FIRST_WORD, MAX_UNITS } from "./column.ts";
import { matchFields, matchTime } from "./fields.ts";
import { readText, unitNames } from "./files.ts";
import { type Layout, readLayout } from "./layout.ts";
import { changeOfUnit } from "./numbers.ts";
import type { DataOptions } from "./options.ts";
import { findRoles, isGatewayExport } from "./roles.ts";
import { wholeLines } from "./rows.ts";
import { type FilePlan, Scanner } from "./scanner.ts";
import { Table } from "./table.ts";
import type { Tally } from "./tally.ts";
import { quoted } from "./wording.ts";

/** The layout is judged once this much has come. */
const HEAD_BYTES = 1 << 19;
const MAX_ROW_MB = 4;
const LINE_END = Buffer.from("\n");

/** `rolesOf` differs for a maintenance log. */
export function readTable(files: readonly string[], options: DataOptions, tally: Tally, rolesOf = findRoles) {
  return new TableReader(options, tally, rolesOf).read(files);
}

class TableReader {
  private readonly table = new Table();

  constructor(
    private readonly options: DataOptions,
    private readonly tally: Tally,
    private readonly rolesOf: typeof findRoles,
  ) {}

  async read(files: readonly string[]): Promise<Table> {
    const { table } = this;
    const units = unitNames(files);
    for (const [index, file] of files.entries()) {
      const firstRow = table.rowCount;
      this.align(await this.scanFile(file), firstRow, units[index]);
    }
    table.time?.settle((row) => table.placeOf(row));
    return table;
  }

  private async scanFile(file: string): Promise<FilePlan> {
    let scanner: Scanner | undefined;
    let waiting: Buffer = Buffer.alloc(0);
    for await (const chunk of readText(file, this.options, this.tally)) {
      waiting = Buffer.concat([waiting, chunk]);
      const lines = wholeLines(waiting);
      if (scanner || lines.length >= HEAD_BYTES) {
        scanner ??= this.begin(lines, file);
        waiting = waiting.subarray(scanner.scan(lines, false));
      }
      if (waiting.length > MAX_ROW_MB * 1e6) {
        throw new InputError(`a row runs on for over ${MAX_ROW_MB} MB`, scanner?.place ?? { file });
      }
    }
    const rest = Buffer.concat([waiting, LINE_END]);
    scanner ??= this.begin(rest, file);
    scanner.scan(rest, true);
    return scanner.plan;
  }

  private begin(head: Buffer, file: string): Scanner {
    const { table, options, tally } = this;
    const layout = readLayout(head, file, options.monitor?.columns?.names);
    const roles = this.rolesOf(layout, file, options);
    tally.add("Lines above the header, skipped", { file, line: 1 }, layout.titleLines);
    tally.add("Rows below the header taken as units or remarks", { file }, layout.headerRows.length - 1);
    table.reserve(table.rowCount + expectedRows(layout, file));
    const isExport = isGatewayExport(layout);
    if (!isExport) matchTime(table, layout.headings[roles.time ?? -1], file, options);
    if (!table.firstHistory) table.names = layout.headings.map(({ name }) => name);
    // An export marks its own failures, and its other engines are still running.
    const runsToFailure = !isExport && (options.runToFailure ?? (layout.isCmapss && /^train/i.test(basename(file))));
    table.parts.push({ file, firstRow: table.rowCount, runsToFailure, isExport });
    return new Scanner(
      table,
      { file, layout, roles, fields: matchFields(table, layout, roles, options) },
      options,
      tally,
    );
  }

  /** Brings a file's rows into line with the table. If it has no unit column, they all belong to `unit`. */
  private align({ file, layout, fields }: FilePlan, firstRow: number, unit: string): void {
    const { table, tally } = this;
    if (table.rowCount === firstRow) tally.add("Files with no rows", { file });
    table.roles.unit ??= table.add(new Column("", undefined, true, MAX_UNITS), "unit");
    const headings = new Map(fields.map((column, field) => [column, layout.headings[field]]));
    for (const column of table.columns) {
      const heading = headings.get(column);
      const cells = column.values.subarray(firstRow, table.rowCount);
      if (heading) convert(cells, heading.unit, column, file);
      else if (column === table.roles.unit) cells.fill(column.intern(unit));
      else if (column === table.roles.tag || column === table.roles.value) {
        throw new InputError("other files are in long format, but this one is not", { file });
      } else {
        cells.fill(Number.NaN);
        tally.add(`Files with no column ${quoted(column.name)}`, { file });
      }
    }
  }
}

/** Spares a plain file the copying that growth takes. Too few for a packed one, which does no harm. */
function expectedRows({ sample }: Layout, file: string): number {
  const sampleBytes = sample.reduce((sum, row) => sum + row.join().length + 1, 0);
  return sampleBytes > 0 ? Math.ceil((1.1 * statSync(file).size * sample.length) / sampleBytes) : 0;
}

/** Files may give one column in different units; the first to name one decides. */
function convert(cells: Float32Array, unit: string | undefined, column: Column, file: string): void {
  column.unit ??= unit;
  const change = changeOfUnit(column.name, unit, column.unit, file);
  if (change) cells.set(cells.map((cell) => (cell < FIRST_WORD ? cell * change.scale + change.offset : cell)));
}
