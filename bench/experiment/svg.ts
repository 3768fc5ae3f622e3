/** Charts as static SVG text. For the figures of docs/paper.md. */
import { type PlotOptions, plot } from "@observablehq/plot";
import { parseHTML } from "linkedom";

/**
 * One `<svg>` element, fit for a page or for a file of its own. Label the marks directly:
 * Plot's `title`, `caption` and `legend` options would wrap the drawing in HTML.
 */
export function plotSvg(options: PlotOptions): string {
  const { document } = parseHTML("<!doctype html><html><body></body></html>");
  const svg = plot({ ...options, document });
  svg.setAttribute("xmlns", "http://www.w3.org/2000/svg");
  return svg.outerHTML;
}
