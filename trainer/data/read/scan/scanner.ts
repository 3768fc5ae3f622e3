/** Turns the body of one file into rows of a table. A plain decimal never becomes a string. */

import { InputError, type Place } from "../../../../core/input-error.ts";
import { typedKey } from "../../../../core/names.ts";
import { counted } from "../../../../core/wording.ts";
import { MAX_COLUMNS, MAX_LINES_A_ROW } from "../../../../table/cells/cutter.ts";
import { NumberReader } from "../../../../table/cells/numbers.ts";
import { RowCutter } from "../../../../table/cells/rows.ts";
import { type Aside, asideOf, fitsLayout } from "../../../../table/layout/asides.ts";
import { KnownNames } from "../../../../table/layout/known-names.ts";
import { bodyRows } from "../../../../table/layout/layout.ts";
import { Clock } from "../../../../table/time/clock.ts";
import { ambiguousZoneOf } from "../../../../table/time/time-heading.ts";
import { type Column, FIRST_WORD, MAX_READING, OVERFLOW, wordOf } from "../columns/column.ts";
import { requireDecoded } from "../files/files.ts";
import type { DataOptions } from "../options.ts";
import type { Tally } from "../tally.ts";
import type { FilePlan } from "./plan.ts";

const ZERO = 0x30;
const SPACE = 0x20;

const SKIPPED: Partial<Record<Aside, string>> = {
  remark: "Lines of remarks, skipped",
  header: "Repeats of the header, skipped",
  totals: "Rows of totals, skipped",
};

/** Training stops at such a row, whose cells may have slipped. A replay goes on, as a gateway does. */
const FAULTS = {
  short: "Rows with too few cells, skipped",
  long: "Rows with too many cells, skipped",
  untimed: "Rows with no time, skipped",
  unnamed: "Rows with no unit, skipped (fill merged cells down)",
  unclosed: "Rows with a quote that is never closed, skipped",
};
type Fault = keyof typeof FAULTS;

/** `another` starts another table. */
type Outcome = "stored" | "skipped" | "another" | Fault;

export class Scanner {
  readonly numbers: NumberReader;
  /** Whether the scan has stopped at a header that differs from the file's first. */
  metHeader = false;
  line: number;
  private readonly cells: RowCutter;
  private readonly clock: Clock | undefined;
  private names: KnownNames | undefined;
  /** What is still to be passed over, above the data. */
  private headBytes: number;

  /** The `head` that the plan was made from starts at `firstLine`. */
  constructor(
    readonly plan: FilePlan,
    head: Buffer,
    firstLine: number,
    private readonly options: DataOptions,
    private readonly tally: Tally,
  ) {
    const { table, layout, roles, fields } = plan;
    this.cells = new RowCutter(layout.separator);
    this.line = firstLine + layout.bodyLine - 1;
    this.headBytes = layout.head.length;
    this.numbers = new NumberReader(layout.separator, options.decimal, (reason) => {
      throw new InputError(reason, this.place);
    });
    this.numbers.units = layout.headings.map(({ unit }) => unit);
    const numeric = [...fields.keys()].filter((field) => fields[field]?.verbatim === false || field === roles.time);
    this.numbers.survey(bodyRows(head, layout), numeric);
    if (!table.time || roles.time === undefined) return;
    this.clock = new Clock(layout.headings, roles, this.numbers, options);
    const zone = this.clock.settings.timeZone || options.monitor ? undefined : ambiguousZoneOf(this.clock.heading);
    if (zone)
      throw new InputError(`several time zones are called ${zone}: add --time-zone, such as Asia/Kolkata`, this.place);
    table.time.follow(this.clock);
  }

  get place(): Place {
    return { file: this.plan.file, line: this.line };
  }

  /** Reads the file's next whole lines. Returns the bytes used: all, unless the last row needs what follows it. */
  scan(bytes: Buffer, isLast: boolean): number {
    const { cells } = this;
    const { table } = this.plan;
    let at = this.headBytes;
    this.headBytes = 0;
    while (at < bytes.length) {
      const end = cells.cutRow(bytes, at, this.numbers.markByte);
      if (end < 0 && !isLast && cells.lines <= MAX_LINES_A_ROW) return at;
      const next = end < 0 ? cells.skipLine(bytes, at) : end;
      if (table.rowCount === table.lines.length) table.reserve(table.rowCount + 1);
      const outcome = end < 0 ? "unclosed" : this.readRow(bytes, at, next);
      if (outcome === "stored") table.lines[table.rowCount++] = this.line;
      else if (outcome === "another") {
        this.metHeader = true;
        return at;
      } else if (outcome !== "skipped") {
        if (this.mayBeCutOff(outcome) && isBlank(bytes, next)) return isLast ? this.skipCutOff(bytes) : at;
        this.passOver(outcome);
      }
      this.line += cells.lines;
      at = next;
    }
    return at;
  }

  private mayBeCutOff(fault: Fault): boolean {
    const { table, fields, roles } = this.plan;
    if (fault === "untimed") return roles.time === fields.length - 1 && table.rowCount > 0;
    return fault === "short" || fault === "unclosed";
  }

  private skipCutOff(bytes: Buffer): number {
    this.tally.add("Last rows that were cut off, skipped", this.place);
    return bytes.length;
  }

  private passOver(fault: Fault): void {
    const { table } = this.plan;
    // A first time that cannot be read shows a form that none can.
    const isLocal = fault !== "untimed" || table.time?.kind !== undefined;
    if (!table.isReplayed || !isLocal) throw new InputError(this.complaint(fault), this.place);
    this.tally.add(FAULTS[fault], this.place);
  }

