/**
 * A floor or a ceiling that a signal often touches and never passes, such as an idling speed. Where its equation is
 * loose, that shows a far smaller fault. One term may lift it: a manifold is below the air's pressure only when throttled.
 */

import { sortedPresent } from "../../../../core/columns.ts";
import { quantile } from "../../../../core/statistics.ts";
import { roundedFor } from "../../pool/writing.ts";
import type { Sensor } from "../history/sensors.ts";
import { momentsOf, sustained } from "../history/series.ts";
import type { Design } from "./design.ts";
import type { Equation } from "./equation.ts";
import { type Limit, limitOf } from "./limits.ts";
import type { Sides } from "./start-up.ts";

/** `sign` times the sensor's reading is above `level`. */
export interface Threshold {
  readonly sensor: Sensor;
  readonly sign: number;
  readonly level: number;
}

/** Broken when all its thresholds are passed: the signal's own, and that of the term that could lift it. */
export type Envelope = readonly Threshold[];

/** The share of frames in which a term may lift a floor. */
const EXCEPTIONS = 0.2;
/** The room, in a signal's deviations, between a threshold and the readings that crowd against it. */
const CLEARANCE = 0.1;

/** `headroom` is what the equation's limits leave, which an envelope must beat. */
export function envelopesOf(design: Design, equation: Equation, headroom: Sides): Envelope[] {
  const { history } = design;
  const { target, terms } = equation;
  if (history.isNet || target.isCounter || history.length < history.settings.enoughFrames) return [];
  const spread = design.spreadOf(target);
  // The tail of plain noise is no floor, so the room must also be more than a usual step.
  const steps = sortedPresent(
    Float32Array.from(design.frames, (at) => Math.abs(target.values[at] - target.values[at - 1])),
  );
  const clearance = Math.max(CLEARANCE * spread.deviation, 1.5 * target.resolution, 1.25 * quantile(steps, 0.5));
  return [-1, 1].flatMap((sign) => {
    let needed = sign < 0 ? headroom.low : headroom.high;
    if (clearance > needed) return [];
    const levels = design.included(sustained(target.values, sign, history.briefFrames));
    const others = [...new Set(terms.flatMap(({ sensors }) => sensors))].filter(({ isJudged }) => isJudged);
    let best: Envelope[] = [];
    const exceptions = others.flatMap((other) => [-1, 1].flatMap((side) => usualSide(design, other, side) ?? []));
    for (const usual of [undefined, ...exceptions]) {
      const limit = limitWhile(design, levels, usual, clearance);
      // A floor below zero says nothing about what cannot be negative.
      if (!limit || limit.headroom >= needed || (sign < 0 && limit.value > 0 && spread.low >= 0)) continue;
      best = [[{ sensor: target, sign, level: limit.value }, ...(usual ? [usual] : [])]];
      needed = limit.headroom;
    }
    return best;
  });
}

/** Undefined unless the sensor nearly always rests on that side, so that leaving it is a state of its own. */
function usualSide(design: Design, sensor: Sensor, sign: number): Threshold | undefined {
  const sorted = sortedPresent(design.rowsOf({ sensors: [sensor] }));
  const { deviation } = design.spreadOf(sensor);
  const edge = quantile(sorted, sign > 0 ? EXCEPTIONS : 1 - EXCEPTIONS);
  if (Math.abs(edge - quantile(sorted, 0.5)) > 3 * CLEARANCE * deviation) return undefined;
  return { sensor, sign, level: roundedFor(deviation, sign * edge - CLEARANCE * deviation, 2) };
}

function limitWhile(
  { history }: Design,
  levels: Float32Array,
  usual: Threshold | undefined,
  clearance: number,
): Limit | undefined {
  const counted = levels.slice();
  if (usual) {
    const { sensor, sign, level } = usual;
    for (let at = 0, held = 0; at < counted.length; at++) {
      held = sign * sensor.values[at] > level ? held + 1 : 0;
      if (held < history.briefFrames) counted[at] = Number.NaN;
    }
  }
  return limitOf(history, counted, 1, momentsOf(counted).high, clearance);
}
