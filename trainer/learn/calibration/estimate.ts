/** From a score to frames, by isotonic regression: the mean remaining life at each score. */
import type { Quantity } from "../../logic/syntax/syntax.ts";
import { call, roundedFor } from "../pool/writing.ts";
import type { Sample } from "../sample/sample.ts";
import { settingsOf } from "../settings/settings.ts";
import { type Band, bandsOf, meanOf, pointsOf, rising } from "./bands.ts";

/**
 * `scores` are the named channel's at each row, and fall toward a failure. The curve goes down to the least that was
 * left at the lowest of them, so that an alarm on it can fire. Undefined if they say nothing.
 */
export function estimateFrom(name: string, scores: Float32Array, sample: Sample): Quantity | undefined {
  const { horizon } = sample.goal;
  const points = pointsOf(scores, sample);
  if (!points.some(({ left }) => left < horizon)) return undefined;
  const width = points[points.length - 1].score - points[0].score;
  if (!(width > 0)) return undefined;
  const scoreOf = (band: Band) =>
    roundedFor(
      width,
      meanOf(band, ({ score }) => score),
    );
  const leftOf = (band: Band) =>
    Math.min(
      roundedFor(
        horizon,
        meanOf(band, ({ left }) => left),
      ),
      horizon,
    );
  const bands = bandsOf(points, horizon, settingsOf(sample.goal, "calibration").bands);
  const least = bands[0].reduce((lowest, { left }) => Math.min(lowest, left), horizon);
  const joined = rising([[{ ...points[0], left: least }], ...bands], [scoreOf, leftOf]);
  return joined.length > 1 ? call("curve", name, joined.map(scoreOf), joined.map(leftOf)) : undefined;
}
