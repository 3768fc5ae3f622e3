/** Streams files into one table. */
import { statSync } from "node:fs";
import { basename } from "node:path";
import { InputError } from "../../../core/input-error.ts";
import { quoted } from "../../../core/wording.ts";
import { Column, FIRST_WORD, MAX_UNITS } from "./column.ts";
import { matchFields, matchTime } from "./fields.ts";
import { openTexts, shortNames, type Text } from "./files.ts";
import { hasLayout, readLayout } from "./layout.ts";
import { changeOfUnit } from "./numbers.ts";
import type { DataOptions } from "./options.ts";
import { findRoles, isGatewayExport, noSuchColumn } from "./roles.ts";
import { wholeLines } from "./rows.ts";
import { type FilePlan, Scanner } from "./scanner.ts";
import { Table } from "./table.ts";
import { layoutsByUnit, splitTags } from "./tags.ts";
import type { Tally } from "./tally.ts";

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
  /** Those of the last file: one; or one for each unit, where the headings name them. */
  private plans: FilePlan[] = [];

  constructor(
    private readonly options: DataOptions,
    private readonly tally: Tally,
    private readonly rolesOf: typeof findRoles,
  ) {}

  async read(files: readonly string[]): Promise<Table> {
    const { table, options, tally } = this;
    const names = shortNames(files);
    for (const [index, file] of files.entries()) {
      for (const { sheet, chunks } of await openTexts(file, options, tally)) {
        const unit = [names[index], sheet].filter(Boolean).join("/") || "1";
        await this.readText(chunks, sheet ? `${file} [${sheet}]` : file, unit);
      }
    }
    // A healthy file may lack the column, and in long format it may be a tag.
    for (const role of ["failed", "repaired"] as const) {
      const name = options[role];
      if (name && !table.roles[role] && !table.roles.tag) throw noSuchColumn(name, `--${role}`, table.names, files[0]);
    }
    table.time?.settle(table.rowCount, (row) => table.placeOf(row));
    if (options.tagPattern && table.roles.tag) splitTags(table, table.roles.tag, options.tagPattern);
    return table;
  }

  /** If the text names no units, its rows belong to `unit`. */
  private async readText(chunks: Text["chunks"], file: string, unit: string): Promise<void> {
    const { table, tally } = this;
    const firstRow = table.rowCount;
    let scanners: Scanner[] | undefined;
    let waiting: Buffer = Buffer.alloc(0);
    const scan = (lines: Buffer, isLast: boolean) => {
      scanners ??= this.begin(lines, file);
      let used = 0;
      for (const scanner of scanners) {
        const from = table.rowCount;
        used = scanner.scan(lines, isLast);
        this.align(scanner.plan, from, scanner.plan.unit?.name ?? unit);
      }
      return used;
    };
    for await (const chunk of chunks) {
      waiting = Buffer.concat([waiting, chunk]);
      const lines = wholeLines(waiting);
      if (scanners || lines.length >= HEAD_BYTES) waiting = waiting.subarray(scan(lines, false));
      if (waiting.length > MAX_ROW_MB * 1e6) {
        throw new InputError(`a row runs on for over ${MAX_ROW_MB} MB`, scanners?.[0].place ?? { file });
      }
    }
    scan(Buffer.concat([waiting, LINE_END]), true);
    if (table.rowCount === firstRow) tally.add("Files with no rows", { file });
    for (const column of table.columns) {
      const isLacking = column !== table.roles.unit && scanners?.some(({ plan }) => !plan.fields.includes(column));
      if (isLacking) tally.add(`Files with no column ${quoted(column.name)}`, { file });
    }
  }

  private begin(head: Buffer, file: string): Scanner[] {
    const { table, options, tally } = this;
    const isAlike = this.plans.length > 0 && hasLayout(head, this.plans[0].layout);
    this.plans = isAlike ? this.plans.map((plan) => ({ ...plan, file })) : this.plan(head, file);
    const [{ layout }] = this.plans;
    tally.add("Lines above the header, skipped", { file, line: 1 }, layout.titleLines);
    tally.add("Rows below the header taken as units or remarks", { file }, layout.headerRows.length - 1);
    table.reserve(table.rowCount + expectedRows(head, file) * this.plans.length);
    const isExport = isGatewayExport(layout);
    // An export marks its own failures, and its other engines are still running.
    const runsToFailure = !isExport && (options.runToFailure ?? (layout.isCmapss && /^train/i.test(basename(file))));
    table.parts.push({ file, firstRow: table.rowCount, runsToFailure, isExport });
    return this.plans.map((plan) => new Scanner(table, plan, head, options, tally));
  }

  private plan(head: Buffer, file: string): FilePlan[] {
    const { table, options } = this;
    const { tagPattern } = options;
    const whole = readLayout(head, file, options.monitor?.columns?.names);
    const isSplit = tagPattern && !("tag" in this.rolesOf(whole, file, { ...options, failed: undefined }));
    const plans = (isSplit ? layoutsByUnit(whole, tagPattern, file) : [{ layout: whole }]).map((part) => {
      const roles = this.rolesOf(part.layout, file, options);
      return { ...part, file, roles, fields: matchFields(table, part.layout, roles, options) };
    });
    const [{ layout, roles }] = plans;
    if (!isGatewayExport(layout)) matchTime(table, layout.headings[roles.time ?? -1], file, options);
    if (!table.firstHistory) table.names = layout.headings.map(({ name }) => name);
    return plans;
  }

  /** Brings the rows that were just scanned into line with the table. */
  private align({ file, layout, fields }: FilePlan, firstRow: number, unit: string): void {
    const { table } = this;
    table.roles.unit ??= table.add(new Column("", undefined, true, MAX_UNITS), "unit");
    const headings = new Map(fields.map((column, field) => [column, layout.headings[field]]));
    for (const column of table.columns) {
      const heading = headings.get(column);
      const cells = column.values.subarray(firstRow, table.rowCount);
      if (heading) convert(cells, heading.unit, column, file);
      else if (column === table.roles.unit) cells.fill(column.intern(unit));
      else if (column === table.roles.tag || column === table.roles.value) {
        throw new InputError("other files are in long format, but this one is not", { file });
      } else cells.fill(Number.NaN);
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
  const change = changeOfUnit(column.name, unit, column.unit, file);
  if (change) cells.set(cells.map((cell) => (cell < FIRST_WORD ? cell * change.scale + change.offset : cell)));
}
