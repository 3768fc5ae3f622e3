/**
 * One engine's alarms, after ISA-18.2: raised once, latched until acknowledged and cleared, and shelved for a time.
 * Every lasting change is made by applying an event, so that the journal alone can bring a saved state up to date.
 * A chattering rule says `alarm`, `clear`, `recur`, and then nothing more until someone acknowledges it.
 */
import type { Engine } from "./engine.ts";
import type { AlarmEvent, Emit } from "./events.ts";

/** Frames for which a changed verdict must last before it counts. Frames with no verdict leave the count alone. */
export interface Delays {
  readonly onFrames: number;
  readonly offFrames: number;
}

export interface Latch {
  /** Where it was raised. */
  readonly frame: number;
  /** What was last said of it. */
  told: "alarm" | "clear" | "recur";
  acknowledged: boolean;
}

export interface Shelf {
  /** By the wall clock, in ISO 8601. */
  readonly until: string;
  readonly seconds: number;
}

export interface SavedAlarms {
  readonly latches: [rule: string, latch: Latch][];
  readonly shelves: [rule: string, shelf: Shelf][];
}

export class Alarms {
  readonly latches: Map<string, Latch>;
  /** The owner of a clock calls `unshelve` when a shelf's time is up. */
  readonly shelves: Map<string, Shelf>;
  /** No rule fires or is about to change, so a frame whose status is "ok" needs no `update`. */
  quiet = false;

  /** Verdicts after their delays, a bit a rule, as are the two masks. */
  readonly #firing: Uint32Array;
  readonly #shelved: Uint32Array;
  readonly #waiting: Uint32Array;
  readonly #waitedFrames = new Map<number, number>();

  constructor(
    private readonly unit: string,
    private readonly rules: readonly string[],
    private readonly engine: Engine,
    private readonly emit: Emit,
    private readonly delaysOf: ((rule: string) => Delays) | undefined,
    saved?: SavedAlarms,
  ) {
    const words = Math.ceil(rules.length / 32);
    this.#firing = new Uint32Array(words);
    this.#shelved = new Uint32Array(words);
    this.#waiting = new Uint32Array(words);
    this.latches = new Map(saved?.latches);
    this.shelves = new Map(saved?.shelves);
    for (const rule of [...this.latches.keys(), ...this.shelves.keys()]) this.#setBits(rule);
  }

