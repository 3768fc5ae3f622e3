/** SAX breakpoints: the cuts that make bands of a channel equally common. */
import { significant } from "../pool/writing.ts";

/** Each cut falls between two different values, as near to its quantile as ties allow. A constant has none. */
export function breakpointsOf(sorted: Float32Array, bands: number): number[] {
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
