/** Works out from a table's first rows how it is laid out, for the trainer and the `lines` protocol alike. */
import { InputError, type Place } from "../core/input-error.ts";
import { type Heading, readHeadings, splitHeading } from "../core/names.ts";
import { isTime } from "../core/times.ts";
import { counted } from "../core/wording.ts";
import { COMMA, MAX_COLUMNS, SEPARATORS, SPACE, TAB } from "./cutter.ts";
import { hasReading, headingsOf, KnownNames, SAMPLE_ROWS, Shape } from "./header.ts";
import { neededNames, type RememberedColumns, type TableOptions } from "./options.ts";
import { namesARole } from "./roles.ts";
import { textRows } from "./rows.ts";

/** A file's layout is judged once this much of it has come. */
export const HEAD_BYTES = 1 << 19;
export const MAX_TITLE_ROWS = 200;
export const BYTE_ORDER_MARK = Buffer.from("\uFEFF");

const numbered = (stem: string, count: number) => Array.from({ length: count }, (_, index) => `${stem}${index + 1}`);

/** NASA's turbofan files have no header. */
export const CMAPSS_COLUMNS: RememberedColumns = {
  names: ["unit", "cycle", ...numbered("setting", 3), ...numbered("s", 21)],
  unit: "unit",
  time: "cycle",
};

/** Loggers head a last column so, and write no cell where they have nothing to say. */
const REMARKS = /^(|(comment|remark|note|annotation|message|marker|event|kommentar|bemerkung)(s|e|en)?)$/i;
const GREETING = /[.!:]$|^v?\d|\b(ready|ok|start\w*|boot\w*|init\w*|hello|wait)\b/i;

type Row = readonly string[];

export interface Layout {
  readonly separator: number;
  /** A column with no heading has the name "". */
  readonly headings: readonly Heading[];
  /** Where they come from: a header that has the expected names, another header, or what is usual without one. */
  readonly origin: "known header" | "header" | "stated" | "remembered" | "cmapss";
  /** A row may end after this many cells. */
  readonly leastCells: number;
  /** The columns that hold numbers or times. */
  readonly readings: readonly number[];
  /** The rows from the header down to the first of data, as cells. Files that were joined repeat them. */
  readonly headerRows: readonly Row[];
  /** Lines above the header. */
  readonly titleLines: number;
  /** All that stands above the data, and the line at which that starts. */
  readonly head: Buffer;
  readonly bodyLine: number;
  /** The first rows of data. */
  readonly sample: readonly Row[];
}

/** The first rows that hold anything, cut at one separator. */
interface Head {
  readonly separator: number;
  readonly rows: readonly Row[];
  readonly places: readonly { readonly at: number; readonly line: number }[];
  readonly shape: Shape;
}

export function knownNames(options: TableOptions, others: readonly string[] = []): KnownNames {
  return new KnownNames(neededNames(options), [...usualNames(options), ...others]);
}

function usualNames({ columns, monitor }: TableOptions): readonly string[] {
  return columns ?? monitor?.columns?.names ?? [];
}

/** `bytes` is the start of the table, in whole lines. Those of a live feed end with its first row of data. */
export function readLayout(
  bytes: Buffer,
  file: string | undefined,
  options: TableOptions,
  { known = knownNames(options), isLive = false } = {},
): Layout {
  if (isBinary(bytes)) {
    const advice = "Save it as CSV; if it is UTF-16, add --encoding utf-16le";
    throw new InputError(`this is not a text table. ${advice}`, { file });
  }
  const usual = usualNames(options);
  const first = beforeAnotherHeader(bytes);
  const head = chooseSeparator(first, (separator) => cutHead(first, separator, known, isLive), known, usual.length);
  const { separator, rows, places, shape } = head;
  if (rows.length === 0) {
    const isEmpty = !/[\p{L}\d]/u.test(bytes.toString());
    const reason = isEmpty ? "the file is empty" : `a quote is never closed, or there are over ${MAX_COLUMNS} columns`;
    throw new InputError(reason, { file });
  }
  const found = shape.findHeader();
  const origin = originOf(head, found.header, known, options);
  const hasHeader = origin === "header" || origin === "known header";
  const body = hasHeader ? found.body : shape.firstFullRow();
  const place = { file, line: places[hasHeader ? found.header : body].line };
  if (!origin) throw new InputError(lackOfHeader(shape.width, options), place);
  const headerRows = hasHeader ? rows.slice(found.header, body) : [];
  const sample = rows.slice(body);
  const names = origin === "cmapss" ? CMAPSS_COLUMNS.names : usual;
  const headings = hasHeader ? checkedHeadings(headerRows, sample, place) : readHeadings(names);
  return {
    separator,
    headings,
    origin,
    leastCells: headings.findLastIndex(({ name }, column) => column === 0 || !REMARKS.test(name)) + 1,
    readings: shape.readings.filter((column) => column < headings.length),
    headerRows,
    titleLines: place.line - 1,
    head: Buffer.from(first.subarray(0, places[body]?.at)),
    bodyLine: places[body]?.line ?? place.line + 1,
    sample,
  };
}

/** The rows of data in the `bytes` that a layout was read from. */
export function* bodyRows(bytes: Buffer, { head, separator }: Layout): Generator<Row> {
  for (const { cells } of textRows(bytes, head.length, separator)) yield cells;
}

/** Whether a file starts just as an earlier one did, as most in a folder do. */
export function hasLayout(bytes: Buffer, layout: Layout): boolean {
  if (layout.headerRows.length === 0 || !bytes.subarray(0, layout.head.length).equals(layout.head)) return false;
  const [first = []] = bodyRows(bytes, layout);
  return hasReading(first);
}

