/** The status for a terminal. */

import { printable } from "../../core/cells.ts";
import { type HeadedRows, textTable } from "../../core/text-table.ts";
import type { EngineStatus, Status } from "../health/status.ts";
import { alarmReason, alarmState, byUrgency, headline, linkTables, partsTable, verdict } from "../health/wording.ts";

export function statusText(status: Status): string {
  const engines = byUrgency(status);
  const parts = engines.flatMap(({ unit, components }) => partsTable(components).rows.map((row) => [unit, ...row]));
  const paragraphs = [
    lines([`${headline(status)} ${verdict(status)}`, ...status.problems.map((problem) => `  ${problem}`)]),
    table({
      header: ["Engine", "State", "Health", "Frame", "Remaining", "Alarms", "Signals"],
      rows: engines.map(engineRow),
    }),
    lines(engines.flatMap(reasons)),
    table({ header: ["Engine", ...partsTable([]).header], rows: parts }),
    ...linkTables(status).map(table),
  ];
  return paragraphs.filter(Boolean).join("\n\n");
}

function lines(texts: readonly string[]): string {
  return texts.map(printable).join("\n");
}

function table({ header, rows }: HeadedRows): string {
  return rows.length === 0 ? "" : textTable([header, ...rows.map((row) => row.map(printable))]);
}

function reasons({ unit, alarms, concerns }: EngineStatus): string[] {
  return [...alarms.map(alarmReason), ...concerns.map(({ reason }) => reason)].map((reason) => `${unit}: ${reason}`);
}

function engineRow(engine: EngineStatus): string[] {
  const { unit, state, health, frame, remaining = "-" } = engine;
  const alarms = [
    ...engine.alarms.map((alarm) => `${alarm.rule} (${alarmState(alarm)})`),
    ...engine.shelved.map(({ rule, until }) => `${rule} (shelved until ${until})`),
  ];
  return [unit, state, health, String(frame), remaining, alarms.join(", ") || "none", freshness(engine)];
}

function freshness({ signals }: EngineStatus): string {
  const ages = signals.flatMap(({ stale, ageSeconds }) => (stale || ageSeconds === null ? [] : [ageSeconds]));
  const staleCount = signals.filter(({ stale }) => stale).length;
  const groups = [
    ...(staleCount > 0 ? [`${staleCount} stale`] : []),
    ...(ages.length > 0 ? [`${ages.length} at most ${Math.max(...ages).toFixed(1)} s old`] : []),
  ];
  return groups.join(", ") || "-";
}
