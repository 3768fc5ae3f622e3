/** The status in words, for the terminal and the page alike. */
import { describeDrops } from "../../firmware-bridge/feed/feed.ts";
import type { EngineStatus, Status } from "../service/status.ts";

export interface Table {
  readonly header: readonly string[];
  readonly rows: readonly { readonly cells: readonly string[]; readonly level: "good" | "warn" | "bad" }[];
}

export function headline({ healthy, problems, engines }: Status): string {
  const alarmed = engines.filter(({ alarms }) => alarms.length > 0).length;
  const gateway = healthy ? "The gateway is healthy" : `The gateway is not healthy: ${problems.join("; ")}`;
  return `${alarmed} of ${engines.length} engine(s) in alarm. ${gateway}.`;
}

/** Engines come with the most urgent first. */
export function statusTables({ engines, sources, outputs }: Status): Table[] {
  return [
    {
      header: ["Engine", "State", "Sight", "Frame", "Frames left", "Alarms", "Signals"],
      rows: engines.toSorted((a, b) => urgency(b) - urgency(a)).map(engineRow),
    },
    {
      header: ["Source", "Link", "Monitor", "Frames", "Dropped"],
      rows: sources.map(({ name, trouble, checksum, frames, dropped }) => {
        const cells = [name, trouble ?? "up", checksum, String(frames), describeDrops(dropped) || "none"];
        return { cells, level: trouble === undefined ? "good" : "bad" };
      }),
    },
    {
      header: ["Output", "Link", "Waiting", "Missed"],
      rows: outputs.map(({ name, open, waiting, missed }) => {
        return { cells: [name, open ? "up" : "down", String(waiting), String(missed)], level: open ? "good" : "bad" };
      }),
    },
  ];
}

function urgency({ alarms, health }: EngineStatus): number {
  if (alarms.length > 0) return alarms.every(({ acknowledged }) => acknowledged) ? 3 : 4;
  return ["ok", "degraded", "blind"].indexOf(health);
}

function engineRow(engine: EngineStatus): Table["rows"][number] {
  const { unit, state, health, frame, rul, interval } = engine;
  const range = interval ? ` (${interval.map(Math.round).join(" to ")})` : "";
  const life = rul === undefined ? "-" : `${Math.round(rul)}${range}`;
  const alarms = [
    ...engine.alarms.map(({ rule, firing, acknowledged }) => {
      return `${rule} (${firing ? "firing" : "cleared"}, ${acknowledged ? "acknowledged" : "unacknowledged"})`;
    }),
    ...engine.shelved.map(({ rule, until }) => `${rule} (shelved until ${until})`),
  ];
  return {
    cells: [unit, state, health, String(frame), life, alarms.join(", ") || "none", freshness(engine)],
    level: urgency(engine) >= 2 ? "bad" : health === "ok" ? "good" : "warn",
  };
}

function freshness({ signals }: EngineStatus): string {
  const age = (seconds: number | null) => (seconds === null ? "not heard" : `${seconds.toFixed(1)} s old`);
  if (signals.every(({ ageSeconds }) => ageSeconds === null)) return age(null);
  const sound = signals.filter(({ stale, outOfRange }) => !stale && !outOfRange);
  const oldest = Math.max(...sound.map(({ ageSeconds }) => ageSeconds ?? 0));
  return [
    ...signals.filter(({ stale }) => stale).map(({ name, ageSeconds }) => `${name} stale (${age(ageSeconds)})`),
    ...signals.filter(({ outOfRange }) => outOfRange).map(({ name }) => `${name} out of range`),
    ...(sound.length > 0 ? [`${sound.length} at most ${age(oldest)}`] : []),
  ].join(", ");
}
