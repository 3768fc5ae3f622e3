/** Channels as the WASM monitor works them out, so that what is learned from is what a gateway will see. */
import type { Signal } from "../../../core/signal.ts";
import type { Engine } from "../../../host/runtime/engine.ts";
import { trialEngine } from "../../compiler/compile.ts";
import type { Fleet } from "../../data/fleet.ts";
import type { Channel, Quantity } from "../../logic/syntax/syntax.ts";
import { restingOn } from "../pool/writing.ts";
import { framesOf, type Run } from "./runs.ts";

const TRACED_AT_ONCE = 16_384;
/** Of a signal, against the monitor's reading of one, which it does four at a time. */
const PICKING_COST = 8;

function engineFor(signals: readonly Signal[], channels: readonly Channel[]): Engine {
  return trialEngine({ signals, channels, bands: [], rules: [] });
}

/**
 * What a trial monitor takes in, if it reads `used`. Picking a signal out of the frames costs as much as taking in
 * several, so where many are read it takes all. It needs one to count frames by, even if it reads none.
 */
export function signalsFor(used: readonly Signal[], all: readonly Signal[]): readonly Signal[] {
  if (used.length * PICKING_COST < all.length) return used.length > 0 ? used : all.slice(0, 1);
  return [...new Map([...all, ...used].map((signal) => [signal.name, signal])).values()];
}

/** Hands `visit` each run's position and frames, and a new engine for them that works out the named channels. */
export function eachRun(
  { signals }: Fleet,
  runs: readonly Run[],
  channels: readonly Channel[],
  names: readonly string[],
  visit: (position: number, engine: Engine, frames: Float32Array) => void,
): void {
  const used = restingOn({ signals, channels }, names);
  const read = signalsFor(used.signals, signals);
  const positions = Int32Array.from(read, (signal) => signals.indexOf(signal));
  const engine = engineFor(read, used.channels);
  for (let position = 0; position < runs.length; position++) {
    engine.reset();
    visit(position, engine, framesOf(runs[position], positions));
  }
  engine.dispose();
}

/** Hands `visit` the named channels over each run, a stretch at a time, with the frame at which the stretch begins. */
export function replay(
  fleet: Fleet,
  runs: readonly Run[],
  channels: readonly Channel[],
  names: readonly string[],
  visit: (run: Run, first: number, traced: readonly Float32Array[]) => void,
): void {
  eachRun(fleet, runs, channels, names, (position, engine, frames) => {
    const run = runs[position];
    const width = frames.length / (run.life.frameCount - run.start);
    for (let first = 0; first * width < frames.length; first += TRACED_AT_ONCE) {
      const stretch = frames.subarray(first * width, (first + TRACED_AT_ONCE) * width);
      visit(run, run.start + first, engine.trace(stretch, names).channels);
    }
  });
}

/** A quantity that rests on `name` alone and keeps no state, at each of these values of that. */
export function evaluate(value: Quantity, name: string, values: Float32Array): Float32Array {
  const result = `${name}'`;
  const engine = engineFor([{ name, holdFrames: 0 }], [{ name: result, value }]);
  const [results] = engine.trace(values, [result]).channels;
  engine.dispose();
  return results;
}
