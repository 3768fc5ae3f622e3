/**
 * Tells a remaining-life column with noise on it from a sensor that wears. Averaged, it runs straight to zero at the
 * failure, and at one rate in every life. A sensor ends at some level of its own, or wears faster in shorter lives.
 */

import { mean, median } from "../../../core/statistics.ts";
import type { Life } from "../fleet.ts";

const LEAST_FAILURES = 5;
/** The share of a usual life that is looked at, since such a column is often capped; and its most readings a life. */
const LAST_SHARE = 0.3;
const READINGS = 240;
/** As shares of its mean there: how far it may stray from the line, and a usual life from the others. */
const TOLERANCE = 0.15;
/** Unless long lives are this many times as long as short ones, remaining life cannot be told from age. */
const UNEVEN = 1.1;
/** Their readings may differ by this power of that ratio. For a share of the life it is 1. */
const ALIKE = 0.35;

export function countsDown(failed: readonly Life[], position: number, width: number): boolean {
  const third = Math.ceil((LAST_SHARE * median(failed.map(({ frameCount }) => frameCount))) / 3);
  const meanOf = ({ frames, frameCount }: Life, part: number) => {
    const readings: number[] = [];
    for (let left = part * third; left < (part + 1) * third; left += Math.ceil((3 * third) / READINGS)) {
      const value = frames[(frameCount - 1 - left) * width + position];
      if (Number.isFinite(value)) readings.push(value);
    }
    return mean(readings);
  };
  const long = failed.filter(({ frameCount }) => frameCount >= 3 * third);
  // The last third of a count is a fifth of the first. A few lives show that nearly any sensor's is not.
  const staysUp = (life: Life) => Math.abs(meanOf(life, 0)) >= Math.abs(meanOf(life, 2)) / 2;
  if (long.slice(0, 2 * LEAST_FAILURES).every(staysUp)) return false;
  const lives = long
    .map((life) => ({ length: life.frameCount, thirds: [0, 1, 2].map((part) => meanOf(life, part)) }))
    .filter(({ thirds }) => thirds.every(Number.isFinite))
    .map((life) => ({ ...life, level: mean(life.thirds) }))
    .sort((first, second) => first.length - second.length);
  if (lives.length < LEAST_FAILURES) return false;

  const level = median(lives.map((life) => life.level));
  const isNear = (value: number, share: number) => Math.abs(value / level - share) <= TOLERANCE;
  const isStraight = [1 / 3, 1, 5 / 3].every((share, part) =>
    isNear(median(lives.map(({ thirds }) => thirds[part])), share),
  );
  const agree = lives.filter((life) => isNear(life.level, 1)).length > lives.length / 2;
  const halves = [lives.slice(0, lives.length >> 1), lives.slice(-(lives.length >> 1))];
  const [lengths, levels] = (["length", "level"] as const).map((key) => {
    const [short, long] = halves.map((half) => mean(half.map((life) => life[key])));
    return Math.abs(Math.log(long / short));
  });
  return isStraight && agree && lengths >= Math.log(UNEVEN) && levels <= ALIKE * lengths;
}
