/** Puts the times of one table in the terms of another's. */
import { InputError } from "../../../../core/input-error.ts";
import { DAY_MS, timeStepMs } from "../../../../core/times.ts";
import type { Table } from "../../read/columns/table.ts";
import type { Tally } from "../../read/tally.ts";

/** A spreadsheet counts days from the end of 1899. */
const SERIAL_DAY_OF_1970 = 25_569;

/** Between a table's times and milliseconds since 1970. */
export interface Epoch {
  toMs(time: number): number;
  fromMs(timeMs: number): number;
  /** They are a wall clock's, and do not say where. */
  readonly lacksZone: boolean;
}

/** Undefined unless the times are dates, Unix times or a spreadsheet's days. */
export function epochOf({ time }: Table): Epoch | undefined {
  if (time?.kind === "dates") return { toMs: (ms) => ms, fromMs: (ms) => ms, lacksZone: time.zoneMs === undefined };
  const stepMs = time?.kind === "plain numbers" ? timeStepMs({ name: "date" }, time.values[0]) : undefined;
  if (!stepMs || (time?.stepMs ?? stepMs) !== stepMs) return undefined;
  if (stepMs !== DAY_MS) return { toMs: (unix) => unix * stepMs, fromMs: (ms) => ms / stepMs, lacksZone: false };
  // A fraction of a day is seldom exact.
  const toMs = (days: number) => Math.round(((days - SERIAL_DAY_OF_1970) * DAY_MS) / 1000) * 1000;
  return { toMs, fromMs: (ms) => ms / DAY_MS + SERIAL_DAY_OF_1970, lacksZone: true };
}

/** What to add to a time of `table`. People write local time, and seldom say so. */
export function zoneShiftMs(main: Table, table: Table): number {
  return epochOf(table)?.lacksZone ? -(main.time?.zoneMs ?? 0) : 0;
}

export function timeConverter(main: Table, table: Table): (time: number) => number {
  const [from, to] = [table.time, main.time];
  const [own, wanted, shiftMs] = [epochOf(table), epochOf(main), zoneShiftMs(main, table)];
  const isAlike = from?.kind === to?.kind && from?.stepMs === to?.stepMs && !shiftMs;
  if (own && wanted && !isAlike) return (time) => wanted.fromMs(own.toMs(time) + shiftMs);
  if (from?.kind !== to?.kind) {
    throw new InputError(`these times are ${from?.kind}, but the data's are ${to?.kind}`, table.placeOf(0));
  }
  const scale = from?.stepMs && to?.stepMs ? from.stepMs / to.stepMs : 1;
  return (time) => time * scale;
}

/** The time of each of the table's rows. */
export function timesAs(main: Table, table: Table, tally?: Tally): Float64Array {
  const times = table.time?.values.subarray(0, table.rowCount) ?? new Float64Array(0);
  if (times.length === 0) return times;
  const what = "Times with no zone, read in that of the data's first row";
  if (zoneShiftMs(main, table)) tally?.add(what, { file: table.parts[0].file }, times.length);
  return times.map(timeConverter(main, table));
}
