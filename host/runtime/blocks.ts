/** Many frames at once: the engine at `at` is stepped a block at a time, and results are lifted out of the rows. */
import { EngineField } from "../../assembly/layout.ts";
import type { Machine } from "./wasm.ts";

export interface Results {
  /** A frame each: 0 ok, 1 alarm, 2 unknown. */
  readonly status: Uint8Array;
  /** ceil(rules / 32) words a frame, with bit i set where the i-th rule fires. */
  readonly rules: Uint32Array;
  /** NaN where there is no estimate. */
  readonly rul: Float32Array;
}

export interface Trace extends Omit<Results, "rul"> {
  /** Like `rules`, set where the rule is unknown. */
  readonly unknown: Uint32Array;
  /** A value a frame, for each channel asked for. */
  readonly channels: Float32Array[];
}

function gather(floats: Float32Array, row: number, places: Int32Array, values: Float32Array, to: number): void {
  for (let place = 0; place < places.length; place++) values[to + place] = floats[row + places[place]];
}

/** Steps the block that starts at frame `first`, and gives its length. Its rows are left at `machine.rowsAt`. */
function stepBlock(machine: Machine, at: number, frames: Float32Array, first: number): number {
  const { signalCount, rowBytes, rowsAt, framesAt, blockFrames } = machine;
  const block = frames.subarray(first * signalCount, (first + blockFrames) * signalCount);
  const count = block.length / signalCount;
  machine.putFrames(block);
  machine.step(at, framesAt, rowsAt, count);
  machine.bytes.copyWithin(at + EngineField.Row, rowsAt + (count - 1) * rowBytes, rowsAt + count * rowBytes);
  return count;
}

/** `places` count bytes into a row. */
export function collect(
  machine: Machine,
  at: number,
  frames: Float32Array,
  places: readonly number[],
  withUnknown: boolean,
): Trace {
  const { signalCount, ruleWords, rowBytes, rowsAt, statusesAt, rulesAt, bytes, words, floats } = machine;
  const frameCount = frames.length && frames.length / signalCount;
  if (!Number.isInteger(frameCount))
    throw new RangeError(`${frames.length} values are not whole frames of ${signalCount}`);
  const status = new Uint8Array(frameCount);
  const rules = new Uint32Array(frameCount * ruleWords);
  const unknown = new Uint32Array(withUnknown ? rules.length : 0);
  const channels = places.map(() => new Float32Array(frameCount));
  const rowWords = rowBytes >> 2;
  for (let first = 0, count = 0; first < frameCount; first += count) {
    count = stepBlock(machine, at, frames, first);
    machine.lift(rowsAt, count, statusesAt, rulesAt);
    status.set(bytes.subarray(statusesAt, statusesAt + count), first);
    rules.set(words.subarray(rulesAt >> 2, (rulesAt >> 2) + count * ruleWords), first * ruleWords);
    const gapWords = withUnknown ? words[(at + EngineField.RailGap) >> 2] >> 2 : 0;
    for (let row = 0; gapWords > 0 && row < count; row++) {
      const possibly = ((rowsAt + machine.verdictsAt) >> 2) + row * rowWords + gapWords;
      for (let word = 0, to = (first + row) * ruleWords; word < ruleWords; word++, to++)
        unknown[to] = words[possibly + word] & ~rules[to];
    }
    for (let position = 0; position < places.length; position++) {
      const channel = channels[position];
      const from = (rowsAt + places[position]) >> 2;
      for (let row = 0; row < count; row++) channel[first + row] = floats[from + row * rowWords];
    }
  }
  return { status, rules, unknown, channels };
}

/** `places` count floats into a row. */
export function sample(
  machine: Machine,
  at: number,
  frames: Float32Array,
  places: Int32Array,
  picks: Int32Array,
): Float32Array {
  const { signalCount, rowBytes, rowsAt, floats } = machine;
  const values = new Float32Array(picks.length * places.length).fill(Number.NaN);
  let pick = picks.findLastIndex((position) => position < 0) + 1;
  for (let first = 0, count = 0; first * signalCount < frames.length; first += count) {
    count = stepBlock(machine, at, frames, first);
    for (; pick < picks.length && picks[pick] < first + count; pick++) {
      gather(floats, (rowsAt + (picks[pick] - first) * rowBytes) >> 2, places, values, pick * places.length);
    }
  }
  return values;
}
