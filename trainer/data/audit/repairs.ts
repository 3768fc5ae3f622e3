/**
 * Finds lives that seem to have been repaired with no record. Wear is read along the direction that best tells the
 * ends of failed lives from their starts (Fisher's discriminant, which also cancels what operating regimes do to the
 * signals). A repair is a sudden and lasting fall in it, far beyond the falls that this fleet usually shows.
 */

import { covariances, dot, solver } from "../../../core/least-squares.ts";
import { median, quantile } from "../../../core/statistics.ts";
import type { Fleet, Life } from "../fleet.ts";

const LEAST_FAILURES = 5;
const SAMPLED_ROWS = 1200;
/** Its multiples, less their whole parts, spread evenly. */
const GOLDEN = (1 + Math.sqrt(5)) / 2;
const MAX_SIGNALS = 100;
/** Wear is followed at about this many points of a usual life, and compared over at most this many on each side. */
const POINTS = 200;
const MOST_SIDE = 10;
/** A repair undoes at least this share of the wear of a whole life, and is this many times a usual change. */
const LEAST_FALL = 0.15;
const UNUSUAL = 7;
const WEARING = 0.65;
/** Falls in more than this share of lives are how these machines run. */
const MOST_REPAIRED = 0.4;

export interface Repair {
  readonly life: Life;
  /** The first frame after it, from 0. */
  readonly frame: number;
}

/** A signal's part in the wear. A reading far outside `low` to `high` is wild, and taken as missing. */
interface Term {
  readonly position: number;
  readonly low: number;
  readonly high: number;
  readonly weight: number;
}

export function findRepairs(fleet: Fleet): Repair[] {
  const failed = fleet.lives.filter(({ ending }) => ending === "failed");
  if (failed.length < LEAST_FAILURES) return [];
  const terms = wearTerms(fleet, failed);
  const usualLife = median(failed.map(({ frameCount }) => frameCount));
  const step = Math.ceil(usualLife / POINTS);
  const side = Math.min(MOST_SIDE, Math.max(3, Math.round(usualLife / 12)));
  const curves = new Map(fleet.lives.map((life) => [life, wearCurve(life, fleet.signals.length, terms, step)]));
  const failing = failed.flatMap((life) => curves.get(life) ?? []).filter((curve) => curve.length >= 2 * side);
  const rises = failing.map((curve) => median(curve.subarray(-side)) - median(curve.subarray(0, side)) || 0);
  const changes = failing.flatMap((curve) =>
    [0.2, 0.35, 0.5, 0.65].map((share) => Math.abs(fallAt(curve, Math.ceil(share * curve.length), side))),
  );
  const usualChange = median(changes.filter(Number.isFinite));
  const leastFall = Math.max(LEAST_FALL * median(rises), UNUSUAL * usualChange);
  // Unless most failures follow gradual wear, there is nothing that a repair would undo.
  if (!(usualChange > 0) || rises.filter((rise) => rise > leastFall).length < WEARING * rises.length) return [];
  const repairs = [...curves].flatMap(([life, curve]) =>
    fallsIn(curve, side, leastFall).map((at) => ({ life, frame: at * step })),
  );
  return new Set(repairs.map(({ life }) => life)).size > MOST_REPAIRED * fleet.lives.length ? [] : repairs;
}

function wearTerms({ signals }: Fleet, failed: readonly Life[]): Term[] {
  // Rows come by turns from the first fifth and the last tenth of a life.
  const rows = Array.from({ length: SAMPLED_ROWS }, (_, row) => {
    const { frames, frameCount } = failed[Math.floor((((row >> 1) * GOLDEN) % 1) * failed.length)];
    const spread = (row * Math.SQRT2) % 1;
    return { frames, at: Math.floor(frameCount * (row % 2 ? 0.9 + spread / 10 : spread / 5)) * signals.length };
  });
  // A clock tells the ends of lives from their starts better than any sensor, and runs on through a repair.
  const isClock = (position: number) => {
    const steps = rows
      .slice(0, 400)
      .map(({ frames, at }) => frames[at + position] - frames[at + position - signals.length])
      .filter(Number.isFinite);
    const usual = median(steps);
    return steps.filter((step) => Math.abs(step - usual) < usual / 10).length > 0.8 * steps.length;
  };
  const sensors = [...signals.keys()].filter((position) => !signals[position].categories && !isClock(position));
  const limited = sensors.slice(0, MAX_SIGNALS).map((position) => {
    const values = new Float32Array(rows.map(({ frames, at }) => frames[at + position]));
    const sorted = values.filter(Number.isFinite).sort();
    const [low, high] = [quantile(sorted, 0.005), quantile(sorted, 0.995)];
    return { position, low, high, values: values.map((value) => Math.min(Math.max(value, low), high)) };
  });
  const isLate = Float32Array.from(rows, (_, row) => row % 2);
  const matrix = covariances([...limited.map(({ values }) => values), isLate], new Float32Array(rows.length).fill(1));
  const weights = solver(matrix.slice(0, -1), 1e-9)(matrix[limited.length]);
  return limited.map((term, at) => ({ ...term, weight: weights[at] })).filter(({ weight }) => weight !== 0);
}

/** The wear at every `step`-th frame. A missing reading keeps its last value; the curve is NaN until all have one. */
function wearCurve({ frames, frameCount }: Life, width: number, terms: readonly Term[], step: number): Float64Array {
  const weights = Float64Array.from(terms, ({ weight }) => weight);
  const readings = new Float64Array(terms.length).fill(Number.NaN);
  const curve = new Float64Array(Math.ceil(frameCount / step));
  for (let point = 0; point < curve.length; point++) {
    for (let at = 0; at < terms.length; at++) {
      const { position, low, high } = terms[at];
      const value = frames[point * step * width + position];
      if (value >= low - (high - low) && value <= high + (high - low)) readings[at] = value;
    }
    curve[point] = dot(weights, readings);
  }
  return curve;
}

/** The fall from the `side` points before a point to those after it. */
function fallAt(curve: Float64Array, at: number, side: number): number {
  return median(curve.subarray(Math.max(0, at - side), at)) - median(curve.subarray(at, at + side));
}

/** Means are quick and find the exact frame; medians then make sure that it is no outlier, and no passing hump. */
function fallsIn(curve: Float64Array, side: number, leastFall: number): number[] {
  const suspects: { at: number; fall: number }[] = [];
  for (let at = 2 * side; at + 2 * side <= curve.length; at++) {
    let fall = 0;
    for (let point = 0; point < side; point++) fall += (curve[at - 1 - point] - curve[at + point]) / side;
    if (fall > leastFall) suspects.push({ at, fall });
  }
  const falls: number[] = [];
  for (const { at } of suspects.sort((a, b) => b.fall - a.fall)) {
    if (falls.some((other) => Math.abs(other - at) < 3 * side)) continue;
    if (fallAt(curve, at, side) > leastFall && fallAt(curve, at, 3 * side) > leastFall / 2) falls.push(at);
  }
  return falls.sort((a, b) => a - b);
}
