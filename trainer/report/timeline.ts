/** One life as a chart: the remaining life, the alarm, and the sensors that it blames, each against its normal band. */

import { Status } from "../../assembly/layout.ts";
import type { Html } from "../../core/html.ts";
import { formatHeading } from "../../core/names.ts";
import { spellSpan } from "../../core/spans.ts";
import { quantile } from "../../core/statistics.ts";
import type { Gauge } from "../../host/runtime/account/clues.ts";
import { channelsOfEstimate, estimateFor } from "../../host/runtime/description.ts";
import type { Monitor } from "../../host/runtime/monitor.ts";
import type { Fleet, Life } from "../data/fleet.ts";
import { framesFor } from "../data/lives/frames.ts";
import { statusesOf } from "../scoring/leads.ts";
import { type Band, type Block, chartHtml, type Lane, type Mark, type Point } from "./lanes.ts";
import { spellFrame } from "./when.ts";

/** A sensor to draw. Of a category, only the `value` that was blamed is drawn, if one was. */
export type Shown = Gauge & { readonly value?: number };

/** The frames to draw, from 1 and inclusive, and the sensors. */
export interface Scene {
  readonly first: number;
  readonly last: number;
  readonly alarmFrame?: number;
  readonly gauges: readonly Shown[];
}

const HEIGHTS = { estimate: 72, strip: 10, sensor: 52 };
const BUCKETS = 100;
/** A normal band is half as wide again as this quantile of the departures: three deviations of a bell curve. */
const BAND = { share: 0.95, widening: 1.5 };
/** The band's width is taken from this share of the frames before the alarm, the earliest. */
const HEALTHY_SHARE = 0.5;
const MOST_HEALTHY_FRAMES = 2000;

export function timelineHtml(monitor: Monitor, fleet: Fleet, life: Life, scene: Scene): Html {
  const { first, last, alarmFrame } = scene;
  const ticks = [...new Set([first, Math.round((first + last) / 2), last])].map(
    (frame) => [frame, spellFrame(frame, life, fleet)] as const,
  );
  const overlay = alarmFrame === undefined ? [] : [{ look: "alarm", rule: alarmFrame }];
  const axis = { from: first - 0.5, to: last + 0.5, ticks };
  return chartHtml(
    "The remaining life, alarms and sensors of one life",
    lanesOf(monitor, fleet, life, scene),
    axis,
    overlay,
  );
}

export function lanesOf(monitor: Monitor, fleet: Fleet, life: Life, scene: Scene): Lane[] {
  const { description } = monitor;
  const { signals, channels } = description;
  const estimate = estimateFor(description, life.component);
  const frames = framesFor(signals, fleet, life).subarray(0, scene.last * signals.length);
  const columnOf = (signal: number) =>
    new Float32Array(scene.last).map((_, frame) => frames[frame * signals.length + signal]);
  const channelAt = (place?: number) =>
    channels.find(({ at, copies }) => at === place || copies?.some((copy) => copy.at === place));
  const estimates = channelsOfEstimate(estimate);
  const names = [...new Set([...estimates, ...scene.gauges.flatMap(({ at }) => channelAt(at)?.name ?? [])])];
  const engine = monitor.engine();
  const trace = engine.trace(frames, names, life.component);
  const seriesOf = (name: string) => trace.channels[names.indexOf(name)];
  // A regime may be a channel, or a category that is read.
  const seriesAt = (place: number) => {
    const channel = channelAt(place);
    return channel ? seriesOf(channel.name) : columnOf((place - engine.placeOfSignal(0)) / 4);
  };
  const expectedOf = ({ at, normals }: Gauge) => {
    const found = at === undefined ? new Float32Array(scene.last).fill(normals ? 0 : Number.NaN) : seriesAt(at);
    return normals ? found.map((regime) => normals[regime] ?? Number.NaN) : found;
  };
  const sensors = scene.gauges.map((gauge) => {
    const signal = signals[gauge.signal];
    const [values, expected] = [columnOf(gauge.signal), expectedOf(gauge)];
    if (signal.event === undefined && !signal.categories)
      return sensorLane(formatHeading(signal), values, expected, scene);
    const blamed = signal.categories?.[gauge.value ?? -1];
    if (blamed !== undefined)
      return strip(`${signal.name} is "${blamed}"`, "estimate", (at) => values[at] === gauge.value, scene);
    return strip(
      signal.event ?? `${signal.name} is unusual`,
      "estimate",
      (at) => Math.abs(values[at] - expected[at]) > 0,
      scene,
    );
  });
  engine.dispose();
  const status = statusesOf(trace, description, life.component);
  const verdicts = [
    strip("Alarm", "alarm", (frame) => status[frame] === Status.Alarm, scene),
    strip("No verdict", "blind", (frame) => status[frame] === Status.Unknown, scene),
  ].filter(({ marks: [mark] }) => "blocks" in mark && mark.blocks.length > 0);
  return [...(estimate ? [estimateLane(estimates.map(seriesOf), life, monitor, scene)] : []), ...verdicts, ...sensors];
}

