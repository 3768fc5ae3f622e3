/** The report's account of the pool: plain English beside the rule text, and the trees drawn. */
import { counted } from "../../core/wording.ts";
import { drawingsOf, svgOf } from "../logic/rendering/drawings.ts";
import { channelAndTreesInEnglish, ruleInEnglish } from "../logic/rendering/english.ts";
import { measurePool } from "../logic/syntax/measure.ts";
import { parsePool } from "../logic/syntax/parse.ts";
import { printQuantity, printRule } from "../logic/syntax/print.ts";
import { type Channel, formulasOf, namesIn, type Pool, quantitiesOf } from "../logic/syntax/syntax.ts";
import { type Html, html, listHtml } from "./html.ts";
import type { Subject } from "./subject.ts";

const MOST_DRAWINGS = 60;

export async function rulesHtml({ monitor, study, changes }: Subject): Promise<Html> {
  const pool = parsePool(monitor.description.text);
  const { formulas, trees } = measurePool(pool);
  const rules = pool.rules.map((rule) => pairHtml(`${rule.name}.`, ` ${ruleInEnglish(rule, pool)}`, printRule(rule)));
  const main = mainChannels(pool);
  const rest = pool.channels.filter((channel) => !main.includes(channel));
  const channelHtml = (channel: Channel) => {
    const english = channelAndTreesInEnglish(channel, pool);
    const name = english.startsWith(channel.name) ? channel.name : "";
    return pairHtml(name, english.slice(name.length), printQuantity(channel.value));
  };
  const folded = html`<details id="channels">
<summary>${counted(rest.length, "more value")} that it works out on the way</summary>
${rest.map(channelHtml)}</details>`;
  return html`<p>The monitor alarms when any rule fires. It has ${counted(rules.length, "rule")},
${counted(trees, "tree")} and ${counted(formulas, "formula")}.
${study.heldOut?.heats[0].fit && "It was learned from all the data, so it may differ from those that were tested."}</p>
${changes && html`<h3>Changes from the old monitor</h3>${listHtml(changes)}`}
${rules}
${pool.channels.length > 0 && html`<h3>What they rest on</h3>`}
${main.map(channelHtml)}
${rest.length > 0 && folded}
${await drawingsHtml(pool)}`;
}

/** Those that the rules name, the estimate, and the indices that say which sensors count. */
function mainChannels({ channels, rules, estimate }: Pool): Channel[] {
  const named = namesIn(rules.flatMap(formulasOf));
  const isIndex = ({ value }: Channel) => quantitiesOf(value).some((part) => "inputs" in part && part.name === "index");
  return channels.filter(
    (channel) => named.has(channel.name) || channel.name === estimate?.channel || isIndex(channel),
  );
}

/** The English has a line for each item of a list, which hangs from its dash. */
function pairHtml(name: string, english: string, text: string): Html {
  const [opening, ...lines] = english.split("\n");
  const rest = lines.map((line) => html`<p ${/^ +- /.test(line) && html`class="item"`}>${line}</p>`);
  return html`<div class="pair"><div><p><b>${name}</b>${opening}</p>${rest}</div><pre>${text}</pre></div>\n`;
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
