/** Weighted least squares on a hundred or so unknowns: normal equations, and dropping the unknowns that do little. */

/** Square, symmetric and positive definite, as rows. */
export type Matrix = Float64Array[];

export function zeros(size: number): Matrix {
  return Array.from({ length: size }, () => new Float64Array(size));
}

export function submatrix(matrix: Matrix, kept: readonly number[]): Matrix {
  return kept.map((row) => Float64Array.from(kept, (column) => matrix[row][column]));
}

export function dot(left: ArrayLike<number>, right: ArrayLike<number>, length = left.length): number {
  let total = 0;
  for (let at = 0; at < length; at++) total += left[at] * right[at];
  return total;
}

/** The sums of the products of each pair of columns. */
export function gram(columns: readonly Float64Array[]): Matrix {
  const matrix = zeros(columns.length);
  for (let row = 0; row < columns.length; row++) {
    for (let column = 0; column <= row; column += 2) {
      // Two at once share the reading of the row's column, and keep two chains of additions going.
      const next = Math.min(column + 1, row);
      const [own, first, second] = [columns[row], columns[column], columns[next]];
      let withFirst = 0;
      let withSecond = 0;
      for (let at = 0; at < own.length; at++) {
        withFirst += own[at] * first[at];
        withSecond += own[at] * second[at];
      }
      matrix[row][column] = matrix[column][row] = withFirst;
      matrix[row][next] = matrix[next][row] = withSecond;
    }
  }
  return matrix;
}

/** Weighted covariances. A missing value counts as its column's mean. */
export function covariances(columns: readonly ArrayLike<number>[], weights: ArrayLike<number>): Matrix {
  return gram(columns.map((column) => centredAndWeighed(column, weights)));
}

function centredAndWeighed(column: ArrayLike<number>, weights: ArrayLike<number>): Float64Array {
  let [total, mass, allMass] = [0, 0, 0];
  for (let row = 0; row < weights.length; row++) {
    allMass += weights[row];
    if (Number.isNaN(column[row])) continue;
    total += weights[row] * column[row];
    mass += weights[row];
  }
  const centred = new Float64Array(weights.length);
  for (let row = 0; row < weights.length; row++) {
    centred[row] = (column[row] - total / mass) * Math.sqrt(weights[row] / allMass) || 0;
  }
  return centred;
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
export function eliminate(matrix: Matrix, pivot: number): void {
  const along = matrix[pivot].slice();
  if (!(along[pivot] > 0)) return;
  for (const [position, row] of matrix.entries()) {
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
    const values = group.map((position) => this.values[position]);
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
