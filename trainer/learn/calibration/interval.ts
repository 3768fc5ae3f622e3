/**
 * The 80% interval of a finished pool's estimate, whatever that rests on. It holds the truth at four in five of the
 * frames within the horizon of a failure. Frames beyond are not counted: there, the cap alone makes any estimate right.
 */

import type { Pool, Quantity } from "../../logic/syntax/syntax.ts";
import { channelMaker } from "../pool/names.ts";
import { call, significant, weightedSum } from "../pool/writing.ts";
import type { Lessons } from "../sample/lessons.ts";
import {
  type Band,
  bandsOf,
  inFrames,
  massOf,
  meanOf,
  nearOf,
  type Point,
  pointsOf,
  rising,
} from "../wear/estimate.ts";

const OUTSIDE = 0.2;
/** Folds show the optimism of the weights alone. Inputs and trees were chosen on the same lives, which adds to it. */
const OPTIMISM_POWER = 1.85;
/** Doubt is full at the usual age of a mid-life run, and gone at an age that this share of whole lives falls short of. */
const OLD_SHARE = 0.4;
/** Full doubt, in multiples of what mid-life adds to the mean error. It is ample, since age tells only so much. */
const DOUBT = 3;

interface Doubt {
  /** Absent if there is none. */
  readonly value?: Quantity;
  readonly at: (point: Point) => number;
}

const scoreOf = ({ score }: Point) => score;
const errorOf = ({ score, left }: Point) => left - score;
const sizeOfError = (point: Point) => Math.abs(errorOf(point));

/** `optimism` is how many times as far the estimate strays on new lives as on those of the lessons. */
export function withInterval(pool: Pool, lessons: Lessons, optimism: number): Pool {
  if (!pool.estimate) return pool;
  const { channel } = pool.estimate;
  const { horizon } = lessons.goal;
  const points = pointsOf(lessons.trace(pool.channels, [channel])[0], lessons);
  const doubt = doubtByAge(nearOf(points, horizon));
  const { centres, lows, highs } = endsOf(points, doubt, optimism ** OPTIMISM_POWER, horizon);
  if (centres.length === 0) return pool;

  const taken = new Set([...lessons.fleet.signals, ...pool.channels].map(({ name }) => name));
  const named = channelMaker(taken);
  const extra = doubt.value ? [named("rul_doubt", doubt.value)] : [];
  const moved = (sign: number) =>
    extra.length > 0 ? weightedSum(0, [[1, channel], ...extra.map(({ name }) => [sign, name] as const)]) : channel;
  const low = named("rul_low", call("curve", moved(-1), centres, lows));
  const high = named("rul_high", call("curve", moved(1), centres, highs));
  const channels = [...pool.channels, ...extra, low, high];
  return { ...pool, channels, estimate: { channel, interval: [low.name, high.name] } };
}

/** The ends at the centre of each band of the estimate, for a monitor that has seen the whole life. */
function endsOf(points: Band, doubt: Doubt, widening: number, horizon: number) {
  const centreOf = (band: Band) => inFrames(meanOf(band, scoreOf), horizon, 2);
  const wholeLives = points.filter(({ midLife }) => !midLife);
  const bands = rising(bandsOf(wholeLives, horizon), [centreOf]);
  const centres = bands.map(centreOf);
  const margins = bands.map((band) => marginsOf(band, doubt, horizon));
  // An unusually wide margin allows for failures that give no sign, and no fit has flattered those.
  const usual = quantileOf(nearOf(points, horizon), sizeOfError, 1 - OUTSIDE) || 0;
  const widened = (margin: number) => margin + (widening - 1) * Math.min(margin, usual);
  const bottoms = margins.map(([below], at) => inFrames(centres[at] - widened(below), horizon));
  const tops = margins.map(([, above], at) => inFrames(centres[at] + widened(above), horizon));
  // They reach 0 and the horizon, since a curve is level beyond its last points.
  return {
    centres,
    lows: bottoms.map((bottom, at) => (at === 0 ? 0 : bottom)),
    highs: tops.map((_, at) => (at === tops.length - 1 ? horizon : Math.max(...tops.slice(0, at + 1)))),
  };
}

/** Frames to add on each side. A monitor that is young when a failure nears was likely fitted in mid-life. */
function doubtByAge(near: Band): Doubt {
  const groups = [true, false].map((wanted) => near.filter(({ midLife }) => midLife === wanted));
  const [young, old] = groups.map((group, at) => quantileOf(group, ({ age }) => age, [0.5, OLD_SHARE][at]));
  const [inMidLife, whole] = groups.map((group) => meanOf(group, sizeOfError));
  const most = significant(DOUBT * (inMidLife - whole), 2);
  if (!(young < old && most > 0)) return { at: () => 0 };
  return {
    value: call("curve", call("age"), [young, old], [most, 0]),
    at: ({ age }) => most * Math.min(Math.max((old - age) / (old - young), 0), 1),
  };
}

/** Below and above the estimate. Where the top is the horizon, no near frame is above it, so more may be below. */
function marginsOf(band: Band, doubt: Doubt, horizon: number): [number, number] {
  const shortfall = (point: Point) => errorOf(point) - doubt.at(point);
  const excess = (point: Point) => -errorOf(point) - doubt.at(point);
  const near = nearOf(band, horizon);
  const above = Math.max(0, quantileOf(band, shortfall, 1 - OUTSIDE / 2));
  if (near.length === 0) return [0, above];
  const outsideAbove = massOf(near.filter((point) => shortfall(point) > above)) / massOf(near);
  return [Math.max(0, quantileOf(near, excess, 1 - OUTSIDE + outsideAbove)), above];
}

function quantileOf(band: Band, measure: (point: Point) => number, share: number): number {
  const sorted = band.toSorted((first, second) => measure(first) - measure(second));
  let wanted = share * massOf(band);
  let at = 0;
  for (; at < sorted.length - 1 && wanted > sorted[at].weight; at++) wanted -= sorted[at].weight;
  return at < sorted.length ? measure(sorted[at]) : Number.NaN;
}
