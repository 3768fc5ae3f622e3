/** One unit's frames to events, with no clock and no I/O. `replay --json` and the gateway both use it. */
import { Alarms, type Delays, remainingLife, type SavedAlarms, type When } from "./alarms.ts";
import type { Concern } from "./concerns.ts";
import type { Engine } from "./engine.ts";
import { type Emit, type Ending, type EngineEvent, isEnding, isOfPart } from "./events.ts";
import { Explainer, type SavedExplainer } from "./explainer.ts";
import { HealthTracker, type SavedHealth } from "./health.ts";
import type { Monitor } from "./monitor.ts";
import type { TextOf } from "./novelty.ts";
import { Parts, type SavedParts } from "./parts.ts";

/** What a watch knows beside its engine's state. It is plain JSON, and holds for any monitor. */
export interface SavedWatch extends SavedAlarms, SavedHealth {
  readonly parts?: SavedParts;
  readonly explainer?: SavedExplainer;
}

export interface WatchOptions {
  readonly delaysOf?: (rule: string) => Delays;
  readonly saved?: SavedWatch;
  readonly textOf?: TextOf;
}

/** In frames. What is not known is left out. */
export interface PartStatus {
  readonly name: string;
  readonly age?: number;
  readonly rul?: number;
  readonly interval?: number[];
}

export class Watch {
  readonly engine: Engine;
  readonly alarms: Alarms;
  readonly healthTracker: HealthTracker;
  readonly explainer: Explainer;
  readonly #parts: Parts;
  /** Room for a frame with its ages filled in, where the monitor has parts. */
  readonly #aged: Float32Array | undefined;

  constructor(
    readonly monitor: Monitor,
    readonly unit: string,
    private readonly emit: Emit,
    { delaysOf, saved, textOf }: WatchOptions = {},
  ) {
    this.engine = monitor.engine();
    this.explainer = new Explainer(monitor, this.engine, saved?.explainer);
    this.alarms = new Alarms(unit, monitor, this.engine, this.explainer, emit, delaysOf, saved);
    this.healthTracker = new HealthTracker(unit, monitor, this.engine, emit, saved, textOf);
    this.#parts = new Parts(monitor, this.engine, saved?.parts);
    this.#aged = this.#parts.matter ? new Float32Array(monitor.signals.length) : undefined;
  }

  /** Emits what the frame changes. Reads it during the call only. A part's age that is NaN there is filled in. */
  step(given: Float32Array, at?: When): void {
    const { engine, healthTracker, alarms } = this;
    const frame = this.#aged?.length === given.length ? this.#prepare(given, this.#aged) : given;
    const allOk = engine.step(frame) === "ok";
    this.explainer.recollection.note();
    healthTracker.update(frame, allOk);
    if (!allOk || !alarms.quiet) alarms.update(at);
  }

  /** Takes the engine through frames of the past, end to end, with no events. Parts are replaced where they were. */
  catchUp(frames: Float32Array): void {
    const width = this.monitor.signals.length;
    const { recollection } = this.explainer;
    // The next alarm's account may speak of the last frames, so those are taken one by one.
    const recent = frames.length - recollection.plan.reach * width;
    for (let start = 0; start < frames.length; ) {
      const end = start < recent ? Math.min(recent, start + this.#parts.framesToNextMark * width) : start + width;
      const stretch = frames.subarray(start, end);
      const ready = this.#aged ? this.#prepare(stretch, new Float32Array(stretch.length)) : stretch;
      if (start < recent) this.engine.run(ready);
      else {
        this.engine.step(ready);
        recollection.note();
      }
      start = end;
    }
    this.#parts.renewDue();
  }

  /**
   * Ends the life. The next frame is frame 1 of a new one, with no history, no alarms and new parts.
   * With a component, it ends that part's life alone.
   */
  end(ending: Ending, component?: string): void {
    const event = { event: ending, unit: this.unit, frame: this.engine.frame };
    this.#tell(component === undefined ? event : { ...event, component });
  }

  /** States how many frames a part has run, where that was before the watch began. */
  setAge(component: string, age: number): void {
    this.#tell({ event: "age", unit: this.unit, frame: this.engine.frame, component, age });
  }

  /** In frames, at the last one; NaN until the part has been replaced or its age has been stated. */
  ageOf(component: string): number {
    return this.#parts.ageOf(component);
  }

  get parts(): PartStatus[] {
    return this.#parts.names.map((name) => ({
      name,
      ...(!Number.isNaN(this.ageOf(name)) && { age: this.ageOf(name) }),
      ...(this.monitor.components.includes(name) && remainingLife(this.engine, name)),
    }));
  }

  /** What keeps the engine from counting as healthy, and the alarms that are held back. */
  get concerns(): Concern[] {
    const held = (rule: string): Concern => ({ kind: "held", reason: `${rule} fires, and waits out its on-delay` });
    return [...this.healthTracker.concerns, ...this.alarms.heldBack.map(held)];
  }

  /** Takes in an event that was emitted after the state was saved. */
  apply(event: EngineEvent): void {
    if (isEnding(event)) {
      this.engine.reset();
      this.explainer.recollection.forget();
      this.alarms.endLife();
      this.#parts.renewAll();
    } else if (isOfPart(event)) {
      this.#parts.apply(event);
      if (event.event !== "age") this.alarms.endPart(event.component);
    } else if ("rule" in event) this.alarms.apply(event);
    else this.healthTracker.apply(event);
  }

  save(): SavedWatch {
    return {
      ...this.alarms.save(),
      ...this.healthTracker.save(),
      parts: this.#parts.save(),
      explainer: this.explainer.save(),
    };
  }

  dispose(): void {
    this.engine.dispose();
  }

  /** Readies the parts for these frames, and copies them to `room` with their ages. */
  #prepare(frames: Float32Array, room: Float32Array): Float32Array {
    room.set(frames);
    this.#parts.renewDue();
    this.#parts.fillAges(room);
    return room;
  }

  #tell(event: EngineEvent): void {
    this.apply(event);
    this.emit(event);
  }
}
