/** Sentinels: values such as -9999, which a logger writes where it has no reading. */
import { MAX_READING } from "../../../assembly/layout.ts";
import type { Fleet } from "../../data/fleet.ts";

/** Runs of nines, and the ends of 16- and 32-bit integers. */
const KNOWN = /^(9{3,}(\.\d+)?|3276[78]|65535|2147483648|4294967296)$/;
/** The distinct readings that are kept at each end. The innermost is taken to be real. */
const ENDS = 4;

export type Range = readonly [low: number, high: number];

/**
 * The least and greatest real reading, and whether there are others. A sentinel is one exact value, however often it
 * comes, that lies `absurd` times the whole range of the real ones beyond them.
 */
export function realRange(
  fleet: Fleet,
  position: number,
  absurd: number,
): { range: Range; hasSentinels: boolean } | undefined {
  const [lows, highs] = extremesOf(fleet, position);
  // Where there are few values, as of modes or set points, any may be far from the others.
  const isCoarse = !(lows[ENDS - 1] < highs[ENDS - 1]);
  const isSentinel = (value: number, gap: number, width: number) => {
    if (Math.abs(value) > MAX_READING) return true;
    // A machine that is stopped reads 0, however far that is from its running values.
    return KNOWN.test(`${Math.abs(value)}`) ? gap > width : !isCoarse && value !== 0 && gap > absurd * width;
  };
  const peeled = (ends: readonly number[], count: number, width: number) =>
    ends.slice(0, count).every((value) => isSentinel(value, Math.abs(value - ends[count]), width));
  for (let below = lows.length - 1; below >= 0; below--) {
    for (let above = highs.length - 1; above >= 0; above--) {
      const width = highs[above] - lows[below];
      if (!(width >= 0 && peeled(lows, below, width) && peeled(highs, above, width))) continue;
      return { range: [lows[below], highs[above]], hasSentinels: below + above > 0 };
    }
  }
  return undefined;
}

/** The least distinct readings, rising, and the greatest, falling. */
function extremesOf({ signals, lives }: Fleet, position: number): [number[], number[]] {
  const [lows, negatedHighs] = [0, 1].map(() => new Float32Array(ENDS).fill(Number.POSITIVE_INFINITY));
  for (const { frames } of lives) {
    for (let at = position; at < frames.length; at += signals.length) {
      if (frames[at] < lows[ENDS - 1]) keepLeast(lows, frames[at]);
      if (-frames[at] < negatedHighs[ENDS - 1]) keepLeast(negatedHighs, -frames[at]);
    }
  }
  return [[...lows].filter(Number.isFinite), [...negatedHighs].filter(Number.isFinite).map((value) => 0 - value)];
}

function keepLeast(least: Float32Array, value: number): void {
  let at = 0;
  while (least[at] < value) at++;
  if (least[at] !== value) least.copyWithin(at + 1, at)[at] = value;
}

/** The fleet with the readings outside these ranges, by signal, missing. Only the lives that have some are copied. */
export function withoutSentinels(fleet: Fleet, ranges: ReadonlyMap<number, Range>): Fleet {
  const lives = fleet.lives.map((life) => {
    let { frames } = life;
    for (const [position, [low, high]] of ranges) {
      for (let at = position; at < frames.length; at += fleet.signals.length) {
        if (!(frames[at] < low || frames[at] > high)) continue;
        if (frames === life.frames) frames = frames.slice();
        frames[at] = Number.NaN;
      }
    }
    return frames === life.frames ? life : { ...life, frames };
  });
  return { ...fleet, lives };
}
