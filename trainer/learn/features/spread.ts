/** The usual values of a signal, judged so that wild readings and "no value" codes such as -9999 have no say. */
import { sortedPresent } from "../../../core/columns.ts";
import { quantile, sum } from "../../../core/statistics.ts";

/** A reading is wild if the gap between it and the rest is this many times their whole range. */
const WILD_GAP = 2;

export interface Spread {
  readonly low: number;
  readonly high: number;
  readonly mean: number;
  readonly deviation: number;
}

/** Of the values that are present and not wild. All NaN if there are none. */
export function spreadOf(values: Float32Array): Spread {
  return spreadOfSorted(sortedPresent(values));
}

export function spreadOfSorted(sorted: Float32Array): Spread {
  const usual = withoutWild(sorted);
  const mean = sum(usual) / usual.length;
  const deviation = Math.sqrt(squaresAbout(mean, usual) / usual.length);
  return { low: quantile(usual, 0), high: quantile(usual, 1), mean, deviation };
}

function squaresAbout(centre: number, values: Float32Array): number {
  let squares = 0;
  for (let at = 0; at < values.length; at++) squares += (values[at] - centre) ** 2;
  return squares;
}

/** Grows outward from the middle 80%, so that a long tail stays and a distant cluster goes. */
function withoutWild(sorted: Float32Array): Float32Array {
  let first = Math.floor(0.1 * sorted.length);
  let last = sorted.length - 1 - first;
  for (;;) {
    const below = first > 0 ? sorted[first] - sorted[first - 1] : Number.POSITIVE_INFINITY;
    const above = last < sorted.length - 1 ? sorted[last + 1] - sorted[last] : Number.POSITIVE_INFINITY;
    // A flag or a counter may rest at one value nearly all the time.
    const allowed = WILD_GAP * (sorted[last] - sorted[first]) || Number.MAX_VALUE;
    if (Math.min(below, above) > allowed) return sorted.subarray(first, last + 1);
    if (below < above) first--;
    else last++;
  }
}

/** `spreadOf` the values in each group. `groups` gives each value's, or -1. */
export function spreadsBy(groups: Int32Array, count: number, values: Float32Array): Spread[] {
  if (count === 1) return [spreadOf(values)];
  const members: number[][] = Array.from({ length: count }, () => []);
  for (let at = 0; at < values.length; at++) members[groups[at]]?.push(values[at]);
  return members.map((member) => spreadOf(Float32Array.from(member)));
}
