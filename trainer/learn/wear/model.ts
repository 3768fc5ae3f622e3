/** Fits the model of wear: which features, their weights in the indices, and the curves on those and on ages. */
import { deviation, mean } from "../../../core/statistics.ts";
import type { Life } from "../../data/fleet.ts";
import type { Quantity } from "../../logic/syntax/syntax.ts";
import type { Feature, Features } from "../features/features.ts";
import { call, quantity } from "../pool/writing.ts";
import type { Sample } from "../sample/sample.ts";
import type { Room } from "../selection/proposer.ts";
import { refine, simplify } from "./fitting.ts";
import { HealthLoss } from "./loss.ts";
import { type Index, type Input, Scorecard } from "./scorecard.ts";
import { shortlist } from "./screening.ts";
import { viewsOf } from "./views.ts";

export interface Model {
  readonly card: Scorecard;
  /** What each input of the card's indices is. */
  readonly features: ReadonlyMap<Input, Feature>;
  /** The indices that are no sum of features, but an age. */
  readonly ages: ReadonlyMap<Index, Quantity>;
}

/** `whole` is the sample without its variants, and `all` are its features. */
export function fitModel(sample: Sample, whole: Sample, all: Features, room: Room): Model {
  const first = fitWithout(new Set(), sample, whole, all, room);
  const sudden = suddenFailures(first.card);
  return sudden.size > 0 ? fitWithout(sudden, sample, whole, all, room) : first;
}

function fitWithout(setAside: ReadonlySet<Life>, sample: Sample, whole: Sample, all: Features, room: Room): Model {
  const weightsOf = (own: Sample) =>
    own.column(({ run, left, weight }) =>
      (left < own.reach && setAside.has(run.life)) ||
      (run.variant && run.life.frameCount - run.start < 2 * own.goal.lead)
        ? 0
        : weight,
    );
  // The alarm takes one formula.
  const { features, guesses } = shortlist(whole, weightsOf(whole), all, room.formulas - 1);
  const inputs = inputsOf(sample, all, features);
  const card = new Scorecard(sample, new HealthLoss(sample, weightsOf(sample)));
  const ages = new Map(
    agesOf(sample, features.length === 0).map(([age, values]) => [
      card.addIndex([inputOf([values])], [1], true, [1]),
      age,
    ]),
  );
  const signs = viewsOf(sample).map(({ sign }) => sign);
  for (const guess of guesses) {
    card.addIndex(inputs, guess, sample.scarce, signs);
    refine(card);
  }
  if (guesses.length === 0) refine(card);
  simplify(card, room.indexTerms);
  refine(card);
  return { card, ages, features: new Map(inputs.map((input, at) => [input, features[at]])) };
}

function inputsOf(sample: Sample, { channels }: Features, features: readonly Feature[]): Input[] {
  const views = viewsOf(sample);
  // One view of all the features, then the next: that is the order in which the monitor runs them four at a time.
  const viewed = views.flatMap(({ suffix, of }) =>
    features.map(({ name }) => ({ name: `\0${suffix}${name}`, value: of(name) })),
  );
  const columns = sample.trace(
    [...channels, ...viewed],
    viewed.map(({ name }) => name),
  );
  return features.map((_, at) => inputOf(views.map((_, view) => columns[view * features.length + at])));
}

function inputOf(columns: readonly Float32Array[]): Input {
  const missing: number[] = [];
  for (let row = 0; row < columns[0].length; row++) if (Number.isNaN(columns[0][row])) missing.push(row);
  for (const column of columns) for (const row of missing) column[row] = 0;
  return { columns, missingRows: Int32Array.from(missing) };
}

/** The ages of the machine's parts, and the frames that the monitor has seen, each with its value at the rows. */
function agesOf(sample: Sample, isAlone: boolean): [Quantity, Float32Array][] {
  const ages = sample.fleet.signals.flatMap(({ name, ageOf }, position): [Quantity, Float32Array][] =>
    ageOf === undefined ? [] : [[quantity(name), sample.readings(position)]],
  );
  if (ages.length > 0 || !(isAlone || doesAgeTell(sample))) return ages;
  return [[call("age"), sample.column(({ run, frame }) => frame - run.start + 1)]];
}

/** Where records were cut to a length, or most are still open, a frame's age tells of the cut and not of the fault. */
function doesAgeTell({ fleet: { lives } }: Sample): boolean {
  const lengths = lives.filter(({ ending }) => ending === "failed").map(({ frameCount }) => frameCount);
  const open = lives.filter(({ ending }) => ending === "open").length;
  return lengths.length > open && deviation(lengths) > 0.05 * mean(lengths);
}

/** The lives that still looked sound just before they failed. Something else ended them, so they would mislead. */
function suddenFailures(card: Scorecard): Set<Life> {
  const { sample, loss, settings } = card;
  const { health } = card.read();
  const lastHealth = new Map<Life, number>();
  for (const [row, { run, left }] of sample.rows.entries()) {
    if (!run.variant && left <= sample.goal.lead) lastHealth.set(run.life, health[row]);
  }
  const sudden = [...lastHealth].filter(([, last]) => last > settings.suddenHealth * loss.atLead).map(([life]) => life);
  return new Set(sudden.length <= 0.7 * lastHealth.size ? sudden : []);
}
