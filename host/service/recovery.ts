/** Saves every engine, and brings them back after a restart: first the snapshot, then the journal, then the frames. */
import { InputError } from "../../core/input-error.ts";
import { type EngineEvent, isEnding, type Journalled } from "../runtime/events.ts";
import { catchUp } from "../store/history.ts";
import type { Journal } from "../store/journal.ts";
import type { Recorder } from "../store/recorder.ts";
import type { SavedEngine, Snapshot } from "../store/snapshot.ts";
import type { Station, Tracked } from "./station.ts";

export function takeSnapshot(stations: readonly Station[], lastEventId: number): Snapshot {
  const engines = stations.flatMap(({ engines, release }) =>
    [...engines.values()].map(({ watch, lifeEnds }) => ({
      unit: watch.unit,
      frame: watch.engine.frame,
      lifeEnds: lifeEnds.state,
      watch: watch.save(),
      monitor: release.checksum,
      state: Buffer.from(watch.engine.save()).toString("base64"),
    })),
  );
  const headers = stations.map(({ plan, portHeader }) => [plan.name, portHeader] as const);
  return { lastEventId, engines, headers: Object.fromEntries(headers) };
}

export class Recovery {
  /** The greatest frame number that each unit's life is known to have reached. */
  readonly #ages = new Map<string, number>();

  constructor(
    private readonly stations: readonly Station[],
    private readonly recorder: Recorder,
  ) {}

  run(snapshot: Snapshot | undefined, journal: Journal, onDamage: (reason: string) => void): void {
    const { lastEventId = 0, engines = [], headers = {} } = snapshot ?? {};
    for (const station of this.stations) station.recall(new Map(Object.entries(headers)).get(station.plan.name));
    for (const saved of engines) this.#restore(saved, lastEventId);
    for (const entries of journal.after(lastEventId, onDamage)) {
      for (const { json } of entries) {
        const event: Journalled = JSON.parse(json);
        if (event.unit !== undefined) this.#apply(event, event.id);
      }
    }
    for (const unit of this.recorder.units) {
      // The frames of a source that has left the config are kept for export, until room is needed.
      if (!this.#tracked(unit)) this.recorder.end(unit, "retired", Number.POSITIVE_INFINITY);
    }
    for (const station of this.stations) {
      for (const tracked of station.engines.values()) this.#replayFrames(station, tracked);
    }
  }

  #restore({ unit, frame, lifeEnds, watch: saved, monitor, state }: SavedEngine, lastEventId: number): void {
    const station = this.#stationOf(unit);
    if (!station) return;
    const tracked = station.track(unit, saved);
    if (this.#isOfEarlierLife(unit, lastEventId + 1)) {
      tracked.watch.alarms.endLife();
      return;
    }
    tracked.lifeEnds.state = lifeEnds;
    this.#ages.set(unit, frame);
    try {
      if (monitor === station.release.checksum) tracked.watch.engine.restore(Buffer.from(state, "base64"));
    } catch (error) {
      // Another release lays its engines out otherwise. The recorder rebuilds this one.
      if (!(error instanceof InputError)) throw error;
    }
  }

  #apply(event: EngineEvent, id: number): void {
    const { unit } = event;
    const tracked = this.#tracked(unit);
    if (!tracked) return;
    tracked.watch.apply(event);
    this.#ages.set(unit, event.frame);
    if (isEnding(event)) this.recorder.end(unit, event.event, id);
    else if (!this.#isOfEarlierLife(unit, id)) return;
    this.#ages.delete(unit);
    tracked.watch.alarms.endLife();
    tracked.lifeEnds.state = "down";
    if (event.event === "retired") this.#stationOf(unit)?.forget(tracked);
  }

  #replayFrames(station: Station, { watch, lifeEnds }: Tracked): void {
    const life = this.recorder.lifeOf(watch.unit);
    const age = this.#ages.get(watch.unit) ?? 0;
    if (life) catchUp(watch, life, station.plan.link.periodMs);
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
    return life?.segments[0]?.firstFrame === 1 && eventId <= life.id;
  }

  #tracked(unit: string): Tracked | undefined {
    const station = this.#stationOf(unit);
    return station && (station.engines.get(unit) ?? station.track(unit));
  }

  #stationOf(unit: string): Station | undefined {
    return this.stations.find(({ plan }) => plan.owns(unit));
  }
}
