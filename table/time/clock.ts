/** Reads the time of each row of one table: as the options say, else as its heading does, else as a monitor remembers. */
import { InputError } from "../../core/input-error.ts";
import type { Heading } from "../../core/names.ts";
import {
  type DateOrder,
  isClockTime,
  isCompactDate,
  parseTime,
  timeStepMs,
  ZONE_NAME,
  zoneMsOf,
} from "../../core/times.ts";
import { timeUnitMs } from "../../core/units.ts";
import { quoted } from "../../core/wording.ts";
import { type Cells, Cutter } from "../cells/cutter.ts";
import type { NumberReader } from "../cells/numbers.ts";
import type { TableOptions, TimeOptions } from "../options.ts";
import type { Roles } from "../roles.ts";
import { dateFormatReader, TimeZone } from "./calendar.ts";
import { LastTime } from "./last-time.ts";
import { recallTime, timeOptionsOf } from "./time-heading.ts";

export type TimeKind = "plain numbers" | "dates" | "times of day";

const CLOSING_ZONE_NAME = new RegExp(`(?<![-+]\\d\\d:?\\d\\d|Z)[ []${ZONE_NAME.source}\\]?$`);
/** A counter has started again if it is back within this share of the way that it had come. */
const RESTART_SHARE = 0.1;

export class Clock {
  readonly heading: Heading;
  /** That of the last time that was read. */
  kind: TimeKind | undefined;
  /** As stated, or as a date has proved. Until then, the day is taken to come first. */
  order: DateOrder | undefined;
  /** What the other order would add to the last time, while that is in doubt. */
  monthFirstShiftMs = 0;
  /** How far the first date's zone is ahead of UTC, if anything states one. */
  zoneMs: number | undefined;
  /** The `dateOrder` here may be a monitor's, and so holds only if no date proves another. */
  readonly settings: TimeOptions;
  private readonly format: ReturnType<typeof dateFormatReader> | undefined;
  private zone: TimeZone | undefined;
  private numberStepMs: number | undefined;
  private readonly lastTime = new LastTime();
  private readonly timeAt: number;
  private readonly dateAt: number;
  /** Of the last time that was read in full: whether `zone` applies, and its shift by the wall clock. */
  private isLocal = false;
  private wallShiftMs = 0;

  /** The roles must have a time. */
  constructor(
    headings: readonly Heading[],
    private readonly roles: Roles,
    private readonly numbers: NumberReader,
    options: TableOptions,
  ) {
    this.timeAt = roles.time ?? 0;
    this.dateAt = roles.date ?? this.timeAt;
    this.heading = headings[this.timeAt];
    const [said, saidOfDate] = [this.heading, headings[this.dateAt]].map(timeOptionsOf);
    const recalled = recallTime(this.heading, options.monitor?.columns?.time);
    this.order = options.dateOrder ?? said.dateOrder ?? saidOfDate.dateOrder;
    this.settings = {
      timeUnit: options.timeUnit ?? said.timeUnit ?? recalled.timeUnit,
      dateOrder: this.order ?? recalled.dateOrder,
      dateFormat: options.dateFormat ?? recalled.dateFormat,
      // The option is for times that state no zone.
      timeZone: said.timeZone ?? saidOfDate.timeZone ?? options.timeZone ?? recalled.timeZone,
    };
    const { timeUnit, dateFormat, timeZone } = this.settings;
    this.numberStepMs = timeUnitMs(timeUnit ?? "");
    if (timeUnit !== undefined && !this.numberStepMs) throw new InputError("--time-unit takes ms, s, min, h or d");
    this.format = dateFormat === undefined ? undefined : dateFormatReader(dateFormat);
    this.zone = timeZone === undefined ? undefined : new TimeZone(timeZone);
  }

  /** Milliseconds for each 1 in what `read` returns; undefined for numbers of no known unit. */
  get stepMs(): number | undefined {
    return this.kind === "plain numbers" ? this.numberStepMs : 1;
  }

  /** A plain number as it is, or else milliseconds; NaN if the row has no time. */
  read(cells: Cells): number {
    const { timeAt, dateAt } = this;
    if (this.kind === "plain numbers") {
      const plain = cells.plainNumber(timeAt);
      return Number.isNaN(plain) ? this.readInFull(cells) : plain;
    }
    // A column between a date and its time might hold another clock.
    const isScattered = Math.abs(timeAt - dateAt) > 1 || (this.roles.zone ?? this.roles.year) !== undefined;
    if (!(cells instanceof Cutter) || this.format || isScattered) return this.readInFull(cells);
    const start = cells.starts[Math.min(timeAt, dateAt)];
    const end = cells.ends[Math.max(timeAt, dateAt)];
    let wallMs = this.lastTime.recall(cells.bytes, start, end);
    if (Number.isNaN(wallMs)) {
      wallMs = this.readDate(this.text(cells));
      if (Number.isNaN(wallMs)) return this.readNumber(cells);
      this.lastTime.remember(cells.bytes, start, end, wallMs);
    }
    return this.inUtc(wallMs, cells);
  }

