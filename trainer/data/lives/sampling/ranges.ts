/** What only the frames show of a signal: the range of an age, of a statistic, or of a running engine's readings. */
import type { Signal } from "../../../../core/signal.ts";
import { STATISTICS } from "../../../../firmware-bridge/frames/gatherer.ts";
import { shortRange } from "../../read/columns/numbers.ts";
import type { MachineLife } from "../signals/components.ts";

export function withRangesOfFrames(
  signals: readonly Signal[],
  machines: readonly MachineLife[],
  hasStops: boolean,
): Signal[] {
  return signals.map((signal, slot) => {
    const isMade = signal.ageOf !== undefined || STATISTICS.includes(signal.gather ?? "");
    if (!isMade && !(hasStops && signal.range)) return signal;
    const [low, high] = (!isMade && signal.range) || [-Infinity, Infinity];
    const [least, greatest] = extremesOf(machines, slot, signals.length);
    return {
      ...signal,
      range: least > greatest ? undefined : shortRange(Math.max(least, low), Math.min(greatest, high)),
    };
  });
}

function extremesOf(machines: readonly MachineLife[], slot: number, width: number): [number, number] {
  let [least, greatest] = [Infinity, -Infinity];
  for (const { life } of machines) {
    const { frames } = life;
    for (let at = slot; at < frames.length; at += width) {
      if (frames[at] < least) least = frames[at];
      if (frames[at] > greatest) greatest = frames[at];
    }
  }
  return [least, greatest];
}

/** Whether a number differs only while the engine is stopped, as the flag that says so does. */
export function isConstantIn(machines: readonly MachineLife[], signals: readonly Signal[], slot: number): boolean {
  const [least, greatest] = signals[slot].range ? extremesOf(machines, slot, signals.length) : [];
  return least !== undefined && least === greatest;
}

/** Keeps the values at these rising slots. In place, so the machines that are given are spoilt. */
export function narrowed(machines: readonly MachineLife[], slots: readonly number[]): MachineLife[] {
  return machines.map(({ life, ...machine }) => {
    const { frames, frameCount } = life;
    let length = 0;
    for (let start = 0; start < frames.length; start += frames.length / frameCount) {
      for (const slot of slots) frames[length++] = frames[start + slot];
    }
    return { ...machine, life: { ...life, frames: frames.subarray(0, length) } };
  });
}
