/** Finds the header among a file's first rows, which may also hold titles, group names and units. */
import { isMissing } from "../../core/cells.ts";
import { isTime } from "../../core/times.ts";
import { isUnit } from "../../core/units.ts";
import { isNumber } from "../cells/numbers.ts";

export type Row = readonly string[];

/** The table's width is judged by this many of the last rows. */
export const SAMPLE_ROWS = 32;
/** Its columns are judged by this many, and as many rows of data on end stop the search for the header. */
const BODY_ROWS = 8;
export const BRACKETED = /^[[(](.*)[\])]$/;

/** What the later rows, which are past any title, show of the table. */
export class Shape {
  readonly width: number;
  /** The columns that hold numbers or times. */
  readonly readings: readonly number[];
  /** How many columns hold anything. */
  private readonly used: number;
  private found: { header: number; body: number } | undefined;

  /** A live feed cannot be looked ahead in, so there the last row `isFirstData`. */
  constructor(
    private readonly rows: readonly Row[],
    private readonly isKnownHeader: (row: Row) => boolean,
    isFirstData: boolean,
  ) {
    const later = rows.slice(rows.length >> 1).slice(isFirstData ? -1 : -SAMPLE_ROWS);
    this.width = later.map(({ length }) => length).sort((a, b) => a - b)[later.length >> 1] ?? 0;
    const sample = later.slice(-BODY_ROWS);
    const columns = [...Array(this.width).keys()];
    this.readings = columns.filter((column) => sample.some((row) => isReading(row[column])));
    this.used = columns.filter((column) => sample.some((row) => row[column])).length;
  }

  /** The positions of the header, which is -1 if there is none, and of the first row of data. */
  findHeader(): { header: number; body: number } {
    this.found ??= this.search();
    return this.found;
  }

  private search(): { header: number; body: number } {
    const { rows } = this;
    if (this.readings.length === 0) {
      const header = rows.findIndex((row) => filled(row) >= this.used);
      return { header, body: header + 1 };
    }
    const header = this.bestHeader() ?? (this.hasNumberedHeader() ? 0 : -1);
    if (header < 0) return { header, body: this.firstFullRow() };
    const startsBody = (row: Row) => this.isData(row) || hasReading(row, this.readings);
    const body = rows.findIndex((row, index) => index > header && startsBody(row));
    if (body < 0) return { header, body: header + 1 };
    return { header, body: rows.findIndex((_, index) => index > header && (index === body || this.leadsData(index))) };
  }

  /** Where a table with no header starts. */
  firstFullRow(): number {
    const first = this.rows.findIndex((row) => this.isData(row) && this.isFull(row));
    return Math.max(first, 0);
  }

  /** Whether the rows have this many columns, but for empty cells after a closing separator. */
  hasColumns(count: number): boolean {
    const last = this.rows.findLast(({ length }) => length === this.width) ?? [];
    return count > 0 && this.width >= count && !last.slice(count).some(Boolean);
  }

  /** The full row of words with the most different names, known ones first. Of equals the last wins, as titles stand above it. */
  private bestHeader(): number | undefined {
    const { rows, used } = this;
    let header: number | undefined;
    let bestScore = 0;
    // Tables that were joined repeat their titles and header.
    const seen = new Set<string>();
    for (let index = 0, dataRows = 0; index < rows.length && dataRows < BODY_ROWS; index++) {
      const row = rows[index];
      const isData = this.isData(row);
      dataRows = isData && filled(row) > Math.min(used - 1, Math.max(2, used / 2)) ? dataRows + 1 : 0;
      const isKnown = this.isKnownHeader(row);
      if (
        !(isKnown || (!isData && this.isFull(row) && (header === undefined || !this.leadsData(index)))) ||
        seen.has(row.join())
      )
        continue;
      seen.add(row.join());
      const names = [...new Set(row.slice(0, this.width).filter(Boolean))];
      const score = names.length - names.filter(looksLikeUnit).length / 2 + (isKnown ? used : 0);
      if (names.length > used / 2 && score >= bestScore) [header, bestScore] = [index, score];
    }
    return header;
  }

  /** Whether a row of words names a machine as the data below it does. */
  private leadsData(index: number): boolean {
    const [row, next] = [this.rows[index], this.rows[index + 1]];
    const isAlike = next?.length === row.length && areNamedAlike(row[0], next[0]);
    return isAlike && !this.readings.includes(0) && this.isData(next);
  }

  /** Such as "time,101,102,103". */
  private hasNumberedHeader(): boolean {
    const [first] = this.rows;
    return (
      this.isFull(first) &&
      wordsIn(
        first,
        this.readings.filter((column) => !isReading(first[column])),
      ) > 0 &&
      first.every((cell) => /^\d+$/.test(cell) || !isReading(cell))
    );
  }

  isData(row: Row): boolean {
    if (row.every((cell) => /^-*$/.test(cell))) return false;
    const others = this.readings.filter((column) => !isReading(row[column]));
    return wordsIn(row, others) <= this.readings.length - others.length;
  }

  private isFull(row: Row): boolean {
    return row.length >= this.width || filled(row) >= this.used;
  }
}

/** Below a header, any reading shows data, but for the "1" that stands for no unit. */
export function hasReading(row: Row, columns: readonly number[] = [...row.keys()]): boolean {
  return columns.some((column) => row[column] !== "1" && isReading(row[column]));
}

/** As "Pump A" and "Pump B" are. */
export function areNamedAlike(name: string, other = ""): boolean {
  return name !== "" && name.length === other.length && other.startsWith(name.slice(0, Math.ceil(name.length / 2)));
}

export function isReading(cell = ""): boolean {
  return /\d/.test(cell) && (isNumber(cell) || isTime(cell));
}

export function looksLikeUnit(cell: string): boolean {
  return BRACKETED.test(cell) || /^[-°%]/.test(cell) || isUnit(cell);
}

/** Of these cells, which hold no readings, how many do not stand for a missing one either. */
function wordsIn(row: Row, columns: readonly number[]): number {
  return columns.filter((column) => !isMissing(row[column] ?? "")).length;
}

function filled(row: Row): number {
  return row.filter(Boolean).length;
}
