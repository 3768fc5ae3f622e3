/**
 * Finds lives that seem to have been repaired with no record. Wear is read along the direction that best tells the
 * ends of failed lives from their starts (Fisher's discriminant, which also cancels what operating regimes do to the
 * signals). A repair is a sudden and lasting fall in it, far beyond the falls that this fleet usually shows.
 */

import { covariances, solver } from "../../../core/least-squares.ts";
import { median, quantile } from "../../../core/statistics.ts";
import type { Fleet, Life } from "../fleet.ts";
import { sampleOf } from "./sample.ts";

const LEAST_FAILURES = 5;
const SAMPLED_ROWS = 1200;
const CLOCK_ROWS = 100;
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
  if (terms.length === 0) return [];
  const usualLife = median(failed.map(({ frameCount }) => frameCount));
  const step = Math.ceil(usualLife / POINTS);
  const side = Math.min(MOST_SIDE, Math.max(3, Math.round(usualLife / 12)));
  const curveOf = (life: Life) => wearCurve(life, fleet.signals.length, terms, step);
  const sampled = new Map(sampleOf(failed).map((life) => [life, curveOf(life)]));
  const failing = [...sampled.values()].filter((curve) => curve.length >= 2 * side);
  const rises = failing.map((curve) => median(curve.subarray(-side)) - median(curve.subarray(0, side)) || 0);
  const changes = failing.flatMap((curve) =>
    [0.2, 0.35, 0.5, 0.65].map((share) => Math.abs(fallAt(curve, Math.ceil(share * curve.length), side))),
  );
  const usualChange = median(changes.filter(Number.isFinite));
  const leastFall = Math.max(LEAST_FALL * median(rises), UNUSUAL * usualChange);
  // Unless most failures follow gradual wear, there is nothing that a repair would undo.
  if (!(usualChange > 0) || rises.filter((rise) => rise > leastFall).length < WEARING * rises.length) return [];
  const repairs = fleet.lives.flatMap((life) =>
    fallsIn(sampled.get(life) ?? curveOf(life), side, leastFall).map((at) => ({ life, frame: at * step })),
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
  const limited: (Omit<Term, "weight"> & { values: Float32Array })[] = [];
  for (let position = 0; position < signals.length && limited.length < MAX_SIGNALS; position++) {
    if (signals[position].categories) continue;
    const values = readingsAt(rows, position);
    if (isClock(values, readingsAt(rows.slice(0, CLOCK_ROWS), position - signals.length))) continue;
    const sorted = values.toSorted();
    const present = sorted.subarray(0, sorted.findLastIndex(Number.isFinite) + 1);
    const [low, high] = [quantile(present, 0.005), quantile(present, 0.995)];
    limited.push({ position, low, high, values: clamped(values, low, high) });
  }
  const isLate = Float32Array.from(rows, (_, row) => row % 2);
  const matrix = covariances([...limited.map(({ values }) => values), isLate], new Float32Array(rows.length).fill(1));
  const weights = solver(matrix.slice(0, -1), 1e-9)(matrix[limited.length]);
  return limited.map((term, at) => ({ ...term, weight: weights[at] })).filter(({ weight }) => weight !== 0);
}

function readingsAt(rows: readonly { frames: Float32Array; at: number }[], offset: number): Float32Array {
  const values = new Float32Array(rows.length);
  for (let row = 0; row < rows.length; row++) values[row] = rows[row].frames[rows[row].at + offset];
  return values;
}

/** In place. */
function clamped(values: Float32Array, low: number, high: number): Float32Array {
  for (let row = 0; row < values.length; row++) values[row] = Math.min(Math.max(values[row], low), high);
  return values;
}

/** A clock tells the ends of lives from their starts better than any sensor, and runs on through a repair. */
function isClock(values: Float32Array, earlier: Float32Array): boolean {
  const steps = Array.from(earlier, (value, row) => values[row] - value).filter(Number.isFinite);
  const usual = median(steps);
  return steps.filter((step) => Math.abs(step - usual) < usual / 10).length > 0.8 * steps.length;
}

/** The wear at every `step`-th frame. A missing reading keeps its last value; the curve is NaN until all have one. */
function wearCurve({ frames, frameCount }: Life, width: number, terms: readonly Term[], step: number): Float64Array {
  const curve = new Float64Array(Math.ceil(frameCount / step));
  for (const { position, low, high, weight } of terms) {
    const [least, most] = [low - (high - low), high + (high - low)];
    for (let point = 0, reading = Number.NaN; point < curve.length; point++) {
      const value = frames[point * step * width + position];
      if (value >= least && value <= most) reading = value;
      curve[point] += weight * reading;
    }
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
