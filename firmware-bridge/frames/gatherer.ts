/** One signal's readings in the open period, and the value that it holds through periods that have none. */
import type { Gather } from "../../core/signal.ts";
import { MISSED_INTERVALS, Pace } from "./pace.ts";
import { type Saved, takeUp } from "./saved.ts";

export interface SampledSignal {
  /** The mean, unless stated. Events are summed. */
  readonly gather?: Gather | "sum";
  /** How long a reading stands. Unless stated, until the signal has missed three of its usual intervals. */
  readonly staleMs?: number;
  /** For a signal of events, the value that says none happened. An event is never held, nor hidden by this value. */
  readonly noEvent?: number;
  /** For a reading that may show that the engine has stopped: its least in training, or else Infinity. */
  readonly leastRunning?: number;
}

export interface SavedGatherer {
  readonly readings: Saved;
  readonly pace: Saved;
}

/** Bounds the frames that one reading can make, however slow its signal seems. */
const MAX_HELD_PERIODS = 10_000;
/** These describe a period's readings, and are no reading themselves. */
export const STATISTICS: readonly string[] = ["rms", "peak", "deviation", "kurtosis"];
export const NEEDS_TIMES = "a statistic of a period's readings, such as rms, needs a time column";

/** Whether something that keeps this pace, in periods, can still be expected. */
export function isAwaited(pace: Pace, period: number): boolean {
  return period - pace.lastAt < Math.min(Math.max(pace.patience, MISSED_INTERVALS), MAX_HELD_PERIODS);
}

export class Gatherer {
  private heard = false;
  private count = 0;
  /** The sum or the extreme so far; for the moments, the first reading, from which they are taken to keep precision. */
  private gathered = 0;
  private readonly powers = [0, 0, 0, 0];
  private last = Number.NaN;
  private pace = new Pace();
  private readonly gather: Gather | "sum";
  private readonly noEvent: number | undefined;
  private readonly heldPeriods: number | undefined;
  private readonly isStatistic: boolean;

  constructor(signal: SampledSignal, periodMs: number) {
    this.noEvent = signal.noEvent;
    this.gather = signal.gather ?? "mean";
    this.isStatistic = STATISTICS.includes(this.gather);
    this.heldPeriods = signal.staleMs === undefined ? undefined : Math.floor(signal.staleMs / periodMs);
  }

  add(value: number): void {
    const { gather } = this;
    this.heard = true;
    if (value === this.noEvent) return;
    this.last = value;
    if (Number.isNaN(value)) return;
    if (this.count++ === 0) this.gathered = value;
    else if (gather === "mean" || gather === "sum") this.gathered += value;
    else if (gather === "min") this.gathered = Math.min(this.gathered, value);
    else if (gather === "max") this.gathered = Math.max(this.gathered, value);
    else if (gather === "peak") this.gathered = Math.max(Math.abs(this.gathered), Math.abs(value));
    else if (this.isStatistic) this.addPowers(value - this.gathered);
  }

  /** Whether its last reading stands for a period that has none. */
  holds(period: number): boolean {
    const { noEvent, heldPeriods, pace } = this;
    if (noEvent !== undefined) return false;
    return heldPeriods === undefined ? isAwaited(pace, period) : period - pace.lastAt <= heldPeriods;
  }

  /** Drops the open period's readings, and what is held. */
  forget(): void {
    this.empty();
    this.pace = new Pace();
  }

  /** The period's value. The next period starts empty. */
  close(period: number): number {
    if (!this.heard) return this.noEvent ?? (this.holds(period) ? this.last : Number.NaN);
    this.pace.mark(period);
    const value = this.count === 0 ? (this.noEvent ?? Number.NaN) : this.value();
    if (this.isStatistic && !Number.isNaN(this.last)) this.last = value;
    this.empty();
    return value;
  }

  save(): SavedGatherer {
    const { heard, count, gathered, last } = this;
    const powers = this.isStatistic ? { powers: [...this.powers] } : {};
    return { readings: { heard, count, gathered, last, ...powers }, pace: this.pace.save() };
  }

  restore({ readings, pace }: SavedGatherer): void {
    takeUp(this, readings);
    this.pace.restore(pace);
  }

  private empty(): void {
    this.heard = false;
    this.count = 0;
    if (this.isStatistic) this.powers.fill(0);
  }

  private addPowers(offset: number): void {
    for (let order = 0, power = offset; order < 4; order++, power *= offset) this.powers[order] += power;
  }

  private value(): number {
    const { gather, gathered, count } = this;
    if (gather === "mean") return gathered / count;
    if (gather === "last") return this.last;
    if (gather === "peak") return Math.abs(gathered);
    if (!this.isStatistic) return gathered;
    const [mean, second, third, fourth] = this.powers.map((sum) => sum / count);
    const variance = Math.max(second - mean ** 2, 0);
    if (gather === "rms") return Math.sqrt(variance + (gathered + mean) ** 2);
    if (gather === "deviation") return Math.sqrt(variance);
    // Pearson's, as vibration analysts quote it: 3 for Gaussian noise. Equal readings have none.
    return (fourth - 4 * mean * third + 6 * mean ** 2 * second - 3 * mean ** 4) / (variance ** 2 || Number.NaN);
  }
}
