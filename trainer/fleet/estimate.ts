/** From health to frames: the mean remaining life at each health, and the range that holds it four times in five. */
import { sum } from "../evaluation/statistics.ts";
import type { Quantity } from "../logic/syntax.ts";
import type { Lessons } from "./lessons.ts";
import { call, roundedFor } from "./writing.ts";

/** Where bands of health end, as shares of the frames. They are narrow at the ends, beyond which a curve is level. */
const BAND_ENDS = [0.03, 0.12, 0.24, 0.36, 0.48, 0.6, 0.7, 0.78, 0.86, 1];
/** Frames beyond the horizon, however many, fill this share of the bands. */
const BEYOND_SHARE = 0.25;
const OUTSIDE_INTERVAL = 0.2;
/** New lives stray further than those fitted to: by this share of the interval, divided by the number of failures. */
const OPTIMISM = 7;

interface Point {
  readonly health: number;
  /** Capped at the horizon. */
  readonly left: number;
  readonly weight: number;
}

export interface Calibration {
  /** Of the channel that holds the health. */
  readonly estimate: (health: string) => Quantity;
  /** Of the channel that holds the estimate. */
  readonly interval: (estimate: string) => [low: Quantity, high: Quantity];
}

export function calibrate({ rows, goal: { horizon }, failures }: Lessons, health: Float32Array): Calibration {
  const points = rows
    .map(({ left, weight }, row): Point => ({ health: health[row], left: Math.min(left, horizon), weight }))
    .filter((point) => !Number.isNaN(point.health))
    .sort((first, second) => first.health - second.health);
  const frames = (value: number) => roundedFor(horizon, Math.min(Math.max(value, 0), horizon));
  const healthOf = (band: readonly Point[]) => roundedFor(10, meanOf(band, "health"));
  const leftOf = (band: readonly Point[]) => frames(meanOf(band, "left"));
  const bands = rising(bandsOf(points, horizon), [healthOf, leftOf]);
  const lefts = bands.map(leftOf);
  const healths = bands.map(healthOf);
  const errors = bands.map((band, at) => {
    const [before, after] = [Math.max(at - 1, 0), Math.min(at + 1, bands.length - 1)];
    // Within a band the estimate itself follows the health, so that much of the scatter is no error.
    const slope = (side: number) => (lefts[side] - lefts[at]) / (healths[side] - healths[at]) || 0;
    const estimateAt = (value: number) =>
      lefts[at] + (value - healths[at]) * slope(value < healths[at] ? before : after);
    return band.map((point) => ({ ...point, left: point.left - estimateAt(point.health) }));
  });
  const ends = (share: number) =>
    errors.map((band, at) => frames(lefts[at] + (1 + OPTIMISM / failures) * leftAt(band, share)));
  const lows = ends(OUTSIDE_INTERVAL / 2).map((low, at) => Math.min(low, lefts[at]));
  const highs = ends(1 - OUTSIDE_INTERVAL / 2).map((high, at) => Math.max(high, lefts[at]));
  return {
    estimate: (name) => call("curve", name, healths, lefts),
    interval: (name) => [call("curve", name, lefts, lows), call("curve", name, lefts, highs)],
  };
}

function bandsOf(points: readonly Point[], horizon: number): Point[][] {
  const massOf = (beyond: boolean) => sum(points.map(({ left, weight }) => (left >= horizon === beyond ? weight : 0)));
  const [within, beyond] = [massOf(false), massOf(true)];
  const bands = BAND_ENDS.map((): Point[] => []);
  let [band, filled] = [0, 0];
  for (const point of points) {
    bands[band].push(point);
    filled += point.weight * (point.left < horizon ? (1 - BEYOND_SHARE) / within : BEYOND_SHARE / beyond);
    if (filled > BAND_ENDS[band] && band < bands.length - 1) band++;
  }
  return bands.filter((members) => members.length > 0);
}

/** Joins neighbours until every measure rises from each band to the next. */
function rising(bands: readonly Point[][], measures: readonly ((band: readonly Point[]) => number)[]): Point[][] {
  const joined: Point[][] = [];
  for (let band of bands) {
    while (joined.length > 0 && measures.some((measure) => measure(joined[joined.length - 1]) >= measure(band))) {
      band = joined.splice(-1)[0].concat(band);
    }
    joined.push(band);
  }
  return joined;
}

function meanOf(band: readonly Point[], key: "health" | "left"): number {
  return sum(band.map((point) => point[key] * point.weight)) / sum(band.map(({ weight }) => weight));
}

function leftAt(band: readonly Point[], share: number): number {
  let wanted = share * sum(band.map(({ weight }) => weight));
  const sorted = band.toSorted((first, second) => first.left - second.left);
  let at = 0;
  for (; at < sorted.length - 1 && wanted > sorted[at].weight; at++) wanted -= sorted[at].weight;
  return sorted[at].left;
}
