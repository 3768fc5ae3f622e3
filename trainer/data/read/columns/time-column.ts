/** The time of every row. A float32 could not tell one second of this year from the next, so it is kept apart. */
import { InputError, type Place } from "../../../../core/input-error.ts";
import type { Heading } from "../../../../core/names.ts";
import type { DateOrder } from "../../../../core/times.ts";
import { formatDuration } from "../../../../core/units.ts";
import { quoted, spellDate } from "../../../../core/wording.ts";
import type { Cells } from "../../../../table/cells/cutter.ts";
import { type Clock, dateOrderDoubt, type TimeKind } from "../../../../table/time/clock.ts";
import { rememberTime } from "../../../../table/time/time-heading.ts";

export class TimeColumn {
  /** Milliseconds, unless they are plain numbers. */
  values = new Float64Array(0);
  /** Those of the first row. */
  kind: TimeKind | undefined;
  /** Milliseconds for each 1 in `values`; undefined for numbers of no known unit. */
  stepMs: number | undefined;
  /** How far its zone is ahead of UTC, if anything states one. */
  zoneMs: number | undefined;
  /** Each file has a clock of its own, as its heading may state another zone or unit. */
  private readonly clocks: Clock[] = [];
  /** Until a date proves their order, the day is taken to come first. From each `row` on, the other order adds this. */
  private readonly doubts: { row: number; text: string; monthFirstShiftMs: number }[] = [];
  private shiftMs = 0;

  constructor(readonly heading: Heading) {}

  get order(): DateOrder | undefined {
    return this.clocks.at(-1)?.order ?? this.clocks.at(-1)?.settings.dateOrder;
  }

  /** The zone that an option, the heading or a monitor names. */
  get timeZone(): string | undefined {
    return this.clocks[0]?.settings.timeZone;
  }

  /** The column as a monitor is to remember it. */
  get remembered(): string {
    const { timeUnit, dateFormat, timeZone } = this.clocks[0]?.settings ?? {};
    const ofDates = { dateOrder: this.order, dateFormat, timeZone };
    return rememberTime(this.heading.name, this.kind === "plain numbers" ? { timeUnit } : ofDates);
  }

  /** The next rows are read by this clock. What earlier dates have proved holds for it too. */
  follow(clock: Clock): void {
    clock.order ??= this.clocks.at(-1)?.order;
    this.clocks.push(clock);
  }

  /** False if the row has no time, or one of another kind than the column's. */
  read(row: number, clock: Clock, cells: Cells): boolean {
    const time = clock.read(cells);
    if (Number.isNaN(time)) return false;
    if (!this.kind) [this.kind, this.stepMs, this.zoneMs] = [clock.kind, clock.stepMs, clock.zoneMs];
    const { monthFirstShiftMs, stepMs } = clock;
    if (monthFirstShiftMs !== this.shiftMs) this.doubts.push({ row, text: clock.text(cells), monthFirstShiftMs });
    this.shiftMs = monthFirstShiftMs;
    this.values[row] = stepMs === this.stepMs ? time : (time * (stepMs ?? Number.NaN)) / (this.stepMs ?? Number.NaN);
    return clock.kind === this.kind && !Number.isNaN(this.values[row]);
  }

  /** Why a row could not be read. */
  complaint(clock: Clock, cells: Cells): string {
    const [name, text] = [quoted(this.heading.name), clock.text(cells)];
    const isNumber = this.kind === "plain numbers" && clock.kind === this.kind && !Number.isNaN(clock.read(cells));
    if (isNumber) return `only some of the files give the unit of the time column ${name}: add --time-unit`;
    const order = clock.order ? ` with the ${clock.order === "dmy" ? "day" : "month"} first` : "";
    const expected = this.kind === "dates" ? `dates${order}` : (this.kind ?? "dates or plain numbers");
    const found = text ? `not ${quoted(text)}` : "but this row has none";
    const advice = this.kind || !text ? "" : '. Say how it is written with --date-format, such as "%d%m%Y %H%M"';
    return `the time column ${name} must hold ${expected}, ${found}${advice}`;
  }

  /** Call it after the last row. */
  settle(rowCount: number, placeOf: (row: number) => Place): void {
    const { doubts, values, order } = this;
    if (!order && doubts.length > 0) throw new InputError(dateOrderDoubt(doubts[0].text), placeOf(doubts[0].row));
    if (order !== "mdy") return;
    for (const [index, { row, monthFirstShiftMs }] of doubts.entries()) {
      const end = doubts[index + 1]?.row ?? rowCount;
      for (let at = row; at < end; at++) values[at] += monthFirstShiftMs;
    }
  }

  spell(time: number): string {
    if (this.kind === "plain numbers") return String(time);
    return spellDate(time).slice(this.kind === "dates" ? 0 : 11);
  }

  /** Rounded, since times such as 0.3 s and a spreadsheet's fractions of a day are not exact. */
  spanMs(span: number): number | undefined {
    return this.stepMs && Number((span * this.stepMs).toPrecision(5));
  }

  spellSpan(span: number): string {
    const spanMs = this.spanMs(span);
    return spanMs ? formatDuration(spanMs) : String(Number(span.toPrecision(5)));
  }
}
