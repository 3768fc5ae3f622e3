/** Cuts each life, at the pool's verdict, into a failure window and a normal trace. */
import type { Outcome } from "../evaluation/summary.ts";
import { countBoth, type Row, type Timeline } from "./timeline.ts";

/** A failure window is one trace. A stretch of normal trace as long as a window counts as this many. */
const NORMAL_TRACES = 3;

/** Windows of one class that each count as `weight` traces. */
export interface Examples {
  readonly windows: Row;
  readonly weight: number;
}

export interface Contrast {
  readonly failure: Examples;
  readonly normal: Examples;
}

/** How many traces of the class lie among the given windows. */
export function weigh(examples: Examples, windows: Row): number {
  return examples.weight * countBoth(examples.windows, windows);
}

/**
 * A tree slides over the stream, so a normal trace is all the windows that lie within it; `caution` scales their weight.
 * A life that did not fail is normal throughout, but for the `horizon` before a repair, where an alarm is no mistake.
 */
export function contrastOf(
  outcomes: readonly Outcome[],
  timeline: Timeline,
  horizon: number,
  caution: number,
): Contrast {
  const [failure, normal] = [timeline.blank(), timeline.blank()];
  outcomes.forEach(({ ending, frameCount, alarmFrame = frameCount }, life) => {
    if (ending === "failed") {
      // Outcomes count frames from 1, and the timeline from 0.
      const beforeVerdict = alarmFrame - 2;
      timeline.mark(failure, life, beforeVerdict, beforeVerdict);
      timeline.mark(normal, life, 0, beforeVerdict - timeline.window);
    } else {
      timeline.mark(normal, life, 0, frameCount - 1 - (ending === "repaired" ? horizon + 1 : 0));
    }
  });
  return {
    failure: { windows: failure, weight: 1 },
    normal: { windows: normal, weight: (caution * NORMAL_TRACES) / timeline.window },
  };
}
