/** The engines of one source. Noise on a line invents names, which must neither stay nor crowd real engines out. */
import { MISSED_INTERVALS } from "../../../firmware-bridge/frames/pace.ts";
import type { Faults } from "../../health/faults.ts";
import type { SavedEngine } from "../../store/snapshot.ts";
import type { SourcePlan } from "../plan/plan.ts";
import type { TrackedEngine } from "./tracked-engine.ts";

const MAX_UNIT_CHARS = 1000;
/** An invented name is never heard again. One line makes a frame, and a period holds it for two more. */
const PHANTOM_FRAMES = MISSED_INTERVALS;
/** A source's engines share a pace. Once the others have had this many frames each, a silent newcomer is retired. */
const PHANTOM_ROUNDS = 1000;

export class Roster {
  /** By unit. */
  readonly engines = new Map<string, TrackedEngine>();
  /** Frames that no engine took, by reason. */
  readonly refused: Record<string, number> = {};
  #frames = 0;
  /** Engines that may be phantoms, as they fell silent when very young; and the source's frames at that time. */
  readonly #doubtful = new Map<TrackedEngine, number>();

  constructor(
    private readonly plan: SourcePlan,
    private readonly faults: Faults,
    private readonly create: (unit: string, saved?: SavedEngine) => TrackedEngine,
  ) {}

  /** Takes on an engine that is known from before the restart. */
  track(unit: string, saved?: SavedEngine): TrackedEngine {
    const tracked = this.create(unit, saved);
    this.engines.set(unit, tracked);
    return tracked;
  }

  /** The engine of this name, new if need be. Undefined, with a fault, past the limits. */
  admit(unit: string): TrackedEngine | undefined {
    const known = this.engines.get(unit);
    if (known) return known;
    const { maxEngines } = this.plan;
    if (unit.length > MAX_UNIT_CHARS)
      return this.#refuse("unit-name-too-long", `a name over ${MAX_UNIT_CHARS} characters`);
    for (const tracked of this.#doubtful.keys()) {
      if (this.engines.size < maxEngines) break;
      this.#retireIfPhantom(tracked);
    }
    if (this.engines.size >= maxEngines) return this.#refuse("too-many-engines", "more engines than maxEngines");
    const tracked = this.track(unit);
    tracked.frames = 0;
    return tracked;
  }

  countFrame(tracked: TrackedEngine): void {
    tracked.frames++;
    if (++this.#frames % PHANTOM_ROUNDS === 0) this.#retireLongSilent();
  }

  /** Says that an engine's frames have stopped coming. */
  lose(tracked: TrackedEngine, reason: string): void {
    if (isPhantom(tracked)) this.#doubtful.set(tracked, this.#frames);
    // Nothing is expected of an engine whose own data has said that it is down.
    if (tracked.lifeEnds.state !== "down") tracked.watch.healthTracker.lose(reason);
  }

  /** Lets an engine go, after its `retired` event. */
  forget(tracked: TrackedEngine): void {
    this.engines.delete(tracked.unit);
    this.#doubtful.delete(tracked);
    tracked.watch.dispose();
  }

  #retireLongSilent(): void {
    const others = Math.max(this.engines.size - this.#doubtful.size, 1);
    for (const [tracked, silentFrom] of this.#doubtful) {
      // A real engine that has only just been repaired is very young too, and must stay blind.
      const isNewcomer = tracked.frames <= PHANTOM_FRAMES;
      if (isNewcomer && this.#frames - silentFrom >= PHANTOM_ROUNDS * others) this.#retireIfPhantom(tracked);
    }
  }

  #retireIfPhantom(tracked: TrackedEngine): void {
    this.#doubtful.delete(tracked);
    if (!isPhantom(tracked)) return;
    tracked.watch.end("retired");
    this.forget(tracked);
  }

  #refuse(counter: string, cause: string): undefined {
    this.faults.loss(`${this.plan.name}: some engines are not watched, as it has ${cause}`);
    this.refused[counter] = (this.refused[counter] ?? 0) + 1;
  }
}

function isPhantom({ watch, state }: TrackedEngine): boolean {
  const heard = state === "running" || state === "stopped";
  return !heard && watch.engine.frame <= PHANTOM_FRAMES && watch.alarms.latches.size === 0;
}
