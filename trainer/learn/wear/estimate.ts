/** From a score to frames: the mean remaining life at each score. */
import { InputError } from "../../../core/input-error.ts";
import type { Quantity } from "../../logic/syntax/syntax.ts";
import { call, roundedFor } from "../pool/writing.ts";
import type { Lessons } from "../sample/lessons.ts";

/** Where bands of the score end, as shares of the frames. The first is narrow: below it, a curve is level. */
const BAND_ENDS = [0.03, 0.12, 0.24, 0.36, 0.48, 0.6, 0.7, 0.78, 0.86, 1];
/** Frames beyond the horizon, however many, fill this share of the bands. */
const BEYOND_SHARE = 0.25;

/** A row at which there is a score. */
export interface Point {
  readonly score: number;
  /** Capped at the horizon. */
  readonly left: number;
  /** The frames that the monitor has seen, and whether those began in mid-life. */
  readonly age: number;
  readonly midLife: boolean;
  readonly weight: number;
}

export type Band = readonly Point[];

/** `scores` are the named channel's at each row, and fall toward a failure. */
export function estimateFrom(name: string, scores: Float32Array, lessons: Lessons): Quantity {
  const { horizon } = lessons.goal;
  const points = pointsOf(scores, lessons);
  const width = points[points.length - 1].score - points[0].score || 1;
  const scoreOf = (band: Band) =>
    roundedFor(
      width,
      meanOf(band, ({ score }) => score),
    );
  const leftOf = (band: Band) =>
    inFrames(
      meanOf(band, ({ left }) => left),
      horizon,
    );
  const bands = rising(bandsOf(points, horizon), [scoreOf, leftOf]);
  return call("curve", name, bands.map(scoreOf), bands.map(leftOf));
}

/** In the order of their scores. */
export function pointsOf(scores: Float32Array, { rows, goal }: Lessons): Point[] {
  const points = rows
    .map(({ run, frame, left, weight }, row): Point => {
      return {
        score: scores[row],
        left: Math.min(left, goal.horizon),
        age: frame - run.start + 1,
        midLife: run.start > 0,
        weight,
      };
    })
    .filter(({ score }) => !Number.isNaN(score))
    .sort((first, second) => first.score - second.score);
  if (points.length === 0) throw new InputError("too many readings are missing to estimate the remaining life");
  return points;
}

export function bandsOf(points: Band, horizon: number): Band[] {
  const within = massOf(nearOf(points, horizon));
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
export function rising(bands: readonly Band[], measures: readonly ((band: Band) => number)[]): Band[] {
  const joined: Band[] = [];
  for (let band of bands) {
    while (joined.length > 0 && measures.some((measure) => measure(joined[joined.length - 1]) >= measure(band))) {
      band = joined.splice(-1)[0].concat(band);
    }
    joined.push(band);
  }
  return joined;
}

/** Rounded, and from 0 to the horizon. */
export function inFrames(value: number, horizon: number, digits?: number): number {
  return Math.min(Math.max(roundedFor(horizon, value, digits), 0), horizon);
}

/** The points within the horizon of a failure. */
export function nearOf(points: Band, horizon: number): Band {
  return points.filter(({ left }) => left < horizon);
}

export function meanOf(band: Band, measure: (point: Point) => number): number {
  return band.reduce((total, point) => total + measure(point) * point.weight, 0) / massOf(band);
}

export function massOf(band: Band): number {
  return band.reduce((total, { weight }) => total + weight, 0);
}
