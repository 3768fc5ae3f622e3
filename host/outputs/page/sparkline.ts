import { type Html, html } from "../../../core/html.ts";
import type { Series } from "../../health/status.ts";

/** The drawing is stretched to fit, so these are only its own coordinates. */
const HEIGHT = 100;
const MARGIN = 6;

/** A series as a line, broken where it has no value, over a dashed one at what was expected. */
export function sparkline({ name, unit = "", values, now, span, expected }: Series): Html {
  const known = [...values, expected ?? Number.NaN].filter(Number.isFinite);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const y = (value: number) =>
    Math.round(high > low ? MARGIN + ((HEIGHT - 2 * MARGIN) * (high - value)) / (high - low) : HEIGHT / 2);
  const strokes = values.map((value, x) => {
    if (!Number.isFinite(value)) return "";
    // A stroke of no length still shows as a dot.
    return Number.isFinite(values[x - 1]) ? ` ${x},${y(value)}` : `M${x},${y(value)}L${x},${y(value)}`;
  });
  const width = Math.max(values.length - 1, 1);
  return html`<figure>
<figcaption><span>${name}</span> <b>${now}</b></figcaption>
<svg viewBox="0 0 ${width} ${HEIGHT}" preserveAspectRatio="none" role="img" aria-label="${name} over the last ${span}">
${expected !== undefined && html`<path class="expected" d="M0 ${y(expected)}H${width}"/>`}<path d="${strokes.join("")}"/></svg>
<small>Last ${span}${expected !== undefined && `. Dashed: normal, ${Number(expected.toPrecision(4))} ${unit}`}</small>
</figure>`;
}
