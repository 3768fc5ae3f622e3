/** Narrows the features to those worth fitting, and makes a first guess at the weights of the indices. */
import { combination, gram, productsWith } from "../../../core/columns.ts";
import { addScaled, centring, dot, principalComponent, solver, takeOut } from "../../../core/least-squares.ts";
import { sum } from "../../../core/statistics.ts";
import type { Feature, Features } from "../features/features.ts";
import { call } from "../pool/writing.ts";
import type { Sample } from "../sample/sample.ts";
import { settingsOf } from "../settings/settings.ts";
import { type Addend, withStandIns } from "./stand-ins.ts";

const FEWEST_CANDIDATES = 10;

export interface Shortlist {
  readonly features: readonly Addend[];
  /** Their weights: in what rises toward a failure, then in what else differs between lives near one. */
  readonly guesses: readonly Float64Array[];
}

/** What features are held against, over some of the rows. */
interface Target {
  readonly centred: (column: Float32Array) => Float64Array;
  readonly values: Float64Array;
}

/** How a feature follows a target. */
interface Link {
  /** Of the variance of the target. */
  readonly share: number;
  /** That the lives agree on its direction, as twice the logarithm of a likelihood ratio. */
  readonly evidence: number;
}

/** A feature at each row, smoothed, and how it follows wear. */
interface Candidate extends Link {
  readonly feature: Feature;
  readonly values: Float32Array;
}

/** `weights` are those of the rows that the features were found in. One that tests a category takes one of `formulas`. */
export function shortlist(all: Features, weights: Float32Array, formulas: number): Shortlist {
  const { sample } = all;
  const { mostFeatures, leastShare } = settingsOf(sample.goal, "wear");
  // Wear tends to grow faster and faster, so it is this, not the frames left, that readings follow in proportion.
  const wear = targetOf(
    weights,
    sample.column(({ left }) => Math.exp(-left / sample.reach)),
  );
  // What only corrects another feature, as a load does, shows best in the countdown of the frames near a failure.
  const countdown = targetOf(
    sample.column(({ left }, row) => (left < sample.reach ? weights[row] : 0)),
    sample.column(({ left }) => Math.min(left, sample.reach)),
  );
  const candidates = candidatesOf(all, wear);
  // The luckiest of n features that say nothing has about this much. Among few, that alone would be too low a bar.
  const leastEvidence = 2 * Math.log(Math.max(candidates.length, FEWEST_CANDIDATES)) - 1;
  const forward = [wear, countdown].flatMap((target) => selectForward(sample, candidates, target, leastEvidence));
  // Sensors that repeat each other add little to a straight line, but they cut the noise and make up for a dead one.
  const telling = candidates.filter(({ share, evidence }) => share >= leastShare && evidence > leastEvidence);
  const sources = candidates.filter(({ feature }) => telling.some((one) => one.feature.source === feature.name));
  let tests = 0;
  const kept = [...new Set([...candidates.slice(0, sample.scarce ? 1 : 0), ...forward, ...telling, ...sources])]
    .filter(({ feature }) => !feature.test || ++tests <= formulas)
    .slice(0, mostFeatures);
  if (kept.length === 0) return { features: [], guesses: [] };
  const features = kept.map(({ feature }) => feature);
  const columns = kept.map(({ values }) => wear.centred(values));
  const guesses = guessesFor(sample, kept, columns, wear, countdown);
  return { features: withStandIns(features, columns, combination(columns, guesses[0])), guesses };
}

function targetOf(weights: Float32Array, values: Float32Array): Target {
  const centred = centring(weights);
  return { centred, values: centred(values) };
}

