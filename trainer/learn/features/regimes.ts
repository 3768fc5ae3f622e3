/**
 * Operating regimes, found from the data. A regime is a grouping of frames that explains how other signals move within
 * the healthy part of a life, and that is as common near a failure as far from one: otherwise it would be wear itself.
 */
import { centring, dot, normalised, principalComponent } from "../../../core/least-squares.ts";
import { sum } from "../../../core/statistics.ts";
import type { Quantity } from "../../logic/syntax/syntax.ts";
import type { Goal } from "../goal/goal.ts";
import { call, quantity, roundedFor, significant } from "../pool/writing.ts";
import type { Sample } from "../sample/sample.ts";
import { settingsOf } from "../settings/settings.ts";
import { credible } from "./cleaning.ts";
import { type Clustering, kMeans, meansBy } from "./k-means.ts";
import { isMeasured } from "./signals.ts";
import { type Spread, spreadOf } from "./spread.ts";

/** In a signal's deviations. A set point has none within a regime, and would outweigh all other signals. */
const LEAST_NOISE = 1e-3;

export interface Regimes {
  readonly count: number;
  /** The position of a frame's regime. */
  readonly value: Quantity;
}

/** A signal at the rows. Numbers are in deviations from their mean; categories are codes. */
interface Column extends Spread {
  readonly name: string;
  readonly values: Float32Array;
  readonly categories: number;
}

interface Grouping extends Clustering {
  readonly by: readonly Column[];
}

export function findRegimes(sample: Sample): Regimes | undefined {
  const { mostRegimes, regimeTellers } = settingsOf(sample.goal, "features");
  const columns = columnsOf(sample);
  const numbers = columns.filter(({ categories, deviation }) => categories === 0 && deviation > 0);
  const search = new Search(sample, numbers);
  const modes = columns
    .filter(({ categories }) => categories > 1 && categories <= mostRegimes)
    .map((column) => ({
      count: column.categories,
      groups: Int32Array.from(column.values, (code) => (code >= 0 ? code : -1)),
      by: [column],
    }));
  let best = search.bestOf(modes, []);
  // Each turn clusters on one more signal: the one that drives what the best grouping so far leaves unexplained.
  for (const drivers: Column[] = []; drivers.length < regimeTellers; ) {
    const driver = search.driverBeside(best, drivers);
    if (!driver) break;
    drivers.push(driver);
    const by = [...(best?.by.filter(({ categories }) => categories === 0) ?? []), driver];
    const clustered = kMeans(
      by.map(({ values }) => values),
      mostRegimes,
    ).map((found) => ({ ...found, by }));
    best = search.bestOf([...(best ? [best] : []), ...clustered], by);
  }
  if (!best) return undefined;
  const [{ categories, name }] = best.by;
  return {
    count: best.count,
    value: categories > 0 ? quantity(name) : nearestCentre(best, search.numbers, sample.goal),
  };
}

function columnsOf(sample: Sample): Column[] {
  return sample.fleet.signals.flatMap((signal, position): Column[] => {
    if (!isMeasured(signal)) return [];
    const { name, categories } = signal;
    const values = sample.readings(position);
    const spread = spreadOf(values);
    if (!categories) standardise(values, spread);
    return [{ name, values, categories: categories?.length ?? 0, ...spread }];
  });
}

function standardise(values: Float32Array, { low, high, mean, deviation }: Spread): void {
  for (let row = 0; row < values.length; row++) {
    values[row] = values[row] >= low && values[row] <= high ? (values[row] - mean) / deviation : Number.NaN;
  }
}

class Search {
  /** Healthy rows that follow one of the same run. The change between the two is free of what sets units apart. */
  private readonly pairs: Int32Array;
  /** What each row adds to its group's share of the frames near a failure, less its share of the others. */
  private readonly excesses: Float64Array;
  /** Room for one column's, by row and by pair. */
  private readonly offsets: Float32Array;
  private readonly changes: Float32Array;
  readonly numbers: readonly Column[];

  constructor(
    private readonly sample: Sample,
    numbers: readonly Column[],
  ) {
    const { rows, goal } = sample;
    const isNear = rows.map(({ left }) => left <= goal.lead);
    const near = isNear.filter(Boolean).length;
    this.excesses = new Float64Array(isNear.map((is) => (is ? 1 / near : -1 / (rows.length - near))));
    this.pairs = new Int32Array(
      [...rows.keys()].filter((at) => at > 0 && rows[at].run === rows[at - 1].run && !isNear[at]),
    );
    this.offsets = new Float32Array(rows.length);
    this.changes = new Float32Array(this.pairs.length);
    const most = settingsOf(goal, "features").regimeSignals;
    this.numbers =
      numbers.length > most
        ? this.ranked(numbers)
            .slice(0, most)
            .map(({ column }) => column)
        : numbers;
  }

