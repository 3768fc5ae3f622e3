/**
 * The indices of a pool: `wear`, which rises toward a failure, and `pattern`, which tells one kind of decline from
 * another. Their weights are fitted through a scorecard of smooth curves, which the trees then learn from.
 */
import { deviation, mean } from "../evaluation/statistics.ts";
import { claimName } from "../learning/names.ts";
import type { Channel, Quantity } from "../logic/syntax.ts";
import { fit, simplify } from "./fitting.ts";
import type { HealthLoss } from "./health.ts";
import type { Conditioning, Input } from "./inputs.ts";
import type { Lessons } from "./lessons.ts";
import { type Evidence, type Index, Scorecard } from "./scorecard.ts";
import type { Shortlist } from "./screening.ts";
import { VIEWS, viewChannels } from "./views.ts";
import { call, quantity, roundedFor, weightedSum } from "./writing.ts";

const INDEX_NAMES = ["wear", "pattern"];

export interface Indices {
  /** The views, and all that they rest on. */
  readonly channels: readonly Channel[];
  /** The channels that the scorecard reads: views of the indices, and the age if that helps. */
  readonly views: readonly string[];
  readonly terms: number;
  /** The scorecard's estimate at each row. */
  readonly health: Float32Array;
}

export interface Materials extends Shortlist, Pick<Conditioning, "channels"> {
  readonly lessons: Lessons;
  readonly loss: HealthLoss;
  /** The channel that counts a life's frames; it is among `channels`. */
  readonly age: string;
}

export function learnIndices(materials: Materials, mostTerms: number, taken: Set<string>): Indices {
  const { lessons, inputs, indices: guesses } = materials;
  const card = new Scorecard(evidenceOf(materials, taken));
  card.addIndex(guesses[0]);
  if (ageTells(lessons)) card.addAge();
  fit(card, 4);
  if (guesses[1]) card.addIndex(guesses[1]);
  fit(card, 6);
  simplify(card, mostTerms);
  fit(card, 4);

  const channels = [...materials.channels];
  const views = card.curves.some(({ index }) => !index) ? [materials.age] : [];
  for (const [position, index] of card.indices.entries()) {
    const name = claimName(INDEX_NAMES[position], taken);
    const value = written(card, index, inputs);
    const viewed = viewChannels(name, lessons, taken);
    // The second index only refines the first, so the pool can do without it.
    channels.push({ name, value: position > 0 ? call("otherwise", value, 0) : value }, ...viewed);
    views.push(...card.curves.flatMap((curve) => (curve.index === index ? viewed[curve.view].name : [])));
  }
  const terms = card.indices.reduce((total, index) => total + index.terms.length, 0);
  return { channels, views, terms, health: card.evidence.ages.map((_, row) => card.healthAt(card.parameters, row)) };
}

function evidenceOf({ lessons, loss, inputs, channels, age }: Materials, taken: ReadonlySet<string>): Evidence {
  const names = new Set(taken);
  const byInput = inputs.map(({ name }) => viewChannels(name, lessons, names));
  const views = VIEWS.flatMap((_, view) => byInput.map((viewed) => viewed[view]));
  const [ages, ...columns] = lessons.trace([...channels, ...views], [age, ...views.map(({ name }) => name)]);
  const viewed = new Float32Array(ages.length * views.length);
  for (const [position, column] of columns.entries()) {
    for (let row = 0; row < column.length; row++) viewed[row * views.length + position] = column[row] || 0;
  }
  return { inputs: inputs.length, views: VIEWS.length, viewed, ages, loss, failures: lessons.failures };
}

/** Where records were cut to a length, or most are still open, a frame's age tells of the cut and not of the fault. */
function ageTells({ fleet: { lives } }: Lessons): boolean {
  const lengths = lives.filter(({ ending }) => ending === "failed").map(({ frameCount }) => frameCount);
  return 2 * lengths.length > lives.length && deviation(lengths) > 0.05 * mean(lengths);
}

/** The weightiest term first. An index of one term is that input itself. */
function written({ parameters }: Scorecard, { at, terms }: Index, inputs: readonly Input[]): Quantity {
  const largest = Math.max(...terms.map((term) => Math.abs(parameters[at + term])));
  if (terms.length === 1) {
    const { name } = inputs[terms[0]];
    return parameters[at + terms[0]] < 0 ? weightedSum(0, [[-1, name]]) : quantity(name);
  }
  const weighed = terms
    .map((term) => [roundedFor(largest, parameters[at + term]), inputs[term].name] as const)
    .sort(([first], [second]) => Math.abs(second) - Math.abs(first));
  return call("index", weightedSum(0, weighed));
}
