import type { Watch } from "../runtime/watch.ts";
import { type Layout, projection } from "./layout.ts";
import { framesAfter, type RecordedLife } from "./lives.ts";

/**
 * Steps a watch's engine, in silence, through the recorded frames that it has not seen. Frames that are gone, or were
 * made at another period, add to its age only. Yields after each stretch, so that a long history need not block a port.
 */
export function* catchUpInSteps({ monitor, engine }: Watch, life: RecordedLife, periodMs?: number): Generator<void> {
  let known: { layout: Layout; project: (frames: Float32Array) => Float32Array } | undefined;
  for (const { firstFrame, layout, frames } of framesAfter(life, engine.frame)) {
    if (known?.layout !== layout) known = { layout, project: projection(layout, monitor.description.signals) };
    engine.skip(firstFrame - 1 - engine.frame);
    if (layout.periodMs === periodMs) engine.run(known.project(frames));
    else engine.skip(frames.length / layout.signals.length);
    yield;
  }
}

export function catchUp(watch: Watch, life: RecordedLife, periodMs?: number): void {
  for (const _ of catchUpInSteps(watch, life, periodMs));
}
