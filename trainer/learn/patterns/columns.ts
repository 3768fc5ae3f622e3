/** The values that atoms read. They are made only for the lives and signals asked for, by the WASM monitor. */
import type { Signal } from "../../../core/signal.ts";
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
import { type Track, trackOf, valuesOf } from "./tracks.ts";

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

type Tracer = (life: Life) => Track[];

export class Columns {
  private readonly byName: ReadonlyMap<string, Column>;
  private readonly tracers = new Map<Signal, Tracer>();

  constructor(
    signals: readonly Signal[],
    readonly all: readonly Column[],
  ) {
    this.byName = new Map(all.map((column) => [column.name, column]));
    for (const signal of new Set(all.map(({ signal }) => signal))) {
      this.tracers.set(signal, tracerOf(this.madeOf(signal), signals));
    }
  }

  get(name: string): Column {
    return this.byName.get(name) as Column;
  }

  /** One track for each life. */
  of(name: string, lives: readonly Life[]): Track[] {
    const column = this.get(name);
    const [tracer, position] = [this.tracers.get(column.signal) as Tracer, this.madeOf(column.signal).indexOf(column)];
    return lives.map((life) => tracer(life)[position]);
  }

  /** Makes every column ahead of need. Life by life, its frames are fetched from memory once. */
  trace(lives: readonly Life[]): void {
    for (const life of lives) for (const tracer of this.tracers.values()) tracer(life);
  }

  private madeOf(signal: Signal): Column[] {
    return this.all.filter((column) => column.signal === signal);
  }
}

/** For the columns of one signal. It traces each life once. */
function tracerOf(columns: readonly Column[], signals: readonly Signal[]): Tracer {
  const [{ signal }] = columns;
  const [position, width] = [signals.indexOf(signal), signals.length];
  const channels = columns.map(({ name, value }) => ({ name: `\0${name}`, value: value?.() ?? quantity(name) }));
  let engine: Engine | undefined;
  const tracksOf = (readings: Track) => {
    // The monitor holds a reading over blanks, so only a whole one is as read.
    const traced = channels.filter((_, at) => columns[at].value || !readings.whole).map(({ name }) => name);
    if (traced.length === 0) return [readings];
    engine ??= trialEngine({ signals: [signal], channels, bands: [], rules: [] });
    engine.reset();
    const values = engine.trace(valuesOf(readings), traced).channels;
    return channels.map(({ name }) => (traced.includes(name) ? trackOf(values[traced.indexOf(name)]) : readings));
  };
  const known = new Map<Life | string, Track[]>();
  return (life) => {
    let tracks = known.get(life);
    if (tracks) return tracks;
    const readings = trackOf(life.frames, position, width);
    // A fault counter stands still in most lives, and at the same few values.
    const key = readings.values.length === 1 ? `${readings.least} ${readings.frames}` : life;
    tracks = known.get(key) ?? tracksOf(readings);
    known.set(key, tracks).set(life, tracks);
    return tracks;
  };
}
