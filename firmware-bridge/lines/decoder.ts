/** The `lines` protocol: separated text under an optional header, or JSON objects, each line one row. */
import { parseFlag } from "../../core/cells.ts";
import { type Heading, readHeadings } from "../../core/names.ts";
import { isRemark } from "../../table/asides.ts";
import { SEPARATORS, SPACE } from "../../table/cutter.ts";
import type { Decoder, Framer } from "../frames/framer.ts";
import { mappingFinder } from "../frames/routes.ts";
import type { Connection } from "../links/link.ts";
import { type LineReader, LineSplitter } from "../links/splitter.ts";
import type { LineColumns, Wanted } from "../source/source.ts";
import { CHECKSUM_BYTES, checksumMatches } from "./checksum.ts";
import { hasOpenQuote, type JoinedReader, LineJoiner } from "./joiner.ts";
import { CMAPSS_COLUMNS, type Cut, type Header, type Layout, layoutOf, readHeader, withUnitsRow } from "./layout.ts";
import { JsonCells, SeparatedCells } from "./records.ts";
import { RowReader } from "./row.ts";

const MAX_LINE_BYTES = 65_536;
const OPEN_BRACE = 0x7b;
const BYTE_ORDER_MARK = Buffer.from("\ufeff");

export class LinesDecoder implements Decoder, LineReader, JoinedReader {
  /** A control byte is noise on a wire. In a file it is left to the cells, as the trainer leaves it. */
  private readonly splitter = new LineSplitter(this, MAX_LINE_BYTES, () => (this.framer.isFile ? "stays" : "spoils"));
  private readonly joiner = new LineJoiner(this);
  private readonly cells = new SeparatedCells();
  private readonly json = new JsonCells();
  private readonly rows: RowReader;
  private columns: LineColumns | undefined;
  /** The source's names for the signals that are not optional. */
  private needed: readonly string[] = [];
  /** Where the columns were learnt from; undefined until a line has shown it. */
  private origin: "header" | "memory" | "json" | undefined;
  private layout = layoutOf([]);
  private separator = SPACE;
  /** Otherwise a row can be all words, and must not be taken for a row of units. */
  private wantsNumbers = true;
  private needsChecksum: boolean;
  /** A title or a device's message can look like a header, so one counts only once a row fits it. */
  private candidate: Header | undefined;
  /** What is wrong with the columns. It is told when a row uses them. */
  private problem: string | undefined;

  constructor(private readonly framer: Framer) {
    this.rows = new RowReader(framer);
    this.needsChecksum = framer.source.checksum ?? false;
  }

  plan({ signals, columns }: Wanted): void {
    const { framer } = this;
    const mappingOf = mappingFinder(framer.source);
    const needed = signals.filter(({ optional }) => !optional).map(({ name }) => mappingOf(name).from ?? name);
    const layout = layoutOf(this.layout.headings, columns, needed);
    // What is lacking already is no reason to refuse, and JSON objects may yet bring more keys.
    if (this.origin && this.origin !== "json") framer.check(signals, layout.offers, this.problem);
    framer.want(signals);
    this.needed = needed;
    this.columns = columns;
    this.wantsNumbers = needed.length === 0 || signals.some(({ code, optional }) => !code && !optional);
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
    this.joiner.end();
  }

  explain(): string | undefined {
    if (this.origin || this.candidate?.convincing) return this.problem;
    const { header } = this.framer;
    const count = (header ?? this.columns?.names)?.length;
    const columns = count ? `, and no line has the ${header ? "last header" : "training file"}'s ${count} columns` : "";
    return `no header names the signals${columns} (CAN traffic needs the protocol candump or slcan)`;
  }

  drop(reason: string): void {
    this.framer.drop(reason);
  }

  line(bytes: Buffer, start: number, end: number): void {
    this.framer.position.line = this.splitter.lineNumber;
    if (this.joiner.holding) this.joiner.add(bytes.subarray(start, end));
    // On a port or a pipe, a quote that noise left open must not hold up the lines behind it.
    else this.readLine(bytes, start, end, this.framer.isFile);
  }

  isRow(joined: Buffer): boolean {
    const { cells, candidate, origin, layout } = this;
    const columns = candidate?.convincing ? candidate : origin && { ...layout, separator: this.separator };
    // Until the columns are known, it may be the header.
    if (!columns) return !hasOpenQuote(joined);
    return cells.cut(joined, 0, joined.length, columns.separator) > 0 && cells.fits(columns.headings.length);
  }

  read(line: Buffer, mayRunOn: boolean): void {
    this.readLine(line, 0, line.length, mayRunOn);
  }

  private readLine(bytes: Buffer, lineStart: number, lineEnd: number, mayRunOn: boolean): void {
    const matches = checksumMatches(bytes, lineStart, lineEnd);
    this.needsChecksum ||= matches === true;
    const marked = bytes[lineStart] === BYTE_ORDER_MARK[0] && bytes.indexOf(BYTE_ORDER_MARK, lineStart) === lineStart;
    const start = marked ? lineStart + BYTE_ORDER_MARK.length : lineStart;
    const end = matches ? lineEnd - CHECKSUM_BYTES : lineEnd;
    let first = start;
    while (first < end && bytes[first] <= SPACE) first++;
    if (first >= end) return;
    const unproven = matches === false || (this.needsChecksum && !matches);
    let fault: string | undefined;
    if (unproven) fault = "checksum";
    else if (bytes[first] === OPEN_BRACE) fault = this.readObject(bytes.toString("utf8", first, end));
    else fault = this.readSeparated(bytes, start, end, mayRunOn);
    if (fault) this.drop(fault);
  }

