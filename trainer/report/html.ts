/** HTML in which text stays text: whatever goes into a template is escaped, unless it is `Html` already. */
import { escape as escapeHtml } from "html-escaper";
import type { Table } from "./findings.ts";

export class Html {
  constructor(readonly markup: string) {}
}

type Content = Html | string | number | false | undefined | readonly Content[];

export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(String.raw({ raw: parts }, ...values.map(markupOf)));
}

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(markupOf).join("");
  return content === undefined || content === false ? "" : escapeHtml(String(content));
}

export function tableHtml({ header, rows }: Table): Html {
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
