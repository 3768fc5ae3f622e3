import { type Html, html } from "./html.ts";
import type { Subject } from "./subject.ts";

export async function rulesHtml({ monitor }: Subject): Promise<Html> {
  return html`<pre>${monitor.description.text}</pre>`;
}