function originOf({ rows, shape, separator }: Head, headerAt: number, known: KnownNames, options: TableOptions) {
  const header: Row | undefined = rows[headerAt];
  const fitsUsual = shape.hasColumns(usualNames(options).length);
  // "Reading Temp" names a signal too.
  const isProse = header && fitsUsual && separator === SPACE && known.count(header) <= header.length / 2;
  if (header && known.areIn(header) && !isProse) return "known header";
  if (options.columns) return fitsUsual ? "stated" : undefined;
  const isMessage = header && fitsUsual && (shape.firstFullRow() < headerAt || isGreeting(header, separator, known));
  if (header && !isMessage) return "header";
  if (fitsUsual) return "remembered";
  return shape.readings.length === CMAPSS_COLUMNS.names.length ? "cmapss" : undefined;
}

/** Whether words above rows of the usual width are a device's start-up line, and not the header of other columns. */
function isGreeting(row: Row, separator: number, known: KnownNames): boolean {
  if (row.some((cell) => GREETING.test(cell))) return true;
  const hasHeading = row.some((cell) => splitHeading(cell).unit || (separator !== SPACE && namesARole(cell)));
  return !hasHeading && (separator === SPACE || (known.count(row) === 0 && new Set(row).size <= 2));
}

function lackOfHeader(width: number, { columns }: TableOptions): string {
  if (columns) return `--columns names ${counted(columns.length, "column")}, but the rows have ${width}`;
  return "there is no header: put a row that names the columns above the data, or give their names with --columns";
}

function isBinary(bytes: Buffer): boolean {
  const sample = bytes.subarray(0, 4096);
  return sample.filter((byte) => byte < 9).length > sample.length / 4 || (sample.includes(1) && sample.includes(0));
}

/** Tables that were joined may have the same names in another order. The first is judged alone. */
function beforeAnotherHeader(bytes: Buffer): Buffer {
  const spellings = new Map<string, string>();
  const text = bytes.toString("latin1", 0, 1 << 14);
  for (const { 0: line, index } of text.matchAll(/^[^\d\r\n].*(?=[\r\n])/gm)) {
    const cells = line.split(/[,;|\t]/);
    const key = cells.toSorted().join();
    if (cells.length < 2 || cells.some((cell) => /^"?[-.\d]|^"*$/.test(cell))) continue;
    if ((spellings.get(key) ?? line) !== line && /^.*[,;|\t]"?-?\d|^"?-?\d/m.test(text.slice(0, index))) {
      return bytes.subarray(0, index);
    }
    spellings.set(key, line);
  }
  return bytes;
}

/** The true separator gives a table with the most columns of readings. Any text may hold spaces, so they come last. */
function chooseSeparator(bytes: Buffer, cut: (separator: number) => Head, known: KnownNames, usualWidth: number): Head {
  let best: Head | undefined;
  for (const separator of SEPARATORS) {
    if (!bytes.includes(separator) || (separator === SPACE && best)) continue;
    const head = cut(separator);
    const { width, readings } = head.shape;
    const isTable =
      width > 1 && (readings.length >= width - 2 || width === usualWidth || head.shape.findHeader().header >= 0);
    if (isTable && readings.length > (best?.shape.readings.length ?? -1)) best = head;
  }
  // In a table of one column, a comma is a decimal mark.
  const lone = known.needed.length === 1 && best?.shape.findHeader().header === -1 && cut(TAB);
  if (lone && lone.shape.width === 1 && (usualWidth === 1 || known.areIn(lone.rows[0]))) return lone;
  return best ?? cut(COMMA);
}

function cutHead(bytes: Buffer, separator: number, known: KnownNames, isLive: boolean): Head {
  const rows: string[][] = [];
  const places: Head["places"][number][] = [];
  const start = bytes.subarray(0, BYTE_ORDER_MARK.length).equals(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
  // A run of like rows is the table itself, unless they are as narrow as a title's "key, value".
  let likeRows = 0;
  for (const { cells, ...place } of textRows(bytes, start, separator)) {
    likeRows = cells.length === rows.at(-1)?.length && cells.filter(Boolean).length > 3 ? likeRows + 1 : 0;
    rows.push(cells);
    places.push(place);
    if (likeRows >= SAMPLE_ROWS || rows.length >= MAX_TITLE_ROWS + SAMPLE_ROWS) break;
  }
  return { separator, rows, places, shape: new Shape(rows, known, isLive) };
}

function checkedHeadings(headerRows: readonly Row[], sample: readonly Row[], place: Place): Heading[] {
  if (new Set(sample.filter(hasTimesApart).map((row) => row[2])).size > Math.max(1, sample.length / 2)) {
    const advice = "Export them at common times, or in long format (time, tag, value)";
    throw new InputError(`each signal has its own column of times, and they differ. ${advice}`, place);
  }
  const headings = headingsOf(headerRows);
  // LabVIEW and others put the same time before each signal.
  const repeatsFirst = (column: number) =>
    column > 0 && headings[column].name === headings[0].name && sample.every((row) => row[column] === row[0]);
  // pandas gives an index of dates no heading.
  const isIndex = !headings[0].name && !headings.some(({ name }) => name === "time") && isTime(sample[0]?.[0] ?? "");
  return headings.map((heading, column) =>
    repeatsFirst(column) ? { name: "" } : column === 0 && isIndex ? { name: "time" } : heading,
  );
}

/** Whether a row goes time, value, time, value, as the recorded values of several tags do when set side by side. */
function hasTimesApart(row: Row): boolean {
  const isPaired = row.length > 3 && row.every((cell, column) => isTime(cell) === (column % 2 === 0));
  return isPaired && row.length % 2 === 0 && row.some((cell, column) => column % 2 === 0 && cell !== row[0]);
}
