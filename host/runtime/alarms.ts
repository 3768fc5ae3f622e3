/**
 * One engine's alarms, after ISA-18.2: raised once, latched until acknowledged and cleared, and shelved for a time.
 * Every lasting change is made by applying an event, so that the journal alone can bring a saved state up to date.
 * A chattering rule says `alarm`, `clear`, `recur`, and then nothing more until someone acknowledges it.
 */
import { hasBit, lowestBit, noBits, setBit } from "../../core/bits.ts";
import type { Engine } from "./engine.ts";
import type { Account, AlarmEvent, Emit, FrameTime } from "./events.ts";
import type { Explainer } from "./explainer.ts";
import type { Monitor } from "./monitor.ts";

/** Frames for which a changed verdict must last before it counts. Frames with no verdict leave the count alone. */
export interface Delays {
  readonly onFrames: number;
  readonly offFrames: number;
}

/** A frame's time, or a way to get it that is taken only if an alarm is raised. */
export type When = FrameTime | (() => FrameTime | undefined);

export interface Latch extends Account {
  /** Where it was raised, and where it last cleared. */
  readonly frame: number;
  clearedAt?: number;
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
  /** How long each changed verdict has lasted, where that is not yet long enough. */
  readonly waits?: [rule: string, frames: number][];
}

/** A warning says that a failure is about a lead away. One that has not come within this many is taken to be past. */
const HELD_LEADS = 2;

export class Alarms {
  readonly latches: Map<string, Latch>;
  /** The owner of a clock calls `unshelve` when a shelf's time is up. */
  readonly shelves: Map<string, Shelf>;
  /** No rule fires or is about to change, so a frame whose status is "ok" needs no `update`. */
  quiet = false;

  /** Verdicts after their delays, a bit a rule, as are the two masks. */
  readonly #firing: number[];
  readonly #shelved: number[];
  readonly #waiting: number[];
  readonly #waitedFrames = new Map<number, number>();
  private readonly rules: readonly string[];

  constructor(
    private readonly unit: string,
    private readonly monitor: Monitor,
    private readonly engine: Engine,
    private readonly explainer: Explainer,
    private readonly emit: Emit,
    private readonly delaysOf: ((rule: string) => Delays) | undefined,
    saved?: SavedAlarms,
  ) {
    this.rules = monitor.rules;
    this.#firing = noBits(this.rules.length);
    this.#shelved = noBits(this.rules.length);
    this.#waiting = noBits(this.rules.length);
    this.latches = new Map(saved?.latches);
    this.shelves = new Map(saved?.shelves);
    for (const rule of [...this.latches.keys(), ...this.shelves.keys()]) this.#setBits(rule);
    for (const [rule, frames] of saved?.waits ?? []) {
      if (this.rules.includes(rule)) this.#wait(this.rules.indexOf(rule), frames);
    }
  }

