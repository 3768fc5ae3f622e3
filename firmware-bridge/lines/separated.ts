/**
 * Lines of separated cells. A file's layout is found from its first bytes, as the trainer finds it. A live feed's is
 * found the same way, from the lines of words that came before a row, and may change with any header.
 */
import { InputError } from "../../core/input-error.ts";
import { formatHeading, type Heading } from "../../core/names.ts";
import { Cutter, SEPARATORS } from "../../table/cells/cutter.ts";
import { asideOf, fitsLayout } from "../../table/layout/asides.ts";
import { isReading } from "../../table/layout/header.ts";
import { bodyRows, knownNames, type Layout, readLayout } from "../../table/layout/layout.ts";
import type { TableOptions } from "../../table/options.ts";
import { namesARole } from "../../table/roles.ts";
import type { Framer } from "../frames/framer.ts";
import type { Wanted } from "../source/source.ts";
import { cast } from "./columns.ts";
import { hasOpenQuote, LINE_FEED } from "./joiner.ts";
import { tableOptions } from "./options.ts";
import { RowReader } from "./row.ts";
import { arrange } from "./side-by-side.ts";

/** A header, with the titles above it or the units below. */
const MAX_HELD_LINES = 8;

export class SeparatedLines {
  private readonly cells = new Cutter();
  private readonly rows: RowReader;
  private layout: Layout | undefined;
  private options: TableOptions = {};
  private known = knownNames({});
  /** Otherwise a row can be all words, and must not be taken for a row of units. */
  private wantsNumbers = true;
  /** A title or a device's message can look like a header, so one counts only once a row fits it. */
  private held: Buffer[] = [];
  private holdsHeader = false;

  constructor(private readonly framer: Framer) {
    this.rows = new RowReader(framer);
  }

  /** Whether a header has named the columns, so that a line of labels among the rows is only a remark. */
  get isHeaded(): boolean {
    return this.holdsHeader || (Boolean(this.layout?.headerRows.length) && !this.rows.problem);
  }

  /** Throws if the columns cannot give these signals. What is lacking already is no reason to refuse. */
  check(wanted: Wanted): void {
    const { framer, layout, rows } = this;
    if (!layout || !rows.isInUse || rows.isLongFormat) return;
    const options = tableOptions(framer.source, wanted);
    const { columns, roles } = arrange(layout, framer.fileName, options);
    const { offers } = cast(columns.headings, roles, options);
    framer.check(wanted.signals, offers, rows.problem);
  }

  plan(wanted: Wanted): void {
    const needed = wanted.signals.filter(({ optional }) => !optional);
    this.wantsNumbers = needed.length === 0 || needed.some(({ code }) => !code);
    this.options = tableOptions(this.framer.source, wanted);
    this.learnNames();
    this.rows.plan(this.options);
  }

  /** Takes a file's layout from its `head`. Returns the line of its first row, and whether its dates are in doubt. */
  survey(head: Buffer): { bodyLine: number; isInDoubt: boolean } | undefined {
    const layout = this.findLayout(head, false);
    if (!layout?.sample.length || (layout.origin === "header" && layout.headerRows[0].some(isReading)))
      return undefined;
    this.adopt(layout);
    return { bodyLine: layout.bodyLine, isInDoubt: this.rows.survey(() => bodyRows(head, layout)) };
  }

  /** The quick way for most lines. If it is true, `readRow` reads the line. */
  isPlainRow(bytes: Buffer, start: number, end: number): boolean {
    const { cells, layout } = this;
    if (!layout || this.holdsHeader) return false;
    cells.cut(bytes, start, end, layout.separator, this.rows.numbers.markByte);
    return fitsLayout(cells, layout) && cells.hasNumber();
  }

  /** Returns why the line is no row, if it is not. */
  readRow(): string | undefined {
    const { rows, framer } = this;
    if (rows.isLongFormat) return rows.read(this.cells);
    if (rows.problem) framer.refuse(rows.problem);
    return rows.isInUse && framer.routes.length === 0 ? "no-signals" : rows.read(this.cells);
  }

  /** The same for a line that may be a header, a remark, or a row under new columns. */
  readUnusual(line: Buffer): string | undefined {
    const { layout } = this;
    if (this.known.areInLine(line)) {
      this.forget();
      this.holdsHeader = true;
      return this.hold(line);
    }
    if (layout && !this.holdsHeader) {
      const aside = this.judge(line, layout);
      // With no header, any separator that yields the columns will do.
      const mayDiffer = aside === "wrong-length" && layout.headerRows.length === 0;
      if (!mayDiffer) return aside ?? this.readRow();
    }
    const hasReading = this.cutsOf(line).some((cells) => cells.some(isReading));
    return hasReading || !this.wantsNumbers ? this.readFirstRow(line, hasReading) : this.hold(line);
  }

  /** Whether a line that may have lost its start is a header that cannot have. */
  isWholeHeader(line: Buffer): boolean {
    const isKnown = (cell: string) => namesARole(cell) || this.known.count([cell]) > 0;
    // Where nothing is wanted yet, as by `probe`, no name can vouch for it.
    const isHeader = (cells: string[]) =>
      this.known.needed.length === 0
        ? cells.length > 1 && cells.every((cell) => /^\p{L}/u.test(cell) && !/[:=]/.test(cell))
        : this.known.areIn(cells) && isKnown(cells[0]);
    return this.cutsOf(line).some(isHeader);
  }

