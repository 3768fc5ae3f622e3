/** How far a signal's error may go: set by the peaks of held-out stretches of time, and never within plain noise. */
import { DEFAULT_HOLD_FRAMES } from "../../../../core/signal.ts";
import { deviation, mean, median } from "../../../../core/statistics.ts";
import { roundedFor, significant } from "../../pool/writing.ts";
import type { History } from "../history/history.ts";
import type { Sensor } from "../history/sensors.ts";
import { masked, meanStepOf, meansOfBlocks, momentsOf, peaksOf, sustained } from "../history/series.ts";
import type { Sides } from "./start-up.ts";

/** Sizes of steps have a longer tail than the errors themselves. */
const STEP_TAIL = 1.25;

export interface Limit {
  readonly value: number;
  /** How far it lies beyond a usual peak: a shift of that size reaches it in half of all stretches. */
  readonly headroom: number;
}

export interface Limits {
  /** For the size of an error that lasts `shiftFrames`. */
  readonly shift: number;
  readonly shiftFrames: number;
  /** The error is cut off at this size, or one excursion would keep the alarm on long after it ended. */
  readonly bound: number;
  /** For the smoothed error, and the smoothed size of its steps. */
  readonly drift: Sides;
  readonly noise: number;
  readonly headroom: Sides;
  /** Of the error itself. */
  readonly deviation: number;
  /** Whether the error is little but noise from frame to frame, so that its mean is soon known. */
  readonly isWhite: boolean;
}

/** Frames of a life until a smoothed value has forgotten that it began from one reading. */
export function primingFrames({ slowFrames }: History): number {
  return 2 * slowFrames;
}

/**
 * A limit on `sign` times the values, at least `least` beyond `centre`. Whatever the sensitivity, it clears all that
 * was vouched for. `widening` multiplies what the peaks ask for. Undefined if there are too few values to tell.
 */
export function limitOf(
  history: History,
  values: Float32Array,
  sign: number,
  centre: number,
  least: number,
  widening = 1,
): Limit | undefined {
  const { settings, goal, vouched } = history;
  const peaks = peaksOf(history.ordinary(values), sign, settings.blocks).sort((first, second) => second - first);
  if (peaks.length < settings.blocks / 2) return undefined;
  // One rare excursion would swell the scatter, and so count many times over. It only has to be cleared.
  const usual = peaks.with(0, peaks[1]);
  const scatter = deviation(usual);
  const extreme = Math.max(mean(usual) + settings.peakMargin * scatter, peaks[0] + scatter);
  const factor =
    (history.isNet ? settings.netMargin : 1) *
    { low: settings.lowSensitivity, normal: 1, high: settings.highSensitivity }[goal.sensitivity ?? "normal"];
  const cleared = factor < 1 || history.hasExceptions ? peaksOf(masked(values, vouched, 1), sign, 1) : [];
  const reach = Math.max(
    factor * Math.max(widening * (extreme - centre), least),
    ...cleared.map((peak) => peak + Math.max(2 * scatter, least / 2) - centre),
  );
  // Rounded outward, by a twentieth at most.
  const grain = 10 ** Math.floor(Math.log10(reach / 20));
  const value = significant(Math.ceil((centre + reach) / grain) * grain, 12);
  return { value, headroom: value - median(peaks) };
}

/** The error as a rule smooths it. NaN where the rule does not look. */
export function smoothed(history: History, errors: Float32Array, bound = Number.POSITIVE_INFINITY): Float32Array {
  const bounded = new Float32Array(errors.length);
  for (let at = 0; at < errors.length; at++) bounded[at] = within(errors[at], bound) || 0;
  const means = history.apply("smooth", bounded, history.slowFrames);
  for (let at = 0; at < means.length; at++) if (Number.isNaN(errors[at])) means[at] = Number.NaN;
  const priming = primingFrames(history);
  for (const { at, length } of history.pieces) means.fill(Number.NaN, at, at + Math.min(priming, length));
  return means;
}

/** How far values that wander may go in time. */
export function roamingOf({ settings }: History, values: Float32Array): number {
  const { low, high } = momentsOf(values);
  return settings.wanderMargin * (high - low);
}

interface Trust {
  /** The deviation of what the equation explains. It may be off by a share of that. */
  readonly explained: number;
  /** How many times the usual share, if its errors show that it does not fit exactly. */
  readonly doubt: number;
  /** Whether the lives differ, so that the next may be unlike all of them. */
  readonly differ: boolean;
  /** Such an error has no known level, so it is only held to a multiple of the range that it covered. */
  readonly wanders: boolean;
}

