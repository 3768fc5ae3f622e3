/** Channels as the WASM monitor works them out, so that what is learned from is what a gateway will see. */
import type { Signal } from "../../../core/signal.ts";
import type { Engine } from "../../../host/runtime/engine.ts";
import { trialEngine } from "../../compiler/compile.ts";
import type { Fleet } from "../../data/fleet.ts";
import type { Channel, Quantity } from "../../logic/syntax/syntax.ts";
import { restingOn } from "../pool/writing.ts";
import { framesOf, type Run } from "./runs.ts";

const TRACED_AT_ONCE = 16_384;

function engineFor(signals: readonly Signal[], channels: readonly Channel[]): Engine {
  return trialEngine({ signals, channels, bands: [], rules: [] });
}

/** Hands `visit` each run's frames, and a new engine for them that works out the named channels and no more. */
export function eachRun(
  { signals }: Fleet,
  runs: readonly Run[],
  channels: readonly Channel[],
  names: readonly string[],
  visit: (run: Run, engine: Engine, frames: Float32Array) => void,
): void {
  const used = restingOn({ signals, channels }, names);
  // A monitor needs a signal to count frames by, even if it reads none.
  const read = used.signals.length > 0 ? used.signals : signals.slice(0, 1);
  const positions = read.map((signal) => signals.indexOf(signal));
  const engine = engineFor(read, used.channels);
  for (const run of runs) {
    engine.reset();
    visit(run, engine, framesOf(run, positions));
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
  eachRun(fleet, runs, channels, names, (run, engine, frames) => {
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