  /** Whether a file's line leaves a quoted cell open. */
  runsOn(line: Buffer): boolean {
    return hasOpenQuote(line) && this.cutsOf(line).some(({ length }) => length === 0);
  }

  /** Whether lines that a quoted cell joins make a row. Until the columns are known, they may be the header. */
  isRow(joined: Buffer): boolean {
    const { cells, layout } = this;
    if (!layout || this.holdsHeader) return !hasOpenQuote(joined);
    return cells.cut(joined, 0, joined.length, layout.separator) > 0 && fitsLayout(cells, layout);
  }

  end(): void {
    this.rows.end();
  }

  explain(): string | undefined {
    if (this.layout || this.holdsHeader) return this.rows.problem;
    const { header } = this.framer;
    const count = (this.options.columns ?? header ?? this.options.monitor?.columns?.names)?.length;
    const whose = this.options.columns ? "stated" : header ? "last header's" : "training file's";
    const columns = count ? `, and no line has the ${whose} ${count} columns` : "";
    return `no header names the signals${columns} (CAN traffic needs the protocol candump or slcan)`;
  }

  /** Settles the columns by the held lines and this one, and reads those of them that are rows. */
  private readFirstRow(line: Buffer, hasReading: boolean): string | undefined {
    const lines = [...this.held, line];
    const found = this.findLayout(Buffer.concat(lines.flatMap((each) => [each, LINE_FEED])), true);
    const isFit = found?.sample.length && !this.contradictsHeader(found) && this.cutBy(line, found);
    const layout = isFit ? found : this.layout;
    if (!layout || !this.cutBy(line, layout)) {
      if (!hasReading) return this.hold(line);
      return layout || this.holdsHeader || this.usualNames() ? "wrong-length" : "no-header";
    }
    const rows = isFit ? found.sample.length : 1;
    const unused = lines.length - rows - (isFit ? found.headerRows.length : 0);
    if (unused > 0) this.framer.drop("remark", unused);
    [this.held, this.holdsHeader] = [[], false];
    if (isFit && !this.repeats(found)) this.adopt(found);
    for (const row of lines.slice(-rows)) {
      const fault = this.judge(row, layout) ?? this.readRow();
      if (fault) this.framer.drop(fault);
    }
    return undefined;
  }

  /** A garbled row below a header may happen to have the usual count of columns. */
  private contradictsHeader({ origin, separator }: Layout): boolean {
    if (!this.holdsHeader || origin === "known header") return false;
    const [header] = this.held;
    const isSplit = this.cells.cut(header, 0, header.length, separator) > 1;
    return this.layout !== undefined || (isSplit && this.known.count(this.cells.texts()) > this.cells.count / 2);
  }

  private findLayout(bytes: Buffer, isLive: boolean): Layout | undefined {
    const { framer, options, known } = this;
    const names = this.usualNames();
    const monitor = { signals: options.monitor?.signals ?? [], columns: names && { names } };
    try {
      return readLayout(bytes, framer.fileName, { ...options, monitor }, { known, isLive });
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }

  /** Those of the last header, which may be from before a restart, or else of the training file. */
  private usualNames(): readonly string[] | undefined {
    return this.framer.header?.map(formatHeading) ?? this.options.monitor?.columns?.names;
  }

  /** A header that comes again need not bring its row of units again. */
  private repeats({ headings, separator, headerRows }: Layout): boolean {
    const { layout } = this;
    if (!layout || separator !== layout.separator || !headerRows.length !== !layout.headerRows.length) return false;
    const isSame = ({ name, unit }: Heading, at: number) =>
      name === layout.headings[at].name && (unit ?? layout.headings[at].unit) === layout.headings[at].unit;
    return headings.length === layout.headings.length && headings.every(isSame);
  }

  private adopt(layout: Layout): void {
    const { framer } = this;
    const { headings, sample, separator, origin } = layout;
    this.layout = layout;
    this.learnNames();
    const areAssumed = origin === "remembered" && !framer.header;
    if (layout.headerRows.length > 0) framer.header = headings;
    this.rows.adopt({ headings, sample, separator, areAssumed, aside: () => this.asideOf(layout) });
    if (origin === "known header") framer.listener.header?.(headings);
  }

  private learnNames(): void {
    this.known = knownNames(
      this.options,
      this.layout?.headings.map(({ name }) => name),
    );
  }

  private judge(line: Buffer, layout: Layout): string | undefined {
    this.cutBy(line, layout);
    return this.asideOf(layout);
  }

  private asideOf(layout: Layout): string | undefined {
    const aside = asideOf(this.cells, layout, this.rows.isSideBySide ? {} : this.rows.casting.roles, (name) =>
      this.framer.engines.has(name),
    );
    return aside && (aside === "wrong-length" ? aside : "remark");
  }

  private cutBy(line: Buffer, layout: Layout): boolean {
    return this.cells.cut(line, 0, line.length, layout.separator) > 0 && fitsLayout(this.cells, layout);
  }

  private cutsOf(line: Buffer): string[][] {
    return SEPARATORS.map((separator) =>
      this.cells.cut(line, 0, line.length, separator) > 0 ? this.cells.texts() : [],
    );
  }

  private hold(line: Buffer): undefined {
    this.held.push(Buffer.from(line));
    if (this.held.length <= MAX_HELD_LINES) return;
    this.held.splice(this.holdsHeader ? MAX_HELD_LINES - 1 : 0, 1);
    this.framer.drop("remark");
  }

  private forget(): void {
    if (this.held.length > 0) this.framer.drop("remark", this.held.length);
    this.held = [];
  }
}
