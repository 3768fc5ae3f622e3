/** The `lines` protocol: separated text under an optional header, or JSON objects, each line one row. */
import type { Decoder, Framer } from "../framer.ts";
import type { Connection } from "../links/link.ts";
import { type Heading, readHeadings } from "../names.ts";
import { mappingFinder } from "../routes.ts";
import type { LineColumns, Wanted } from "../source.ts";
import { type LineReader, LineSplitter } from "../splitter.ts";
import { CHECKSUM_BYTES, checksumMatches } from "./checksum.ts";
import { SEPARATORS } from "./cutter.ts";
import { CMAPSS_COLUMNS, type Layout, layoutOf, readHeader, withUnitsRow } from "./layout.ts";
import { JsonCells, SeparatedCells } from "./records.ts";
import { RowReader } from "./row.ts";

export const MAX_LINE_BYTES = 65_536;
const OPEN_BRACE = 0x7b;
const SPACE = 0x20;
const BYTE_ORDER_MARK = Buffer.from("\ufeff");

export class LinesDecoder implements Decoder, LineReader {
  private readonly splitter = new LineSplitter(this, MAX_LINE_BYTES);
  private readonly cells = new SeparatedCells();
  private readonly json = new JsonCells();
  private readonly rows: RowReader;
  private columns: LineColumns | undefined;
  /** The names by which a header is known. */
  private expected: readonly string[] = [];
  /** Where the columns were learnt from; undefined until a line has shown it. */
  private origin: "header" | "memory" | "json" | undefined;
  private layout = layoutOf([], undefined);
  private separator = SPACE;
  private needsChecksum: boolean;
  private rowsSinceHeader = 0;
  /** What is wrong with the columns. It is told when a row uses them, as a title can pass for a header. */
  private problem: string | undefined;

  constructor(private readonly framer: Framer) {
    this.rows = new RowReader(framer);
    this.needsChecksum = framer.source.checksum ?? false;
  }

  plan({ signals, columns }: Wanted): void {
    const layout = layoutOf(this.layout.headings, columns);
    // The signals in use are already known to be lacking, and JSON objects may yet bring more keys.
    const added = signals.filter(({ name }) => !this.framer.signals.some((old) => old.name === name && !old.optional));
    if (this.origin && this.origin !== "json" && added.some(({ optional }) => !optional)) {
      this.framer.check(signals, layout.offers);
    }
    this.framer.want(signals);
    this.columns = columns;
    const mappingOf = mappingFinder(this.framer.source);
    const names = this.framer.signals.map(({ name }) => mappingOf(name).from ?? name);
    this.expected = [...new Set([...names, ...(columns?.names ?? []), "unit"])];
    if (this.origin) this.bind(layout);
  }

  push(chunk: Buffer): void {
    this.splitter.push(chunk);
  }

  async connect({ midStream }: Connection): Promise<void> {
    if (midStream && !this.needsChecksum) this.splitter.joinMidLine();
  }

  interrupt(): void {
    this.splitter.interrupt();
  }

  end(): void {
    this.splitter.end();
  }

  explain(): string | undefined {
    if (this.origin) return this.problem;
    const count = this.columns?.names.length;
    return `no header names the signals${count ? `, and no line has the training file's ${count} columns` : ""}`;
  }

  drop(reason: string): void {
    this.framer.drop(reason);
  }

  line(bytes: Buffer, lineStart: number, lineEnd: number): void {
    this.framer.position.line = this.splitter.lineNumber;
    const matches = checksumMatches(bytes, lineStart, lineEnd);
    this.needsChecksum ||= matches === true;
    const marked = bytes[lineStart] === BYTE_ORDER_MARK[0] && bytes.indexOf(BYTE_ORDER_MARK, lineStart) === lineStart;
    const start = marked ? lineStart + BYTE_ORDER_MARK.length : lineStart;
    const end = matches ? lineEnd - CHECKSUM_BYTES : lineEnd;
    let first = start;
    while (first < end && bytes[first] <= SPACE) first++;
    if (first >= end) return;
    let fault: string | undefined;
    if (!matches && (this.needsChecksum || matches === false)) fault = "checksum";
    else if (bytes[first] === OPEN_BRACE) fault = this.readObject(bytes.toString("utf8", first, end));
    if (fault === undefined && bytes[first] !== OPEN_BRACE) fault = this.readSeparated(bytes, start, end);
    if (fault) this.drop(fault);
  }

