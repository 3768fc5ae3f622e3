import { expect, test } from "vitest";
import { binomialBound, Cost } from "../../../trainer/learn/selection/cost.ts";

const GOAL = { lead: 30, horizon: 60, falseAlarms: 0.01, maxFormulas: 32, seed: 1 };

// From the distribution: of 100 trials at 5%, at most 1, 2, 4 and 5 succeed with chances 0.037, 0.118, 0.436 and 0.616.
test.each([
  [100, 0.05, 0.95, 1],
  [100, 0.05, 0.5, 4],
  [100, 0.05, 0.99, 0],
  [10, 0, 0.5, 0],
  [10, 1, 0.5, 10],
  [1_000_000, 0.01, 0.5, 9999],
])("%d lives at a share of %d, with confidence %d, allow %d false alarms", (lives, share, confidence, allowed) => {
  expect(binomialBound(lives, share, confidence)).toBe(allowed);
});

/** The leads that count, of those of the other lives, beside ten failures with these leads. */
function counted(failures, ending, leads) {
  const endings = [...failures.map(() => "failed"), ...leads.map(() => ending)];
  const lives = endings.map((ending) => ({ unit: "", ending, frameCount: 200 }));
  const alarms = { lives: [...lives.keys()], leads: [...failures, ...leads] };
  return new Cost(lives, GOAL).uncensored(alarms).leads.slice(failures.length);
}

const [TIMELY, LOOSE] = [Array(10).fill(30), [5, 10, 15, 30, 30, 30, 60, 90, 120, 150]];

test("an alarm within the horizon before a repair is censored, whatever the rule", () => {
  expect(counted(LOOSE, "repaired", [5, 60, 61])).toEqual([61]);
});

test("one before the end of a record is censored only if the rule is timely", () => {
  expect(counted(TIMELY, "open", [3, 12, 25, 90])).toEqual([90]);
  expect(counted(LOOSE, "open", [3, 12, 25, 90])).toEqual([3, 12, 25, 90]);
});

test("a rule that foretells where records end is not believed", () => {
  expect(counted(TIMELY, "open", [29, 30, 30, 31, 32])).toHaveLength(5);
});
