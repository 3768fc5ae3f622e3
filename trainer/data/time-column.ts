/** The time of every row. A float32 could not tell one second of this year from the next, so it is kept apart. */
import { InputError, type Place } from "../../firmware-bridge/input-error.ts";
import type { Heading } from "../../firmware-bridge/names.ts";
import { type DateOrder, dateOrderOf, isClockTime, parseTime, timeStepMs } from "../../firmware-bridge/times.ts";
import { formatDuration } from "../../firmware-bridge/units.ts";
import { quoted } from "./wording.ts";

export type TimeKind = "plain numbers" | "dates" | "times of day";

export class TimeColumn {
  /** Milliseconds, unless they are plain numbers. */
  values = new Float64Array(0);
  kind: TimeKind | undefined;
  /** Dates such as 01/02/2024, which wait for another to prove their order. */
  private undecided: { row: number; text: string }[] = [];
  private firstNumber: number | undefined;

  constructor(
    readonly heading: Heading,
    public order: DateOrder | undefined,
    private readonly statedStepMs: number | undefined,
  ) {}

  /** False if the column holds another kind of time. */
  setNumber(row: number, value: number): boolean {
    this.values[row] = value;
    this.firstNumber ??= value;
    this.kind ??= "plain numbers";
    return this.kind === "plain numbers";
  }

  /** False if the text is no time, or not of the column's kind. */
  setText(row: number, text: string): boolean {
    let timeMs = parseTime(text, this.order ?? "dmy");
    // A date that starts with its year reads the same in either order.
    const monthFirstMs = this.order || (text[4] === "-" && text[2] !== "-") ? timeMs : parseTime(text, "mdy");
    if (Number.isNaN(timeMs) && Number.isNaN(monthFirstMs)) return false;
    if (Number.isNaN(timeMs)) [this.order, timeMs] = ["mdy", monthFirstMs];
    else if (Number.isNaN(monthFirstMs)) this.order = "dmy";
    else if (timeMs !== monthFirstMs) this.undecided.push({ row, text });
    this.values[row] = timeMs;
    const kind = isClockTime(text) ? "times of day" : "dates";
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
  settle(placeOf: (row: number) => Place): void {
    this.order ??= dateOrderOf(this.heading);
    for (const { row, text } of this.undecided) {
      if (!this.order) {
        const reason = `${quoted(text)} may have the day or the month first: add --date-order dmy or --date-order mdy`;
        throw new InputError(reason, placeOf(row));
      }
      this.values[row] = parseTime(text, this.order);
    }
    this.undecided = [];
  }

  /** Milliseconds for each 1 in `values`; undefined for numbers of no known unit. */
  get stepMs(): number | undefined {
    return this.kind === "plain numbers" ? (this.statedStepMs ?? timeStepMs(this.heading, this.firstNumber ?? 0)) : 1;
  }

  spell(time: number): string {
    if (this.kind === "plain numbers") return String(time);
    return new Date(time)
      .toISOString()
      .slice(this.kind === "dates" ? 0 : 11, 19)
      .replace("T", " ");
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
