/** The events that a gateway would give for recorded lives. */
import type { EngineEvent } from "../../host/runtime/events.ts";
import type { Monitor } from "../../host/runtime/monitor.ts";
import { Watch } from "../../host/runtime/watch.ts";
import type { Fleet, Life } from "../data/fleet.ts";
import { framesFor } from "../data/lives/frames.ts";

/** Each life with its events, in the fleet's order. As on a gateway, a unit has one watch through all its lives. */
export function* replay(monitor: Monitor, fleet: Fleet): Generator<{ life: Life; events: EngineEvent[] }> {
  const frame = new Float32Array(monitor.signals.length);
  const events: EngineEvent[] = [];
  let watch: Watch | undefined;
  try {
    for (const life of fleet.lives) {
      if (watch?.unit !== life.unit || watch.engine.frame > 0) {
        watch?.dispose();
        watch = new Watch(monitor, life.unit, (event) => events.push(event));
      }
      stepThrough(watch, framesFor(monitor.description.signals, fleet, life), frame);
      if (life.ending !== "open") watch.end(life.ending === "failed" ? "failure" : "repaired");
      yield { life, events: events.splice(0) };
    }
  } finally {
    watch?.dispose();
  }
}

/** Copying a few values is quicker than making a view of them. */
function stepThrough(watch: Watch, frames: Float32Array, frame: Float32Array): void {
  for (let at = 0; at < frames.length; ) {
    for (let signal = 0; signal < frame.length; signal++) frame[signal] = frames[at++];
    watch.step(frame);
  }
}

export function* eventLines(monitor: Monitor, fleet: Fleet): Generator<string> {
  for (const { events } of replay(monitor, fleet)) {
    for (const event of events) yield `${JSON.stringify(event)}\n`;
  }
}
