/**
 * Operating regimes, found from the data. A regime is a grouping of frames that explains how other signals move within
 * the healthy part of a life, and that is as common near a failure as far from one: otherwise it would be wear itself.
 */

import { covariances } from "../../../core/least-squares.ts";
import { sum } from "../../../core/statistics.ts";
import type { Quantity } from "../../logic/syntax/syntax.ts";
import { call, quantity, roundedFor, significant } from "../pool/writing.ts";
import type { Lessons } from "../sample/lessons.ts";
import { spreadOf, tamed } from "./spread.ts";

const MOST_REGIMES = 10;
const SEARCHED_ROWS = 2400;
/** Signals that are clustered together, and that tell the regime afterwards, so that one of them may die. */
const TELLERS = 3;
/** Gains are logarithms of variance ratios, summed over signals: this one halves the variance of one signal. */
const LEAST_GAIN = Math.LN2;
const COST_PER_REGIME = 0.02;
/** The share of frames near a failure that would have to change regime for the mix to be the healthy one. */
const MOST_SHIFT = 0.3;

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

export function findRegimes(lessons: Lessons): Regimes | undefined {
  const search = new Search(lessons);
  let best: Grouping | undefined;
  let bestGain = LEAST_GAIN;
  for (const grouping of search.groupings()) {
    const gain = search.gainOf(grouping) * (1 - COST_PER_REGIME * grouping.count);
    if (gain > bestGain && search.shiftOf(grouping) <= MOST_SHIFT) [best, bestGain] = [grouping, gain];
  }
  if (!best) return undefined;
  const [{ categories, name }] = best.by;
  return { count: best.count, value: categories > 0 ? quantity(name) : nearestCentre(best, search.numbers) };
}

class Search {
  readonly numbers: Column[];
  private readonly categories: Column[];
  /** Healthy rows that follow one of the same run. The change between the two is free of what sets units apart. */
  private readonly pairs: Int32Array;
  private readonly isNear: boolean[];

  constructor(lessons: Lessons) {
    const stride = Math.ceil(lessons.rows.length / SEARCHED_ROWS);
    const isSearched = (_: unknown, at: number) => at % stride === 0;
    const rows = lessons.rows.filter(isSearched);
    this.isNear = rows.map(({ left }) => left <= lessons.goal.lead);
    this.pairs = Int32Array.from(rows.keys()).filter(
      (at) => at > 0 && rows[at].run === rows[at - 1].run && !this.isNear[at],
    );
    const columns = lessons.fleet.signals.map(({ name, categories }, signal): Column => {
      const readings = lessons.readings(signal).filter(isSearched);
      const spread = spreadOf(readings);
      const values = categories ? readings : tamed(readings, spread).map((x) => (x - spread.mean) / spread.deviation);
      return { name, values, categories: categories?.length ?? 0, ...spread };
    });
    this.numbers = columns.filter(({ categories, deviation }) => categories === 0 && deviation > 0);
    this.categories = columns.filter(({ categories }) => categories > 1 && categories <= MOST_REGIMES);
  }

  *groupings(): Generator<Grouping> {
    const drivers = this.drivers();
    for (const column of drivers) yield* clusterings([column]);
    if (drivers.length > 1) yield* clusterings(drivers);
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

  /** The signals whose moves are most shared by others. */
  private drivers(): Column[] {
    const changes = this.numbers.map(({ values }) =>
      Float32Array.from(this.pairs, (row) => values[row] - values[row - 1]),
    );
    const matrix = covariances(changes, new Float32Array(this.pairs.length).fill(1));
    const scored = this.numbers.map((column, own) => {
      const shared = matrix[own].map((both, other) =>
        other === own ? 0 : both ** 2 / (matrix[own][own] * matrix[other][other]) || 0,
      );
      return { column, total: sum(shared), most: Math.max(...shared) };
    });
    return scored
      .filter(({ most }) => most > 0.4)
      .sort((first, second) => second.total - first.total)
      .slice(0, TELLERS)
      .map(({ column }) => column);
  }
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
function* clusterings(by: readonly Column[]): Generator<Grouping> {
  const centres = by.map(() => [0]);
  const groups = new Int32Array(by[0].values.length);
  for (let count = 1; count <= MOST_REGIMES; count++) {
    let furthest = -1;
    for (let pass = 0; pass < 4; pass++) {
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
function nearestCentre(grouping: Grouping, numbers: readonly Column[]): Quantity {
  const tellers = numbers.map((column) => {
    const centres = meansBy(grouping, column.values);
    const offsets = column.values.map((value, row) => value - centres[grouping.groups[row]]);
    const scatter = Math.max(spreadOf(offsets).deviation, 1e-3);
    const gaps = centres.flatMap((centre, at) => centres.slice(0, at).map((other) => Math.abs(centre - other)));
    return { column, centres, scatter, clarity: Math.min(...gaps) / scatter || 0 };
  });
  const clearest = tellers
    .filter(({ column, clarity }) => clarity >= 8 || (grouping.by.includes(column) && clarity >= 0))
    .sort((first, second) => second.clarity - first.clarity)
    .slice(0, TELLERS);
  const inputs = clearest.flatMap(({ column: { name, low, high, mean, deviation }, centres, scatter }) => {
    const scale = significant(scatter * deviation, 2);
    const [from, to] = [2 * low - high, 2 * high - low].map((limit) => roundedFor(high - low, limit, 2));
    const inUnits = centres.map((centre) => roundedFor(scale, mean + centre * deviation, 2));
    return [call("within", name, from, to), scale, inUnits];
  });
  return call("regime", ...inputs);
}