export function limitsOf(
  history: History,
  errors: Float32Array,
  { resolution, signal, values: readings, moments, hasBlanks }: Sensor,
  { explained, doubt, differ, wanders }: Trust,
): Limits | undefined {
  const { briefFrames, slowFrames, lagFrames, settings } = history;
  const { noiseMargin } = settings;
  // A net should catch a signal that is halfway to where a known failure took it.
  const widest = history.isNet && signal.range ? (signal.range[1] - signal.range[0]) / 2 : Number.POSITIVE_INFINITY;
  const spread = momentsOf(errors).deviation;
  const isExact = isWhite(history, meansOfBlocks(errors, 2 * slowFrames - 1), spread);
  const ofLives = differ ? history.doubtOfLives : 1;
  // However many the lives: a load that keeps changing averages the misfit out, and one that stays shows it whole.
  const misfit = settings.misfit * explained * Math.max(isExact ? 1 : doubt, ofLives);
  const limitOn = (values: Float32Array, sign: number, centre: number, least: number, tail = 1) => {
    // Where units differ by more than an offset, one life's peaks are alike.
    const widening = (isExact ? 1 : ofLives) * Math.max((tail * settings.fewFrames) / history.length, 1);
    const roaming = wanders ? Math.min(roamingOf(history, values), widest) : 0;
    return limitOf(history, values, sign, centre, Math.max(least, roaming), widening);
  };

  // Where a signal and its terms move fast, a sensor that has just died seems wrong for as long as it is held.
  const move = meanStepOf(readings);
  const isQuick = move > 1.5 * meanStepOf(errors);
  const freshFrames = isQuick ? Math.max(briefFrames, DEFAULT_HOLD_FRAMES + 1) : briefFrames;
  // One stray reading that is held over blanks is no shift.
  const shiftFrames = hasBlanks ? Math.max(freshFrames, DEFAULT_HOLD_FRAMES + 2) : freshFrames;
  const leastShift = Math.max((noiseMargin * spread) / Math.sqrt(freshFrames + 1), 1.5 * resolution) + misfit;
  const [under, over] = [-1, 1].map((sign) => limitOn(sustained(errors, sign, shiftFrames), 1, 0, leastShift));
  if (!under || !over) return undefined;
  const shift = Math.max(under.value, over.value);
  const bound = roundedFor(shift, 1.5 * shift, 2);

  const steps = stepsOf(errors, bound, lagFrames);
  const step = momentsOf(steps);
  // Both are the deviation of normal noise. The first also covers the long tail that held readings give.
  const jitter = isQuick ? Math.hypot(step.mean, step.deviation) / Math.SQRT2 : (step.mean * Math.sqrt(Math.PI)) / 2;
  const least = Math.max((noiseMargin * jitter) / Math.sqrt(2 * slowFrames - 1), resolution / (history.isNet ? 1 : 2));
  const drifts = smoothed(history, errors, bound);
  const bias = momentsOf(history.ordinary(drifts)).mean;
  const [low, high] = [-1, 1].map((sign) => limitOn(drifts, sign, Math.max(sign * bias, 0), least + misfit));
  // A gain that is off also shows in each step that the signal takes.
  const leastNoise = STEP_TAIL * least + (misfit * move) / moments.deviation;
  const noise = limitOn(smoothed(history, steps), 1, step.mean, leastNoise, STEP_TAIL);
  if (!low || !high || !noise) return undefined;
  return {
    shift,
    shiftFrames,
    bound,
    drift: { low: -low.value, high: high.value },
    noise: noise.value,
    headroom: { low: low.headroom, high: high.headroom },
    deviation: spread,
    isWhite: isWhite(history, drifts, jitter),
  };
}

/** Whether the smoothed errors scatter little more than plain noise of that deviation would make them. */
function isWhite({ slowFrames }: History, drifts: Float32Array, noise: number): boolean {
  return momentsOf(drifts).deviation < (1.5 * noise) / Math.sqrt(2 * slowFrames - 1);
}

function stepsOf(errors: Float32Array, bound: number, frames: number): Float32Array {
  const steps = new Float32Array(errors.length).fill(Number.NaN, 0, frames);
  for (let at = frames; at < errors.length; at++) {
    steps[at] = Math.abs(within(errors[at], bound) - within(errors[at - frames], bound));
  }
  return steps;
}

function within(error: number, bound: number): number {
  return Math.min(Math.max(error, -bound), bound);
}
