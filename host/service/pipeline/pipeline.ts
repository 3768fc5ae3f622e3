/** One source, the monitor that runs on it, and its engines. */
import { type Heading, nameFinder } from "../../../core/names.ts";
import type { Signal } from "../../../core/signal.ts";
import { type Feed, openFeed } from "../../../firmware-bridge/feed/feed.ts";
import { PROTOCOLS, protocolOf } from "../../../firmware-bridge/feed/protocols.ts";
import { mappingFinder } from "../../../firmware-bridge/frames/routes.ts";
import type { EngineState, FeedListener, Offer } from "../../../firmware-bridge/source/source.ts";
import type { Faults } from "../../health/faults.ts";
import { log } from "../../health/log.ts";
import type { When } from "../../runtime/alarms.ts";
import type { Settings } from "../../runtime/description.ts";
import { type EngineEvent, type Event, isOfPart } from "../../runtime/events.ts";
import { type LoadedMonitor, NO_MONITOR } from "../../store/monitor-file.ts";
import type { Recorder } from "../../store/recorder/recorder.ts";
import type { SourcePlan } from "../plan/plan.ts";
import { EventSource } from "./event-source.ts";
import { Inputs } from "./inputs.ts";
import { LinkState } from "./link-state.ts";
import { Roster } from "./roster.ts";
import { TrackedEngine } from "./tracked-engine.ts";
import { Trend } from "./trend.ts";

/** Past this, an engine keeps a trend only from its first alarm. */
const MAX_TREND_BYTES = 2 << 20;

/** What turns frames into the user's time, and the cap on an estimate. */
export type TimeScale = Pick<Settings, "periodMs" | "spacingMs" | "frameUnit" | "horizon">;

/** What a pipeline needs of the gateway. */
export interface Services {
  readonly recorder: Recorder | undefined;
  readonly faults: Faults;
  publish(event: Event): void;
  checkpoint(): Promise<void>;
  drain(pipeline: Pipeline): Promise<void> | undefined;
}

export class Pipeline {
  readonly roster: Roster;
  readonly link: LinkState;
  readonly eventSources: EventSource[] = [];
  feed!: Feed;
  loaded: LoadedMonitor;
  inputs: Inputs;
  /** A device goes on sending through a restart, and its next header may be far off. */
  portHeader: readonly Heading[] | undefined;

  private constructor(
    readonly plan: SourcePlan,
    readonly services: Services,
    earlier: readonly Signal[],
  ) {
    this.loaded = plan.loaded;
    this.inputs = new Inputs(plan.loaded.monitor.description, plan, earlier);
    this.link = new LinkState(plan.name, (event) => services.publish(event));
    const publish = (event: EngineEvent) => this.#publish(event);
    const options = { delaysOf: plan.delaysOf, textOf: (position: number) => this.inputs.textOf(position) };
    this.roster = new Roster(plan, services.faults, (unit, saved) => {
      return new TrackedEngine(unit, this.loaded.monitor, publish, options, saved);
    });
  }

