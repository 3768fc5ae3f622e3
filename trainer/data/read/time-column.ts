/** The time of every row. A float32 could not tell one second of this year from the next, so it is kept apart. */
import { InputError, type Place } from "../../../core/input-error.ts";
import type { Heading } from "../../../core/names.ts";
import {
  type DateOrder,
  dateOrderOf,
  isClockTime,
  isCompactDate,
  parseTime,
  timeStepMs,
  zoneMsOf,
} from "../../../core/times.ts";
import { formatDuration } from "../../../core/units.ts";
import { quoted, spellDate } from "../../../core/wording.ts";

export type TimeKind = "plain numbers" | "dates" | "times of day";

export class TimeColumn {
  /** Milliseconds, unless they are plain numbers. */
  values = new Float64Array(0);
  kind: TimeKind | undefined;
  /** How far the first time's zone is ahead of UTC, if it states one. */
  zoneMs: number | undefined;
  /** Until a date proves their order, the day is taken to come first. From each `row` on, the other order adds this. */
  private readonly doubts: { row: number; text: string; monthFirstShiftMs: number }[] = [];
  private firstNumber: number | undefined;

  constructor(
    readonly heading: Heading,
    public order: DateOrder | undefined,
    private readonly statedStepMs: number | undefined,
  ) {}

  /** False if the column holds another kind of time, or this is a date run together. */
  setNumber(row: number, value: number): boolean {
    if (!this.kind && !this.statedStepMs && isCompactDate(this.heading, value)) return false;
    this.values[row] = value;
    this.firstNumber ??= value;
    this.kind ??= "plain numbers";
    return this.kind === "plain numbers";
  }

  /** False if the text is no time, or not of the column's kind. */
  setText(row: number, text: string): boolean {
    const usualMs = parseTime(text, this.order ?? "dmy");
    // A date that starts with its year reads the same in either order.
    const monthFirstMs = this.order || /^\d{4}/.test(text) ? usualMs : parseTime(text, "mdy");
    if (Number.isNaN(usualMs) && Number.isNaN(monthFirstMs)) return false;
    if (Number.isNaN(usualMs)) this.order = "mdy";
    else if (Number.isNaN(monthFirstMs)) this.order = "dmy";
    const monthFirstShiftMs = monthFirstMs - usualMs || 0;
    if (monthFirstShiftMs !== (this.doubts.at(-1)?.monthFirstShiftMs ?? 0)) {
      this.doubts.push({ row, text, monthFirstShiftMs });
    }
    this.values[row] = Number.isNaN(usualMs) ? monthFirstMs : usualMs;
    const kind = isClockTime(text) ? "times of day" : "dates";
    if (!this.kind) this.zoneMs = zoneMsOf(text);
    this.kind ??= kind;
    return this.kind === kind;
  }

  /** Why a text that could not be set is no time. */
  complaint(text: string): string {
    const order = this.order ? ` with the ${this.order === "dmy" ? "day" : "month"} first` : "";
    const expected = this.kind === "dates" ? `dates${order}` : (this.kind ?? "dates or plain numbers");
    const found = text ? `not ${quoted(text)}` : "but this row has none";
    return `the time column ${quoted(this.heading.name)} must hold ${expected}, ${found}`;
  }

  /** Call it after the last row. */
  settle(rowCount: number, placeOf: (row: number) => Place): void {
    const { doubts, values } = this;
    this.order ??= dateOrderOf(this.heading);
    if (!this.order && doubts.length > 0) {
      const advice = "add --date-order dmy or --date-order mdy";
      const [{ row, text }] = doubts;
      throw new InputError(`${quoted(text)} may have the day or the month first: ${advice}`, placeOf(row));
    }
    if (this.order !== "mdy") return;
    for (const [index, { row, monthFirstShiftMs }] of doubts.entries()) {
      const end = doubts[index + 1]?.row ?? rowCount;
      for (let at = row; at < end; at++) values[at] += monthFirstShiftMs;
    }
  }

  /** Milliseconds for each 1 in `values`; undefined for numbers of no known unit. */
  get stepMs(): number | undefined {
    return this.kind === "plain numbers" ? (this.statedStepMs ?? timeStepMs(this.heading, this.firstNumber ?? 0)) : 1;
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
