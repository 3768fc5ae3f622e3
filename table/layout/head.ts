/** Cuts the first rows of a table into cells, at the separator that makes a table of them. */
import { InputError } from "../../core/input-error.ts";
import { COMMA, MAX_COLUMNS, SEPARATORS, SPACE, TAB } from "../cells/cutter.ts";
import { textRows } from "../cells/rows.ts";
import { hasReading, type Row, SAMPLE_ROWS, Shape } from "./header.ts";
import type { KnownNames } from "./known-names.ts";

export const MAX_TITLE_ROWS = 200;
export const BYTE_ORDER_MARK = Buffer.from("\uFEFF");
/** A second header is looked for this far. Past it, there are rows enough to judge the first table by. */
const SHORT_TABLE_BYTES = 1 << 14;

/** The first rows that hold anything, cut at one separator. */
export interface Head {
  readonly bytes: Buffer;
  readonly separator: number;
  readonly rows: readonly Row[];
  readonly places: readonly { readonly at: number; readonly line: number }[];
  readonly shape: Shape;
}

/** Only the first table, if others follow. `usualWidth` is that of a table with no header, or 0. */
export function readHead(
  bytes: Buffer,
  file: string | undefined,
  known: KnownNames,
  usualWidth: number,
  isLive: boolean,
): Head {
  if (isBinary(bytes)) {
    const advice = "Save it as CSV; if it is UTF-16, add --encoding utf-16le";
    throw new InputError(`this is not a text table. ${advice}`, { file });
  }
  const first = beforeAnotherHeader(bytes);
  const head = chooseSeparator(first, (separator) => cutHead(first, separator, known, isLive), known, usualWidth);
  const { rows, places, shape } = head;
  if (rows.length === 0) {
    const isEmpty = !/[\p{L}\d]/u.test(bytes.toString());
    const reason = isEmpty ? "the file is empty" : `a quote is never closed, or there are over ${MAX_COLUMNS} columns`;
    throw new InputError(reason, { file });
  }
  // A capture may start in mid-stream, some rows before a header comes round.
  const { header } = shape.findHeader();
  const isUsualRow = (row: Row) => row.length === usualWidth && shape.isData(row) && hasReading(row);
  const startsWithRows = !isLive && header > 0 && rows.slice(0, header).every(isUsualRow);
  return startsWithRows ? readHead(first.subarray(0, places[header].at), file, known, usualWidth, isLive) : head;
}

function isBinary(bytes: Buffer): boolean {
  const sample = bytes.subarray(0, 4096);
  return sample.filter((byte) => byte < 9).length > sample.length / 4 || (sample.includes(1) && sample.includes(0));
}

/** Tables that were joined may have the same names in another order. The first is judged alone. */
function beforeAnotherHeader(bytes: Buffer): Buffer {
  const spellings = new Map<string, string>();
  const text = bytes.toString("latin1", 0, SHORT_TABLE_BYTES);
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
  // In a table of one column, a comma is a decimal mark, and a space may stand before a unit.
  const mayBeLone = usualWidth === 1 || known.needed.length === 1 || best?.shape.readings.length === 1;
  const lone = mayBeLone && best?.shape.findHeader().header === -1 && cut(TAB);
  if (lone && lone.shape.width === 1 && lone.shape.readings.length === 1) {
    const isNamed = known.needed.length === 1 && known.areIn(lone.rows[0]);
    const hasUnits = usualWidth === 0 && best?.shape.readings.length === 1 && lone.shape.findHeader().header >= 0;
    if (usualWidth === 1 || isNamed || hasUnits) return lone;
  }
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
  return { bytes, separator, rows, places, shape: new Shape(rows, (row) => known.areIn(row), isLive) };
}
