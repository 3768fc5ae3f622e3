import type { Series } from "../../health/status.ts";
import { html, type Markup } from "./markup.ts";

/** The drawing is stretched to fit, so these are only its own coordinates. */
const SIZE = 100;
const MARGIN = 6;

/** A series as a line, broken where it has no value, over a dashed one at what was expected. */
export function sparkline({ name, unit = "", values, now, span, expected }: Series): Markup {
  const known = [...values, expected ?? Number.NaN].filter(Number.isFinite);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const x = (point: number) => ((SIZE * point) / Math.max(values.length - 1, 1)).toFixed(1);
  const y = (value: number) =>
    (high > low ? MARGIN + ((SIZE - 2 * MARGIN) * (high - value)) / (high - low) : SIZE / 2).toFixed(1);
  const path = values.map((value, point) => {
    if (!Number.isFinite(value)) return "";
    // A stroke of no length still shows as a dot.
    return Number.isFinite(values[point - 1]) ? `L${x(point)} ${y(value)}` : `M${x(point)} ${y(value)}h0`;
  });
  return html`<figure>
<figcaption><span>${name}</span> <b>${now}</b></figcaption>
<svg viewBox="0 0 ${SIZE} ${SIZE}" preserveAspectRatio="none" role="img" aria-label="${name} over the last ${span}">
${expected !== undefined && html`<path class="expected" d="M0 ${y(expected)}H${SIZE}"/>`}<path d="${path}"/></svg>
<small>Last ${span}${expected !== undefined && `. Dashed: normal, ${Number(expected.toPrecision(4))} ${unit}`}</small>
</figure>`;
}
