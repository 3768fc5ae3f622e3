/**
 * The scale that models are fitted on. Health is 0 at a failure and 1 when none is within reach. It is the logarithm
 * of the frames left, so that the effects of wear, age and speed of decline multiply.
 */
import { sum } from "../../../core/statistics.ts";
import type { Lessons } from "../sample/lessons.ts";

/** An error counts for this much more where the truth or the estimate is near the wanted lead. */
const FOCUS = 4;
/** A horizon of more wanted leads than this shows that the estimate matters too, so the focus is spread. */
const FOCUSED_HORIZON = 2;
/** In wanted leads. */
const FOCUS_WIDTH = 0.3;

export interface Errors {
  readonly loss: number;
  /** For each row: half the rate at which the loss falls as its estimate rises, and how fast that dies away. */
  readonly descent: Float32Array;
  readonly curvature: Float32Array;
}

export class HealthLoss {
  /** The health to aim for at each row. */
  readonly truths: Float32Array;
  /** They add up to 1. */
  readonly weights: Float32Array;
  readonly atLead: number;
  private readonly focus: number;
  private readonly width: number;

  constructor({ rows, reach, goal: { lead, horizon } }: Lessons) {
    const span = Math.max(lead, horizon / FOCUSED_HORIZON);
    const healthAt = (left: number) => Math.log1p(Math.min(left, reach) / span) / Math.log1p(reach / span);
    const mass = sum(rows.map(({ weight }) => weight));
    this.focus = FOCUS * (lead / span) ** 2;
    this.atLead = healthAt(lead);
    this.width = healthAt(lead * (1 + FOCUS_WIDTH / 2)) - healthAt(lead * (1 - FOCUS_WIDTH / 2));
    this.truths = Float32Array.from(rows, ({ left }) => healthAt(left));
    this.weights = Float32Array.from(rows, ({ weight }) => weight / mass);
  }

  /** Moves each truth this share of the way to a smoother model's estimate, which has less chance in it. */
  learnFrom(estimates: Float32Array, share: number): void {
    this.truths.set(this.truths.map((truth, row) => truth + share * (Math.min(estimates[row], 1) - truth)));
  }

  /** The weighted sum of the errors' sizes, within reach of a failure. */
  strayOf(estimates: Float32Array): number {
    const { truths, weights } = this;
    let total = 0;
    for (let row = 0; row < truths.length; row++) {
      if (truths[row] < 1) total += weights[row] * Math.abs(Math.min(estimates[row], 1) - truths[row]);
    }
    return total;
  }

  /** Errors are measured on the plain scale plus a smooth step at the wanted lead. Above full health there are none. */
  errorsOf(estimates: Float32Array, focus = this.focus): Errors {
    const { truths, weights, atLead, width } = this;
    const errors = { loss: 0, descent: new Float32Array(truths.length), curvature: new Float32Array(truths.length) };
    const { descent, curvature } = errors;
    for (let row = 0; row < truths.length; row++) {
      if (estimates[row] >= 1 && truths[row] >= 1) continue;
      const ofTruth = (truths[row] - atLead) / width;
      const ofEstimate = (estimates[row] - atLead) / width;
      const flatness = 1 / Math.sqrt(1 + ofEstimate * ofEstimate);
      const step = ofTruth / Math.sqrt(1 + ofTruth * ofTruth) - ofEstimate * flatness;
      const residual = (truths[row] - estimates[row] + focus * width * step) / (1 + focus / 2);
      const slope = (1 + focus * flatness * flatness * flatness) / (1 + focus / 2);
      errors.loss += weights[row] * residual * residual;
      descent[row] = weights[row] * slope * residual;
      curvature[row] = weights[row] * slope * slope;
    }
    return errors;
  }
}
