/** The report's account of the pool: plain English, then the rule text with its trees drawn. */

import { type Html, html } from "../../core/html.ts";
import { counted } from "../../core/wording.ts";
import { drawingsOf, svgOf } from "../logic/rendering/drawings.ts";
import { tellPool } from "../logic/rendering/english.ts";
import { parsePool } from "../logic/syntax/parse.ts";
import type { Pool } from "../logic/syntax/syntax.ts";
import { linesHtml, listHtml, tableHtml } from "./html.ts";
import type { Subject } from "./subject.ts";

const MOST_DRAWINGS = 60;

export async function rulesHtml({ monitor, study, changes }: Subject): Promise<Html> {
  const { text } = monitor.description;
  const pool = parsePool(text);
  const { rules, sensors, channels, footnotes } = tellPool(pool);
  const [header, ...rows] = sensors;
  return html`<p>The monitor alarms when any of its ${counted(pool.rules.length, "rule")} fires.
${study.heldOut?.splits[0].fit && "It was learned from all the data, so it may differ from those that were tested."}</p>
${changes && html`<h3>Changes from the old monitor</h3>${listHtml(changes)}`}
${rules.map(({ name, english }) => html`<p class="rule"><b>${name}.</b> ${linesHtml(english)}</p>`)}
${header && tableHtml({ header, rows })}
${channels.map((english) => html`<p class="rule">${linesHtml(english)}</p>`)}
<p class="note">${footnotes.join(" ")}</p>
<details id="text"><summary>The rule text, to edit and compile</summary><pre>${linesHtml(text)}</pre>${await drawingsHtml(pool)}</details>`;
}

/** As images, so that the drawings' ids and styles cannot meet the page's. */
async function drawingsHtml(pool: Pool): Promise<Html | undefined> {
  const all = drawingsOf(pool);
  if (all.length === 0) return undefined;
  const shown = all.slice(0, MOST_DRAWINGS);
  const figures = (await svgOf(shown.map(({ dot }) => dot))).map((svg, at) => {
    const source = `data:image/svg+xml;base64,${Buffer.from(svg).toString("base64")}`;
    return html`<figure><img alt="${shown[at].title}" src="${source}"></figure>`;
  });
  const rest = `And ${all.length - shown.length} more, which forewarn inspect --svg draws.`;
  return html`<h3>Drawn out</h3>
<p class="note">Read a tree from the top: each box is a test, and its answers lead down to a result. The
numbers that trees give are parts of the value named above them.</p>
<div class="drawings">${figures}</div>
${all.length > shown.length && html`<p class="note">${rest}</p>`}`;
}
