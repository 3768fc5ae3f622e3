/** The range of a signal's real readings. One sentinel or glitch would stretch it until nothing was outside it. */
import { isFar, isSentinel, type Range, reachOf } from "../../../../table/ranges.ts";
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
  const { near, far } = splitAt(values, rows, reachOf(bulk), bulk);
  const firstAbove = far.findLastIndex((value) => value < bulk[0]) + 1;
  const rareCount = Math.max(1, numbers * GLITCH_SHARE);
  return grown(grown(near, far.subarray(firstAbove), rareCount), far.subarray(0, firstAbove).reverse(), rareCount);
}

/** The range that those readings within `reach` add to the bulk, and the others in rising order. */
function splitAt(values: Float32Array, rows: Uint32Array, [low, high]: Range, [least, greatest]: Range) {
  const far = new Float32Array(rows.length);
  let count = 0;
  for (let at = 0; at < rows.length; at++) {
    const value = values[rows[at]];
    if ((value >= least && value <= greatest) || !(value < FIRST_WORD)) continue;
    if (value < low || value > high) far[count++] = value;
    else if (value < least) least = value;
    else greatest = value;
  }
  return { near: [least, greatest] as Range, far: far.subarray(0, count).sort() };
}

function grown(start: Range, outward: Float32Array, rareCount: number): Range {
  let range = start;
  for (let at = 0; at < outward.length; at++) {
    const value = outward[at];
    if (value >= range[0] && value <= range[1]) continue;
    const isGlitch = outward.length - at <= rareCount && range[0] < range[1] && isFar(value, range, GLITCH_TIMES);
    if (isGlitch || (isSentinel(value) && isFar(value, range))) continue;
    range = [Math.min(range[0], value), Math.max(range[1], value)];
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