  /** Takes in the verdicts of the frame that the engine has just stepped. */
  update(when?: When): void {
    const { engine } = this;
    let busy = 0;
    for (let word = 0; word < this.#firing.length; word++) {
      const fired = engine.ruleWord(word);
      const differing = fired ^ this.#firing[word];
      let due = (differing | this.#waiting[word]) & ~(engine.unknownWord(word) | this.#shelved[word]);
      for (; due !== 0; due &= due - 1) {
        const bit = due & -due;
        this.#follow(word * 32 + lowestBit(bit), (differing & bit) !== 0, (fired & bit) !== 0, when);
      }
      busy |= this.#firing[word] | this.#waiting[word];
    }
    this.quiet = busy === 0;
  }

  isFiring(rule: string): boolean {
    const index = this.rules.indexOf(rule);
    return index >= 0 && hasBit(this.#firing, index);
  }

  /** The rules that fire, but have not yet done so for as long as their on-delay asks. */
  get heldBack(): string[] {
    return [...this.#waitedFrames.keys()]
      .filter((index) => !hasBit(this.#firing, index))
      .map((index) => this.rules[index]);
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

  /** Like `endLife`, for one component's alarms. */
  endPart(component: string): void {
    for (const [rule, latch] of this.latches) if (latch.component === component) this.latches.delete(rule);
    for (const [index, rule] of this.monitor.description.rules.entries()) {
      if (rule.component !== component) continue;
      this.latches.delete(rule.name);
      setBit(this.#firing, index, false);
      this.#wait(index, 0);
    }
  }

  apply(event: AlarmEvent): void {
    if (event.event === "false-alarm") return;
    const { rule, frame } = event;
    const latch = this.latches.get(rule);
    if (event.event === "alarm") {
      const { at, component, summary, evidence } = event;
      this.latches.set(rule, { frame, told: "alarm", acknowledged: false, at, component, summary, evidence });
    } else if (event.event === "unshelve") this.shelves.delete(rule);
    else if (event.event === "shelve") {
      this.latches.delete(rule);
      this.shelves.set(rule, { until: event.until, seconds: event.seconds });
    } else if (latch) {
      if (event.event === "ack") latch.acknowledged = true;
      else latch.told = event.event;
      if (event.event === "clear") latch.clearedAt = frame;
      if (latch.acknowledged && latch.told === "clear") this.latches.delete(rule);
    }
    this.#setBits(rule);
  }

  save(): SavedAlarms {
    const waits = [...this.#waitedFrames].map(([index, frames]): [string, number] => [this.rules[index], frames]);
    return { latches: [...this.latches], shelves: [...this.shelves], waits };
  }

  #follow(index: number, differs: boolean, fires: boolean, when?: When): void {
    const rule = this.rules[index];
    const waited = this.#waitedFrames.get(index) ?? 0;
    const waits = differs && waited < this.#delayOf(index, fires);
    this.#wait(index, waits ? waited + 1 : 0);
    if (waits || !differs) return;

    setBit(this.#firing, index, fires);
    const latch = this.latches.get(rule);
    if (!latch) this.#raise(index, when);
    else if (fires && latch.told === "clear") this.#say("recur", rule);
    else if (!fires && (latch.told === "alarm" || latch.acknowledged)) this.#say("clear", rule);
  }

  #delayOf(index: number, fires: boolean): number {
    const { onFrames = 0, offFrames = 0 } = this.delaysOf?.(this.rules[index]) ?? {};
    if (fires) return onFrames;
    const { rules, lead = 0 } = this.monitor.description;
    const predictsFailure = rules[index].learned && rules[index].part !== "normal";
    return Math.max(offFrames, predictsFailure ? HELD_LEADS * lead : 0);
  }

  #wait(index: number, frames: number): void {
    setBit(this.#waiting, index, frames > 0);
    if (frames > 0) this.#waitedFrames.set(index, frames);
    else this.#waitedFrames.delete(index);
  }

  #raise(index: number, when?: When): void {
    const { engine } = this;
    const { component } = this.monitor.description.rules[index];
    const at = typeof when === "function" ? when() : when;
    const left = remainingLife(engine, component);
    this.#tell({
      event: "alarm",
      unit: this.unit,
      frame: engine.frame,
      rule: this.rules[index],
      ...left,
      because: engine.explain(index),
      ...(at !== undefined && { at }),
      ...(component !== undefined && { component }),
      ...this.explainer.accountOf(index, left),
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
    const fires = told === "alarm" || told === "recur";
    if (fires !== hasBit(this.#firing, index) || this.shelves.has(rule)) this.#wait(index, 0);
    setBit(this.#firing, index, fires);
    setBit(this.#shelved, index, this.shelves.has(rule));
    this.quiet = false;
  }
}

/** The engine's or a component's estimate in frames, to a tenth, or nothing where it has none. */
export function remainingLife(engine: Engine, component?: string): { rul?: number; interval?: number[] } {
  const { rul, interval } = engine.estimate(component);
  if (Number.isNaN(rul)) return {};
  const toTenth = (frames: number) => Math.round(frames * 10) / 10;
  return interval?.every(Number.isFinite)
    ? { rul: toTenth(rul), interval: interval.map(toTenth) }
    : { rul: toTenth(rul) };
}
