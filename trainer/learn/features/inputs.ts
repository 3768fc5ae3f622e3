/** The channels that an index may add up. Each is in deviations from the usual, whatever the operating regime. */
import type { Signal } from "../../../core/signal.ts";
import { quantile, sum } from "../../../core/statistics.ts";
import type { Channel, Formula, Quantity } from "../../logic/syntax/syntax.ts";
import { claimName } from "../pool/names.ts";
import { call, flagOf, quantity, roundedFor, significant, weightedSum } from "../pool/writing.ts";
import type { Lessons } from "../sample/lessons.ts";
import { logarithmOf } from "./ratios.ts";
import { findRegimes } from "./regimes.ts";
import { type Spread, sortedPresent, spreadOf, spreadsBy } from "./spread.ts";

/** A jump of this many times what nine in ten stay under is a spike: five deviations of normal noise. */
const SPIKE = 3;
/** A reading is taken as missing when it is this many times the whole trained range outside that range. */
const ABSURD = 3;
const MOST_CATEGORIES = 16;
/** A state lasts at least this many frames on average, and so does its absence. */
const LASTING = 20;

export interface Input extends Channel {
  readonly kind: "level" | "category" | "derived";
  /** The level that it is derived from. */
  readonly source?: string;
  /** What a category's input tests. */
  readonly test?: Formula;
}

export interface Conditioning {
  readonly inputs: readonly Input[];
  /** The inputs and what they rest on. */
  readonly channels: readonly Channel[];
}

/** The regime at each row, and at the frames on either side of it. */
interface Setting {
  readonly regime: Quantity;
  readonly count: number;
  /** Whether each row is out of reach of a failure. */
  readonly healthy: readonly boolean[];
  readonly groups: readonly [before: Int32Array, at: Int32Array, after: Int32Array];
}

export function conditionSignals(lessons: Lessons, taken: Set<string>): Conditioning {
  const regimes = findRegimes(lessons);
  const shared = regimes ? [{ name: claimName("regime", taken), value: regimes.value }] : [];
  const groupsAt = (offset: number) =>
    regimes
      ? Int32Array.from(lessons.trace(shared, [shared[0].name], offset)[0], (group) => (group >= 0 ? group : -1))
      : new Int32Array(lessons.rows.length);
  const setting: Setting = {
    regime: quantity(regimes ? shared[0].name : 0),
    count: regimes?.count ?? 1,
    healthy: lessons.rows.map(({ left }) => left > lessons.reach),
    groups: [groupsAt(-1), groupsAt(0), groupsAt(1)],
  };
  const inputs = lessons.fleet.signals.flatMap((signal, position) => {
    const readings = [-1, 0, 1].map((offset) => lessons.readings(position, offset));
    if (signal.categories) return categoryInputs(signal, readings, taken);
    const spreads = spreadsBy(setting.groups[1], setting.count, readings[1]);
    const value = logarithmOf(signal.name, readings, setting.groups, spreads);
    if (!value) return numberInputs(signal.name, readings, spreads, setting, taken);
    const name = claimName(`${signal.name}_log`, taken);
    const logs = readings.map((values) => values.map(Math.log2));
    shared.push({ name, value });
    return numberInputs(name, logs, spreadsBy(setting.groups[1], setting.count, logs[1]), setting, taken);
  });
  return { inputs, channels: [...shared, ...inputs] };
}

