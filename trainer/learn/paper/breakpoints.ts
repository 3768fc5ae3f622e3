/** SAX breakpoints: the cuts that make bands of a channel equally common. */
import { sum } from "../../../core/statistics.ts";
import { significant } from "../pool/writing.ts";

/** Breakpoints are taken from about this many values, evenly spread. */
const SAMPLED_VALUES = 20_000;

/** Each cut falls between two different values, as near to its quantile as ties allow. A constant has none. */
export function breakpointsOf(column: readonly Float32Array[], bands: number): number[] {
  const sorted = evenSampleOf(column).sort();
  const cuts = new Set<number>();
  for (let band = 1; band < bands; band++) {
    const wanted = Math.floor((band * sorted.length) / bands);
    const gaps = [sorted.indexOf(sorted[wanted]), sorted.lastIndexOf(sorted[wanted]) + 1]
      .filter((gap) => gap > 0 && gap < sorted.length)
      .sort((first, second) => Math.abs(first - wanted) - Math.abs(second - wanted));
    if (gaps.length > 0) cuts.add(significant((sorted[gaps[0] - 1] + sorted[gaps[0]]) / 2));
  }
  return [...cuts].sort((first, second) => first - second);
}

function evenSampleOf(column: readonly Float32Array[]): Float32Array {
  const stride = Math.ceil(sum(column.map(({ length }) => length)) / SAMPLED_VALUES);
  const sampled: number[] = [];
  let next = 0;
  for (const values of column) {
    for (; next < values.length; next += stride) if (!Number.isNaN(values[next])) sampled.push(values[next]);
    next -= values.length;
  }
  return Float32Array.from(sampled);
}
