/** One unit's frames to events, with no clock and no I/O. `replay --json` and the gateway both use it. */
import { Alarms, type Delays, type SavedAlarms } from "./alarms.ts";
import type { Engine } from "./engine.ts";
import { type Emit, type Ending, type EngineEvent, isEnding } from "./events.ts";
import type { Monitor } from "./monitor.ts";
import { type Health, RANGE_TEST_FRAMES, Sight } from "./sight.ts";

/** What a watch knows beside its engine's state. It is plain JSON, and holds for any monitor. */
export interface SavedWatch extends SavedAlarms {
  readonly health: Health;
  readonly outOfRange: string[];
}

export interface WatchOptions {
  readonly delaysOf?: (rule: string) => Delays;
  readonly saved?: SavedWatch;
}

export class Watch {
  readonly engine: Engine;
  readonly alarms: Alarms;
  readonly sight: Sight;
  #framesSeen = 0;

  constructor(
    readonly monitor: Monitor,
    readonly unit: string,
    private readonly emit: Emit,
    { delaysOf, saved }: WatchOptions = {},
  ) {
    this.engine = monitor.engine();
    this.alarms = new Alarms(unit, monitor.rules, this.engine, emit, delaysOf, saved);
    this.sight = new Sight(unit, monitor, this.engine, emit);
    this.sight.health = saved?.health ?? "ok";
    for (const signal of saved?.outOfRange ?? []) {
      if (monitor.signals.includes(signal)) this.sight.outOfRange.add(signal);
    }
  }

  /** Emits what the frame changes. Reads it during the call only. */
  step(frame: Float32Array): void {
    const { engine, sight, alarms } = this;
    const ok = engine.step(frame) === "ok";
    if (!ok || sight.health !== "ok" || engine.degraded) sight.update();
    if (!ok || !alarms.quiet) alarms.update();
    this.#framesSeen = (this.#framesSeen + 1) % RANGE_TEST_FRAMES;
    if (this.#framesSeen === 0) sight.testRanges(frame);
  }

  /** Ends the life. The next frame is frame 1 of a new one, with no history and no alarms. */
  end(ending: Ending): void {
    const event = { event: ending, unit: this.unit, frame: this.engine.frame };
    this.apply(event);
    this.emit(event);
  }

  /** Takes in an event that was emitted after the state was saved. */
  apply(event: EngineEvent): void {
    if (isEnding(event)) {
      this.engine.reset();
      this.alarms.endLife();
    } else if ("rule" in event) this.alarms.apply(event);
    else this.sight.apply(event);
  }

  save(): SavedWatch {
    return { ...this.alarms.save(), health: this.sight.health, outOfRange: [...this.sight.outOfRange] };
  }

  dispose(): void {
    this.engine.dispose();
  }
}
