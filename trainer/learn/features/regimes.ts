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
import { type LearnerSettings, settingsOf } from "../settings/settings.ts";
import { credible } from "./cleaning.ts";
import { spreadOf } from "./spread.ts";

/** Gains are logarithms of variance ratios, summed over signals. A grouping must halve the variance of one signal. */
const LEAST_GAIN = Math.LN2;
const KMEANS_PASSES = 4;

export interface Regimes {
  readonly count: number;
  /** The position of a frame's regime. */
  readonly value: Quantity;
}

interface Grouping {
  readonly count: number;
  /** For each searched row; -1 where it is not known. */
  readonly groups: Int32Array;
  readonly by: readonly Column[];
}

/** A signal at the searched rows. Numbers are in deviations from their mean; categories are codes. */
interface Column {
  readonly name: string;
  readonly values: Float32Array;
  readonly categories: number;
  readonly low: number;
  readonly high: number;
  readonly mean: number;
  readonly deviation: number;
}

export function findRegimes(sample: Sample): Regimes | undefined {
  const search = new Search(sample);
  const { regimeCost, regimeShift } = search.settings;
  let best: Grouping | undefined;
  let bestGain = LEAST_GAIN;
  for (const grouping of search.groupings()) {
    const gain = search.gainOf(grouping) * (1 - regimeCost * grouping.count);
    if (gain > bestGain && search.shiftOf(grouping) <= regimeShift) [best, bestGain] = [grouping, gain];
  }
  if (!best) return undefined;
  const [{ categories, name }] = best.by;
  return {
    count: best.count,
    value: categories > 0 ? quantity(name) : nearestCentre(best, search.numbers, sample.goal),
  };
}

class Search {
  readonly numbers: Column[];
  private readonly categories: Column[];
  /** Healthy rows that follow one of the same run. The change between the two is free of what sets units apart. */
  private readonly pairs: Int32Array;
  private readonly isNear: boolean[];

  readonly settings: Readonly<LearnerSettings["features"]>;

  constructor(sample: Sample) {
    this.settings = settingsOf(sample.goal, "features");
    const stride = Math.round(sample.rows.length / settingsOf(sample.goal, "sample").leastRows);
    const isSearched = (_: unknown, at: number) => at % stride === 0;
    const rows = stride > 1 ? sample.rows.filter(isSearched) : sample.rows;
    this.isNear = rows.map(({ left }) => left <= sample.goal.lead);
    this.pairs = Int32Array.from(rows.keys()).filter(
      (at) => at > 0 && rows[at].run === rows[at - 1].run && !this.isNear[at],
    );
    const columns = sample.fleet.signals.flatMap(({ name, categories, ageOf }, signal): Column[] => {
      if (ageOf !== undefined) return [];
      const readings = stride > 1 ? sample.readings(signal).filter(isSearched) : sample.readings(signal);
      const spread = spreadOf(readings);
      const { low, high, mean, deviation } = spread;
      const values = categories
        ? readings
        : readings.map((x) => (x >= low && x <= high ? (x - mean) / deviation : Number.NaN));
      return [{ name, values, categories: categories?.length ?? 0, ...spread }];
    });
    this.numbers = columns.filter(({ categories, deviation }) => categories === 0 && deviation > 0);
    this.categories = columns.filter(({ categories }) => categories > 1 && categories <= this.settings.mostRegimes);
  }

  *groupings(): Generator<Grouping> {
    const drivers = this.drivers();
    for (const column of drivers) yield* clusterings([column], this.settings.mostRegimes);
    if (drivers.length > 1) yield* clusterings(drivers, this.settings.mostRegimes);
    for (const column of this.categories) {
      const groups = Int32Array.from(column.values, (code) => (code >= 0 ? code : -1));
      yield { count: column.categories, groups, by: [column] };
    }
  }

  gainOf(grouping: Grouping): number {
    const others = this.numbers.filter((column) => !grouping.by.includes(column));
    return sum(others.map(({ values }) => gainIn(values, this.pairs, grouping.groups, meansBy(grouping, values))));
  }

  shiftOf({ count, groups }: Grouping): number {
    const near = this.isNear.filter(Boolean).length;
    const excess = new Float64Array(count);
    for (const [row, isNear] of this.isNear.entries()) {
      if (groups[row] >= 0) excess[groups[row]] += isNear ? 1 / near : -1 / (groups.length - near);
    }
    return sum(excess.map(Math.abs)) / 2;
  }