/** The most telling first. */
function candidatesOf({ sample, features, channels }: Features, wear: Target): Candidate[] {
  const { leastShare, derivedGain, recentSpan } = settingsOf(sample.goal, "wear");
  // Noise is the one thing that a few lives measure well. Left unsmoothed, it makes each sensor count by its precision.
  const span = sample.scarce ? 1 : sample.frames(recentSpan);
  const linked = sample
    .evaluate(
      channels,
      features.map(({ name }) => call("smooth", name, span)),
    )
    .map((values, at) => ({ feature: features[at], values, ...linkOf(sample, wear.centred(values), wear.values) }));
  const shares = new Map(linked.map(({ feature, share }) => [feature.name, share]));
  const outdoesSource = ({ feature: { source }, share }: Candidate) =>
    !source || share > Math.max(leastShare, derivedGain * (shares.get(source) ?? 0));
  // An index that rested on a feature that is mostly missing would mostly be unknown.
  const isPresent = ({ values }: Candidate) => 2 * missingIn(values) < values.length;
  return linked
    .filter((one) => outdoesSource(one) && isPresent(one))
    .sort((first, second) => second.share - first.share);
}

/** Both are centred. */
function linkOf({ groups, lives }: Sample, column: Float64Array, target: Float64Array): Link {
  const byLife = new Float64Array(lives);
  let size = 0;
  let targetSize = 0;
  for (let row = 0; row < groups.length; ) {
    const life = groups[row];
    let product = 0;
    for (; row < groups.length && groups[row] === life; row++) {
      product += column[row] * target[row];
      size += column[row] * column[row];
      targetSize += target[row] * target[row];
    }
    byLife[life] += product;
  }
  const squared = sum(byLife) ** 2;
  const agreement = Math.min(1, squared / dot(byLife, byLife) / lives);
  // What is left of a feature that repeats another exactly is only rounding.
  const share = size > Math.sqrt(Number.EPSILON) ? squared / size / targetSize || 0 : 0;
  return { share, evidence: -lives * Math.log(1 - agreement) };
}

/** Those that each explain most of what the earlier ones leave, in order. */
function selectForward(sample: Sample, candidates: readonly Candidate[], target: Target, leastEvidence: number) {
  const { mostFeatures, leastAdded } = settingsOf(sample.goal, "wear");
  const rest = new Map(candidates.map((candidate) => [candidate, target.centred(candidate.values)]));
  const unexplained = target.values.slice();
  const chosen: Candidate[] = [];
  while (chosen.length < mostFeatures) {
    const [best] = [...rest]
      .map(([candidate, column]) => ({ candidate, column, ...linkOf(sample, column, unexplained) }))
      .filter(({ share, evidence }) => share > leastAdded && evidence > leastEvidence)
      .sort((first, second) => second.share - first.share);
    if (!best) break;
    chosen.push(best.candidate);
    rest.delete(best.candidate);
    takeOut(best.column, [...rest.values(), unexplained]);
  }
  return chosen;
}

/** Each gives an index with a deviation of 1. `columns` are those of `kept`, centred as `wear` is. */
function guessesFor(
  sample: Sample,
  kept: readonly Candidate[],
  columns: readonly Float64Array[],
  wear: Target,
  countdown: Target,
): Float64Array[] {
  const { secondIndexFailures, leastAdded } = settingsOf(sample.goal, "wear");
  // A ridge as large as the least that counts shares the weight among sensors that say the same.
  const guesses = [solver(gram(columns), leastAdded)(productsWith(wear.values, columns))];
  if (kept.length > 1 && sample.failures >= secondIndexFailures) {
    const near = kept.map(({ values }) => countdown.centred(values));
    const shares = takeOut(combination(near, guesses[0]), near);
    const widest = principalComponent(near);
    addScaled(widest, -dot(widest, shares), guesses[0]);
    guesses.push(widest);
  }
  return guesses.map((guess) => {
    const index = combination(columns, guess);
    const deviation = Math.sqrt(dot(index, index));
    return guess.map((weight) => weight / deviation || 0);
  });
}

function missingIn(column: Float32Array): number {
  let missing = 0;
  for (let row = 0; row < column.length; row++) if (Number.isNaN(column[row])) missing++;
  return missing;
}
