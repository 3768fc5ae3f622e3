/**
 * When each part of one machine was replaced, and so how old it is. This holds for any monitor, and for parts that the
 * present one does not know. It is kept as a history, so that recorded frames can be run again under another monitor.
 */
import type { Engine } from "./engine.ts";
import type { PartEvent } from "./events.ts";
import type { Monitor } from "./monitor.ts";

/** A part's age at the end of a frame. It was replaced there, or someone stated it. */
interface Mark {
  readonly frame: number;
  readonly age: number;
  readonly replaced: boolean;
}

export interface SavedParts {
  readonly marks: [component: string, marks: Mark[]][];
  /** Whether this life began with a new machine. If not, a part's age is unknown until its first mark. */
  readonly beganNew: boolean;
}

/** Older marks would only change how frames of long ago are run again. */
const MOST_MARKS = 100;

export class Parts {
  /** Whether the monitor has any use for all this. */
  readonly matter: boolean;
  readonly #marks: Map<string, Mark[]>;
  #beganNew: boolean;
  readonly #counted: readonly { readonly ageOf: string; readonly position: number }[];

  constructor(
    private readonly monitor: Monitor,
    private readonly engine: Engine,
    saved?: SavedParts,
  ) {
    this.#marks = new Map(saved?.marks);
    this.#beganNew = saved?.beganNew ?? false;
    this.#counted = monitor.description.signals.flatMap(({ ageOf }, position) =>
      ageOf === undefined ? [] : [{ ageOf, position }],
    );
    this.matter = this.#counted.length > 0 || monitor.components.length > 0;
  }

  /** Those that the monitor knows, then any others that have a mark. */
  get names(): string[] {
    const aged = this.#counted.map(({ ageOf }) => ageOf);
    return [...new Set([...this.monitor.components, ...aged, ...this.#marks.keys()])];
  }

  /** In frames, at the last one; NaN if it is not known. */
  ageOf(component: string, frame = this.engine.frame): number {
    const mark = this.#marks.get(component)?.findLast((candidate) => candidate.frame <= frame);
    if (mark) return mark.age + frame - mark.frame;
    return this.#beganNew ? frame : Number.NaN;
  }

  /** The event may lie ahead of the engine, which then takes it in on reaching its frame. */
  apply(event: PartEvent): void {
    const replaced = event.event !== "age";
    const mark = { frame: event.frame, age: replaced ? 0 : event.age, replaced };
    this.#marks.set(event.component, [...(this.#marks.get(event.component) ?? []), mark].slice(-MOST_MARKS));
    this.renewDue();
  }

  renewAll(): void {
    this.#marks.clear();
    this.#beganNew = true;
  }

  /** Gives a new life to each part that was replaced by the engine's frame, unless it has had it. */
  renewDue(): void {
    const { engine } = this;
    for (const component of this.monitor.components) {
      const mark = this.#marks.get(component)?.findLast(({ frame, replaced }) => replaced && frame <= engine.frame);
      if (mark && mark.frame > engine.renewedAt(component)) engine.renew(component, mark.frame);
    }
  }

  /** How many frames the engine can take before it reaches the next mark. */
  get framesToNextMark(): number {
    const ahead = [...this.#marks.values()].flat().map(({ frame }) => frame - this.engine.frame);
    return Math.min(...ahead.filter((frames) => frames > 0));
  }

  /** Writes the ages that are missing from the engine's next frames. */
  fillAges(frames: Float32Array): void {
    const width = this.monitor.signals.length;
    for (const { position, ageOf } of this.#counted) {
      let age = this.ageOf(ageOf);
      for (let at = position; at < frames.length; at += width) {
        age++;
        if (Number.isNaN(frames[at])) frames[at] = age;
      }
    }
  }

  save(): SavedParts {
    return { marks: [...this.#marks], beganNew: this.#beganNew };
  }
}
