/** What every protocol shares: routes from offered to wanted signals, the engines, and the count of what was dropped. */

import { InputError } from "../../core/input-error.ts";
import { type Heading, nameFinder } from "../../core/names.ts";
import { isFile } from "../feed/protocol.ts";
import type { Connection } from "../links/link.ts";
import type { FeedListener, Offer, Position, Quality, Source, Wanted, WantedSignal } from "../source/source.ts";
import { EngineTrack, type TrackContext } from "./engine-track.ts";
import { findRoutes, mappingFinder, parseRunning, type Route, type RunningCondition, routeValue } from "./routes.ts";
import type { SampledSignal } from "./sampler.ts";

export const MAX_ENGINES = 100_000;
/** Noise can invent problems without end. */
const MAX_PROBLEMS = 100;

/** A protocol: reads bytes, and hands rows or readings to its framer's engines. */
export interface Decoder {
  push(chunk: Buffer): void;
  /** The wanted signals have changed. Throws before changing anything if it cannot give them. */
  plan(wanted: Wanted): void;
  /** A port has opened. A rejection ends the feed. */
  connect?(connection: Connection): Promise<void>;
  /** The link is gone, perhaps in mid-frame. */
  interrupt?(): void;
  /** A file or pipe is complete. */
  end?(): void;
  /** What was seen, to explain why no reading came of it. */
  explain?(): string | undefined;
}

export class Framer implements TrackContext {
  /** Undefined where each row is a frame. */
  periodMs: number | undefined;
  readonly running: RunningCondition | undefined;
  /** Whether the source is a port or a child, which never ends and whose faults never stop the feed. */
  readonly live: boolean;
  readonly isFile: boolean;
  readonly engines = new Map<string, EngineTrack>();
  readonly dropped: Record<string, number> = {};
  readonly position: Position = { line: 0, timeMs: Number.NaN };
  /** Whether periods are timed by `nowMs` and not by the data's own times. */
  timedByArrival: boolean;
  /** What the data's times are: dates, or numbers that each stand for `stepMs`, if that is known. */
  timeScale: { readonly dated: boolean; readonly stepMs: number | undefined } = { dated: false, stepMs: 1 };
  nowMs = performance.now();
  heardAt = 0;
  frames = 0;
  offers: readonly Offer[] = [];
  /** The last header of `lines`, which may be from before a restart. */
  header: readonly Heading[] | undefined;
  /** The wanted signals, and then that of the running condition. */
  signals: readonly WantedSignal[] = [];
  sampled: readonly SampledSignal[] = [];
  frame = new Float32Array(0);
  routes: readonly Route[] = [];
  private readonly said = new Set<string>();

  constructor(
    readonly source: Source,
    readonly listener: FeedListener,
  ) {
    this.periodMs = source.periodMs;
    this.running = source.running === undefined ? undefined : parseRunning(source.running);
    this.live = source.input === undefined;
    this.isFile = isFile(source);
    this.timedByArrival = source.clock ? source.clock === "arrival" : this.live;
  }

  /** The routes that `signals` would have. Throws any problem but the one that is `known`. */
  check(signals: readonly WantedSignal[], offers: readonly Offer[], known?: string): readonly Route[] {
    const { routes, problem } = findRoutes(offers, this.withRunning(signals), this.source);
    if (problem && problem !== known) throw new InputError(problem);
    return routes;
  }

  /** Takes up other signals. One that stays keeps its readings of the open period. */
  want(signals: readonly WantedSignal[]): void {
    const identity = ({ name, unit, gather, code }: WantedSignal) => JSON.stringify([name, unit, gather, !code]);
    const old = new Map(this.signals.map((signal, slot) => [identity(signal), slot]));
    const mappingOf = mappingFinder(this.source);
    this.signals = this.withRunning(signals);
    this.frame = new Float32Array(signals.length);
    this.sampled = this.signals.map(({ name, gather, code }) => {
      const quiet = code?.("") ?? Number.NaN;
      const noEvent = Number.isNaN(quiet) ? undefined : quiet;
      return { gather: gather ?? (code ? "last" : "mean"), staleMs: mappingOf(name).staleMs, noEvent };
    });
    const from = this.signals.map((signal) => {
      const slot = old.get(identity(signal)) ?? -1;
      old.delete(identity(signal));
      return slot;
    });
    for (const engine of this.engines.values()) engine.rearrange(from);
    const findSignal = nameFinder(this.signals.map(({ name }) => name));
    for (const name of Object.keys(this.source.signals ?? {})) {
      if (findSignal(name) < 0) this.say(`the mapping of ${name} has no effect, as no signal of that name is wanted`);
    }
  }

  /** Routes the wanted signals from these. Returns what is wrong, if one cannot be had; it is then NaN. */
  route(offers: readonly Offer[]): string | undefined {
    const { routes, problem } = findRoutes(offers, this.signals, this.source);
    this.offers = offers;
    this.routes = routes;
    return problem;
  }

  /** Undefined, and counted, past the limit on engines. */
  engine(name = this.source.engine ?? "1"): EngineTrack | undefined {
    let engine = this.engines.get(name);
    if (engine) return engine;
    if (this.engines.size >= MAX_ENGINES) {
      this.drop("too-many-engines");
      return undefined;
    }
    engine = new EngineTrack(name, this);
    this.engines.set(name, engine);
    return engine;
  }

  /** The time of the data at `position`, by the clock that times the periods; NaN if it should have one and has not. */
  timeMs(): number {
    return this.timedByArrival ? this.nowMs : this.position.timeMs;
  }

  /** The data has no times. A pipe is then timed by arrival; a file is read too fast for that. */
  untimed(): void {
    if (this.periodMs === undefined || this.timedByArrival) return;
    if (this.source.input === "-" && this.source.clock === undefined) {
      this.timedByArrival = true;
      this.say("the data has no times, so periods are timed by its arrival");
    } else this.refuse("a period needs times, and this data has none");
  }

  /** Hands on one reading in the source's unit. Returns it as a frame would hold it. */
  deliver(engine: EngineTrack, route: Route, reading: number, quality: Quality): number {
    const value = quality === "ok" ? routeValue(route, reading) : Number.NaN;
    engine.reading(route.slot, value);
    const judged = quality === "ok" && Number.isNaN(value) ? "error" : quality;
    this.listener.reading?.(engine.name, route.slot, value, judged, this.position);
    return value;
  }

  drop(reason: string, count = 1): void {
    this.dropped[reason] = (this.dropped[reason] ?? 0) + count;
  }

  /** A fault in how the data is laid out. It stops the reading of a file; a live source may yet put it right. */
  refuse(reason: string): void {
    if (!this.live) throw new InputError(reason, { file: this.fileName, line: this.position.line });
    this.say(reason);
  }

  get fileName(): string | undefined {
    return this.source.input === "-" ? "standard input" : this.source.input;
  }

  say(problem: string): void {
    if (this.said.has(problem) || this.said.size >= MAX_PROBLEMS) return;
    this.said.add(problem);
    this.listener.problem?.(problem);
  }

  private withRunning(signals: readonly WantedSignal[]): readonly WantedSignal[] {
    if (!this.running) return signals;
    const name = this.running.signal;
    // The level is in the wanted signal's unit, if it is one of them, and else in the source's.
    return [...signals, { name, unit: signals.find((signal) => signal.name === name)?.unit }];
  }
}
