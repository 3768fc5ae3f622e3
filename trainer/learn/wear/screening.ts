/** Narrows the inputs to those worth fitting, and makes a first guess at the weights of the indices. */

import { centring, covariances, dot, gram, type Matrix, solver, times } from "../../../core/least-squares.ts";
import { sum } from "../../../core/statistics.ts";
import type { Conditioning } from "../features/inputs.ts";
import { call, needed } from "../pool/writing.ts";
import type { Lessons } from "../sample/lessons.ts";

const MOST_CANDIDATES = 128;
const MOST_INPUTS = 18;
/** Shares of the variance of wear: what an input must add to the others, or else explain by itself. */
const LEAST_ADDED = 0.0005;
const LEAST_ALONE = 0.06;
/** What is derived from a level also follows that level, so it is of use only if it explains this many times more. */
const FAR_MORE = 4;
const RIDGE = 0.01;
/** Of n inputs that say nothing, the luckiest has evidence of about 2 ln n. One that is kept may have this much less. */
const LENIENCE = 1;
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
  const centred = centring(Float32Array.from(lessons.rows, ({ weight }) => weight));
  // Wear tends to grow faster and faster, so it is this, not the frames left, that readings follow in proportion.
  const wear = centred(Float32Array.from(lessons.rows, ({ left }) => Math.exp((-1.5 * left) / lessons.reach)));
  const linkOf = linking(lessons, dot(wear, wear));
  const alone = columns.map((column) => linkOf(centred(column), wear));
  const sources = inputs.map(({ source }) => inputs.findIndex(({ name }) => name === source));
  const candidates = [...inputs.keys()]
    // An index that rested on an input that is mostly missing would mostly be unknown.
    .filter((at) => 2 * missingIn(columns[at]) < wear.length)
    .filter((at) => sources[at] < 0 || alone[at].share > Math.max(LEAST_ALONE, FAR_MORE * alone[sources[at]].share))
    .sort((first, second) => alone[second].share - alone[first].share)
    .slice(0, MOST_CANDIDATES);
  const leastEvidence = 2 * Math.log(candidates.length) - LENIENCE;
  const forward = selectForward(
    new Map(candidates.map((at) => [at, centred(columns[at])])),
    wear.slice(),
    linkOf,
    leastEvidence,
  );
  // Sensors that repeat each other add little to a straight line, but they cut the noise and stand in for a dead one.
  const telling = candidates
    .filter((at) => alone[at].share >= LEAST_ALONE && alone[at].evidence > leastEvidence)
    .flatMap((at) => [at, sources[at]].filter((input) => candidates.includes(input)));
  let formulas = 0;
  const kept = [...new Set([...candidates.slice(0, 1), ...forward, ...telling])]
    .filter((at) => !inputs[at].test || ++formulas <= room.formulas)
    .slice(0, lessons.scarce ? room.terms : MOST_INPUTS)
    .sort((first, second) => first - second);
  const chosen = kept.map((at) => inputs[at]);
  const keptColumns = kept.map((at) => columns[at]);
  return {
    inputs: chosen,
    channels: needed(
      channels,
      chosen.map(({ name }) => name),
    ),
    guesses: guessesFor(lessons, keptColumns, gram([...keptColumns.map(centred), wear])),
  };
}

/** How a centred column follows a target. */
interface Link {
  /** Of the variance of wear. */
  readonly share: number;
  /** That the lives agree on its direction, as twice the logarithm of a likelihood ratio. */
  readonly evidence: number;
}

type Linking = (column: Float64Array, target: Float64Array) => Link;

function linking({ witnesses }: Lessons, wholeVariance: number): Linking {
  const lives = 1 + witnesses.reduce((last, life) => Math.max(last, life), 0);
  return (column, target) => {
    const byLife = new Float64Array(lives);
    for (let row = 0; row < witnesses.length; row++) byLife[witnesses[row]] += column[row] * target[row];
    const squared = sum(byLife) ** 2;
    const agreement = Math.min(1, squared / dot(byLife, byLife) / lives);
    return {
      share: squared / (dot(column, column) + 1e-6) / wholeVariance,
      evidence: -lives * Math.log(1 - agreement),
    };
  };
}

/** The inputs in the order in which each explains most of what the earlier ones leave. Uses up `rest` and `target`. */
function selectForward(rest: Map<number, Float64Array>, target: Float64Array, linkOf: Linking, leastEvidence: number) {
  const chosen: number[] = [];
  while (chosen.length < MOST_INPUTS) {
    const [best] = [...rest]
      .map(([input, column]) => ({ input, column, ...linkOf(column, target) }))
      .filter(({ share, evidence }) => share > LEAST_ADDED && evidence > leastEvidence)
      .sort((first, second) => second.share - first.share);
    if (!best) break;
    chosen.push(best.input);
    rest.delete(best.input);
    for (const column of [...rest.values(), target]) takeOut(best.column, column);
  }
  return chosen;
}

/** Leaves in `column` only what `known` does not explain. */
function takeOut(known: Float64Array, column: Float64Array): void {
  const share = dot(known, column) / dot(known, known);
  for (let row = 0; row < column.length; row++) column[row] -= share * known[row];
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
