/** How often something comes, and whether rows come as often as they did in training. */
import { formatDuration } from "../../core/units.ts";
import { type Saved, takeUp } from "./saved.ts";

export const MISSED_INTERVALS = 3;
/** A step within this factor of the usual one is regular. */
export const TOLERANCE = 1.5;
/** This many long steps on end are a pace, and not a few gaps. */
const SLOW_STEPS = 5;
/** A port hands its lines over in bursts, so they must get this far ahead before they are too many. */
const BURST = { rows: 5, ms: 2000 };

/** The usual interval between occurrences: the shorter of the last two, so that one outage does not count. */
export class Pace {
  lastAt = Number.NaN;
  private latest = 0;
  private previous = 0;

  mark(at: number): void {
    if (at > this.lastAt) {
      this.previous = this.latest;
      this.latest = at - this.lastAt;
    }
    this.lastAt = at;
  }

  /** How long after the last occurrence the next is overdue; 0 until there have been two. */
  get patience(): number {
    return MISSED_INTERVALS * Math.min(this.latest, this.previous || this.latest);
  }

  save(): Saved {
    return { lastAt: this.lastAt, latest: this.latest, previous: this.previous };
  }

  restore(saved: Saved): void {
    takeUp(this, saved);
  }
}

/** Holds the times of one engine's rows against the spacing that its monitor counts on. */
export class Cadence {
  /** A short first step or two on end set it, and two others clear it, so that one odd row changes nothing. */
  isHurried = false;
  hasKeptPace = false;
  private lastMs = Number.NaN;
  private stepMs = Number.NaN;
  private longSteps = 0;
  /** How far the rows are ahead of the quickest pace that is tolerated. */
  private aheadMs = 0;
  private isAhead = false;

  constructor(readonly spacingMs: number) {}

  follow(timeMs: number): void {
    const stepMs = timeMs - this.lastMs;
    const shortestMs = this.spacingMs / TOLERANCE;
    this.lastMs = timeMs;
    if (!(stepMs >= 0)) return;
    if (Number.isNaN(this.stepMs) || stepMs < shortestMs === this.stepMs < shortestMs)
      this.isHurried = stepMs < shortestMs;
    this.stepMs = stepMs;
    this.longSteps = stepMs > this.spacingMs * TOLERANCE ? this.longSteps + 1 : 0;
    this.hasKeptPace ||= this.longSteps === 0;
    const burstMs = Math.max(BURST.rows * this.spacingMs, BURST.ms);
    this.aheadMs = Math.min(Math.max(this.aheadMs + shortestMs - stepMs, 0), burstMs);
    if (this.aheadMs === 0 || this.aheadMs === burstMs) this.isAhead = this.aheadMs > 0;
  }

  /** Rows that are too many are no fault where they can be gathered. */
  complaint(gathers: boolean): string | undefined {
    if (this.longSteps >= SLOW_STEPS) return offPace("less often", this.spacingMs);
    return this.isAhead && !gathers ? offPace("more often", this.spacingMs) : undefined;
  }

  save(): Saved {
    return { isHurried: this.isHurried, hasKeptPace: this.hasKeptPace, lastMs: this.lastMs, stepMs: this.stepMs };
  }

  restore(saved: Saved): void {
    takeUp(this, saved);
  }
}

export function offPace(how: string, spacingMs: number): string {
  const spacing = formatDuration(spacingMs);
  return `rows come ${how}, but the monitor was trained on one every ${spacing}. Keep that pace, or train at this one`;
}
