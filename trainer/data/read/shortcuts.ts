/** Ways to know a cell from its bytes. Making a string of it costs ten times as much, and reading a date more still. */
import { HOUR_MS } from "../../../core/times.ts";

const MOST_SPELLINGS = 1 << 16;

/** What the texts seen so far in one column were stored as. */
export class Spellings {
  private readonly byHash = new Map<number, { readonly bytes: Uint8Array; readonly cell: number }>();

  /** NaN for a new text. */
  recall(bytes: Buffer, start: number, end: number): number {
    const known = this.byHash.get(hashOf(bytes, start, end));
    if (known?.bytes.length !== end - start) return Number.NaN;
    for (let at = start; at < end; at++) if (bytes[at] !== known.bytes[at - start]) return Number.NaN;
    return known.cell;
  }

  remember(bytes: Buffer, start: number, end: number, cell: number): void {
    if (this.byHash.size >= MOST_SPELLINGS) this.byHash.clear();
    this.byHash.set(hashOf(bytes, start, end), { bytes: Buffer.from(bytes.subarray(start, end)), cell });
  }
}

/** FNV-1a, cut to the integers that V8 keeps unboxed. */
function hashOf(bytes: Buffer, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at], 0x01000193);
  return hash >> 2;
}

const ZERO = 0x30;
/** From the last digit of the hour on. A leading group keeps a zone's "+01:00" from passing for it. */
const CLOCK = /(?:^|[^-+\d])\d?(\d:\d\d(?::\d\d(?:\.\d{1,3})?)?)/;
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
    const isTwelveHour = /[ap]\.?m/i.test(this.text.slice(this.clockEnd));
    this.greatestHourDigit = isTwelveHour ? -1 : this.text[this.clockAt - 1] === "2" ? 3 : 9;
  }
}
