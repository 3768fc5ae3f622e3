/** The charts of a whole study. Their size does not grow with the fleet. */
import * as Plot from "@observablehq/plot";
import { figure } from "../../core/spans.ts";
import { quantile } from "../../core/statistics.ts";
import { outcomesOf, type Trial } from "../evaluation/trial.ts";
import type { Round } from "../learn/goal/goal.ts";
import { type Grade, gradeOf, leadOf, type Outcome } from "../scoring/summary.ts";
import { onTimeRange, type Rival } from "./findings.ts";
import { ACCENT, CHART, FAINT, GRADE_COLOURS, INK, MUTED } from "./style.ts";
import { plotSvg } from "./svg.ts";

const MOST_BINS = 48;
const ROW_HEIGHT = 104;
const LABEL_WIDTH = 160;

interface Bar {
  readonly name: string;
  readonly grade: Grade;
  readonly bin: number;
  readonly count: number;
}

/** Misses are told beside the name and not as a bar, which could dwarf all the others. */
function barsOf({ name, trial }: Rival, binOf: (lead: number) => number): Bar[] {
  const bars = new Map<string, Bar>();
  for (const outcome of flaggedOf(trial)) {
    const [grade, bin] = [gradeOf(outcome, trial.wanted), binOf(leadOf(outcome))];
    const key = `${bin} ${grade}`;
    bars.set(key, { name, grade, bin, count: (bars.get(key)?.count ?? 0) + 1 });
  }
  return [...bars.values()];
}

function flaggedOf(trial: Trial): Outcome[] {
  return outcomesOf(trial).filter((outcome) => outcome.ending === "failed" && leadOf(outcome) > 0);
}

/** A histogram of leads for each contender, on one scale. The last bin holds all that lie beyond it. */
export function leadChart(contenders: readonly Rival[]): string {
  const [{ trial, name: topName }] = contenders;
  const { lead } = trial.wanted;
  const reach = Math.max(3 * lead, quantile(Float64Array.from(flaggedOf(trial), leadOf).sort(), 0.95) || 0);
  const step = Math.ceil(reach / MOST_BINS);
  const lastBin = Math.ceil(reach / step);
  const edge = (bin: number) => bin * step + 0.5;
  const bars = contenders.flatMap((each) => barsOf(each, (left) => Math.min(Math.floor((left - 1) / step), lastBin)));
  const beyond = bars.filter(({ bin }) => bin === lastBin);
  const [from, to] = onTimeRange(lead);
  return plotSvg({
    ...CHART,
    className: "wide",
    ariaLabel: "How many frames before each failure the first alarm came",
    height: 70 + ROW_HEIGHT * contenders.length,
    marginTop: 26,
    marginBottom: 44,
    marginLeft: LABEL_WIDTH,
    marginRight: 30,
    fy: { domain: contenders.map(({ name }) => name), axis: null, paddingInner: 0.2 },
    x: { domain: [0, edge(lastBin + 1)], label: "Frames left at the first alarm", labelArrow: false },
    y: { label: null, ticks: 2, tickSize: 0, tickFormat: wholeOnly },
    marks: [
      Plot.rect([0], { x1: from - 0.5, x2: to + 0.5, fill: GRADE_COLOURS["on time"], fillOpacity: 0.09 }),
      Plot.rectY(bars, {
        fy: "name",
        x1: ({ bin }) => edge(bin),
        x2: ({ bin }) => edge(bin + 1),
        y: "count",
        fill: ({ grade }: Bar) => GRADE_COLOURS[grade],
        insetLeft: 1,
        title: ({ count, grade }) => `${count} ${grade}`,
      }),
      Plot.ruleX([lead], { stroke: INK, strokeDasharray: "3 3" }),
      Plot.ruleY([0], { stroke: FAINT }),
      Plot.text([topName], { fy: String, x: lead, frameAnchor: "top", dy: -18, text: () => "wanted" }),
      Plot.text(beyond, { fy: "name", x: edge(lastBin + 0.5), y: "count", dy: -8, text: () => "beyond" }),
      rowLabels(contenders),
    ],
  });
}

function rowLabels(contenders: readonly Rival[]): Plot.Markish {
  const place = { fy: "name", frameAnchor: "left", dx: -LABEL_WIDTH } as const;
  return [
    Plot.text(contenders, {
      ...place,
      text: "name",
      lineAnchor: "bottom",
      lineWidth: 7,
      fill: INK,
      fontSize: 14,
      fontWeight: 600,
    }),
    Plot.text(contenders, {
      ...place,
      dy: 14,
      text: ({ trial }: Rival) => `${figure(trial.summary.misses)} missed`,
      fill: ({ trial }: Rival) => (trial.summary.misses > 0 ? GRADE_COLOURS.missed : MUTED),
    }),
  ];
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
    plotSvg({
      ...frame,
      y: { ...y("Formulas in the pool"), zero: true, tickFormat: wholeOnly },
      marks: [line("formulas")],
    }),
  ];
}

function wholeOnly(tick: number): string {
  return Number.isInteger(tick) ? figure(tick) : "";
}
