/** Sampled rows in the order of a score, and in bands of it. */
import type { Row, Sample } from "../sample/sample.ts";

/** A row at which there is a score. */
export interface Point extends Pick<Row, "run" | "weight"> {
  readonly score: number;
  /** Capped at the horizon. */
  readonly left: number;
  /** The frames that the monitor has seen. */
  readonly age: number;
}

export type Band = readonly Point[];

/** In the order of their scores. */
export function pointsOf(scores: Float32Array, { rows, goal }: Sample): Point[] {
  return rows
    .map(({ run, frame, left, weight }, row) => {
      return { run, weight, score: scores[row], left: Math.min(left, goal.horizon), age: frame - run.start + 1 };
    })
    .filter(({ score }) => !Number.isNaN(score))
    .sort((first, second) => first.score - second.score);
}

/** At most `count`, of equal weight. The frames beyond the horizon, however many, weigh as much as two of them. */
export function bandsOf(points: Band, horizon: number, count: number): Band[] {
  const within = massOf(nearOf(points, horizon));
  const beyond = massOf(points) - within;
  const farBands = beyond > 0 ? 2 : 0;
  const bands = Array.from({ length: count }, (): Point[] => []);
  let filled = 0;
  for (const point of points) {
    bands[Math.min(Math.floor(filled), count - 1)].push(point);
    filled += point.weight * (point.left < horizon ? (count - farBands) / within : farBands / beyond);
  }
  return bands.filter((members) => members.length > 0);
}

/** Pools adjacent violators: joins neighbours until every measure rises from each band to the next. */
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

/** The points within the horizon of a failure. */
export function nearOf(points: Band, horizon: number): Band {
  return points.filter(({ left }) => left < horizon);
}

export function massOf(band: Band): number {
  return band.reduce((total, { weight }) => total + weight, 0);
}

export function meanOf(band: Band, measure: (point: Point) => number): number {
  return band.reduce((total, point) => total + measure(point) * point.weight, 0) / massOf(band);
}

/** NaN for no points. */
export function quantileOf(band: Band, measure: (point: Point) => number, share: number): number {
  const sorted = band.map((point) => ({ value: measure(point), weight: point.weight }));
  sorted.sort((first, second) => first.value - second.value);
  let wanted = share * massOf(band);
  let at = 0;
  for (; at < sorted.length - 1 && wanted > sorted[at].weight; at++) wanted -= sorted[at].weight;
  return sorted.at(at)?.value ?? Number.NaN;
}
