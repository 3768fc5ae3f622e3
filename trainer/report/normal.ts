/** What was learned of normal behaviour, in words and small tables, for the terminal and the report alike. */

import { spellSpan } from "../../core/spans.ts";
import type { HeadedRows } from "../../core/text-table.ts";
import { counted, list } from "../../core/wording.ts";
import { type Fleet, fleetOf } from "../data/fleet.ts";
import type { NormalCheck } from "../learn/goal/normal-check.ts";
import { describeRate } from "./findings.ts";
import { spellFrame } from "./when.ts";

const MOST_STRETCHES = 10;

export function describeLaterCheck({ later }: NormalCheck, fleet: Fleet): string {
  if (!later) return "The history is too short to hold any of it out, so how often it alarms falsely is unknown.";
  const blamed = later.signals.length > 0 ? ` They named ${list(later.signals)}.` : "";
  return `False alarms, by rules learned from the earlier history and run on the rest: ${describeRate(later.falseAlarms, later.frames, fleet)}.${blamed}`;
}

/** What was not learned from, and what is not judged. */
export function describeOmissions({ setAside, unjudged }: NormalCheck, fleet: Fleet): string[] {
  const { lives } = fleetOf(fleet);
  const stretches = setAside.slice(0, MOST_STRETCHES).map(({ unit, life, from, to, signal }) => {
    const [first, last] = [from + 1, to].map((frame) => spellFrame(frame, lives[life], fleet));
    return `Set aside as not healthy: unit ${unit} from ${first} to ${last}, where ${signal} strayed.`;
  });
  const more = setAside.length - stretches.length;
  return [
    ...stretches,
    ...(more > 0 ? [`${counted(more, "more stretch was", "more stretches were")} set aside; --json lists all.`] : []),
    ...[...new Set(unjudged.map(({ reason }) => reason))].map(
      (reason) =>
        `Not judged (${reason}): ${list(unjudged.filter((one) => one.reason === reason).map(({ signal }) => signal))}.`,
    ),
  ];
}

export function smallestFaultsTable({ smallestFaults }: NormalCheck, fleet: Fleet): HeadedRows {
  const units = new Map(fleet.signals.map(({ name, unit }) => [name, unit]));
  return {
    header: ["Smallest lasting fault that it would notice", "Up", "Down", "Twice that is noticed in"],
    rows: smallestFaults.map(({ signal, up, down, frames }) => {
      const size = (shift: number) =>
        Number.isFinite(shift) ? [Number(shift.toPrecision(2)), units.get(signal)].join(" ").trim() : "-";
      return [signal, size(up), size(down), Number.isFinite(frames) ? spellSpan(Math.ceil(frames), fleet) : "-"];
    }),
  };
}
