/** Fits the model of wear: which features, their weights in the indices, and the curves on those and on ages. */
import { deviation, mean } from "../../../core/statistics.ts";
import type { Life } from "../../data/fleet.ts";
import type { Quantity } from "../../logic/syntax/syntax.ts";
import type { Features } from "../features/features.ts";
import { call, quantity } from "../pool/writing.ts";
import { isBrief } from "../sample/runs.ts";
import type { Sample } from "../sample/sample.ts";
import type { Room } from "../selection/proposer.ts";
import { settingsOf } from "../settings/settings.ts";
import { refine, simplify } from "./fitting.ts";
import { HealthLoss } from "./loss.ts";
import { type Index, type Input, Scorecard, scalesOf } from "./scorecard.ts";
import { shortlist } from "./screening.ts";
import type { Addend } from "./stand-ins.ts";
import { viewsOf } from "./views.ts";

export interface Model {
  readonly card: Scorecard;
  /** What each input of the card's indices is. */
  readonly features: ReadonlyMap<Input, Addend>;
  /** The indices that are no sum of features, but an age. */
  readonly ages: ReadonlyMap<Index, Quantity>;
  /** The lives that something other than wear ended. */
  readonly sudden: ReadonlySet<Life>;
}

/** A model with one index, and the way to a second if there is a guess at one. */
interface Draft extends Model {
  readonly addSecond?: (card: Scorecard, sign: number) => void;
}

export function fitModel(sample: Sample, all: Features, room: Room): Model {
  // Sudden failures are judged by one index, since a second could learn them by heart. Each refit shows more of them.
  let draft = draftWithout(new Set(), sample, all, room);
  for (let refits = 0; refits < draft.card.settings.refits; refits++) {
    const sudden = suddenFailures(draft.card);
    if (sudden.size <= draft.sudden.size) break;
    draft = draftWithout(sudden, sample, all, room);
  }
  const card = withSecondIndex(draft);
  simplify(card, room.indexTerms);
  do refine(card);
  while (simplify(card, room.indexTerms));
  return { ...draft, card };
}

/** Nothing is learned from the frames near the `sudden` failures. */
function draftWithout(sudden: ReadonlySet<Life>, sample: Sample, all: Features, room: Room): Draft {
  const weightsOf = (own: Sample) =>
    own.column(({ run, left, weight }) =>
      (left < own.reach && sudden.has(run.life)) || isBrief(run, own.goal) ? 0 : weight,
    );
  // The alarm takes one formula.
  const { features, guesses } = shortlist(all, weightsOf(all.sample), room.formulas - 1);
  const inputs = inputsOf(sample, all, features);
  const card = new Scorecard(sample, new HealthLoss(sample, whereKnown(weightsOf(sample), inputs, guesses[0])));
  const ages = new Map(
    agesOf(sample, all, features.length === 0).map(([age, values]) => [
      card.addIndex([inputOf([values])], [1], [1], true),
      age,
    ]),
  );
  const directions = viewsOf(sample).map(({ direction }) => direction);
  const [first, second] = guesses;
  if (first) card.addIndex(inputs, first, directions, sample.scarce);
  refine(card);
  const addSecond = (to: Scorecard, sign: number) => {
    const weights = second.map((weight) => sign * weight);
    to.addIndex(inputs, weights, directions, false);
  };
  const byInput = new Map(inputs.map((input, at) => [input, features[at]]));
  return { card, ages, sudden, features: byInput, addSecond: second && addSecond };
}

/** Nothing but a fit tells which way of it is the worse. */
function withSecondIndex({ card, addSecond }: Draft): Scorecard {
  if (!addSecond) return card;
  const [one, other] = [1, -1].map((sign) => {
    const both = card.copy();
    addSecond(both, sign);
    return { both, loss: refine(both) };
  });
  return (one.loss <= other.loss ? one : other).both;
}

/** With the sample's dropouts. A category is more often a setting than a sensor, so it is never dropped. */
function inputsOf(sample: Sample, { channels }: Features, features: readonly Addend[]): Input[] {
  const views = viewsOf(sample);
  // One view of all the features, then the next: that is the order in which the monitor runs them four at a time.
  const values = views.flatMap(({ of }) => features.map(({ reading }) => of(reading)));
  const columns = sample.evaluate(channels, values);
  const sensors = [...new Set(features.flatMap(({ signal, test }) => (test ? [] : [signal])))];
  return features.map(({ signal, test, hasStandIn }, at) => {
    if (!test && !hasStandIn) sample.dropOut(columns[at], sensors.indexOf(signal));
    return inputOf(views.map((_, view) => columns[view * features.length + at]));
  });
}

/** It is missing wherever the first column is. */
function inputOf(columns: readonly Float32Array[]): Input {
  const missing: number[] = [];
  for (let row = 0; row < columns[0].length; row++) if (Number.isNaN(columns[0][row])) missing.push(row);
  for (const column of columns) for (const row of missing) column[row] = 0;
  return { columns, missingRows: Int32Array.from(missing) };
}

/** The weights, with none for the rows at which so much of the index is missing that the monitor may give no answer. */
function whereKnown(weights: Float32Array, inputs: readonly Input[], guess: Float64Array): Float32Array {
  const terms = inputs.map((input, at) => ({ at, input }));
  const scales = scalesOf(terms, guess, weights.length);
  return weights.map((weight, row) => (scales[row] > 3 / 2 ? 0 : weight));
}

/** The clocks or, with none, the frames that the monitor has seen. Each has its value at the rows. */
function agesOf(sample: Sample, { clocks }: Features, isAlone: boolean): [Quantity, Float32Array][] {
  // An age that nobody has stated must not blind the sensors.
  const known = clocks.map(({ name, usual = 0 }) => (isAlone ? quantity(name) : call("otherwise", name, usual)));
  const ages = known.length === 0 && (isAlone || doesAgeTell(sample)) ? [call("age")] : known;
  return sample.evaluate([], ages).map((values, at) => [ages[at], values]);
}

/** Where records were cut to a length, or most are still open, a frame's age tells of the cut and not of the fault. */
function doesAgeTell({ fleet: { lives }, goal }: Sample): boolean {
  const lengths = lives.filter(({ ending }) => ending === "failed").map(({ frameCount }) => frameCount);
  const open = lives.filter(({ ending }) => ending === "open").length;
  return lengths.length > open && deviation(lengths) > settingsOf(goal, "wear").cutLengths * mean(lengths);
}

/** The lives that to the last looked far from a failure. Something else ended them, so they would mislead. */
function suddenFailures(card: Scorecard): Set<Life> {
  const { sample, loss, settings } = card;
  const { health } = card.read();
  const least = new Map<Life, number>();
  for (const [row, { run, left }] of sample.rows.entries()) {
    if (!run.variant && left <= sample.goal.lead) least.set(run.life, Math.min(health[row], least.get(run.life) ?? 1));
  }
  const sudden = [...least].filter(([, last]) => last > settings.suddenHealth * loss.atLead).map(([life]) => life);
  return new Set(sudden.length <= settings.mostSudden * least.size ? sudden : []);
}
