/** A replay for people: a row for each alarm, and for each life that has none. */

import { printable } from "../../core/cells.ts";
import { textTable } from "../../core/text-table.ts";
import { counted, list, spellDate } from "../../core/wording.ts";
import type { EngineEvent } from "../../host/runtime/events.ts";
import type { Monitor } from "../../host/runtime/monitor.ts";
import type { Fleet, Life } from "../data/fleet.ts";
import { replay } from "./events.ts";
import type { Machine, PartLife } from "./machines.ts";

const ENDINGS = { failed: "failed", repaired: "repaired", open: "running" };
const HEADER = ["Unit", "Part", "Frames", "End", "Frame", "Time", "Frames left", "Event", "Because"];

/** A life of a machine or of a part, with the events that are its own. */
interface Story extends Pick<PartLife, "life" | "from"> {
  readonly events: readonly EngineEvent[];
}

/** Paragraphs of lines. */
export function describeReplay(monitor: Monitor, fleet: Fleet): string[][] {
  const stories = [...replay(monitor, fleet)].flatMap(({ events, ...machine }) => storiesOf(machine, events));
  const has = (kind: EngineEvent["event"]) => (story: Story) => story.events.some(({ event }) => event === kind);
  // Most parts are changed in good time, and there is nothing to say of them.
  const isDull = ({ life, events }: Story) => fleet.components && life.ending !== "failed" && !events.some(cellsOf);
  const rows = stories.filter((story) => !isDull(story)).flatMap((story) => rowsOf(story, fleet.dated));
  const blindCount = stories.filter(has("blind")).length;
  const blind = blindCount > 0 ? ` In ${blindCount}, the monitor was blind for a time.` : "";
  const hidden = [!fleet.dated && "Time", !fleet.components && "Part"];
  const table = [HEADER, ...rows].map((row) =>
    row.filter((_, column) => !hidden.includes(HEADER[column])).map(printable),
  );
  const lives = `${counted(stories.length, "life", "lives")}${fleet.components ? " of machines and parts" : ""}`;
  return [[textTable(table)], [`${stories.filter(has("alarm")).length} of ${lives} raised an alarm.${blind}`]];
}

function storiesOf({ life, parts }: Machine, events: readonly EngineEvent[]): Story[] {
  const partOf = (event: EngineEvent) => (event.event === "alarm" ? event.component : undefined);
  const told = events.filter(cellsOf);
  const ofParts = parts.map(({ life: part, from, to }) => {
    const isOwn = (event: EngineEvent) => partOf(event) === part.component && event.frame > from && event.frame <= to;
    return { life: part, from, events: told.filter(isOwn) };
  });
  const taken = new Set(ofParts.flatMap((story) => story.events));
  return [{ life, from: 0, events: told.filter((event) => !taken.has(event)) }, ...ofParts];
}

/** Of the events that say how well a unit was seen, only the first of each kind is shown. */
function rowsOf({ life, from, events }: Story, dated?: boolean): string[][] {
  const opening = [life.unit, life.component ?? "-", String(life.frameCount), ENDINGS[life.ending]];
  const shown = new Set<string>();
  const rows = events.flatMap((event) => {
    const cells = cellsOf(event);
    if (!cells || shown.has(cells[0])) return [];
    shown.add(cells[0]);
    return [[...opening, ...placeIn(life, event.frame - from, dated), ...cells]];
  });
  return rows.length > 0 ? rows : [[...opening, "-", "-", "-", "no alarm"]];
}

function placeIn({ times, ending, frameCount }: Life, frame: number, dated = false): string[] {
  return [
    String(frame),
    times && dated ? spellDate(times[frame - 1]) : "-",
    ending === "failed" ? String(frameCount - frame) : "-",
  ];
}

function cellsOf(event: EngineEvent): [what: string, why: string] | undefined {
  switch (event.event) {
    case "alarm":
      return [`alarm ${event.rule}`, event.summary ?? ""];
    case "blind":
      return ["blind", event.signals ? `${event.reason}: ${list(event.signals)}` : event.reason];
    case "degraded":
      return ["degraded", event.reason ?? `working without ${list(event.signals)}`];
    case "out-of-range":
      return ["out of range", `${event.signal} is ${event.value}; in training it was ${event.range.join(" to ")}`];
    default:
      return undefined;
  }
}
