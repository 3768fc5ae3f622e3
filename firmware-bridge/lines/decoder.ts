/** The `lines` protocol: each line is a row of separated cells, a JSON object, or values with their labels. */
import { statSync } from "node:fs";
import { SPACE } from "../../table/cells/cutter.ts";
import { wholeLines } from "../../table/cells/rows.ts";
import { BYTE_ORDER_MARK } from "../../table/layout/head.ts";
import { HEAD_BYTES } from "../../table/layout/layout.ts";
import { neededNames } from "../../table/options.ts";
import { Rounds } from "../../table/records/labelled.ts";
import { holdsRecords, parseObject, recordsIn, refuseJsonArray, startsObject } from "../../table/records/records.ts";
import type { Decoder } from "../driver/over-link.ts";
import type { Framer } from "../frames/framer.ts";
import type { Connection } from "../links/link.ts";
import { type LineReader, LineSplitter } from "../links/splitter.ts";
import type { Wanted } from "../source/source.ts";
import { CHECKSUM_BYTES, checksumMatches } from "./checksum.ts";
import { type JoinedReader, LINE_FEED, LineJoiner } from "./joiner.ts";
import { tableOptions } from "./options.ts";
import { RecordReader } from "./records.ts";
import { SeparatedLines } from "./separated.ts";

const MAX_LINE_BYTES = 65_536;
/** A file is held back this far for a date that shows whether its day or its month comes first. */
const MAX_HEAD_BYTES = 32 << 20;
const OPEN_BRACE = 0x7b;

export class LinesDecoder implements Decoder, LineReader, JoinedReader {
  /** A control byte is noise on a wire. In a file it is left to the cells, as the trainer leaves it. */
  private readonly splitter = new LineSplitter(this, MAX_LINE_BYTES, () => (this.framer.isFile ? "stays" : "spoils"));
  private readonly joiner = new LineJoiner(this);
  private readonly table: SeparatedLines;
  private readonly records: RecordReader;
  private readonly rounds = new Rounds((round) => this.table.isHeaded || this.drop(this.records.read(round)));
  private needsChecksum: boolean;
  /** The start of a file, until there is enough of it to judge its layout by. */
  private head: { chunks: Buffer[]; bytes: number; wantedBytes: number } | undefined;
  private bodyLine = 0;
  /** The line that was under way when the link opened. */
  private tornLine = 0;

  constructor(private readonly framer: Framer) {
    this.table = new SeparatedLines(framer);
    this.records = new RecordReader(framer);
    const { checksum = false, input = "" } = framer.source;
    this.needsChecksum = checksum;
    // A named pipe must not be kept waiting.
    const canLookAhead = framer.isFile && statSync(input, { throwIfNoEntry: false })?.isFile() !== false;
    if (canLookAhead) this.head = { chunks: [], bytes: 0, wantedBytes: HEAD_BYTES };
  }

  plan(wanted: Wanted): void {
    this.table.check(wanted);
    this.records.plan(wanted);
    this.table.plan(wanted);
    this.rounds.needed = neededNames(tableOptions(this.framer.source, wanted));
  }

  push(chunk: Buffer): void {
    const { head } = this;
    if (!head) {
      this.splitter.push(chunk);
      return;
    }
    head.chunks.push(Buffer.from(chunk));
    head.bytes += chunk.length;
    if (head.bytes < head.wantedBytes) return;
    const bytes = Buffer.concat(head.chunks);
    head.wantedBytes = 4 * head.bytes;
    if (this.survey(wholeLines(bytes)) && head.bytes < MAX_HEAD_BYTES) return;
    this.head = undefined;
    this.splitter.push(bytes);
  }

  async connect({ midStream }: Connection): Promise<void> {
    if (midStream && !this.needsChecksum) this.tornLine = this.splitter.lineNumber;
  }

  interrupt(): void {
    this.splitter.interrupt();
  }

