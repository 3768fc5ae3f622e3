/** Cuts each life, at the pool's verdict, into a failure window and a normal trace. */
import { leadOf, type Outcome, type Wanted } from "../../scoring/summary.ts";
import { countBoth, type Row, type Timeline } from "./timeline.ts";

/** A failure window is one trace. A stretch of normal trace as long as a window counts as this many. */
const NORMAL_TRACES = 3;
/** As a share of the wanted lead. */
const LONGEST_ON_TIME = 4 / 3;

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
 * A tree slides over the stream, so a normal trace is all the windows within it; `caution` scales their weight.
 * Two things keep the warmup from running past the wanted lead: a life that has it gives no failure window, and a
 * window too early to be on time is normal, however near the verdict.
 */
export function contrastOf(
  outcomes: readonly Outcome[],
  timeline: Timeline,
  wanted: Wanted,
  caution: number,
): Contrast {
  const [failure, normal] = [timeline.blank(), timeline.blank()];
  outcomes.forEach((outcome, life) => {
    const { ending, frameCount, alarmFrame = frameCount } = outcome;
    // Outcomes count frames from 1, and the timeline from 0.
    const [last, beforeVerdict] = [frameCount - 1, alarmFrame - 2];
    if (ending !== "failed") {
      // An alarm within the horizon before a repair is no mistake.
      timeline.mark(normal, life, 0, ending === "repaired" ? last - wanted.horizon - 1 : last);
      return;
    }
    if (leadOf(outcome) < wanted.lead) timeline.mark(failure, life, beforeVerdict, beforeVerdict);
    const tooEarly = last - Math.floor(LONGEST_ON_TIME * wanted.lead) - 1;
    timeline.mark(normal, life, 0, Math.max(beforeVerdict - timeline.window, Math.min(beforeVerdict, tooEarly)));
  });
  return {
    failure: { windows: failure, weight: 1 },
    normal: { windows: normal, weight: (caution * NORMAL_TRACES) / timeline.window },
  };
}
