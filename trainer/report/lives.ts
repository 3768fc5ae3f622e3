/** The report's tested lives: a roll of all that went wrong, and rows that open into timelines. */
import { group } from "d3-array";
import { type Html, html } from "../../core/html.ts";
import { spellSpan } from "../../core/spans.ts";
import { counted } from "../../core/wording.ts";
import type { Monitor } from "../../host/runtime/monitor.ts";
import type { Life } from "../data/fleet.ts";
import type { Split, Trial } from "../evaluation/trial.ts";
import { ruleInEnglish } from "../logic/rendering/english.ts";
import { parsePool } from "../logic/syntax/parse.ts";
import type { Pool } from "../logic/syntax/syntax.ts";
import { type Grade, gradeOf, leadOf, type Outcome } from "../scoring/summary.ts";
import { linesHtml } from "./html.ts";
import { classOf, GRADES } from "./style.ts";
import { testimonyAt } from "./testimony.ts";
import { timelineHtml } from "./timeline.ts";
import { spellFrame } from "./when.ts";

/** A timeline takes up to about 25 KB. */
const MOST_TIMELINES = 300;
/** Of each grade. */
const UNFOLDED_ROWS = 8;
/** A timeline reaches this many horizons to each side of the alarm, and at least this many frames. */
const REACH = { horizons: 6, frames: 600 };
const ENDINGS = { failed: "failure", repaired: "repair", open: "end of the record" };
const ROLLS: readonly [title: string, grade: Grade][] = [
  ["Missed", "missed"],
  ["False alarms", "false alarm"],
  ["Warned late", "late"],
  ["Warned early", "early"],
];

export interface TestedLife {
  readonly split: Split;
  readonly life: Life;
  readonly outcome: Outcome;
  readonly grade: Grade;
  /** Its unit, with its component, and its number where the unit has several lives. */
  readonly name: string;
  /** The id of its timeline, if it has one. A link to that opens the row. */
  readonly anchor?: string;
}

/** Worst first. In a large fleet the timelines are shared evenly among the grades, so that each kind is shown. */
export function testedLives({ splits, wanted }: Trial): TestedLife[] {
  const all = splits.flatMap((split) =>
    split.outcomes.map((outcome, at) => ({
      split,
      life: split.test.lives[at],
      outcome,
      grade: gradeOf(outcome, wanted),
    })),
  );
  const named = [...group(all, ({ life }) => [life.unit, life.component].filter(Boolean).join(", "))].flatMap(
    ([name, own]) =>
      own.map((tested, at) => {
        // A check in time order leaves out the first lives, so a number would mislead. The date tells them apart.
        return { ...tested, name: own.length > 1 && !tested.split.inTime ? `${name}, life ${at + 1}` : name };
      }),
  );
  const error = ({ outcome }: TestedLife) => Math.abs(leadOf(outcome) - wanted.lead);
  const byGrade = GRADES.map((grade) =>
    named.filter((tested) => tested.grade === grade).sort((one, other) => error(other) - error(one)),
  );
  let each = MOST_TIMELINES;
  while (byGrade.reduce((count, lives) => count + Math.min(each, lives.length), 0) > MOST_TIMELINES) each--;
  return byGrade.flatMap((lives, grade) =>
    lives.map((tested, at) => (at < each ? { ...tested, anchor: `life-${grade}-${at}` } : tested)),
  );
}

export function swatch(grade: Grade): Html {
  return html`<span><i class="swatch ${classOf(grade)}"></i>${grade}</span>`;
}

function storyOf({ split: { test }, life, outcome }: TestedLife): string {
  const { alarmFrame, frameCount, ending } = outcome;
  const end = `the ${ENDINGS[ending]} at ${spellFrame(frameCount, life, test)}`;
  if (alarmFrame === undefined) return `no alarm before ${end}`;
  if (leadOf(outcome) === 0) return `alarm only at ${end}`;
  return `alarm at ${spellFrame(alarmFrame, life, test)}, ${spellSpan(leadOf(outcome), test)} before the ${ENDINGS[ending]}`;
}

/** Every life that was not warned of on time, and every false alarm. */
export function rollsHtml(lives: readonly TestedLife[]): Html[] {
  return ROLLS.flatMap(([title, grade], position) => {
    const own = lives.filter((tested) => tested.grade === grade);
    const items = own.map((tested) => {
      const { anchor, name } = tested;
      return html`<li>${anchor ? html`<a href="#${anchor}">${name}</a>` : name}: ${storyOf(tested)}</li>`;
    });
    const isOpen = position < 2 || own.length <= UNFOLDED_ROWS;
    return own.length === 0
      ? []
      : html`<details ${isOpen && "open"}><summary><b>${title}: ${counted(own.length, "life", "lives")}</b></summary><ul class="roll">${items}</ul></details>`;
  });
}

export function livesHtml(lives: readonly TestedLife[], trial: Trial): Html {
  const shown = lives.filter(({ anchor }) => anchor);
  const pools = new Map(
    trial.splits.map(({ monitor }): [Monitor, Pool] => [monitor, parsePool(monitor.description.text)]),
  );
  const groups = GRADES.map((grade) => {
    const rows = shown
      .filter((tested) => tested.grade === grade)
      .map((tested, at) => lifeHtml(tested, pools.get(tested.split.monitor) as Pool, trial, at === 0));
    const folded = rows.splice(UNFOLDED_ROWS);
    const more = html`<details><summary class="note">${folded.length} more: ${grade}</summary>${folded}</details>`;
    return html`${rows}${folded.length > 0 && more}`;
  });
  const [{ monitor, fit }] = trial.splits;
  const left = lives.length - shown.length;
  const sentences = [
    "The worst come first; click a row for its timeline.",
    "It shows the sensors that the alarm blames, each against a green band of what is normal.",
    monitor.description.horizon && "The blue line is the estimate of remaining life, and the dashed one the truth.",
    fit && "Each life is run by the monitor that was learned without it, so its rule may differ from those above.",
    left > 0 && `${counted(left, "more life", "more lives")} did no worse than those of their kind here.`,
  ];
  return html`<p class="note">${sentences.filter(Boolean).join(" ")}</p>${groups}`;
}

function lifeHtml(tested: TestedLife, pool: Pool, { wanted }: Trial, open: boolean): Html {
  const { split, life, outcome, grade, name, anchor } = tested;
  const { frameCount, alarmFrame } = outcome;
  const focus = alarmFrame ?? frameCount;
  const reach = Math.max(REACH.frames, REACH.horizons * wanted.horizon);
  const { alarm, gauges } = testimonyAt(focus, split.monitor, split.test, life);
  const scene = { first: Math.max(1, focus - reach), last: Math.min(frameCount, focus + reach), alarmFrame, gauges };
  const told =
    alarm &&
    html`<p class="told">${alarm.summary}</p><p class="note rule">The rule: ${linesHtml(ruleInEnglish(pool.rules[alarm.rule], pool))}</p>`;
  return html`<details class="life" ${open && "open"}><summary><b>Unit ${name}</b>${swatch(grade)}
<span class="story">${storyOf(tested)}</span></summary>
<figure id="${anchor}">${told}${timelineHtml(split.monitor, split.test, life, scene)}</figure></details>
`;
}
