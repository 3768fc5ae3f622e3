/** A replay for people: a row for each alarm, and for each life that has none. */

import { textTable } from "../../core/text-table.ts";
import { counted, list, spellDate } from "../../core/wording.ts";
import { VIOLATED } from "../../host/runtime/description.ts";
import type { EngineEvent } from "../../host/runtime/events.ts";
import type { Reason } from "../../host/runtime/explain.ts";
import type { Monitor } from "../../host/runtime/monitor.ts";
import type { Fleet, Life } from "../data/fleet.ts";
import { formulaInEnglish, propertyInEnglish } from "../logic/rendering/english-formula.ts";
import { parseFormula, parsePool } from "../logic/syntax/parse.ts";
import type { Pool } from "../logic/syntax/syntax.ts";
import { replay } from "./events.ts";

const MOST_CONDITIONS = 2;
const MOST_READINGS = 4;
const ENDINGS = { failed: "failed", repaired: "repaired", open: "running" };

/** Paragraphs of lines. */
export function describeReplay(monitor: Monitor, fleet: Fleet): string[][] {
  const lives = [...replay(monitor, fleet)];
  const pool = parsePool(monitor.description.text);
  const rows = lives.flatMap(({ life, events }) => rowsOf(life, events, pool));
  const having = (kind: EngineEvent["event"]) =>
    lives.filter(({ events }) => events.some(({ event }) => event === kind)).length;
  const blind = having("blind") > 0 ? ` In ${having("blind")}, the monitor was blind for a time.` : "";
  const header = ["Unit", "Frames", "End", "Frame", "Time", "Frames left", "Event", "Because"];
  const isDated = fleet.dated;
  const isShown = (_: string, column: number) => isDated || header[column] !== "Time";
  return [
    [textTable([header, ...rows].map((row) => row.filter(isShown)))],
    [`${having("alarm")} of ${counted(lives.length, "life", "lives")} raised an alarm.${blind}`],
  ];
}

/** Of the events that say how well a unit was seen, only the first of each kind is shown. */
function rowsOf(life: Life, events: readonly EngineEvent[], pool: Pool): string[][] {
  const opening = [life.unit, String(life.frameCount), ENDINGS[life.ending]];
  const shown = new Set<string>();
  const rows = events.flatMap((event) => {
    const cells = cellsOf(event, pool);
    if (!cells || shown.has(cells[0])) return [];
    shown.add(cells[0]);
    const left = life.ending === "failed" ? String(life.frameCount - event.frame) : "-";
    const time = life.times ? spellDate(life.times[event.frame - 1]) : "-";
    return [[...opening, String(event.frame), time, left, ...cells]];
  });
  return rows.length > 0 ? rows : [[...opening, "-", "-", "-", "no alarm"]];
}

function cellsOf(event: EngineEvent, pool: Pool): [what: string, why: string] | undefined {
  switch (event.event) {
    case "alarm":
      return [`alarm ${event.rule}`, describeReasons(event.because, pool)];
    case "blind":
      return ["blind", event.signals ? `no readings of ${list(event.signals)}` : event.reason];
    case "degraded":
      return ["degraded", `working without ${list(event.signals)}`];
    case "out-of-range":
      return ["out of range", `${event.signal} is ${event.value}; in training it was ${event.range.join(" to ")}`];
    default:
      return undefined;
  }
}

/** The first few conditions and readings. `replay --json` has them all. */
export function describeReasons(reasons: readonly Reason[], pool: Pool): string {
  const conditions = reasons.slice(0, MOST_CONDITIONS).map(({ condition, effects = {} }) => {
    const [largest] = Object.keys(effects);
    return inEnglish(condition, pool) + (largest ? `, chiefly from ${largest}` : "");
  });
  if (reasons.length > MOST_CONDITIONS) conditions.push(`${reasons.length - MOST_CONDITIONS} more`);
  const readings = reasons.flatMap(({ readings, units }) =>
    Object.entries(readings).map(([name, value]) => {
      const shown = typeof value === "number" ? Number(value.toPrecision(5)) : (value ?? "missing");
      return [name, shown, units?.[name]].filter((part) => part !== undefined).join(" ");
    }),
  );
  return `${conditions.join("; ")} (${list([...new Set(readings)], MOST_READINGS)})`;
}

function inEnglish(condition: string, pool: Pool): string {
  if (!condition.startsWith(VIOLATED)) return formulaInEnglish(parseFormula(condition), pool);
  return VIOLATED + propertyInEnglish(parseFormula(condition.slice(VIOLATED.length)), pool);
}