  /** The signals that weigh most in the moves that are most shared, if each explains half of another's. */
  private drivers(): Column[] {
    const centred = centring(new Float32Array(this.pairs.length).fill(1));
    const changes = this.numbers.map(({ values }) => normalised(centred(changesOver(this.pairs, values))));
    const loadings = principalComponent(changes).map(Math.abs);
    return [...changes.keys()]
      .sort((first, second) => loadings[second] - loadings[first])
      .slice(0, this.settings.regimeTellers)
      .filter((own) => changes.some((other, at) => at !== own && dot(changes[own], other) ** 2 > 1 / 2))
      .map((own) => this.numbers[own]);
  }
}

function changesOver(pairs: Int32Array, values: Float32Array): Float32Array {
  const changes = new Float32Array(pairs.length);
  for (let pair = 0; pair < pairs.length; pair++) changes[pair] = values[pairs[pair]] - values[pairs[pair] - 1];
  return changes;
}

/** How much of a signal's change over the pairs is the change in its group's mean. */
function gainIn(values: Float32Array, pairs: Int32Array, groups: Int32Array, means: readonly number[]): number {
  let before = 0;
  let after = 0;
  for (let pair = 0; pair < pairs.length; pair++) {
    const row = pairs[pair];
    const change = values[row] - values[row - 1];
    const unexplained = change - (means[groups[row]] - means[groups[row - 1]]);
    if (Number.isNaN(unexplained)) continue;
    before += change ** 2;
    after += unexplained ** 2;
  }
  return before > 0 ? Math.log(before / (after + 1e-8 * before)) : 0;
}

/** k-means for each k in turn. Each adds a centre at the point that is furthest from its own. */
function* clusterings(by: readonly Column[], most: number): Generator<Grouping> {
  const centres = by.map(() => [0]);
  const groups = new Int32Array(by[0].values.length);
  for (let count = 1; count <= most; count++) {
    let furthest = -1;
    for (let pass = 0; pass < KMEANS_PASSES; pass++) {
      furthest = assign(by, centres, groups);
      for (const [axis, { values }] of by.entries()) centres[axis] = meansBy({ count, groups, by }, values);
    }
    if (centres[0].some(Number.isNaN)) return;
    if (count > 1) yield { count, groups: groups.slice(), by };
    if (furthest < 0) return;
    for (const [axis, { values }] of by.entries()) centres[axis].push(values[furthest]);
  }
}

/** Puts each row in the group of its nearest centre, and returns the row that is furthest from one. */
function assign(by: readonly Column[], centres: readonly number[][], groups: Int32Array): number {
  let furthest = -1;
  let greatest = 1e-9;
  for (let row = 0; row < groups.length; row++) {
    let least = Number.POSITIVE_INFINITY;
    groups[row] = -1;
    for (let group = 0; group < centres[0].length; group++) {
      let distance = 0;
      for (let axis = 0; axis < by.length; axis++) distance += (by[axis].values[row] - centres[axis][group]) ** 2;
      if (!(distance < least)) continue;
      least = distance;
      groups[row] = group;
    }
    if (groups[row] < 0 || least <= greatest) continue;
    furthest = row;
    greatest = least;
  }
  return furthest;
}

function meansBy({ count, groups }: Grouping, values: Float32Array): number[] {
  const totals = new Float64Array(count);
  const sizes = new Float64Array(count);
  for (let row = 0; row < groups.length; row++) {
    if (groups[row] < 0 || Number.isNaN(values[row])) continue;
    totals[groups[row]] += values[row];
    sizes[groups[row]]++;
  }
  return Array.from(totals, (total, group) => total / sizes[group]);
}

/** By the signals that set the closest two regimes furthest apart, against their own scatter within a regime. */
function nearestCentre(grouping: Grouping, numbers: readonly Column[], goal: Goal): Quantity {
  const { regimeClarity, regimeTellers } = settingsOf(goal, "features");
  const tellers = numbers.map((column) => {
    const centres = meansBy(grouping, column.values);
    const offsets = column.values.map((value, row) => value - centres[grouping.groups[row]]);
    const scatter = Math.max(spreadOf(offsets).deviation, 1e-3);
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