/** The level without wild readings, how far it strays either way, and how it jitters. Nothing for a flat signal. */
function numberInputs(
  signal: string,
  readings: Float32Array[],
  spreads: readonly Spread[],
  setting: Setting,
  taken: Set<string>,
): Input[] {
  const usual = usualByRegime(spreads);
  if (!usual) return [];
  const [before, at, after] = readings.map((values, side) => {
    const groups = setting.groups[side];
    return values.map((value, row) => (value - usual.means[groups[row]]) / usual.deviations[groups[row]]);
  });
  const jumps = at.map((value, row) => Math.abs(value - before[row]));
  const commonJump = quantile(sortedPresent(jumps), 0.9);
  const lasting = spreadOf(at.map((value, row) => medianOf(before[row], value, after[row])));
  // What rests at one value most of the time has no noise to judge a jump by: only its range can be doubted.
  const { low, high } = commonJump > 0 ? lasting : spreadOf(at);
  const step = significant(commonJump > 0 ? SPIKE * commonJump : 2 * (high - low), 2);
  const width = high - low + step;
  if (!(width > 0)) return [];
  const limit = (value: number) => roundedFor(width, value, 2);
  const normalised = call("normalise", signal, setting.regime, usual.means, usual.deviations);
  const credible = call("within", normalised, limit(low - ABSURD * width), limit(high + ABSURD * width));
  const margin = step / 2 + width / 10;
  const value = call("despike", credible, step, limit(low - margin), limit(high + margin));
  const level: Input = { kind: "level", name: claimName(`${signal}_z`, taken), value };
  if (!(commonJump > 0)) return [level];
  const healthy = at.filter((value, row) => setting.healthy[row] && value >= low && value <= high);
  const healthyLevel = roundedFor(1, sum(healthy) / healthy.length || 0, 2);
  const derived = (suffix: string, of: Quantity, mean: number, deviation: number): Input => ({
    kind: "derived",
    source: level.name,
    name: claimName(`${signal}_${suffix}`, taken),
    value: standardised(call("abs", of), { mean, deviation }),
  });
  // The means and deviations are those of normal noise.
  return [
    level,
    derived("stray", weightedSum(-healthyLevel, [[1, level.name]]), 0.8, 0.6),
    derived("jitter", call("increase", level.name, 1), 0.485 * commonJump, 0.367 * commonJump),
  ];
}

/** A regime in which the signal was flat, or hardly seen, borrows from the others. */
function usualByRegime(spreads: readonly Spread[]): { means: number[]; deviations: number[] } | undefined {
  const moving = spreads.filter(({ deviation }) => deviation > 0);
  if (moving.length === 0) return undefined;
  const typical = moving.toSorted((first, second) => first.deviation - second.deviation)[moving.length >> 1];
  const deviations = spreads.map(({ deviation }) =>
    significant(deviation > typical.deviation / 20 ? deviation : typical.deviation),
  );
  const means = spreads.map(({ mean }, at) => roundedFor(deviations[at], Number.isNaN(mean) ? typical.mean : mean));
  return { means, deviations };
}

/** Whether the signal is in each of its commoner states. A category that comes and goes is an event, not a state. */
function categoryInputs(
  { name, categories = [] }: Signal,
  [before, codes]: Float32Array[],
  taken: Set<string>,
): Input[] {
  const [counts, changes] = [new Int32Array(categories.length), new Int32Array(categories.length)];
  for (const [row, code] of codes.entries()) {
    counts[code]++;
    if (Math.abs(code - before[row]) > 0) changes[code]++;
  }
  const common = categories
    .map((value, code) => ({ value, share: counts[code] / codes.length, entries: changes[code] / codes.length }))
    .filter(({ share, entries }) => entries * LASTING < Math.min(share, 1 - share))
    .sort((first, second) => second.share - first.share);
  // Of two categories, either says all.
  return common.slice(common.length === 2 ? 1 : 0, MOST_CATEGORIES).map(({ value, share }) => {
    const test: Formula = { kind: "category", name, comparison: "==", value };
    return {
      kind: "category",
      test,
      name: claimName(`${name}_${value || "none"}`, taken),
      value: standardised(flagOf(test), { mean: share, deviation: Math.sqrt(share * (1 - share)) }),
    };
  });
}

function standardised(value: Quantity, { mean, deviation }: Pick<Spread, "mean" | "deviation">): Quantity {
  return call("normalise", value, 0, [significant(mean)], [significant(deviation)]);
}

/** The middle value stands alone where a neighbour is missing. */
function medianOf(before: number, at: number, after: number): number {
  const median = Math.max(Math.min(before, at), Math.min(Math.max(before, at), after));
  return Number.isNaN(median) ? at : median;
}
