/** The running service: sources in, events out, and between them all that must outlast a power cut. */
import { setTimeout as sleep } from "node:timers/promises";
import { isFile } from "../../firmware-bridge/feed/protocol.ts";
import type { Config } from "../config/config.ts";
import type { Output } from "../outputs/output.ts";
import { StdoutOutput } from "../outputs/stdout.ts";
import { type Event, isEnding } from "../runtime/events.ts";
import { Cursor } from "../store/cursor.ts";
import type { Layout } from "../store/layout.ts";
import type { Recorder } from "../store/recorder.ts";
import type { StateFolder } from "../store/state-folder.ts";
import { Faults, log } from "./faults.ts";
import { Outbox } from "./outbox.ts";
import { checkRuleNames, planSources } from "./plan.ts";
import { Recovery, takeSnapshot } from "./recovery.ts";
import type { Admit } from "./release.ts";
import { Station, type Surroundings } from "./station.ts";

/** The most that a crash of the host loses of the frames. */
const FLUSH_MS = 200;
/** How often a snapshot is considered, and writes that have failed are tried again. */
const UPKEEP_MS = 10_000;
const MIN_WAIT_MS = 10_000;
const WAIT_PERIODS = 3;
/** How long an output gets to finish, on the way out. */
const PARTING_MS = 2000;

export class Gateway implements Surroundings {
  readonly faults = new Faults((reason) => this.publish({ event: "fault", reason }));
  readonly folder: StateFolder | undefined;
  readonly outbox: Outbox;
  readonly stations: Station[] = [];
  readonly outputs: Output[] = [];
  readonly #stopping = new AbortController();
  /** Standard output is all that this run is for. */
  readonly #printsOnly: boolean;
  #flushDue = false;

  constructor(
    private readonly config: Config,
    readonly admit: Admit,
    openFolder?: (faults: Faults) => StateFolder,
  ) {
    this.folder = openFolder?.(this.faults);
    this.outbox = new Outbox(this.folder?.journal, this.faults, this.folder?.lastEventId ?? 0);
    this.#printsOnly = !this.folder && !config.http;
  }

  get recorder(): Recorder | undefined {
    return this.folder?.recorder;
  }

  /** Checks everything that can be checked, and brings the engines back. No source is opened yet. */
  async prepare(): Promise<void> {
    const { config, folder, stations, outbox } = this;
    const plans = planSources(config, this.admit, folder?.installed);
    checkRuleNames(config, plans);
    for (const plan of plans) stations.push(await Station.create(plan, this));
    const essential = this.#printsOnly && stations.every(readsFile);
    this.outputs.push(new StdoutOutput(outbox, folder?.stdoutCursor ?? new Cursor(undefined, "stdout"), essential));
    if (!folder) return;
    if (config.mqtt) {
      const { MqttOutput, describeBroker } = await import("../outputs/mqtt.ts");
      this.outputs.push(new MqttOutput(outbox, folder.mqttCursor, describeBroker(config.mqtt)));
    }
    for (const { name, configured } of plans) {
      this.faults.attempt("the installed monitors", () => folder.installed.forgetOvertaken(name, configured));
    }
    const report = (reason: string) => this.publish({ event: "fault", reason });
    new Recovery(stations, folder.recorder).run(folder.takeFound(), folder.journal, report);
    folder.damage.forEach(report);
    outbox.follow(() => queueMicrotask(() => this.#trimJournal()));
  }

  /** Resolves when every input has ended or `stop` was called, and the state is saved. */
  async run(): Promise<void> {
    for (const output of this.outputs) output.start();
    setInterval(() => {
      if (this.folder?.snapshotDue || this.faults.reasons.length > 0) this.checkpoint();
    }, UPKEEP_MS).unref();
    try {
      await Promise.all(this.stations.map((station) => this.#runStation(station)));
    } finally {
      for (const { feed } of this.stations) feed.close();
      this.checkpoint();
      await this.#printed();
      const parting = this.outputs.map(async (output) => {
        await output.busy;
        await output.close();
      });
      await Promise.race([Promise.all(parting), sleep(PARTING_MS)]);
    }
  }

  stop(): void {
    this.#stopping.abort();
    for (const { feed } of this.stations) feed.close();
  }

  checkpoint(): void {
    this.outbox.commit();
    this.folder?.save(takeSnapshot(this.stations, this.outbox.lastId));
  }

  publish(event: Event): void {
    const { recorder, outbox } = this;
    if (event.event === "fault") log(event.reason);
    // The frame that caused an event is written before the event is, so that a restart finds both.
    if (event.unit !== undefined) recorder?.flush(event.unit);
    const id = outbox.add(event);
    if (!recorder || !isEnding(event)) return;
    outbox.commit();
    recorder.end(event.unit, event.event, id);
  }

  record(unit: string, frameNumber: number, frame: Float32Array, layout: Layout): void {
    this.recorder?.record(unit, frameNumber, frame, layout, this.outbox.lastId);
    if (this.#flushDue) return;
    this.#flushDue = true;
    setTimeout(() => {
      this.#flushDue = false;
      this.recorder?.flush();
    }, FLUSH_MS);
  }

  /** A file waits for a slow reader. A pipe may be live, so it waits only if the events have nowhere else to go. */
  drain(station: Station): Promise<void> | undefined {
    this.outbox.commit();
    return readsFile(station) || this.#printsOnly ? this.#printed() : undefined;
  }

  /** Resolves when standard output has taken every event, or on `stop`; undefined if there is no need to wait. */
  #printed(): Promise<void> | undefined {
    const { busy } = this.outputs[0];
    const { signal } = this.#stopping;
    if (!busy || signal.aborted) return undefined;
    return new Promise((resolve) => {
      const done = () => {
        signal.removeEventListener("abort", done);
        resolve();
      };
      signal.addEventListener("abort", done);
      void busy.then(done);
    });
  }

  async #runStation(station: Station): Promise<void> {
    if (this.#stopping.signal.aborted) return;
    const { silenceMs, periodMs = 0 } = station.plan.link;
    const waitMs = Math.min(silenceMs ?? Math.max(MIN_WAIT_MS, WAIT_PERIODS * periodMs), 2 ** 31 - 1);
    if (!readsFile(station)) setTimeout(() => station.giveUpWaiting(), waitMs).unref();
    await station.feed.run();
    if (!this.#stopping.signal.aborted) station.finish();
  }

  /** Events that no snapshot includes may hold the only record of an alarm, so one is taken first. */
  #trimJournal(): void {
    const { folder } = this;
    if (!folder || folder.journal.surplusUpTo === 0) return;
    if (folder.journal.surplusUpTo > folder.savedEventId) this.checkpoint();
    this.faults.attempt("the journal", () => folder.journal.trim());
  }
}

function readsFile({ plan }: Station): boolean {
  return isFile(plan.link);
}
