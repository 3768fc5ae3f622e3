/**
 * Some signals, such as vibration and cutting forces, change by factors: load and wear multiply them, and their noise
 * grows with their level. An index adds, so it gets their logarithms.
 */
import type { Spread } from "./spread.ts";

/**
 * Box and Cox's comparison of the two scales: the jumps between neighbouring frames on the logarithmic one, as a share
 * of those on the plain one. `readings` and their `regimes` are at the frame before each row and at the row.
 */
export function jumpsOnLogScale(
  readings: readonly Float32Array[],
  regimes: readonly Int32Array[],
  spreads: readonly Spread[],
): number {
  // Over a narrow range the two scales are alike.
  if (spreads.some(({ low }) => low <= 0) || !spreads.some(({ low, high }) => high > 2 * low)) return 1;
  const [before, at] = [0, 1].map((side) =>
    readings[side].map((value, row) => {
      const usual = spreads[regimes[side][row]];
      return usual && value >= usual.low && value <= usual.high ? value / usual.mean : Number.NaN;
    }),
  );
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
  return (relative * Math.exp(logLevels / count)) / plain;
}
