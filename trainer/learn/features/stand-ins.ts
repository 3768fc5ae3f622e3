/**
 * An index makes up for a lost term with all its other terms. That fails for a sensor that says something of its own,
 * so such a one is given a stand-in: the sensor that follows it most closely.
 */

import { covariances, dot, times } from "../../../core/least-squares.ts";
import { sum } from "../../../core/statistics.ts";
import type { Lessons } from "../sample/lessons.ts";

/** A term is missed if losing it would move the index by this share of the index's variance near a failure. */
const MISSED = 0.015;
/** A stand-in must leave at most this share of that. */
const BETTER = 0.4;

export interface StandIn {
  readonly input: number;
  readonly sign: number;
}

/** By input. `columns` are the inputs, smoothed, and `weights` their weights in the index. */
export function standIns(lessons: Lessons, columns: readonly Float32Array[], weights: readonly number[]) {
  const nearFailure = Float32Array.from(lessons.rows, ({ weight, left }) => (left < lessons.reach ? weight : 0));
  const matrix = covariances(columns, nearFailure);
  const varianceOf = (some: readonly number[]) => {
    const vector = Float64Array.from(some);
    return dot(vector, times(matrix, vector));
  };
  const whole = sum(weights.map(Math.abs));
  const found = new Map<number, StandIn>();
  for (const [lost, weight] of weights.entries()) {
    const raised = Math.abs(weight) / (whole - Math.abs(weight));
    const harm = varianceOf(weights.map((other, input) => (input === lost ? -weight : raised * other)));
    if (harm < MISSED * varianceOf(weights)) continue;
    const own = matrix[lost];
    const harms = matrix.map((row, input) => weight ** 2 * (own[lost] + row[input] - 2 * Math.abs(own[input])));
    const least = Math.min(...harms.toSpliced(lost, 1));
    const input = harms.findIndex((value, other) => value === least && other !== lost);
    if (least < BETTER * harm) found.set(lost, { input, sign: Math.sign(own[input]) });
  }
  return found;
}
