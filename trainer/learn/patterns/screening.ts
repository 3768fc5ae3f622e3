/** A first look at a fleet's signals, before any formula is tried. */
import { DEFAULT_HOLD_FRAMES, type Signal } from "../../../core/signal.ts";
import { sum } from "../../../core/statistics.ts";
import type { Fleet } from "../../data/fleet.ts";
import type { Goal } from "../goal/goal.ts";
import { someLives } from "../selection/alarms.ts";
import { settingsOf } from "../settings/settings.ts";

/** A held reading could make or prolong an event. So where blanks are rare, a rule takes them as unknown instead. */
export function withoutHolds(fleet: Fleet, goal: Goal): Fleet {
  const width = fleet.signals.length;
  const { rareBlanks, searchedFrames, searchedLives } = settingsOf(goal, "patterns");
  const lives = someLives(fleet.lives, goal, searchedFrames, searchedLives);
  const blanks = new Int32Array(width);
  for (const { frames } of lives) {
    for (let at = 0; at < frames.length; at++) if (Number.isNaN(frames[at])) blanks[at % width]++;
  }
  const few = rareBlanks * sum(lives.map(({ frameCount }) => frameCount));
  const signals = fleet.signals.map((signal, at) => (blanks[at] > 0 && blanks[at] < few ? unheld(signal) : signal));
  return { ...fleet, signals };
}

/** A hold that bridges routine gaps stays. */
export function unheld(signal: Signal): Signal {
  return (signal.holdFrames ?? 0) > DEFAULT_HOLD_FRAMES ? signal : { ...signal, holdFrames: 0 };
}

/**
 * Of a great many sensors, the positions of all but those that peak highest, or shift most before a failure. Both are
 * in standard errors, so that noise scores about alike. Whole numbers may be codes, flags or counts, and always stay.
 */
export function dullSignals({ signals, lives }: Fleet, goal: Goal): Set<number> {
  const { partners } = settingsOf(goal, "patterns");
  if (signals.length <= partners) return new Set();
  const failed = lives.filter(({ ending }) => ending === "failed");
  const rated = signals.flatMap(({ range: [low, high] = [0, 0] }, position) => {
    let [count, total, squares, nearCount, nearTotal, fractions] = [0, 0, 0, 0, 0, 0];
    for (const { frames, frameCount } of failed) {
      for (let frame = 0; frame < frameCount; frame++) {
        const value = frames[frame * signals.length + position];
        if (Number.isNaN(value)) continue;
        const isNear = +(frameCount - frame <= goal.horizon);
        count++;
        total += value;
        squares += value * value;
        nearCount += isNear;
        nearTotal += isNear * value;
        fractions += +!Number.isInteger(value);
      }
    }
    const mean = total / count;
    const strays = Math.max(high - mean, mean - low, Math.abs(nearTotal / nearCount - mean) * Math.sqrt(nearCount));
    return fractions > 0 ? { position, score: strays / Math.sqrt(squares / count - mean * mean) || 0 } : [];
  });
  const dull = rated.sort((first, second) => second.score - first.score).slice(partners / 2);
  return new Set(dull.map(({ position }) => position));
}
