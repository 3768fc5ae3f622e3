/** What a user, or a monitor, can say about a table. Each option but the last is the command-line flag of that name. */
import type { DecimalMark } from "../core/cells.ts";
import type { Signal } from "../core/signal.ts";
import type { DateOrder } from "../core/times.ts";

export interface TimeOptions {
  /** The unit of a time column of plain numbers, such as "s". */
  readonly timeUnit?: string;
  readonly dateOrder?: DateOrder;
  /** Such as "%d%m%Y %H%M" or "ddMMyyyy HHmm". */
  readonly dateFormat?: string;
  /** Of times that state none, such as "Europe/Berlin" or "UTC+2". */
  readonly timeZone?: string;
}

/** The training file's columns, in order, and those that have a role. */
export interface RememberedColumns {
  readonly names: readonly string[];
  readonly unit?: string;
  readonly time?: string;
  readonly failed?: string;
  readonly repaired?: string;
  readonly component?: string;
  /** How its tags or headings named the machine too. */
  readonly tagPattern?: string;
}

export type ExpectedSignal = Pick<Signal, "name" | "range" | "of" | "categories">;

export interface TableOptions extends TimeOptions {
  /** The names of a table that has no header. */
  readonly columns?: readonly string[];
  readonly unit?: string;
  readonly time?: string;
  /** "COL", or "COL=VALUE" where another value than true marks the row. */
  readonly failed?: string;
  readonly repaired?: string;
  /** The column of a log, or of the data, that says which part failed or was replaced. Logs may differ in its name. */
  readonly component?: readonly string[];
  readonly ignore?: readonly string[];
  /** Columns of numbers that are codes, not amounts. */
  readonly category?: readonly string[];
  /** The two columns of long format: a signal's name, and its reading. */
  readonly tag?: string;
  readonly value?: string;
  /** How a tag or heading names both the machine and the signal, such as "{unit}.{signal}". */
  readonly tagPattern?: string;
  readonly decimal?: DecimalMark;
  readonly monitor?: { readonly signals: readonly ExpectedSignal[]; readonly columns?: RememberedColumns };
}

/** The columns that a monitor's signals are made of. */
export function neededNames({ monitor }: TableOptions): string[] {
  return [...new Set(monitor?.signals.map(({ name, of }) => of ?? name))];
}
