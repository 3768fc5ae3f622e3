/** What formulas are built from: the first atoms to try, the thresholds that they may move to, and spans of time. */
import { median, sum } from "../../../core/statistics.ts";
import type { Life } from "../../data/fleet.ts";
import type { Atom, Comparison } from "../../logic/syntax/syntax.ts";
import type { LearnerSettings } from "../settings/settings.ts";
import type { Column, Columns } from "./columns.ts";
import { firstFrom, type Track, valuesOf } from "./tracks.ts";

/** Enough to place the cuts by. */
const READINGS_PER_CUT = 5;

export type Settings = LearnerSettings["patterns"];

/** What a sample of lives shows of one column. */
export interface Terms {
  readonly atoms: readonly Atom[];
  /** The median, or the commonest category. */
  readonly usual: number;
  /** Rising. A category has none. */
  readonly cuts: readonly number[];
  /** How many values it has, if it is a category or may be a code. */
  readonly values?: number;
  /** If it has two levels, the readings on either side of the gap between them. */
  readonly gap?: readonly [low: number, high: number];
  /** A rise over several frames is a `count` in disguise. This is the atom that it counts. */
  readonly counted?: Atom;
  readonly column: Column;
}

export interface TimeScales {
  /** The bounds that a new operator is tried with. */
  readonly spans: readonly number[];
  /** How far back a formula may look, in all. */
  readonly reach: number;
}

export interface Vocabulary extends TimeScales {
  readonly terms: ReadonlyMap<string, Terms>;
  readonly signals: number;
  readonly settings: Settings;
}

/** No formula may look back over more than half of a usual life, so none can tell its age. */
export function timeScales(lives: readonly Life[], lead: number, settings: Settings): TimeScales {
  const scale = Math.max(lead, settings.shortestLead);
  const usualLife = median(lives.map(({ frameCount }) => frameCount));
  const reach = Math.max(2, Math.floor(Math.min(usualLife / 2, settings.reach * scale)));
  const longest = Math.min(reach, 2 * scale);
  // About a factor of e apart, from e up.
  const count = Math.max(1, Math.round(Math.log(longest)));
  return { spans: Array.from({ length: count }, (_, at) => Math.round(longest ** ((at + 1) / count))), reach };
}

export function termsOf(columns: Columns, lives: readonly Life[], settings: Settings): Map<string, Terms> {
  const terms = columns.all.flatMap((column): [string, Terms][] => {
    const tracks = columns.of(column.name, lives);
    const own = column.kind === "category" ? ofCategory(column, tracks, lives) : ofNumber(column, tracks, settings);
    const rise =
      (column.span ?? 1) > 1 && columns.all.find(({ signal, span }) => signal === column.signal && span === 1);
    const counted: Atom | undefined = rise
      ? { kind: "compare", name: rise.name, comparison: ">", value: 0 }
      : undefined;
    return own ? [[column.name, { ...own, counted, column }]] : [];
  });
  return new Map(terms);
}

/** A category that no failed life shows can explain nothing. */
function ofCategory({ name, signal }: Column, tracks: readonly Track[], lives: readonly Life[]): Omit<Terms, "column"> {
  const { categories = [] } = signal;
  const sightings = categories.map(() => 0);
  for (const values of tracks.filter((_, at) => lives[at].ending === "failed").map(valuesOf)) {
    for (let frame = 0; frame < values.length; frame++) if (values[frame] >= 0) sightings[values[frame]]++;
  }
  const seen = categories.filter((_, code) => sightings[code] > 0);
  const atoms = seen.map((value): Atom => ({ kind: "category", name, comparison: "==", value }));
  return { atoms, usual: sightings.indexOf(Math.max(...sightings)), cuts: [], values: seen.length };
}

