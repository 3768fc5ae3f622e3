/** The page that an operator leaves open. It loads nothing else, and can change nothing. */

import { hostname } from "node:os";
import { Html, html } from "../../../core/html.ts";
import type { HeadedRows } from "../../../core/text-table.ts";
import { counted, spellDate } from "../../../core/wording.ts";
import type { AlarmStatus, EngineStatus, Series, Status, StatusSource } from "../../health/status.ts";
import {
  alarmReason,
  alarmState,
  byUrgency,
  type Condition,
  conditionOf,
  headline,
  linkTables,
  partsTable,
  verdict,
} from "../../health/wording.ts";
import { keepFresh } from "./refresh.ts";
import { sparkline } from "./sparkline.ts";
import { STYLE } from "./style.ts";

/** The page is sent every few seconds. /status has every engine. */
const MAX_CARDS = 30;
const MAX_ROWS = 300;
const SCRIPT = `(${keepFresh})()`;

const LABELS: Record<Condition, string> = {
  alarm: "Alarm",
  cleared: "Alarm cleared",
  silent: "Silent",
  blind: "Blind",
  degraded: "Degraded",
  ok: "OK",
};

/** The page, and the content security policy to send with it. */
export function statusPage(source: StatusSource): { body: string; policy: string } {
  // Escaping is what keeps users' text inert, and this only backs it up. Loading node:crypto would cost a megabyte.
  const nonce = Math.random().toString(36).slice(2);
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-${nonce}'; connect-src 'self'`;
  return { body: pageHtml(source, nonce).markup, policy };
}

function pageHtml(source: StatusSource, nonce: string): Html {
  const status = source.status();
  const engines = byUrgency(status);
  const cards = new Set(engines.filter(needsAttention).slice(0, MAX_CARDS));
  const others = engines.filter((engine) => !cards.has(engine));
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<noscript><meta http-equiv="refresh" content="5"></noscript>
<title>${headline(status)} forewarn on ${hostname()}</title>
<style>${new Html(STYLE)}</style>
<p id="age"></p>
<main>
<h1>${headline(status)}</h1>
<small>forewarn on ${hostname()}, at ${spellDate(Date.now())} UTC</small>
<p class="verdict ${status.healthy ? "healthy" : "unhealthy"}">${verdict(status)}</p>
${bullets(status.problems)}
${[...cards].map((engine) => card(engine, source.trends(engine.unit)))}
${others.length > 0 && html`<h2>${cards.size > 0 ? "Other engines" : "Engines"}</h2>${table(enginesTable(others))}`}
${others.length > MAX_ROWS && html`<p>And ${counted(others.length - MAX_ROWS, "less urgent engine")}.</p>`}
<h2>Recent events <small>UTC</small></h2>
<ol>${status.recentEvents.toReversed().map(eventItem)}</ol>
<h2>Links</h2>
${linkTables(status).map(table)}
</main>
<script nonce="${nonce}">${new Html(SCRIPT)}</script>
</html>
`;
}

function needsAttention(engine: EngineStatus): boolean {
  return conditionOf(engine) !== "ok" || engine.concerns.length > 0 || engine.shelved.length > 0;
}

function card(engine: EngineStatus, trends: readonly Series[]): Html {
  const { unit, remaining, alarms, concerns, shelved, components } = engine;
  const condition = conditionOf(engine);
  const isUnheard = concerns.some(({ kind }) => kind === "silent");
  const notes = [
    ...concerns.map(({ reason }) => reason),
    ...shelved.map(({ rule, until }) => `${rule} is shelved until ${until}`),
  ];
  return html`<article class="${condition}">
<header><h2>${unit}</h2><span class="condition">${LABELS[condition]}</span>
${remaining && html`<span class="remaining">${remaining} left${isUnheard && " when last heard"}</span>`}</header>
${alarms.map(alarmParagraph)}
${bullets(notes)}
<div class="trends">${alarms.length > 0 && trends.map(sparkline)}</div>
${components.length > 0 && table(partsTable(components))}
</article>`;
}

function alarmParagraph(alarm: AlarmStatus): Html {
  const { rule, at, frame } = alarm;
  const raised = typeof at === "string" ? `${spellDate(Date.parse(at))} UTC` : `frame ${frame}`;
  return html`<p>${alarmReason(alarm)}<br><small>${rule}, raised at ${raised}: ${alarmState(alarm)}</small></p>`;
}

function enginesTable(engines: readonly EngineStatus[]): HeadedRows {
  const rows = engines.slice(0, MAX_ROWS).map((engine) => {
    const { unit, state, remaining, components } = engine;
    const lives = components.flatMap((part) => (part.remaining ? [`${part.name}: ${part.remaining}`] : []));
    return [unit, LABELS[conditionOf(engine)], state, lives.join("; ") || (remaining ?? "-")];
  });
  return { header: ["Engine", "Condition", "State", "Remaining"], rows };
}

function eventItem(event: Status["recentEvents"][number]): Html {
  const { time, unit, source, rule, component, signal, summary, reason } = event as Record<string, string | undefined>;
  const detail = [rule ?? component ?? signal, summary ?? reason].filter(Boolean).join(": ");
  const when = time && html`<time>${spellDate(Date.parse(time))}</time>`;
  return html`<li>${when}<b>${unit ?? source ?? "gateway"}</b> ${event.event}${detail && `, ${detail}`}</li>`;
}

function bullets(texts: readonly string[]): Html | false {
  return texts.length > 0 && html`<ul>${texts.map((text) => html`<li>${text}</li>`)}</ul>`;
}

function table({ header, rows }: HeadedRows): Html {
  const body = rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>\n`);
  return html`<table><tr>${header.map((cell) => html`<th>${cell}</th>`)}</tr>\n${body}</table>`;
}
