/** Statistics of a value at each frame, where NaN is a frame that does not count. */

export interface Moments {
  readonly count: number;
  readonly mean: number;
  readonly deviation: number;
  readonly low: number;
  readonly high: number;
}

export function momentsOf(values: Float32Array): Moments {
  const origin = values.find((value) => !Number.isNaN(value)) ?? Number.NaN;
  let count = 0;
  let total = 0;
  let squares = 0;
  let low = origin;
  let high = origin;
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    if (Number.isNaN(value)) continue;
    count++;
    total += value - origin;
    squares += (value - origin) * (value - origin);
    if (value < low) low = value;
    if (value > high) high = value;
  }
  const deviation = Math.sqrt(Math.max(squares / count - (total / count) ** 2, 0));
  return { count, mean: origin + total / count, deviation, low, high };
}

/** 0 where there is nothing to compare. */
export function autocorrelation(values: Float32Array, lag: number): number {
  const mean = meanOf(values, 0, values.length);
  let shared = 0;
  let earlier = 0;
  let later = 0;
  for (let at = lag; at < values.length; at++) {
    const before = values[at - lag] - mean;
    const after = values[at] - mean;
    if (Number.isNaN(before + after)) continue;
    shared += before * after;
    earlier += before * before;
    later += after * after;
  }
  return shared / Math.sqrt(earlier * later) || 0;
}

/** How many of the values are independent, by how much they forget over `lag`, as if they did so exponentially. */
export function independentIn(values: Float32Array, lag: number): number {
  return (-Math.log(Math.min(Math.max(autocorrelation(values, lag), 1e-3), 0.9999)) * values.length) / lag;
}

/** Of each `size` values in a row. Those that are left over are dropped. */
export function meansOfBlocks(values: Float32Array, size: number): Float32Array {
  const means = new Float32Array(values.length / size);
  for (let block = 0; block < means.length; block++) means[block] = meanOf(values, block * size, (block + 1) * size);
  return means;
}

export function meanOf(values: Float32Array, from: number, to: number): number {
  let count = 0;
  let total = 0;
  for (let at = from; at < to; at++) {
    if (Number.isNaN(values[at])) continue;
    count++;
    total += values[at];
  }
  return total / count;
}

/** The mean size of the change from one frame to the next. */
export function meanStepOf(values: Float32Array): number {
  let count = 0;
  let total = 0;
  for (let at = 1; at < values.length; at++) {
    const step = Math.abs(values[at] - values[at - 1]);
    if (Number.isNaN(step)) continue;
    count++;
    total += step;
  }
  return total / count;
}

/** The level that `sign` times the value has kept up for the last `frames` frames, as `historically` would test it. */
export function sustained(values: Float32Array, sign: number, frames: number): Float32Array {
  const levels = new Float32Array(values.length).fill(Number.NaN, 0, frames - 1);
  for (let at = frames - 1; at < values.length; at++) {
    let level = sign * values[at];
    for (let ago = 1; ago < frames; ago++) level = Math.min(level, sign * values[at - ago]);
    levels[at] = level;
  }
  return levels;
}

/** The greatest of `sign` times the value in each of about `count` stretches, which have equally many values. */
export function peaksOf(values: Float32Array, sign: number, count: number): number[] {
  let left = 0;
  for (let at = 0; at < values.length; at++) if (!Number.isNaN(values[at])) left++;
  const size = Math.ceil(left / count);
  const peaks: number[] = [];
  for (let at = 0; left > 0; ) {
    // A short last stretch joins the one before it.
    const rest = left < 1.5 * size ? 0 : left - size;
    let peak = Number.NEGATIVE_INFINITY;
    for (; left > rest; at++) {
      const value = sign * values[at];
      if (value > peak) peak = value;
      if (!Number.isNaN(value)) left--;
    }
    peaks.push(peak);
  }
  return peaks;
}

/** The values, with NaN wherever `mask` is not `kept`. */
export function masked(values: Float32Array, mask: Uint8Array, kept: 0 | 1): Float32Array {
  const result = values.slice();
  for (let at = 0; at < result.length; at++) if (mask[at] !== kept) result[at] = Number.NaN;
  return result;
}
