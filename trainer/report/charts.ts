/** The charts of a whole study. Their size does not grow with the fleet. */
import * as Plot from "@observablehq/plot";
import { quantile } from "../evaluation/statistics.ts";
import { type Grade, gradeOf, leadOf } from "../evaluation/summary.ts";
import { outcomesOf } from "../evaluation/trial.ts";
import type { Round } from "../learning/learner.ts";
import { type Contender, figure, onTimeRange } from "./findings.ts";
import { ACCENT, CHART, FAINT, GRADE_COLOURS, INK } from "./style.ts";
import { plotSvg } from "./svg.ts";

const MOST_BINS = 48;
const ROW_HEIGHT = 104;

interface Bar {
  readonly name: string;
  readonly grade: Grade;
  readonly bin: number;
  count: number;
}

/** A histogram of leads for each contender, on one scale. Misses stand apart at the left, and outliers at the right. */
export function leadChart(contenders: readonly Contender[]): string {
  const { wanted } = contenders[0].trial;
  const failures = contenders.map(({ trial }) => outcomesOf(trial).filter(({ ending }) => ending === "failed"));
  const reach = Math.max(3 * wanted.lead, quantile(Float64Array.from(failures[0], leadOf).sort(), 0.95));
  const step = Math.ceil(reach / MOST_BINS);
  const lastBin = Math.ceil(reach / step);
  const bars = new Map<string, Bar>();
  for (const [row, { name }] of contenders.entries()) {
    for (const outcome of failures[row]) {
      const grade = gradeOf(outcome, wanted);
      const bin = grade === "missed" ? -2 : Math.min(Math.floor((leadOf(outcome) - 1) / step), lastBin);
      const key = `${row} ${bin} ${grade}`;
      bars.set(key, { name, grade, bin, count: (bars.get(key)?.count ?? 0) + 1 });
    }
  }
  const edge = (bin: number) => bin * step + 0.5;
  const [from, to] = onTimeRange(wanted.lead);
  const names = contenders.map(({ name }) => name);
  const label = (bin: number, text: (count: string) => string) =>
    Plot.text(
      [...bars.values()].filter((bar) => bar.bin === bin),
      { fy: "name", x: edge(bin + 0.5), y: "count", dy: -8, text: ({ count }) => text(figure(count)), fontSize: 11 },
    );
  return plotSvg({
    ...CHART,
    className: "wide",
    ariaLabel: "How many frames before each failure the first alarm came",
    height: 70 + ROW_HEIGHT * contenders.length,
    marginTop: 26,
    marginBottom: 44,
    marginLeft: 150,
    marginRight: 30,
    fy: { domain: names, axis: null, paddingInner: 0.24 },
    x: { domain: [edge(-3), edge(lastBin + 1)], label: "Frames left at the first alarm", labelArrow: false },
    y: { label: null, ticks: 2, tickSize: 0, tickFormat: wholeOnly },
    marks: [
      Plot.rect([0], { x1: from - 0.5, x2: to + 0.5, fill: GRADE_COLOURS["on time"], fillOpacity: 0.09 }),
      Plot.rectY([...bars.values()], {
        fy: "name",
        x1: ({ bin }) => edge(bin),
        x2: ({ bin }) => edge(bin + 1),
        y: "count",
        fill: ({ grade }: Bar) => GRADE_COLOURS[grade],
        insetLeft: 1,
        title: ({ count, grade }) => `${count} ${grade}`,
      }),
      Plot.ruleX([wanted.lead], { stroke: INK, strokeDasharray: "3 3" }),
      Plot.ruleY([0], { stroke: FAINT }),
      Plot.text([names[0]], { fy: String, x: wanted.lead, frameAnchor: "top", dy: -18, text: () => "wanted" }),
      Plot.text(names, {
        fy: String,
        frameAnchor: "left",
        dx: -150,
        lineWidth: 7,
        fill: INK,
        fontSize: 14,
        fontWeight: 600,
      }),
      label(-2, (count) => `${count} missed`),
      label(lastBin, (count) => `${count} beyond`),
    ],
  });
}

/** The mean and deviation of lead on the training lives, and the pool's size, round by round. */
export function warmupCharts(rounds: readonly Round[], wantedLead: number): [leads: string, size: string] {
  const frame = {
    style: CHART.style,
    width: CHART.width / 2,
    height: 230,
    marginTop: 28,
    marginBottom: 38,
    x: { label: "Round", labelArrow: false, tickFormat: wholeOnly, tickSize: 0, inset: 10 },
  };
  const y = (label: string) => ({
    label,
    labelArrow: false,
    zero: true,
    grid: true,
    nice: true,
    tickSize: 0,
    ticks: 5,
  });
  const line = (y: keyof Round) => Plot.line(rounds, { x: "round", y, stroke: ACCENT, marker: "dot" });
  const spread = Plot.areaY(rounds, {
    x: "round",
    y1: ({ meanLead, leadDeviation }) => Math.max(0, meanLead - leadDeviation),
    y2: ({ meanLead, leadDeviation }) => meanLead + leadDeviation,
    fill: ACCENT,
    fillOpacity: 0.15,
  });
  const wanted = Plot.ruleY([wantedLead], { stroke: INK, strokeDasharray: "3 3" });
  return [
    plotSvg({ ...frame, y: y("Mean lead and its deviation, in frames"), marks: [spread, wanted, line("meanLead")] }),
    plotSvg({ ...frame, y: { ...y("Formulas in the pool"), tickFormat: wholeOnly }, marks: [line("formulas")] }),
  ];
}

function wholeOnly(tick: number): string {
  return Number.isInteger(tick) ? figure(tick) : "";
}
