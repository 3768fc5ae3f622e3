/** How one signal moves in each life: the one pass over its readings that conditioning rests on. */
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

function movementOf({ frames }: Life, position: number, width: number): Movement {
  let low = Number.POSITIVE_INFINITY;
  let high = Number.NEGATIVE_INFINITY;
  let last = Number.NaN;
  let jump = 0;
  let rises = 0;
  let falls = 0;
  let readings = 0;
  let rest = 0;
  // Places in `frames`.
  let firstAt = 0;
  let lastAt = -width;
  let changedAt = 0;
  for (let at = position; at < frames.length; at += width) {
    const value = frames[at];
    if (Number.isNaN(value)) continue;
    if (readings++ === 0) firstAt = changedAt = at;
    lastAt = at;
    if (value === last) continue;
    rest = Math.max(rest, at - changedAt);
    changedAt = at;
    if (value < low) low = value;
    if (value > high) high = value;
    if (Math.abs(value - last) > jump) jump = Math.abs(value - last);
    rises += +(value > last);
    falls += +(value < last);
    last = value;
  }
  const span = (lastAt - firstAt) / width + 1;
  return { low, high, jump, rises, falls, readings, span, rest: Math.max(rest, lastAt - changedAt) / width };
}

export function totalOf(movements: readonly Movement[], key: keyof Movement): number {
  return movements.reduce((total, movement) => total + movement[key], 0);
}

export function greatestOf(movements: readonly Movement[], key: keyof Movement): number {
  return movements.reduce((greatest, movement) => Math.max(greatest, movement[key]), Number.NEGATIVE_INFINITY);
}

/** `share` of a counter's changes are rises. */
export function isCounter(movements: readonly Movement[], share: number): boolean {
  const rises = totalOf(movements, "rises");
  return rises > share * (rises + totalOf(movements, "falls"));
}