  end(): void {
    if (this.head) {
      const bytes = Buffer.concat([...this.head.chunks, LINE_FEED]);
      this.head = undefined;
      this.survey(bytes);
      this.splitter.push(bytes);
    }
    this.splitter.end();
    this.joiner.end();
    this.rounds.end();
    this.records.end();
    this.table.end();
  }

  explain(): string | undefined {
    return this.records.problem ?? this.table.explain();
  }

  drop(reason: string | undefined): void {
    if (reason) this.framer.drop(reason);
  }

  line(bytes: Buffer, start: number, end: number): void {
    const { lineNumber } = this.splitter;
    this.framer.position.line = lineNumber;
    if (lineNumber < this.bodyLine) return;
    if (lineNumber === this.tornLine && !this.isWhole(bytes.subarray(start, end))) this.drop("torn");
    else if (this.joiner.holding) this.joiner.add(bytes.subarray(start, end));
    // On a port or a pipe, a quote that noise left open must not hold up the lines behind it.
    else this.drop(this.readLine(bytes, start, end, this.framer.isFile));
  }

  isRow(joined: Buffer): boolean {
    return this.table.isRow(joined);
  }

  read(line: Buffer, mayRunOn: boolean): void {
    this.drop(this.readLine(line, 0, line.length, mayRunOn));
  }

  /** Returns whether more of the file would help. A capture of checksummed lines is read as the wire was. */
  private survey(head: Buffer): boolean {
    const isCapture = this.needsChecksum || /\*[\dA-F]{2}[\r\n]/i.test(head.toString("latin1", 0, MAX_LINE_BYTES));
    if (isCapture) return false;
    refuseJsonArray(head, this.framer.fileName);
    if (holdsRecords(head)) return this.records.survey(recordsIn(head, this.rounds.needed));
    const table = this.table.survey(head);
    this.bodyLine = table?.bodyLine ?? 0;
    return table?.isInDoubt ?? false;
  }

  /** A server may start with a header or an object as soon as it is called. */
  private isWhole(line: Buffer): boolean {
    return parseObject(line.toString()) !== undefined || this.table.isWholeHeader(line);
  }

  /** Returns why the line is dropped, if it is. */
  private readLine(bytes: Buffer, lineStart: number, lineEnd: number, mayRunOn: boolean): string | undefined {
    const matches = checksumMatches(bytes, lineStart, lineEnd);
    this.needsChecksum ||= matches === true;
    const afterMark = lineStart + BYTE_ORDER_MARK.length;
    const marked =
      bytes[lineStart] === BYTE_ORDER_MARK[0] && BYTE_ORDER_MARK.equals(bytes.subarray(lineStart, afterMark));
    const start = marked ? afterMark : lineStart;
    const end = matches ? lineEnd - CHECKSUM_BYTES : lineEnd;
    let first = start;
    while (first < end && bytes[first] <= SPACE) first++;
    if (first >= end) return undefined;
    if (matches === false || (this.needsChecksum && !matches)) return "checksum";
    const text = bytes[first] === OPEN_BRACE ? bytes.toString("utf8", first, end) : "";
    if (text && startsObject(text)) return this.readObject(text);
    if (this.table.isPlainRow(bytes, start, end)) return this.table.readRow();
    return this.readUnusual(bytes.subarray(start, end), mayRunOn);
  }

  private readObject(text: string): string | undefined {
    const object = parseObject(text);
    return object ? this.records.read(object) : "garbled";
  }

  private readUnusual(line: Buffer, mayRunOn: boolean): string | undefined {
    const { table } = this;
    const text = line.toString();
    if (/^[\s,;|"]*$/.test(text)) return undefined;
    if (startsObject(text)) return this.readObject(text);
    if (mayRunOn && table.runsOn(line)) return void this.joiner.add(line);
    const mayBeLabelled = this.bodyLine === 0 && !table.isHeaded;
    return mayBeLabelled && this.rounds.add(text, this.splitter.lineNumber) ? undefined : table.readUnusual(line);
  }
}
