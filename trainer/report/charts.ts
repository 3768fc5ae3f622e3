/** The charts of a whole study. Their size does not grow with the fleet. */
import { rollups, ticks } from "d3-array";
import type { Html } from "../../core/html.ts";
import { figure, unitFor } from "../../core/spans.ts";
import { quantile } from "../../core/statistics.ts";
import { grouped } from "../../core/wording.ts";
import { outcomesOf, type Trial } from "../evaluation/trial.ts";
import type { Round } from "../learn/goal/goal.ts";
import { falseOnsetsOf, gradeOf, leadOf, type Outcome } from "../scoring/summary.ts";
import { onTimeRange, paceOf, type Rival } from "./findings.ts";
import { chartHtml, type Lane, type Point } from "./lanes.ts";
import { classOf } from "./style.ts";
import { spellTime } from "./when.ts";

const MOST_BINS = 48;
const LANE_HEIGHT = 72;
const TICKS = 4;

function flaggedOf(trial: Trial): Outcome[] {
  return outcomesOf(trial).filter((outcome) => outcome.ending === "failed" && leadOf(outcome) > 0);
}

/** A histogram of leads for each rival, on one scale. The last bin holds all that lie beyond it. */
export function leadChart(rivals: readonly Rival[]): Html {
  const [{ trial }] = rivals;
  const { lead } = trial.wanted;
  const reach = Math.max(3 * lead, quantile(Float64Array.from(flaggedOf(trial), leadOf).sort(), 0.95) || 0);
  const step = Math.ceil(reach / MOST_BINS);
  const lastBin = Math.ceil(reach / step);
  const binOf = (outcome: Outcome) => Math.min(Math.floor((leadOf(outcome) - 1) / step), lastBin);
  const histograms = rivals.map((rival) => rollups(flaggedOf(rival.trial), (inBin) => inBin, binOf));
  const tallest = Math.max(1, ...histograms.flat().map(([, inBin]) => inBin.length));
  // Misses are told beside the name and not as a bar, which could dwarf all the others.
  const lanes = rivals.map(
    ({ name, trial: { summary } }, at): Lane => ({
      name,
      note: `${figure(summary.misses)} missed`,
      height: LANE_HEIGHT,
      spanning: [0, tallest],
      marks: histograms[at].map(([bin, inBin]) => ({
        look: `area ${classOf(gradeOf(inBin[0], trial.wanted))}`,
        blocks: [[bin * step + 0.5, (bin + 0.9) * step + 0.5, inBin.length]],
      })),
    }),
  );
  const { many, scale } = unitFor(lead, paceOf(trial));
  const to = (lastBin + 1) * step + 0.5;
  const axis = {
    from: 0,
    to,
    ticks: ticks(0, to * scale, TICKS).map((tick) => [tick / scale, `${figure(tick)} ${many}`] as const),
  };
  const [first, last] = onTimeRange(lead);
  return chartHtml("How long before each failure the first alarm came", lanes, axis, [
    { look: "area faint on-time", blocks: [[first - 0.5, last + 0.5]] },
    { look: "truth", rule: lead },
  ]);
}

/** How false alarms add up: by date where the data has dates, and else by the time into each unit's record. */
export function falseAlarmChart(trial: Trial): Html {
  const [{ test: fleet }] = trial.splits;
  const tested = trial.splits.flatMap(({ test, outcomes }) =>
    test.lives.map((life, at) => ({ life, outcome: outcomes[at] })),
  );
  const timeOf = ({ life }: (typeof tested)[number], frame: number) =>
    (fleet.dated ? life.times?.[frame - 1] : undefined) ?? (life.firstFrame ?? 0) + frame;
  const onsets = Float64Array.from(
    tested.flatMap((one) => falseOnsetsOf(one.outcome, trial.wanted).map((frame) => timeOf(one, frame))),
  ).sort();
  const from = tested.reduce(
    (least, one) => Math.min(least, timeOf(one, (one.outcome.untestedFrames ?? 0) + 1)),
    Number.POSITIVE_INFINITY,
  );
  const to = tested.reduce((most, one) => Math.max(most, timeOf(one, one.life.frameCount)), from);
  const every = Math.ceil(onsets.length / (4 * MOST_BINS));
  const steps = [...onsets].flatMap((time, at): Point[] =>
    at % every === 0
      ? [
          [time, at],
          [time, at + 1],
        ]
      : [],
  );
  const lane: Lane = {
    name: "False alarms so far",
    note: `${grouped(onsets.length)} in all`,
    height: LANE_HEIGHT,
    spanning: [0, 1],
    marks: [{ look: "false-alarm", line: [[from, 0], ...steps, [to, onsets.length]] }],
  };
  const label = (time: number) => (fleet.dated ? spellTime(time, fleet) : `frame ${figure(Math.round(time))}`);
  const marked = [from, (from + to) / 2, to].map((time) => [time, label(time)] as const);
  return chartHtml("False alarms over time", [lane], { from, to, ticks: marked });
}

/** The mean and deviation of lead on the training lives, and the pool's size, round by round. */
export function warmupChart(rounds: readonly Round[], wantedLead: number): Html {
  const band = rounds.map(
    ({ round, meanLead, leadDeviation }) =>
      [round, Math.max(0, meanLead - leadDeviation), meanLead + leadDeviation] as const,
  );
  const lineOf = (key: keyof Round) => ({
    look: "estimate",
    line: rounds.map((round): Point => [round.round, round[key]]),
  });
  const wanted = { look: "truth", line: [1, rounds.length].map((round): Point => [round, wantedLead]) };
  const lanes: Lane[] = [
    {
      name: "Mean lead and its deviation, in frames",
      height: LANE_HEIGHT,
      marks: [{ look: "area faint estimate", band }, wanted, lineOf("meanLead")],
    },
    { name: "Formulas in the pool", height: LANE_HEIGHT, spanning: [0], marks: [lineOf("formulas")] },
  ];
  const marked = ticks(1, rounds.length, TICKS)
    .filter(Number.isInteger)
    .map((round) => [round, `round ${round}`] as const);
  return chartHtml("The warmup, round by round", lanes, { from: 1, to: rounds.length, ticks: marked });
}
