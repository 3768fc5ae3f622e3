/** Turns the body of one file into rows of a table. Only a cell that is neither a plain decimal nor known becomes a string. */
import { isUtf8 } from "node:buffer";
import { type DecimalMark, parseNumber, provenMark, scanDecimal } from "../../firmware-bridge/cells.ts";
import { InputError, type Place } from "../../firmware-bridge/input-error.ts";
import { type Column, OVERFLOW, readingCell, wordCell } from "./column.ts";
import type { Layout } from "./layout.ts";
import type { Roles } from "./roles.ts";
import { RowSplitter } from "./rows.ts";
import type { Table } from "./table.ts";
import type { Tally } from "./tally.ts";
import { counted, quoted } from "./wording.ts";

const ZERO = 0x30;
const SUMMARY = /^((grand |sub)?totals?|sum|summe|gesamt|average|mean):?$/i;
const COMMENT = /^(#\s|#[a-z]{4,}\s|\/\/|```|[-=]{3})/i;

export class Scanner {
  private readonly splitter: RowSplitter;
  private line: number;
  /** The byte is 0 until the mark is known, so that a cell with either takes the slow way. */
  private mark: DecimalMark | undefined;
  private markByte = 0;
  private readonly timeField: number;

  /** `fields` gives the column for each of the file's; none where it is not read, or is the time. */
  constructor(
    private readonly table: Table,
    private readonly file: string,
    private readonly layout: Layout,
    private readonly fields: readonly (Column | undefined)[],
    private readonly roles: Roles,
    private readonly tally: Tally,
    statedMark: DecimalMark | undefined,
  ) {
    this.splitter = new RowSplitter(layout.separator, fields.length + 64);
    this.line = layout.bodyLine;
    this.timeField = roles.time ?? -1;
    this.settleMark(statedMark ?? this.sampledMark());
  }

  /** Reads whole lines. Returns the bytes used: all, unless a quoted cell runs on past them. */
  scan(bytes: Buffer): number {
    const { splitter, table } = this;
    let at = 0;
    while (at < bytes.length) {
      const next = splitter.split(bytes, at);
      if (next < 0) break;
      if (table.rowCount === table.lines.length) table.grow();
      if (this.isData(bytes) && this.store(bytes, table.rowCount)) table.lines[table.rowCount++] = this.line;
      this.line += splitter.lines;
      at = next;
    }
    return at;
  }

  get place(): Place {
    return { file: this.file, line: this.line };
  }

  /** False for an empty row or a note. A row of the wrong length is refused, since its cells may have slipped. */
  private isData(bytes: Buffer): boolean {
    const { starts, ends, count } = this.splitter;
    const width = this.fields.length;
    let filled = Math.min(count, starts.length);
    while (filled > 0 && starts[filled - 1] === ends[filled - 1]) filled--;
    if (filled === 0) return false;
    if (count >= width && filled <= width) return filled > 1 || !this.isAside(bytes);
    if (this.isAside(bytes)) return false;
    const hint = count > width ? "A text or number that holds the separator needs quotes." : "Is the file cut short?";
    throw new InputError(`this row has ${counted(count, "cell")}, but the table has ${width}. ${hint}`, this.place);
  }

  /** Whether the row is a repeat of the header, a total or a note. These are counted. */
  private isAside(bytes: Buffer): boolean {
    const cells = this.splitter.texts(bytes);
    const first = cells.find(Boolean) ?? "";
    const isAlone = this.fields.length > 2 && cells.filter(Boolean).length === 1 && /\p{L}/u.test(first);
    const joined = cells.join().replace(/^\uFEFF/, "");
    let what: string | undefined;
    if (this.layout.headerRows.some((header) => header.join() === joined)) what = "Repeats of the header";
    else if (SUMMARY.test(first) && this.table.rowCount > 0) what = "Rows of totals";
    else if (COMMENT.test(first) || (isAlone && first.includes(" "))) what = "Lines of remarks";
    if (what) this.tally.add(`${what}, skipped`, this.place);
    return what !== undefined;
  }

  /** False if the row turns out to be no data. */
  private store(bytes: Buffer, row: number): boolean {
    const { fields } = this;
    const { starts, ends } = this.splitter;
    for (let field = 0; field < fields.length; field++) {
      const column = fields[field];
      if (column === undefined) continue;
      const start = starts[field];
      const end = ends[field];
      let cell = column.verbatim ? Number.NaN : scanDecimal(bytes, start, end, this.markByte);
      // "007" may be a code, so its spelling is kept.
      if (Number.isNaN(cell) || (bytes[start] === ZERO && cell >= 1)) {
        cell = column.recall(bytes, start, end);
        if (Number.isNaN(cell)) {
          const text = this.splitter.text(bytes, field);
          if (/^\D*$/.test(text) && this.isAside(bytes)) return false;
          cell = this.readCell(column, text, bytes, field);
        }
      }
      column.values[row] = cell;
    }
    return this.timeField < 0 || this.storeTime(bytes, row);
  }

  private readCell(column: Column, text: string, bytes: Buffer, field: number): number {
    const { starts, ends } = this.splitter;
    const value = column.verbatim ? undefined : this.readNumber(text);
    const isNumber = value !== undefined && !Number.isNaN(value);
    if (isNumber && !/^0\d+$/.test(text)) return readingCell(value);
    if (!isUtf8(bytes.subarray(starts[field], ends[field]))) throw notUtf8(this.place);
    const cell = column.intern(text);
    if (cell === wordCell(OVERFLOW) && isNumber) return readingCell(value);
    column.remember(bytes, starts[field], ends[field], cell);
    return cell;
  }

  private storeTime(bytes: Buffer, row: number): boolean {
    const { splitter, timeField, roles } = this;
    const time = this.table.time;
    if (!time) return true;
    const plain = scanDecimal(bytes, splitter.starts[timeField], splitter.ends[timeField], this.markByte);
    if (!Number.isNaN(plain) && time.setNumber(row, plain)) return true;
    const date = roles.date === undefined ? "" : `${splitter.text(bytes, roles.date)} `;
    const text = date + splitter.text(bytes, timeField);
    if (time.setText(row, text)) return true;
    const value = this.readNumber(text) ?? Number.NaN;
    if (Number.isFinite(value) && time.setNumber(row, value)) return true;
    if (this.isAside(bytes)) return false;
    const order = time.order && ` with the ${time.order === "dmy" ? "day" : "month"} first`;
    const expected = time.kind ? `${time.kind}${order ?? ""}` : "dates or plain numbers";
    const found = text ? `${quoted(text)} is not one` : "this row has none";
    throw new InputError(`the time column ${quoted(time.heading.name)} holds ${expected}, and ${found}`, this.place);
  }

  private readNumber(text: string): number | undefined {
    if (!this.mark) this.settleMark(provenMark(text) ?? this.assumedMark(text, this.line));
    return parseNumber(text, this.mark);
  }

  private settleMark(mark: DecimalMark | undefined): void {
    this.mark = mark;
    this.markByte = mark?.charCodeAt(0) ?? 0;
  }

  /** The mark that most of the first cells prove. */
  private sampledMark(): DecimalMark | undefined {
    let lead = 0;
    for (const { cells } of this.layout.sample) {
      const marks = cells.filter((_, field) => this.fields[field]?.verbatim === false).map(provenMark);
      lead += marks.filter((mark) => mark === ".").length - marks.filter((mark) => mark === ",").length;
      if (Math.abs(lead) > 20) break;
    }
    if (lead === 0) return undefined;
    return lead > 0 ? "." : ",";
  }

  /** For a cell that proves nothing. "1.234" has a decimal point, except among semicolons, which suggest otherwise. */
  private assumedMark(text: string, line: number): DecimalMark | undefined {
    const [withPoint, withComma] = [parseNumber(text, "."), parseNumber(text, ",")];
    if (Object.is(withPoint, withComma)) return undefined;
    if (text.includes(".") && this.layout.separator !== ";".charCodeAt(0)) return ".";
    const reason = `${quoted(text)} may be ${withPoint} or ${withComma}: add --decimal . or --decimal ,`;
    throw new InputError(reason, { file: this.file, line });
  }
}

export function notUtf8(place: Place): InputError {
  return new InputError(
    "this is not UTF-8. Name the file's encoding; Excel's CSV is mostly --encoding windows-1252",
    place,
  );
}
