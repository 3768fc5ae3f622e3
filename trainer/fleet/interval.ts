/**
 * The 80% interval of a finished pool's estimate, whatever that rests on. It holds the truth at four in five of the
 * frames within the horizon of a failure. Frames beyond are not counted: there, the cap alone makes any estimate right.
 */
import { claimName } from "../learning/names.ts";
import { measurePool } from "../logic/measure.ts";
import type { Channel, Pool, Quantity } from "../logic/syntax.ts";
import { type Band, bandsOf, massOf, meanOf, type Point, pointsOf, rising } from "./estimate.ts";
import type { Lessons } from "./lessons.ts";
import { call, roundedFor, significant, weightedSum } from "./writing.ts";

const OUTSIDE = 0.2;
/** New lives stray further than those fitted to: by these shares of the interval, divided by the number of failures. */
const OPTIMISM = 2;
const OPTIMISM_PER_TERM = 0.65;
const YOUNG = 0.25;
const OLD = 0.6;

const errorOf = ({ score, left }: Point) => left - score;

export function withInterval(pool: Pool, lessons: Lessons): Pool {
  if (!pool.estimate) return pool;
  const { channel } = pool.estimate;
  const { horizon } = lessons.goal;
  const taken = new Set([...lessons.fleet.signals, ...pool.channels].map(({ name }) => name));
  const named = (name: string, value: Quantity): Channel => ({ name: claimName(name, taken), value });

  const centreOf = (band: Band) =>
    roundedFor(
      horizon,
      meanOf(band, ({ score }) => score),
    );
  const bands = rising(bandsOf(pointsOf(lessons.trace(pool.channels, [channel])[0], lessons), horizon), [centreOf]);
  const doubt = doubtByAge(bands, horizon);
  const widening = 1 + (OPTIMISM + OPTIMISM_PER_TERM * measurePool(pool).indexTerms) / lessons.failures;
  const margins = bands.map((band) => marginsOf(band, (point) => errorOf(point) / doubt.at(point.age), horizon));

  const factor = named("rul_doubt", doubt.value);
  const endOn = (side: number, sign: number) => {
    const frames = margins.map((both) => roundedFor(horizon, widening * both[side]));
    const margin = call("product", factor.name, call("curve", channel, bands.map(centreOf), frames));
    return weightedSum(0, [
      [1, channel],
      [sign, margin],
    ]);
  };
  const low = named("rul_low", call("max", endOn(0, -1), 0));
  const high = named("rul_high", call("min", endOn(1, 1), horizon));
  return {
    ...pool,
    channels: [...pool.channels, factor, low, high],
    estimate: { channel, interval: [low.name, high.name] },
  };
}

/** How many times the usual error a monitor makes while it has seen few frames, as when it was fitted in mid-life. */
function doubtByAge(bands: readonly Band[], horizon: number): { value: Quantity; at(age: number): number } {
  const sizeOf = (point: Point) => Math.abs(errorOf(point));
  const usual = new Map<Point, number>();
  for (const band of bands) {
    const near = band.filter(({ left }) => left < horizon);
    const size = meanOf(near, sizeOf);
    for (const point of near) usual.set(point, size);
  }
  const near = [...usual.keys()];
  const [young, old] = [YOUNG, OLD].map((share) => quantileOf(near, ({ age }) => age, share));
  const [ofYoung, ofOld] = [near.filter(({ age }) => age <= young), near.filter(({ age }) => age > young)].map(
    (some) => meanOf(some, sizeOf) / meanOf(some, (point) => usual.get(point) ?? 0),
  );
  const most = significant(Math.max(ofYoung / ofOld || 1, 1), 2);
  return {
    value: call("curve", call("age"), [young, old + 1], [most, 1]),
    at: (age) => 1 + (most - 1) * Math.min(Math.max((old + 1 - age) / (old + 1 - young), 0), 1),
  };
}

/** Below and above the estimate. Where the top is the horizon, no near frame is above it, so more may be below. */
function marginsOf(band: Band, errorAt: (point: Point) => number, horizon: number): [number, number] {
  const near = band.filter(({ left }) => left < horizon);
  const above = Math.max(0, quantileOf(band, errorAt, 1 - OUTSIDE / 2));
  if (near.length === 0) return [0, above];
  const outsideAbove = massOf(near.filter((point) => errorAt(point) > above)) / massOf(near);
  return [Math.max(0, -quantileOf(near, errorAt, OUTSIDE - outsideAbove)), above];
}

function quantileOf(band: Band, measure: (point: Point) => number, share: number): number {
  const sorted = band.toSorted((first, second) => measure(first) - measure(second));
  let wanted = share * massOf(band);
  let at = 0;
  for (; at < sorted.length - 1 && wanted > sorted[at].weight; at++) wanted -= sorted[at].weight;
  return measure(sorted[at]);
}
