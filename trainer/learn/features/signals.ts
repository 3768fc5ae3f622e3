/** What every kind of pool knows of its signals: their real range, how long one is held, and when it is stuck. */
import { formatFloat32 } from "../../../core/cells.ts";
import type { Signal } from "../../../core/signal.ts";
import { sum } from "../../../core/statistics.ts";
import { type Fleet, fleetOf } from "../../data/fleet.ts";
import type { Goal } from "../goal/goal.ts";
import { settingsOf } from "../settings/settings.ts";
import { greatestOf, isCounter, type Movement, movementsOf, totalOf } from "./movement.ts";
import { type Range, realRange, withoutSentinels } from "./sentinels.ts";

const DEFAULT_HOLD = 3;

/** The fleet with its sentinels missing, and its signals described by what the whole machines' lives show. */
export function conditionSignals(given: Fleet, goal: Goal): Fleet {
  const { absurd } = settingsOf(goal, "features");
  const found = given.signals.map((signal, position) =>
    isMeasured(signal) && !signal.categories ? realRange(fleetOf(given), position, absurd) : undefined,
  );
  const spoiled = new Map(found.flatMap((own, at) => (own?.hasSentinels ? [[at, own.range as Range]] : [])));
  const fleet = withoutSentinels(given, spoiled);
  const machines = fleetOf(fleet);
  const signals = fleet.signals.map((signal, position): Signal => {
    if (!isMeasured(signal)) return signal;
    const movements = movementsOf(machines, position);
    const seen = found[position]?.range;
    const range = seen && (spoiled.has(position) || !signal.range) ? asSpelt(seen) : signal.range;
    const isFlag = seen?.[0] === 0 && seen[1] === 1 && !hasFractions(machines, position);
    const isDiscrete = isFlag || signal.categories !== undefined;
    const holdFrames =
      signal.holdFrames ??
      (signal.categories ? undefined : holdOverGaps(movements, goal)) ??
      (isDiscrete ? holdOfState(machines, position, movements) : undefined);
    const stuckFrames = isDiscrete ? undefined : stuckAfter(movements, goal);
    return {
      ...signal,
      ...(range && { range }),
      ...(holdFrames !== undefined && { holdFrames }),
      ...(stuckFrames !== undefined && { stuckFrames }),
    };
  });
  return { ...fleet, signals };
}

/** The others are counted or looked up, so they neither go missing nor stick. */
function isMeasured({ event, ageOf, fixed }: Signal): boolean {
  return event === undefined && ageOf === undefined && !fixed;
}

function asSpelt([low, high]: Range): Range {
  return [Number(formatFloat32(low)), Number(formatFloat32(high))];
}

function hasFractions({ signals, lives }: Fleet, position: number): boolean {
  return lives.some(({ frames }) => {
    for (let at = position; at < frames.length; at += signals.length) if (frames[at] % 1) return true;
    return false;
  });
}

/** For a signal that is seldom read. Never past the lead: by then, a warning that it hid would be too late. */
function holdOverGaps(movements: readonly Movement[], goal: Goal): number | undefined {
  const gap = totalOf(movements, "span") / totalOf(movements, "readings") - 1;
  const frames = Math.min(
    Math.ceil(settingsOf(goal, "features").holdGaps * gap),
    goal.lead || Number.POSITIVE_INFINITY,
  );
  return frames > DEFAULT_HOLD ? frames : undefined;
}

/** A category or flag is held if it is a state: if its last value is a far better guess than its commonest. */
function holdOfState({ signals, lives }: Fleet, position: number, movements: readonly Movement[]): number | undefined {
  const { categories } = signals[position];
  const counts = new Int32Array(categories?.length ?? 2);
  for (const { frames } of lives) {
    for (let at = position; at < frames.length; at += signals.length) if (frames[at] >= 0) counts[frames[at]]++;
  }
  const uncommon = sum(counts) - counts.reduce((most, count) => Math.max(most, count), 0);
  const isState = 2 * (totalOf(movements, "rises") + totalOf(movements, "falls")) < uncommon;
  // Unless a pool says otherwise, a number is held and a category is not.
  if (categories) return isState ? DEFAULT_HOLD : undefined;
  return isState ? undefined : 0;
}

/**
 * Undefined where staying the same says nothing. A counter stands still whenever nothing happens, and a signal that
 * rested for much of the longest record, as a set point does, may well rest for longer.
 */
function stuckAfter(movements: readonly Movement[], goal: Goal): number | undefined {
  const { stuck, counterRises } = settingsOf(goal, "features");
  const frames = stuck * greatestOf(movements, "rest");
  return frames > 0 && frames < greatestOf(movements, "span") && !isCounter(movements, counterRises)
    ? frames
    : undefined;
}
