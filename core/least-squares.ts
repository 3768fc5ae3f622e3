/** Weighted least squares on a hundred or so unknowns: normal equations, and dropping the unknowns that do little. */
import { combination, gram, productsWith } from "./columns.ts";
import { sum } from "./statistics.ts";

/** Square, symmetric and positive definite, as rows. */
export type Matrix = Float64Array[];

export function zeros(size: number): Matrix {
  return Array.from({ length: size }, () => new Float64Array(size));
}

export function submatrix(matrix: Matrix, kept: readonly number[]): Matrix {
  return kept.map((row) => {
    const values = new Float64Array(kept.length);
    for (let at = 0; at < kept.length; at++) values[at] = matrix[row][kept[at]];
    return values;
  });
}

export function dot(left: Float64Array, right: Float64Array, length = left.length): number {
  let total = 0;
  for (let at = 0; at < length; at++) total += left[at] * right[at];
  return total;
}

export function times(matrix: Matrix, vector: Float64Array): Float64Array {
  return new Float64Array(matrix.map((row) => dot(vector, row)));
}

/** Weighted covariances. A missing value counts as its column's mean. */
export function covariances(columns: readonly Float32Array[], weights: Float32Array): Matrix {
  return gram(columns.map(centring(weights)));
}

/** Makes columns whose `gram` is their covariances. */
export function centring(weights: Float32Array): (column: Float32Array) => Float64Array {
  const mass = sum(weights);
  const scales = new Float64Array(weights).map((weight) => Math.sqrt(weight / mass));
  return (column) => scaledAbout(weightedMean(column, weights), column, scales);
}

function weightedMean(column: Float32Array, weights: Float32Array): number {
  let total = 0;
  let mass = 0;
  for (let row = 0; row < weights.length; row++) {
    if (Number.isNaN(column[row])) continue;
    total += weights[row] * column[row];
    mass += weights[row];
  }
  return total / mass;
}

function scaledAbout(centre: number, column: Float32Array, scales: Float64Array): Float64Array {
  const scaled = new Float64Array(scales.length);
  for (let row = 0; row < scales.length; row++) scaled[row] = (column[row] - centre) * scales[row] || 0;
  return scaled;
}

/** Scaled to a length of 1, unless it is all zeros. */
export function normalised(vector: Float64Array): Float64Array {
  const length = Math.sqrt(dot(vector, vector)) || 1;
  return vector.map((value) => value / length);
}

/** Adds `share` times `column` to `total`. */
export function addScaled(total: Float64Array, share: number, column: Float64Array): void {
  for (let row = 0; row < total.length; row++) total[row] += share * column[row];
}

/** Leaves in each column only what `known` does not explain, and gives the multiples that were taken out. */
export function takeOut(known: Float64Array, columns: readonly Float64Array[]): Float64Array {
  const size = dot(known, known);
  const shares = productsWith(known, columns).map((product) => product / size || 0);
  for (const [at, column] of columns.entries()) addScaled(column, -shares[at], known);
  return shares;
}

const POWER_ITERATIONS = 12;

/** The weights, of length 1, of the sum of centred columns that varies most. Linear in the number of columns. */
export function principalComponent(columns: readonly Float64Array[]): Float64Array {
  // Unequal weights to start from, so that two opposite columns cannot cancel.
  let weights: Float64Array = Float64Array.from(columns, (_, at) => 1 + at / columns.length);
  for (let pass = 0; pass < POWER_ITERATIONS; pass++) {
    weights = normalised(productsWith(combination(columns, weights), columns));
  }
  return weights;
}

/** Cholesky's method. `damping` adds that share to the diagonal, which shortens the answer where it is ill-defined. */
export function solver(matrix: Matrix, damping = 0): (target: ArrayLike<number>) => Float64Array {
  const size = matrix.length;
  const lower = zeros(size);
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < row; column++) {
      lower[row][column] = (matrix[row][column] - dot(lower[row], lower[column], column)) / lower[column][column];
    }
    const rest = matrix[row][row] * (1 + damping) - dot(lower[row], lower[row], row);
    // An unknown that the others determine, or that nothing does, is left at zero.
    lower[row][row] = rest > 1e-13 * matrix[row][row] ? Math.sqrt(rest) : Number.POSITIVE_INFINITY;
  }
  return (target) => {
    const answer = new Float64Array(size);
    for (let row = 0; row < size; row++) answer[row] = (target[row] - dot(lower[row], answer, row)) / lower[row][row];
    for (let row = size - 1; row >= 0; row--) {
      answer[row] /= lower[row][row];
      for (let column = 0; column < row; column++) answer[column] -= lower[row][column] * answer[row];
    }
    return answer;
  };
}

/** Takes what `pivot` explains out of every other row, in place. */
function eliminate(matrix: Matrix, pivot: number): void {
  const along = matrix[pivot].slice();
  if (!(along[pivot] > 0)) return;
  for (let position = 0; position < matrix.length; position++) {
    const row = matrix[position];
    const share = along[position] / along[pivot];
    for (let column = 0; column < row.length; column++) row[column] -= share * along[column];
  }
}

/** Backward elimination at the minimum of a quadratic loss (Hassibi and Stork's "optimal brain surgeon"). */
export class Surgeon {
  private readonly inverse: Matrix;

  /** `values` are changed in place. */
  constructor(
    curvature: Matrix,
    private readonly values: Float64Array,
  ) {
    const solve = solver(curvature);
    this.inverse = zeros(values.length).map((unit, position) => solve(unit.fill(1, position, position + 1)));
  }

  /** What the loss would rise by if these were zero, and the rest made up for them as far as they can. */
  costOf(group: readonly number[]): number {
    const values = Float64Array.from(group, (position) => this.values[position]);
    return dot(values, solver(submatrix(this.inverse, group))(values));
  }

  remove(group: readonly number[]): void {
    const { inverse, values } = this;
    for (const position of group) {
      const share = inverse[position][position] > 0 ? values[position] / inverse[position][position] : 0;
      for (let other = 0; other < values.length; other++) values[other] -= share * inverse[position][other];
      eliminate(inverse, position);
    }
  }
}
