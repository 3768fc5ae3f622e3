/**
 * Histories as timelines of symbols. A category is its own symbol. A number gets a SAX letter: its mean over the last
 * few frames (PAA), less its mean over the life's first frames, is cut into bands that are equally common in training.
 * Taking off the life's own start is what can be kept of normalising each trace without looking into its future.
 */
import { isDeepStrictEqual } from "node:util";
import type { Signal } from "../../../core/signal.ts";
import type { Fleet } from "../../data/fleet.ts";
import type { Atom, Bands, Channel, Pool } from "../../logic/syntax/syntax.ts";
import { Columns } from "../patterns/columns.ts";
import { valuesOf } from "../patterns/tracks.ts";
import { claimName } from "../pool/names.ts";
import { call, difference } from "../pool/writing.ts";
import { breakpointsOf } from "./breakpoints.ts";
import type { PaperOptions } from "./goal.ts";
import { type Proposition, propositionOf } from "./templates.ts";
import type { Timeline } from "./timeline.ts";

/** A few steps of a 32-bit float, as a share of its value. */
const ROUNDING = 2 ** -20;

export interface Vocabulary {
  /** Defines what the propositions name. It has no rules. */
  readonly pool: Pool;
  readonly propositions: readonly Proposition[];
}

/** One array for each life. */
type Column = readonly Float32Array[];

/** A channel that the deployed pool defines alike keeps its breakpoints. */
export function vocabularyOf(fleet: Fleet, options: PaperOptions, timeline: Timeline, deployed?: Pool): Vocabulary {
  const { signals } = fleet;
  const taken = new Set(signals.map(({ name }) => name));
  const channels: Channel[] = [];
  const bands: Bands[] = [];
  const propositions: Proposition[] = [];
  for (const signal of signals) {
    const readings = columnOf(fleet, signal);
    if (signal.categories) {
      const { name } = signal;
      const atoms = signal.categories.map((value): Atom => ({ kind: "category", name, comparison: "==", value }));
      propositions.push(...spell(readings, atoms, (code) => code, timeline));
      continue;
    }
    const name = claimName(`${signal.name}_drift`, taken);
    const channel = driftOf(signal, name, options);
    const drifts = columnOf(fleet, signal, channel);
    const cuts = deployedCuts(channel, deployed) ?? breakpointsOf(withoutRounding(drifts, readings), options.alphabet);
    if (cuts.length === 0) continue;
    channels.push(channel);
    bands.push({ name, cuts });
    const edges = Float32Array.from(cuts);
    const atoms = Array.from({ length: cuts.length + 1 }, (_, band): Atom => ({ kind: "band", name, band }));
    propositions.push(...spell(drifts, atoms, (value) => bandOf(value, edges), timeline));
  }
  return { pool: { signals, channels, bands, rules: [] }, propositions };
}

/** The frames whose mean is taken as the level at which a life starts. */
export function startFrames(window: number): number {
  return Math.ceil(1.5 * window);
}

function driftOf(signal: Signal, name: string, { paa, window }: PaperOptions): Channel {
  const recent = paa > 1 ? call("average", signal.name, paa) : signal.name;
  const start = call("baseline", signal.name, startFrames(window));
  return { name, value: difference(recent, start) };
}

function deployedCuts(channel: Channel, deployed?: Pool): readonly number[] | undefined {
  const twin = deployed?.channels.find(({ value }) => isDeepStrictEqual(value, channel.value));
  return deployed?.bands.find(({ name }) => name === twin?.name)?.cuts;
}

/** The readings of a signal, or the values that the monitor gives a channel made from it. */
function columnOf({ signals, lives }: Fleet, signal: Signal, channel?: Channel): Column {
  const { name } = channel ?? signal;
  const columns = new Columns(signals, [{ name, signal, kind: "level", value: channel && (() => channel.value) }]);
  return columns.of(name, lives).map(valuesOf);
}

/** A signal that stands still drifts by the rounding errors of its two means. No band must tell those apart. */
function withoutRounding(drifts: Column, levels: Column): Column {
  return drifts.map((values, life) => {
    const greatest = levels[life].reduce((most, level) => Math.max(most, Math.abs(level) || 0), 0);
    return values.map((drift) => (Math.abs(drift) <= ROUNDING * greatest ? 0 : drift));
  });
}

function bandOf(value: number, cuts: Float32Array): number {
  let band = 0;
  while (band < cuts.length && value >= cuts[band]) band++;
  return band;
}

/**
 * A proposition for each symbol that occurs. A gap repeats the symbol before it: the monitor has no verdict there, so
 * the miner must not be able to learn from gaps.
 */
function spell(column: Column, atoms: Atom[], symbolOf: (value: number) => number, timeline: Timeline): Proposition[] {
  const rows: (Int32Array | undefined)[] = [];
  column.forEach((values, life) => {
    for (let frame = 0, symbol = -1; frame < values.length; frame++) {
      if (!Number.isNaN(values[frame])) symbol = symbolOf(values[frame]);
      if (symbol < 0) continue;
      const row = rows[symbol] ?? timeline.blank();
      rows[symbol] = row;
      timeline.set(row, life, frame);
    }
  });
  return rows.flatMap((row, symbol) => (row ? [propositionOf(atoms[symbol], row, timeline)] : []));
}
