import { hostname } from "node:os";
import { escape as escapeHtml } from "html-escaper";
import type { Status } from "../service/status.ts";
import { headline, statusTables, type Table } from "./tables.ts";

const STYLE = `
body { font: 15px/1.4 system-ui, sans-serif; margin: 2rem; color: #1c2024 }
table { border-collapse: collapse; margin: 1.5rem 0 }
th, td { text-align: left; padding: 0.3rem 0.8rem; border-bottom: 1px solid #d8dbdf }
p { padding: 0.5rem 0.8rem; background: #f0f1f3 }
.warn { background: #fff3c4 }
.bad { background: #ffdcd8 }`;

/** It has no script, and reloads itself, so that a dead host shows as a dead page. */
export function statusPage(status: Status): string {
  const title = escapeHtml(`forewarn on ${hostname()}`);
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="refresh" content="5">
<title>${title}</title>
<style>${STYLE}</style>
<h1>${title}</h1>
<p class="${status.healthy ? "good" : "bad"}">${escapeHtml(headline(status))}</p>
${statusTables(status).map(tableHtml).join("\n")}
</html>
`;
}

function tableHtml({ header, rows }: Table): string {
  const cellsHtml = (tag: string, cells: readonly string[]) =>
    cells.map((cell) => `<${tag}>${escapeHtml(cell)}</${tag}>`).join("");
  const body = rows.map(({ cells, level }) => `<tr class="${level}">${cellsHtml("td", cells)}</tr>`);
  return `<table>\n<tr>${cellsHtml("th", header)}</tr>\n${body.join("\n")}\n</table>`;
}
