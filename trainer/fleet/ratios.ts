/**
 * Some signals, such as vibration and cutting forces, change by factors: load and wear multiply them, and their noise
 * grows with their level. An index adds, so it gets their logarithms.
 */
import type { Quantity } from "../logic/syntax.ts";
import type { Spread } from "./spread.ts";
import { call, significant } from "./writing.ts";

/** On the logarithmic scale, jumps must be at most this share of what they are on the plain one. */
const EVENER = 0.93;
const KNOTS = 9;
/** The curve reaches this many times beyond the trained range, and a reading that many times further is missing. */
const ROOM = 2;
const ABSURD = 5;

/**
 * Box and Cox's comparison of the two scales, by the jumps between neighbouring frames. Readings are in multiples of
 * what is usual, and positive or missing.
 */
export function variesByRatio(before: Float32Array, at: Float32Array): boolean {
  let [plain, relative, logLevels, count] = [0, 0, 0, 0];
  for (let row = 0; row < at.length; row++) {
    const jump = Math.abs(at[row] - before[row]);
    const level = (at[row] + before[row]) / 2;
    if (Number.isNaN(jump)) continue;
    plain += jump;
    relative += jump / level;
    logLevels += Math.log(level);
    count++;
  }
  return relative * Math.exp(logLevels / count) < EVENER * plain;
}

/** To base 2, as a curve. */
export function logarithmOf(signal: string, { low, high }: Spread): Quantity {
  const [from, to] = [low / ROOM, high * ROOM];
  const knots = Array.from({ length: KNOTS }, (_, knot) => significant(from * (to / from) ** (knot / (KNOTS - 1)), 2));
  const heights = knots.map((knot) => Number(Math.log2(knot).toFixed(2)));
  return call("curve", call("within", signal, 0, significant(ABSURD * to, 2)), knots, heights);
}
