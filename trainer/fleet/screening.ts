/** Narrows the inputs to those worth fitting, and makes a first guess at the two indices. */
import type { Conditioning } from "./inputs.ts";
import { covariances, dot, eliminate, type Matrix, solver } from "./least-squares.ts";
import type { Lessons } from "./lessons.ts";
import { call, needed } from "./writing.ts";

const MOST_INPUTS = 18;
/** A straight line is a rough judge, so the fit itself gets to look at this many, however little they seem to add. */
const FEWEST_INPUTS = 7;
/** Shares of the variance of wear: what an input must add to the others, or else explain by itself. */
const LEAST_ADDED = 0.002;
const LEAST_ALONE = 0.06;
const RIDGE = 0.01;

export interface Shortlist extends Conditioning {
  /** Weights of the inputs: for what rises toward a failure, then for what else differs between lives near one. */
  readonly guesses: readonly Float64Array[];
}

/** `mostCategories` bounds the inputs that test a category, since each is a formula. */
export function shortlist(lessons: Lessons, { inputs, channels }: Conditioning, mostCategories: number): Shortlist {
  const columns = lessons.evaluate(
    channels,
    inputs.map(({ name }) => call("smooth", name, lessons.frames(0.4))),
  );
  // Wear tends to grow faster and faster, so it is this, not the frames left, that readings follow in proportion.
  const wear = Float32Array.from(lessons.rows, ({ left }) => Math.exp((-1.5 * left) / lessons.reach));
  const weights = Float32Array.from(lessons.rows, ({ weight }) => weight);
  const explained = columns.map((column) => {
    const [[own, both], [, whole]] = covariances([column, wear], weights);
    return both ** 2 / own / whole || 0;
  });
  const levelOf = (at: number) => inputs.findIndex(({ name }) => name === inputs[at].source);
  // What is derived from a level also follows that level, so it is of use only where it says more.
  const candidates = [...inputs.keys()].filter(
    (at) => levelOf(at) < 0 || explained[at] > Math.max(LEAST_ALONE, explained[levelOf(at)]),
  );
  const matrix = covariances([...candidates.map((at) => columns[at]), wear], weights);
  const telling = [...inputs.keys()]
    .filter((at) => explained[at] >= LEAST_ALONE)
    .sort((first, second) => explained[second] - explained[first])
    .flatMap((at) => [at, levelOf(at)].filter((input) => candidates.includes(input)));
  let categories = 0;
  const kept = [...new Set([...selectForward(matrix).map((at) => candidates[at]), ...telling])]
    .filter((at) => inputs[at].kind !== "category" || ++categories <= mostCategories)
    .slice(0, MOST_INPUTS)
    .sort((first, second) => first - second);
  const among = covariances([...kept.map((at) => columns[at]), wear], weights);
  const first = solver(among.slice(0, -1), RIDGE)(among[kept.length]);
  const nearWeights = Float32Array.from(lessons.rows, ({ weight, left }) => (left < lessons.reach ? weight : 0));
  const near = covariances(
    kept.map((at) => columns[at]),
    nearWeights,
  );
  const guesses = [first, widestBeside(first, near)].slice(0, kept.length);
  const unitSpread = (index: Float64Array) => {
    const deviation = Math.sqrt(dot(index, times(among, index)));
    return index.map((weight) => weight / deviation || 0);
  };
  const names = kept.map((at) => inputs[at].name);
  return { inputs: kept.map((at) => inputs[at]), channels: needed(channels, names), guesses: guesses.map(unitSpread) };
}

/** Columns in the order in which each explains most of what the earlier ones leave of the last column. */
function selectForward(covariance: Matrix): number[] {
  const target = covariance.length - 1;
  const rest = covariance.map((row) => row.slice());
  const chosen: number[] = [];
  while (chosen.length < MOST_INPUTS) {
    const gains = rest.slice(0, target).map((row, at) => row[target] ** 2 / (row[at] + 1e-4 * covariance[at][at]) || 0);
    const gain = Math.max(0, ...gains);
    if (gain <= (chosen.length < FEWEST_INPUTS ? 0 : LEAST_ADDED * covariance[target][target])) break;
    chosen.push(gains.indexOf(gain));
    eliminate(rest, gains.indexOf(gain));
  }
  return chosen;
}

/** The first principal component of what the index leaves unexplained, by power iteration. */
function widestBeside(index: Float64Array, covariance: Matrix): Float64Array {
  const along = times(covariance, index);
  const variance = dot(index, along);
  const rest = covariance.map((row, at) => row.map((both, other) => both - (along[at] * along[other]) / variance));
  let direction: Float64Array = index.map((_, at) => rest[at][at]);
  for (let pass = 0; pass < 30; pass++) {
    const length = Math.hypot(...direction);
    direction = times(rest, direction).map((value) => value / length);
  }
  const overlap = dot(direction, along) / variance;
  return direction.map((value, at) => value - overlap * index[at]);
}

function times(matrix: Matrix, vector: Float64Array): Float64Array {
  return Float64Array.from(matrix, (row) => dot(vector, row));
}
