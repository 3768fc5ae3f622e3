/** The status in words, for the terminal and the page alike. */
import type { HeadedRows } from "../../core/text-table.ts";
import { counted } from "../../core/wording.ts";
import { describeDrops } from "../../firmware-bridge/feed/feed.ts";
import type { AlarmStatus, EngineStatus, PartStatus, Status } from "./status.ts";

/** What an engine needs of an operator, the most urgent first. A `cleared` alarm still wants its acknowledgement. */
const CONDITIONS = ["alarm", "cleared", "silent", "blind", "degraded", "ok"] as const;
export type Condition = (typeof CONDITIONS)[number];

export function conditionOf({ alarms, health, concerns }: EngineStatus): Condition {
  if (alarms.length > 0) return alarms.some(({ firing }) => firing) ? "alarm" : "cleared";
  return concerns.some(({ kind }) => kind === "silent") ? "silent" : health;
}

/** Within a condition, the least time left comes first. An alarm with no estimate is of something happening now. */
export function byUrgency({ engines, sources }: Status): EngineStatus[] {
  const periods = new Map(sources.map(({ name, periodMs = 1 }) => [name, periodMs]));
  const ranked = engines.map((engine) => {
    const { rul, components, alarms, source } = engine;
    const lives = [rul, ...components.map((part) => part.rul)].filter((frames) => frames !== undefined);
    const frames = lives.length > 0 ? Math.min(...lives) : alarms.length > 0 ? 0 : Number.MAX_SAFE_INTEGER;
    return {
      engine,
      rank: CONDITIONS.indexOf(conditionOf(engine)),
      left: frames * (periods.get(source) ?? 1),
      seen: Number(alarms.every(({ acknowledged }) => acknowledged)),
    };
  });
  return ranked.sort((a, b) => a.rank - b.rank || a.left - b.left || a.seen - b.seen).map(({ engine }) => engine);
}

export function headline({ engines }: Status): string {
  return `${engines.filter(({ alarms }) => alarms.length > 0).length} of ${counted(engines.length, "engine")} in alarm.`;
}

export function verdict({ healthy, sources }: Status): string {
  const recorders = sources.filter(({ recordsOnly }) => recordsOnly).map(({ name }) => name);
  const warning = recorders.length > 0 ? ` There is no monitor on ${recorders.join(", ")}: it only records.` : "";
  return `The gateway is ${healthy ? "healthy" : "not healthy"}.${warning}`;
}

export function alarmState({ firing, acknowledged }: AlarmStatus): string {
  return `${firing ? "firing" : "cleared"}, ${acknowledged ? "acknowledged" : "unacknowledged"}`;
}

/** A monitor's alarm has its summary, unless it was raised by an earlier release. */
export function alarmReason({ summary, rule, frame }: AlarmStatus): string {
  return summary ?? `The rule ${rule} fired at frame ${frame}.`;
}

export function partsTable(parts: readonly PartStatus[]): HeadedRows {
  return {
    header: ["Part", "In service", "Remaining", "Alarms"],
    rows: parts.map(({ name, inService, remaining, alarms }) => {
      return [name, inService ?? "not stated", remaining ?? "-", alarms.join(", ") || "none"];
    }),
  };
}

export function linkTables({ sources, outputs }: Status): HeadedRows[] {
  return [
    {
      header: ["Source", "Link", "Monitor", "Frames", "Dropped"],
      rows: sources.map(({ name, trouble, checksum, frames, dropped }) => {
        return [name, trouble ?? "up", checksum ?? "none", String(frames), describeDrops(dropped) || "none"];
      }),
    },
    {
      header: ["Output", "Link", "Waiting", "Missed"],
      rows: outputs.map(({ name, open, waiting, missed }) => [
        name,
        open ? "up" : "down",
        String(waiting),
        String(missed),
      ]),
    },
  ];
}
