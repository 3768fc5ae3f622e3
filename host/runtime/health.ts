/** How well one engine is seen, and whether what is seen is like what the monitor learned. */
import { lowestBit } from "../../core/bits.ts";
import { type Concern, concernsOf, inOneSentence } from "./concerns.ts";
import type { Engine } from "./engine.ts";
import type { Emit, HealthEvent } from "./events.ts";
import type { Monitor } from "./monitor.ts";
import { Novelty, type TextOf } from "./novelty.ts";

export type Health = "ok" | "degraded" | "blind";

export interface SavedHealth {
  readonly health: Health;
  readonly outOfRange: string[];
  readonly unseen?: [signal: string, frames: number][];
}

const SEVERITY: Record<Health, number> = { ok: 0, degraded: 1, blind: 2 };
/**
 * A loose wire could make an event of every frame. After this many relapses, each within `STEADY_FRAMES` of getting
 * better, health counts as better only when it has been so for that long.
 */
const FREE_RELAPSES = 3;
const STEADY_FRAMES = 100;

export class HealthTracker {
  health: Health;
  readonly #novelty: Novelty;
  /** What the feed has against its own frames, by the feed's key for it. */
  readonly #doubts = new Map<string, string>();
  /** Causes that have been reported since health was last ok. */
  readonly #reported = new Set<number | string>();
  #resting = false;
  #relapses = 0;
  #improvedAtFrame = Number.NEGATIVE_INFINITY;
  #betterFrames = 0;

  constructor(
    private readonly unit: string,
    private readonly monitor: Monitor,
    private readonly engine: Engine,
    private readonly emit: Emit,
    { health = "ok", outOfRange = [], unseen = [] }: Partial<SavedHealth> = {},
    textOf?: TextOf,
  ) {
    const { description } = monitor;
    this.health = health;
    this.#novelty = new Novelty(description, (position, value) => this.#tellRange(position, value), textOf);
    const signalOf = (name: string) => description.signals[monitor.signals.indexOf(name)];
    for (const name of outOfRange) if (signalOf(name)?.range) this.outOfRange.add(name);
    for (const [name, frames] of unseen) if (signalOf(name)?.categories) this.#novelty.unseen.set(name, { frames });
  }

  /** Names of the signals that are reported as out of range. */
  get outOfRange(): Set<string> {
    return this.#novelty.outOfRange;
  }

