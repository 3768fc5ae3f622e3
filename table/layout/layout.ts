/** Works out from a table's first rows how it is laid out, for the trainer and the `lines` protocol alike. */
import { InputError } from "../../core/input-error.ts";
import { columnFinder, type Heading, readHeadings } from "../../core/names.ts";
import { counted } from "../../core/wording.ts";
import { SPACE } from "../cells/cutter.ts";
import { textRows } from "../cells/rows.ts";
import { neededNames, type RememberedColumns, type TableOptions } from "../options.ts";
import { isGreeting } from "./greetings.ts";
import { type Head, readHead } from "./head.ts";
import { hasReading, type Row } from "./header.ts";
import { headingsOf, unitsAbove } from "./headings.ts";
import { KnownNames } from "./known-names.ts";

/** A file's layout is judged once this much of it has come. */
export const HEAD_BYTES = 1 << 19;

const numbered = (stem: string, count: number) => Array.from({ length: count }, (_, index) => `${stem}${index + 1}`);

/** NASA's turbofan files have no header. */
export const CMAPSS_COLUMNS: RememberedColumns = {
  names: ["unit", "cycle", ...numbered("setting", 3), ...numbered("s", 21)],
  unit: "unit",
  time: "cycle",
};

/** Loggers head a last column so, and write no cell where they have nothing new to say. */
const REMARKS =
  /^(|serial number|(comment|remark|note|annotation|message|marker|event|kommentar|bemerkung)(s|e|en)?)$/i;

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
  const head = readHead(bytes, file, known, usualNames(options).length, isLive);
  const { separator, rows, places, shape } = head;
  const found = shape.findHeader();
  const origin = originOf(head, found.header, known, options);
  const hasHeader = origin === "header" || origin === "known header";
  const body = hasHeader ? found.body : shape.firstFullRow();
  const place = { file, line: places[hasHeader ? found.header : body].line };
  if (!origin) throw new InputError(lackOfHeader(shape.width, options), place);
  const headerRows = hasHeader ? rows.slice(found.header, body) : [];
  const sample = rows.slice(body);
  const names = origin === "cmapss" ? CMAPSS_COLUMNS.names : usualNames(options);
  const headings = hasHeader
    ? headingsOf([...headerRows, ...unitsAbove(rows, found.header)], sample, shape.width, place)
    : readHeadings(names);
  const readings = new Set([...shape.readings, ...(hasHeader ? [] : numericColumns(headings, options))]);
  return {
    separator,
    headings,
    origin,
    leastCells: headings.findLastIndex(({ name }, column) => column === 0 || !REMARKS.test(name)) + 1,
    readings: [...headings.keys()].filter((column) => readings.has(column)),
    headerRows,
    titleLines: place.line - 1,
    head: Buffer.from(head.bytes.subarray(0, places[body]?.at)),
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
  const isSpaced = separator === SPACE;
  // "Reading Temp" names a signal too.
  const isProse = header && fitsUsual && isSpaced && known.count(header) <= header.length / 2;
  if (header && known.areIn(header) && !isProse) return "known header";
  if (options.columns) return fitsUsual ? "stated" : undefined;
  const isMessage =
    header && fitsUsual && (shape.firstFullRow() < headerAt || isGreeting(header, isSpaced, known.count(header)));
  if (header && !isMessage) return "header";
  if (fitsUsual) return "remembered";
  return shape.readings.length === CMAPSS_COLUMNS.names.length ? "cmapss" : undefined;
}

/** With no header to vouch for the first rows, the monitor's numbers say which columns hold readings too. */
function numericColumns(headings: readonly Heading[], { monitor }: TableOptions): number[] {
  const find = columnFinder(headings.map(({ name }) => name));
  return (monitor?.signals ?? []).flatMap(({ name, of, categories }) => (of || categories ? [] : find(name)));
}

function lackOfHeader(width: number, { columns }: TableOptions): string {
  if (columns) return `--columns names ${counted(columns.length, "column")}, but the rows have ${width}`;
  return "there is no header: put a row that names the columns above the data, or give their names with --columns";
}
