/**
 * The scale that the scorecard is fitted on. Health is 0 at a failure and 1 when none is within reach. It is the
 * logarithm of the frames left, so that the effects of wear, age and speed of decline multiply.
 */
import { sum } from "../evaluation/statistics.ts";
import type { Lessons } from "./lessons.ts";

/** An error counts for this much more where the truth or the estimate is near the wanted lead. */
const FOCUS = 2;
/** In wanted leads. */
const FOCUS_WIDTH = 0.6;

export class HealthLoss {
  /** The true health at each row. */
  readonly truths: Float64Array;
  /** They add up to 1. */
  readonly weights: Float64Array;
  /** After `residual`: how fast that falls as the estimate rises. Zero where both are at full health or above. */
  slope = 0;
  private readonly stretchedTruths: Float64Array;
  private readonly atLead: number;
  private readonly width: number;

  constructor({ rows, reach, goal: { lead } }: Lessons) {
    const healthAt = (left: number) => Math.log1p(Math.min(left, reach) / lead) / Math.log1p(reach / lead);
    const mass = sum(rows.map(({ weight }) => weight));
    this.atLead = healthAt(lead);
    this.width = healthAt(lead * (1 + FOCUS_WIDTH / 2)) - healthAt(lead * (1 - FOCUS_WIDTH / 2));
    this.truths = Float64Array.from(rows, ({ left }) => healthAt(left));
    this.weights = Float64Array.from(rows, ({ weight }) => weight / mass);
    this.stretchedTruths = this.truths.map((truth) => this.stretch(truth));
  }

  /** Moves each truth this share of the way to a smoother model's estimate, which has less chance in it. */
  learnFrom(estimates: Float32Array, share: number): void {
    for (const [row, truth] of this.truths.entries()) {
      if (truth >= 1 && estimates[row] >= 1) continue;
      this.truths[row] += share * (Math.min(estimates[row], 1) - truth);
      this.stretchedTruths[row] = this.stretch(this.truths[row]);
    }
  }

  residual(row: number, estimate: number): number {
    if (estimate >= 1 && this.truths[row] >= 1) {
      this.slope = 0;
      return 0;
    }
    return this.stretchedTruths[row] - this.stretch(estimate);
  }

  /** A smooth step at the wanted lead, on top of the plain scale. It sets `slope`. */
  private stretch(health: number): number {
    const offset = (health - this.atLead) / this.width;
    const flatness = 1 / Math.sqrt(1 + offset * offset);
    this.slope = (1 + FOCUS * flatness * flatness * flatness) / (1 + FOCUS / 2);
    return (health + FOCUS * this.width * offset * flatness) / (1 + FOCUS / 2);
  }
}
