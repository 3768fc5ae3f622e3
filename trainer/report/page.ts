/** The report: one HTML file with no script, that fetches nothing. */
import { basename } from "node:path";
import { Html, html } from "../../core/html.ts";
import { spellSpan } from "../../core/spans.ts";
import { counted, list } from "../../core/wording.ts";
import { fleetOf, type Life } from "../data/fleet.ts";
import { describeReading } from "../data/lives/notes.ts";
import { type Trial, trialOfComponent } from "../evaluation/trial.ts";
import type { Grade } from "../scoring/summary.ts";
import { falseAlarmChart, leadChart, warmupChart } from "./charts.ts";
import {
  comparisonTable,
  componentsOf,
  contendersOf,
  describeDoubt,
  describeEstimate,
  describeFalseAlarms,
  paceOf,
  trialsOf,
} from "./findings.ts";
import { listHtml, tableHtml } from "./html.ts";
import { livesHtml, rollsHtml, swatch, type TestedLife, testedLives } from "./lives.ts";
import { describeOmissions, smallestFaultsTable } from "./normal.ts";
import { rulesHtml } from "./rules.ts";
import { STYLE_SHEET } from "./style.ts";
import type { Subject } from "./subject.ts";
import { timelineHtml } from "./timeline.ts";
import { verdictHtml } from "./verdict.ts";

const MOST_WARNINGS = 20;
/** Expected against actual is drawn for this many signals, over this many of a life's last frames. */
const NORMAL_VIEW = { signals: 24, frames: 2000 };

export async function reportHtml(subject: Subject): Promise<string> {
  const { heldOut } = subject.study;
  const lives = heldOut ? testedLives(heldOut) : [];
  const bodies: [id: string, title: string, body: Html | undefined][] = [
    ["leads", "How early it warns", leadsHtml(subject)],
    ["components", "Each component", heldOut && componentsHtml(heldOut)],
    ["rules", "The rules", await rulesHtml(subject)],
    ["normal", "Expected against actual", normalHtml(subject)],
    ["errors", "Misses and false alarms", heldOut && errorsHtml(heldOut, lives)],
    ["other-leads", "Other leads", otherLeadsHtml(subject)],
    ["warmup", "Warmup", warmupHtml(subject)],
    ["data", "The data", listHtml(describeReading(subject.notes))],
    ["units", "Each unit", heldOut && livesHtml(lives, heldOut)],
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
${verdictHtml(subject.study)}
${warningsHtml(subject.warnings)}
<nav>${sections.map(([id, title]) => html`<a href="#${id}">${title}</a>`)}</nav>
</header>
${sections.map(([id, title, body]) => html`<section id="${id}"><h2>${title}</h2>\n${body}</section>\n`)}
</html>
`.markup;
}

function warningsHtml(warnings: readonly string[]): Html | undefined {
  if (warnings.length === 0) return undefined;
  const more = warnings.length > MOST_WARNINGS ? [`And ${warnings.length - MOST_WARNINGS} more.`] : [];
  return html`<div class="caution">${listHtml([...warnings.slice(0, MOST_WARNINGS), ...more])}</div>`;
}

function leadsHtml({ study }: Subject): Html | undefined {
  if (!study.heldOut?.summary.failures) return undefined;
  const contenders = contendersOf(study);
  const grades: Grade[] = ["late", "on time", "early"];
  const baselines = html`<p class="note">The threshold is the best level of the best single sensor, smoothed and
corrected for operating regime. The service interval is an age that nine in ten failures come after, if the false
alarms allow it. Both were tuned without the units that they are tested on.</p>`;
  return html`<p>Bars count failures by the <b>lead</b> of their first alarm: the time that was left. The dashed line is the
wanted lead, and the <b>lead error</b> is the usual distance from it, a miss counting as a lead of 0. The last bar holds all longer leads.</p>
<figure><div class="key">${grades.map(swatch)}</div>${leadChart(trialsOf(study))}</figure>
${tableHtml(comparisonTable("", contenders, study.heldOut))}
${study.threshold && baselines}
${listHtml([...describeEstimate(study.heldOut), ...describeDoubt(study.heldOut)])}`;
}

function componentsHtml(trial: Trial): Html | undefined {
  const components = componentsOf(trial);
  if (components.length === 0) return undefined;
  const rivals = (trial.splits[0].test.components ?? []).map((name) => ({
    name,
    trial: trialOfComponent(trial, name),
  }));
  return html`<p>A failure counts as warned of only by an alarm for the component that failed.</p>
${tableHtml(comparisonTable("Component", components, trial))}
${trial.summary.failures > 0 && html`<figure>${leadChart(rivals)}</figure>`}`;
}

/** On a held-out life where there is one, and else on the history that the monitor learned from. */
function normalHtml({ study, monitor: own }: Subject): Html | undefined {
  const [split] = study.heldOut?.splits ?? [];
  const [monitor, fleet] = split ? [split.monitor, split.test] : [own, study.fleet];
  const { gauges = [], judged = [] } = monitor.description.clues ?? {};
  const shown = judged.flatMap(([gauge]) => gauges[gauge] ?? []).slice(0, NORMAL_VIEW.signals);
  const longer = (one: Life, other: Life) => (other.frameCount > one.frameCount ? other : one);
  const { lives } = fleet ? fleetOf(fleet) : { lives: [] };
  if (!fleet || shown.length === 0 || lives.length === 0) return undefined;
  const life = lives.reduce(longer);
  const scene = { first: Math.max(1, life.frameCount - NORMAL_VIEW.frames), last: life.frameCount, gauges: shown };
  const check = study.fleet && study.fit?.normal;
  return html`<p>Each signal of unit ${life.unit}${!split && ", which the monitor learned from"}, against a green band of what its rule
expects under the same conditions.</p>
<figure>${timelineHtml(monitor, fleet, life, scene)}</figure>
${check && [tableHtml(smallestFaultsTable(check, fleet)), listHtml(describeOmissions(check, study.fleet))]}`;
}

function errorsHtml(trial: Trial, lives: readonly TestedLife[]): Html {
  const { failures, onTime, falseOnsets } = trial.summary;
  return html`${failures > 0 && onTime === failures && html`<p>Every warning came on time.</p>`}
<p>${describeFalseAlarms(trial)}</p>
${falseOnsets > 0 && html`<figure>${falseAlarmChart(trial)}</figure>`}
${rollsHtml(lives)}`;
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
  if (!fit || fit.rounds.length < 2) return undefined;
  return html`<p>Each round adds to the pool. These leads are measured on the lives that it learns from, so they may be
better than those above; the dashed line is the wanted lead. It stopped because ${fit.stopped}.</p>
<figure>${warmupChart(fit.rounds, goal.lead)}</figure>`;
}
