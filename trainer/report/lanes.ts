/**
 * Charts as lanes over one axis. Only the marks are SVG, stretched to the page's width. All text is HTML, so that it
 * wraps and keeps its size on a phone or on paper, and no label is ever cut.
 */
import { area, line } from "d3-shape";
import { type Html, html } from "../../core/html.ts";

/** NaN breaks a line. */
export type Point = readonly [x: number, y: number];
export type Band = readonly [x: number, low: number, high: number];
export type Block = readonly [from: number, to: number, height?: number];

/** `look` is its classes in the style sheet. A block with no height fills the lane. */
export type Mark = { readonly look: string } & (
  | { readonly line: readonly Point[] }
  | { readonly band: readonly Band[] }
  | { readonly blocks: readonly Block[] }
  | { readonly rule: number }
);

export interface Lane {
  readonly name: string;
  /** At the right of the name. By default, the least and greatest value. */
  readonly note?: string;
  /** In pixels. */
  readonly height: number;
  readonly marks: readonly Mark[];
  /** Values that the scale takes in, whether or not a mark has them. */
  readonly spanning?: readonly number[];
}

export interface Axis {
  readonly from: number;
  readonly to: number;
  readonly ticks: readonly (readonly [x: number, label: string])[];
}

const WIDTH = 1000;
/** So that a single frame of a long life still shows. */
const LEAST_BLOCK = 3;

/** `overlay` is drawn across every lane. */
export function chartHtml(title: string, lanes: readonly Lane[], axis: Axis, overlay: readonly Mark[] = []): Html {
  const shareOf = (x: number) => (x - axis.from) / (axis.to - axis.from || 1);
  const ticks = axis.ticks.map(([x, label]) => {
    const percent = (100 * shareOf(x)).toFixed(1);
    return html`<span style="left:${percent}%;translate:-${percent}%;width:max-content">${label}</span>`;
  });
  const drawn = lanes.map((lane) => laneHtml(lane, (x) => WIDTH * shareOf(x), overlay));
  return html`<div class="lanes" role="img" aria-label="${title}">${drawn}<div class="axis">${ticks}</div></div>`;
}

function laneHtml(
  { name, note, height, marks, spanning = [] }: Lane,
  xOf: (x: number) => number,
  overlay: readonly Mark[],
) {
  const values = [...spanning, ...marks.flatMap(valuesOf)].filter(Number.isFinite);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const yOf = (value: number) => (low < high ? 1 + ((height - 2) * (high - value)) / (high - low) : height / 2);
  const paths = [...marks, ...overlay].map(
    (mark) => html`<path class="${mark.look}" d="${pathOf(mark, xOf, yOf, height)}"/>`,
  );
  const extent =
    values.length === 0 ? "" : [...new Set([low, high].map((end) => Number(end.toPrecision(5))))].join(" to ");
  return html`<div class="lane"><p><b>${name}</b><span>${note ?? extent}</span></p><svg height="${height}"
viewBox="0 0 ${WIDTH} ${height}" preserveAspectRatio="none">${paths}</svg></div>`;
}

function valuesOf(mark: Mark): number[] {
  if ("line" in mark) return mark.line.map(([, y]) => y);
  if ("band" in mark) return mark.band.flatMap(([, low, high]) => [low, high]);
  return "blocks" in mark ? mark.blocks.flatMap(([, , height]) => height ?? []) : [];
}

function pathOf(mark: Mark, xOf: (x: number) => number, yOf: (value: number) => number, height: number): string {
  const isWhole = (numbers: readonly number[]) => numbers.every(Number.isFinite);
  if ("rule" in mark) return `M${xOf(mark.rule).toFixed(1)},0V${height}`;
  if ("line" in mark)
    return (
      line<Point>(
        ([x]) => xOf(x),
        ([, y]) => yOf(y),
      )
        .defined(isWhole)
        .digits(1)(mark.line) ?? ""
    );
  if ("band" in mark) {
    const shape = area<Band>(
      ([x]) => xOf(x),
      ([, low]) => yOf(low),
      ([, , high]) => yOf(high),
    );
    return shape.defined(isWhole).digits(1)(mark.band) ?? "";
  }
  const blocks = mark.blocks.map(([from, to, top]) => {
    const width = Math.max(LEAST_BLOCK, xOf(to) - xOf(from));
    const [x, y] = [Math.min(xOf(from), WIDTH - width), top === undefined ? 0 : yOf(top)];
    // The far edge is given whole: a rounded start plus a rounded width can pass the end of the lane.
    return `M${x.toFixed(1)},${height}V${y.toFixed(1)}H${(x + width).toFixed(1)}V${height}z`;
  });
  return blocks.join("");
}