  /** Checks the source against the monitor, and opens nothing yet. `earlier` are the signals of an open period. */
  static async create(plan: SourcePlan, services: Services, earlier: readonly Signal[] = []): Promise<Pipeline> {
    const pipeline = new Pipeline(plan, services, earlier);
    pipeline.feed = await openFeed(plan.link, pipeline.inputs.wanted(), pipeline.#listener());
    pipeline.takeOffers();
    for (const events of plan.eventSources) pipeline.eventSources.push(await EventSource.create(events, pipeline));
    return pipeline;
  }

  get timeScale(): TimeScale {
    const { spacingMs, frameUnit, horizon } = this.loaded.monitor.description;
    return { periodMs: this.plan.link.periodMs, spacingMs, frameUnit, horizon };
  }

  /** Resolves when the input has ended, or the feed is closed. */
  async run(): Promise<void> {
    if (this.loaded.checksum === NO_MONITOR) this.#say("there is no monitor, so it only records, and warns of nothing");
    for (const { watch } of this.roster.engines.values()) for (const { name } of watch.parts) this.#recordAgeOf(name);
    this.expectEngines();
    // Events wait for their time, so a file of them is read ahead of the readings.
    for (const source of this.eventSources.filter(({ isFile }) => isFile)) await source.run();
    const live = this.eventSources.filter(({ isFile }) => !isFile).map((source) => source.run());
    await Promise.all([this.feed.run().finally(() => this.close()), ...live]);
  }

  close(): void {
    this.feed.close();
    for (const source of this.eventSources) source.close();
  }

  /** Under a monitor of events alone, engines that are named or known are watched before they have had one. */
  expectEngines(): void {
    const { plan, roster, feed } = this;
    for (const name of [...plan.namedEngines, ...[...roster.engines.keys()].map(plan.nameOf)])
      feed.framing.expect(name);
  }

  alsoRecord(signal: Signal): void {
    this.inputs.add([signal]);
    this.#askAgainIfOutdated();
  }

  /** The input is complete, so a unit that was marked failed throughout has failed. */
  finish(): void {
    this.link.trouble = "the input has ended";
    for (const { watch, lifeEnds } of this.roster.engines.values()) {
      if (lifeEnds.end() !== "failed") continue;
      lifeEnds.state = "new";
      watch.end("failure");
    }
  }

  /** Takes up the port's header from before the restart. */
  recall(header: readonly Heading[] | undefined): void {
    if (!header || !this.#isPort) return;
    this.portHeader = header;
    this.feed.recall(header);
  }

  /** The readings of an open period belong to the life that is about to be ended. */
  closePeriod({ unit }: TrackedEngine, component?: string): void {
    const name = this.plan.nameOf(unit);
    if (component === undefined) this.feed.framing.flush(name);
    else this.feed.framing.closePeriod(name);
  }

  /** An engine that the feed has never heard cannot fall silent there. */
  giveUpWaiting(): void {
    for (const tracked of this.roster.engines.values()) {
      if (tracked.state === "waiting") this.roster.lose(tracked, "no readings have arrived since the host started");
    }
  }

  /** Every column of a line is worth recording. A DBC may offer thousands of signals: all, until a monitor chooses. */
  takeOffers(offers: readonly Offer[] = this.feed.offered()): void {
    const { link, record } = this.plan;
    const isChosen = this.loaded.checksum !== NO_MONITOR || record.length > 0;
    if (!(PROTOCOLS[protocolOf(link)].catalogued && isChosen)) {
      const allFit = this.inputs.add(offers.filter(({ diagnostic }) => !diagnostic).map(({ name }) => ({ name })));
      if (!allFit) this.#say('it has too many signals to record them all. Choose with "record"');
    }
    const [mappingOf, find] = [mappingFinder(link), nameFinder(offers.map(({ name }) => name))];
    this.inputs.learnUnits((signal) => mappingOf(signal).unit ?? offers[find(mappingOf(signal).from ?? signal)]?.unit);
    this.#askAgainIfOutdated();
  }

  get #isPort(): boolean {
    return (this.plan.link.serial ?? this.plan.link.tcp) !== undefined;
  }

  #listener(): FeedListener {
    const { plan, services, roster, link } = this;
    return {
      frame: (name, frame, failed = false, repaired = false, _startMs, ran = false, at = undefined) => {
        const tracked = roster.admit(plan.unitOf(name));
        if (tracked) this.#takeFrame(tracked, frame, failed, repaired, ran, at);
      },
      lifeEnded: (name, component, ending) => {
        const tracked = roster.admit(plan.unitOf(name));
        if (!tracked || (component === undefined && tracked.lifeEnds.state === "down")) return;
        tracked.watch.end(ending === "failed" ? "failure" : ending, component);
        // With no component it is the whole machine, and further rows that say the same are downtime.
        if (component === undefined) tracked.lifeEnds.state = "down";
      },
      knows: (name) => roster.engines.has(plan.unitOf(name)),
      state: (name, state) => this.#takeState(plan.unitOf(name), state),
      doubt: (name, reason) => roster.admit(plan.unitOf(name))?.doubt(reason),
      link: (up, reason) => {
        const { checksum } = this.loaded;
        if (up) link.up(checksum === NO_MONITOR ? undefined : checksum);
        else link.down(reason);
      },
      offered: (offers) => this.takeOffers(offers),
      header: (headings) => {
        if (!this.#isPort || JSON.stringify(headings) === JSON.stringify(this.portHeader)) return;
        this.portHeader = headings;
        void services.checkpoint();
      },
      problem: (message) => this.#say(message),
      drain: () => services.drain(this),
    };
  }

  #takeFrame(
    tracked: TrackedEngine,
    frame: Float32Array,
    failed: boolean,
    repaired: boolean,
    ran: boolean,
    at?: When,
  ): void {
    const { watch, lifeEnds } = tracked;
    if (tracked.state === "waiting") tracked.state = "running";
    // A life that begins and ends within one period must not pass for downtime, or for a unit that is marked throughout.
    if (ran && lifeEnds.row(false, false) === "fresh") watch.end("failure");
    const meaning = lifeEnds.row(failed, repaired);
    if (meaning === "fresh") watch.end("failure");
    // A stopped engine's frame comes only to tell the end of its life.
    if (meaning !== "downtime" && tracked.state !== "stopped") this.#step(tracked, frame, at);
    if (meaning === "failed") watch.end("failure");
    else if (meaning === "repaired") watch.end("repaired");
    this.roster.countFrame(tracked);
    this.#askAgainIfOutdated();
  }