  text(cells: Pick<Cells, "text">): string {
    if (this.roles.year !== undefined) return calendarText(cells, this.roles);
    const time = cells.text(this.timeAt);
    const dated = this.dateAt === this.timeAt ? time : `${cells.text(this.dateAt)} ${time}`;
    const { zone } = this.roles;
    // A time that states its zone needs no other, and a date alone takes none.
    const lacksZone = zone !== undefined && dated.includes(":") && zoneMsOf(dated) === undefined;
    return lacksZone ? `${dated} ${cells.text(zone)}`.trim() : dated;
  }

  /** Looks ahead for a date that proves the order. Returns whether the rows leave it in doubt. */
  survey(rows: Iterable<readonly string[]>): boolean {
    let isInDoubt = false;
    for (const row of rows) {
      const text = this.text({ text: (column) => row[column] ?? "" });
      if (this.order || this.format || (!isInDoubt && !/^(\d\d?)([-/ ])\d/.test(text))) return false;
      this.inProvenOrder(text);
      isInDoubt = true;
    }
    return isInDoubt && !this.order;
  }

  private readInFull(cells: Cells): number {
    const wallMs = this.readDate(this.text(cells));
    return Number.isNaN(wallMs) ? this.readNumber(cells) : this.inUtc(wallMs, cells);
  }

  private readNumber(cells: Cells): number {
    const { numbers, timeAt } = this;
    const value = numbers.read(cells, timeAt) ?? Number.NaN;
    if (Number.isNaN(value)) return value;
    this.kind = "plain numbers";
    this.monthFirstShiftMs = 0;
    this.numberStepMs ??= timeStepMs({ name: this.heading.name, unit: numbers.units[timeAt] }, value);
    return value;
  }

  /** By the wall clock if `isLocal` is then true. */
  private readDate(written: string): number {
    const zoneName = CLOSING_ZONE_NAME.exec(written)?.[0];
    const text = zoneName ? written.slice(0, -zoneName.length).trimEnd() : written;
    const statedMs = this.format?.parse(text) ?? Number.NaN;
    const isStated = !Number.isNaN(statedMs);
    const isNumber = /^\d*$/.test(text) && (this.settings.timeUnit || !isCompactDate(this.heading, Number(text)));
    const timeMs = isStated || isNumber ? statedMs : this.inProvenOrder(text);
    if (Number.isNaN(timeMs)) return timeMs;
    const named = zoneName?.replace(/[ [\]]/g, "");
    if (named && named !== this.zone?.name) this.zone = new TimeZone(named);
    const ownZoneMs = this.zone || !this.kind ? zoneMsOf(text) : undefined;
    const isFirst = !this.kind;
    this.kind = !isStated && isClockTime(text) ? "times of day" : "dates";
    this.isLocal = this.kind === "dates" && ownZoneMs === undefined && !(isStated && this.format?.hasZone);
    if (isFirst) this.zoneMs = ownZoneMs ?? (this.zone && timeMs - this.zone.toUtc(timeMs));
    return timeMs;
  }

  private inProvenOrder(text: string): number {
    const usualMs = parseTime(text, this.order ?? "dmy");
    // A date that starts with its year reads the same in either order.
    const monthFirstMs = this.order || /^\d{4}/.test(text) ? usualMs : parseTime(text, "mdy");
    if (Number.isNaN(usualMs) && Number.isNaN(monthFirstMs)) return Number.NaN;
    if (Number.isNaN(usualMs)) this.order = "mdy";
    else if (Number.isNaN(monthFirstMs)) this.order = "dmy";
    this.wallShiftMs = monthFirstMs - usualMs || 0;
    return Number.isNaN(usualMs) ? monthFirstMs : usualMs;
  }

  private inUtc(wallMs: number, cells: Cells): number {
    const { zone, wallShiftMs } = this;
    this.monthFirstShiftMs = wallShiftMs;
    return zone && this.isLocal ? this.inZone(zone, wallMs, cells) : wallMs;
  }

  private inZone(zone: TimeZone, wallMs: number, cells: Cells): number {
    const { wallShiftMs, roles } = this;
    const seriesOf = () => [roles.unit, roles.tag].map((column) => column !== undefined && cells.text(column)).join();
    const timeMs = zone.toUtc(wallMs, seriesOf);
    if (wallShiftMs !== 0) this.monthFirstShiftMs = zone.toUtc(wallMs + wallShiftMs, seriesOf) - timeMs;
    return timeMs;
  }
}

/** The time that columns of the year, the month and so on spell together. */
function calendarText(cells: Pick<Cells, "text">, { year, month, day, hour, minute, second, time }: Roles): string {
  const spell = (columns: (number | undefined)[], mark: string) =>
    columns.map((column) => (column === undefined ? "" : cells.text(column)).padStart(2, "0")).join(mark);
  return `${spell([year, month, day], "-")} ${spell(time === year ? [hour, minute, second] : [time], ":")}`;
}

export function dateOrderDoubt(text: string): string {
  return `${quoted(text)} may have the day or the month first: add --date-order dmy or --date-order mdy`;
}

/** Whether a counter that has run from `first` to `last` starts again at `next`. */
export function restartsCounter(first: number, last: number, next: number): boolean {
  return last > first && next - first <= (last - first) * RESTART_SHARE;
}

/** The unit of each run of such a counter, from 1, in a table that names no units. */
export function runName(unit: string, run: number): string {
  return run === 1 ? unit : unit === "1" ? String(run) : `${unit}/${run}`;
}
