/** The range of a signal's real readings. One sentinel or glitch would stretch it until nothing was outside it. */
import { isFar, isSentinel, type Range } from "../../../table/ranges.ts";
import type { Cells, Census } from "./census.ts";
import { FIRST_WORD } from "./column.ts";

const SAMPLED_ROWS = 100;
const LEAST_SAMPLE = 10;
/** The share of that sample, at each end, that may be wild. */
const WILD_SHARE = 0.02;
/** A glitch is this many times further out than the rest reach, and at most this share of the readings, or just one. */
const GLITCH_TIMES = 20;
const GLITCH_SHARE = 0.001;

/** Grows from the bulk of the readings outward. A fault's extremes join it, as they are reached by steps. */
export function realRange({ column: { values }, rows }: Cells, { least, greatest, numbers }: Census): Range {
  const bulk = bulkOf(values, rows, Math.ceil(numbers / SAMPLED_ROWS));
  if (!bulk) return [least, greatest];
  if (!isFar(least, bulk) && !isFar(greatest, bulk)) return [least, greatest];
  const range: [number, number] = [...bulk];
  const include = (value: number) => {
    range[0] = Math.min(range[0], value);
    range[1] = Math.max(range[1], value);
  };
  const far: number[] = [];
  for (let at = 0; at < rows.length; at++) {
    const value = values[rows[at]];
    if (!(value < FIRST_WORD)) continue;
    if (isFar(value, bulk)) far.push(value);
    else include(value);
  }
  const [above, below] = [1, -1].map((sign) =>
    Float32Array.from(far.filter((value) => sign * (value - bulk[0]) > 0)).sort(),
  );
  for (const outward of [above, below.reverse()]) {
    outward.forEach((value, at) => {
      const isRare = outward.length - at <= Math.max(1, numbers * GLITCH_SHARE);
      const isGlitch = isRare && range[0] < range[1] && isFar(value, range, GLITCH_TIMES);
      if (!isGlitch && !(isFar(value, range) && isSentinel(value))) include(value);
    });
  }
  return range;
}

function bulkOf(values: Float32Array, rows: Uint32Array, stride: number): Range | undefined {
  const sample = new Float32Array(Math.ceil(rows.length / stride));
  let count = 0;
  for (let at = 0; at < rows.length; at += stride) {
    const value = values[rows[at]];
    if (value < FIRST_WORD && !isSentinel(value)) sample[count++] = value;
  }
  const sorted = sample.subarray(0, count).sort();
  const wild = count < LEAST_SAMPLE ? 0 : Math.ceil(count * WILD_SHARE);
  return count > 0 ? [sorted[wild], sorted[count - 1 - wild]] : undefined;
}
