/** The channels that an index may add up. Each is in deviations from a healthy machine's, whatever the regime. */
import { sortedPresent } from "../../../core/columns.ts";
import type { Signal } from "../../../core/signal.ts";
import { quantile } from "../../../core/statistics.ts";
import type { Channel, Formula, Quantity } from "../../logic/syntax/syntax.ts";
import { claimName } from "../pool/names.ts";
import { call, flagOf, quantity, roundedFor, significant } from "../pool/writing.ts";
import type { Sample } from "../sample/sample.ts";
import { settingsOf } from "../settings/settings.ts";
import { credible } from "./cleaning.ts";
import { jumpsOnLogScale } from "./logarithm.ts";
import { findRegimes } from "./regimes.ts";
import { type Spread, spreadOf, spreadOfSorted, spreadsBy } from "./spread.ts";

/** Of the size of a standard normal deviate. */
const HALF_NORMAL = { mean: Math.sqrt(2 / Math.PI), deviation: Math.sqrt(1 - 2 / Math.PI) };

export interface Feature extends Channel {
  readonly signal: string;
  /** Bounds that a machine like those in training keeps, where its definition does not set them. */
  readonly least?: number;
  readonly greatest?: number;
  /** The level that it is derived from. */
  readonly source?: string;
  /** What a category's feature tests. */
  readonly test?: Formula;
}

export interface Features {
  /** The whole lives that they were found in. */
  readonly sample: Sample;
  readonly features: readonly Feature[];
  /** The signals that tell an age, such as an hour meter. They give no feature: their rise is only a stopwatch. */
  readonly clocks: readonly Signal[];
  /** The features and what they rest on. */
  readonly channels: readonly Channel[];
}

/** What the features of all signals share. */
interface Context {
  readonly sample: Sample;
  readonly taken: Set<string>;
  readonly regime?: string;
  readonly regimeCount: number;
  /** The regime at each row, and at the frames on either side of it; -1 where it is not known. */
  readonly regimes: readonly Int32Array[];
  /** The regime at the rows that are most surely healthy, and -1 at the others. */
  readonly healthy: Int32Array;
}

/** Offsets from a row: the frame before it, its own, and the one after. */
const SIDES = [-1, 0, 1];

/** `sample` has no variants. The channels' names are added to `taken`. */
export function featuresOf(sample: Sample, taken: Set<string>): Features {
  const found = findRegimes(sample);
  const shared = found ? [{ name: claimName("regime", taken), value: found.value }] : [];
  const regime = shared.at(0)?.name;
  const regimes = SIDES.map((offset) =>
    regime
      ? Int32Array.from(sample.trace(shared, [regime], offset)[0], (group) => (group >= 0 ? group : -1))
      : new Int32Array(sample.rows.length),
  );
  const healthy = Int32Array.from(sample.rows, ({ run, frame, left }, row) =>
    left === Number.POSITIVE_INFINITY || 2 * frame < run.life.frameCount ? regimes[1][row] : -1,
  );
  const context = { sample, taken, regime, regimeCount: found?.count ?? 1, regimes, healthy };
  const clocks: Signal[] = [];
  const features = sample.fleet.signals.flatMap((signal, position) => {
    const readings = SIDES.map((offset) => sample.readings(position, offset));
    if (signal.categories) return stateFeatures(signal, readings, context);
    if (signal.ageOf === undefined && !ticksSteadily(readings, sample))
      return numberFeatures(signal, readings, context);
    clocks.push(signal);
    return [];
  });
  return { sample, features, clocks, channels: [...shared, ...features] };
}

/** It rises at most frames and hardly ever falls, and its steps are alike, where those of wear would grow. */
function ticksSteadily([before, at]: Float32Array[], { goal }: Sample): boolean {
  const { counterRises, plausibleShare } = settingsOf(goal, "features");
  let rises = 0;
  for (let row = 0; row < at.length; row++) if (at[row] > before[row]) rises++;
  if (rises < counterRises * at.length) return false;
  const steps = sortedPresent(at.map((value, row) => value - before[row]));
  return quantile(steps, 1 - plausibleShare) >= 0 && quantile(steps, plausibleShare) < 2 * quantile(steps, 1 / 2);
}

