/** One source, the monitor that runs on it, and its engines. */
import { setImmediate as nextTurn } from "node:timers/promises";
import { type Heading, nameFinder } from "../../core/names.ts";
import { openFeed } from "../../firmware-bridge/feed/feed.ts";
import { protocolOf } from "../../firmware-bridge/feed/protocol.ts";
import { LifeEnds } from "../../firmware-bridge/frames/life-ends.ts";
import { mappingFinder } from "../../firmware-bridge/frames/routes.ts";
import { MISSED_INTERVALS } from "../../firmware-bridge/frames/sampler.ts";
import type { EngineState, Feed, FeedListener, Offer } from "../../firmware-bridge/source/source.ts";
import type { Event } from "../runtime/events.ts";
import { type SavedWatch, Watch } from "../runtime/watch.ts";
import { catchUp, catchUpInSteps } from "../store/history.ts";
import type { Layout } from "../store/layout.ts";
import type { RecordedLife } from "../store/lives.ts";
import type { Recorder } from "../store/recorder.ts";
import { log } from "./faults.ts";
import { Inputs } from "./inputs.ts";
import type { Plan } from "./plan.ts";
import type { Release } from "./release.ts";

/** It becomes part of a file's name. */
const MAX_UNIT_BYTES = 100;
/** Noise invents names that are never heard again. One line makes a frame, and a period holds it for two more. */
const PHANTOM_FRAMES = MISSED_INTERVALS;
/** A source's engines share a pace. Once the others have had this many frames each, a silent newcomer is retired. */
const PHANTOM_ROUNDS = 1000;

export interface Tracked {
  watch: Watch;
  readonly lifeEnds: LifeEnds;
  /** `waiting`: known from before the restart, and not heard since. */
  state: EngineState | "waiting";
  /** Its frames, over all its lives; Infinity if it is known from before the restart. */
  frames: number;
}

/** The steps of a change of monitor. No frame may come between them. */
export interface Changeover {
  /** Asks the feed for the new monitor's signals, and throws if it lacks one. */
  retarget(): void;
  /** Takes back `retarget`, if that was done. */
  undo(): void;
  swap(): void;
}

/** What a station needs of the gateway. */
export interface Surroundings {
  readonly recorder: Recorder | undefined;
  publish(event: Event): void;
  checkpoint(): void;
  record(unit: string, frameNumber: number, frame: Float32Array, layout: Layout): void;
  drain(station: Station): Promise<void> | undefined;
}

export class Station implements FeedListener {
  /** By unit. */
  readonly engines = new Map<string, Tracked>();
  /** Frames that no engine took, by reason. */
  readonly refused: Record<string, number> = {};
  feed!: Feed;
  release: Release;
  /** Why the source gives no readings; undefined while it does. */
  trouble: string | undefined = "not yet open";
  /** A device goes on sending through a restart, and its next header may be far off. */
  portHeader: readonly Heading[] | undefined;
  #inputs: Inputs;
  #wasUp = false;
  #frames = 0;
  /** Engines that may be phantoms, as they fell silent when very young; and the source's frames at that time. */
  readonly #doubtful = new Map<Tracked, number>();

  private constructor(
    readonly plan: Plan,
    private readonly around: Surroundings,
  ) {
    this.release = plan.release;
    this.#inputs = new Inputs(plan.release.monitor.description, plan.link.periodMs, plan.recording);
    this.#inputs.add(plan.record.map((name) => ({ name })));
  }

