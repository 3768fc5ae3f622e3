/** Named time zones and stated date formats. Luxon knows them, and is loaded only when one is used. */
import { createRequire } from "node:module";
import { InputError } from "../../core/input-error.ts";
import { DAY_MS, HOUR_MS, parseOffset } from "../../core/times.ts";
import { quoted } from "../../core/wording.ts";

const luxon = (): typeof import("luxon") => createRequire(import.meta.url)("luxon");

const MOST_REMEMBERED = 100_000;

/** Turns the times of a wall clock into UTC. */
export class TimeZone {
  private readonly offsetAt: (timeMs: number) => number;
  /** For each day, the offsets that hold a day before and after it. */
  private readonly days = new Map<number, readonly [before: number, after: number]>();
  private readonly lastRepeated = new Map<string, number>();

  constructor(readonly name: string) {
    const fixedMs = parseOffset(name);
    const zone = fixedMs === undefined ? luxon().IANAZone.create(name) : undefined;
    if (zone?.isValid === false) {
      throw new InputError(`there is no time zone ${quoted(name)}. Give one such as Europe/Berlin or UTC+2`);
    }
    this.offsetAt = (timeMs) => fixedMs ?? (zone?.offset(timeMs) ?? 0) * 60_000;
  }

  /** Of a time that the clocks show twice it is the first, unless the row's series, such as its unit, is past that. */
  toUtc(wallMs: number, seriesOf?: () => string): number {
    const [before, after] = this.offsetsAround(Math.floor(wallMs / DAY_MS));
    const [first, second] = [wallMs - before, wallMs - after];
    if (first === second || this.offsetAt(second) !== after) return first;
    if (this.offsetAt(first) !== before) return second;
    if (!seriesOf) return first;
    const lastMs = this.lastRepeated.get(seriesOf()) ?? Number.NaN;
    const timeMs = lastMs >= first && lastMs < second + HOUR_MS ? second : first;
    if (this.lastRepeated.size >= MOST_REMEMBERED) this.lastRepeated.clear();
    this.lastRepeated.set(seriesOf(), timeMs);
    return timeMs;
  }

  private offsetsAround(day: number) {
    let offsets = this.days.get(day);
    if (!offsets) {
      offsets = [this.offsetAt((day - 1) * DAY_MS), this.offsetAt((day + 2) * DAY_MS)];
      if (this.days.size >= MOST_REMEMBERED) this.days.clear();
      this.days.set(day, offsets);
    }
    return offsets;
  }
}

/** Luxon's token for each of strftime's. */
const STRFTIME: Record<string, string> = {
  ...{ Y: "yyyy", y: "yy", m: "M", b: "MMM", B: "MMMM", d: "d", e: "d", j: "o", a: "EEE", A: "EEEE", F: "yyyy-M-d" },
  ...{ H: "H", I: "h", M: "m", S: "s", f: "u", p: "a", z: "ZZZ", T: "H:m:s" },
};

/** From the notations of C and Python, of Java, and of spreadsheets, in which "mm" after the hour is the minute. */
function luxonFormat(format: string): string {
  if (format.includes("%")) {
    return format.replace(/%-?(.)|[a-z]+/gi, (text, code) => {
      if (code && !STRFTIME[code]) throw new InputError(`the date format cannot have ${quoted(text)}`);
      return code ? STRFTIME[code] : `'${text}'`;
    });
  }
  const [date, clock = ""] = format.split(/(?=h)(.*)/i);
  const hasHalves = /a/i.test(clock);
  const dateTokens = date.replace(/[YD]/g, (letter) => letter.toLowerCase()).replaceAll("m", "M");
  const clockTokens = clock
    .replace(/AM\/PM|A$/i, "a")
    .replace(/h/gi, hasHalves ? "h" : "H")
    .replace(/(?<=hh?\W?)MM/i, "mm")
    .replace(/(?<=mm\W?)SS/, "ss")
    .replace(/(?<=s[.,])[S0f]+/, "u")
    .replace(/[ZX]+$/, "ZZZ");
  return dateTokens.replace(/(?<!')T$/, "'T'") + clockTokens;
}

/** Reads times of one format as `parseTime` reads the usual ones, and tells whether they state their zone. */
export function dateFormatReader(format: string): { parse(text: string): number; hasZone: boolean } {
  const { DateTime } = luxon();
  const [tokens, locale] = [luxonFormat(format), "en-US"];
  // Without one, luxon would supply today's.
  if (!/y/.test(tokens.replace(/'.*?'/g, ""))) throw new InputError(`the date format ${quoted(format)} has no year`);
  const parser = DateTime.buildFormatParser(tokens, { locale });
  const parse = (text: string) => DateTime.fromFormatParser(text, parser, { locale, zone: "utc" }).toMillis();
  return { parse, hasZone: tokens.includes("ZZ") };
}
