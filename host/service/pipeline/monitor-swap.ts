/** A pipeline's change to another monitor. No frame may come between `retarget` and `finish`. */
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Watch } from "../../runtime/watch.ts";
import type { LoadedMonitor } from "../../store/monitor-file.ts";
import type { RecordedLife } from "../../store/recorder/lives.ts";
import { catchUp, catchUpInSteps } from "./history.ts";
import { Inputs } from "./inputs.ts";
import type { Pipeline } from "./pipeline.ts";
import type { TrackedEngine } from "./tracked-engine.ts";

export class MonitorSwap {
  readonly #rebuilt = new Map<RecordedLife, Watch>();
  #before: Inputs | undefined;

  constructor(
    private readonly pipeline: Pipeline,
    private readonly next: LoadedMonitor,
  ) {}

  /** Rebuilds every engine's history under the next monitor, while frames go on reaching the present one. */
  async prepare(): Promise<void> {
    const { roster, services } = this.pipeline;
    for (const tracked of [...roster.engines.values()]) {
      const life = services.recorder?.lifeOf(tracked.unit);
      if (!life) continue;
      const watch = tracked.successor(this.next.monitor);
      this.#rebuilt.set(life, watch);
      for (const _ of catchUpInSteps(watch, life, this.pipeline)) await nextTurn();
    }
  }

  /** Asks the feed for the next monitor's signals, and throws if it lacks one. */
  retarget(): void {
    const { pipeline } = this;
    const inputs = new Inputs(this.next.monitor.description, pipeline.plan, pipeline.inputs.recorded);
    pipeline.feed.want(inputs.wanted());
    this.#before = pipeline.inputs;
    pipeline.inputs = inputs;
    for (const source of pipeline.eventSources) source.retarget();
  }

  /** Takes back `retarget`, if that was done. */
  undo(): void {
    const { pipeline } = this;
    if (!this.#before) return;
    pipeline.inputs = this.#before;
    const wanted = this.#before.wanted();
    try {
      pipeline.feed.want(wanted);
    } catch {
      // The source already lacked one of the old signals, and will not be asked for it anew.
      pipeline.feed.want({ ...wanted, signals: wanted.signals.map((signal) => ({ ...signal, optional: true })) });
    }
    for (const source of pipeline.eventSources) source.retarget();
  }

  finish(): void {
    const { pipeline } = this;
    pipeline.loaded = this.next;
    pipeline.takeOffers();
    pipeline.expectEngines();
    for (const tracked of pipeline.roster.engines.values()) this.#carryOver(tracked);
    for (const watch of this.#rebuilt.values()) watch.dispose();
  }

  #carryOver(tracked: TrackedEngine): void {
    const old = tracked.watch;
    const watch = tracked.successor(this.next.monitor);
    const life = this.pipeline.services.recorder?.lifeOf(tracked.unit);
    const rebuilt = life && this.#rebuilt.get(life);
    if (rebuilt) watch.engine.restore(rebuilt.engine.save());
    if (life) catchUp(watch, life, this.pipeline);
    watch.engine.skip(old.engine.frame - watch.engine.frame);
    tracked.watch = watch;
    tracked.trend = undefined;
    tracked.doubt(tracked.feedDoubt);
    if (tracked.state === "stopped") watch.healthTracker.rest();
    old.dispose();
    watch.alarms.clearOrphans();
  }
}
