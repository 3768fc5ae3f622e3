/**
 * What the experiment's figures are held against: one level on one number a frame, set for the wanted mean lead on the
 * training lives. They are worked out here and not by a monitor, because one of them reads the future.
 */

import { deviation, mean, sum } from "../../core/statistics.ts";
import type { Fleet, Life } from "../../trainer/data/fleet.ts";
import type { Fold } from "../../trainer/evaluation/folds.ts";
import { PAPER_DEFAULTS } from "../../trainer/learn/paper/goal.ts";
import { startFrames } from "../../trainer/learn/paper/symbols.ts";

type Series = (life: Life) => readonly number[];
type Normalise = (readings: readonly number[], fleetDeviation: number) => number[];

const { paa, window } = PAPER_DEFAULTS;

const asRead: Normalise = (readings, spread) => readings.map((reading) => reading / spread);

const lessItsStart: Normalise = (readings, spread) =>
  readings.map(
    (reading, frame) => (reading - mean(readings.slice(0, Math.min(frame + 1, startFrames(window))))) / spread,
  );

const byWholeLife: Normalise = (readings) => {
  const [centre, spread] = [mean(readings), deviation(readings)];
  return readings.map((reading) => (reading - centre) / (spread || 1));
};

/** The held-out leads of each yardstick, fold by fold. */
export function yardsticks(fleet: Fleet, folds: readonly Fold[], lead: number): Record<string, number[][]> {
  const leadsOf = (series: Series) => {
    const peaks = new Map(fleet.lives.map((life) => [life, runningPeak(series(life))]));
    return folds.map((fold) => heldOutLeads(peaks, fold, lead));
  };
  return {
    "Cycle counter": leadsOf((life) => Array.from({ length: life.frameCount }, (_, frame) => frame)),
    "Level on all sensors, as read": leadsOf(wear(fleet, asRead)),
    "Level on all sensors, each less its start": leadsOf(wear(fleet, lessItsStart)),
    "Level on all sensors, normalised by the whole life": leadsOf(wear(fleet, byWholeLife)),
  };
}

/** The sum of the sensors that clearly move over a life, each turned so that it rises, and averaged as PAA does. */
function wear({ signals, lives }: Fleet, normalise: Normalise): Series {
  const readings = ({ frames, frameCount }: Life, signal: number) =>
    Array.from({ length: frameCount }, (_, frame) => frames[frame * signals.length + signal]);
  const sensors = [...signals.keys()].flatMap((signal) => {
    const columns = lives.map((life) => readings(life, signal));
    const spread = deviation(columns.flat());
    const rise = mean(columns.map((column) => mean(column.slice(-paa)) - mean(column.slice(0, paa))));
    return Math.abs(rise) > spread ? [{ signal, spread, direction: Math.sign(rise) }] : [];
  });
  return (life) => {
    const terms = sensors.map(({ signal, spread, direction }) =>
      normalise(readings(life, signal), spread).map((value) => direction * value),
    );
    const totals = Array.from({ length: life.frameCount }, (_, frame) => sum(terms.map((term) => term[frame])));
    return totals.map((_, frame) => mean(totals.slice(Math.max(0, frame + 1 - paa), frame + 1)));
  };
}

/** As in the pool, nothing counts before a whole window has come. */
function runningPeak(series: readonly number[]): number[] {
  let peak = Number.NEGATIVE_INFINITY;
  return series.map((value, frame) => {
    if (frame + 1 >= window) peak = Math.max(peak, value);
    return peak;
  });
}

function heldOutLeads(peaks: ReadonlyMap<Life, readonly number[]>, { train, test }: Fold, lead: number): number[] {
  const peaksOf = ({ lives }: Fleet) => lives.map((life) => peaks.get(life) ?? []);
  // A life's lead is the number of its frames at or above the level, less one, so the level is an order statistic.
  const falling = Float64Array.from(peaksOf(train).flat()).sort().reverse();
  const level = falling[(lead + 1) * train.lives.length - 1];
  return peaksOf(test).map((life) => Math.max(0, life.filter((peak) => peak >= level).length - 1));
}
