/** What formulas are built from: the first atoms to try, the thresholds that they may move to, and spans of time. */
import type { Signal } from "../../host/description.ts";
import type { Fleet } from "../data/fleet.ts";
import { median, sum } from "../evaluation/statistics.ts";
import type { Atom, Comparison } from "../logic/syntax.ts";
import type { Columns, Track } from "./columns.ts";
import type { Conditioned } from "./conditioning.ts";

const SAMPLED_VALUES = 4096;
const MAX_CUTS = 768;
/** The shares of frames that a signal's first thresholds set apart, at either end. */
const TAILS = [0.3, 0.08, 0.02, 0.003];
/** A signal of at most this many whole values may be a code, so each of them is also an atom. */
const MAX_CODES = 40;
/** No category that is rarer than one frame in this many failed lives can explain much. */
const MAX_FAILURES_PER_SIGHTING = 200;

export interface Vocabulary {
  readonly atoms: readonly Atom[];
  /** For each numeric channel, rising. */
  readonly cuts: ReadonlyMap<string, readonly number[]>;
  /** For each rise over several frames, which is a `count` in disguise, the atom that it counts. */
  readonly counted: ReadonlyMap<string, Atom>;
  readonly time: TimeScales;
}

export interface TimeScales {
  /** The bounds that a new operator is tried with. */
  readonly spans: readonly number[];
  /** How far back a formula may look, in all. */
  readonly reach: number;
}

/** No formula may look back over more than half of a usual life, so none can tell a unit's age. */
export function timeScales({ lives }: Fleet, lead: number): TimeScales {
  const usualLife = median(lives.map(({ frameCount }) => frameCount));
  const reach = Math.max(2, Math.floor(Math.min(usualLife / 2, Math.max(8 * lead, 256))));
  const [shortest, longest] = [Math.min(3, reach), Math.min(reach, Math.max(2 * lead, 60))];
  const steps = Math.min(5, Math.ceil(Math.log(longest / shortest)));
  const spans = Array.from({ length: steps }, (_, step) => shortest * (longest / shortest) ** (step / steps));
  return { spans: [...spans.map(Math.round), longest], reach };
}

export function vocabularyOf(
  fleet: Fleet,
  channels: readonly Conditioned[],
  columns: Columns,
  time: TimeScales,
): Vocabulary {
  const atoms = fleet.signals.flatMap((signal) => (signal.categories ? categoryAtoms(signal, fleet, columns) : []));
  const cuts = new Map<string, number[]>();
  for (const channel of channels.filter(({ role }) => role !== "clock")) {
    const sorted = sampleOf(columns.of(channel.name, fleet.lives), channel.role === "tally");
    const distinct = Float32Array.from(new Set(sorted));
    if (distinct.length < 2) continue;
    const ladder = cutsOf(distinct);
    cuts.set(channel.name, ladder);
    atoms.push(...numericAtoms(channel, sorted, distinct, ladder));
  }
  const counted = new Map<string, Atom>();
  for (const { name, signal, span = 1 } of channels) {
    const step = span > 1 && channels.find((other) => other.signal === signal && other.span === 1);
    if (step) counted.set(name, { kind: "compare", name: step.name, comparison: ">", value: 0 });
  }
  return { atoms, cuts, counted, time };
}

function categoryAtoms({ name, categories = [] }: Signal, { lives }: Fleet, columns: Columns): Atom[] {
  const sightings = new Int32Array(categories.length);
  const failed = columns.of(
    name,
    lives.filter(({ ending }) => ending === "failed"),
  );
  for (const { values } of failed) for (let frame = 0; frame < values.length; frame++) sightings[values[frame]]++;
  return categories
    .filter((_, code) => sightings[code] * MAX_FAILURES_PER_SIGHTING > failed.length)
    .map((value) => ({ kind: "category", name, comparison: "==", value }));
}

/** Sorted, with each life's greatest value, which an even sample would lose. A tally's falls count as no rise. */
function sampleOf(column: readonly Track[], tally: boolean): Float32Array {
  const stride = Math.ceil(sum(column.map(({ values }) => values.length)) / SAMPLED_VALUES) | 1;
  const sample = new Float32Array(SAMPLED_VALUES + column.length);
  let [size, frame] = [0, 0];
  const take = (value: number) => {
    if (Number.isFinite(value) && (!tally || value >= 0)) sample[size++] = value;
  };
  for (const { values, greatest } of column) {
    for (; frame < values.length; frame += stride) take(values[frame]);
    frame -= values.length;
    if (stride > 1) take(greatest);
  }
  return sample.subarray(0, size).sort();
}

/** Between neighbouring values; where there are too many, closest together in the tails, where causes lie. */
function cutsOf(distinct: Float32Array): number[] {
  const last = distinct.length - 1;
  const ranks = Array.from({ length: MAX_CUTS + 1 }, (_, step) => (1 - Math.cos((Math.PI * step) / MAX_CUTS)) / 2);
  const picked = [...new Set(ranks.map((share) => distinct[Math.round(share * last)]))];
  if (distinct.every(Number.isInteger)) return picked.slice(0, -1);
  return picked.slice(1).map((above, at) => roundestBetween(picked[at], above));
}

/** A number of few digits in the middle half of an interval, which must not be empty. */
export function roundestBetween(low: number, high: number): number {
  const middle = (low + high) / 2;
  for (let power = Math.ceil(Math.log10(high - low)) + 1; ; power--) {
    const rounded =
      power < 0 ? Math.round(middle * 10 ** -power) / 10 ** -power : Math.round(middle / 10 ** power) * 10 ** power;
    if (4 * Math.abs(rounded - middle) <= high - low) return rounded + 0;
  }
}

/** The position of the first cut that is not below the value, or of the last cut. */
export function placeAmong(cuts: readonly number[], value: number): number {
  const place = cuts.findIndex((cut) => cut >= value);
  return place < 0 ? cuts.length - 1 : place;
}

/** The cut that best splits the values into two groups (Otsu's): for a signal with two levels, the gap between them. */
function valleyOf(sorted: Float32Array, cuts: readonly number[]): number {
  const centre = sum(sorted) / sorted.length;
  let [below, excess, best, most] = [0, 0, cuts[0], 0];
  for (const cut of cuts) {
    for (; sorted[below] <= cut; below++) excess += sorted[below] - centre;
    const apart = excess ** 2 / (below * (sorted.length - below));
    if (apart > most) [best, most] = [cut, apart];
  }
  return best;
}

function numericAtoms(
  { name, role, span }: Conditioned,
  sorted: Float32Array,
  distinct: Float32Array,
  cuts: readonly number[],
): Atom[] {
  const atoms = (comparison: Comparison, values: Iterable<number>) =>
    [...new Set(values)].map((value): Atom => ({ kind: "compare", name, comparison, value }));
  const cutAt = (share: number) => cuts[placeAmong(cuts, sorted[Math.floor(share * sorted.length)])];
  const upper = TAILS.map((tail) => cutAt(1 - tail));
  if (span) return atoms(">", [cuts[0], ...upper]);
  const valley = valleyOf(sorted, cuts);
  const codes =
    role === "level" && distinct.length <= MAX_CODES && distinct.every(Number.isInteger) ? atoms("==", distinct) : [];
  return [
    ...codes,
    ...atoms(">", role === "tally" ? [cuts[0], ...upper] : [valley, ...upper]),
    ...atoms("<=", [valley, ...TAILS.map(cutAt)]),
  ];
}
