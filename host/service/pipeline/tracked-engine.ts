import { LifeEnds } from "../../../firmware-bridge/frames/life-ends.ts";
import type { EngineState } from "../../../firmware-bridge/source/source.ts";
import { type Emit, type EngineEvent, isEnding } from "../../runtime/events.ts";
import type { Monitor } from "../../runtime/monitor.ts";
import { Watch, type WatchOptions } from "../../runtime/watch.ts";
import type { AlarmStretch, SavedEngine } from "../../store/snapshot.ts";
import { Trend } from "./trend.ts";

/** One engine on a gateway: its watch, which an install replaces, and what outlasts that. */
export class TrackedEngine {
  watch: Watch;
  readonly lifeEnds = new LifeEnds();
  /** `waiting`: known from before the restart, and not heard since. */
  state: EngineState | "waiting" = "waiting";
  /** Its frames, over all its lives; Infinity if it is known from before the restart. */
  frames = Number.POSITIVE_INFINITY;
  /** Each rule's last alarm in this life, the newest last. It may be called false long after its latch has gone. */
  readonly lastAlarms: Map<string, AlarmStretch>;
  /** Why the feed does not trust its own frames. */
  feedDoubt: string | undefined;
  /** Kept only where there is a page to show it. */
  trend: Trend | undefined;

  constructor(
    readonly unit: string,
    monitor: Monitor,
    private readonly publish: Emit,
    private readonly options: WatchOptions,
    saved?: SavedEngine,
  ) {
    this.watch = new Watch(monitor, unit, this.#emit, { ...options, saved: saved?.watch });
    const latched = saved?.watch.latches.map(([rule, { frame }]) => [rule, { from: frame }] as const);
    this.lastAlarms = new Map(saved?.lastAlarms ?? latched);
    this.trend = saved?.trend && Trend.restore(monitor, saved.trend);
  }

  /** A watch with this one's latches and parts, and no history yet. */
  successor(monitor: Monitor): Watch {
    return new Watch(monitor, this.unit, this.#emit, { ...this.options, saved: this.watch.save() });
  }

  doubt(reason: string | undefined): void {
    this.feedDoubt = reason;
    this.watch.healthTracker.doubt("feed", reason);
  }

  /** Takes in an event from the journal. */
  apply(event: EngineEvent): void {
    this.watch.apply(event);
    this.#note(event);
  }

  save(monitor: string): SavedEngine {
    const { unit, watch, lifeEnds } = this;
    return {
      unit,
      frame: watch.engine.frame,
      lifeEnds: lifeEnds.state,
      watch: watch.save(),
      monitor,
      state: Buffer.from(watch.engine.save()).toString("base64"),
      lastAlarms: [...this.lastAlarms],
      trend: watch.alarms.latches.size > 0 ? this.trend?.save() : undefined,
    };
  }

  readonly #emit: Emit = (event) => {
    this.#note(event);
    this.publish(event);
  };

  #note(event: EngineEvent): void {
    const { lastAlarms } = this;
    if (isEnding(event)) {
      lastAlarms.clear();
      this.trend?.clear();
    } else if ("rule" in event) {
      const { rule, frame } = event;
      const last = lastAlarms.get(rule);
      if (event.event === "alarm") {
        lastAlarms.delete(rule);
        lastAlarms.set(rule, { from: frame });
      } else if (last && event.event === "recur") lastAlarms.set(rule, { from: last.from });
      else if (last && (event.event === "clear" || event.event === "shelve"))
        lastAlarms.set(rule, { to: frame, ...last });
    }
  }
}
