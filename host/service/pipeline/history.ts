/** Rebuilds an engine from the recorder. */
import type { Watch } from "../../runtime/watch.ts";
import { type Layout, projection } from "../../store/recorder/layout.ts";
import { framesAfter, type RecordedLife } from "../../store/recorder/lives.ts";
import { fillRegistered } from "../plan/register.ts";
import type { Pipeline } from "./pipeline.ts";

/**
 * Steps a watch's engine, in silence, through the recorded frames that it has not seen. Frames that are gone, or were
 * made at another period, add to its age only. Yields after each stretch, so that a long history need not block a port.
 */
export function* catchUpInSteps(watch: Watch, life: RecordedLife, { plan, services }: Pipeline): Generator<void> {
  const { engine, unit } = watch;
  const { signals } = watch.monitor.description;
  let known: { layout: Layout; project: (frames: Float32Array) => Float32Array } | undefined;
  for (const { firstFrame, layout, frames } of framesAfter(life, engine.frame, services.faults.loss)) {
    if (known?.layout !== layout) known = { layout, project: projection(layout, signals) };
    engine.skip(firstFrame - 1 - engine.frame);
    if (layout.periodMs === plan.link.periodMs && signals.length > 0) {
      watch.catchUp(fillRegistered(known.project(frames), signals, plan.registerOf(unit)));
    } else engine.skip(frames.length / layout.signals.length);
    yield;
  }
}

export function catchUp(watch: Watch, life: RecordedLife, pipeline: Pipeline): void {
  for (const _ of catchUpInSteps(watch, life, pipeline));
}
