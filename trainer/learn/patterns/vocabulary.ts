/** What formulas are built from: the first atoms to try, the thresholds that they may move to, and spans of time. */
import type { Signal } from "../../../core/signal.ts";
import { median, sum } from "../../../core/statistics.ts";
import type { Fleet } from "../../data/fleet.ts";
import type { Atom, Comparison } from "../../logic/syntax/syntax.ts";
import type { Columns, Track } from "./columns.ts";
import type { Conditioned } from "./conditioning.ts";
import { isThreshold } from "./shapes.ts";

const SAMPLED_VALUES = 4096;
const MAX_CUTS = 768;
/** The shares of frames that a signal's first thresholds set apart, at either end; the likeliest first. */
const TAILS = [0.08, 0.3, 0.02, 0.003];
const TALLY_TAILS = [0.08, 0.15, 0.3, 0.5, 0.7];
/** A signal of at most this many whole values may be a code, so each of them is also an atom. */
const MAX_CODES = 40;
/** A gap parts two levels if its share of the range, times the distinct values on its thinner side, exceeds this. */
const CLEAR_GAP = 3;
/** No category that is rarer than one frame in this many failed lives can explain much. */
const MAX_FAILURES_PER_SIGHTING = 200;

export interface Vocabulary {
  readonly atoms: readonly Atom[];
  readonly signals: number;
  /** For each category or code, how many values it has. */
  readonly values: ReadonlyMap<string, number>;
  /** For each numeric channel that has two levels, the readings on either side of the gap between them. */
  readonly gaps: ReadonlyMap<string, Gap>;
  readonly medians: ReadonlyMap<string, number>;
  /** For each numeric channel, rising. */
  readonly cuts: ReadonlyMap<string, readonly number[]>;
  /** For each rise over several frames, which is a `count` in disguise, the atom that it counts. */
  readonly counted: ReadonlyMap<string, Atom>;
  readonly time: TimeScales;
}

interface Gap {
  readonly low: number;
  readonly high: number;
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
  const [cuts, gaps, medians] = [new Map<string, number[]>(), new Map<string, Gap>(), new Map<string, number>()];
  for (const channel of channels.filter(({ role }) => role !== "clock")) {
    const sorted = sampleOf(columns.of(channel.name, fleet.lives), channel.role === "tally");
    const distinct = Float32Array.from(new Set(sorted));
    if (distinct.length < 2) continue;
    const ladder = cutsOf(distinct);
    cuts.set(channel.name, ladder);
    medians.set(channel.name, sorted[sorted.length >> 1]);
    const gap = channel.role === "tally" ? { low: distinct[0], high: distinct[1] } : gapIn(distinct);
    if (gap) gaps.set(channel.name, gap);
    atoms.push(...numericAtoms(channel, sorted, distinct, ladder, gap));
  }
  const values = new Map<string, number>();
  for (const { name } of atoms.filter((atom) => !isThreshold(atom))) values.set(name, (values.get(name) ?? 0) + 1);
  const counted = new Map<string, Atom>();
  for (const { name, signal, span = 1 } of channels) {
    const step = span > 1 && channels.find((other) => other.signal === signal && other.span === 1);
    if (step) counted.set(name, { kind: "compare", name: step.name, comparison: ">", value: 0 });
  }
  return { atoms, signals: fleet.signals.length, values, gaps, medians, cuts, counted, time };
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

/** Noise thins out toward its ends, so a gap counts by its width times the values that lie beyond it. */
function gapIn(distinct: Float32Array): Gap | undefined {
  const last = distinct.length - 1;
  let [best, most] = [0, 0];
  for (let at = 0; at < last; at++) {
    const clearness =
      ((distinct[at + 1] - distinct[at]) / (distinct[last] - distinct[0])) * Math.min(at + 1, last - at);
    if (clearness > most) [best, most] = [at, clearness];
  }
  return most > CLEAR_GAP || last === 1 ? { low: distinct[best], high: distinct[best + 1] } : undefined;
}

function numericAtoms(
  { name, role, span }: Conditioned,
  sorted: Float32Array,
  distinct: Float32Array,
  cuts: readonly number[],
  gap?: Gap,
): Atom[] {
  const atoms = (comparison: Comparison, values: Iterable<number>) =>
    [...new Set(values)].map((value): Atom => ({ kind: "compare", name, comparison, value }));
  const cutAt = (share: number) => cuts[placeAmong(cuts, sorted[Math.floor(share * sorted.length)])];
  if (role === "tally") {
    // It mostly rests at its least value, so its upper thresholds divide the readings above that.
    const risen = 1 - (sorted.lastIndexOf(sorted[0]) + 1) / sorted.length;
    const upper = atoms(">", [cuts[0], ...TALLY_TAILS.map((tail) => cutAt(1 - tail * risen))]);
    return span ? upper : [...upper, ...atoms("<=", TALLY_TAILS.map(cutAt))];
  }
  const parting = gap ? [roundestBetween(gap.low, gap.high)] : [];
  const isCode = distinct.length <= MAX_CODES && distinct.every(Number.isInteger);
  return [
    ...atoms("==", isCode ? distinct : []),
    ...atoms(">", [...parting, ...TAILS.map((tail) => cutAt(1 - tail))]),
    ...atoms("<=", [...parting, ...TAILS.map(cutAt)]),
  ];
}
