/** The paper's two figures, as SVG text. */
import { areaY, barX, line, ruleX, ruleY, text } from "@observablehq/plot";
import { mean } from "../../core/statistics.ts";
import type { Monitor } from "../../host/runtime/monitor.ts";
import type { Fleet, Life } from "../../trainer/data/fleet.ts";
import { framesFor } from "../../trainer/data/lives/frames.ts";
import type { Round } from "../../trainer/learn/goal/goal.ts";
import { plotSvg } from "./svg.ts";

const [BLUE, ORANGE, GREY] = ["#2b6cb0", "#c05621", "#555"];
const PAGE = { width: 640, style: { background: "white", color: "black", fontSize: "12px" } };

/** Each round is a mean over all the warmups; one that has stopped stays at its last figures. */
export function leadByRound(warmups: readonly (readonly Round[])[], lead: number): string {
  const longest = Math.max(...warmups.map((rounds) => rounds.length));
  const points = Array.from({ length: longest + 1 }, (_, round) => {
    const meanOf = (figure: keyof Round) =>
      mean(warmups.map((rounds) => rounds[Math.min(round, rounds.length) - 1]?.[figure] ?? 0));
    const [centre, spread] = [meanOf("meanLead"), meanOf("leadDeviation")];
    return { round, centre, low: centre - spread, high: centre + spread, formulas: meanOf("formulas") };
  });
  const label = (words: string, y: string, fill: string) =>
    text(points.slice(-1), { x: "round", y, text: () => words, fill, textAnchor: "start", dx: 6 });
  return plotSvg({
    ...PAGE,
    height: 340,
    marginRight: 120,
    marginBottom: 40,
    marginTop: 30,
    x: { label: "Iteration", interval: 1, type: "linear" },
    y: { label: "Lead in cycles on the training engines; pool size in formulas", grid: true },
    marks: [
      areaY(points, { x: "round", y1: "low", y2: "high", fill: BLUE, fillOpacity: 0.15 }),
      ruleY([lead], { stroke: GREY, strokeDasharray: "4 4" }),
      line(points, { x: "round", y: "centre", stroke: BLUE, marker: "dot" }),
      line(points, { x: "round", y: "formulas", stroke: ORANGE, marker: "dot" }),
      label("mean lead", "centre", BLUE),
      label("± one deviation", "high", BLUE),
      label("formulas tested", "formulas", ORANGE),
    ],
  });
}

/** For each tree, the last frames of the windows that it flags. */
export function flaggedWindows(monitor: Monitor, fleet: Fleet, life: Life, lead: number): string {
  const { rules } = monitor.engine().run(framesFor(monitor.description.signals, fleet, life));
  const words = rules.length / life.frameCount;
  const spans = monitor.rules.flatMap((name, rule) => {
    const fires = Array.from({ length: life.frameCount }, (_, at) => (rules[at * words + (rule >> 5)] >>> rule) & 1);
    return [...fires.join("").matchAll(/1+/g)].map((run) => ({ name, from: run.index, to: run.index + run[0].length }));
  });
  const moments = [
    { cycle: life.frameCount - lead, words: `${lead} cycles left` },
    { cycle: life.frameCount, words: "failure" },
  ];
  return plotSvg({
    ...PAGE,
    height: 70 + 18 * monitor.rules.length,
    marginLeft: 64,
    marginRight: 30,
    marginBottom: 40,
    x: { label: `Cycle of held-out engine ${life.unit}`, domain: [0, life.frameCount] },
    y: { label: null, domain: monitor.rules, type: "band" },
    marks: [
      barX(spans, { x1: "from", x2: "to", y: "name", fill: BLUE }),
      ruleX(moments, { x: "cycle", stroke: GREY, strokeDasharray: "4 4" }),
      text(moments, { x: "cycle", text: "words", frameAnchor: "top", dy: -14 }),
    ],
  });
}
