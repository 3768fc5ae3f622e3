/** Narrows the features to those worth fitting, and makes a first guess at the weights of the indices. */
import { addScaled, centring, dot, gram, principalComponent, solver, takeOut } from "../../../core/least-squares.ts";
import { sum } from "../../../core/statistics.ts";
import type { Feature, Features } from "../features/features.ts";
import { call } from "../pool/writing.ts";
import type { Sample } from "../sample/sample.ts";
import { settingsOf } from "../settings/settings.ts";

/** Enough to share the weight among sensors that say the same. */
const RIDGE = 0.01;

export interface Shortlist {
  readonly features: readonly Feature[];
  /** Their weights: in what rises toward a failure, then in what else differs between lives near one. */
  readonly guesses: readonly Float64Array[];
}

/** A feature at each row, smoothed, and how it follows wear. */
interface Candidate extends Link {
  readonly feature: Feature;
  readonly values: Float32Array;
}

interface Link {
  /** Of the variance of the target. */
  readonly share: number;
  /** That the lives agree on its direction, as twice the logarithm of a likelihood ratio. */
  readonly evidence: number;
}

/** `weights` are those of the rows that the features were found in. One that tests a category takes one of `formulas`. */
export function shortlist(
  { sample, features, channels }: Features,
  weights: Float32Array,
  formulas: number,
): Shortlist {
  const { mostFeatures, leastShare, derivedGain, quickSpan } = settingsOf(sample.goal, "wear");
  const centred = centring(weights);
  // Wear tends to grow faster and faster, so it is this, not the frames left, that readings follow in proportion.
  const wear = centred(sample.column(({ left }) => Math.exp((-2 * left) / sample.reach)));
  // Noise is the one thing that a few lives measure well. Left unsmoothed, it makes each sensor count by its precision.
  const span = sample.scarce ? 1 : sample.frames(2 * quickSpan);
  const linked = sample
    .evaluate(
      channels,
      features.map(({ name }) => call("smooth", name, span)),
    )
    .map((values, at): Candidate => ({ feature: features[at], values, ...linkOf(sample, centred(values), wear) }));
  const shares = new Map(linked.map(({ feature, share }) => [feature.name, share]));
  const candidates = linked
    // An index that rested on a feature that is mostly missing would mostly be unknown.
    .filter(({ values }) => 2 * missingIn(values) < values.length)
    .filter(
      ({ feature: { source }, share }) =>
        !source || share > Math.max(leastShare, derivedGain * (shares.get(source) ?? 0)),
    )
    .sort((first, second) => second.share - first.share);
  // The luckiest of n features that say nothing has about this much.
  const leastEvidence = 2 * Math.log(candidates.length) - 1;
  const forward = selectForward(
    sample,
    new Map(candidates.map((one) => [one, centred(one.values)])),
    wear.slice(),
    leastEvidence,
  );
  // Sensors that repeat each other add little to a straight line, but they cut the noise and make up for a dead one.
  const telling = candidates.filter(({ share, evidence }) => share >= leastShare && evidence > leastEvidence);
  const sources = candidates.filter(({ feature }) => telling.some((one) => one.feature.source === feature.name));
  let tests = 0;
  const kept = [...new Set([...candidates.slice(0, sample.scarce ? 1 : 0), ...forward, ...telling, ...sources])]
    .filter(({ feature }) => !feature.test || ++tests <= formulas)
    .slice(0, mostFeatures);
  const columns = kept.map(({ values }) => values);
  return { features: kept.map(({ feature }) => feature), guesses: guessesFor(sample, weights, columns, wear) };
}

/** Both are centred. */
function linkOf({ groups, lives }: Sample, column: Float64Array, target: Float64Array): Link {
  const byLife = new Float64Array(lives);
  for (let row = 0; row < groups.length; row++) byLife[groups[row]] += column[row] * target[row];
  const squared = sum(byLife) ** 2;
  const agreement = Math.min(1, squared / dot(byLife, byLife) / lives);
  return {
    share: squared / (dot(column, column) + 1e-6) / dot(target, target) || 0,
    evidence: -lives * Math.log(1 - agreement),
  };
}

/** Those that each explain most of what the earlier ones leave, in order. Uses up `rest` and `target`. */
function selectForward(
  sample: Sample,
  rest: Map<Candidate, Float64Array>,
  target: Float64Array,
  leastEvidence: number,
) {
  const chosen: Candidate[] = [];
  const { mostFeatures, leastAdded } = settingsOf(sample.goal, "wear");
  while (chosen.length < mostFeatures) {
    const [best] = [...rest]
      .map(([candidate, column]) => ({ candidate, column, ...linkOf(sample, column, target) }))
      .filter(({ share, evidence }) => share > leastAdded && evidence > leastEvidence)
      .sort((first, second) => second.share - first.share);
    if (!best) break;
    chosen.push(best.candidate);
    rest.delete(best.candidate);
    takeOut(best.column, [...rest.values(), target]);
  }
  return chosen;
}

/** Each gives an index with a deviation of 1. */
function guessesFor(sample: Sample, weights: Float32Array, values: Float32Array[], wear: Float64Array): Float64Array[] {
  if (values.length === 0) return [];
  const columns = values.map(centring(weights));
  const guesses = [solver(gram(columns), RIDGE)(columns.map((column) => dot(column, wear)))];
  if (values.length > 1 && sample.failures >= settingsOf(sample.goal, "wear").secondIndexFailures) {
    const near = values.map(centring(sample.column(({ left }, row) => (left < sample.reach ? weights[row] : 0))));
    const shares = takeOut(combined(near, guesses[0]), near);
    const widest = principalComponent(near);
    addScaled(widest, -dot(widest, Float64Array.from(shares)), guesses[0]);
    guesses.push(widest);
  }
  return guesses.map((guess) => {
    const index = combined(columns, guess);
    return guess.map((weight) => weight / Math.sqrt(dot(index, index)) || 0);
  });
}

function combined(columns: readonly Float64Array[], weights: Float64Array): Float64Array {
  const total = new Float64Array(columns[0].length);
  for (const [at, column] of columns.entries()) addScaled(total, weights[at], column);
  return total;
}

function missingIn(column: Float32Array): number {
  let missing = 0;
  for (let row = 0; row < column.length; row++) if (Number.isNaN(column[row])) missing++;
  return missing;
}
