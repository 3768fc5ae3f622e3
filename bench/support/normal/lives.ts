/** Cutting lives, and running a monitor over them. */
import type { Monitor } from "../../../host/runtime/monitor.ts";
import { Watch } from "../../../host/runtime/watch.ts";
import type { Fleet, Life } from "../../../trainer/data/fleet.ts";
import { framesFor } from "../../../trainer/data/lives/frames.ts";

/** A life of only these frames, which does not fail. */
export function framesAt({ unit, frames, frameCount, times }: Life, kept: readonly number[]): Life {
  const width = frames.length / frameCount;
  const picked = new Float32Array(kept.length * width);
  for (const [at, frame] of kept.entries()) picked.set(frames.subarray(frame * width, (frame + 1) * width), at * width);
  const pickedTimes = times && Float64Array.from(kept, (frame) => times[frame]);
  return { unit, frames: picked, frameCount: kept.length, times: pickedTimes, ending: "open" };
}

/** Whether any rule fires, at each frame. */
export function firing(monitor: Monitor, fleet: Fleet, life: Life): boolean[] {
  const engine = monitor.engine();
  const { status } = engine.run(framesFor(monitor.description.signals, fleet, life));
  engine.dispose();
  return Array.from(status, (verdict) => verdict === 1);
}

/** The alarm events of a gateway, with the signals of their evidence. */
export function alarmsIn(monitor: Monitor, fleet: Fleet, life: Life): { frame: number; blamed: string[] }[] {
  const alarms: { frame: number; blamed: string[] }[] = [];
  const watch = new Watch(monitor, life.unit, (event) => {
    if (event.event === "alarm")
      alarms.push({ frame: event.frame, blamed: event.evidence?.map(({ signal }) => signal) ?? [] });
  });
  const frames = framesFor(monitor.description.signals, fleet, life);
  const width = monitor.signals.length;
  for (let at = 0; at < frames.length; at += width) watch.step(frames.subarray(at, at + width));
  watch.dispose();
  return alarms;
}
