/** Makes the frames of each life from its rows: one a row, or one a period through the sampler that the host uses. */
import { InputError } from "../../../core/input-error.ts";
import { quoted } from "../../../core/wording.ts";
import { MISSED_INTERVALS, Sampler } from "../../../firmware-bridge/frames/sampler.ts";
import { MOST_CLASHES } from "../../../firmware-bridge/lines/sequence.ts";
import type { Life } from "../fleet.ts";
import { wordOf } from "../read/column.ts";
import type { Table } from "../read/table.ts";
import type { Input } from "./inputs.ts";
import type { Span } from "./lives.ts";

/** What one typed array holds on every Node that we run on. */
const MAX_VALUES = 2 ** 32 - 1;
/** Rows are turned from columns into frames this many at a time, which keeps the frames in the cache. */
const TILE_ROWS = 256;

interface Sampling {
  readonly periodMs: number;
  /** Milliseconds for each 1 in the time column. */
  readonly stepMs: number;
}

export function gatherLives(
  table: Table,
  spans: readonly Span[],
  inputs: readonly Input[],
  periodMs: number | undefined,
  frameMs: number | undefined,
): Life[] {
  const width = inputs.length;
  const byRow: FrameMaker = {
    count: (rows) => rows.length,
    fill(rows, frames, times) {
      transpose(inputs, rows, frames);
      times?.set(times.map((_, at) => table.time?.values[rows[at]] ?? 0));
    },
  };
  const byTime = timedMaker(table, inputs, samplingOf(table, periodMs));
  const makers = spans.map((span) => (byTime && !table.isExported(span) ? byTime : byRow));
  const counts = spans.map(({ rows }, index) => makers[index].count(rows));
  const total = counts.reduce((sum, count) => sum + count, 0) * width;
  if (total > MAX_VALUES) throw new InputError("the frames would take over 16 GB; gather them with a longer --period");
  const values = new Float32Array(new SharedArrayBuffer(total * Float32Array.BYTES_PER_ELEMENT));
  let [used, firstFrame] = [0, 0];
  const lives = spans.map(({ unit, rows, ending }, index): Life => {
    const frames = values.subarray(used, used + counts[index] * width);
    used += frames.length;
    const isTimed = table.time && !table.isExported({ rows });
    const times = isTimed ? new Float64Array(new SharedArrayBuffer(counts[index] * 8)) : undefined;
    makers[index].fill(rows, frames, times);
    firstFrame = unit === spans[index - 1]?.unit ? firstFrame + counts[index - 1] : 0;
    const step = (frameMs ?? Number.NaN) / (table.time?.stepMs ?? Number.NaN);
    const starts = times && [...times.keys()].filter((at) => times[at] - times[at - 1] > MISSED_INTERVALS * step);
    const timing = times && { times, starts };
    return { unit, frames, frameCount: counts[index], firstFrame, ending, ...timing, ...table.placeOf(rows[0]) };
  });
  return lives.filter(({ frameCount }) => frameCount > 0);
}

function samplingOf({ time }: Table, periodMs: number | undefined): Sampling | undefined {
  if (!periodMs || !time) return undefined;
  if (time.stepMs) return { periodMs, stepMs: time.stepMs };
  throw new InputError(`a period needs the unit of ${quoted(time.heading.name)}: add --time-unit, such as s`);
}

interface FrameMaker {
  count(rows: Uint32Array): number;
  fill(rows: Uint32Array, frames: Float32Array, times?: Float64Array): void;
}

/** Calls `emit` with each frame of some rows. The frame is reused. */
type Player = (rows: Uint32Array, emit: (frame: Float32Array, time: number) => void) => void;

/** Undefined where each row is a frame. */
function timedMaker(table: Table, inputs: readonly Input[], sampling: Sampling | undefined): FrameMaker | undefined {
  const times = table.time?.values;
  if (!times || !(sampling || table.roles.value)) return undefined;
  const play = sampling ? byPeriod(table, times, inputs, sampling) : byInstant(table, times, inputs);
  // Playing twice costs less than holding the frames twice.
  return {
    count(rows) {
      let count = 0;
      play(rows, () => count++);
      return count;
    },
    fill(rows, frames, frameTimes) {
      let count = 0;
      play(rows, (frame, time) => {
        if (frameTimes) frameTimes[count] = time;
        frames.set(frame, count++ * frame.length);
      });
    },
  };
}

