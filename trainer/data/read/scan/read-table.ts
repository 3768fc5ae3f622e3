/** Streams files into tables. */
import { statSync } from "node:fs";
import { basename } from "node:path";
import { InputError } from "../../../../core/input-error.ts";
import { columnFinder, nameKey } from "../../../../core/names.ts";
import { quoted } from "../../../../core/wording.ts";
import { wholeLines } from "../../../../table/cells/rows.ts";
import { FLAG_ROLES } from "../../../../table/flags.ts";
import { CMAPSS_COLUMNS, HEAD_BYTES, hasLayout } from "../../../../table/layout/layout.ts";
import { misplacement } from "../../../../table/ranges.ts";
import { noSuchColumn } from "../../../../table/roles.ts";
import { Column, MAX_UNITS } from "../columns/column.ts";
import { changeOfUnit, convertCell } from "../columns/numbers.ts";
import type { Table } from "../columns/table.ts";
import { openTexts, shortNames } from "../files/files.ts";
import { recordsAsCsv } from "../files/records.ts";
import type { DataOptions } from "../options.ts";
import type { Tally } from "../tally.ts";
import { blankPoorReadings, convertTagUnits, noteTagUnits, settleFlags } from "./marks.ts";
import { refuseMixedSignals } from "./mixed-signals.ts";
import { type FilePlan, Planner, type RoleFinder } from "./plan.ts";
import { Scanner } from "./scanner.ts";
import { splitTags } from "./tags.ts";

const MAX_ROW_MB = 4;
const LINE_END = Buffer.from("\n");

/**
 * A table for each kind of file: those that share an input, and agree in having a time and in being long format.
 * A gateway's exports make one of their own.
 */
export async function readTables(files: readonly string[], options: DataOptions, tally: Tally): Promise<Table[]> {
  const tables = await new TableReader(new Planner(options), options, tally).read(files);
  const names = tables.flatMap((table) => table.names);
  const histories = tables.filter((table) => !table.isExport);
  for (const role of histories.length > 0 ? (["time", "tag", "value"] as const) : []) {
    const name = options[role];
    if (name !== undefined && columnFinder(names)(name) < 0) throw noSuchColumn(name, `--${role}`, names, files[0]);
  }
  for (const table of histories) refuseMixedSignals(table, options);
  return tables;
}

/** The files of a maintenance log, as one table. */
export async function readTable(files: readonly string[], options: DataOptions, tally: Tally, rolesOf: RoleFinder) {
  const [table] = await new TableReader(new Planner(options, rolesOf), options, tally).read(files);
  return table;
}

class TableReader {
  /** Those of the last file. */
  private plans: FilePlan[] = [];

  constructor(
    private readonly planner: Planner,
    private readonly options: DataOptions,
    private readonly tally: Tally,
  ) {}

  async read(files: readonly string[]): Promise<Table[]> {
    const { options, tally } = this;
    const names = shortNames(files);
    for (const [index, file] of files.entries()) {
      for (const { sheet, chunks } of await openTexts(file, options, tally)) {
        const unit = [names[index], sheet].filter(Boolean).join("/") || "1";
        await this.readText(recordsAsCsv(chunks, file, options, tally), sheet ? `${file} [${sheet}]` : file, unit);
      }
    }
    const { tables } = this.planner;
    for (const table of tables) {
      table.time?.settle(table.rowCount, (row) => table.placeOf(row));
      noteTagUnits(table);
      if (table.roles.tag) splitTags(table, table.roles.tag, options);
      convertTagUnits(table);
      blankPoorReadings(table);
    }
    for (const role of FLAG_ROLES) settleFlags(tables, role, options);
    return tables;
  }

  /** If the text names no units, its rows belong to `unit`. */
  private async readText(chunks: ReturnType<typeof recordsAsCsv>, file: string, unit: string): Promise<void> {
    let scanners: Scanner[] | undefined;
    let firstLine: number | undefined;
    let waiting: Buffer = Buffer.alloc(0);
    const scan = (isLast: boolean) => {
      const lines = isLast ? waiting : wholeLines(waiting);
      if (!scanners && !isLast && lines.length < HEAD_BYTES) return false;
      scanners ??= this.begin(lines, file, firstLine ?? 1);
      const used = scanners.map((scanner) => this.scanInto(scanner, lines, isLast, unit));
      waiting = waiting.subarray(Math.min(...used));
      const { metHeader, line } = scanners[0];
      if (metHeader || isLast) this.tellOfGaps(scanners);
      if (metHeader) [scanners, firstLine] = [undefined, line];
      return metHeader;
    };
    for await (const { chunk, startLine } of chunks) {
      firstLine ??= startLine;
      waiting = Buffer.concat([waiting, chunk]);
      while (scan(false));
      if (waiting.length > MAX_ROW_MB * 1e6) {
        throw new InputError(`a row runs on for over ${MAX_ROW_MB} MB`, scanners?.[0].place ?? { file });
      }
    }
    waiting = Buffer.concat([waiting, LINE_END]);
    while (scan(true));
  }