  #step(tracked: TrackedEngine, frame: Float32Array, at?: When): void {
    const { inputs, plan } = this;
    const { watch, unit } = tracked;
    inputs.complete(frame, watch);
    this.services.recorder?.record(unit, watch.engine.frame + 1, inputs.forRecorder(frame), inputs.layout);
    watch.step(inputs.forMonitor(frame), at);
    if (!plan.keepsTrends) return;
    if (!tracked.trend) {
      const isAffordable = this.roster.engines.size * Trend.bytesFor(watch.monitor) <= MAX_TREND_BYTES;
      if (isAffordable || watch.alarms.latches.size > 0) tracked.trend = new Trend(watch.monitor);
    }
    tracked.trend?.add(watch.engine);
  }

  #takeState(unit: string, state: EngineState): void {
    const tracked = state === "stopped" ? this.roster.admit(unit) : this.roster.engines.get(unit);
    if (!tracked) return;
    tracked.state = state;
    if (state === "stopped") tracked.watch.healthTracker.rest();
    else if (state === "silent") this.roster.lose(tracked, "no readings arrive");
  }

  #publish(event: EngineEvent): void {
    this.services.publish(event);
    if (isOfPart(event)) this.#recordAgeOf(event.component);
    if (event.event === "blind") this.#explainWideWords(event.unit);
  }

  /** `bit()` has no value for a word that a frame cannot hold exactly, and nothing else would say why. */
  #explainWideWords(unit: string): void {
    const watch = this.roster.engines.get(unit)?.watch;
    watch?.monitor.description.signals.forEach(({ name, gather }, position) => {
      if (gather !== "last" || !(Math.abs(watch.engine.reading(position)) >= 2 ** 24)) return;
      this.#say(`${name} has over 24 bits. To test one, make it a signal, with bit in the register map or the config`);
    });
  }

  #recordAgeOf(component: string): void {
    if (!this.inputs.hasAgeOf(component)) this.alsoRecord({ name: `${component}_age`, ageOf: component });
  }

  #askAgainIfOutdated(): void {
    if (this.inputs.outdated) this.feed.want(this.inputs.wanted());
  }

  #say(message: string): void {
    log(`${this.plan.name}: ${message}`);
  }
}