  /** The one that best explains the signals other than `by`. It must at least halve the deviation of one. */
  bestOf(groupings: readonly Grouping[], by: readonly Column[]): Grouping | undefined {
    const { regimeCost, regimeShift } = settingsOf(this.sample.goal, "features");
    if (groupings.length === 0) return undefined;
    const others = this.numbers.filter((column) => !by.includes(column));
    const variances = others.map((column) => squaresOf(this.changesOf(column)));
    const gainOf = (grouping: Grouping) =>
      sum(
        others.map(
          (column, at) =>
            -Math.log(squaresOf(this.changesOf(column, grouping)) / variances[at] + LEAST_NOISE ** 2) || 0,
        ),
      );
    return groupings
      .filter((grouping) => this.shiftOf(grouping) <= regimeShift)
      .map((grouping) => ({ grouping, gain: gainOf(grouping) * (1 - regimeCost * grouping.count) }))
      .filter(({ gain }) => gain > 2 * Math.LN2)
      .sort((first, second) => second.gain - first.gain)
      .at(0)?.grouping;
  }

  /** The signal that weighs most in the changes that the grouping leaves, if it explains half of another's. */
  driverBeside(grouping: Grouping | undefined, tried: readonly Column[]): Column | undefined {
    const [first, ...others] = this.ranked(
      this.numbers.filter((column) => !tried.includes(column)),
      grouping,
    );
    return others.some(({ changes }) => dot(first.changes, changes) ** 2 > 1 / 2) ? first.column : undefined;
  }

  /** By their weight in the changes that are most shared. Those are centred, and of length 1. */
  private ranked(columns: readonly Column[], grouping?: Grouping): { column: Column; changes: Float64Array }[] {
    const centred = centring(new Float32Array(this.pairs.length).fill(1));
    const changes = columns.map((column) => normalised(centred(this.changesOf(column, grouping))));
    const loadings = principalComponent(changes).map(Math.abs);
    return [...columns.keys()]
      .sort((first, second) => loadings[second] - loadings[first])
      .map((at) => ({ column: columns[at], changes: changes[at] }));
  }

  /** Over each pair, less the change in its group's mean. It lasts until the next call. */
  private changesOf({ values }: Column, grouping?: Grouping): Float32Array {
    const { pairs, changes } = this;
    const offsets = grouping ? offsetsOf(values, grouping, this.offsets) : values;
    for (let pair = 0; pair < pairs.length; pair++) changes[pair] = offsets[pairs[pair]] - offsets[pairs[pair] - 1];
    return changes;
  }

  /** The share of the frames near a failure that would have to change group for the mix to be the healthy one. */
  private shiftOf({ count, groups }: Grouping): number {
    const excess = new Float64Array(count);
    for (let row = 0; row < groups.length; row++) if (groups[row] >= 0) excess[groups[row]] += this.excesses[row];
    return sum(excess.map(Math.abs)) / 2;
  }
}

/** The mean square of those that are present. */
function squaresOf(values: Float32Array): number {
  let total = 0;
  let count = 0;
  for (let at = 0; at < values.length; at++) {
    if (Number.isNaN(values[at])) continue;
    total += values[at] * values[at];
    count++;
  }
  return total / count;
}

/** From the mean of each value's group. */
function offsetsOf(values: Float32Array, clustering: Clustering, offsets: Float32Array = values.slice()): Float32Array {
  const { groups } = clustering;
  const means = Float64Array.from(meansBy(clustering, values));
  for (let row = 0; row < values.length; row++)
    offsets[row] = groups[row] < 0 ? Number.NaN : values[row] - means[groups[row]];
  return offsets;
}

/** By the signals that set the closest two regimes furthest apart, against their own scatter within a regime. */
function nearestCentre(grouping: Grouping, numbers: readonly Column[], goal: Goal): Quantity {
  const { regimeClarity, regimeTellers } = settingsOf(goal, "features");
  const tellers = numbers.map((column) => {
    const centres = meansBy(grouping, column.values);
    const scatter = Math.max(spreadOf(offsetsOf(column.values, grouping)).deviation, LEAST_NOISE);
    const gaps = centres.flatMap((centre, at) => centres.slice(0, at).map((other) => Math.abs(centre - other)));
    return { column, centres, scatter, clarity: Math.min(...gaps) / scatter || 0 };
  });
  const clearest = tellers
    .filter(({ column, clarity }) => clarity >= regimeClarity || grouping.by.includes(column))
    .sort((first, second) => second.clarity - first.clarity)
    .slice(0, regimeTellers);
  const inputs = clearest.flatMap(({ column: { name, low, high, mean, deviation }, centres, scatter }) => {
    const scale = significant(scatter * deviation, 2);
    const inUnits = centres.map((centre) => roundedFor(scale, mean + centre * deviation, 2));
    return [credible(quantity(name), [low, high], goal), scale, inUnits];
  });
  return call("regime", ...inputs);
}
