/** The channels that mined formulas test: each numeric signal without its wild readings, and the rises of counters. */

import { quantile, sum } from "../../../core/statistics.ts";
import type { Fleet, Life } from "../../data/fleet.ts";
import type { Channel, Quantity } from "../../logic/syntax/syntax.ts";
import { claimName } from "../pool/names.ts";
import { call, roundedFor, significant } from "../pool/writing.ts";

/** A jump or a level is plausible if one life in ten shows it, with some room to spare. */
const PLAUSIBLE_SHARE = 0.9;
const ROOM = 1.5;
/** A sensor that stays this many plausible ranges away is dead: it gives a code, such as -9999. */
const ABSURD = 10;
/** A counter may be reset or corrected, but this share of its changes are rises. */
const COUNTER_RISES = 0.7;
/** One that rises this often, in this share of lives, mostly tells their age. */
const TICKS = 3;
const TICKING_LIVES = 0.7;

export interface Conditioned extends Channel {
  readonly signal: string;
  /** A tally is a counter or a rise of one. A clock is a counter whose level is not to be tested. */
  readonly role: "level" | "tally" | "clock";
  /** Of a rise. */
  readonly span?: number;
  /** Of a level: its value with `usual` in place of a wild reading, rather than the one before. */
  readonly resting?: (usual: number) => Quantity;
}

/** How one signal moves in one life. */
interface Movement {
  low: number;
  high: number;
  jump: number;
  rises: number;
  falls: number;
}

/** `spans` are the numbers of frames over which a counter's rise is taken. */
export function cleanSignals({ signals, lives }: Fleet, spans: readonly number[]): Conditioned[] {
  const taken = new Set(signals.map(({ name }) => name));
  return signals.flatMap(({ name: signal, categories }, position): Conditioned[] => {
    if (categories) return [];
    const movements = lives.map((life) => movementOf(life, position, signals.length));
    const [rises, falls] = [sum(movements.map((life) => life.rises)), sum(movements.map((life) => life.falls))];
    const isCounter = rises > COUNTER_RISES * (rises + falls);
    const limits = despikeLimits(
      movements.filter(({ low, high }) => low <= high),
      isCounter,
    );
    if (!limits) return [];
    const { step, low, high } = limits;
    const room = significant(ABSURD * (isCounter ? step : high - low), 1);
    // A counter may start from nothing, and leap to any height.
    const credible = [
      roundedFor(room, (isCounter ? Math.min(low, 0) : low) - room, 2),
      isCounter ? Infinity : roundedFor(room, high + room, 2),
    ];
    const cleaned = (...rest: number[]) =>
      call("within", call("despike", signal, step, low, high, ...rest), ...credible);
    const clean = { name: claimName(`${signal}_clean`, taken), signal, value: cleaned() };
    if (!isCounter) return [{ ...clean, role: "level", resting: cleaned }];
    const ticking = movements.filter((movement) => movement.rises >= TICKS).length;
    const increases = [...new Set([1, ...spans])].map(
      (span): Conditioned => ({
        name: claimName(`${signal}_rise${span}`, taken),
        signal,
        value: call("increase", clean.value, span),
        role: "tally",
        span,
      }),
    );
    return [{ ...clean, role: ticking > TICKING_LIVES * lives.length ? "clock" : "tally" }, ...increases];
  });
}

function movementOf({ frames }: Life, position: number, width: number): Movement {
  const movement = { low: Infinity, high: -Infinity, jump: 0, rises: 0, falls: 0 };
  for (let at = position, last = Number.NaN; at < frames.length; at += width) {
    const value = frames[at];
    if (!Number.isFinite(value)) continue;
    if (value < movement.low) movement.low = value;
    if (value > movement.high) movement.high = value;
    if (Math.abs(value - last) > movement.jump) movement.jump = Math.abs(value - last);
    movement.rises += +(value > last);
    movement.falls += +(value < last);
    last = value;
  }
  return movement;
}

/**
 * The limits rest on each life's extremes, not on usual readings, because a rare one-frame peak that most lives show is
 * an event and must pass. There are none for a signal that is the same everywhere.
 */
function despikeLimits(movements: readonly Movement[], isCounter: boolean) {
  const moving = movements.filter(({ jump }) => jump > 0);
  const among = moving.length > 0 ? moving : movements;
  const plausible = (of: (movement: Movement) => number) =>
    quantile(Float64Array.from(among, of).sort(), PLAUSIBLE_SHARE);
  const [low, high] = [-plausible(({ low }) => -low), plausible(({ high }) => high)];
  if (!(low < high)) return undefined;
  const step = significant(ROOM * (plausible(({ jump }) => jump) || high - low), 2);
  // A counter outgrows what it has read before, and its step is guard enough.
  const ceiling = isCounter ? high + 10 * (Math.abs(high) + step) : high + step;
  return { step, low: roundedFor(step, low - step, 2), high: roundedFor(ceiling - high, ceiling, 2) };
}
