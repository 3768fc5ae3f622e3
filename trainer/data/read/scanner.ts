/** Turns the body of one file into rows of a table. A plain decimal never becomes a string. */
import { type DecimalMark, parseNumber, provenMark, scanDecimal, truthValue } from "../../../core/cells.ts";
import { InputError, type Place } from "../../../core/input-error.ts";
import { counted, quoted } from "../../../core/wording.ts";
import { isRemark, SUMMARY } from "../../../table/asides.ts";
import { MAX_COLUMNS, MAX_LINES_A_ROW } from "../../../table/cutter.ts";
import { type Column, FIRST_WORD, isMisspeltNumber, MAX_READING, OVERFLOW, wordOf } from "./column.ts";
import { type Layout, requireDecoded } from "./layout.ts";
import type { DataOptions } from "./options.ts";
import type { Roles } from "./roles.ts";
import { RowCutter, textRows } from "./rows.ts";
import { LastTime } from "./shortcuts.ts";
import type { Table } from "./table.ts";
import type { Tally } from "./tally.ts";

const ZERO = 0x30;
const SEMICOLON = 0x3b;
const ENOUGH_MARKS = 10;
const MARK_SAMPLE_LINES = 100;
const INFLUX_ANNOTATION = /^#(group|datatype|default)$/;

/** How one file goes into the table. */
export interface FilePlan {
  readonly file: string;
  /** Whose rows they are, if the headings tell. It has no row where all its own fields are empty. */
  readonly unit?: { readonly name: string; readonly fields: readonly number[] };
  readonly layout: Layout;
  readonly roles: Roles;
  /** The table's column for each of the file's; none where it is not read, or is the time. */
  readonly fields: readonly (Column | undefined)[];
}

export class Scanner {
  private readonly cells: RowCutter;
  private readonly lastTime = new LastTime();
  private line: number;
  /** What is still to be passed over, above the data. */
  private headBytes: number;
  /** Up to the last column that has a name. */
  private readonly leastCells: number;
  private mark: DecimalMark | undefined;
  /** 0 until the mark is known, so that a cell with either takes the slow way. */
  private markByte = 0;

  constructor(
    private readonly table: Table,
    readonly plan: FilePlan,
    firstLines: Buffer,
    private readonly options: DataOptions,
    private readonly tally: Tally,
  ) {
    const { separator, head, bodyLine, headings } = plan.layout;
    this.cells = new RowCutter(separator);
    this.line = bodyLine;
    this.headBytes = head.length;
    this.leastCells = headings.findLastIndex(({ name }) => name) + 1;
    this.settleMark(options.decimal ?? this.sampledMark(firstLines));
  }

  get place(): Place {
    return { file: this.plan.file, line: this.line };
  }

  /** Reads the file's next whole lines. Returns the bytes used: all, unless a quoted cell runs on past them. */
  scan(bytes: Buffer, isLast: boolean): number {
    const { cells, table } = this;
    let at = this.headBytes;
    this.headBytes = 0;
    while (at < bytes.length) {
      const next = cells.cutRow(bytes, at);
      if (next < 0) break;
      if (table.rowCount === table.lines.length) table.reserve(table.rowCount + 1);
      const isKept = this.isRow(next - at) && this.concernsUnit() && this.store(bytes, table.rowCount);
      if (isKept) table.lines[table.rowCount++] = this.line;
      this.line += cells.lines;
      at = next;
    }
    if (at < bytes.length && (isLast || cells.lines > MAX_LINES_A_ROW)) {
      throw new InputError("a quote in this row is never closed", this.place);
    }
    return at;
  }

  /** False for an empty row or a remark. A row of the wrong length is refused, since its cells may have slipped. */
  private isRow(byteCount: number): boolean {
    const { count } = this.cells;
    const width = this.plan.fields.length;
    if (count === 0 && byteCount > MAX_COLUMNS) {
      throw new InputError(`this row has over ${MAX_COLUMNS} cells`, this.place);
    }
    const filled = this.cells.filledCount();
    const fits = count >= this.leastCells && filled <= width;
    if (fits && filled > 1) return true;
    if (filled === 0) return false;
    if (isRemark(this.cells, width, fits)) return this.skip("Lines of remarks");
    if (fits || this.skipsAside()) return fits;
    const hint = count > width ? "A text or number that holds the separator needs quotes." : "Is the file cut short?";
    throw new InputError(`this row has ${counted(count, "cell")}, but the table has ${width}. ${hint}`, this.place);
  }

  private concernsUnit(): boolean {
    const { cells } = this;
    return this.plan.unit?.fields.some((field) => cells.starts[field] < cells.ends[field]) ?? true;
  }

  /** Counts the row as skipped if it repeats the header or holds totals. */
  private skipsAside(): boolean {
    const kind = this.kindOfAside();
    if (kind) this.skip(kind);
    return kind !== undefined;
  }

  private kindOfAside(): string | undefined {
    const { layout, roles, fields } = this.plan;
    const texts = this.cells.texts();
    const joined = texts.join();
    if (layout.headerRows.some((header) => header.join() === joined)) return "Repeats of the header";
    if (INFLUX_ANNOTATION.test(texts[0])) return "Lines of remarks";
    const first = texts.findIndex(Boolean);
    if (!SUMMARY.test(texts[first]) || this.table.rowCount === 0) return undefined;
    // In a column of text, "Average" may be a value like any other.
    const isOutOfPlace = [roles.unit, roles.time].some((field) => field === first || texts[field ?? first] === "");
    const isAmongNumbers = (fields[first]?.values[this.table.rowCount - 1] ?? 0) < FIRST_WORD;
    return isOutOfPlace || isAmongNumbers ? "Rows of totals" : undefined;
  }