/** The level without wild readings, how far it strays either way, and how it jitters. Nothing for a flat signal. */
function numberFeatures({ name: signal }: Signal, plain: Float32Array[], context: Context): Feature[] {
  const { sample, taken, regime, regimeCount, regimes } = context;
  const { logJumps, plausibleShare, spike } = settingsOf(sample.goal, "features");
  const plainSpreads = spreadsBy(regimes[1], regimeCount, plain[1]);
  const isLog = jumpsOnLogScale(plain, regimes, plainSpreads) < logJumps;
  const readings = isLog ? plain.map((values) => values.map(Math.log)) : plain;
  const usual = usualOf(readings[1], isLog ? spreadsBy(regimes[1], regimeCount, readings[1]) : plainSpreads, context);
  if (!usual) return [];
  const { means, deviations } = usual;
  const [before, at, after] = readings.map((values, side) => standardScores(values, regimes[side], means, deviations));
  const jumps = sortedPresent(at.map((value, row) => Math.abs(value - before[row])));
  const commonJump = quantile(jumps, plausibleShare);
  // What rests at one value most of the time has no noise to judge a jump by: only its range can be doubted.
  const { low, high } = spreadOf(
    commonJump > 0 ? at.map((value, row) => medianOf(before[row], value, after[row])) : at,
  );
  const step = significant(spike * (commonJump || high - low), 2);
  if (!(step > 0)) return [];
  const [floor, ceiling] = [low - step / 2, high + step / 2].map((limit) => roundedFor(high - low + step, limit, 2));
  const score = call("normalise", isLog ? call("log", signal) : signal, regime ?? 0, means, deviations);
  // The fewer the lives, the further the next may lie outside them.
  const slack = (high - low) / Math.sqrt(sample.lives);
  const level: Feature = {
    signal,
    name: claimName(`${signal}_z`, taken),
    least: roundedFor(high - low + step, low - slack, 2),
    greatest: roundedFor(high - low + step, high + slack, 2),
    value: call("despike", credible(score, [floor, ceiling], sample.goal), step, floor, ceiling),
  };
  if (!(commonJump > 0)) return [level];
  const sizeOf = (suffix: string, of: Quantity, scale: number, most: number): Feature => ({
    signal,
    greatest: significant(most / scale / HALF_NORMAL.deviation, 2),
    source: level.name,
    name: claimName(`${signal}_${suffix}`, taken),
    value: standardised(call("abs", of), scale * HALF_NORMAL.mean, scale * HALF_NORMAL.deviation),
  });
  const jumpDeviation = spreadOfSorted(jumps).mean / HALF_NORMAL.mean;
  return [
    level,
    sizeOf("stray", quantity(level.name), 1, Math.max(-low, high)),
    sizeOf("jitter", call("increase", level.name, 1), jumpDeviation, step),
  ];
}

/** By regime: the healthy mean, and the deviation over whole lives. One that was flat or hardly seen borrows. */
function usualOf(readings: Float32Array, spreads: readonly Spread[], { healthy, sample }: Context) {
  const moving = spreads.filter(({ deviation }) => deviation > 0);
  if (moving.length === 0) return undefined;
  const typical = moving.toSorted((first, second) => first.deviation - second.deviation)[moving.length >> 1];
  const [totals, counts] = [0, 1].map(() => new Float64Array(spreads.length));
  for (let row = 0; row < readings.length; row++) {
    const regime = healthy[row];
    if (!(regime >= 0 && readings[row] >= spreads[regime].low && readings[row] <= spreads[regime].high)) continue;
    totals[regime] += readings[row];
    counts[regime]++;
  }
  // So few lives may fall unevenly among the regimes, and that must not weigh the same wear differently in each.
  const isOwn = (deviation: number) => deviation > 0 && Math.log(deviation / typical.deviation) ** 2 * sample.lives > 1;
  const deviations = spreads.map(({ deviation }) => significant(isOwn(deviation) ? deviation : typical.deviation));
  const means = spreads.map(({ mean }, regime) => {
    const known = [totals[regime] / counts[regime], mean].find(Number.isFinite);
    return roundedFor(deviations[regime], known ?? typical.mean);
  });
  return { means, deviations };
}

function standardScores(values: Float32Array, regimes: Int32Array, means: number[], deviations: number[]) {
  const scores = new Float32Array(values.length).fill(Number.NaN);
  for (let row = 0; row < values.length; row++) {
    if (regimes[row] >= 0) scores[row] = (values[row] - means[regimes[row]]) / deviations[regimes[row]];
  }
  return scores;
}

/** Whether the signal is in each of its states. A category that comes and goes is an event, and left to patterns. */
function stateFeatures(
  { name, categories = [] }: Signal,
  [before, codes]: Float32Array[],
  context: Context,
): Feature[] {
  const { stateFrames } = settingsOf(context.sample.goal, "features");
  const [counts, changes] = [new Int32Array(categories.length), new Int32Array(categories.length)];
  for (let row = 0; row < codes.length; row++) {
    if (codes[row] >= 0) counts[codes[row]]++;
    if (Math.abs(codes[row] - before[row]) > 0) changes[codes[row]]++;
  }
  const states = categories
    .map((value, code) => ({ value, share: counts[code] / codes.length, entries: changes[code] / codes.length }))
    .filter(({ share, entries }) => entries * stateFrames < Math.min(share, 1 - share))
    .sort((first, second) => second.share - first.share);
  // Of two states, the rarer says all.
  return states.slice(states.length === 2 ? 1 : 0, stateFrames).map(({ value, share }) => {
    const test: Formula = { kind: "category", name, comparison: "==", value };
    return {
      signal: name,
      test,
      name: claimName(`${name}_${value || "none"}`, context.taken),
      value: standardised(flagOf(test), share, Math.sqrt(share * (1 - share))),
    };
  });
}

function standardised(value: Quantity, mean: number, deviation: number): Quantity {
  return call("normalise", value, 0, [significant(mean)], [significant(deviation)]);
}

/** The middle value stands alone where a neighbour is missing. */
function medianOf(before: number, at: number, after: number): number {
  const median = Math.max(Math.min(before, at), Math.min(Math.max(before, at), after));
  return Number.isNaN(median) ? at : median;
}
