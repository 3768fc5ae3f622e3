/** The values that atoms read. They are made only for the lives and signals asked for, by the WASM monitor. */
import type { Signal } from "../../../core/signal.ts";
import { Monitor } from "../../../host/runtime/monitor.ts";
import { compile } from "../../compiler/compile.ts";
import type { Fleet, Life } from "../../data/fleet.ts";
import type { Channel, Quantity } from "../../logic/syntax/syntax.ts";
import { cleanedSignal } from "../features/cleaning.ts";
import type { Goal } from "../goal/goal.ts";
import { claimName } from "../pool/names.ts";
import { call } from "../pool/writing.ts";

/** A signal, or a channel that is made of one. */
export interface Column {
  readonly name: string;
  readonly signal: Signal;
  /** A count is a counter, its rise or a number of events. */
  readonly kind: "category" | "level" | "count" | "age";
  /** Of a channel. With `usual`, that stands in for a wild reading rather than the one before. */
  readonly value?: (usual?: number) => Quantity;
  /** The frames over which a counter's rise is taken. */
  readonly span?: number;
}

/** One column in one life. */
export interface Track {
  readonly values: Float32Array;
  readonly least: number;
  readonly greatest: number;
  /** No value is missing. */
  readonly whole: boolean;
}

/** Each reading as the conditioning stage cleans it, and a counter's rise over each of the `spans`. */
export function columnsOf(fleet: Fleet, goal: Goal, spans: readonly number[]): Column[] {
  const taken = new Set(fleet.signals.map(({ name }) => name));
  return fleet.signals.flatMap((signal, position): Column[] => {
    const { name } = signal;
    if (signal.categories) return [{ name, signal, kind: "category" }];
    if (signal.ageOf !== undefined) return [{ name, signal, kind: "age" }];
    if (signal.event !== undefined) return [{ name, signal, kind: "count" }];
    if (signal.fixed) return [{ name, signal, kind: "level" }];
    const cleaned = cleanedSignal(fleet, position, goal);
    if (!cleaned) return [];
    const clean = { name: claimName(`${name}_clean`, taken), signal, value: cleaned.value };
    if (cleaned.kind === "level") return [{ ...clean, kind: "level" }];
    const rises = [...new Set([1, ...spans])].map((span): Column => {
      const value = () => call("increase", cleaned.value(), span);
      return { name: claimName(`${name}_rise${span}`, taken), signal, kind: "count", span, value };
    });
    // The level of a counter that rises in most lives tells little but their age.
    return cleaned.kind === "clock" ? rises : [{ ...clean, kind: "count" }, ...rises];
  });
}

export class Columns {
  readonly byName: ReadonlyMap<string, Column>;
  private readonly tracks = new Map<Column, Map<Life, Track>>();

  constructor(
    private readonly signals: readonly Signal[],
    readonly all: readonly Column[],
  ) {
    this.byName = new Map(all.map((column) => [column.name, column]));
    for (const column of all) this.tracks.set(column, new Map());
  }

  get(name: string): Column {
    return this.byName.get(name) as Column;
  }

  /** One track for each life. */
  of(name: string, lives: readonly Life[]): Track[] {
    const known = this.tracks.get(this.get(name)) as Map<Life, Track>;
    const missing = lives.filter((life) => !known.has(life));
    if (missing.length > 0) this.trace(this.get(name).signal, missing);
    return lives.map((life) => known.get(life) as Track);
  }

  /** All the columns of a signal at once. */
  private trace(signal: Signal, lives: readonly Life[]): void {
    const [position, width] = [this.signals.indexOf(signal), this.signals.length];
    const columns = this.all.filter((column) => column.signal === signal);
    const channels = columns.flatMap(({ name, value }): Channel[] => (value ? [{ name, value: value() }] : []));
    const names = channels.map(({ name }) => name);
    const pool = { signals: [signal], channels, bands: [], rules: [] };
    const engine = channels.length > 0 ? Monitor.loadSync(compile(pool)).engine() : undefined;
    const all = new Float32Array(lives.reduce((total, { frameCount }) => total + frameCount, 0));
    // A fault counter stands still in most lives, and at the same few values.
    const still = new Map<string | Life, Track[]>();
    let end = 0;
    for (const life of lives) {
      const { frames, frameCount } = life;
      for (let frame = 0; frame < frameCount; frame++) all[end++] = frames[frame * width + position];
      const readings = trackOf(all.subarray(end - frameCount, end));
      const key = readings.whole && readings.least === readings.greatest ? `${readings.least} ${frameCount}` : life;
      if (!still.has(key)) {
        engine?.reset();
        still.set(key, engine?.trace(readings.values, names).channels.map(trackOf) ?? [readings]);
      }
      for (const [at, track] of (still.get(key) as Track[]).entries()) this.tracks.get(columns[at])?.set(life, track);
    }
    engine?.dispose();
  }
}

/**
 * One value for each `step` frames, counted back from the end: the last that lies farthest from the usual, so that a
 * brief event is not lost. All other categories lie equally far.
 */
export function coarsened({ values }: Track, step: number, usual: number, isCategory: boolean): Track {
  const peaks = new Float32Array(Math.ceil(values.length / step)).fill(Number.NaN);
  for (let block = peaks.length - 1, end = values.length; block >= 0; block--, end -= step) {
    for (let frame = end - 1, farthest = -1; frame >= Math.max(0, end - step); frame--) {
      const distance = isCategory ? Math.min(1, Math.abs(values[frame] - usual)) : Math.abs(values[frame] - usual);
      if (distance > farthest) [peaks[block], farthest] = [values[frame], distance];
    }
  }
  return trackOf(peaks);
}

function trackOf(values: Float32Array): Track {
  let least = Infinity;
  let greatest = -Infinity;
  let whole = true;
  for (let frame = 0; frame < values.length; frame++) {
    const value = values[frame];
    if (value < least) least = value;
    if (value > greatest) greatest = value;
    if (Number.isNaN(value)) whole = false;
  }
  return { values, least, greatest, whole };
}