function transpose(inputs: readonly Input[], rows: Uint32Array, frames: Float32Array): void {
  const width = inputs.length;
  for (let first = 0; first < rows.length; first += TILE_ROWS) {
    const end = Math.min(first + TILE_ROWS, rows.length);
    for (let slot = 0; slot < width; slot++) {
      const { values } = inputs[slot].column;
      for (let at = first; at < end; at++) frames[at * width + slot] = values[rows[at]];
    }
  }
}

/** Calls `take` with each reading of a row. */
function readerOf(table: Table, inputs: readonly Input[], take: (slot: number, value: number) => void) {
  const { tag, value } = table.roles;
  const slots = tag?.words.map((_, word) => inputs.findIndex((input) => input.tag === word)) ?? [];
  const columns = inputs.map(({ column }) => column.values);
  const offer = (slot: number, reading: number) => slot >= 0 && !Number.isNaN(reading) && take(slot, reading);
  return (row: number) => {
    if (tag && value) offer(slots[wordOf(tag.values[row])], value.values[row]);
    else for (let slot = 0; slot < columns.length; slot++) offer(slot, columns[slot][row]);
  };
}

function noEventCode({ signal }: Input): number | undefined {
  return signal.categories?.includes("") ? signal.categories.indexOf("") : undefined;
}

/** Long format with no period: the rows of one time are one frame. */
function byInstant(table: Table, times: Float64Array, inputs: readonly Input[]): Player {
  requireCommonTimes(table, times, inputs);
  const blank = Float32Array.from(inputs, (input) => noEventCode(input) ?? Number.NaN);
  const frame = blank.slice();
  const read = readerOf(table, inputs, (slot, value) => {
    frame[slot] = value;
  });
  return (rows, emit) => {
    for (let at = 0; at < rows.length; at++) {
      read(rows[at]);
      if (at + 1 < rows.length && times[rows[at + 1]] === times[rows[at]]) continue;
      emit(frame, times[rows[at]]);
      frame.set(blank);
    }
  };
}

/** Such frames would hold one reading each if every signal had its own times, and lose some if a signal had ties. */
function requireCommonTimes(table: Table, times: Float64Array, inputs: readonly Input[]): void {
  const instantsOf = (rows: number[]) => new Set(rows.map((row) => `${table.roles.unit?.values[row]} ${times[row]}`));
  const numbers = inputs.filter(({ signal }) => !signal.categories);
  const firstRows = numbers.map(({ rows }) => [...rows.subarray(0, 100)]);
  if (numbers.length > 1 && instantsOf(firstRows.flat()).size > firstRows.flat().length * 0.9) {
    throw new InputError("each signal has its own times; add --period, such as 1min, to gather them into frames");
  }
  const tied = firstRows.findIndex((rows) => instantsOf(rows).size < rows.length * (1 - MOST_CLASHES));
  if (tied < 0) return;
  const advice = "Name the column of machines with --unit, or gather them with --period";
  const reason = `${quoted(numbers[tied].name)} has several readings at one time. ${advice}`;
  throw new InputError(reason, table.placeOf(firstRows[tied][0]));
}

function byPeriod(table: Table, times: Float64Array, inputs: readonly Input[], { periodMs, stepMs }: Sampling): Player {
  const sampled = inputs.map((input) => ({
    gather: input.signal.categories ? ("last" as const) : input.signal.gather,
    noEvent: noEventCode(input),
  }));
  let listener: Parameters<Player>[1];
  const sampler = new Sampler({ signals: sampled, periodMs }, (frame, startMs) =>
    listener(frame as Float32Array, startMs / stepMs),
  );
  const read = readerOf(table, inputs, (slot, value) => sampler.add(slot, value));
  return (rows, emit) => {
    listener = emit;
    for (const row of rows) {
      sampler.advance(times[row] * stepMs);
      sampler.addRow(new Float32Array(0));
      read(row);
    }
    sampler.flush();
  };
}
