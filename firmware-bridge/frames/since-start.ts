import { MISSED_INTERVALS } from "./pace.ts";
import { type Saved, takeUp } from "./saved.ts";

/**
 * A signal that no source sends: 1 at the first frame of a life, and after each gap or stop; then 2, 3 and so on.
 * Rules use it to wait until a machine has warmed up.
 */
export const SINCE_START = "frames_since_start";

/** No machine cools down in less. */
const LEAST_GAP_MS = 30_000;
/** Where rows keep no known pace, a gap is this many times longer than the steps before it. */
const UNPACED_GAP_STEPS = 20;

export class StartCounter {
  private count = 0;
  private lastMs = Number.NaN;
  private stepMs = Number.NaN;
  private stepBeforeMs = Number.NaN;

  /** The signal's value at the next frame. `frameMs` is the time that a frame stands for. */
  next(timeMs: number, frameMs: number | undefined): number {
    const stepMs = timeMs - this.lastMs;
    if (stepMs > LEAST_GAP_MS) {
      const gapMs = frameMs ? MISSED_INTERVALS * frameMs : UNPACED_GAP_STEPS * Math.max(this.stepMs, this.stepBeforeMs);
      if (stepMs > gapMs) this.count = 0;
    }
    this.stepBeforeMs = this.stepMs;
    this.stepMs = stepMs;
    this.lastMs = timeMs;
    return ++this.count;
  }

  stop(): void {
    this.count = 0;
  }

  save(): Saved {
    return { count: this.count, lastMs: this.lastMs, stepMs: this.stepMs, stepBeforeMs: this.stepBeforeMs };
  }

  restore(saved: Saved): void {
    takeUp(this, saved);
  }
}
