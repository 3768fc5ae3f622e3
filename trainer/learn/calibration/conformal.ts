/**
 * The 80% interval of a finished pool's estimate, by cross-conformal prediction: its ends are quantiles of the errors
 * on lives that were held out of the fit. It holds the truth at four in five of the frames within the horizon of a
 * failure. Frames beyond are not counted: there, the cap alone makes any estimate right.
 */
import type { Pool, Quantity } from "../../logic/syntax/syntax.ts";
import { channelMaker } from "../pool/names.ts";
import { call, roundedFor, weightedSum } from "../pool/writing.ts";
import { evaluate } from "../sample/replay.ts";
import type { Sample } from "../sample/sample.ts";
import { settingsOf } from "../settings/settings.ts";
import { type Band, bandsOf, massOf, meanOf, nearOf, type Point, pointsOf, quantileOf, rising } from "./bands.ts";

const COVERAGE = 0.8;

/** Takes a pool's estimates at the sample's rows, and gives them as they would be had each row's life been held out. */
export type HeldOut = (estimates: Float32Array) => Float32Array;

type Curve = (input: Quantity | string) => Quantity;

const scoreOf = ({ score }: Point) => score;
const ageOf = ({ age }: Point) => age;

export function calibrate(pool: Pool, sample: Sample, heldOut: HeldOut = (estimates) => estimates): Pool {
  if (!pool.estimate) return pool;
  const { channel } = pool.estimate;
  const { horizon } = sample.goal;
  const points = pointsOf(heldOut(sample.trace(pool.channels, [channel])[0]), sample);
  const whole = points.filter(({ run }) => !run.variant);
  if (nearOf(whole, horizon).length === 0) return pool;
  const late = nearOf(points, horizon).filter(({ run }) => run.variant === "late start");
  const plainEnds = endsOf(whole, undefined, sample);
  const doubt = doubtByAge(late, plainEnds, sample);
  const [lowAt, highAt] = doubt ? endsOf(whole, doubt, sample) : plainEnds;

  const named = channelMaker(new Set([...sample.fleet.signals, ...pool.channels].map(({ name }) => name)));
  const extra = doubt ? [named("rul_doubt", doubt(call("age")))] : [];
  const moved = (sign: number) =>
    doubt ? weightedSum(0, [[1, channel], ...extra.map(({ name }) => [sign, name] as const)]) : channel;
  const [low, high] = [named("rul_low", lowAt(moved(-1))), named("rul_high", highAt(moved(1)))];
  const channels = [...pool.channels, ...extra, low, high];
  return { ...pool, channels, estimate: { channel, interval: [low.name, high.name] } };
}

function valuesOf(curve: Curve, points: Band, measure: (point: Point) => number): Float32Array {
  return evaluate(curve("x"), "x", Float32Array.from(points, measure));
}

/** The low end and the high, from whole lives. Each band of the estimate has the margins that the doubt leaves to it. */
function endsOf(points: Band, doubt: Curve | undefined, { goal, failures }: Sample): Curve[] {
  const { horizon } = goal;
  // A new life is one more among those that the quantile is taken from.
  const coverage = Math.min(1, COVERAGE * (1 + 1 / failures));
  const doubts = doubt && valuesOf(doubt, points, ageOf);
  const doubtAt = new Map(points.map((point, at) => [point, doubts?.[at] ?? 0]));
  const inFrames = (value: number, digits?: number) =>
    Math.min(Math.max(roundedFor(horizon, value, digits), 0), horizon);
  const centreOf = (band: Band) => inFrames(meanOf(band, scoreOf), 2);
  const bands = rising(bandsOf(points, horizon, settingsOf(goal, "calibration").bands), [centreOf]);
  const centres = bands.map(centreOf);
  const margins = bands.map((band) => marginsOf(band, doubtAt, coverage, horizon));
  const bottoms = margins.map(([below], at) => inFrames(centres[at] - below));
  const tops = margins.map(([, above], at) => inFrames(centres[at] + above));
  // Neither falls as the estimate rises. They reach 0 and the horizon, since a curve is level beyond its last points.
  const lows = bottoms.map((_, at) => (at === 0 ? 0 : Math.min(...bottoms.slice(at))));
  const highs = tops.map((_, at) => (at === tops.length - 1 ? horizon : Math.max(...tops.slice(0, at + 1))));
  return [lows, highs].map((ends) => (estimate) => call("curve", estimate, centres, ends));
}

/** Below and above the estimate. Where the top is the horizon, no near frame is above it, so more may be below. */
function marginsOf(band: Band, doubts: ReadonlyMap<Point, number>, coverage: number, horizon: number): number[] {
  const beyond = (sign: number) => (point: Point) => sign * (point.left - point.score) - (doubts.get(point) ?? 0);
  const near = nearOf(band, horizon);
  const above = Math.max(0, quantileOf(band, beyond(1), (1 + coverage) / 2));
  if (near.length === 0) return [0, above];
  const outsideAbove = massOf(near.filter((point) => beyond(1)(point) > above)) / massOf(near);
  return [Math.max(0, quantileOf(near, beyond(-1), coverage + outsideAbove)), above];
}

/**
 * Frames to add on each side, by the frames that the monitor has seen: one that is young when a failure nears was
 * fitted in mid-life, and knows less. It is what the late starts need beyond `ends`. Undefined if that is nothing.
 */
function doubtByAge(late: Band, ends: readonly Curve[], sample: Sample): Curve | undefined {
  if (late.length === 0) return undefined;
  const { horizon } = sample.goal;
  const [lows, highs] = ends.map((end) => valuesOf(end, late, scoreOf));
  // Doubt falls fast at first, so the bands of ages are half an octave wide.
  const byAge: Point[][] = [];
  for (const [at, point] of late.entries()) {
    const band = Math.floor(2 * Math.log2(1 + point.age / sample.frames(1)));
    byAge[band] ??= [];
    byAge[band].push({ ...point, score: Math.max(lows[at] - point.left, point.left - highs[at]) });
  }
  const centreOf = (band: Band) => Math.round(meanOf(band, ageOf));
  const doubtOf = (band: Band) => Math.max(0, roundedFor(horizon, quantileOf(band, scoreOf, COVERAGE), 2));
  // Joined to the older ones, the first band that needs none would draw the doubt out to their ages.
  const all = byAge.filter(Boolean);
  const needed = all.slice(0, all.findIndex((band) => doubtOf(band) === 0) + 1 || all.length);
  const bands = rising(needed, [centreOf, (band) => -doubtOf(band)]);
  return bands.length > 1 ? (age) => call("curve", age, bands.map(centreOf), bands.map(doubtOf)) : undefined;
}
