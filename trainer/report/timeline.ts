/** One life as a chart: lanes stacked over one axis of frames. Heights are in pixels, so that it is a single plot. */
import * as Plot from "@observablehq/plot";
import type { Outcome } from "../scoring/summary.ts";
import type { Lanes, Point, Span } from "./lanes.ts";
import { ACCENT, ALARM, CHART, FAINT, INK, MUTED } from "./style.ts";
import { plotSvg } from "./svg.ts";

const HEIGHTS = { top: 24, estimate: 96, strip: 12, sensor: 46, gap: 12, axis: 26 };
const MARGINS = { marginLeft: 172, marginRight: 60 };
const LONGEST_LABEL = 26;

interface Label {
  readonly y: number;
  readonly text: string;
}

/** Lays lanes out from the top down, and gathers their marks. */
class Stack {
  readonly marks: Plot.Markish[] = [];
  readonly names: Label[] = [];
  readonly levels: Label[] = [];
  bottom = HEIGHTS.top;

  /** A lane of values from `low` to `high`. Gives the pixel of a value. */
  scale(name: string, height: number, low: number, high: number): (value: number) => number {
    const top = this.#claim(name, height);
    this.marks.push(Plot.rect([0], { y1: top - 2, y2: top + height + 2, fill: FAINT, fillOpacity: 0.3 }));
    if (low < high) this.levels.push({ y: top + 4, text: short(high) }, { y: top + height - 4, text: short(low) });
    else this.levels.push({ y: top + height / 2, text: low === high ? short(low) : "missing" });
    return (value) => Math.round(10 * (top + height * (low < high ? (high - value) / (high - low) : 0.5))) / 10;
  }

  line(points: readonly Point[], pixel: (value: number) => number, options: Plot.LineOptions): void {
    this.marks.push(Plot.line(points, { x: ([frame]) => frame, y: ([, value]) => pixel(value), ...options }));
  }

  /** One path for all spans: a rectangle each would take ten times the room. */
  strip(name: string, spans: readonly Span[], stroke: string, leastFrames: number): void {
    const middle = this.#claim(name, HEIGHTS.strip) + HEIGHTS.strip / 2;
    const points = spans.flatMap(([first, last]): Point[] => [
      [first - 0.5, middle],
      [Math.max(last + 0.5, first + leastFrames), middle],
      [last, Number.NaN],
    ]);
    this.line(points, Number, { stroke, strokeWidth: HEIGHTS.strip, strokeLinecap: "butt" });
  }

  #claim(name: string, height: number): number {
    const top = this.bottom;
    const text = name.length > LONGEST_LABEL ? `${name.slice(0, LONGEST_LABEL - 1)}…` : name;
    this.names.push({ y: top + height / 2, text });
    this.bottom += height + HEIGHTS.gap;
    return top;
  }
}

export function timelineChart(lanes: Lanes, outcome: Outcome, horizon: number): string {
  const { frameCount, alarmFrame } = outcome;
  const stack = new Stack();
  const thinnest = frameCount / 400;
  if (lanes.estimate) drawEstimate(stack, lanes.estimate, outcome, horizon);
  for (const { name, spans } of lanes.rules) stack.strip(`${name} fires`, spans, ALARM, thinnest);
  if (lanes.blind.length > 0) stack.strip("no verdict", lanes.blind, MUTED, thinnest);
  for (const { name, spans } of lanes.events) stack.strip(name, spans, ACCENT, thinnest);
  for (const { name, line } of lanes.sensors) {
    stack.line(line, stack.scale(name, HEIGHTS.sensor, ...extentOf(line)), { stroke: MUTED, strokeWidth: 1 });
  }
  const alarms = alarmFrame === undefined ? [] : [alarmFrame];
  const isAtStart = (alarmFrame ?? 0) < frameCount / 4;
  return plotSvg({
    ...CHART,
    ...MARGINS,
    className: "wide",
    ariaLabel: "The remaining life, rules and sensors of one life, frame by frame",
    height: stack.bottom + HEIGHTS.axis,
    marginTop: HEIGHTS.top - 4,
    marginBottom: HEIGHTS.axis,
    x: { domain: [0, frameCount], label: null, ticks: Math.min(8, frameCount), tickSize: 4, tickFormat: ",d" },
    y: { type: "identity", axis: null },
    marks: [
      Plot.frame({ anchor: "bottom", stroke: FAINT }),
      ...stack.marks,
      Plot.rect(alarms, { x1: Number, x2: frameCount, fill: ALARM, fillOpacity: 0.07 }),
      Plot.ruleX(alarms, { stroke: ALARM }),
      Plot.text(alarms, {
        x: Number,
        y: 10,
        text: (frame) => `first alarm, frame ${frame}`,
        textAnchor: isAtStart ? "start" : "end",
        fill: ALARM,
      }),
      Plot.text(stack.names, { y: "y", text: "text", frameAnchor: "left", textAnchor: "end", dx: -10, fill: INK }),
      Plot.text(stack.levels, { y: "y", text: "text", frameAnchor: "right", textAnchor: "start", dx: 6, fontSize: 10 }),
    ],
  });
}

function drawEstimate(stack: Stack, { line, band }: NonNullable<Lanes["estimate"]>, outcome: Outcome, horizon: number) {
  const { frameCount } = outcome;
  const [least, greatest] = extentOf(line);
  const pixel = stack.scale("remaining life", HEIGHTS.estimate, Math.min(0, least), Math.max(horizon, greatest));
  stack.marks.push(
    Plot.areaY(band, {
      x: ([frame]) => frame,
      y1: ([, low]) => pixel(Math.max(low, 0)),
      y2: ([, , high]) => pixel(Math.min(high, horizon)),
      fill: ACCENT,
      fillOpacity: 0.16,
    }),
  );
  const truth = [1, Math.max(1, frameCount - horizon), frameCount].map(
    (frame): Point => [frame, Math.min(horizon, frameCount - frame)],
  );
  if (outcome.ending === "failed") stack.line(truth, pixel, { stroke: INK, strokeWidth: 1, strokeDasharray: "3 3" });
  stack.line(line, pixel, { stroke: ACCENT });
}

function extentOf(line: readonly Point[]): [number, number] {
  const values = line.map(([, value]) => value).filter(Number.isFinite);
  return [Math.min(...values), Math.max(...values)];
}

function short(value: number): string {
  return String(Number(value.toPrecision(5)));
}