  private readObject(text: string): string | undefined {
    const { json } = this;
    const keyCount = json.keys.length;
    if (!json.read(text)) return "garbled";
    // What looked like a header was a message between objects.
    if (!this.candidate?.convincing) this.dropCandidate();
    if (this.origin !== "json" || json.keys.length > keyCount) this.adopt(readHeadings(json.keys), "json");
    const { offerColumns, failed, repaired } = this.layout;
    const hasSignal = this.framer.routes.some(({ offer }) => json.has(offerColumns[offer]));
    if (!hasSignal && ![failed, repaired].some((flag) => flag >= 0 && parseFlag(json.text(flag)))) return "no-signals";
    if (this.problem) this.framer.say(this.problem);
    return this.rows.read(json);
  }

  private readSeparated(bytes: Buffer, start: number, end: number, mayRunOn: boolean): string | undefined {
    const { cells } = this;
    cells.cut(bytes, start, end, this.separator);
    const fits = (this.origin === "header" || this.origin === "memory") && cells.fits(this.layout.headings.length);
    const isPlainRow = fits && !this.candidate && cells.hasNumber();
    return isPlainRow ? this.readRow() : this.readUnusual(bytes, start, end, mayRunOn);
  }

  /** A line that may be blank, a header, a remark, the start of a longer row, or a row under new columns. */
  private readUnusual(bytes: Buffer, start: number, end: number, mayRunOn: boolean): string | undefined {
    const { cells } = this;
    if (/^[\s,;|"]*$/.test(bytes.toString("latin1", start, end))) return undefined;
    const cut = (separator: number) => {
      cells.cut(bytes, start, end, separator);
      return cells;
    };
    const line = bytes.subarray(start, end);
    if (mayRunOn && hasOpenQuote(line) && SEPARATORS.some((separator) => cut(separator).count === 0)) {
      return void this.joiner.add(line);
    }
    if (this.takeHeader(cut)) return undefined;
    return this.findColumns(cut) ?? (isRemark(cells, this.layout.headings.length, true) ? "remark" : this.readRow());
  }

  /** True if the line is a header or a row of units, or may yet prove to be. */
  private takeHeader(cut: Cut): boolean {
    const { candidate } = this;
    const current = this.layout.headings.map(({ name }) => name);
    const header = readHeader(cut, this.needed, [...(this.columns?.names ?? []), ...current]);
    const below = candidate ? cut(candidate.separator).texts() : [];
    // Dashes rule a header off, or say that no column has a unit.
    if (below.length > 0 && below.every((cell) => /^[[(]?-*[\])]?$/.test(cell))) return true;
    const withUnits = candidate && this.wantsNumbers && !header?.convincing && withUnitsRow(candidate, below);
    const unopposed = !this.origin && !candidate?.convincing;
    const next = withUnits || (header?.convincing || unopposed ? header : undefined);
    if (!next) return false;
    if (candidate && !withUnits) this.drop("garbled");
    this.candidate = next;
    return true;
  }

  /** Settles the columns of the line, and leaves it cut into them; or says why it has none. */
  private findColumns(cut: Cut): string | undefined {
    const { candidate, origin, layout, framer } = this;
    const remembered = framer.header ?? (this.columns ?? CMAPSS_COLUMNS).names.map((name) => ({ name }));
    // Any row fits under a single word, which is far more often noise or a greeting.
    const isLoneWord = candidate?.headings.length === 1 && !candidate.convincing && remembered.length > 1;
    if (candidate && !isLoneWord && cut(candidate.separator).fits(candidate.headings.length)) {
      this.candidate = undefined;
      this.separator = candidate.separator;
      // A header that comes again need not bring its row of units again.
      const isKnown = ({ name, unit }: Heading, at: number) =>
        name === layout.headings[at].name && (unit ?? layout.headings[at].unit) === layout.headings[at].unit;
      const isRepeat = candidate.headings.length === layout.headings.length && candidate.headings.every(isKnown);
      if (origin === "header" && isRepeat) return undefined;
      framer.header = candidate.headings;
      this.adopt(candidate.headings, "header");
      if (candidate.convincing) framer.listener.header?.(candidate.headings);
      return undefined;
    }
    if (!origin && candidate?.convincing) return "wrong-length";
    // The columns are those of the last header, or else of the training file. Any separator that yields them will do.
    const headings = origin === "header" || origin === "memory" ? layout.headings : remembered;
    const separators = origin === "header" ? [this.separator] : SEPARATORS;
    const separator = separators.find((separator) => cut(separator).fits(headings.length));
    if (separator === undefined) return origin || framer.header || this.columns ? "wrong-length" : "no-header";
    this.dropCandidate();
    this.separator = separator;
    if (headings === remembered) this.adopt(remembered, "memory");
    return undefined;
  }

  private dropCandidate(): void {
    if (this.candidate) this.drop("garbled");
    this.candidate = undefined;
  }

  private readRow(): string | undefined {
    if (this.problem) this.framer.refuse(this.problem);
    if (this.framer.routes.length === 0) return "no-signals";
    return this.rows.read(this.cells);
  }

  private adopt(headings: readonly Heading[], origin: "header" | "memory" | "json"): void {
    this.origin = origin;
    this.bind(layoutOf(headings, this.columns, this.needed));
    this.framer.listener.offered?.(this.layout.offers);
  }

  private bind(layout: Layout): void {
    this.layout = layout;
    this.problem = this.rows.bind(layout);
  }
}
