/** What the user should know about a selection, in plain words. */
import { counted, list } from "../../../core/wording.ts";
import type { Fleet } from "../../data/fleet.ts";
import type { Selection } from "./loop.ts";

export function adviceOn(selection: Selection, fleet: Fleet): string[] {
  return [
    ...ofOutcome(selection),
    ...new Set(selection.members.flatMap(({ candidate }) => candidate.warnings ?? [])),
    ...ofCensoring(selection, fleet),
    ...ofBudget(selection),
  ];
}

function ofOutcome({ members, deployed }: Selection): string[] {
  if (members.length === 0)
    return ["Nothing that comes before the failures sets them apart, so no rule warns of them."];
  const warning =
    "Nothing that these lives teach would clearly help the deployed pool within --max-formulas and --false-alarms, " +
    "so its learned rules stay as they are. To learn anew, train without --from.";
  return members.every((member) => deployed.includes(member)) ? [warning] : [];
}

function ofCensoring({ censored }: Selection, { lives }: Fleet): string[] {
  const units = lives.flatMap(({ unit, ending }, at) => (ending === "open" && censored.has(at) ? unit : []));
  const warning =
    `The pool warns of ${counted(units.length, "unit")} still running, which may soon fail: ${list(units)}. ` +
    "The held-out results count such alarms as false.";
  return units.length > 0 ? [warning] : [];
}

function ofBudget(selection: Selection): string[] {
  const { cost } = selection;
  const free = cost.survivors > 0 ? selection.unrestrained() : undefined;
  if (!free) return [];
  const [onTime, possible, needed] = [cost.onTimeOf(selection.leads), cost.onTimeOf(free), cost.falseAlarmsOf(free)];
  // A pool that alarms in most sound lives is not worth offering.
  if (possible - onTime <= cost.settings.dearBudget * cost.failures || 2 * needed > cost.survivors) return [];
  return [
    `To keep within --false-alarms, the pool warns on time of ${onTime} of ${counted(cost.failures, "failure")}. ` +
      `With --false-alarms ${cost.shareFor(needed)} it would be ${possible}.`,
  ];
}
