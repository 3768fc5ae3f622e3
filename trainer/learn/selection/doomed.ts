/**
 * Any export of a working fleet has units that are about to fail when their records end. A right warning of those
 * looks like a false alarm, and holding it against the budget would make every warning late.
 */
import type { Life } from "../../data/fleet.ts";
import { type Grade, gradeOf, leadOf, type Outcome, summarise } from "../../scoring/summary.ts";
import type { Goal } from "../goal/goal.ts";

/** So few lives may fall either way by chance. */
const CHANCE_LIVES = 3;

/** The positions of the running lives whose alarm is more likely right than false. None if the goal excuses none. */
export function doomedAmong(outcomes: readonly Outcome[], goal: Goal): Set<number> {
  const { onTime, failures } = summarise(outcomes, goal);
  if (2 * onTime <= failures) return new Set();
  const warned = [...outcomes.keys()].filter((at) => {
    const { ending, alarmFrame } = outcomes[at];
    return ending === "open" && alarmFrame !== undefined && leadOf(outcomes[at]) <= goal.horizon;
  });
  const hadTheyFailed = warned.map((at) => gradeOf({ ...outcomes[at], ending: "failed" }, goal));
  const count = (grade: Grade) => hadTheyFailed.filter((given) => given === grade).length;
  // A record that is cut at some chance moment after a right warning mostly ends sooner than the lead. Where running
  // units are warned "on time" of the end of their records instead, the pool has learned how those were cut.
  return new Set(count("on time") > count("late") + CHANCE_LIVES ? [] : warned);
}

/** The doomed count as repaired at the end of their records, so that their alarms are not false. */
export function excused<Ended extends Pick<Life, "ending">>(lives: readonly Ended[], doomed: Set<number>): Ended[] {
  return lives.map((life, at) => (doomed.has(at) ? { ...life, ending: "repaired" } : life));
}
