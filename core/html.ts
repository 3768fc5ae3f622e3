/** HTML in which every value is text, unless it is `Html` already. */
import { escape as escapeHtml } from "html-escaper";
import { printable } from "./cells.ts";

export class Html {
  constructor(readonly markup: string) {}
}

type Content = Html | string | number | false | undefined | readonly Content[];

export function html(pieces: TemplateStringsArray, ...contents: Content[]): Html {
  return new Html(String.raw({ raw: pieces }, ...contents.map(render)));
}

function render(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (content === false || content === undefined) return "";
  return typeof content === "object" ? content.map(render).join("") : escapeHtml(printable(String(content)));
}
