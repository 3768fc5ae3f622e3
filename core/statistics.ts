/** The few statistics that results are stated in. Each is NaN for no values. */

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let at = 0; at < values.length; at++) total += values[at];
  return total;
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

export function rootMeanSquare(values: readonly number[]): number {
  return Math.sqrt(mean(values.map((value) => value * value)));
}

/** The standard deviation of the values themselves, so that error² = bias² + deviation². */
export function deviation(values: readonly number[]): number {
  const centre = mean(values);
  return rootMeanSquare(values.map((value) => value - centre));
}

/** Linear between neighbours, as in numpy and R. */
export function quantile(sorted: ArrayLike<number>, share: number): number {
  const position = share * (sorted.length - 1);
  const below = sorted[Math.floor(position)];
  return below + (sorted[Math.ceil(position)] - below) * (position % 1);
}

const NORMAL_95 = 1.959964;

/** Wilson's 95% interval for a share, which stays honest for few trials and for shares of 0 or 1. */
export function shareInterval(hits: number, trials: number): [number, number] {
  const padding = NORMAL_95 ** 2;
  const centre = (hits + padding / 2) / (trials + padding);
  const reach = (NORMAL_95 * Math.sqrt((hits * (trials - hits)) / trials + padding / 4)) / (trials + padding);
  return [hits === 0 ? 0 : centre - reach, hits === trials ? 1 : centre + reach];
}

/**
 * A 95% interval for a root mean square. Squares are skewed, so it is taken on the logarithm of their mean, by the
 * delta method, and widened for few values as Student's t is.
 */
export function rootMeanSquareInterval(values: readonly number[]): [number, number] {
  const squares = values.map((value) => value * value);
  const freedom = values.length - 1;
  const t = NORMAL_95 + (NORMAL_95 ** 3 + NORMAL_95) / (4 * freedom);
  const ratio = Math.exp((t * (deviation(squares) / mean(squares) || 0)) / Math.sqrt(freedom) / 2);
  return [rootMeanSquare(values) / ratio, rootMeanSquare(values) * ratio];
}

export function median(values: ArrayLike<number>): number {
  return quantile(new Float64Array(values).sort(), 0.5);
}

/** Pearson's. NaN where either does not vary. */
export function correlation(xs: readonly number[], ys: readonly number[]): number {
  const [xCentre, yCentre] = [mean(xs), mean(ys)];
  return mean(xs.map((x, at) => (x - xCentre) * (ys[at] - yCentre))) / (deviation(xs) * deviation(ys));
}
