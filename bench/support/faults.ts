/** Faults of the field, put into a copy of a fleet. */
import { seeded } from "../../core/random.ts";
import type { Verdict } from "../../host/runtime/engine.ts";
import type { Monitor } from "../../host/runtime/monitor.ts";
import type { Fleet, Life } from "../../trainer/data/fleet.ts";
import { framesFor } from "../../trainer/data/lives/frames.ts";

function withFrames(fleet: Fleet, framesOf: (life: Life, width: number) => Float32Array): Fleet {
  const width = fleet.signals.length;
  const lives = fleet.lives.map((life) => {
    const frames = framesOf(life, width);
    return { ...life, frames, frameCount: frames.length / width };
  });
  return { ...fleet, lives };
}

/** The signal gives `reading`, which by default is none, from that share of each life onward. */
export function withDeadSignal(fleet: Fleet, signal: number, share: number, reading = Number.NaN): Fleet {
  return withFrames(fleet, ({ frames, frameCount }, width) => {
    const spoiled = frames.slice();
    for (let frame = Math.floor(share * frameCount); frame < frameCount; frame++) {
      spoiled[frame * width + signal] = reading;
    }
    return spoiled;
  });
}

/** The signals at these positions keep the readings that they had at frame `from`. */
export function withFrozenSignals(fleet: Fleet, signals: readonly number[], from: number): Fleet {
  return withFrames(fleet, ({ frames, frameCount }, width) => {
    const spoiled = frames.slice();
    for (let frame = from; frame < frameCount; frame++) {
      for (const signal of signals) spoiled[frame * width + signal] = frames[from * width + signal];
    }
    return spoiled;
  });
}

/** Each life begins with `count` more frames, drawn from its own first `among`. */
export function withHealthyStart(fleet: Fleet, count: number, among: number): Fleet {
  const random = seeded(1);
  return withFrames(fleet, ({ frames }, width) => {
    const longer = new Float32Array(count * width + frames.length);
    for (let frame = 0; frame < count; frame++) {
      const drawn = Math.floor(random() * among) * width;
      longer.set(frames.subarray(drawn, drawn + width), frame * width);
    }
    longer.set(frames, count * width);
    return longer;
  });
}

/** Each life is first seen with that many frames left. */
export function firstSeenAt(fleet: Fleet, left: number): Fleet {
  return withFrames(fleet, ({ frames }, width) => frames.subarray(-(left + 1) * width));
}

/** Each life goes by `times` as slowly: each of its stretches of that many frames is played that many times. */
export function slowed(fleet: Fleet, times: number): Fleet {
  return withFrames(fleet, ({ frames }, width) => {
    const slow = new Float32Array(times * frames.length);
    for (let from = 0, to = 0; from < frames.length; from += times * width) {
      const stretch = frames.subarray(from, from + times * width);
      for (let turn = 0; turn < times; turn++, to += stretch.length) slow.set(stretch, to);
    }
    return slow;
  });
}

/** For each life: its last verdict, and the signals that were taken for stuck at any frame. */
export function lastStates(monitor: Monitor, fleet: Fleet): { status: Verdict; stuck: string[] }[] {
  const { signals } = monitor.description;
  const engine = monitor.engine();
  return fleet.lives.map((life) => {
    const frames = framesFor(signals, fleet, life);
    const stuck = new Set<number>();
    engine.reset();
    for (let at = 0; at < frames.length; at += signals.length) {
      engine.step(frames.subarray(at, at + signals.length));
      for (const signal of engine.stuck) stuck.add(signal);
    }
    return { status: engine.status, stuck: [...stuck].map((signal) => signals[signal].name) };
  });
}
