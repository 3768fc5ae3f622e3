/** The rows of all the files, column by column, in the order in which they were read. */
import { InputError, type Place } from "../../../../core/input-error.ts";
import { grouped } from "../../../../core/wording.ts";
import type { Role } from "../../../../table/roles.ts";
import type { Column } from "./column.ts";
import type { TimeColumn } from "./time-column.ts";

export const MAX_ROWS = 500_000_000;
const FIRST_CAPACITY = 1 << 10;

/** The rows that came from one file. */
export interface Part {
  readonly file: string;
  readonly firstRow: number;
  /** Equal for files that have the same columns. */
  readonly columns: string;
  readonly runsToFailure: boolean;
}

export class Table {
  rowCount = 0;
  lines = new Uint32Array(FIRST_CAPACITY);
  readonly parts: Part[] = [];
  /** The columns of the first file, in order. */
  names: readonly string[] = [];
  /** The columns that may become signals, and those with a role. */
  readonly inputs: Column[] = [];
  readonly roles: Partial<Record<Role, Column>> = {};
  time: TimeColumn | undefined;
  /** In long format, the unit that the cells of each tag carry, by its `typedKey`. */
  readonly tagUnits = new Map<string, string | undefined>();
  /** Why each column that was not read was left out. */
  readonly unread = new Map<string, string>();

  /** A gateway's export has frames for rows, in order, and no times. Nothing is learned from a table that is replayed. */
  constructor(
    readonly isExport = false,
    readonly isReplayed = false,
  ) {}

  get columns(): Column[] {
    return [...this.inputs, ...Object.values(this.roles)];
  }

  /** The rows so far have no reading in a new column. */
  add(column: Column, role?: Role): Column {
    column.values = new Float32Array(this.lines.length).fill(Number.NaN, 0, this.rowCount);
    if (role) this.roles[role] = column;
    else this.inputs.push(column);
    return column;
  }

  /** Makes room for rows, at least doubling it. The system commits memory only as it is written, so spare is free. */
  reserve(rows: number): void {
    if (rows <= this.lines.length) return;
    if (this.rowCount >= MAX_ROWS) throw new InputError(`at most ${grouped(MAX_ROWS)} rows can be read`);
    const capacity = Math.min(Math.max(rows, this.lines.length * 2), MAX_ROWS);
    const copied = <Values extends Uint32Array | Float32Array | Float64Array>(from: Values, to: Values) => {
      to.set(from.subarray(0, this.rowCount));
      return to;
    };
    this.lines = copied(this.lines, new Uint32Array(capacity));
    for (const column of this.columns) column.values = copied(column.values, new Float32Array(capacity));
    if (this.time) this.time.values = copied(this.time.values, new Float64Array(capacity));
  }

  partOf(row: number): Part {
    let [low, high] = [0, this.parts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.parts[middle].firstRow <= row) low = middle;
      else high = middle - 1;
    }
    return this.parts[low];
  }

  placeOf(row: number): Place {
    return { file: this.partOf(row).file, line: this.lines[row] };
  }
}