function ofNumber(
  { name, signal, kind, span, value }: Column,
  tracks: readonly Track[],
  settings: Settings,
): Omit<Terms, "column"> | undefined {
  const sorted = sampleOf(tracks, READINGS_PER_CUT * settings.cuts, kind === "count" ? 0 : -Infinity);
  const distinct = sorted.filter((value, at) => value !== sorted[at - 1]);
  if (distinct.length < 2) return undefined;
  const known = { usual: sorted[sorted.length >> 1], cuts: cutsOf(distinct, settings.cuts) };
  const atoms = (comparison: Comparison, values: Iterable<number>) =>
    [...new Set(values)].map((value): Atom => ({ kind: "compare", name, comparison, value }));
  const cutAt = (share: number) => known.cuts[placeAmong(known.cuts, sorted[Math.floor(share * sorted.length)])];
  if (kind === "count" || kind === "age") {
    // A count mostly rests at its least value, so its thresholds divide the readings above that.
    const risen = 1 - (sorted.lastIndexOf(sorted[0]) + 1) / sorted.length;
    const upper = atoms(">", [known.cuts[0], ...settings.counterTails.map((tail) => cutAt(1 - tail * risen))]);
    // The level of a counter may also say that a unit is little used.
    const lower = value && !span ? atoms("<=", settings.counterTails.map(cutAt)) : [];
    return { ...known, atoms: [...upper, ...lower], gap: kind === "count" ? [distinct[0], distinct[1]] : undefined };
  }
  if (kind === "phase") return { ...known, atoms: atoms("==", distinct), values: distinct.length };
  const gap = gapIn(distinct, settings.clearGap);
  const parting = gap ? [roundestBetween(...gap)] : [];
  // A number in a register is a quantity, such as a year of make: its single values would only pick out units.
  const hasCodes = !signal.fixed && distinct.length <= settings.codes && distinct.every(Number.isInteger);
  const codes = hasCodes ? atoms("==", distinct) : [];
  const above = atoms(">", [...parting, ...settings.tails.map((tail) => cutAt(1 - tail))]);
  const below = atoms("<=", [...parting, ...settings.tails.map(cutAt)]);
  return { ...known, atoms: [...codes, ...above, ...below], gap, values: codes.length || undefined };
}

/** Sorted, from `floor` up. It has each life's greatest value, which an even sample would lose. */
function sampleOf(tracks: readonly Track[], count: number, floor: number): Float32Array {
  const stride = Math.ceil(sum(tracks.map(({ frames }) => frames)) / count) | 1;
  const sample = new Float32Array(count + tracks.length);
  let [size, frame] = [0, 0];
  const take = (value: number) => {
    if (Number.isFinite(value) && value >= floor) sample[size++] = value;
  };
  for (const { frames, values, starts, greatest } of tracks) {
    for (; frame < frames; frame += stride) take(values[starts ? firstFrom(starts, frame + 1) - 1 : frame]);
    frame -= frames;
    if (stride > 1) take(greatest);
  }
  return sample.subarray(0, size).sort();
}

/** Between neighbouring values; where there are too many, closest together in the tails, where causes lie. */
function cutsOf(distinct: Float32Array, most: number): number[] {
  const last = distinct.length - 1;
  const steps = Math.min(most, 2 * last);
  const ranks = Array.from({ length: steps + 1 }, (_, step) => (1 - Math.cos((Math.PI * step) / steps)) / 2);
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
  return Math.min(firstFrom(cuts, value), cuts.length - 1);
}

/** Noise thins out toward its ends, so a gap counts by its width times the values that lie beyond it. */
function gapIn(distinct: Float32Array, clear: number): Terms["gap"] {
  const last = distinct.length - 1;
  let [best, most] = [0, 0];
  for (let at = 0; at < last; at++) {
    const clearness =
      ((distinct[at + 1] - distinct[at]) / (distinct[last] - distinct[0])) * Math.min(at + 1, last - at);
    if (clearness > most) [best, most] = [at, clearness];
  }
  return most > clear || last === 1 ? [distinct[best], distinct[best + 1]] : undefined;
}