  /** Checks the source against the monitor, and opens nothing yet. */
  static async create(plan: Plan, around: Surroundings): Promise<Station> {
    const station = new Station(plan, around);
    station.feed = await openFeed(plan.link, station.#inputs.wanted(), station);
    station.offered(station.feed.offered());
    return station;
  }

  get recordedSignals(): string[] {
    return this.#inputs.layout.signals.map(({ name }) => name);
  }

  /** The input is complete, so a unit that was marked failed throughout has failed. */
  finish(): void {
    this.trouble = "the input has ended";
    for (const { watch, lifeEnds } of this.engines.values()) {
      if (lifeEnds.end() !== "failed") continue;
      lifeEnds.state = "new";
      watch.end("failure");
    }
  }

  frame(name: string, frame: Float32Array, failed = false, repaired = false, _startMs?: number, ran = false): void {
    const unit = this.plan.unitOf(name);
    const tracked = this.engines.get(unit) ?? this.#admit(unit);
    if (!tracked) return;
    const { watch, lifeEnds } = tracked;
    const inputs = this.#inputs;
    if (tracked.state === "waiting") tracked.state = "running";
    tracked.frames++;
    // A life that begins and ends within one period must not pass for downtime, or for a unit that is marked throughout.
    if (ran && lifeEnds.row(false, false) === "fresh") watch.end("failure");
    const meaning = lifeEnds.row(failed, repaired);
    if (meaning === "downtime") return;
    if (meaning === "fresh") watch.end("failure");
    // A stopped engine's frame comes only to tell the end of its life.
    if (tracked.state !== "stopped") {
      if (this.plan.recording) this.around.record(unit, watch.engine.frame + 1, frame, inputs.layout);
      watch.step(inputs.forMonitor(frame));
    }
    if (meaning === "failed") watch.end("failure");
    else if (meaning === "repaired") watch.end("repaired");
    inputs.observe(frame);
    if (inputs.outdated) this.feed.want(inputs.wanted());
    if (++this.#frames % PHANTOM_ROUNDS === 0) this.#retireLongSilent();
  }

  state(name: string, state: EngineState): void {
    const unit = this.plan.unitOf(name);
    const tracked = this.engines.get(unit) ?? (state === "stopped" ? this.#admit(unit) : undefined);
    if (!tracked) return;
    tracked.state = state;
    if (state === "stopped") tracked.watch.sight.rest();
    else if (state === "silent") this.#lose(tracked, "no readings arrive");
  }

  link(up: boolean, reason = "the link is lost"): void {
    const source = this.plan.name;
    this.trouble = up ? undefined : reason;
    if (!up) log(`${source}: blind: ${reason}`);
    if (!up) this.around.publish({ event: "blind", source, reason });
    else if (this.#wasUp) this.around.publish({ event: "restored", source });
    else this.around.publish({ event: "ready", source, checksum: this.release.checksum });
    this.#wasUp ||= up;
  }

  /** Every column of a line is worth recording, but a DBC may offer thousands of signals. */
  offered(offers: readonly Offer[]): void {
    const { link } = this.plan;
    if (!["slcan", "candump"].includes(protocolOf(link))) this.#inputs.add(offers.map(({ name }) => ({ name })));
    const [mappingOf, find] = [mappingFinder(link), nameFinder(offers.map(({ name }) => name))];
    this.#inputs.learnUnits((signal) => mappingOf(signal).unit ?? offers[find(mappingOf(signal).from ?? signal)]?.unit);
    if (this.#inputs.outdated) this.feed.want(this.#inputs.wanted());
  }

  header(headings: readonly Heading[]): void {
    if (this.plan.link.serial === undefined || JSON.stringify(headings) === JSON.stringify(this.portHeader)) return;
    this.portHeader = headings;
    this.around.checkpoint();
  }

  /** Takes up the port's header from before the restart. */
  recall(header: readonly Heading[] | undefined): void {
    if (!header || this.plan.link.serial === undefined) return;
    this.portHeader = header;
    this.feed.recall(header);
  }

  problem(message: string): void {
    log(`${this.plan.name}: ${message}`);
  }

  drain(): Promise<void> | undefined {
    return this.around.drain(this);
  }

  track(unit: string, saved?: SavedWatch): Tracked {
    const tracked: Tracked = {
      watch: this.#watch(this.release, unit, saved),
      lifeEnds: new LifeEnds(),
      state: "waiting",
      frames: Number.POSITIVE_INFINITY,
    };
    this.engines.set(unit, tracked);
    return tracked;
  }

  /** The readings of an open period belong to the life that is about to be ended. */
  closePeriod({ watch }: Tracked): void {
    for (const { name } of this.feed.status().engines) if (this.plan.unitOf(name) === watch.unit) this.feed.flush(name);
  }

  /** Lets an engine go, after its `retired` event. */
  forget(tracked: Tracked): void {
    this.engines.delete(tracked.watch.unit);
    this.#doubtful.delete(tracked);
    tracked.watch.dispose();
  }

  /** An engine that the feed has never heard cannot fall silent there. */
  giveUpWaiting(): void {
    for (const tracked of this.engines.values()) {
      if (tracked.state === "waiting") this.#lose(tracked, "no readings have arrived since the host started");
    }
  }

  /** Rebuilds every engine's history under another monitor, while frames go on reaching the present one. */
  async prepare(next: Release): Promise<Changeover> {
    const { recorder } = this.around;
    const { periodMs } = this.plan.link;
    const rehearsed = new Map<RecordedLife, Watch>();
    for (const unit of [...this.engines.keys()]) {
      const life = recorder?.lifeOf(unit);
      if (!life) continue;
      const watch = this.#watch(next, unit);
      rehearsed.set(life, watch);
      for (const _ of catchUpInSteps(watch, life, periodMs)) await nextTurn();
    }
    const before = this.#inputs;
    return {
      retarget: () => {
        const inputs = new Inputs(next.monitor.description, periodMs, this.plan.recording, before.layout);
        this.feed.want(inputs.wanted());
        this.#inputs = inputs;
      },
      undo: () => this.#returnTo(before),
      swap: () => {
        this.offered(this.feed.offered());
        this.release = next;
        for (const tracked of this.engines.values()) this.#carryOver(tracked, rehearsed);
        for (const watch of rehearsed.values()) watch.dispose();
      },
    };
  }

  #returnTo(inputs: Inputs): void {
    if (this.#inputs === inputs) return;
    this.#inputs = inputs;
    const wanted = inputs.wanted();
    try {
      this.feed.want(wanted);
    } catch {
      // The source already lacked one of the old signals, and will not be asked for it anew.
      this.feed.want({ ...wanted, signals: wanted.signals.map((signal) => ({ ...signal, optional: true })) });
    }
  }

  #carryOver(tracked: Tracked, rehearsed: ReadonlyMap<RecordedLife, Watch>): void {
    const old = tracked.watch;
    const watch = this.#watch(this.release, old.unit, old.save());
    const life = this.around.recorder?.lifeOf(old.unit);
    const rehearsal = life && rehearsed.get(life);
    if (rehearsal) watch.engine.restore(rehearsal.engine.save());
    if (life) catchUp(watch, life, this.plan.link.periodMs);
    watch.engine.skip(old.engine.frame - watch.engine.frame);
    tracked.watch = watch;
    old.dispose();
    watch.alarms.clearOrphans();
  }

  #watch({ monitor }: Release, unit: string, saved?: SavedWatch): Watch {
    return new Watch(monitor, unit, (event) => this.around.publish(event), { delaysOf: this.plan.delaysOf, saved });
  }

  #admit(unit: string): Tracked | undefined {
    if (Buffer.byteLength(unit) > MAX_UNIT_BYTES) return this.#refuse("unit-name-too-long");
    for (const tracked of this.#doubtful.keys()) {
      if (this.engines.size < this.plan.maxEngines) break;
      this.#retireIfPhantom(tracked);
    }
    if (this.engines.size >= this.plan.maxEngines) return this.#refuse("too-many-engines");
    const tracked = this.track(unit);
    tracked.frames = 0;
    return tracked;
  }

  #retireLongSilent(): void {
    const others = Math.max(this.engines.size - this.#doubtful.size, 1);
    for (const [tracked, silentFrom] of this.#doubtful) {
      // A real engine that has only just been repaired is very young too, and must stay blind.
      const isNewcomer = tracked.frames <= PHANTOM_FRAMES;
      if (isNewcomer && this.#frames - silentFrom >= PHANTOM_ROUNDS * others) this.#retireIfPhantom(tracked);
    }
  }

  #retireIfPhantom(tracked: Tracked): void {
    this.#doubtful.delete(tracked);
    if (!isPhantom(tracked)) return;
    tracked.watch.end("retired");
    this.forget(tracked);
  }

  #refuse(reason: string): undefined {
    if (!this.refused[reason]) {
      this.around.publish({ event: "fault", reason: `${this.plan.name}: some engines are not watched (${reason})` });
    }
    this.refused[reason] = (this.refused[reason] ?? 0) + 1;
  }

  #lose(tracked: Tracked, reason: string): void {
    if (isPhantom(tracked)) this.#doubtful.set(tracked, this.#frames);
    // Nothing is expected of an engine whose own data has said that it is down.
    if (tracked.lifeEnds.state !== "down") tracked.watch.sight.lose(reason);
  }
}

function isPhantom({ watch, state }: Tracked): boolean {
  const heard = state === "running" || state === "stopped";
  return !heard && watch.engine.frame <= PHANTOM_FRAMES && watch.alarms.latches.size === 0;
}