function estimateLane([estimate, low, high]: Float32Array[], life: Life, { description }: Monitor, scene: Scene): Lane {
  const { horizon = life.frameCount } = description;
  const frames = thinned(estimate, scene);
  const truth = [scene.first, Math.min(scene.last, Math.max(scene.first, life.frameCount - horizon)), scene.last];
  const marks: (Mark | false)[] = [
    low && { look: "area faint estimate", band: frames.map((frame): Band => [frame, low[frame - 1], high[frame - 1]]) },
    life.ending === "failed" && {
      look: "truth",
      line: truth.map((frame): Point => [frame, Math.min(horizon, life.frameCount - frame)]),
    },
    { look: "estimate", line: frames.map((frame): Point => [frame, estimate[frame - 1]]) },
  ];
  const note = description.horizon ? spellSpan([0, horizon], description) : undefined;
  return {
    name: "Remaining life",
    note,
    height: HEIGHTS.estimate,
    spanning: [0],
    marks: marks.filter((mark): mark is Mark => Boolean(mark)),
  };
}

function sensorLane(name: string, values: Float32Array, expected: Float32Array, scene: Scene): Lane {
  const departures = values.map((value, frame) => value - expected[frame]);
  const healthy = Math.ceil(HEALTHY_SHARE * (scene.alarmFrame ?? scene.last));
  const sizes = departures
    .subarray(Math.max(0, healthy - MOST_HEALTHY_FRAMES), healthy)
    .filter(Number.isFinite)
    .map(Math.abs);
  const width = BAND.widening * quantile(sizes.sort(), BAND.share);
  const frames = thinned(Number.isNaN(width) ? values : departures, scene);
  const band = frames.map((frame): Band => [frame, expected[frame - 1] - width, expected[frame - 1] + width]);
  const line = frames.map((frame): Point => [frame, values[frame - 1]]);
  return {
    name,
    height: HEIGHTS.sensor,
    marks: [
      { look: "area faint normal", band },
      { look: "reading", line },
    ],
  };
}

/** Runs of frames, joined across gaps too narrow to see. */
function strip(name: string, look: string, holds: (frame: number) => boolean, { first, last }: Scene): Lane {
  const gap = (last - first) / (4 * BUCKETS);
  const blocks: [number, number][] = [];
  for (let frame = first; frame <= last; frame++) {
    if (!holds(frame - 1)) continue;
    const latest = blocks.at(-1);
    if (latest && frame - 0.5 - latest[1] <= gap) latest[1] = frame + 0.5;
    else blocks.push([frame - 0.5, frame + 0.5]);
  }
  return { name, height: HEIGHTS.strip, marks: [{ look: `area ${look}`, blocks: blocks as Block[] }] };
}

/** The frames of the least and greatest value in each stretch, so that a life of any length loses no spike. */
function thinned(values: Float32Array, { first, last }: Scene): number[] {
  const count = last - first + 1;
  const stretch = count <= 2 * BUCKETS ? 1 : Math.ceil(count / BUCKETS);
  const frames: number[] = [];
  for (let start = first - 1; start < last; start += stretch) {
    let [least, greatest] = [start, start];
    for (let at = start; at < Math.min(start + stretch, last); at++) {
      if (values[at] < values[least] || Number.isNaN(values[least])) least = at;
      if (values[at] > values[greatest] || Number.isNaN(values[greatest])) greatest = at;
    }
    frames.push(...new Set([Math.min(least, greatest) + 1, Math.max(least, greatest) + 1]));
  }
  return frames;
}
