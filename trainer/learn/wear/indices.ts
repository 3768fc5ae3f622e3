/**
 * The indices of a pool: `wear`, which rises toward a failure, and `pattern`, which tells one kind of decline from
 * another. Their weights are fitted through a scorecard of smooth curves, which the trees then learn from.
 */
import { sum } from "../../../core/statistics.ts";
import type { Channel, Quantity } from "../../logic/syntax/syntax.ts";
import { standIns } from "../features/stand-ins.ts";
import { claimName } from "../pool/names.ts";
import { call, needed, roundedFor, signed, weightedSum } from "../pool/writing.ts";
import type { Lessons } from "../sample/lessons.ts";
import { outOfFold, refine, simplify } from "./fitting.ts";
import type { HealthLoss } from "./health.ts";
import { type Column, type Index, Scorecard } from "./scorecard.ts";
import type { Shortlist } from "./screening.ts";
import { viewsOf } from "./views.ts";

const INDEX_NAMES = ["wear", "pattern"];
/** Steps of fitting: with the first index, with both, and with what is left of them. */
const STEPS = [4, 8, 4];
const FOLDS = 4;

export interface Indices {
  /** The age, the views, and all that they rest on. */
  readonly channels: readonly Channel[];
  readonly age: string;
  /** The channels that the scorecard reads: views of the indices, and the age if that helps. */
  readonly views: readonly string[];
  readonly terms: number;
  /** The scorecard's estimate at each row. */
  readonly health: Float32Array;
  /** How many times as far it strays on lives that it was not fitted to. */
  readonly optimism: number;
}

export function learnIndices(
  lessons: Lessons,
  loss: HealthLoss,
  shortlist: Shortlist,
  mostTerms: number,
  taken: Set<string>,
): Indices {
  const columns = viewsOfInputs(lessons, shortlist, new Set(taken));
  const card = new Scorecard(loss, lessons.failures);
  const ages = Float32Array.from(lessons.rows, ({ run, frame }) => frame - run.start + 1);
  // Beside a sensor, a great age reads as slow wear, and would hide the failure of a long-lived machine.
  const ageIndex = columns.length === 0 ? card.addIndex([[ages]], [1], true) : undefined;
  for (const [position, guess] of shortlist.guesses.entries()) {
    card.addIndex(columns, guess, lessons.scarce);
    refine(card, STEPS[position]);
  }
  simplify(card, mostTerms);
  refine(card, STEPS[2]);

  const indices = card.indices.filter((index) => index !== ageIndex);
  const weightsIn = ({ terms }: Index) =>
    columns.map((own) => sum(terms.flatMap(({ views, at }) => (views === own ? card.parameters[at] : []))));
  const weights = indices.map(weightsIn);
  const inputs = backedInputs(lessons, shortlist, columns, weights[0] ?? [], taken);
  const age = { name: claimName("age", taken), value: call("age") };
  const channels = [age, ...shortlist.channels, ...inputs.filter((input) => !shortlist.channels.includes(input))];
  const views = ageIndex?.curves.length ? [age.name] : [];
  for (const [position, { curves }] of indices.entries()) {
    const name = claimName(INDEX_NAMES[position], taken);
    const value = indexOf(weights[position], inputs);
    const viewed = viewsOf(name, lessons, taken);
    // The second index only refines the first, so the pool can do without it.
    channels.push({ name, value: position > 0 ? call("otherwise", value, 0) : value }, ...viewed.channels);
    views.push(...curves.map(({ view }) => viewed.views[view].name));
  }
  const { health } = card.read();
  const folds = lessons.witnesses.map((life) => life % FOLDS);
  return {
    channels: needed(channels, [age.name, ...views]),
    age: age.name,
    views,
    terms: sum(indices.map(({ terms }) => terms.length)),
    health,
    optimism: Math.max(1, loss.strayOf(outOfFold(card, folds)) / loss.strayOf(health) || 1),
  };
}

/** By input, then by view. A missing value counts as the usual one. */
function viewsOfInputs(lessons: Lessons, { inputs, channels }: Shortlist, taken: Set<string>): (readonly Column[])[] {
  const byInput = inputs.map(({ name }) => viewsOf(name, lessons, taken));
  // One view of all the inputs, then the next: that is the order in which the monitor runs them four at a time.
  const viewed = byInput[0]?.channels.flatMap((_, at) => byInput.map((own) => own.channels[at])) ?? [];
  const names = byInput.flatMap(({ views }) => views.map(({ name }) => name));
  const columns = lessons.trace([...channels, ...viewed], names);
  for (const column of columns) zeroMissing(column);
  return byInput.map(({ views }, input) => columns.slice(input * views.length, (input + 1) * views.length));
}

function zeroMissing(column: Column): void {
  for (let row = 0; row < column.length; row++) if (Number.isNaN(column[row])) column[row] = 0;
}

/** Each input or, if it needs a stand-in, a channel that falls back on that. */
function backedInputs(
  lessons: Lessons,
  { inputs }: Shortlist,
  columns: readonly (readonly Column[])[],
  weights: readonly number[],
  taken: Set<string>,
): Channel[] {
  const found = standIns(
    lessons,
    columns.map(([recent]) => recent),
    weights,
  );
  return inputs.map((input, at) => {
    const standIn = found.get(at);
    if (!standIn) return input;
    const other = inputs[standIn.input].name;
    const name = claimName(`${input.name}_or_${other}`, taken);
    return { name, value: call("otherwise", input.name, signed(standIn.sign, other)) };
  });
}

/** The weightiest term first. An index of one term is that input itself. */
function indexOf(weights: readonly number[], inputs: readonly Channel[]): Quantity {
  const largest = Math.max(...weights.map(Math.abs));
  const terms = weights
    .map((weight, at) => [roundedFor(largest, weight), inputs[at].name] as const)
    .filter(([weight]) => weight !== 0)
    .sort(([first], [second]) => Math.abs(second) - Math.abs(first));
  return terms.length === 1 ? signed(...terms[0]) : call("index", weightedSum(0, terms));
}
