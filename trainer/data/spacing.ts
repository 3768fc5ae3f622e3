/** How far apart the rows of a life are in time. */
import type { Stretch } from "./order.ts";

const SAMPLE_SIZE = 20_000;
/** A step within this factor of the usual one is regular; a longer one is a gap. */
const TOLERANCE = 1.5;

export interface Spacing {
  /** The median step between different times, in the time column's own unit. */
  readonly usual: number;
  /** The share of steps that are about that long. */
  readonly regularShare: number;
  readonly gaps: number;
  readonly longestGap: number;
  /** The row after the longest gap. */
  readonly longestGapRow: number;
}

/** In long format rows share their times, so `skipTies` leaves out the steps of no length. */
export function measureSpacing(
  stretches: readonly Stretch[],
  times: Float64Array,
  skipTies: boolean,
): Spacing | undefined {
  const eachStep = (visit: (step: number, row: number) => void) => {
    for (const { rows } of stretches) {
      for (let at = 1; at < rows.length; at++) {
        const step = times[rows[at]] - times[rows[at - 1]];
        if (step > 0 || !skipTies) visit(step, rows[at]);
      }
    }
  };
  // Reservoir by halving: when the sample is full, every other step of it goes, and the stride doubles.
  let sample: number[] = [];
  let [steps, stride] = [0, 1];
  eachStep((step) => {
    if (steps++ % stride === 0 && step > 0) sample.push(step);
    if (sample.length === SAMPLE_SIZE) [sample, stride] = [sample.filter((_, at) => at % 2 === 0), stride * 2];
  });
  if (sample.length === 0) return undefined;
  const usual = Number(Float64Array.from(sample).sort()[(sample.length - 1) >> 1].toPrecision(6));
  let [regular, gaps, longestGap, longestGapRow] = [0, 0, 0, 0];
  eachStep((step, row) => {
    if (step > usual * TOLERANCE) gaps++;
    else if (step >= usual / TOLERANCE) regular++;
    if (step > longestGap) [longestGap, longestGapRow] = [step, row];
  });
  return { usual, regularShare: regular / steps, gaps, longestGap: Number(longestGap.toPrecision(6)), longestGapRow };
}
