/** What one life's timeline shows, thinned so that a life of any length takes about the same room. */
import { Status } from "../../assembly/layout.ts";
import { formatHeading } from "../../core/names.ts";
import type { Signal } from "../../core/signal.ts";
import { sum } from "../../core/statistics.ts";
import type { Monitor } from "../../host/runtime/monitor.ts";
import type { Fleet, Life } from "../data/fleet.ts";
import { framesFor } from "../data/lives/frames.ts";

const BUCKETS = 110;
const MOST_SPANS = 220;
const MOST_RULES = 16;
const MOST_SENSORS = 4;
const MOST_EVENTS = 2;
const MOST_CATEGORIES = 32;

/** Frames count from 1. NaN breaks a line. */
export type Point = readonly [frame: number, value: number];
export type Span = readonly [first: number, last: number];

export interface Lanes {
  readonly estimate?: {
    readonly line: Point[];
    readonly band: (readonly [frame: number, low: number, high: number])[];
  };
  /** Where rules fired, the earliest first. */
  readonly rules: readonly { readonly name: string; readonly spans: Span[] }[];
  readonly blind: Span[];
  readonly events: readonly { readonly name: string; readonly spans: Span[] }[];
  readonly sensors: readonly { readonly name: string; readonly line: Point[] }[];
}

/** The sensors and events shown are those that changed most from frame `turn` on, counted from 0. */
export function lanesOf(monitor: Monitor, fleet: Fleet, life: Life, turn: number): Lanes {
  const { signals, estimate } = monitor.description;
  const { frameCount } = life;
  const frames = framesFor(signals, fleet, life);
  const engine = monitor.engine();
  const { status, rules, channels } = engine.trace(
    frames,
    estimate && [estimate.channel, ...(estimate.interval ?? [])],
  );
  engine.dispose();
  const words = rules.length / frameCount;
  const fired = monitor.rules.map((name, rule) => ({
    name,
    spans: spansOf(frameCount, (frame) => (rules[frame * words + (rule >> 5)] & (1 << rule)) !== 0),
  }));
  const columns = signals.map((signal, position) => {
    const values = new Float32Array(frameCount).map((_, frame) => frames[frame * signals.length + position]);
    return { signal, values };
  });
  const numbers = columns.filter(({ signal }) => !signal.categories);
  return {
    estimate: estimate && estimateLane(channels),
    rules: fired
      .filter(({ spans }) => spans.length > 0)
      .sort((one, other) => one.spans[0][0] - other.spans[0][0])
      .slice(0, MOST_RULES),
    blind: spansOf(frameCount, (frame) => status[frame] === Status.Unknown),
    events: mostChanged(columns.flatMap(eventsOf), turn, MOST_EVENTS).map(({ name, values }) => ({
      name,
      spans: spansOf(frameCount, (frame) => values[frame] === 1),
    })),
    sensors: mostChanged(numbers, turn, MOST_SENSORS).map(({ signal, values }) => ({
      name: formatHeading(signal),
      line: thinned(values),
    })),
  };
}

function estimateLane([estimate, low, high]: readonly Float32Array[]): Lanes["estimate"] {
  const line = thinned(estimate);
  const everyOther = line.filter((_, at) => at % 2 === 0 || at === line.length - 1);
  return { line, band: low ? everyOther.map(([frame]) => [frame, low[frame - 1], high[frame - 1]]) : [] };
}

/** A 0/1 series for each category that occurs in under half of the life. */
function eventsOf({ signal, values }: { signal: Signal; values: Float32Array }) {
  if (!signal.categories) return [];
  return [...new Set(values)]
    .filter((code) => signal.categories?.[code])
    .slice(0, MOST_CATEGORIES)
    .map((code) => ({
      name: `${signal.name} = ${signal.categories?.[code]}`,
      values: values.map((value) => Number(value === code)),
    }))
    .filter((event) => sum(event.values) < values.length / 2);
}

function mostChanged<Series extends { values: Float32Array }>(all: Series[], turn: number, most: number): Series[] {
  const scored = all.map((series) => {
    const [before, after] = [series.values.subarray(0, turn), series.values.subarray(turn)].map(momentsOf);
    return { series, change: Math.abs(after.mean - before.mean) / Math.sqrt(before.variance + after.variance) || 0 };
  });
  return scored
    .sort((one, other) => other.change - one.change)
    .slice(0, most)
    .map(({ series }) => series);
}

function momentsOf(values: Float32Array): { mean: number; variance: number } {
  let [count, mean, squares] = [0, 0, 0];
  for (let at = 0; at < values.length; at++) {
    if (Number.isNaN(values[at])) continue;
    const offset = values[at] - mean;
    mean += offset / ++count;
    squares += offset * (values[at] - mean);
  }
  return { mean, variance: squares / count };
}

/** Keeps the least and greatest value of each stretch, so that no spike is lost. */
function thinned(values: Float32Array): Point[] {
  const stretch = values.length <= 2 * BUCKETS ? 1 : Math.ceil(values.length / BUCKETS);
  const points: Point[] = [];
  for (let first = 0; first < values.length; first += stretch) {
    let [least, greatest] = [first, first];
    for (let at = first; at < Math.min(first + stretch, values.length); at++) {
      if (values[at] < values[least] || Number.isNaN(values[least])) least = at;
      if (values[at] > values[greatest] || Number.isNaN(values[greatest])) greatest = at;
    }
    const kept = least === greatest ? [least] : [Math.min(least, greatest), Math.max(least, greatest)];
    for (const at of kept) points.push([at + 1, values[at]]);
  }
  return points;
}

/** Runs of frames, joined across gaps too narrow to see. */
function spansOf(frameCount: number, holds: (frame: number) => boolean): Span[] {
  const gap = Math.ceil(frameCount / (2 * MOST_SPANS));
  const spans: [number, number][] = [];
  for (let frame = 1; frame <= frameCount; frame++) {
    if (!holds(frame - 1)) continue;
    const latest = spans.at(-1);
    if (latest && frame - latest[1] <= gap) latest[1] = frame;
    else spans.push([frame, frame]);
  }
  return spans;
}
