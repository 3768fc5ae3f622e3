/** The condition under which an engine runs, and a second opinion for when it says that the engine has stopped. */
import { InputError } from "../../core/input-error.ts";
import { categoryCode } from "../../core/signal.ts";
import type { SampledSignal } from "./gatherer.ts";

export interface RunningCondition {
  readonly signal: string;
  /** Where it compares a state: the value that stands for a text, which is NaN for a blank. */
  readonly code?: (text: string) => number;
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
  const [, signal, comparison, level, state] =
    /^\s*"?(.+?)"?\s*([<>]=?|[=!]=)\s*(?:(-?\d+\.?\d*)|["']?(\p{L}[^"'<>=&|]*?)["']?)\s*$/u.exec(text) ?? [];
  const opposite = OPPOSITES[comparison];
  if (!signal || (state && /[<>]/.test(comparison))) {
    throw new InputError(`running must compare a signal, as in "rpm > 400" or "state == RUN", not "${text}"`);
  }
  const rounded = state ? 0 : Math.fround(Number(level));
  const states = { name: signal, categories: [state] };
  return {
    signal,
    ...(state && { code: (cell: string) => categoryCode(states, cell) }),
    isStopped: (value) => opposite(Math.fround(value), rounded),
  };
}

/** A signal shows a stop once it is below this share of its floor in the last running frames. */
const FALLEN_SHARE = 0.8;
const RECENT_FRAMES = 64;
/** A floor lies above this share of those frames, as the last few are of an engine that is running down. */
const RUN_DOWN_SHARE = 1 / 16;
/** The time that pressures and flows are given to fall. */
const RUN_DOWN = { frames: 10, ms: 3000 };

/** When an engine stops, something else falls too. If nothing does, it is the speed pickup that has failed. */
export class StopCheck {
  isDoubtful = false;
  /** Signal after signal, each in a ring. */
  private readonly recent: Float32Array;
  private floors: readonly number[] | undefined;
  private frames = 0;
  /** What the readings since the last `judge` have shown. */
  private shown: "nothing" | "running" | "stopped" = "nothing";
  private doubt = 0;
  private timesDoubted = 0;
  private readonly patience: number;

  constructor(
    private readonly signals: readonly SampledSignal[],
    frameMs: number | undefined,
  ) {
    this.recent = new Float32Array(signals.length * RECENT_FRAMES).fill(Number.NaN);
    this.patience = Math.max(RUN_DOWN.frames, Math.ceil(RUN_DOWN.ms / (frameMs ?? RUN_DOWN.ms)));
  }

  /** A frame of the running engine. */
  learn(frame: ArrayLike<number>): void {
    const place = this.frames++ % RECENT_FRAMES;
    for (let slot = 0; slot < this.signals.length; slot++) this.recent[slot * RECENT_FRAMES + place] = frame[slot];
    this.floors = undefined;
    this.doubt = 0;
    this.timesDoubted = 0;
    this.isDoubtful = false;
    this.shown = "nothing";
  }

  /** A reading made while the condition is false. */
  read(slot: number, value: number): void {
    if (this.shown === "stopped" || Number.isNaN(value)) return;
    this.floors ??= this.signals.map((_, each) => this.floorOf(each));
    const floor = this.floors[slot];
    if (floor > 0 && Number.isFinite(floor)) this.shown = value < floor * FALLEN_SHARE ? "stopped" : "running";
  }

  /** Once in place of each frame that the stop has cost. */
  judge(): void {
    this.doubt = Math.min(Math.max(this.doubt + (this.shown === "running" ? 1 : -1), 0), this.patience);
    if (this.doubt === this.patience && !this.isDoubtful) this.timesDoubted++;
    // Idling may pass for a stop, but signals that have fallen in a stop do not rise again.
    this.isDoubtful = this.doubt === this.patience || (this.isDoubtful && (this.doubt > 0 || this.timesDoubted > 1));
    this.shown = "nothing";
  }

  private floorOf(slot: number): number {
    const { leastRunning } = this.signals[slot];
    if (leastRunning === undefined) return Number.NaN;
    const readings = this.recent.subarray(slot * RECENT_FRAMES, (slot + 1) * RECENT_FRAMES).filter(Number.isFinite);
    return readings.sort()[Math.floor(readings.length * RUN_DOWN_SHARE)] ?? leastRunning;
  }
}
