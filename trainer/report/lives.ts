/** The report's list of tested lives, each of which opens into its timeline. */

import { spellSpan } from "../../core/spans.ts";
import { counted } from "../../core/wording.ts";
import type { Life } from "../data/fleet.ts";
import type { Heat, Trial } from "../evaluation/trial.ts";
import { type Grade, gradeOf, leadOf, type Outcome } from "../scoring/summary.ts";
import { Html, html } from "./html.ts";
import { lanesOf } from "./lanes.ts";
import { GRADE_COLOURS } from "./style.ts";
import { timelineChart } from "./timeline.ts";

/** A timeline takes up to about 30 KB. */
const MOST_TIMELINES = 300;
/** Of each grade. */
const UNFOLDED_ROWS = 8;
const ENDINGS = { failed: "failure", repaired: "repair", open: "end of the record" };

export interface TestedLife {
  readonly heat: Heat;
  readonly life: Life;
  readonly outcome: Outcome;
  readonly grade: Grade;
  /** The id of its timeline, so that a link opens the row. */
  readonly anchor: string;
}

/** Worst first. A large fleet is cut down evenly across the grades, so that each kind of outcome is still shown. */
export function livesToShow({ heats, wanted }: Trial): TestedLife[] {
  const all = heats.flatMap((heat, fold) =>
    heat.outcomes.map((outcome, at) => {
      return {
        heat,
        life: heat.test.lives[at],
        outcome,
        grade: gradeOf(outcome, wanted),
        anchor: `life-${fold}-${at}`,
      };
    }),
  );
  const error = ({ outcome }: TestedLife) => Math.abs(leadOf(outcome) - wanted.lead);
  const byGrade = Object.keys(GRADE_COLOURS).map((grade) =>
    all.filter((tested) => tested.grade === grade).sort((one, other) => error(other) - error(one)),
  );
  let each = MOST_TIMELINES;
  while (byGrade.flatMap((group) => group.slice(0, each)).length > MOST_TIMELINES) each--;
  return byGrade.flatMap((group) => group.slice(0, each));
}

export function swatch(grade: Grade): Html {
  return html`<span><i class="swatch" style="background:${GRADE_COLOURS[grade]}"></i>${grade}</span>`;
}

export function livesHtml(shown: readonly TestedLife[], trial: Trial, frameMs?: number): Html {
  const longest = Math.max(...shown.map(({ life }) => life.frameCount));
  const left = trial.summary.lives - shown.length;
  const groups = Object.keys(GRADE_COLOURS).map((grade) => {
    const rows = shown
      .filter((tested) => tested.grade === grade)
      .map((tested, at) => lifeHtml(tested, trial, { longest, frameMs, open: at === 0 }));
    const folded = rows.splice(UNFOLDED_ROWS);
    const more = html`<details><summary class="note">${folded.length} more: ${grade}</summary>${folded}</details>`;
    return html`${rows}${folded.length > 0 && more}`;
  });
  const [{ monitor, fit }] = trial.heats;
  const sentences = [
    "The worst come first; click a row for its timeline.",
    "It shows the frames where each rule fired, and the events and sensors that changed most.",
    monitor.description.estimate && "The blue line is the estimate of remaining life, and the dashed one the truth.",
    fit && "Each unit is run by the monitor that was learned without it.",
    left > 0 &&
      `${counted(left, "more life", "more lives")} did no worse than those of their kind here; --json lists all.`,
  ];
  return html`<p class="note">${sentences.filter(Boolean).join(" ")}</p>${groups}`;
}

interface RowSetting {
  /** The frames of the longest life, to which the bars are scaled. */
  readonly longest: number;
  readonly frameMs?: number;
  readonly open: boolean;
}

function lifeHtml(
  { heat, life, outcome, grade, anchor }: TestedLife,
  trial: Trial,
  { longest, frameMs, open }: RowSetting,
) {
  const { lead, horizon } = trial.wanted;
  const { frameCount, alarmFrame } = outcome;
  const turn = Math.max((alarmFrame ?? frameCount - lead) - Math.ceil(lead / 3), 1);
  const lanes = lanesOf(heat.monitor, heat.test, life, turn);
  const chart = timelineChart(lanes, outcome, horizon);
  const share = (frames: number, of: number) => ((100 * frames) / of).toFixed(1);
  const when = leadOf(outcome) === 0 ? "only at" : `${spellSpan(leadOf(outcome), { spacingMs: frameMs })} before`;
  const story =
    alarmFrame === undefined
      ? `No alarm in ${spellSpan(frameCount, { spacingMs: frameMs })}`
      : `${lanes.rules[0].name} fired ${when} the ${ENDINGS[life.ending]}`;
  return html`<details class="life" ${open && "open"}><summary><b>Unit ${life.unit}</b>${swatch(grade)}
<span>${story}</span><span class="bar" style="width:${share(frameCount, longest)}%"><i
style="width:${share(leadOf(outcome), frameCount)}%;background:${GRADE_COLOURS[grade]}"></i></span></summary>
<figure class="scroll" id="${anchor}">${new Html(chart)}</figure></details>
`;
}
