/**
 * The scale that models are fitted on. Health is 0 at a failure and 1 when none is within reach. It is the logarithm
 * of the frames left, so that the effects of wear, age and speed of decline multiply.
 */
import { sum } from "../../../core/statistics.ts";
import type { Sample } from "../sample/sample.ts";
import { settingsOf } from "../settings/settings.ts";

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

  constructor(sample: Sample, weights: Float32Array) {
    const { reach, goal } = sample;
    const { focus, focusWidth } = settingsOf(goal, "wear");
    // A horizon of more than two leads shows that the estimate matters too, so the focus is spread.
    const span = Math.max(goal.lead, goal.horizon - goal.lead);
    const healthAt = (left: number) => Math.log1p(Math.min(left, reach) / span) / Math.log1p(reach / span);
    const mass = sum(weights);
    this.focus = focus * (goal.lead / span) ** 2;
    this.atLead = healthAt(goal.lead);
    this.width = healthAt(goal.lead * (1 + focusWidth / 2)) - healthAt(goal.lead * (1 - focusWidth / 2));
    this.truths = sample.column(({ left }) => healthAt(left));
    this.weights = weights.map((weight) => weight / mass);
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
