/** The report: one HTML file with no script, that fetches nothing. */
import { basename } from "node:path";
import { figure, spellSpan } from "../../core/spans.ts";
import { formatDuration } from "../../core/units.ts";
import { counted, list } from "../../core/wording.ts";
import { describeReading } from "../data/lives/notes.ts";
import type { Trial } from "../evaluation/trial.ts";
import type { Grade, Summary } from "../scoring/summary.ts";
import { leadChart, warmupCharts } from "./charts.ts";
import {
  comparisonTable,
  contendersOf,
  describeDoubt,
  describeEstimate,
  describeFalseAlarms,
  describeMethod,
  onTimeRange,
  paceOf,
  percent,
  TOO_FEW_TO_CHECK,
  trialsOf,
} from "./findings.ts";
import { Html, html, listHtml, tableHtml } from "./html.ts";
import { livesHtml, livesToShow, swatch, type TestedLife } from "./lives.ts";
import { rulesHtml } from "./rules.ts";
import { STYLE_SHEET } from "./style.ts";
import type { Subject } from "./subject.ts";

const MOST_LINKS = 12;
const MOST_WARNINGS = 20;

export async function reportHtml(subject: Subject): Promise<string> {
  const { heldOut } = subject.study;
  const shown = heldOut ? livesToShow(heldOut) : [];
  const bodies: [id: string, title: string, body: Html | undefined][] = [
    ["leads", "How early it warns", leadsHtml(subject)],
    ["errors", "Misses and false alarms", heldOut && errorsHtml(heldOut, shown)],
    ["other-leads", "Other leads", otherLeadsHtml(subject)],
    ["rules", "The rules", await rulesHtml(subject)],
    ["warmup", "Warmup", warmupHtml(subject)],
    ["data", "The data", listHtml(describeReading(subject.notes))],
    ["units", "Each unit", heldOut && livesHtml(shown, heldOut, subject.notes.frameMs)],
  ];
  const sections = bodies.filter(([, , body]) => body);
  const sources = list(
    subject.sources.map((path) => basename(path)),
    3,
  );
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>forewarn: ${sources}</title>
<style>${new Html(STYLE_SHEET)}</style>
<header>
<p class="note">forewarn report on ${sources}</p>
${heldOut ? verdictHtml(heldOut, subject) : html`<h1>This monitor is untested</h1><p>${TOO_FEW_TO_CHECK}</p>`}
${warningsHtml(subject.warnings)}
<nav>${sections.map(([id, title]) => html`<a href="#${id}">${title}</a>`)}</nav>
</header>
${sections.map(([id, title, body]) => html`<section id="${id}"><h2>${title}</h2>\n${body}</section>\n`)}
</html>
`.markup;
}

function verdictHtml(trial: Trial, { study }: Subject): Html {
  const { failures, misses, leadQuartiles, survivors, falseAlarms } = trial.summary;
  const typically = misses < failures && `, typically ${spellSpan(Math.round(leadQuartiles[1]), paceOf(trial))} ahead`;
  const headline =
    failures > 0
      ? html`Warned of ${figure(failures - misses)} of ${counted(failures, "failure")}${typically}`
      : `${counted(falseAlarms, "false alarm")} in ${counted(survivors, "life", "lives")} without a failure`;
  const tiles: [title: string, note: string, value: (summary: Summary) => string][] = [
    [
      "On time",
      `${spellSpan(onTimeRange(trial.wanted.lead), paceOf(trial))} ahead`,
      (all) => percent(all.onTime / failures),
    ],
    ["Lead error", `frames from the wanted ${figure(trial.wanted.lead)}`, (all) => figure(all.leadError)],
    ["Missed", `of ${counted(failures, "failure")}`, (all) => (failures > 0 ? figure(all.misses) : "-")],
    survivors > 0
      ? ["False alarms", `in ${counted(survivors, "sound life", "sound lives")}`, (all) => figure(all.falseAlarms)]
      : ["False alarms", "untested: every life failed", () => "-"],
  ];
  const tilesHtml = tiles.map(([title, note, value]) => {
    const rival = study.threshold ? value(study.threshold.summary) : "-";
    return html`<div class="tile">${title}<b>${value(trial.summary)}</b>${note}
${rival !== "-" && html`<i>Tuned threshold: ${rival}</i>`}</div>`;
  });
  return html`<h1>${headline}</h1>
<p class="note">${describeMethod(trial)}.</p>
<div class="tiles">${tilesHtml}</div>`;
}

function warningsHtml(warnings: readonly string[]): Html | undefined {
  if (warnings.length === 0) return undefined;
  const more = warnings.length > MOST_WARNINGS ? [`And ${warnings.length - MOST_WARNINGS} more.`] : [];
  return html`<div class="caution">${listHtml([...warnings.slice(0, MOST_WARNINGS), ...more])}</div>`;
}

function leadsHtml({ study, notes }: Subject): Html | undefined {
  if (!study.heldOut?.summary.failures) return undefined;
  const contenders = contendersOf(study);
  const grades: Grade[] = ["late", "on time", "early"];
  const baselines = html`<p class="note">The threshold is the best level of the best single sensor, smoothed and
corrected for operating regime. The service interval is an age that nine in ten failures come after, if the false
alarms allow it. Both were tuned without the units that they are tested on.</p>`;
  return html`<p>Bars count failures by the <b>lead</b> of their first alarm: the frames that were left. A frame is one
reading of each sensor${notes.frameMs && `; here they are ${formatDuration(notes.frameMs)} apart`}. The <b>lead error</b> is the usual
distance from the wanted lead, a miss counting as a lead of 0.</p>
<figure><div class="key">${grades.map(swatch)}</div>
<div class="scroll">${new Html(leadChart(trialsOf(study)))}</div></figure>
${tableHtml(comparisonTable("", contenders, study.heldOut))}
${study.threshold && baselines}
${listHtml([...describeEstimate(study.heldOut), ...describeDoubt(study.heldOut)])}`;
}

function errorsHtml(trial: Trial, shown: readonly TestedLife[]): Html {
  const { summary } = trial;
  const line = (title: string, grade: Grade, count: number) => {
    const lives = shown.filter((tested) => tested.grade === grade).slice(0, MOST_LINKS);
    const links = lives.map(({ anchor, life }, at) => html`${at > 0 && ", "}<a href="#${anchor}">${life.unit}</a>`);
    const more = count > lives.length && ` and ${figure(count - lives.length)} more`;
    return count > 0 && html`<li><b>${title}: ${figure(count)}.</b> Unit${count > 1 && "s"} ${links}${more}.</li>`;
  };
  return html`${summary.failures > 0 && summary.onTime === summary.failures && html`<p>Every warning came on time.</p>`}
<ul>
${line("Missed", "missed", summary.misses)}
${line("Warned late", "late", summary.late)}
${line("Warned early", "early", summary.early)}
${line("False alarms", "false alarm", summary.falseAlarms)}
</ul>
<p>${describeFalseAlarms(trial)}</p>`;
}

function otherLeadsHtml({ study }: Subject): Html | undefined {
  if (!study.otherLeads?.length) return undefined;
  const rows = study.otherLeads.map((trial) => {
    const { lead } = trial.wanted;
    return {
      name: spellSpan(lead, paceOf(trial)) + (lead === study.goal.lead ? ", as now" : ""),
      summary: trial.summary,
    };
  });
  const { failures } = rows[0].summary;
  return html`<p>What training with another <code>--lead</code> gives. Each row is learned anew, and tested on the same
${counted(failures, "held-out failure")}.</p>
${tableHtml(comparisonTable("Wanted lead", rows, study.otherLeads[0]))}`;
}

function warmupHtml({ study: { fit, goal } }: Subject): Html | undefined {
  if (!fit?.rounds.length) return undefined;
  return html`<p>Each round adds to the pool. These leads are measured on the lives that it learns from, so they may be
better than those above; the dashed line is the wanted lead. It stopped because ${fit.stopped}.</p>
<figure class="columns">${warmupCharts(fit.rounds, goal.lead).map((chart) => new Html(chart))}</figure>`;
}
