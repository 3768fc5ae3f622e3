/** What every kind of pool knows of its signals: their range and usual value, how long one is held, when it is stuck. */
import { formatFloat32 } from "../../../core/cells.ts";
import { sortedPresent } from "../../../core/columns.ts";
import { DEFAULT_HOLD_FRAMES, type Signal } from "../../../core/signal.ts";
import { sum } from "../../../core/statistics.ts";
import { type Fleet, fleetOf } from "../../data/fleet.ts";
import type { Goal } from "../goal/goal.ts";
import { settingsOf } from "../settings/settings.ts";
import { greatestOf, isCounter, type Movement, movementsOf, totalOf } from "./movement.ts";

/** The fleet with its signals described by what the whole machines' lives show. */
export function conditionSignals(fleet: Fleet, goal: Goal): Fleet {
  const machines = fleetOf(fleet);
  const signals = fleet.signals.map((signal, position) => {
    const described = { ...signal, usual: usualOf(machines, position, goal) };
    if (isMeasured(signal)) return { ...described, ...behaviourOf(machines, position, goal) };
    // An age or a count of events may soundly outgrow what training saw.
    return signal.fixed ? described : { ...described, range: undefined };
  });
  return { ...fleet, signals };
}

/** The others are counted or looked up, so they neither go missing nor stick. */
export function isMeasured({ event, ageOf, fixed }: Signal): boolean {
  return event === undefined && ageOf === undefined && !fixed;
}

function behaviourOf(fleet: Fleet, position: number, goal: Goal): Partial<Signal> {
  const { categories, holdFrames } = fleet.signals[position];
  const movements = movementsOf(fleet, position);
  if (categories) {
    return { holdFrames: holdFrames ?? (isState(fleet, position, movements) ? DEFAULT_HOLD_FRAMES : undefined) };
  }
  const overGaps = holdFrames ?? holdOverGaps(movements, goal);
  if (isFlag(fleet, position)) return { holdFrames: overGaps ?? (isState(fleet, position, movements) ? undefined : 0) };
  // A counter outgrows any range, and stands still whenever nothing happens.
  if (isCounter(movements, settingsOf(goal, "features").counterRises))
    return { holdFrames: overGaps, range: undefined };
  return { holdFrames: overGaps, stuckFrames: stuckAfter(movements, goal) };
}

/** The median reading, or the commonest category, in the first halves of the lives, which are the surest to be healthy. */
function usualOf({ signals, lives }: Fleet, position: number, goal: Goal): number | undefined {
  const count = settingsOf(goal, "sample").rowsPerLife;
  const readings = new Float32Array(lives.length > 0 ? count : 0);
  for (let pick = 0; pick < readings.length; pick++) {
    const place = (pick * lives.length) / count;
    const { frames, frameCount } = lives[Math.floor(place)];
    readings[pick] = frames[Math.floor(((place % 1) * frameCount) / 2) * signals.length + position];
  }
  const sorted = sortedPresent(readings);
  if (sorted.length === 0) return undefined;
  const counts = signals[position].categories?.map((_, code) => sorted.lastIndexOf(code) - sorted.indexOf(code));
  return counts ? counts.indexOf(Math.max(...counts)) : Number(formatFloat32(sorted[sorted.length >> 1]));
}

function isFlag({ signals, lives }: Fleet, position: number): boolean {
  return lives.every(({ frames }) => {
    for (let at = position; at < frames.length; at += signals.length) if (frames[at] && frames[at] !== 1) return false;
    return true;
  });
}

/** For a signal that is seldom read. Never past the lead: by then, a warning that it hid would be too late. */
function holdOverGaps(movements: readonly Movement[], goal: Goal): number | undefined {
  const gap = totalOf(movements, "span") / totalOf(movements, "readings") - 1;
  const frames = Math.min(
    Math.ceil(settingsOf(goal, "features").holdGaps * gap),
    goal.lead || Number.POSITIVE_INFINITY,
  );
  return frames > DEFAULT_HOLD_FRAMES ? frames : undefined;
}

/** A category or flag is a state, and is held, if its last value is a far better guess than its commonest. */
function isState({ signals, lives }: Fleet, position: number, movements: readonly Movement[]): boolean {
  const counts = new Int32Array(signals[position].categories?.length ?? 2);
  for (const { frames } of lives) {
    for (let at = position; at < frames.length; at += signals.length) if (frames[at] >= 0) counts[frames[at]]++;
  }
  const uncommon = sum(counts) - counts.reduce((most, count) => Math.max(most, count), 0);
  return 2 * (totalOf(movements, "rises") + totalOf(movements, "falls")) < uncommon;
}

/** Undefined for a signal that rested for much of the longest record, as a set point does: it may well rest longer. */
function stuckAfter(movements: readonly Movement[], goal: Goal): number | undefined {
  const frames = settingsOf(goal, "features").stuck * greatestOf(movements, "rest");
  return frames > 0 && frames < greatestOf(movements, "span") ? frames : undefined;
}
