/** The values that atoms read. They are made only for the lives and signals asked for, by the WASM monitor. */
import type { Signal } from "../../../core/signal.ts";
import { sum } from "../../../core/statistics.ts";
import type { Engine } from "../../../host/runtime/engine.ts";
import { trialEngine } from "../../compiler/compile.ts";
import type { Fleet, Life } from "../../data/fleet.ts";
import type { Quantity } from "../../logic/syntax/syntax.ts";
import { cleanedSignal } from "../features/cleaning.ts";
import type { Goal } from "../goal/goal.ts";
import { claimName } from "../pool/names.ts";
import { call, difference, quantity, weightedSum } from "../pool/writing.ts";
import { scheduleOf } from "./schedule.ts";
import { dullSignals } from "./screening.ts";

/** A signal, or a channel that is made of one. */
export interface Column {
  readonly name: string;
  readonly signal: Signal;
  /** A count is a counter, its rise or a number of events. A phase is an age's place in a schedule. */
  readonly kind: "category" | "level" | "count" | "age" | "phase";
  /** Of a channel. With `usual`, that stands in for a wild reading rather than the one before. */
  readonly value?: (usual?: number) => Quantity;
  /** The frames over which a counter's rise is taken. */
  readonly span?: number;
  /** The frames in which a schedule repeats. */
  readonly period?: number;
}

/** One column in one life. */
export interface Track {
  readonly values: Float32Array;
  readonly least: number;
  readonly greatest: number;
  /** No value is missing. */
  readonly whole: boolean;
  /** No value is missing, nor below the one before: an age, or a counter. */
  readonly rising: boolean;
}

/** Each reading as the conditioning stage cleans it, and a counter's rise over each of the `spans`. */
export function columnsOf(fleet: Fleet, goal: Goal, spans: readonly number[]): Column[] {
  const taken = new Set(fleet.signals.map(({ name }) => name));
  const dull = dullSignals(fleet, goal);
  return fleet.signals.flatMap((signal, position): Column[] => {
    const { name } = signal;
    if (dull.has(position)) return [];
    if (signal.categories) return [{ name, signal, kind: "category" }];
    if (signal.ageOf !== undefined) {
      // Another part's age would mostly serve as a chance condition.
      if (signal.ageOf !== (fleet.lives[0].component ?? signal.ageOf)) return [];
      const period = scheduleOf(fleet, position, goal);
      const phase = { name: claimName(`${name}_phase`, taken), signal, value: () => call("mod", name, period) };
      return [{ name, signal, kind: "age" }, ...(period > 1 ? [{ ...phase, kind: "phase", period } as const] : [])];
    }
    if (signal.event !== undefined) return [{ name, signal, kind: "count" }];
    if (signal.fixed) return [{ name, signal, kind: "level" }];
    const cleaned = cleanedSignal(fleet, position, goal);
    if (!cleaned) return [];
    const clean = { name: claimName(`${name}_clean`, taken), signal, value: cleaned.value };
    if (cleaned.kind === "level") return [{ ...clean, kind: "level" }];
    const rises = [...new Set([1, ...spans])].map((span): Column => {
      const value = () => riseOf(cleaned.value(), span, signal);
      return { name: claimName(`${name}_rise${span}`, taken), signal, kind: "count", span, value };
    });
    // The level of a counter that rises in most lives tells little but their age.
    return cleaned.kind === "clock" ? rises : [{ ...clean, kind: "count" }, ...rises];
  });
}

/** After a blank, `increase` is the rise of several frames. Where blanks are unknown, so is the frame of that rise. */
function riseOf(counter: Quantity, span: number, { name, holdFrames }: Signal): Quantity {
  const rise = call("increase", counter, span);
  if (span > 1 || holdFrames !== 0) return rise;
  const readAt = weightedSum(0, [
    [1, call("age")],
    [1, difference(name, name)],
  ]);
  return call("product", rise, call("within", call("increase", readAt, 1), 0, 1));
}

export class Columns {
  readonly byName: ReadonlyMap<string, Column>;
  private readonly tracks = new Map<Column, Map<Life, Track>>();
  private readonly engines = new Map<Signal, Engine>();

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
    const names = columns.map(({ name }) => `\0${name}`);
    const isRaw = columns.every(({ value }) => !value);
    const all = new Float32Array(sum(lives.map(({ frameCount }) => frameCount)));
    // A fault counter stands still in most lives, and at the same few values.
    const still = new Map<string | Life, Track[]>();
    let end = 0;
    for (const life of lives) {
      const { frames, frameCount } = life;
      for (let frame = 0; frame < frameCount; frame++) all[end++] = frames[frame * width + position];
      const readings = trackOf(all.subarray(end - frameCount, end));
      const key = readings.whole && readings.least === readings.greatest ? `${readings.least} ${frameCount}` : life;
      if (!still.has(key)) {
        const isAsRead = isRaw && readings.whole;
        still.set(
          key,
          isAsRead ? [readings] : this.engineOf(columns).trace(readings.values, names).channels.map(trackOf),
        );
      }
      for (const [at, track] of (still.get(key) as Track[]).entries()) this.tracks.get(columns[at])?.set(life, track);
    }
  }

  /** At the start of a life, for the columns of one signal. */
  private engineOf(columns: readonly Column[]): Engine {
    const [{ signal }] = columns;
    let engine = this.engines.get(signal);
    if (!engine) {
      const channels = columns.map(({ name, value }) => ({ name: `\0${name}`, value: value?.() ?? quantity(name) }));
      engine = trialEngine({ signals: [signal], channels, bands: [], rules: [] });
      this.engines.set(signal, engine);
    }
    engine.reset();
    return engine;
  }
}

export function trackOf(values: Float32Array): Track {
  let least = Infinity;
  let greatest = -Infinity;
  let whole = true;
  let falls = false;
  for (let frame = 0; frame < values.length; frame++) {
    const value = values[frame];
    if (value < least) least = value;
    if (value >= greatest) greatest = value;
    else if (value < greatest) falls = true;
    else whole = false;
  }
  return { values, least, greatest, whole, rising: whole && !falls };
}