  /** Takes in the verdicts of the frame that the engine has just stepped. */
  update(): void {
    const { engine } = this;
    let busy = 0;
    for (let word = 0; word < this.#firing.length; word++) {
      const fired = engine.ruleWord(word);
      const differing = fired ^ this.#firing[word];
      let due = (differing | this.#waiting[word]) & ~(engine.unknownWord(word) | this.#shelved[word]);
      for (; due !== 0; due &= due - 1) {
        const bit = due & -due;
        this.#follow(word * 32 + 31 - Math.clz32(bit), (differing & bit) !== 0, (fired & bit) !== 0);
      }
      busy |= this.#firing[word] | this.#waiting[word];
    }
    this.quiet = busy === 0;
  }

  isFiring(rule: string): boolean {
    const index = this.rules.indexOf(rule);
    return index >= 0 && (this.#firing[index >> 5] & (1 << index)) !== 0;
  }

  /** False if the rule has no alarm that waits for this. */
  acknowledge(rule: string): boolean {
    const latch = this.latches.get(rule);
    if (!latch || latch.acknowledged) return false;
    const owesClear = latch.told !== "clear" && !this.isFiring(rule);
    this.#say("ack", rule);
    if (owesClear) this.#say("clear", rule);
    return true;
  }

  /** Drops the rule's alarm, and silences it. If it still fires afterwards, that is a new alarm. */
  shelve(rule: string, shelf: Shelf): void {
    this.#tell({ event: "shelve", unit: this.unit, frame: this.engine.frame, rule, ...shelf });
  }

  /** False if the rule was not shelved. */
  unshelve(rule: string): boolean {
    const shelved = this.shelves.has(rule);
    if (shelved) this.#say("unshelve", rule);
    return shelved;
  }

  /** Clears the alarms of rules that a newly installed monitor lacks. They still want their acknowledgement. */
  clearOrphans(): void {
    for (const [rule, latch] of this.latches) {
      if (latch.told !== "clear" && !this.rules.includes(rule)) this.#say("clear", rule);
    }
  }

  /** Alarms belong to a life; shelves belong to the clock, and stay. */
  endLife(): void {
    this.latches.clear();
    this.#firing.fill(0);
    this.#waiting.fill(0);
    this.#waitedFrames.clear();
  }

  apply(event: AlarmEvent): void {
    const { rule } = event;
    const latch = this.latches.get(rule);
    if (event.event === "alarm") this.latches.set(rule, { frame: event.frame, told: "alarm", acknowledged: false });
    else if (event.event === "unshelve") this.shelves.delete(rule);
    else if (event.event === "shelve") {
      this.latches.delete(rule);
      this.shelves.set(rule, { until: event.until, seconds: event.seconds });
    } else if (latch) {
      if (event.event === "ack") latch.acknowledged = true;
      else latch.told = event.event;
      if (latch.acknowledged && latch.told === "clear") this.latches.delete(rule);
    }
    this.#setBits(rule);
  }

  save(): SavedAlarms {
    return { latches: [...this.latches], shelves: [...this.shelves] };
  }

  #follow(index: number, differs: boolean, fires: boolean): void {
    const rule = this.rules[index];
    const delays = this.delaysOf?.(rule);
    const waited = this.#waitedFrames.get(index) ?? 0;
    const waits = differs && delays !== undefined && waited < (fires ? delays.onFrames : delays.offFrames);
    setBit(this.#waiting, index, waits);
    if (waits) this.#waitedFrames.set(index, waited + 1);
    else this.#waitedFrames.delete(index);
    if (waits || !differs) return;

    setBit(this.#firing, index, fires);
    const latch = this.latches.get(rule);
    if (!latch) this.#raise(index);
    else if (fires && latch.told === "clear") this.#say("recur", rule);
    else if (!fires && (latch.told === "alarm" || latch.acknowledged)) this.#say("clear", rule);
  }

  #raise(index: number): void {
    const { engine } = this;
    this.#tell({
      event: "alarm",
      unit: this.unit,
      frame: engine.frame,
      rule: this.rules[index],
      ...remainingLife(engine),
      because: engine.explain(index),
    });
  }

  #say(event: "clear" | "recur" | "ack" | "unshelve", rule: string): void {
    this.#tell({ event, unit: this.unit, frame: this.engine.frame, rule });
  }

  #tell(event: AlarmEvent): void {
    this.apply(event);
    this.emit(event);
  }

  #setBits(rule: string): void {
    const index = this.rules.indexOf(rule);
    if (index < 0) return;
    const told = this.latches.get(rule)?.told;
    setBit(this.#firing, index, told === "alarm" || told === "recur");
    setBit(this.#shelved, index, this.shelves.has(rule));
    setBit(this.#waiting, index, false);
    this.#waitedFrames.delete(index);
    this.quiet = false;
  }
}

/** The engine's estimate in frames, to a tenth, or nothing where it has none. */
export function remainingLife({ rul, interval }: Engine): { rul?: number; interval?: number[] } {
  if (Number.isNaN(rul)) return {};
  const toTenth = (frames: number) => Math.round(frames * 10) / 10;
  return interval?.every(Number.isFinite)
    ? { rul: toTenth(rul), interval: interval.map(toTenth) }
    : { rul: toTenth(rul) };
}

function setBit(words: Uint32Array, index: number, value: boolean): void {
  if (value) words[index >> 5] |= 1 << index;
  else words[index >> 5] &= ~(1 << index);
}
