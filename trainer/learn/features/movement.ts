/** How one signal moves in each life: the one pass over its readings that conditioning rests on. */
import { sum } from "../../../core/statistics.ts";
import type { Fleet, Life } from "../../data/fleet.ts";

export interface Movement {
  readonly low: number;
  readonly high: number;
  /** The greatest from one reading to the next. */
  readonly jump: number;
  readonly rises: number;
  readonly falls: number;
  readonly readings: number;
  /** The frames from the first reading to the last, and the most over which they stayed the same. */
  readonly span: number;
  readonly rest: number;
}

/** In the lives that have a reading of it. */
export function movementsOf({ signals, lives }: Fleet, position: number): Movement[] {
  return lives.map((life) => movementOf(life, position, signals.length)).filter(({ readings }) => readings > 0);
}

function movementOf({ frames, frameCount }: Life, position: number, width: number): Movement {
  let low = Number.POSITIVE_INFINITY;
  let high = Number.NEGATIVE_INFINITY;
  let last = Number.NaN;
  let [jump, rises, falls, readings, span, rest, firstAt, changedAt] = [0, 0, 0, 0, 0, 0, 0, 0];
  for (let frame = 0; frame < frameCount; frame++) {
    const value = frames[frame * width + position];
    if (Number.isNaN(value)) continue;
    if (readings++ === 0) firstAt = frame;
    span = frame - firstAt + 1;
    if (frame - changedAt > rest && readings > 1) rest = frame - changedAt;
    if (value === last) continue;
    changedAt = frame;
    if (value < low) low = value;
    if (value > high) high = value;
    if (Math.abs(value - last) > jump) jump = Math.abs(value - last);
    rises += +(value > last);
    falls += +(value < last);
    last = value;
  }
  return { low, high, jump, rises, falls, readings, span, rest };
}

export function totalOf(movements: readonly Movement[], key: keyof Movement): number {
  return sum(movements.map((movement) => movement[key]));
}

export function greatestOf(movements: readonly Movement[], key: keyof Movement): number {
  return movements.reduce((greatest, movement) => Math.max(greatest, movement[key]), Number.NEGATIVE_INFINITY);
}

/** `share` of a counter's changes are rises. */
export function isCounter(movements: readonly Movement[], share: number): boolean {
  const rises = totalOf(movements, "rises");
  return rises > share * (rises + totalOf(movements, "falls"));
}
