/** A signal in its own units, without the readings that cannot be believed. */
import type { Signal } from "../../../core/signal.ts";
import { quantile } from "../../../core/statistics.ts";
import type { Fleet } from "../../data/fleet.ts";
import type { Quantity } from "../../logic/syntax/syntax.ts";
import type { Goal } from "../goal/goal.ts";
import { call, quantity, roundedFor, significant } from "../pool/writing.ts";
import { settingsOf } from "../settings/settings.ts";
import { isCounter, type Movement, movementsOf } from "./movement.ts";

export interface Cleaned {
  /** A lone wild reading is replaced by `usual`, or else by the one before it. An absurd one is missing. */
  readonly value: (usual?: number) => Quantity;
  /** A clock is a counter that rises in most lives, so that its level mostly tells their age. */
  readonly kind: "level" | "counter" | "clock";
}

/** The value, missing where it is absurdly far outside its range. */
export function credible(value: Quantity, [low, high]: readonly [number, number], goal: Goal): Quantity {
  const room = settingsOf(goal, "features").absurd * (high - low);
  return room > 0 ? call("within", value, roundedFor(room, low - room, 2), roundedFor(room, high + room, 2)) : value;
}

/** The reading of a conditioned signal, missing where it is absurd. */
export function credibleReading({ name, range }: Signal, goal: Goal): Quantity {
  return range ? credible(quantity(name), range, goal) : quantity(name);
}

/**
 * For rules on events. The limits rest on each life's extremes, not on usual readings, because a rare one-frame peak
 * that many lives show is an event and must pass. Undefined for a signal that is the same everywhere.
 */
export function cleanedSignal(fleet: Fleet, position: number, goal: Goal): Cleaned | undefined {
  const { plausibleShare, spike, absurd, counterRises } = settingsOf(goal, "features");
  const movements = movementsOf(fleet, position);
  const moving = movements.filter(({ jump }) => jump > 0);
  const plausible = (of: (movement: Movement) => number) =>
    quantile(Float64Array.from(moving.length > 0 ? moving : movements, of).sort(), plausibleShare);
  const [least, greatest] = [-plausible(({ low }) => -low), plausible(({ high }) => high)];
  if (!(least < greatest)) return undefined;
  // A life's greatest jump is already about twice a common one.
  const step = significant((spike / 2) * (plausible(({ jump }) => jump) || greatest - least), 2);
  const [low, high] = [least - step, greatest + step].map((limit) => roundedFor(step, limit, 2));
  const { name } = fleet.signals[position];
  if (!isCounter(movements, counterRises)) {
    const despiked = (usual?: number) =>
      call("despike", name, step, low, high, ...(usual === undefined ? [] : [usual]));
    return { kind: "level", value: (usual) => credible(despiked(usual), [low, high], goal) };
  }
  // A counter may start from nothing and leap to any height, so only its step guards it from above.
  const floor = roundedFor(step, Math.min(low, 0) - absurd * step, 2);
  const despiked = call("despike", name, step, low, Number.POSITIVE_INFINITY);
  const ticking = movements.filter(({ rises }) => rises > 2).length;
  return {
    kind: ticking > counterRises * fleet.lives.length ? "clock" : "counter",
    value: () => call("within", despiked, floor, Number.POSITIVE_INFINITY),
  };
}