  private begin(head: Buffer, file: string, firstLine: number): Scanner[] {
    const { options, tally } = this;
    const isAlike = this.plans.length > 0 && hasLayout(head, this.plans[0].layout);
    this.plans = isAlike ? this.plans.map((plan) => ({ ...plan, file })) : this.planner.plan(head, file);
    const [{ table, layout }] = this.plans;
    const isByPosition = layout.origin === "remembered";
    const misplaced = isByPosition && misplacement(layout.headings, layout.sample[0], options.monitor?.signals ?? []);
    if (misplaced) throw new InputError(misplaced, { file, line: layout.bodyLine });
    tally.add("Lines above the header, skipped", { file, line: firstLine }, layout.titleLines);
    tally.add("Rows below the header taken as units or remarks", { file }, layout.headerRows.length - 1);
    if (firstLine <= 1) table.reserve(table.rowCount + expectedRows(head, file) * this.plans.length);
    const isCmapss = layout.headerRows.length === 0 && layout.readings.length === CMAPSS_COLUMNS.names.length;
    // An export marks its own failures, and its other engines are still running.
    const runsToFailure = !table.isExport && (options.runToFailure ?? (isCmapss && /^train/i.test(basename(file))));
    const columns = layout.headings
      .map(({ name }) => nameKey(name))
      .sort()
      .join();
    table.parts.push({ file, firstRow: table.rowCount, columns, runsToFailure });
    return this.plans.map((plan) => new Scanner(plan, head, firstLine, options, tally));
  }

  /** Scans, and brings the new rows into line with the table. Returns the bytes used. */
  private scanInto(scanner: Scanner, lines: Buffer, isLast: boolean, fileUnit: string): number {
    const { table, file, fields, unit } = scanner.plan;
    const firstRow = table.rowCount;
    const used = scanner.scan(lines, isLast);
    table.roles.unit ??= table.add(new Column("", undefined, true, MAX_UNITS), "unit");
    const fieldOf = new Map(fields.map((column, field) => [column, field]));
    for (const column of table.columns) {
      const field = fieldOf.get(column);
      const cells = column.values.subarray(firstRow, table.rowCount);
      if (field !== undefined) convert(cells, scanner.numbers.units[field], column, file);
      else if (column === table.roles.unit) cells.fill(column.intern(unit?.name ?? fileUnit));
      else if (column === table.roles.tag || column === table.roles.value) {
        throw new InputError("other files are in long format, but this one is not", { file });
      } else cells.fill(Number.NaN);
    }
    return used;
  }

  private tellOfGaps(scanners: readonly Scanner[]): void {
    const { table, file } = scanners[0].plan;
    if (table.rowCount === table.parts.at(-1)?.firstRow) this.tally.add("Files with no rows", { file });
    const present = scanners.map(({ plan }) => new Set(plan.fields));
    for (const column of table.columns) {
      const isLacking = column !== table.roles.unit && present.some((fields) => !fields.has(column));
      if (isLacking) this.tally.add(`Files with no column ${quoted(column.name)}`, { file });
    }
  }
}

/** Spares a plain file the copying that growth takes. Too few for a packed one or a sheet, which does no harm. */
function expectedRows(head: Buffer, file: string): number {
  let lines = 0;
  for (let at = head.indexOf(LINE_END[0]); at >= 0; at = head.indexOf(LINE_END[0], at + 1)) lines++;
  const fileBytes = head.length < HEAD_BYTES ? 0 : (statSync(file, { throwIfNoEntry: false })?.size ?? 0);
  return Math.ceil((1.1 * fileBytes * lines) / head.length);
}

/** Files may give one column in different units; the first to name one decides. */
function convert(cells: Float32Array, unit: string | undefined, column: Column, file: string): void {
  column.unit ??= unit;
  const change = !column.verbatim && changeOfUnit(column.name, unit, column.unit, file);
  if (change) cells.set(cells.map((cell) => convertCell(cell, change)));
}
