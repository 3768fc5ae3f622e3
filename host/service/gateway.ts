/** The running service: sources in, events out, and between them all that must outlast a power cut. */
import { setTimeout as sleep } from "node:timers/promises";
import { isFile } from "../../firmware-bridge/source/source.ts";
import type { Config } from "../config/config.ts";
import { Faults } from "../health/faults.ts";
import { log } from "../health/log.ts";
import type { Output } from "../outputs/output.ts";
import { StdoutOutput } from "../outputs/stdout.ts";
import { type Event, isEnding } from "../runtime/events.ts";
import { WriteQueue } from "../store/disk/write-queue.ts";
import { Cursor } from "../store/journal/cursor.ts";
import { Outbox } from "../store/journal/outbox.ts";
import type { MonitorLoader } from "../store/monitor-file.ts";
import { isMark } from "../store/recorder/lives.ts";
import type { Recorder } from "../store/recorder/recorder.ts";
import type { StateFolder } from "../store/state-folder.ts";
import { Checkpoints } from "./checkpoints.ts";
import { reopenPeriods } from "./open-periods.ts";
import { Pipeline, type Services } from "./pipeline/pipeline.ts";
import { checkRuleNames, planSources } from "./plan/plan.ts";
import { Recovery } from "./recovery.ts";

const MIN_WAIT_MS = 10_000;
const WAIT_PERIODS = 3;
/** How long an output gets to finish, on the way out. */
const PARTING_MS = 2000;
/** An input is read no further ahead of the disk than this share of the write queue. */
const MAX_LOAD = 1 / 1024;
/** But a pipe may be live. Until the queue is half full, it waits only as long as a quick disk takes. */
const PIPE_PATIENCE_MS = 20;

export class Gateway implements Services {
  readonly faults = new Faults((reason) => this.#announce(reason));
  readonly writes = new WriteQueue(this.faults);
  readonly folder: StateFolder | undefined;
  readonly outbox: Outbox;
  readonly pipelines: Pipeline[] = [];
  readonly outputs: Output[] = [];
  readonly #stopping = new AbortController();
  /** Standard output is all that this run is for. */
  readonly #printsOnly: boolean;
  readonly #checkpoints: Checkpoints | undefined;

  constructor(
    private readonly config: Config,
    readonly admit: MonitorLoader,
    openFolder?: (writes: WriteQueue) => StateFolder,
  ) {
    this.folder = openFolder?.(this.writes);
    this.outbox = this.folder?.outbox ?? new Outbox(this.writes);
    this.#checkpoints = this.folder && new Checkpoints(this.folder, this.writes, this.pipelines);
    this.#printsOnly = !this.folder && !config.http;
  }

  get recorder(): Recorder | undefined {
    return this.folder?.recorder;
  }

  /** Checks everything that can be checked, and brings the engines back. No source is opened yet. */
  async prepare(): Promise<void> {
    const { config, folder, pipelines, outbox, faults } = this;
    const plans = planSources(config, this.admit, folder?.installed);
    checkRuleNames(config, plans);
    const openPeriods = new Map(folder?.openPeriods.read().map((open) => [open.source, open]));
    for (const plan of plans) pipelines.push(await Pipeline.create(plan, this, openPeriods.get(plan.name)?.signals));
    const essential = this.#printsOnly && pipelines.every(readsFile);
    this.outputs.push(new StdoutOutput(outbox, folder?.stdoutCursor ?? new Cursor(), faults, essential));
    if (!folder) return;
    if (config.mqtt) {
      const { MqttOutput } = await import("../outputs/mqtt.ts");
      this.outputs.push(new MqttOutput(folder, faults, config.mqtt));
    }
    for (const { name, configured } of plans) folder.installed.forgetOvertaken(name, configured);
    folder.installed.save(this.writes);
    folder.losses.forEach(faults.loss);
    new Recovery(pipelines, folder.recorder).run(folder.takeFound(), folder.journal, faults.loss);
    for (const pipeline of pipelines) {
      const open = openPeriods.get(pipeline.plan.name);
      if (open) reopenPeriods(pipeline, open);
    }
  }

  /** Resolves when every input has ended or `stop` was called, and the state is saved. */
  async run(): Promise<void> {
    for (const output of this.outputs) output.start();
    this.#checkpoints?.start();
    try {
      await Promise.all(this.pipelines.map((pipeline) => this.#runPipeline(pipeline)));
    } finally {
      for (const pipeline of this.pipelines) pipeline.close();
      await this.checkpoint();
      // The checkpoint may itself have had a fault to tell.
      await this.published();
      await Promise.race([Promise.all(this.outputs.map((output) => output.finish())), sleep(PARTING_MS)]);
    }
  }

  stop(): void {
    this.#stopping.abort();
    for (const pipeline of this.pipelines) pipeline.close();
  }

  /** Resolves when the events so far have been journalled and printed. */
  async published(): Promise<void> {
    await this.outbox.commit();
    await this.#printed();
  }

  async checkpoint(): Promise<void> {
    await this.#checkpoints?.take();
  }

  publish(event: Event): void {
    const { recorder, outbox } = this;
    // The frame that caused an event is written before the event is, so that a restart finds both.
    if (event.unit !== undefined) recorder?.flush(event.unit);
    outbox.add(event);
    if (!recorder || event.unit === undefined || !(isEnding(event) || isMark(event))) return;
    // The recorder is told after the journal, from which a restart can tell it again.
    void outbox.commit();
    if (isEnding(event)) recorder.end(event.unit, event.event);
    else recorder.mark(event);
  }

  /** A file waits for a slow disk or reader; a pipe, only if its data has nowhere else to go. */
  drain(pipeline: Pipeline): Promise<void> | undefined {
    const { writes } = this;
    const fromFile = readsFile(pipeline);
    if (!this.folder) void this.outbox.commit();
    const waitForReader = () => (fromFile || this.#printsOnly ? this.#printed() : undefined);
    if (writes.stalled || writes.load <= MAX_LOAD) return waitForReader();
    const patience = fromFile || writes.load > 1 / 2 ? [] : [sleep(PIPE_PATIENCE_MS)];
    return Promise.race([writes.settled(), ...patience]).then(waitForReader);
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

  async #runPipeline(pipeline: Pipeline): Promise<void> {
    if (this.#stopping.signal.aborted) return;
    const { silenceMs, periodMs = 0 } = pipeline.plan.link;
    const waitMs = Math.min(silenceMs ?? Math.max(MIN_WAIT_MS, WAIT_PERIODS * periodMs), 2 ** 31 - 1);
    if (!readsFile(pipeline)) setTimeout(() => pipeline.giveUpWaiting(), waitMs).unref();
    await pipeline.run();
    if (!this.#stopping.signal.aborted) pipeline.finish();
  }

  #announce(reason: string): void {
    log(reason);
    this.publish({ event: "fault", reason });
    if (this.#checkpoints) this.#checkpoints.wanted = true;
  }
}

function readsFile({ plan }: Pipeline): boolean {
  return isFile(plan.link);
}