  private skip(what: string): false {
    this.tally.add(`${what}, skipped`, this.place);
    return false;
  }

  /** False if the row turns out to be no data. */
  private store(bytes: Buffer, row: number): boolean {
    const { starts, ends } = this.cells;
    const { fields } = this.plan;
    const { markByte, leastCells } = this;
    for (let field = 0; field < leastCells; field++) {
      const column = fields[field];
      if (column === undefined) continue;
      const start = starts[field];
      const plain = column.verbatim ? Number.NaN : scanDecimal(bytes, start, ends[field], markByte);
      // A leading zero may be part of a code.
      if (Math.abs(plain) <= MAX_READING && (bytes[start] !== ZERO || plain < 1)) column.values[row] = plain;
      else if (!this.storeText(column, field, row)) return false;
    }
    return this.storeTime(bytes, row);
  }

  private storeText(column: Column, field: number, row: number): boolean {
    const { bytes, starts, ends } = this.cells;
    column.values[row] = column.spellings.recall(bytes, starts[field], ends[field]);
    if (column.values[row] >= FIRST_WORD) return true;
    const text = this.cells.text(field);
    const value = column.verbatim ? undefined : this.readNumber(text);
    const isNumber = value !== undefined && !Number.isNaN(value);
    if (!isNumber && !/^\d/.test(text) && this.skipsAside()) return false;
    if (value === undefined) requireDecoded(text, this.place);
    if (value === undefined && this.isGarbled(column, text)) {
      return this.skip(`Rows with text in ${quoted(column.name)}, which a host takes as garbled`);
    }
    column.values[row] = isNumber ? column.numberCell(value, text) : column.intern(text);
    const isWord = column.values[row] >= FIRST_WORD && wordOf(column.values[row]) !== OVERFLOW;
    if (isWord) column.spellings.remember(bytes, starts[field], ends[field], column.values[row]);
    return true;
  }

  /** A replay must see the frames that a live host would. */
  private isGarbled(column: Column, text: string): boolean {
    if (!this.options.replaying || column.verbatim || column === this.table.roles.value) return false;
    return truthValue(text) === undefined && !isMisspeltNumber(text);
  }

  private storeTime(bytes: Buffer, row: number): boolean {
    const { cells } = this;
    const { time } = this.table;
    const { time: field, date: dateField } = this.plan.roles;
    if (!time || field === undefined) return true;
    const start = cells.starts[Math.min(field, dateField ?? field)];
    const end = cells.ends[Math.max(field, dateField ?? field)];
    time.values[row] = this.lastTime.recall(bytes, start, end);
    if (!Number.isNaN(time.values[row])) return true;
    const plain = scanDecimal(bytes, start, end, this.markByte);
    if (!Number.isNaN(plain) && time.setNumber(row, plain)) return true;
    const text = dateField === undefined ? cells.text(field) : `${cells.text(dateField)} ${cells.text(field)}`;
    if (time.setText(row, text)) {
      // A column between the two might hold another clock.
      if (Math.abs(field - (dateField ?? field)) <= 1) this.lastTime.remember(bytes, start, end, time.values[row]);
      return true;
    }
    const value = this.readNumber(text) ?? Number.NaN;
    if (Number.isFinite(value) && time.setNumber(row, value)) return true;
    if (this.skipsAside()) return false;
    throw new InputError(time.complaint(text), this.place);
  }

  private readNumber(text: string): number | undefined {
    if (!this.mark) this.settleMark(provenMark(text) ?? this.assumedMark(text));
    return parseNumber(text, this.mark);
  }

  private settleMark(mark: DecimalMark | undefined): void {
    this.mark = mark;
    this.markByte = mark?.charCodeAt(0) ?? 0;
  }

  /** The mark that most of the first cells prove. */
  private sampledMark(bytes: Buffer): DecimalMark | undefined {
    const { layout, fields, roles } = this.plan;
    const mayBeNumber = (_: string, field: number) => fields[field]?.verbatim === false || field === roles.time;
    let pointsAhead = 0;
    for (const { cells, line } of textRows(bytes, layout.head.length, layout.separator)) {
      for (const mark of cells.filter(mayBeNumber).map(provenMark)) if (mark) pointsAhead += mark === "." ? 1 : -1;
      if (Math.abs(pointsAhead) >= ENOUGH_MARKS || line >= MARK_SAMPLE_LINES) break;
    }
    if (pointsAhead === 0) return undefined;
    return pointsAhead > 0 ? "." : ",";
  }

  /** For a cell that proves nothing. "1.234" has a decimal point, except among semicolons, which suggest otherwise. */
  private assumedMark(text: string): DecimalMark | undefined {
    const [withPoint, withComma] = [parseNumber(text, "."), parseNumber(text, ",")];
    if (Object.is(withPoint, withComma)) return undefined;
    if (text.includes(".") && this.plan.layout.separator !== SEMICOLON) return ".";
    const reason = `${quoted(text)} may be ${withPoint} or ${withComma}: add --decimal . or --decimal ,`;
    throw new InputError(reason, this.place);
  }
}
