/**
 * Some signals, such as vibration and cutting forces, change by factors: load and wear multiply them, and their noise
 * grows with their level. An index adds, so it gets their logarithms.
 */
import type { Quantity } from "../../logic/syntax/syntax.ts";
import { call, significant } from "../pool/writing.ts";
import type { Spread } from "./spread.ts";

/** On the logarithmic scale, jumps must be at most this share of what they are on the plain one. */
const EVENER = 0.93;
const KNOTS = 9;
/** The curve reaches this many times beyond the trained range, and a reading this many times further is missing. */
const ROOM = 2;
const ABSURD = 5;

/**
 * The logarithm to base 2, as a curve; undefined if the plain scale suits the signal. `readings` and their regimes,
 * `groups`, are at the frame before each row and at the row. `spreads` are by regime.
 */
export function logarithmOf(
  signal: string,
  readings: readonly Float32Array[],
  groups: readonly Int32Array[],
  spreads: readonly Spread[],
): Quantity | undefined {
  const seen = spreads.filter(({ low, high }) => low <= high);
  // Over a narrow range the two scales are alike.
  if (seen.some(({ low }) => low <= 0) || !seen.some(({ low, high }) => high > 2 * low)) return undefined;
  const [before, at] = [0, 1].map((side) =>
    readings[side].map((value, row) => {
      const usual = spreads[groups[side][row]];
      return usual && value >= usual.low && value <= usual.high ? value / usual.mean : Number.NaN;
    }),
  );
  if (!variesByRatio(before, at)) return undefined;
  const from = Math.min(...seen.map(({ low }) => low)) / ROOM;
  const to = Math.max(...seen.map(({ high }) => high)) * ROOM;
  const knots = Array.from({ length: KNOTS }, (_, knot) => significant(from * (to / from) ** (knot / (KNOTS - 1)), 2));
  const heights = knots.map((knot) => Number(Math.log2(knot).toFixed(2)));
  const credible = call("within", signal, significant(from / ABSURD, 2), significant(to * ABSURD, 2));
  return call("curve", credible, knots, heights);
}

/** Box and Cox's comparison of the two scales, by the jumps between neighbouring frames. */
function variesByRatio(before: Float32Array, at: Float32Array): boolean {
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
