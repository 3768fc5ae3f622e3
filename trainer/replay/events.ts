/** The events that a gateway would give for recorded lives. */
import { columnFinder } from "../../core/names.ts";
import { inOwnTerms } from "../../firmware-bridge/frames/engine-track.ts";
import type { EngineEvent } from "../../host/runtime/events.ts";
import type { Monitor } from "../../host/runtime/monitor.ts";
import { Watch } from "../../host/runtime/watch.ts";
import type { Fleet, Life } from "../data/fleet.ts";
import { framesFor } from "../data/lives/frames.ts";
import { changesOf, type Machine, machinesOf } from "./machines.ts";

const ENDINGS = { failed: "failure", repaired: "repaired", open: undefined } as const;

/** The frame that is being stepped. */
interface Playhead {
  life: Life;
  frame: number;
}

/** Each machine's life with its events. As on a gateway, a unit has one watch through all its lives. */
export function* replay(monitor: Monitor, fleet: Fleet): Generator<Machine & { events: EngineEvent[] }> {
  const events: EngineEvent[] = [];
  const playhead: Playhead = { life: fleet.lives[0], frame: 0 };
  const find = columnFinder(fleet.signals.map(({ name }) => name));
  const slots = monitor.description.signals.map(({ name }) => find(name));
  const textOf = (position: number) => {
    const code = playhead.life.frames[playhead.frame * fleet.signals.length + slots[position]];
    return fleet.signals[slots[position]].categories?.[code];
  };
  let watch: Watch | undefined;
  try {
    for (const machine of machinesOf(fleet)) {
      if (watch?.unit !== machine.life.unit || watch.engine.frame > 0) {
        watch?.dispose();
        watch = new Watch(monitor, machine.life.unit, (event) => events.push(event), { textOf });
      }
      stepThrough(watch, machine, fleet, playhead);
      yield { ...machine, events: events.splice(0) };
    }
  } finally {
    watch?.dispose();
  }
}

function stepThrough(watch: Watch, machine: Machine, fleet: Fleet, playhead: Playhead): void {
  const { life } = machine;
  const { times } = life;
  const frames = framesFor(watch.monitor.description.signals, fleet, life);
  const frame = new Float32Array(watch.monitor.signals.length);
  const at = times && (() => inOwnTerms(times[playhead.frame], fleet.dated ?? false));
  [playhead.life, playhead.frame] = [life, 0];
  for (const { life: ended, to } of [...changesOf(machine), { life, to: life.frameCount }]) {
    for (; playhead.frame < to; playhead.frame++) {
      // Copying a few values is quicker than making a view of them.
      const first = playhead.frame * frame.length;
      for (let signal = 0; signal < frame.length; signal++) frame[signal] = frames[first + signal];
      watch.step(frame, at);
    }
    const ending = ENDINGS[ended.ending];
    if (ending) watch.end(ending, ended.component);
  }
}

export function* eventLines(monitor: Monitor, fleet: Fleet): Generator<string> {
  for (const { events } of replay(monitor, fleet)) {
    for (const event of events) yield `${JSON.stringify(event)}\n`;
  }
}
