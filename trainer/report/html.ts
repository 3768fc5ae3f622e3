/** The report's tables, lists and preformatted text. */

import { type Html, html } from "../../core/html.ts";
import type { HeadedRows } from "../../core/text-table.ts";

/** Text whose line ends are kept. */
export function linesHtml(text: string): Html[] {
  return text.split("\n").map((line, at) => (at > 0 ? html`\n${line}` : html`${line}`));
}

export function tableHtml({ header, rows }: HeadedRows): Html {
  const body = rows.map(
    ([name, ...cells]) => html`<tr><th>${name}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`,
  );
  return html`<div class="scroll"><table>
<thead><tr>${header.map((title) => html`<th>${title}</th>`)}</tr></thead>
<tbody>${body}</tbody>
</table></div>`;
}

export function listHtml(sentences: readonly string[]): Html {
  return html`<ul>${sentences.map((sentence) => html`<li>${sentence}</li>`)}</ul>`;
}
