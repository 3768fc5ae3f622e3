/** Runs a compiled monitor over recorded lives, so that what is measured is what a gateway would do. */
import { Status } from "../../assembly/layout.ts";
import type { Monitor } from "../../host/runtime/monitor.ts";
import type { Fleet } from "../data/fleet.ts";
import { framesFor } from "../data/lives/frames.ts";
import type { EstimateTally, Outcome } from "./summary.ts";

/** One outcome for each life, in order. The monitor's signals are found in the fleet by name. */
export function firstAlarms(monitor: Monitor, fleet: Fleet): Outcome[] {
  const { signals, estimate, horizon = Number.POSITIVE_INFINITY } = monitor.description;
  const estimateChannels = estimate ? [estimate.channel, ...(estimate.interval ?? [])] : [];
  const engine = monitor.engine();
  const outcomes = fleet.lives.map((life): Outcome => {
    const { unit, ending, frameCount } = life;
    engine.reset();
    const { status, channels } = engine.trace(
      framesFor(signals, fleet, life),
      ending === "failed" ? estimateChannels : [],
    );
    let unknownFrames = 0;
    for (let at = status.indexOf(Status.Unknown); at >= 0; at = status.indexOf(Status.Unknown, at + 1)) unknownFrames++;
    const outcome = {
      unit,
      ending,
      frameCount,
      unknownFrames,
      alarmFrame: status.indexOf(Status.Alarm) + 1 || undefined,
    };
    if (channels.length === 0) return outcome;
    const all = tallyEstimate(channels, horizon, frameCount);
    const withinHorizon = tallyEstimate(channels, horizon, Math.min(horizon, frameCount));
    return { ...outcome, estimate: { all, withinHorizon } };
  });
  engine.dispose();
  return outcomes;
}

/** Over the last `span` frames of a failed life, except those with no estimate. */
function tallyEstimate([estimate, low, high]: readonly Float32Array[], horizon: number, span: number): EstimateTally {
  const tally = { frames: 0, squaredError: 0, covered: low ? 0 : Number.NaN };
  for (let left = 0; left < span; left++) {
    const frame = estimate.length - 1 - left;
    if (Number.isNaN(estimate[frame])) continue;
    const truth = Math.min(left, horizon);
    tally.frames++;
    tally.squaredError += (estimate[frame] - truth) ** 2;
    if (low && low[frame] <= truth && truth <= high[frame]) tally.covered++;
  }
  return tally;
}
