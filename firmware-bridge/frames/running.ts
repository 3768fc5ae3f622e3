/** The condition under which an engine runs, and a second opinion for when it says that the engine has stopped. */
import { InputError } from "../../core/input-error.ts";
import type { SampledSignal } from "./gatherer.ts";

export interface RunningCondition {
  readonly signal: string;
  /** False for NaN: an engine that cannot be seen is not known to have stopped. */
  isStopped(value: number): boolean;
}

const OPPOSITES: Record<string, (value: number, level: number) => boolean> = {
  ">": (value, level) => value <= level,
  ">=": (value, level) => value < level,
  "<": (value, level) => value >= level,
  "<=": (value, level) => value > level,
  "==": (value, level) => value < level || value > level,
  "!=": (value, level) => value === level,
};

export function parseRunning(text: string): RunningCondition {
  const [, signal, comparison, level] = /^\s*"?(.+?)"?\s*([<>]=?|[=!]=)\s*(-?\d+\.?\d*)\s*$/.exec(text) ?? [];
  if (!signal) throw new InputError(`running must compare a signal with a number, as in "rpm > 400", not "${text}"`);
  const [opposite, rounded] = [OPPOSITES[comparison], Math.fround(Number(level))];
  return { signal, isStopped: (value) => opposite(Math.fround(value), rounded) };
}

/** A signal shows a stop once it is below this share of its least in the last one or two blocks of running frames. */
const FALLEN_SHARE = 0.8;
const BLOCK_FRAMES = 64;
/** The time that pressures and flows are given to fall. */
const RUN_DOWN = { frames: 10, ms: 3000 };

/** When an engine stops, something else falls too. If nothing does, it is the speed pickup that has failed. */
export class StopCheck {
  isDoubtful = false;
  private least: Float32Array;
  private leastBefore: Float32Array;
  private frames = 0;
  /** What the readings since the last `judge` have shown. */
  private shown: "nothing" | "running" | "stopped" = "nothing";
  private doubt = 0;
  private readonly patience: number;

  constructor(
    private readonly signals: readonly SampledSignal[],
    frameMs: number | undefined,
  ) {
    this.least = new Float32Array(signals.length).fill(Number.POSITIVE_INFINITY);
    this.leastBefore = this.least.slice();
    this.patience = Math.max(RUN_DOWN.frames, Math.ceil(RUN_DOWN.ms / (frameMs ?? RUN_DOWN.ms)));
  }

  /** A frame of the running engine. */
  learn(frame: ArrayLike<number>): void {
    if (++this.frames % BLOCK_FRAMES === 0) {
      [this.leastBefore, this.least] = [this.least, this.leastBefore.fill(Number.POSITIVE_INFINITY)];
    }
    const { least } = this;
    for (let slot = 0; slot < least.length; slot++) if (frame[slot] < least[slot]) least[slot] = frame[slot];
    this.doubt = 0;
    this.isDoubtful = false;
    this.shown = "nothing";
  }

  /** A reading made while the condition is false. */
  read(slot: number, value: number): void {
    const { leastRunning } = this.signals[slot];
    if (leastRunning === undefined || this.shown === "stopped" || Number.isNaN(value)) return;
    const seen = Math.min(this.least[slot], this.leastBefore[slot]);
    const least = Number.isFinite(seen) ? seen : leastRunning;
    if (least > 0 && Number.isFinite(least)) this.shown = value < least * FALLEN_SHARE ? "stopped" : "running";
  }

  /** Once in place of each frame that the stop has cost. */
  judge(): void {
    this.doubt = Math.min(Math.max(this.doubt + (this.shown === "running" ? 1 : -1), 0), this.patience);
    if (this.doubt === 0 || this.doubt === this.patience) this.isDoubtful = this.doubt > 0;
    this.shown = "nothing";
  }
}
