/** When a unit ran again after an entry of a maintenance log: by the end of its downtime, or by the length. */
import { isMissing, parseNumber } from "../../../../core/cells.ts";
import { nameKey } from "../../../../core/names.ts";
import { DAY_MS, isClockTime, parseTime, zoneMsOf } from "../../../../core/times.ts";
import { timeUnitMs } from "../../../../core/units.ts";
import { quoted } from "../../../../core/wording.ts";
import { TimeZone } from "../../../../table/time/calendar.ts";
import type { Column } from "../../read/columns/column.ts";
import type { Table } from "../../read/columns/table.ts";
import type { Tally } from "../../read/tally.ts";
import { epochOf, timeConverter, zoneShiftMs } from "../rows/clocks.ts";

const LENGTH_COLUMN = /^(?:downtime|duration|outage|dauer|ausfallzeit)(?:in)?(.*)$/;

const isBlank = (text: string) => isMissing(text) || /^-+$/.test(text);

/** Gives a time of `main`, from the row and its start; NaN where the log does not say. */
export function downtimeReader(log: Table, main: Table, tally: Tally): (row: number, start: number) => number {
  const { until } = log.roles;
  const length = log.inputs.find(({ name }) => LENGTH_COLUMN.test(nameKey(name)));
  const column = until ?? length;
  if (!column) return () => Number.NaN;
  const read = until ? endReader(log, main, until) : lengthReader(main, column);
  return (row, start) => {
    if (isBlank(column.spell(row))) return Number.NaN;
    const end = read(row, start);
    const wanted = until ? "a time" : "a length with a unit, as in [h]";
    if (Number.isNaN(end)) tally.add(`Downtimes kept, as ${quoted(column.name)} is not ${wanted}`, log.placeOf(row));
    return end;
  };
}

function endReader(log: Table, main: Table, until: Column) {
  const [convert, shiftMs, epoch] = [timeConverter(main, log), zoneShiftMs(main, log), epochOf(main)];
  const zone = log.time?.timeZone === undefined ? undefined : new TimeZone(log.time.timeZone);
  const next = log.inputs.find(({ name }) => name === log.names[log.names.indexOf(until.name) + 1]);
  return (row: number, start: number) => {
    if (log.time?.kind === "plain numbers") return convert(Number(until.spell(row)));
    // Work orders keep the time of day in the column after its date.
    const hasClock =
      next && /time|zeit/i.test(next.name) && isClockTime(next.spell(row)) && !until.spell(row).includes(":");
    const text = hasClock ? `${until.spell(row)} ${next.spell(row)}` : until.spell(row);
    const time = parseTime(text, log.time?.order ?? "dmy");
    const endMs = zoneMsOf(text) !== undefined ? time : (zone?.toUtc(time) ?? time + shiftMs);
    if (!epoch || !isClockTime(text)) return epoch?.fromMs(endMs) ?? endMs;
    // A time of day alone is the next such time.
    const startMs = epoch.toMs(start);
    return epoch.fromMs(startMs + ((((endMs - startMs) % DAY_MS) + DAY_MS) % DAY_MS));
  };
}

function lengthReader(main: Table, column: Column) {
  const unitMs = timeUnitMs(column.unit ?? LENGTH_COLUMN.exec(nameKey(column.name))?.[1] ?? "") ?? Number.NaN;
  return (row: number, start: number) => {
    const [, hours, minutes, seconds = 0] = /^(\d+):(\d\d)(?::(\d\d))?$/.exec(column.spell(row)) ?? [];
    const clockMs = ((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000;
    const lengthMs = hours ? clockMs : (parseNumber(column.spell(row)) ?? Number.NaN) * unitMs;
    return start + lengthMs / (main.time?.stepMs ?? Number.NaN);
  };
}
