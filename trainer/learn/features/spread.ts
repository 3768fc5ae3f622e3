/** The usual values of a signal, judged so that wild readings and "no value" codes such as -9999 have no say. */
import { quantile, sum } from "../../../core/statistics.ts";

/** A reading is wild if the gap between it and the rest is this many times their whole range. */
const WILD_GAP = 2;

const SIGN_BIT = 1 << 31;

/** Room for sorting, kept between calls: how many keys have each value in each of their four bytes, and the keys. */
const tallies = new Int32Array(4 * 256);
let spare = new Int32Array(0);

export interface Spread {
  readonly low: number;
  readonly high: number;
  readonly mean: number;
  readonly deviation: number;
}

/** By radix, a byte at a time, which is several times as fast as the built-in sort. */
export function sortedPresent(values: Float32Array): Float32Array {
  if (spare.length < values.length) spare = new Int32Array(values.length);
  const keys = keysOf(values);
  for (let byte = 0; byte < 4; byte += 2) {
    sortByByte(keys, keys.length, byte, spare);
    sortByByte(spare, keys.length, byte + 1, keys);
  }
  for (let at = 0; at < keys.length; at++) keys[at] ^= (~keys[at] >> 31) | SIGN_BIT;
  return new Float32Array(keys.buffer, 0, keys.length);
}

/** The bits of the values that are present, as unsigned integers of the same order. It tallies their bytes. */
function keysOf(values: Float32Array): Int32Array {
  const keys = new Int32Array(values.slice().buffer);
  let count = 0;
  tallies.fill(0);
  for (let at = 0; at < keys.length; at++) {
    if (Number.isNaN(values[at])) continue;
    const key = keys[at] ^ ((keys[at] >> 31) | SIGN_BIT);
    keys[count++] = key;
    tallies[key & 255]++;
    tallies[256 + ((key >> 8) & 255)]++;
    tallies[512 + ((key >> 16) & 255)]++;
    tallies[768 + (key >>> 24)]++;
  }
  return keys.subarray(0, count);
}

function sortByByte(keys: Int32Array, count: number, byte: number, sorted: Int32Array): void {
  const [first, shift] = [256 * byte, 8 * byte];
  for (let at = first + 1; at < first + 256; at++) tallies[at] += tallies[at - 1];
  for (let at = count - 1; at >= 0; at--) sorted[--tallies[first + ((keys[at] >> shift) & 255)]] = keys[at];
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
