/** How far a signal's error may go: set by the peaks of held-out stretches of time, and never within plain noise. */
import { deviation, mean, median } from "../../../core/statistics.ts";
import { SENSITIVITIES } from "../goal/goal.ts";
import { roundedFor, significant } from "../pool/writing.ts";
import type { History } from "./history.ts";
import type { Sensor } from "./sensors.ts";
import { masked, momentsOf, peaksOf, sustained } from "./series.ts";
import type { Sides } from "./start-up.ts";

/** The mean size of the step between two values of normal noise, in its deviations. */
const MEAN_STEP = 2 / Math.sqrt(Math.PI);

export interface Limit {
  readonly value: number;
  /** How far it lies beyond a usual peak: a shift of that size reaches it in half of all stretches. */
  readonly headroom: number;
}

export interface Limits {
  /** The error is cut off at this size, or one excursion would keep the alarm on long after it ended. */
  readonly bound: number;
  /** For an error that lasts a few frames, and for its smoothed value. */
  readonly shift: Sides;
  readonly drift: Sides;
  /** For the smoothed size of its steps. */
  readonly noise: number;
  readonly headroom: Sides;
  readonly deviation: number;
}

/** Frames of a life until a smoothed value has forgotten that it began from one reading. */
export function primingFrames({ slowFrames }: History): number {
  return 2 * slowFrames;
}

/**
 * A limit on `sign` times the values, at least `least` from `centre`. Whatever the sensitivity, it is beyond all that
 * was vouched for. Undefined if there are too few values to tell.
 */
export function limitOf(
  history: History,
  values: Float32Array,
  sign: number,
  centre: number,
  least: number,
): Limit | undefined {
  const { settings, goal, vouched } = history;
  const peaks = peaksOf(values, sign, settings.blocks);
  if (peaks.length < settings.blocks / 2) return undefined;
  const scatter = deviation(peaks);
  const greatest = Math.max(...peaks);
  // One rare excursion swells the scatter, and would be counted many times over.
  const gumbel = Math.min(
    mean(peaks) + settings.peakMargin * scatter,
    greatest + settings.cap * (greatest - median(peaks)),
  );
  const extreme = Math.max(gumbel, greatest + Math.min(scatter, settings.cap * (greatest - median(peaks))));
  const factor = settings.sensitivityStep ** (1 - SENSITIVITIES.indexOf(goal.sensitivity ?? "normal"));
  let reach = factor * Math.max(extreme - centre, least);
  if (factor < 1)
    reach = Math.max(reach, ...peaksOf(masked(values, vouched, 1), sign, 1).map((peak) => peak + scatter - centre));
  // Rounded outward, by a twentieth at most.
  const grain = 10 ** Math.floor(Math.log10(reach / 20));
  const value = significant(Math.ceil((centre + reach) / grain) * grain, 12);
  return { value, headroom: value - median(peaks) };
}

/** The error as a rule smooths it. NaN where the rule does not yet look. */
export function smoothed(history: History, errors: Float32Array, bound: number): Float32Array {
  const bounded = new Float32Array(errors.length);
  for (let at = 0; at < errors.length; at++) bounded[at] = Math.min(Math.max(errors[at], -bound), bound) || 0;
  const means = history.apply("smooth", bounded, history.slowFrames);
  for (let at = 0; at < means.length; at++) means[at] += 0 * errors[at];
  for (const { at, length } of history.pieces)
    means.fill(Number.NaN, at, at + Math.min(primingFrames(history), length));
  return means;
}

/** An error that `wanders` has no known level, so it is only held to a multiple of the range that it covered. */
export function limitsOf(
  history: History,
  errors: Float32Array,
  { resolution, signal }: Sensor,
  wanders: boolean,
): Limits | undefined {
  const { briefFrames, slowFrames, settings } = history;
  const { noiseMargin, wanderMargin } = settings;
  const roaming = (values: Float32Array) => {
    const { low, high } = wanders ? momentsOf(values) : { low: 0, high: 0 };
    // A net need be no wider than all that the signal did up to a failure.
    const [least, most] = (history.isNet && signal.range) || [0, Number.POSITIVE_INFINITY];
    return Math.min(wanderMargin * (high - low), most - least);
  };
  const spread = momentsOf(errors).deviation;
  const leastShift = Math.max((noiseMargin * spread) / Math.sqrt(briefFrames + 1), 1.5 * resolution, roaming(errors));
  const [under, over] = [-1, 1].map((sign) => limitOf(history, sustained(errors, sign, briefFrames), 1, 0, leastShift));
  if (!under || !over) return undefined;
  const widest = 1.5 * Math.max(under.value, over.value);
  const bound = roundedFor(widest, widest, 2);

  const steps = stepsOf(errors, bound, settings.lag ? history.lagFrames : 1);
  const step = momentsOf(steps).mean;
  const chance = (noiseMargin * step) / MEAN_STEP / Math.sqrt(2 * slowFrames - 1);
  const drifts = smoothed(history, errors, bound);
  const leastDrift = Math.max(chance, resolution / 2, roaming(drifts));
  const semi = (sign: number) => {
    const m = momentsOf(drifts).mean;
    return settings.semi * Math.sqrt(momentsOf(drifts.map((d) => (sign * (d - m) > 0 ? (d - m) ** 2 : NaN))).mean) || 0;
  };
  const [low, high] = [-1, 1].map((sign) => limitOf(history, drifts, sign, 0, Math.max(leastDrift, semi(sign))));
  const noises = smoothed(history, steps, Number.POSITIVE_INFINITY);
  // Sizes of steps have a longer tail than the errors themselves.
  const noise = limitOf(history, noises, 1, step, Math.max(1.25 * chance, resolution / 2, roaming(noises)));
  if (!low || !high || !noise) return undefined;
  return {
    bound,
    shift: { low: -under.value, high: over.value },
    drift: { low: -low.value, high: high.value },
    noise: noise.value,
    headroom: { low: Math.min(under.headroom, low.headroom), high: Math.min(over.headroom, high.headroom) },
    deviation: spread,
  };
}

function stepsOf(errors: Float32Array, bound: number, frames: number): Float32Array {
  const steps = new Float32Array(errors.length).fill(Number.NaN);
  const bounded = (error: number) => Math.min(Math.max(error, -bound), bound);
  for (let at = frames; at < errors.length; at++)
    steps[at] = Math.abs(bounded(errors[at]) - bounded(errors[at - frames]));
  return steps;
}
