/** What every protocol shares: routes from offered to wanted signals, the engines, and the count of what was dropped. */

import { InputError } from "../../core/input-error.ts";
import { type Heading, nameFinder } from "../../core/names.ts";
import type { FeedListener, Offer, Position, Quality, Source, Wanted, WantedSignal } from "../source/source.ts";
import { isFile } from "../source/source.ts";
import { type AskedSignal, askedSignals, identityOf, positionsAmong, sampledSignal } from "./asking.ts";
import { EngineTrack, type SavedTrack, type TimeScale, type TrackContext } from "./engine-track.ts";
import { NEEDS_TIMES, STATISTICS } from "./gatherer.ts";
import { periodAt } from "./periods.ts";
import { findRoutes, mappingFinder, type Route, routeValue } from "./routes.ts";
import type { Sampling } from "./sampler.ts";
import { SINCE_START } from "./since-start.ts";

export const MAX_ENGINES = 100_000;
/** Noise can invent problems without end. */
const MAX_PROBLEMS = 100;

/** Plain JSON. A changed layout is a new format. */
export interface SavedFraming {
  readonly format: 1;
  readonly periodMs?: number;
  /** The clock of arrival when it was saved, and the time of day. */
  readonly clockMs: number;
  readonly wallMs: number;
  readonly engines: readonly SavedEngine[];
}

interface SavedEngine extends SavedTrack {
  readonly name: string;
  readonly signals: readonly string[];
}

/** What the owner of a feed may do to its frames. */
export type Framing = Pick<Framer, "save" | "restore" | "flush" | "closePeriod" | "expect" | "addEvents">;

export class Framer implements TrackContext {
  sampling: Sampling;
  /** Whether the source is a port or a child, which never ends and whose faults never stop the feed. */
  readonly live: boolean;
  readonly isFile: boolean;
  readonly engines = new Map<string, EngineTrack>();
  readonly dropped: Record<string, number> = {};
  readonly position: Position = { line: 0, timeMs: Number.NaN };
  /** Whether periods are timed by `nowMs` and not by the data's own times. */
  timedByArrival: boolean;
  timeScale: TimeScale = { dated: false, stepMs: 1 };
  clockOffsetMs = 0;
  nowMs = performance.now();
  heardAt = 0;
  /** What was last found wrong with the layout of a live source. */
  refusal: string | undefined;
  frames = 0;
  offers: readonly Offer[] = [];
  /** The last header of `lines`, which may be from before a restart. */
  header: readonly Heading[] | undefined;
  /** The wanted signals, and then that of the running condition. */
  signals: readonly AskedSignal[] = [];
  /** Nothing but events is wanted, so a source that says nothing is not silent. */
  eventsOnly = false;
  frame = new Float32Array(0);
  sinceStartSlot = -1;
  routes: readonly Route[] = [];
  private spacingMs: number | undefined;
  /** Engines from before the restart. Each waits until it is heard, by when a header has told the signals. */
  private readonly restored = new Map<string, SavedEngine>();
  /** In a feed of events alone, the first and the latest time of any engine: all are watched for that long. */
  private firstMs = Number.NaN;
  private latestMs = Number.NaN;
  private readonly said = new Set<string>();

  constructor(
    readonly source: Source,
    readonly listener: FeedListener,
  ) {
    this.sampling = { signals: [], periodMs: source.periodMs };
    this.live = source.input === undefined;
    this.isFile = isFile(source);
    this.timedByArrival = source.clock ? source.clock === "arrival" : this.live;
  }

  /** Undefined where each row is a frame. It may change only before the first engine is heard. */
  get periodMs(): number | undefined {
    return this.sampling.periodMs;
  }

  set periodMs(periodMs: number | undefined) {
    if (!periodMs && this.signals.some(({ gather = "" }) => STATISTICS.includes(gather))) this.refuse(NEEDS_TIMES);
    this.sampling = { ...this.sampling, periodMs, isContinuous: this.eventsOnly && periodMs !== undefined };
  }

  /** Has a protocol plan for the columns that `wanted` is made of. If that throws, nothing has changed. */
  plan(wanted: Wanted, protocol: { plan(wanted: Wanted): void }): void {
    const before = this.spacingMs;
    this.spacingMs = wanted.spacingMs;
    try {
      protocol.plan({ ...wanted, signals: askedSignals(wanted, this.source) });
    } catch (error) {
      this.spacingMs = before;
      throw error;
    }
  }

  /** The routes that `signals` would have. Throws any problem but the one that is `known`. */
  check(signals: readonly WantedSignal[], offers: readonly Offer[], known?: string): readonly Route[] {
    const { routes, problem } = findRoutes(offers, signals, this.source);
    if (problem && problem !== known) throw new InputError(problem);
    return routes;
  }

