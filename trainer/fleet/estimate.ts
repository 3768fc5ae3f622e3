/** From a score to frames: the mean remaining life at each score, and the range that holds it four times in five. */
import { InputError } from "../../firmware-bridge/input-error.ts";
import { sum } from "../evaluation/statistics.ts";
import type { Quantity } from "../logic/syntax.ts";
import type { Lessons } from "./lessons.ts";
import { call, roundedFor } from "./writing.ts";

/** Where bands of the score end, as shares of the frames. The first is narrow: below it, a curve is level. */
const BAND_ENDS = [0.03, 0.12, 0.24, 0.36, 0.48, 0.6, 0.7, 0.78, 0.86, 1];
/** Frames beyond the horizon, however many, fill this share of the bands. */
const BEYOND_SHARE = 0.25;
const OUTSIDE_INTERVAL = 0.2;
/** New lives stray further than those fitted to: by these shares of the interval, divided by the number of failures. */
const OPTIMISM = { least: 2, perTerm: 0.65 };

interface Point {
  readonly score: number;
  /** Capped at the horizon. */
  readonly left: number;
  readonly weight: number;
}

type Band = readonly Point[];

export interface Calibration {
  /** Of the channel that holds the score. */
  readonly estimate: (score: string) => Quantity;
  /** Of the channel that holds the estimate. */
  readonly interval: (estimate: string) => [low: Quantity, high: Quantity];
}

/** `scores` are at each row, and fall toward a failure. `terms` is the number of weights that were fitted for them. */
export function calibrate(lessons: Lessons, scores: Float32Array, terms = 0): Calibration {
  const { rows, failures } = lessons;
  const { horizon } = lessons.goal;
  const widening = 1 + (OPTIMISM.least + OPTIMISM.perTerm * terms) / failures;
  const points = rows
    .map(({ left, weight }, row): Point => ({ score: scores[row], left: Math.min(left, horizon), weight }))
    .filter(({ score }) => !Number.isNaN(score))
    .sort((first, second) => first.score - second.score);
  if (points.length === 0) throw new InputError("too many readings are missing to estimate the remaining life");
  const width = points[points.length - 1].score - points[0].score || 1;
  const frames = (value: number) => roundedFor(horizon, Math.min(Math.max(value, 0), horizon));
  const scoreOf = (band: Band) => roundedFor(width, meanOf(band, "score"));
  const leftOf = (band: Band) => frames(meanOf(band, "left"));
  const bands = rising(bandsOf(points, horizon), [scoreOf, leftOf]);
  const [centres, lefts] = [bands.map(scoreOf), bands.map(leftOf)];
  const ends = bands.map((band, at) => {
    // Within a band the estimate itself follows the score, so that much of the scatter is no error.
    const slopeTo = (side: number) => (lefts[side] - lefts[at]) / (centres[side] - centres[at]) || 0;
    const errorOf = ({ score, left }: Point) =>
      left - lefts[at] - (score - centres[at]) * slopeTo(score < centres[at] ? at - 1 : at + 1);
    const [below, above] = middleErrors(band, errorOf).map((error) => widening * error);
    return [frames(lefts[at] + Math.min(below, 0)), frames(lefts[at] + Math.max(above, 0))];
  });
  const [lows, highs] = [0, 1].map((side) => ends.map((both) => both[side]));
  return {
    estimate: (name) => call("curve", name, centres, lefts),
    interval: (name) => [call("curve", name, lefts, lows), call("curve", name, lefts, highs)],
  };
}

function bandsOf(points: Band, horizon: number): Band[] {
  const within = massOf(points.filter(({ left }) => left < horizon));
  const beyond = massOf(points) - within;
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
function rising(bands: readonly Band[], measures: readonly ((band: Band) => number)[]): Band[] {
  const joined: Band[] = [];
  for (let band of bands) {
    while (joined.length > 0 && measures.some((measure) => measure(joined[joined.length - 1]) >= measure(band))) {
      band = joined.splice(-1)[0].concat(band);
    }
    joined.push(band);
  }
  return joined;
}

/** The errors between which the interval's share of the band's weight lies. */
function middleErrors(band: Band, errorOf: (point: Point) => number): number[] {
  const sorted = band
    .map((point) => ({ error: errorOf(point), weight: point.weight }))
    .sort((first, second) => first.error - second.error);
  return [OUTSIDE_INTERVAL / 2, 1 - OUTSIDE_INTERVAL / 2].map((share) => {
    let wanted = share * massOf(band);
    let at = 0;
    for (; at < sorted.length - 1 && wanted > sorted[at].weight; at++) wanted -= sorted[at].weight;
    return sorted[at].error;
  });
}

function meanOf(band: Band, key: "score" | "left"): number {
  return band.reduce((total, point) => total + point[key] * point.weight, 0) / massOf(band);
}

function massOf(band: Band): number {
  return sum(band.map(({ weight }) => weight));
}
