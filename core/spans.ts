/** A number of frames in the user's own terms: as a time where that of a frame is known. */
import { DAY_MS, HOUR_MS } from "./times.ts";
import { grouped } from "./wording.ts";

/** How long a frame is, or what it counts. */
export interface Pace {
  readonly periodMs?: number;
  readonly spacingMs?: number;
  /** Such as "cycle". */
  readonly frameUnit?: string;
}

export const YEAR_MS = 365.25 * DAY_MS;

const TIME_UNITS = [
  { one: "year", many: "years", ms: YEAR_MS },
  { one: "day", many: "days", ms: DAY_MS },
  { one: "h", many: "h", ms: HOUR_MS },
  { one: "min", many: "min", ms: 60_000 },
  { one: "s", many: "s", ms: 1000 },
];
/** A span is told in the largest unit of which it has this many, so that two days are 48 h. */
const LEAST_OF_A_UNIT = 3;

export function frameMsOf({ periodMs, spacingMs }: Pace): number | undefined {
  return periodMs ?? spacingMs;
}

/** The unit that suits a span, and what to multiply its frames by. */
export function unitFor(frames: number, pace: Pace): { one: string; many: string; scale: number } {
  const frameMs = frameMsOf(pace);
  const { frameUnit = "frame" } = pace;
  if (!frameMs) return { one: frameUnit, many: `${frameUnit}s`, scale: 1 };
  const unit =
    TIME_UNITS.find(({ ms }) => frames * frameMs >= LEAST_OF_A_UNIT * ms || frameMs >= ms) ??
    TIME_UNITS[TIME_UNITS.length - 1];
  return { ...unit, scale: frameMs / unit.ms };
}

/** "29 h", "24 to 35 cycles". */
export function spellSpan(frames: number | readonly [number, number], pace: Pace = {}): string {
  const ends = [frames].flat();
  const { one, many, scale } = unitFor(Math.max(...ends), pace);
  const amount = ends.map((end) => figure(end * scale)).join(" to ");
  return `${amount} ${amount === "1" ? one : many}`;
}

/** One decimal for a small number and none for a large one; a dash for none. */
export function figure(value: number): string {
  if (Number.isNaN(value)) return "-";
  return Math.abs(value) < 100 ? String(Number(value.toFixed(1))) : grouped(Math.round(value));
}
