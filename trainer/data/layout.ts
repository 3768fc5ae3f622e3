/** Works out from a file's first rows how its table is laid out: separator, header and units. */
import { cellText, isMissing, parseNumber } from "../../firmware-bridge/cells.ts";
import { InputError } from "../../firmware-bridge/input-error.ts";
import { COMMA, MAX_COLUMNS, SEPARATORS } from "../../firmware-bridge/lines/cutter.ts";
import { CMAPSS_COLUMNS } from "../../firmware-bridge/lines/layout.ts";
import { type Heading, readHeadings } from "../../firmware-bridge/names.ts";
import { parseTime } from "../../firmware-bridge/times.ts";
import { isUnit } from "../../firmware-bridge/units.ts";
import type { DataOptions } from "./options.ts";
import { RowCutter } from "./rows.ts";

/** The header must stand within these rows. */
const HEAD_ROWS = 200;
/** This many rows of readings in a row end the search for the header. */
const BODY_ROWS = 8;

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
  readonly sample: readonly HeadRow[];
}

interface HeadRow {
  readonly cells: string[];
  readonly at: number;
  readonly line: number;
}

/** `head` is the start of the file, in whole lines. */
export function readLayout(head: Buffer, file: string, options: DataOptions): Layout {
  const start = head.toString("utf8", 0, 3) === "\uFEFF" ? 3 : 0;
  if (isBinary(head)) {
    throw new InputError("this is not a text table. If it is UTF-16, add --encoding utf-16le", { file });
  }
  let separator = 0;
  let rows: HeadRow[] = [];
  for (const candidate of SEPARATORS.filter((byte) => byte === COMMA || head.includes(byte))) {
    const split = splitHead(head, start, candidate);
    if (candidate !== COMMA && !isTable(split)) continue;
    [separator, rows] = [candidate, split];
    if (isTable(split)) break;
  }
  if (rows.length === 0)
    throw new InputError(
      head.length > MAX_COLUMNS ? `there is no table of at most ${MAX_COLUMNS} columns here` : "the file is empty",
      { file },
    );
  const width = usualWidth(rows);
  const { header, body, readings } = findHeader(rows, width);
  const headerRows = header < 0 ? [] : rows.slice(header, body).map(({ cells }) => cells);
  const isCmapss =
    header < 0 && readings.length === CMAPSS_COLUMNS.names.length && width <= CMAPSS_COLUMNS.names.length + 2;
  const names = isCmapss ? CMAPSS_COLUMNS.names : options.monitor?.columns?.names;
  if (header < 0 && !isCmapss && names?.length !== width) {
    const reason = "there is no header: a row that names the columns must stand above the data";
    throw new InputError(reason, { file, line: rows[0].line });
  }
  return {
    separator,
    headings: names && header < 0 ? names.map((name) => ({ name })) : withUnits(headerRows),
    isCmapss,
    headerRows,
    titleLines: rows[header < 0 ? body : header].line - 1,
    bodyAt: rows[body]?.at ?? head.length,
    bodyLine: rows[body]?.line ?? 0,
    sample: rows.slice(body),
  };
}

function isBinary(head: Buffer): boolean {
  const sample = head.subarray(0, 4096);
  return sample.filter((byte) => byte < 9).length > sample.length / 50 + 8;
}

/** The first rows that hold anything. */
function splitHead(head: Buffer, start: number, separator: number): HeadRow[] {
  const cutter = new RowCutter(separator);
  const rows: HeadRow[] = [];
  for (let at = start, line = 1; at < head.length && rows.length < HEAD_ROWS; line += cutter.lines) {
    const next = cutter.cutRow(head, at);
    if (next < 0) break;
    const cells = cutter.texts();
    if (cells.some(Boolean)) rows.push({ cells, at, line });
    at = next;
  }
  return rows;
}

/** Judged on the later rows, which are past any title. */
function usualWidth(rows: readonly HeadRow[]): number {
  const widths = rows.slice(rows.length >> 1).map(({ cells }) => cells.length);
  return widths.sort((a, b) => a - b)[widths.length >> 1] ?? 0;
}

/** With the true separator most rows have several cells, and so has the header or else a row of nothing but numbers. */
function isTable(rows: readonly HeadRow[]): boolean {
  const width = usualWidth(rows);
  if (width < 2) return false;
  const { header, readings } = findHeader(rows, width);
  return header >= 0 || readings.length >= width - 2;
}

/** A number or a time, in any spelling. */
export function isReading(cell = ""): boolean {
  if (!/\d/.test(cell)) return false;
  const reading = parseNumber(cell, ".") ?? parseNumber(cell, ",");
  return Number.isFinite(reading) || ["dmy" as const, "mdy" as const].some((order) => parseTime(cell, order) >= 0);
}

/**
 * The header is the row with the most different names, among those that are mostly words where the data has numbers.
 * Of equals the last wins, since titles and group names stand above it. `header` is -1 if there is none.
 */
function findHeader(rows: readonly HeadRow[], width: number): { header: number; body: number; readings: number[] } {
  const sample = rows.slice(Math.max(1, rows.length >> 1, rows.length - BODY_ROWS)).concat(rows.slice(-1));
  const columns = Array.from({ length: width }, (_, column) => column);
  const readings = columns.filter((column) => sample.some(({ cells }) => isReading(cells[column])));
  const used = columns.filter((column) => sample.some(({ cells }) => cells[column])).length;
  const isData = ({ cells }: HeadRow) => {
    if (cells.every((cell) => /^-*$/.test(cell))) return false;
    const words = readings.filter((column) => !isReading(cells[column]) && !isMissing(cells[column] ?? "")).length;
    return words <= readings.filter((column) => isReading(cells[column])).length;
  };
  const isFull = ({ cells }: HeadRow) => cells.length >= width || cells.filter(Boolean).length >= used;
  if (readings.length === 0) {
    const header = rows.findIndex(({ cells }) => cells.filter(Boolean).length >= used);
    return { header, body: header + 1, readings };
  }
  let [header, best, run] = [-1, 0, 0];
  for (let index = 0; index < rows.length && run < BODY_ROWS; index++) {
    const { cells } = rows[index];
    run = isData(rows[index]) && cells.filter(Boolean).length > Math.max(2, used / 2) ? run + 1 : 0;
    if (isData(rows[index]) || !isFull(rows[index]) || cells.join() === rows[header]?.cells.join()) continue;
    const names = new Set(cells.filter(Boolean));
    const score = names.size - [...names].filter(looksLikeUnit).length / 2;
    if (names.size > used / 2 && score >= best) [header, best] = [index, score];
  }
  const body = rows.findIndex((row, index) => index > header && isData(row) && (header >= 0 || isFull(row)));
  return { header, body: body < 0 && header >= 0 ? header + 1 : Math.max(body, 0), readings };
}

const unbracketed = (cell: string) => cellText(cell).replace(/^[[(](.*)[\])]$/, "$1");

function looksLikeUnit(cell: string): boolean {
  return /^[[(].*[\])]$|^[-°%]/.test(cell) || isUnit(cell);
}

/** The header's names, with the units of a row below it where the names give none. */
function withUnits([names, ...below]: readonly (readonly string[])[]): Heading[] {
  const units = below.find((cells) => cells.some(looksLikeUnit)) ?? [];
  return readHeadings(names).map((heading, column) => {
    const unit = unbracketed(units[column] ?? "");
    return heading.unit || isMissing(unit) || unit === "1" ? heading : { ...heading, unit };
  });
}
