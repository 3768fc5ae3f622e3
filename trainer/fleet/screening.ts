/** Narrows the inputs to those worth fitting, and makes a first guess at the weights of the indices. */
import type { Conditioning } from "./inputs.ts";
import { centring, covariances, dot, eliminate, gram, type Matrix, solver, times } from "./least-squares.ts";
import type { Lessons } from "./lessons.ts";
import { call, needed } from "./writing.ts";

const MOST_CANDIDATES = 128;
const MOST_INPUTS = 18;
/** A straight line is a rough judge, so the fit itself gets to look at this many, however little they seem to add. */
const FEWEST_INPUTS = 7;
/** Shares of the variance of wear: what an input must add to the others, or else explain by itself. */
const LEAST_ADDED = 0.002;
const LEAST_ALONE = 0.06;
const RIDGE = 0.01;
/** Where failures are scarce, what an input must add: no fit will follow to drop it again. */
const LEAST_ADDED_IF_SCARCE = 0.01;
const FAILURES_FOR_TWO_INDICES = 40;

export interface Shortlist extends Conditioning {
  /** Weights of the inputs: for what rises toward a failure, then for what else differs between lives near one. */
  readonly guesses: readonly Float64Array[];
}

export interface Room {
  readonly terms: number;
  /** An input that tests a category takes one. */
  readonly formulas: number;
}

export function shortlist(lessons: Lessons, { inputs, channels }: Conditioning, room: Room): Shortlist {
  // Noise is the one thing that a few lives measure well. Left unsmoothed, it makes each sensor count by its precision.
  const span = lessons.scarce ? 1 : lessons.frames(0.4);
  const columns = lessons.evaluate(
    channels,
    inputs.map(({ name }) => call("smooth", name, span)),
  );
  // Wear tends to grow faster and faster, so it is this, not the frames left, that readings follow in proportion.
  const wear = Float32Array.from(lessons.rows, ({ left }) => Math.exp((-1.5 * left) / lessons.reach));
  const weights = Float32Array.from(lessons.rows, ({ weight }) => weight);
  const centred = centring(weights);
  const centredWear = centred(wear);
  const withWear = (some: readonly number[]) => gram([...some.map((at) => centred(columns[at])), centredWear]);

  const explained = inputs.map((_, at) => {
    const [[own, both], [, whole]] = withWear([at]);
    return both ** 2 / own / whole || 0;
  });
  // An index that rested on an input that is mostly missing would mostly be unknown.
  const present = [...inputs.keys()]
    .filter((at) => 2 * missingIn(columns[at]) < wear.length)
    .sort((first, second) => explained[second] - explained[first]);
  const sources = inputs.map(({ source }) => inputs.findIndex(({ name }) => name === source));
  // What is derived from a level also follows that level, so it is of use only where it says far more.
  const candidates = present
    .filter((at) => sources[at] < 0 || explained[at] > Math.max(LEAST_ALONE, 2 * explained[sources[at]]))
    .slice(0, MOST_CANDIDATES);
  const forward = selectForward(withWear(candidates), lessons.scarce).map((at) => candidates[at]);
  // Sensors that repeat each other add little to a straight line, but they cut the noise and stand in for a dead one.
  const telling = present
    .filter((at) => explained[at] >= LEAST_ALONE)
    .flatMap((at) => [at, sources[at]].filter((input) => candidates.includes(input)));
  let formulas = 0;
  const kept = [...new Set([...forward, ...telling])]
    .filter((at) => !inputs[at].test || ++formulas <= room.formulas)
    .slice(0, lessons.scarce ? room.terms : MOST_INPUTS)
    .sort((first, second) => first - second);
  const chosen = kept.map((at) => inputs[at]);
  return {
    inputs: chosen,
    channels: needed(
      channels,
      chosen.map(({ name }) => name),
    ),
    guesses: guessesFor(
      lessons,
      kept.map((at) => columns[at]),
      withWear(kept),
    ),
  };
}

/** Columns in the order in which each explains most of what the earlier ones leave of the last column. */
function selectForward(covariance: Matrix, scarce: boolean): number[] {
  const target = covariance.length - 1;
  const rest = covariance.map((row) => row.slice());
  const chosen: number[] = [];
  while (chosen.length < MOST_INPUTS) {
    const gains = rest.slice(0, target).map((row, at) => row[target] ** 2 / (row[at] + 1e-4 * covariance[at][at]) || 0);
    const gain = Math.max(0, ...gains);
    const isFree = chosen.length < (scarce ? 1 : FEWEST_INPUTS);
    const least = isFree ? 0 : scarce ? LEAST_ADDED_IF_SCARCE : LEAST_ADDED;
    if (gain <= least * covariance[target][target]) break;
    chosen.push(gains.indexOf(gain));
    eliminate(rest, gains.indexOf(gain));
  }
  return chosen;
}

/** Each gives an index with a deviation of 1. The last row and column of `covariance` are those of wear. */
function guessesFor({ rows, reach, failures }: Lessons, columns: Float32Array[], covariance: Matrix): Float64Array[] {
  const among = covariance.slice(0, -1);
  const guesses = columns.length > 0 ? [solver(among, RIDGE)(covariance[columns.length])] : [];
  if (columns.length > 1 && failures >= FAILURES_FOR_TWO_INDICES) {
    const nearFailure = Float32Array.from(rows, ({ weight, left }) => (left < reach ? weight : 0));
    guesses.push(widestBeside(guesses[0], covariances(columns, nearFailure)));
  }
  return guesses.map((index) => {
    const deviation = Math.sqrt(dot(index, times(among, index)));
    return index.map((weight) => weight / deviation || 0);
  });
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

function missingIn(column: Float32Array): number {
  let missing = 0;
  for (let row = 0; row < column.length; row++) if (Number.isNaN(column[row])) missing++;
  return missing;
}