  private complaint(fault: Fault): string {
    const { cells, clock } = this;
    const { table, fields } = this.plan;
    if (fault === "untimed" && clock && table.time) return table.time.complaint(clock, cells);
    if (fault === "unclosed") return "a quote in this row is never closed";
    const hint = fault === "short" ? "Is a cell left out?" : "A text or number that holds the separator needs quotes.";
    return `this row has ${counted(cells.count, "cell")}, but the table has ${fields.length}. ${hint}`;
  }

  private readRow(bytes: Buffer, start: number, next: number): Outcome {
    const { cells } = this;
    const { layout, unit, roles, table } = this.plan;
    if (cells.count === 0) {
      if (next - start > MAX_COLUMNS) throw new InputError(`this row has over ${MAX_COLUMNS} cells`, this.place);
      return "skipped";
    }
    const aside = fitsLayout(cells, layout) && cells.filledCount() > 1 ? undefined : this.aside();
    if (aside) return aside;
    if (table.isReplayed && roles.unit !== undefined && cells.isEmpty(roles.unit)) return this.aside() ?? "unnamed";
    const concernsUnit = unit?.fields.some((field) => !cells.isEmpty(field)) ?? true;
    return concernsUnit ? this.store(bytes) : "skipped";
  }

  /** Undefined if the row is data after all. */
  private aside(): Outcome | undefined {
    const { cells } = this;
    const { layout, roles, table } = this.plan;
    const aside = asideOf(cells, layout, roles, (name) => table.roles.unit?.has(name) ?? false);
    if (aside !== "header" && aside !== "empty" && this.isAnotherHeader()) return "another";
    if (aside === "wrong-length") return cells.count < layout.headings.length ? "short" : "long";
    const what = aside && SKIPPED[aside];
    if (what) this.tally.add(what, this.place);
    return aside && "skipped";
  }

  private isAnotherHeader(): boolean {
    const { cells } = this;
    if (cells.hasNumber()) return false;
    this.names ??= new KnownNames(
      [],
      this.plan.layout.headings.map(({ name }) => name),
    );
    return this.names.areInLine(cells.line());
  }

  private store(bytes: Buffer): Outcome {
    const { cells, clock } = this;
    const { starts, numbers } = cells;
    const { fields, table } = this.plan;
    const row = table.rowCount;
    for (let field = 0; field < fields.length; field++) {
      const column = fields[field];
      if (column === undefined) continue;
      const plain = numbers[field];
      // A leading zero may be part of a code.
      const isReading = plain < 1 ? plain >= -MAX_READING : plain <= MAX_READING && bytes[starts[field]] !== ZERO;
      if (isReading && !column.verbatim) column.values[row] = plain;
      else {
        const aside = this.storeText(column, field, row);
        if (aside) return aside;
      }
    }
    return !clock || table.time?.read(row, clock, cells) ? "stored" : (this.aside() ?? this.placeUntimed(row));
  }

  /** With no period, a gateway makes a frame of a row whose time is spoilt. Here it follows its unit's last row. */
  private placeUntimed(row: number): Outcome {
    const { time, roles, isReplayed } = this.plan.table;
    const { period, monitor } = this.options;
    if (!time || row === 0 || !isReplayed || roles.tag || period || monitor?.periodMs) return "untimed";
    const units = roles.unit?.name ? roles.unit.values : undefined;
    const last = units ? units.lastIndexOf(units[row], row - 1) : -1;
    time.values[row] = time.values[last < 0 ? row - 1 : last] + (monitor?.spacingMs ?? 0) / (time.stepMs ?? 1);
    this.tally.add("Rows with no time, kept in their place", this.place);
    return "stored";
  }

  /** Undefined unless the row turns out to be no data. */
  private storeText(column: Column, field: number, row: number): Outcome | undefined {
    const { cells } = this;
    const { bytes, starts, ends } = cells;
    column.values[row] = column.spellings.recall(bytes, starts[field], ends[field]) ?? Number.NaN;
    if (column.values[row] >= FIRST_WORD) return undefined;
    const text = cells.text(field);
    const value = column.verbatim ? undefined : this.readNumber(field);
    const isNumber = value !== undefined && !Number.isNaN(value);
    const aside = isNumber || /^\d/.test(text) ? undefined : this.aside();
    if (aside) return aside;
    if (value === undefined) requireDecoded(text, this.place);
    column.values[row] = isNumber ? column.numberCell(value, text) : column.intern(text);
    const isWord = column.values[row] >= FIRST_WORD && wordOf(column.values[row]) !== OVERFLOW;
    if (isWord) column.spellings.remember(bytes, starts[field], ends[field], column.values[row]);
    return undefined;
  }

  /** In long format, the unit that a cell carries is that of its tag. */
  private readNumber(field: number): number | undefined {
    const { cells, numbers } = this;
    const { roles, table } = this.plan;
    if (field !== roles.value || roles.tag === undefined) return numbers.read(cells, field);
    const [tag, own] = [typedKey(cells.text(roles.tag)), numbers.units[field]];
    numbers.units[field] = table.tagUnits.get(tag);
    const value = numbers.read(cells, field);
    table.tagUnits.set(tag, numbers.units[field]);
    numbers.units[field] = own;
    return value;
  }
}

/** A card that loses power leaves zeros after the last row. */
function isBlank(bytes: Buffer, from: number): boolean {
  return bytes.subarray(from).every((byte) => byte <= SPACE);
}