  /** Takes up other signals. One that stays keeps its readings of the open period. */
  want(signals: readonly AskedSignal[]): void {
    const from = positionsAmong(this.signals.map(identityOf), signals.map(identityOf));
    const mappingOf = mappingFinder(this.source);
    const running = signals.at(-1)?.condition;
    const needed = signals.filter(({ optional }) => !optional);
    this.signals = signals;
    this.eventsOnly = needed.length > 0 && needed.every(({ event }) => event !== undefined);
    this.frame = new Float32Array(signals.length - (running ? 1 : 0));
    this.sinceStartSlot = signals.findIndex(({ name }) => name === SINCE_START);
    this.sampling = {
      signals: signals.map((signal) => sampledSignal(signal, running, mappingOf(signal.name))),
      periodMs: this.periodMs,
      spacingMs: this.spacingMs,
      running,
      isContinuous: this.eventsOnly && this.periodMs !== undefined,
    };
    for (const engine of this.engines.values()) engine.rearrange(from);
    const findSignal = nameFinder([...new Set(signals.map(({ name }) => name))]);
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
    const saved = this.restored.get(name);
    this.restored.delete(name);
    if (saved) engine.restore(saved, positionsAmong(saved.signals, this.signals.map(identityOf)));
    else if (this.sampling.isContinuous && this.firstMs <= this.timeMs()) engine.sampler.advance(this.firstMs);
    return engine;
  }

  /** With events alone, an engine makes frames before it has had one. A file's engines are those that it names. */
  expect(name: string): void {
    if (this.sampling.isContinuous && this.timedByArrival) this.engine(name);
  }

  keepTime(timeMs: number): void {
    const { periodMs = 1 } = this;
    if (!(this.firstMs <= timeMs)) this.firstMs = timeMs;
    if (periodAt(timeMs, periodMs) <= periodAt(this.latestMs, periodMs)) return;
    this.latestMs = timeMs;
    for (const { sampler } of this.engines.values()) sampler.advance(timeMs);
  }

  /** The counts of events that came on another source, at `timeMs` by the data's clock. */
  addEvents(name: string, signals: readonly WantedSignal[], counts: Float32Array, timeMs = Number.NaN): void {
    signals.forEach(({ name: signal, of = signal, event }, position) => {
      if (!(counts[position] > 0)) return;
      const slot = this.signals.findIndex((own) => own.name === of && own.event === event);
      const isNow = this.timedByArrival && this.periodMs !== undefined;
      if (slot >= 0) this.engine(name)?.sampler.events.add([slot, counts[position], isNow ? Number.NaN : timeMs]);
    });
  }

  /** Ends the engine's open period now and forgets what it holds, so that no reading reaches its next life. */
  flush(name: string): void {
    this.known(name)?.flush();
  }

  /** Ends the engine's open period now, with the life of one of its parts. That period makes no second frame. */
  closePeriod(name: string): void {
    this.known(name)?.sampler.closeEarly();
  }

  /** A file or pipe is complete. */
  end(): void {
    for (const engine of this.engines.values()) {
      if (!Number.isNaN(this.latestMs)) engine.sampler.advance(this.latestMs);
      engine.flush();
    }
  }

  save(): SavedFraming {
    const signals = this.signals.map(identityOf);
    const engines = [...this.engines.values()].map((engine) => ({ name: engine.name, signals, ...engine.save() }));
    const clock = { clockMs: performance.now() + this.clockOffsetMs, wallMs: Date.now() };
    return { format: 1, periodMs: this.periodMs, ...clock, engines: [...engines, ...this.restored.values()] };
  }

  /** Before the feed runs. A gateway with no battery for its clock loses the time that it was off, and no more. */
  restore({ periodMs, clockMs, wallMs, engines }: SavedFraming): void {
    if (periodMs !== this.periodMs) return;
    this.clockOffsetMs = clockMs + Math.max(Date.now() - wallMs, 0) - performance.now();
    for (const engine of engines) this.restored.set(engine.name, engine);
    if (this.sampling.isContinuous) for (const { name } of engines) this.engine(name);
  }

  /** One slow engine is no reason to stop reading the others. */
  refusePace(reason: string): void {
    if (!this.live && ![...this.engines.values()].some(({ sampler }) => sampler.cadence?.hasKeptPace))
      this.refuse(reason);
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
    this.refusal = reason;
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

  private known(name: string): EngineTrack | undefined {
    return this.restored.has(name) ? this.engine(name) : this.engines.get(name);
  }
}
