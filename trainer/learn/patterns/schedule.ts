/** Failures that keep to a schedule from a part's replacement, as where a weekly test run brings them out. */
import type { Fleet } from "../../data/fleet.ts";
import { type Formula, partsOf } from "../../logic/syntax/syntax.ts";
import type { Goal } from "../goal/goal.ts";
import { settingsOf } from "../settings/settings.ts";
import { contrast } from "./evidence.ts";
import { replaced } from "./shapes.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** Its period in frames; 1 if the failures keep to none. `position` is that of the age among the signals. */
export function scheduleOf({ signals, lives }: Fleet, position: number, goal: Goal): number {
  const { leastEvidence, longestSchedule } = settingsOf(goal, "patterns");
  const failed = lives.filter(({ ending }) => ending === "failed");
  // Equal ages show no schedule.
  const ages = [...new Set(failed.map(({ frames }) => frames[frames.length - signals.length + position]))].filter(
    Number.isInteger,
  );
  // A schedule is a bold claim, so it needs twice the evidence that a formula does.
  let best = { period: 1, nats: 2 * leastEvidence };
  for (let period = 2; period <= longestSchedule; period++) {
    const counts = new Int32Array(period);
    for (const age of ages) counts[age % period]++;
    // The period and the place in it were both picked from about so many.
    const nats = contrast(Math.max(...counts), ages.length, ages.length, ages.length * period) - 2 * Math.log(period);
    if (nats > best.nats) best = { period, nats };
  }
  return best.period;
}

/**
 * A formula that tests one exact place in a schedule, with that widened to a band: by a frame on each side, then two,
 * four and so on, while it leaves out most of the period. None for any other formula.
 */
export function withSlack(formula: Formula, { terms }: Vocabulary): Formula[] {
  const exact = partsOf(formula).find(
    (part) => part.kind === "compare" && part.comparison === "==" && terms.get(part.name)?.column.period,
  );
  if (exact?.kind !== "compare") return [];
  const period = terms.get(exact.name)?.column.period as number;
  const bands: Formula[] = [];
  for (let slack = 1; 2 * (2 * slack + 1) < period; slack *= 2) {
    const [first, last] = [period - slack, slack].map((offset) => (exact.value + offset) % period);
    bands.push({
      kind: first < last ? "and" : "or",
      left: { ...exact, comparison: ">=", value: first },
      right: { ...exact, comparison: "<=", value: last },
    });
  }
  return bands.map((band) => replaced(formula, exact, band));
}
