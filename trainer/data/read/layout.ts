/** Works out from a file's first rows how its table is laid out. */
import { InputError, type Place } from "../../../core/input-error.ts";
import type { Heading } from "../../../core/names.ts";
import { isTime } from "../../../core/times.ts";
import { quoted } from "../../../core/wording.ts";
import { CMAPSS_COLUMNS } from "../../../firmware-bridge/lines/layout.ts";
import { COMMA, MAX_COLUMNS, SEPARATORS, SPACE } from "../../../table/cutter.ts";
import { hasReading, headingsOf, SAMPLE_ROWS, Shape } from "./header.ts";
import { textRows } from "./rows.ts";

export const MAX_TITLE_ROWS = 200;
const BYTE_ORDER_MARK = Buffer.from("\uFEFF");

export interface Layout {
  readonly separator: number;
  /** A column with no heading has the name "". */
  readonly headings: readonly Heading[];
  readonly isCmapss: boolean;
  /** The rows from the header down to the first of data, as cells. Files that were joined repeat them. */
  readonly headerRows: readonly (readonly string[])[];
  /** Lines above the header. */
  readonly titleLines: number;
  /** All that stands above the data, and the line at which that starts. */
  readonly head: Buffer;
  readonly bodyLine: number;
  /** The first rows of data. */
  readonly sample: readonly (readonly string[])[];
}

/** The first rows that hold anything, cut at one separator. */
interface Head {
  readonly separator: number;
  readonly rows: readonly string[][];
  readonly places: readonly { readonly at: number; readonly line: number }[];
  readonly shape: Shape;
}

/** `bytes` is the start of the file, in whole lines. With no header, a table of their number has the `usualNames`. */
export function readLayout(bytes: Buffer, file: string, usualNames: readonly string[] = []): Layout {
  if (isBinary(bytes)) {
    throw new InputError("this is not a text table. Save it as CSV; if it is UTF-16, add --encoding utf-16le", {
      file,
    });
  }
  if (/^\s*\[?\s*\{\s*"/.test(bytes.toString("utf8", 0, 100)))
    throw new InputError("this is JSON; save it as CSV", { file });
  const { separator, rows, places, shape } = chooseSeparator(bytes);
  if (rows.length === 0) {
    const isEmpty = !/[\p{L}\d]/u.test(bytes.toString());
    const reason = isEmpty ? "the file is empty" : `a quote is never closed, or there are over ${MAX_COLUMNS} columns`;
    throw new InputError(reason, { file });
  }
  const { header, body } = shape.findHeader();
  const headerRows = header < 0 ? [] : rows.slice(header, body);
  const place = { file, line: places[header < 0 ? body : header].line };
  const isCmapss = header < 0 && shape.readings.length === CMAPSS_COLUMNS.names.length;
  const names = usualNames.length === shape.width || !isCmapss ? usualNames : CMAPSS_COLUMNS.names;
  if (header < 0 && !isCmapss && names.length !== shape.width) {
    throw new InputError("there is no header: a row that names the columns must stand above the data", place);
  }
  return {
    separator,
    headings: header < 0 ? names.map((name) => ({ name })) : checkedHeadings(headerRows, rows.slice(body), place),
    isCmapss,
    headerRows,
    titleLines: place.line - 1,
    head: Buffer.from(bytes.subarray(0, places[body]?.at)),
    bodyLine: places[body]?.line ?? place.line,
    sample: rows.slice(body),
  };
}

/** Whether a file starts just as an earlier one did, as most in a folder do. */
export function hasLayout(bytes: Buffer, { head, headerRows, separator }: Layout): boolean {
  if (headerRows.length === 0 || !bytes.subarray(0, head.length).equals(head)) return false;
  const [first] = textRows(bytes, head.length, separator);
  return hasReading(first?.cells ?? []);
}

/** Text that did not decode holds the replacement character. */
export function requireDecoded(text: string, place: Place): void {
  if (!text.includes("\uFFFD")) return;
  throw new InputError("this is not UTF-8. Save it as UTF-8, or add --encoding windows-1252 for Excel's CSV", place);
}

function isBinary(bytes: Buffer): boolean {
  const sample = bytes.subarray(0, 4096);
  return sample.filter((byte) => byte < 9).length > sample.length / 4 || (sample.includes(1) && sample.includes(0));
}

/** The true separator gives a table with the most columns of readings. Any text may hold spaces, so they come last. */
function chooseSeparator(bytes: Buffer): Head {
  let best: Head | undefined;
  for (const separator of SEPARATORS) {
    if (!bytes.includes(separator) || (separator === SPACE && best)) continue;
    const head = cutHead(bytes, separator);
    const { width, readings } = head.shape;
    const isTable = width > 1 && (readings.length >= width - 2 || head.shape.findHeader().header >= 0);
    if (isTable && readings.length > (best?.shape.readings.length ?? -1)) best = head;
  }
  return best ?? cutHead(bytes, COMMA);
}

function cutHead(bytes: Buffer, separator: number): Head {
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
  return { separator, rows, places, shape: new Shape(rows) };
}

function checkedHeadings(headerRows: readonly string[][], sample: readonly string[][], place: Place): Heading[] {
  requireDecoded(headerRows.join(), place);
  const headings = headingsOf(headerRows);
  const names = new Set<string>();
  for (const { name } of headings) {
    if (name && names.has(name)) throw new InputError(`two columns are called ${quoted(name)}`, place);
    names.add(name);
  }
  if (new Set(sample.filter(hasTimesApart).map((row) => row[2])).size > Math.max(1, sample.length / 2)) {
    const advice = "Export them at common times, or in long format (time, tag, value)";
    throw new InputError(`each signal has its own column of times, and they differ. ${advice}`, place);
  }
  // pandas gives an index of dates no heading.
  if (!headings[0].name && !names.has("time") && isTime(sample[0]?.[0] ?? "")) headings[0] = { name: "time" };
  return headings;
}

/** Whether a row goes time, value, time, value, as the recorded values of several tags do when set side by side. */
function hasTimesApart(row: readonly string[]): boolean {
  const isPaired = row.length > 3 && row.every((cell, column) => isTime(cell) === (column % 2 === 0));
  return isPaired && row.length % 2 === 0 && row.some((cell, column) => column % 2 === 0 && cell !== row[0]);
}
