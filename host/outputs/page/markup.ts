/** HTML in which every value is text, unless it is markup made here. */
import { escape as escapeHtml } from "html-escaper";
import { printable } from "../../../core/cells.ts";

export class Markup {
  constructor(readonly source: string) {}
}

type Content = Markup | string | number | false | undefined | readonly Content[];

export function html(pieces: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(String.raw({ raw: pieces }, ...contents.map(render)));
}

function render(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (content === false || content === undefined) return "";
  return typeof content === "object" ? content.map(render).join("") : escapeHtml(printable(String(content)));
}