  /** All that now keeps the engine from counting as healthy, but for a silent feed. */
  get concerns(): Concern[] {
    const doubts = [...this.#doubts.values()].map((reason): Concern => ({ kind: "doubt", reason }));
    return this.#resting ? doubts : [...concernsOf(this.monitor.description, this.engine, this.#novelty), ...doubts];
  }

  /** Takes in the frame that the engine has just stepped. `allOk` promises that every rule had the verdict "ok". */
  update(frame: Float32Array, allOk: boolean): void {
    const { engine } = this;
    this.#resting = false;
    this.#novelty.test(frame);
    const isTroubled = engine.degraded || engine.cautioned || this.#novelty.any || this.#doubts.size > 0;
    if (allOk && !isTroubled && this.health === "ok") return;
    const byRules = allOk ? "ok" : this.#healthOfRules();
    const health = byRules === "ok" && isTroubled ? "degraded" : byRules;
    if (this.#counts(health)) this.#report(health);
  }

  /** Says that frames have stopped coming. The next good one restores health. */
  lose(reason: string): void {
    if (this.health === "blind") return;
    this.health = "blind";
    this.emit({ event: "blind", unit: this.unit, frame: this.engine.frame, reason });
  }

  /** The engine is heard to be stopped, so there is nothing to see, and nothing is being missed. */
  rest(): void {
    this.#resting = true;
    this.#report(this.#doubts.size > 0 ? "degraded" : "ok");
  }

  /** Raises a doubt about the feed, such as its pace, or with no reason takes it back. It holds at rest too. */
  doubt(key: string, reason: string | undefined): void {
    if (reason === undefined) this.#doubts.delete(key);
    else this.#doubts.set(key, reason);
    if (this.health === "blind") return;
    if (this.#resting) this.rest();
    else if (reason !== undefined) this.#report("degraded");
  }

  apply(event: HealthEvent): void {
    if (event.event === "out-of-range") this.outOfRange.add(event.signal);
    else if (event.event === "in-range") this.outOfRange.delete(event.signal);
    else this.health = event.event === "restored" ? "ok" : event.event;
  }

  save(): SavedHealth {
    const unseen: SavedHealth["unseen"] = [...this.#novelty.unseen].map(([name, { frames }]) => [name, frames]);
    return { health: this.health, outOfRange: [...this.outOfRange], unseen };
  }

  /** One rule with no verdict is enough to be blind, unless it stands for just one signal's normal behaviour. */
  #healthOfRules(): Health {
    const { rules } = this.monitor.description;
    let unknownCount = 0;
    for (let first = 0; first < rules.length; first += 32) {
      for (let unknown = this.engine.unknownWord(first >> 5); unknown !== 0; unknown &= unknown - 1) {
        if (rules[first + lowestBit(unknown)]?.part !== "normal") return "blind";
        unknownCount++;
      }
    }
    return unknownCount === 0 ? "ok" : unknownCount < rules.length ? "degraded" : "blind";
  }

  /** Whether to report this frame's health. Getting worse is never held back. */
  #counts(health: Health): boolean {
    const change = SEVERITY[health] - SEVERITY[this.health];
    const { frame } = this.engine;
    if (change > 0) this.#relapses = Math.abs(frame - this.#improvedAtFrame) < STEADY_FRAMES ? this.#relapses + 1 : 0;
    this.#betterFrames = change < 0 ? this.#betterFrames + 1 : 0;
    if (change >= 0) return true;
    if (this.#relapses >= FREE_RELAPSES && this.#betterFrames < STEADY_FRAMES) return false;
    this.#improvedAtFrame = frame;
    this.#betterFrames = 0;
    return true;
  }

  /** Tells of a change of health, or of a new cause for it. */
  #report(health: Health): void {
    const { engine, unit } = this;
    const isChange = health !== this.health;
    this.health = health;
    if (health === "ok") {
      if (!isChange) return;
      this.#reported.clear();
      this.emit({ event: "restored", unit, frame: engine.frame });
      return;
    }
    const told = this.#reported.size;
    this.#noteCauses();
    if (!isChange && this.#reported.size === told) return;
    const { concerns } = this;
    const { frame } = engine;
    const signals = [...new Set(concerns.flatMap((concern) => concern.signals ?? []))];
    const reason = inOneSentence(concerns) || "some rules have no verdict";
    if (health === "degraded") this.emit({ event: "degraded", unit, frame, signals, reason });
    else {
      const rules = this.monitor.rules.filter((_, index) => engine.verdict(index) === "unknown");
      const onlyMissing = concerns.every(({ kind }) => kind === "stale");
      this.emit({ event: "blind", unit, frame, reason: onlyMissing ? "readings are missing" : reason, signals, rules });
    }
  }

  /** By keys and not by words, since this runs at every frame for as long as a sensor is dead. */
  #noteCauses(): void {
    const reported = this.#reported;
    for (const key of this.#doubts.keys()) reported.add(`doubt ${key}`);
    if (this.#resting) return;
    for (const position of this.engine.stale) reported.add(position);
    for (const name of this.outOfRange) reported.add(name);
    for (const name of this.#novelty.unseen.keys()) reported.add(name);
    for (const { reason } of this.engine.cautions) reported.add(reason);
  }

  #tellRange(position: number, value: number): void {
    const { name: signal, range = [] } = this.monitor.description.signals[position];
    const at = { unit: this.unit, frame: this.engine.frame, signal };
    if (!this.outOfRange.has(signal)) this.emit({ event: "in-range", ...at });
    else this.emit({ event: "out-of-range", ...at, value: Number(value.toPrecision(7)), range: [...range] });
  }
}
