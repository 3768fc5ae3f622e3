/** Saves every engine, and brings them back after a restart: first the snapshot, then the journal, then the frames. */
import { InputError } from "../../core/input-error.ts";
import { type EngineEvent, isEnding, type Journalled } from "../runtime/events.ts";
import type { Journal } from "../store/journal/journal.ts";
import { isMark } from "../store/recorder/lives.ts";
import type { Recorder } from "../store/recorder/recorder.ts";
import type { SavedEngine, Snapshot } from "../store/snapshot.ts";
import { catchUp } from "./pipeline/history.ts";
import type { Pipeline } from "./pipeline/pipeline.ts";
import type { TrackedEngine } from "./pipeline/tracked-engine.ts";

export function takeSnapshot(pipelines: readonly Pipeline[]): Omit<Snapshot, "lastEventId"> {
  const engines = pipelines.flatMap(({ roster, loaded }) =>
    [...roster.engines.values()].map((tracked) => tracked.save(loaded.checksum)),
  );
  const headers = pipelines.map(({ plan, portHeader }) => [plan.name, portHeader] as const);
  return { engines, headers: Object.fromEntries(headers) };
}

export class Recovery {
  /** The greatest frame number that each unit's life is known to have reached. */
  readonly #ages = new Map<string, number>();

  constructor(
    private readonly pipelines: readonly Pipeline[],
    private readonly recorder: Recorder,
  ) {}

  run(snapshot: Snapshot | undefined, journal: Journal, onDamage: (reason: string) => void): void {
    const { lastEventId = 0, engines = [], headers = {} } = snapshot ?? {};
    for (const pipeline of this.pipelines) pipeline.recall(new Map(Object.entries(headers)).get(pipeline.plan.name));
    for (const saved of engines) this.#restore(saved, lastEventId);
    for (const entries of journal.after(lastEventId, onDamage)) {
      for (const { json } of entries) {
        const { id, time: _, ...event }: Journalled = JSON.parse(json);
        if (event.unit !== undefined) this.#apply(event, id);
      }
    }
    for (const unit of this.recorder.units) {
      // The frames of a source that has left the config are kept for export, until room is needed.
      if (!this.#tracked(unit)) this.recorder.end(unit, "retired");
    }
    for (const pipeline of this.pipelines) {
      for (const tracked of pipeline.roster.engines.values()) this.#replayFrames(pipeline, tracked);
    }
  }

  #restore(saved: SavedEngine, lastEventId: number): void {
    const { unit, frame, lifeEnds, monitor, state } = saved;
    const pipeline = this.#pipelineOf(unit);
    if (!pipeline) return;
    const tracked = pipeline.roster.track(unit, saved);
    if (this.#isOfEarlierLife(unit, lastEventId + 1)) {
      tracked.watch.alarms.endLife();
      return;
    }
    tracked.lifeEnds.state = lifeEnds;
    this.#ages.set(unit, frame);
    try {
      if (monitor === pipeline.loaded.checksum) tracked.watch.engine.restore(Buffer.from(state, "base64"));
    } catch (error) {
      // Another release lays its engines out otherwise. The recorder rebuilds this one.
      if (!(error instanceof InputError)) throw error;
    }
  }

  #apply(event: EngineEvent, id: number): void {
    const { unit } = event;
    const tracked = this.#tracked(unit);
    if (!tracked) return;
    tracked.apply(event);
    this.#ages.set(unit, Math.max(event.frame, this.#ages.get(unit) ?? 0));
    if (isMark(event)) this.recorder.mark(event, id);
    if (isEnding(event)) this.recorder.end(unit, event.event, id);
    else if (!this.#isOfEarlierLife(unit, id)) return;
    this.#ages.delete(unit);
    tracked.watch.alarms.endLife();
    tracked.lifeEnds.state = "down";
    if (event.event === "retired") this.#pipelineOf(unit)?.roster.forget(tracked);
  }

  #replayFrames(pipeline: Pipeline, { watch, lifeEnds }: TrackedEngine): void {
    const life = this.recorder.lifeOf(watch.unit);
    const age = this.#ages.get(watch.unit) ?? 0;
    if (life) catchUp(watch, life, pipeline);
    watch.alarms.clearOrphans();
    // A frame is recorded just before its alarm is journalled, and the host may have died between the two.
    if (watch.engine.frame > age) watch.alarms.update();
    else watch.engine.skip(age - watch.engine.frame);
    // The recorder keeps no marks. A life that has frames is under way, so the next row marked failed ends it.
    if (lifeEnds.state !== "labelled" && watch.engine.frame > 0) lifeEnds.state = "running";
  }

  /** This holds even where a full disk kept the earlier life's ending out of the journal. */
  #isOfEarlierLife(unit: string, eventId: number): boolean {
    const life = this.recorder.lifeOf(unit);
    // A recording that starts in mid-life, because a power cut took its start, says nothing of when the life began.
    return life?.segments[0]?.firstFrame === 1 && eventId <= (life.id ?? 0);
  }

  #tracked(unit: string): TrackedEngine | undefined {
    const pipeline = this.#pipelineOf(unit);
    return pipeline && (pipeline.roster.engines.get(unit) ?? pipeline.roster.track(unit));
  }

  #pipelineOf(unit: string): Pipeline | undefined {
    return this.pipelines.find(({ plan }) => plan.owns(unit));
  }
}
