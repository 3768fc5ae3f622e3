/** Works out from a file's first rows how its table is laid out. */
import { InputError, type Place } from "../../firmware-bridge/input-error.ts";
import { COMMA, MAX_COLUMNS, SEPARATORS, SPACE } from "../../firmware-bridge/lines/cutter.ts";
import { CMAPSS_COLUMNS } from "../../firmware-bridge/lines/layout.ts";
import type { Heading } from "../../firmware-bridge/names.ts";
import { headingsOf, SAMPLE_ROWS, Shape } from "./header.ts";
import { RowCutter } from "./rows.ts";
import { quoted } from "./wording.ts";

const MAX_TITLE_ROWS = 200;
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
  /** The byte and the line at which the data starts. */
  readonly bodyAt: number;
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
  if (isBinary(bytes)) throw new InputError("this is not a text table. For UTF-16, add --encoding utf-16le", { file });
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
    headings: header < 0 ? names.map((name) => ({ name })) : checkedHeadings(headerRows, place),
    isCmapss,
    headerRows,
    titleLines: place.line - 1,
    bodyAt: places[body]?.at ?? bytes.length,
    bodyLine: places[body]?.line ?? place.line,
    sample: rows.slice(body),
  };
}

/** Text that did not decode holds the replacement character. */
export function requireDecoded(text: string, place: Place): void {
  if (!text.includes("\uFFFD")) return;
  throw new InputError("this is not UTF-8. Name the encoding; Excel's CSV is mostly --encoding windows-1252", place);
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
  const cutter = new RowCutter(separator);
  const rows: string[][] = [];
  const places: Head["places"][number][] = [];
  let at = bytes.subarray(0, BYTE_ORDER_MARK.length).equals(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
  // A run of like rows is the table itself, unless they are as narrow as a title's "key, value".
  let likeRows = 0;
  const hasEnough = () => likeRows >= SAMPLE_ROWS || rows.length >= MAX_TITLE_ROWS + SAMPLE_ROWS;
  for (let line = 1; at < bytes.length && !hasEnough(); line += cutter.lines) {
    const next = cutter.cutRow(bytes, at);
    if (next < 0) break;
    const cells = cutter.texts();
    if (cells.some(Boolean)) {
      likeRows = cells.length === rows.at(-1)?.length && cells.filter(Boolean).length > 3 ? likeRows + 1 : 0;
      rows.push(cells);
      places.push({ at, line });
    }
    at = next;
  }
  return { separator, rows, places, shape: new Shape(rows) };
}

function checkedHeadings(headerRows: readonly string[][], place: Place): Heading[] {
  requireDecoded(headerRows.join(), place);
  const headings = headingsOf(headerRows);
  const names = new Set<string>();
  for (const { name } of headings) {
    if (name && names.has(name)) throw new InputError(`two columns are called ${quoted(name)}`, place);
    names.add(name);
  }
  return headings;
}
