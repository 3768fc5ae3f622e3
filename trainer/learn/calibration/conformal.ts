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

/** An end of the interval, read at an estimate. */
type End = (estimate: Quantity | string) => Quantity;

const scoreOf = ({ score }: Point) => score;
const errorOf = ({ score, left }: Point) => left - score;

export function calibrate(pool: Pool, sample: Sample, heldOut: HeldOut = (estimates) => estimates): Pool {
  if (!pool.estimate) return pool;
  const { channel } = pool.estimate;
  const points = pointsOf(heldOut(sample.trace(pool.channels, [channel])[0]), sample);
  const whole = points.filter(({ run }) => !run.variant);
  if (nearOf(whole, sample.goal.horizon).length === 0) return pool;
  // A new life is one more among those that the quantile is taken from.
  const coverage = Math.min(1, COVERAGE * (1 + 1 / sample.failures));
  const ends = endsOf(whole, coverage, sample);
  const started = points.filter(({ run }) => !run.variant || run.variant === "late start");
  const doubt = doubtByAge(nearOf(started, sample.goal.horizon), ends, sample);

  const named = channelMaker(new Set([...sample.fleet.signals, ...pool.channels].map(({ name }) => name)));
  const extra = doubt ? [named("rul_doubt", doubt)] : [];
  const moved = (sign: number) =>
    doubt ? weightedSum(0, [[1, channel], ...extra.map(({ name }) => [sign, name] as const)]) : channel;
  const [low, high] = [named("rul_low", ends[0](moved(-1))), named("rul_high", ends[1](moved(1)))];
  const channels = [...pool.channels, ...extra, low, high];
  return { ...pool, channels, estimate: { channel, interval: [low.name, high.name] } };
}

/** For a monitor that has seen the whole life. Each band of the estimate has margins of its own. */
function endsOf(points: Band, coverage: number, { goal }: Sample): [low: End, high: End] {
  const { horizon } = goal;
  const inFrames = (value: number, digits?: number) =>
    Math.min(Math.max(roundedFor(horizon, value, digits), 0), horizon);
  const centreOf = (band: Band) => inFrames(meanOf(band, scoreOf), 2);
  const bands = rising(bandsOf(points, horizon, settingsOf(goal, "calibration").bands), [centreOf]);
  const centres = bands.map(centreOf);
  const margins = bands.map((band) => marginsOf(band, coverage, horizon));
  const tops = margins.map(([, above], at) => inFrames(centres[at] + above));
  // They reach 0 and the horizon, since a curve is level beyond its last points.
  const bottoms = margins.map(([below], at) => (at === 0 ? 0 : inFrames(centres[at] - below)));
  const lows = bottoms.map((_, at) => Math.min(...bottoms.slice(at)));
  const highs = tops.map((_, at) => (at === tops.length - 1 ? horizon : Math.max(...tops.slice(0, at + 1))));
  return [(estimate) => call("curve", estimate, centres, lows), (estimate) => call("curve", estimate, centres, highs)];
}

/** Below and above the estimate. Where the top is the horizon, no near frame is above it, so more may be below. */
function marginsOf(band: Band, coverage: number, horizon: number): [number, number] {
  const near = nearOf(band, horizon);
  const above = Math.max(0, quantileOf(band, errorOf, (1 + coverage) / 2));
  if (near.length === 0) return [0, above];
  const outsideAbove = massOf(near.filter((point) => errorOf(point) > above)) / massOf(near);
  return [Math.max(0, -quantileOf(near, errorOf, 1 - coverage - outsideAbove)), above];
}

/**
 * Frames to add on each side, by the frames that the monitor has seen: one that is young when a failure nears was
 * fitted in mid-life, and knows less. Undefined if none are needed.
 */
function doubtByAge(near: Band, ends: readonly End[], sample: Sample): Quantity | undefined {
  const scores = Float32Array.from(near, scoreOf);
  const [lows, highs] = ends.map((end) => evaluate(end("estimate"), "estimate", scores));
  // Each band of ages is twice as wide as the one before.
  const byOctave: Point[][] = [];
  for (const [at, point] of near.entries()) {
    const octave = Math.floor(Math.log2(1 + point.age / sample.frames(1)));
    byOctave[octave] ??= [];
    byOctave[octave].push({ ...point, score: Math.max(lows[at] - point.left, point.left - highs[at]) });
  }
  const ageOf = (band: Band) => Math.round(meanOf(band, ({ age }) => age));
  const doubtOf = (band: Band) => Math.max(0, roundedFor(sample.goal.horizon, quantileOf(band, scoreOf, COVERAGE), 2));
  const bands = rising(byOctave.filter(Boolean), [ageOf, (band) => -doubtOf(band)]);
  return bands.length > 1 ? call("curve", call("age"), bands.map(ageOf), bands.map(doubtOf)) : undefined;
}
