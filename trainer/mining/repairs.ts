/**
 * Finds lives that seem to have been repaired with no record. Wear is read along the direction that best tells the
 * ends of failed lives from their starts (Fisher's discriminant, which also cancels what operating regimes do to the
 * signals). A repair is a sudden and lasting fall in it, far beyond the falls that this fleet usually shows.
 */
import type { Fleet, Life } from "../data/fleet.ts";
import { median, quantile } from "../evaluation/statistics.ts";
import { covariances, dot, solver } from "../fleet/least-squares.ts";

const LEAST_FAILURES = 5;
const SAMPLED_ROWS = 2000;
const MAX_SIGNALS = 100;
/** Wear is followed in steps of this share of a usual life, and compared over this many steps on each side. */
const STEP_SHARE = 1 / 200;
const NEAR_STEPS = 8;
const FAR_STEPS = 24;
/** A repair undoes at least this share of the wear of a whole life, and is this many times a usual change. */
const LEAST_FALL = 0.25;
const UNUSUAL = 7;
/** Falls in more than this share of lives are how these machines run. */
const MOST_REPAIRED = 0.4;

export interface Repair {
  readonly life: Life;
  /** The first frame after it, from 0. */
  readonly frame: number;
}

/** A signal's part in the wear. Readings are held between `low` and `high`, so that a wild one does little. */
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
  const step = Math.ceil(STEP_SHARE * median(failed.map(({ frameCount }) => frameCount)));
  const curves = new Map(fleet.lives.map((life) => [life, wearCurve(life, fleet.signals.length, terms, step)]));
  const failing = failed.flatMap((life) => curves.get(life) ?? []).filter((curve) => curve.length >= 2 * NEAR_STEPS);
  const rises = failing.map((curve) => median(curve.subarray(-NEAR_STEPS)) - median(curve.subarray(0, NEAR_STEPS)));
  const usualChange = median(failing.flatMap(changesOf));
  // Unless nearly every failure follows plain wear, there is nothing that a repair would undo.
  if (!(quantile(Float64Array.from(rises).sort(), 0.2) > UNUSUAL * usualChange)) return [];
  const leastFall = Math.max(LEAST_FALL * median(rises), UNUSUAL * usualChange);
  const repairs = [...curves].flatMap(([life, curve]) =>
    fallsIn(curve, leastFall).map((at) => ({ life, frame: at * step })),
  );
  return new Set(repairs.map(({ life }) => life)).size > MOST_REPAIRED * fleet.lives.length ? [] : repairs;
}

function wearTerms({ signals }: Fleet, failed: readonly Life[]): Term[] {
  // Rows come by turns from the first fifth and the last tenth of a life.
  const rows = Array.from({ length: SAMPLED_ROWS }, (_, row) => {
    const { frames, frameCount } = failed[Math.floor((row / SAMPLED_ROWS) * failed.length)];
    const spread = (row * Math.SQRT2) % 1;
    return { frames, at: Math.floor(frameCount * (row % 2 ? 0.9 + spread / 10 : spread / 5)) * signals.length };
  });
  const numeric = [...signals.keys()].filter((position) => !signals[position].categories).slice(0, MAX_SIGNALS);
  const limited = numeric.map((position) => {
    const values = new Float32Array(rows.map(({ frames, at }) => frames[at + position]));
    const sorted = values.filter(Number.isFinite).sort();
    const [low, high] = [quantile(sorted, 0.005), quantile(sorted, 0.995)];
    return { position, low, high, values: values.map((value) => Math.min(Math.max(value, low), high)) };
  });
  const isLate = rows.map((_, row) => row % 2);
  const matrix = covariances([...limited.map(({ values }) => values), isLate], new Uint8Array(rows.length).fill(1));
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

/** The fall from the `steps` before a point to those after it. */
function fallAt(curve: Float64Array, at: number, steps: number): number {
  return median(curve.subarray(Math.max(0, at - steps), at)) - median(curve.subarray(at, at + steps));
}

function changesOf(curve: Float64Array): number[] {
  const places = [0.2, 0.35, 0.5, 0.65].map((share) => Math.ceil(share * curve.length));
  return places.map((at) => Math.abs(fallAt(curve, at, NEAR_STEPS))).filter(Number.isFinite);
}

/** Means are quick and find the exact frame; medians then make sure that it is no outlier, and no passing hump. */
function fallsIn(curve: Float64Array, leastFall: number): number[] {
  const suspects: { at: number; fall: number }[] = [];
  for (let at = FAR_STEPS; at + FAR_STEPS <= curve.length; at++) {
    let fall = 0;
    for (let step = 0; step < NEAR_STEPS; step++) fall += (curve[at - 1 - step] - curve[at + step]) / NEAR_STEPS;
    if (fall > leastFall) suspects.push({ at, fall });
  }
  const falls: number[] = [];
  for (const { at } of suspects.sort((a, b) => b.fall - a.fall)) {
    if (falls.some((other) => Math.abs(other - at) < FAR_STEPS)) continue;
    if (fallAt(curve, at, NEAR_STEPS) > leastFall && fallAt(curve, at, FAR_STEPS) > leastFall / 2) falls.push(at);
  }
  return falls.sort((a, b) => a - b);
}