  private readObject(text: string): string | undefined {
    const { json } = this;
    const keyCount = json.keys.length;
    if (!json.read(text)) return "garbled";
    if (this.origin !== "json" || json.keys.length > keyCount) this.adopt(readHeadings(json.keys), "json");
    const { offerColumns } = this.layout;
    if (!this.framer.routes.some(({ offer }) => json.has(offerColumns[offer]))) return "no-signals";
    if (this.problem) this.framer.say(this.problem);
    return this.rows.read(json);
  }

  private readSeparated(bytes: Buffer, start: number, end: number): string | undefined {
    const { cells } = this;
    const cut = (separator: number) => {
      cells.cut(bytes, start, end, separator);
      return cells;
    };
    cells.cut(bytes, start, end, this.separator);
    const settled = this.origin === "header" || this.origin === "memory";
    if (settled && this.fits(this.layout.headings.length) && this.hasNumber()) return this.readRow();
    if (/^[\s,;|"]*$/.test(bytes.toString("latin1", start, end))) return undefined;
    if (this.takeHeader(cut)) return undefined;
    if (this.origin === "header") return cut(this.separator) && this.readRowUnderHeader();
    return this.readFromMemory(cut);
  }

  /** Cells past the last column must be empty, as after a separator at the end of the line. */
  private fits(columnCount: number): boolean {
    const { count, starts, ends } = this.cells;
    for (let column = columnCount; column < count; column++) if (ends[column] > starts[column]) return false;
    return count >= columnCount;
  }

  /** A quick way to tell most rows from a header. */
  private hasNumber(): boolean {
    const { cells } = this;
    for (let column = cells.count - 1; column >= 0; column--) {
      const startsAsNumber = cells.bytes[cells.starts[column]] <= 0x39 && cells.ends[column] > cells.starts[column];
      if (startsAsNumber && Number.isFinite(cells.number(column))) return true;
    }
    return false;
  }

  private takeHeader(cut: (separator: number) => SeparatedCells): boolean {
    const header = readHeader(cut, this.expected);
    if (!header) return false;
    const { headings, matches, separator } = header;
    const distinct = new Set(headings.map(({ name }) => name)).size === headings.length;
    // A message such as "unit 3 rebooting" must not displace columns that work; at first, any names are better than none.
    const convincing = matches > Math.min(headings.length, this.expected.length) / 2;
    const unopposed =
      this.rowsSinceHeader === 0 && distinct && headings.length > 1 && this.hasNoBetter(matches, headings);
    if (!convincing && !unopposed) return false;
    const repeated = JSON.stringify(headings.map(({ name }) => name)) === JSON.stringify(this.names());
    this.separator = separator;
    this.rowsSinceHeader = 0;
    if (!repeated || this.origin !== "header" || headings.some(({ unit }) => unit)) this.adopt(headings, "header");
    return true;
  }

  /** Names that are all strange still count if they have the expected shape: their rows must not pass for ours. */
  private hasNoBetter(matches: number, headings: readonly Heading[]): boolean {
    if (this.origin === "header") return this.problem !== undefined && matches > this.framer.routes.length + 1;
    return matches > 1 || this.expected.length === 1 || headings.length === this.columns?.names.length;
  }

  private names(): string[] {
    return this.layout.headings.map(({ name }) => name);
  }

  private readRowUnderHeader(): string | undefined {
    if (!this.fits(this.layout.headings.length)) return "wrong-length";
    const withUnits = this.rowsSinceHeader === 0 && withUnitsRow(this.layout, this.cells.texts());
    if (!withUnits) return this.readRow();
    this.adopt(withUnits, "header");
    return undefined;
  }

  /** With no header, the columns are those of the training file, and any separator that yields them will do. */
  private readFromMemory(cut: (separator: number) => SeparatedCells): string | undefined {
    const names = this.origin === "memory" ? this.names() : (this.columns ?? CMAPSS_COLUMNS).names;
    const separator = SEPARATORS.find((separator) => cut(separator) && this.fits(names.length));
    if (separator === undefined) return this.origin || this.columns ? "wrong-length" : "no-header";
    this.separator = separator;
    if (this.origin !== "memory")
      this.adopt(
        names.map((name) => ({ name })),
        "memory",
      );
    return this.readRow();
  }

  private readRow(): string | undefined {
    if (this.problem) this.framer.refuse(this.problem);
    if (this.framer.routes.length === 0) return "no-signals";
    const fault = this.rows.read(this.cells);
    if (!fault) this.rowsSinceHeader++;
    return fault;
  }

  private adopt(headings: readonly Heading[], origin: "header" | "memory" | "json"): void {
    this.origin = origin;
    this.bind(layoutOf(headings, this.columns));
    this.framer.listener.offered?.(this.layout.offers);
  }

  private bind(layout: Layout): void {
    this.layout = layout;
    this.problem = this.rows.bind(layout);
  }
}
