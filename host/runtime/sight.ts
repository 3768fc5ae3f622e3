/** How well one engine is seen: stale signals, rules with no verdict, a silent feed, readings unlike training's. */
import type { Engine } from "./engine.ts";
import type { Emit, SightEvent } from "./events.ts";
import type { Monitor } from "./monitor.ts";

export type Health = "ok" | "degraded" | "blind";

/** Ranges are tested on one frame in this many, to keep them off the common path. A power of two. */
export const RANGE_TEST_FRAMES = 8;
/** Tests in a row that a signal must fail to be reported, or pass to be reported back. */
const RANGE_TESTS = 4;

const SEVERITY: Record<Health, number> = { ok: 0, degraded: 1, blind: 2 };
/**
 * A loose wire could make an event of every frame. After this many relapses, each within `STEADY_FRAMES` of getting
 * better, sight counts as better only when it has been so for that long.
 */
const FREE_RELAPSES = 3;
const STEADY_FRAMES = 100;

export class Sight {
  health: Health = "ok";
  /** Names of the signals that are reported as out of range. */
  readonly outOfRange = new Set<string>();
  /** Stale signals that have been reported since sight was last whole. */
  readonly #reported = new Set<number>();
  readonly #contraryTests: Uint8Array;
  #relapses = 0;
  #improvedAtFrame = Number.NEGATIVE_INFINITY;
  #betterFrames = 0;

  constructor(
    private readonly unit: string,
    private readonly monitor: Monitor,
    private readonly engine: Engine,
    private readonly emit: Emit,
  ) {
    this.#contraryTests = new Uint8Array(monitor.signals.length);
  }

  /** Takes in the frame that the engine has just stepped. One rule with no verdict is enough to be blind. */
  update(): void {
    const { engine, unit } = this;
    const before = this.health;
    const health = this.#someRuleUnknown() ? "blind" : engine.degraded ? "degraded" : "ok";
    if (!this.#counts(health)) return;
    this.health = health;
    if (this.health === "ok") {
      if (before !== "ok") this.#restore();
      return;
    }
    const { stale, frame } = engine;
    if (this.health === before && stale.every((signal) => this.#reported.has(signal))) return;
    for (const signal of stale) this.#reported.add(signal);
    const signals = stale.map((signal) => this.monitor.signals[signal]);
    if (this.health === "degraded") this.emit({ event: "degraded", unit, frame, signals });
    else {
      const rules = this.monitor.rules.filter((_, index) => engine.verdict(index) === "unknown");
      this.emit({ event: "blind", unit, frame, reason: "readings are missing", signals, rules });
    }
  }

  /** Says that frames have stopped coming. The next good one restores sight. */
  lose(reason: string): void {
    if (this.health === "blind") return;
    this.health = "blind";
    this.emit({ event: "blind", unit: this.unit, frame: this.engine.frame, reason });
  }

  /** The engine is heard to be stopped, so there is nothing to see, and nothing is being missed. */
  rest(): void {
    if (this.health !== "ok") this.#restore();
  }

  apply(event: SightEvent): void {
    if (event.event === "out-of-range") this.outOfRange.add(event.signal);
    else if (event.event === "in-range") this.outOfRange.delete(event.signal);
    else this.health = event.event === "restored" ? "ok" : event.event;
  }

  testRanges(frame: Float32Array): void {
    const { signals } = this.monitor.description;
    for (let position = 0; position < signals.length; position++) {
      const { name, range } = signals[position];
      const value = frame[position];
      if (!range || Number.isNaN(value)) continue;
      const reported = this.outOfRange.size > 0 && this.outOfRange.has(name);
      if (isFarOutside(value, range) === reported) this.#contraryTests[position] = 0;
      else if (++this.#contraryTests[position] === RANGE_TESTS) {
        this.#contraryTests[position] = 0;
        this.#turnRange(name, value, range);
      }
    }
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

  #someRuleUnknown(): boolean {
    for (let word = 0; word * 32 < this.monitor.rules.length; word++) if (this.engine.unknownWord(word)) return true;
    return false;
  }

  #restore(): void {
    this.health = "ok";
    this.#reported.clear();
    this.emit({ event: "restored", unit: this.unit, frame: this.engine.frame });
  }

  #turnRange(signal: string, value: number, range: readonly number[]): void {
    const at = { unit: this.unit, frame: this.engine.frame, signal };
    if (this.outOfRange.delete(signal)) this.emit({ event: "in-range", ...at });
    else {
      this.outOfRange.add(signal);
      this.emit({ event: "out-of-range", ...at, value: Number(value.toPrecision(7)), range: [...range] });
    }
  }
}

/** Wear may go somewhat past what training saw. Other units, or another sensor, go much further. */
function isFarOutside(value: number, range: readonly [number, number]): boolean {
  const margin = Math.max((range[1] - range[0]) / 2, Math.abs(range[1]) / 100);
  return value < range[0] - margin || value > range[1] + margin;
}
