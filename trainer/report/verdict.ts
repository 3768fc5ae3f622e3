/** The report's first screen: what the monitor achieved, and whether something simpler would do. */

import { type Html, html } from "../../core/html.ts";
import { figure, spellSpan, unitFor } from "../../core/spans.ts";
import { counted, series } from "../../core/wording.ts";
import type { Study } from "../evaluation/study.ts";
import type { Trial } from "../evaluation/trial.ts";
import type { Summary } from "../scoring/summary.ts";
import {
  beats,
  contendersOf,
  describeFalseAlarms,
  describeMethod,
  onTimeRange,
  paceOf,
  percent,
  TOO_FEW_TO_CHECK,
} from "./findings.ts";
import { describeLaterCheck } from "./normal.ts";

export function verdictHtml(study: Study): Html {
  const { heldOut, fit, fleet, goal } = study;
  if (heldOut) return testedHtml(heldOut, study);
  if (!fit?.normal || !fleet || goal.lead > 0) return html`<h1>This monitor is untested</h1><p>${TOO_FEW_TO_CHECK}</p>`;
  const judged = fit.pool.rules.filter(({ judges }) => judges !== undefined);
  return html`<h1>Learned what is normal for ${counted(judged.length, "signal")}</h1>
<p class="verdict">${describeLaterCheck(fit.normal, fleet)}</p>
<p class="note">The history has no failure, so nothing shows how early it warns.</p>`;
}

function testedHtml(trial: Trial, study: Study): Html {
  const { failures, misses, leadQuartiles, survivors, falseAlarms } = trial.summary;
  const method = html`<p class="note">${describeMethod(trial)}.</p>`;
  if (failures === 0) {
    return html`<h1>${counted(falseAlarms, "false alarm")} in ${counted(survivors, "life", "lives")} without a failure</h1>
<p class="verdict">${describeFalseAlarms(trial)}</p>${method}`;
  }
  const typically = misses < failures && `, typically ${spellSpan(Math.round(leadQuartiles[1]), paceOf(trial))} ahead`;
  return html`<h1>Warned of ${figure(failures - misses)} of ${counted(failures, "failure")}${typically}</h1>
<p class="verdict">${describeStanding(study)}</p>${method}
<div class="tiles">${tilesHtml(trial, study.threshold)}</div>`;
}

function describeStanding(study: Study): string {
  const [own, ...rivals] = contendersOf(study);
  if (rivals.length === 0) return "There is too little data to tune a baseline on.";
  const standingOf = (rival: Summary) => {
    if (beats(rival, own.summary)) return "loses to";
    return own.summary.onTime > rival.onTime && own.summary.recall >= rival.recall ? "beats" : "does not clearly beat";
  };
  const clauses = ["loses to", "does not clearly beat", "beats"].flatMap((standing) => {
    const names = rivals
      .filter(({ summary }) => standingOf(summary) === standing)
      .map(({ name }) => `the ${name.toLowerCase()}`);
    return names.length > 0 ? `${standing} ${series(names, "and")}` : [];
  });
  return `It ${clauses.join(", and ")}.`;
}

function tilesHtml(trial: Trial, threshold?: Trial): Html[] {
  const { failures, survivors } = trial.summary;
  const { lead } = trial.wanted;
  const { many, scale } = unitFor(lead, paceOf(trial));
  const tiles: [title: string, note: string, value: (summary: Summary) => string][] = [
    ["On time", `${spellSpan(onTimeRange(lead), paceOf(trial))} ahead`, (all) => percent(all.onTime / failures)],
    ["Lead error", `${many} from the wanted ${figure(lead * scale)}`, (all) => figure(all.leadError * scale)],
    ["Missed", `of ${counted(failures, "failure")}`, (all) => figure(all.misses)],
    survivors > 0
      ? ["False alarms", `in ${counted(survivors, "sound life", "sound lives")}`, (all) => figure(all.falseAlarms)]
      : ["False alarms", "untested: every life failed", () => "-"],
  ];
  return tiles.map(([title, note, value]) => {
    const rival = threshold ? value(threshold.summary) : "-";
    return html`<div class="tile">${title}<b>${value(trial.summary)}</b>${note}
${rival !== "-" && html`<i>Tuned threshold: ${rival}</i>`}</div>`;
  });
}
