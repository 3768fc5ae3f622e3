/** Knows a time from its bytes. Reading a date in full costs as much as dozens of numbers. */
import { HOUR_MS } from "../../core/times.ts";

const ZERO = 0x30;
/** From the last digit of the hour on. A leading group keeps a zone's "+01:00" from passing for it. */
const CLOCK = /(?:^|[^-+\d:])\d*(\d:\d\d(?::\d\d(?:\.\d{1,3})?)?)/;
/** For each byte of "h:mm:ss.fff": the milliseconds in one step of it, and its greatest digit. */
const STEPS_MS = [HOUR_MS, 0, 600_000, 60_000, 0, 10_000, 1000, 0, 100, 10, 1];
const GREATEST_DIGITS = [9, -1, 5, 9, -1, 5, 9, -1, 9, 9, 9];

/** The last time that was read in full. In any spelling, most rows differ from it only in the digits of the clock. */
export class LastTime {
  private text = "";
  private timeMs = Number.NaN;
  private clockAt = 0;
  private clockEnd = 0;
  private greatestHourDigit = 0;

  /** NaN if anything else differs. */
  recall(bytes: Buffer, start: number, end: number): number {
    const { text, clockAt, clockEnd } = this;
    if (end - start !== text.length) return Number.NaN;
    let { timeMs } = this;
    for (let at = 0; at < text.length; at++) {
      const byte = bytes[start + at];
      const change = byte - text.charCodeAt(at);
      if (change === 0) continue;
      if (at < clockAt || at >= clockEnd) return Number.NaN;
      const greatest = at === clockAt ? this.greatestHourDigit : GREATEST_DIGITS[at - clockAt];
      if (byte < ZERO || byte - ZERO > greatest) return Number.NaN;
      timeMs += change * STEPS_MS[at - clockAt];
    }
    return timeMs;
  }

  remember(bytes: Buffer, start: number, end: number, timeMs: number): void {
    this.text = bytes.toString("latin1", start, end);
    this.timeMs = timeMs;
    const match = CLOCK.exec(this.text);
    this.clockEnd = match ? match.index + match[0].length : 0;
    this.clockAt = this.clockEnd - (match?.[1].length ?? 0);
    // With AM and PM, 12 comes before 11.
    const isTwelveHour = /[ap]\.? ?m/i.test(this.text.slice(this.clockEnd));
    this.greatestHourDigit = isTwelveHour ? -1 : this.text[this.clockAt - 1] === "2" ? 3 : 9;
  }
}
