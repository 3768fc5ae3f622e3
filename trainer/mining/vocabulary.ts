/** What formulas are built from: the first atoms to try, the thresholds that they may move to, and spans of time. */
import type { Signal } from "../../host/description.ts";
import type { Fleet } from "../data/fleet.ts";
import { median } from "../evaluation/statistics.ts";
import type { Atom, Comparison } from "../logic/syntax.ts";
import type { Conditioned } from "./conditioning.ts";
import type { Readings } from "./truths.ts";

const SAMPLED_VALUES = 16_384;
const MAX_CUTS = 512;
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
  /** The channels that sum up several frames, and so have a `count` hidden in them. */
  readonly spanning: ReadonlySet<string>;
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
  readings: Readings,
  time: TimeScales,
): Vocabulary {
  const atoms = fleet.signals.flatMap((signal) => (signal.categories ? categoryAtoms(signal, fleet, readings) : []));
  const cuts = new Map<string, number[]>();
  for (const channel of channels.filter(({ role }) => role !== "clock")) {
    const sorted = sampleOf(readings.column(channel.name), channel.role === "tally");
    const distinct = sorted.filter((value, at) => value !== sorted[at - 1]);
    if (distinct.length < 2) continue;
    cuts.set(channel.name, cutsOf(distinct));
    atoms.push(...numericAtoms(channel, sorted, distinct, cutsOf(distinct)));
  }
  const spanning = new Set(channels.filter(({ span = 1 }) => span > 1).map(({ name }) => name));
  return { atoms, cuts, spanning, time };
}

function categoryAtoms({ name, categories = [] }: Signal, { lives }: Fleet, readings: Readings): Atom[] {
  const sightings = new Int32Array(categories.length);
  const failed = readings.column(name).filter((_, life) => lives[life].ending === "failed");
  for (const codes of failed) for (const code of codes) sightings[code]++;
  return categories
    .filter((_, code) => sightings[code] * MAX_FAILURES_PER_SIGHTING > failed.length)
    .map((value) => ({ kind: "category", name, comparison: "==", value }));
}

/** Sorted, with each life's greatest value, which an even sample would lose. A tally's falls count as no rise. */
function sampleOf(column: readonly Float32Array[], tally: boolean): Float32Array {
  const frames = column.reduce((total, values) => total + values.length, 0);
  const stride = Math.ceil(frames / SAMPLED_VALUES) | 1;
  const sample: number[] = [];
  let skipped = 0;
  for (const values of column) {
    let greatest = -Infinity;
    for (let frame = 0; frame < values.length; frame++) if (values[frame] > greatest) greatest = values[frame];
    for (; skipped < values.length; skipped += stride) sample.push(values[skipped]);
    skipped -= values.length;
    if (stride > 1) sample.push(greatest);
  }
  return Float32Array.from(sample.filter((value) => Number.isFinite(value) && (!tally || value >= 0))).sort();
}

/** Between neighbouring values; where there are too many, closest together in the tails, where causes lie. */
function cutsOf(distinct: Float32Array): number[] {
  const last = distinct.length - 1;
  const ranks = Array.from({ length: MAX_CUTS + 1 }, (_, step) => (1 - Math.cos((Math.PI * step) / MAX_CUTS)) / 2);
  const picked = [...new Set(ranks.map((share) => distinct[Math.round(share * last)]))];
  if (distinct.every(Number.isInteger)) return picked.slice(0, -1);
  return picked.slice(1).map((above, at) => roundestBetween(picked[at], above));
}

/** The number with the fewest digits in the middle half of an interval. */
export function roundestBetween(low: number, high: number): number {
  const middle = (low + high) / 2;
  for (let digits = 0; digits < 9; digits++) {
    const rounded = digits === 0 ? 0 : Number(middle.toPrecision(digits));
    if (4 * Math.abs(rounded - middle) <= high - low) return rounded;
  }
  return middle;
}

/** The position of the first cut that is not below the value, or of the last cut. */
export function placeAmong(cuts: readonly number[], value: number): number {
  const place = cuts.findIndex((cut) => cut >= value);
  return place < 0 ? cuts.length - 1 : place;
}

function numericAtoms(
  { name, role }: Conditioned,
  sorted: Float32Array,
  distinct: Float32Array,
  cuts: readonly number[],
): Atom[] {
  const atoms = (comparison: Comparison, values: Iterable<number>) =>
    [...new Set(values)].map((value): Atom => ({ kind: "compare", name, comparison, value }));
  const cutAt = (share: number) => cuts[placeAmong(cuts, sorted[Math.floor(share * sorted.length)])];
  const upper = TAILS.map((tail) => cutAt(1 - tail));
  if (role === "tally") return atoms(">", [cuts[0], ...upper]);
  const codes = distinct.length <= MAX_CODES && distinct.every(Number.isInteger) ? atoms("==", distinct) : [];
  return [...codes, ...atoms(">", upper), ...atoms("<=", TAILS.map(cutAt))];
}
