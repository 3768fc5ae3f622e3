/** A study's results in plain words and small tables, for the terminal and the report alike. */

import { shareInterval, sum } from "../../core/statistics.ts";
import { counted, grouped } from "../../core/wording.ts";
import { unitsOf } from "../evaluation/folds.ts";
import type { Study } from "../evaluation/study.ts";
import type { Trial } from "../evaluation/trial.ts";
import type { Summary } from "../scoring/summary.ts";

/** Below this many tested failures, the figures say more about luck than about the monitor. */
const FEW_FAILURES = 10;
const NOTABLY_BLIND = 0.01;

export interface Table {
  readonly header: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

export interface Contender {
  readonly name: string;
  readonly trial: Trial;
}

export const TOO_FEW_TO_CHECK =
  "Nothing was checked: there are too few units with a failure to hold any out. " +
  "How well this monitor warns is unknown until you evaluate it on other units.";

/** One decimal for a small number and none for a large one; a dash for none. */
export function figure(value: number): string {
  if (Number.isNaN(value)) return "-";
  return Math.abs(value) < 100 ? String(Number(value.toFixed(1))) : grouped(Math.round(value));
}

/** Never rounded to all or nothing unless it is. */
export function percent(share: number): string {
  if (Number.isNaN(share)) return "-";
  if (share > 0.99 && share < 1) return `${Math.floor(1000 * share) / 10}%`;
  return `${share < 0.1 ? Number((100 * share).toPrecision(2)) : Math.round(100 * share)}%`;
}

const TIME_UNITS = [
  ["year", 365.25 * 86_400_000],
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
] as const;

/** A number of frames, or a range, and the time too where that of a frame is known. */
export function span(frames: number | readonly [number, number], frameMs = 0): string {
  const ends = [frames].flat();
  const spell = (scale: number, unit: string) => {
    const amount = ends.map((end) => figure(end * scale)).join(" to ");
    return `${amount} ${unit}${amount === "1" ? "" : "s"}`;
  };
  const [sameUnit] = TIME_UNITS.find(([, unitMs]) => unitMs === frameMs) ?? [];
  const [unit, unitMs] = TIME_UNITS.find(([, unitMs]) => Math.max(...ends) * frameMs >= 3 * unitMs) ?? [];
  const plain = spell(1, sameUnit ?? "frame");
  return unit && unitMs && (!sameUnit || unitMs > frameMs) ? `${plain} (${spell(frameMs / unitMs, unit)})` : plain;
}

/** The leads that count as on time. */
export function onTimeRange(lead: number): [number, number] {
  return [Math.ceil((2 * lead) / 3), Math.floor((4 * lead) / 3)];
}

/** Which units were tested, and by what. */
export function describeMethod({ heats }: Trial): string {
  const units = counted(sum(heats.map(({ test }) => unitsOf(test).length)), "unit");
  if (!heats[0].fit) return `The monitor on ${units} (if it learned from them, these figures flatter it)`;
  return heats.length === 1
    ? `Held-out check on ${units}, by a monitor learned in the same way from the others`
    : `Held-out check on ${units} in ${heats.length} folds, each by a monitor learned without that fold`;
}

export function describeTrial(trial: Trial, frameMs?: number): string[] {
  return [
    ...describeWarnings(trial, frameMs),
    describeFalseAlarms(trial.summary, frameMs),
    ...describeEstimate(trial, frameMs),
    ...describeDoubt(trial),
  ];
}

function describeWarnings({ summary, wanted }: Trial, frameMs?: number): string[] {
  const { failures, misses, onTime, early, late, leadError } = summary;
  if (failures === 0) return ["No life ended in a failure, so nothing shows how early it warns."];
  if (misses === failures) return [`It warned of none of ${counted(failures, "failure")}.`];
  const [low, median, high] = summary.leadQuartiles.map(Math.round);
  return [
    `It warned of ${figure(failures - misses)} of ${counted(failures, "failure")}, ` +
      `typically ${span(median, frameMs)} ahead; ` +
      `the middle half of the warnings came ${span([low, high], frameMs)} ahead.`,
    `On time, ${span(onTimeRange(wanted.lead), frameMs)} ahead: ${figure(onTime)}. Earlier: ${figure(early)}. ` +
      `Later: ${figure(late)}. Missed: ${figure(misses)}.`,
    `The lead error, the usual distance from the wanted ${span(wanted.lead, frameMs)}, is ${span(leadError, frameMs)}.`,
  ];
}

export function describeFalseAlarms(summary: Summary, frameMs?: number): string {
  const { survivors, survivorFrames, falseAlarms, falseAlarmShare } = summary;
  if (survivors === 0) return "Every life ended in a failure, so nothing shows how often a sound unit would alarm.";
  const lives = `${counted(survivors, "life", "lives")} without a failure`;
  if (falseAlarms === 0) return `No false alarm in ${lives}, over ${span(survivorFrames, frameMs)} of running.`;
  const rate = `one in ${span(survivorFrames / falseAlarms, frameMs)} of running`;
  return `False alarms: ${figure(falseAlarms)} of ${lives} (${percent(falseAlarmShare)}), or ${rate}.`;
}

export function describeEstimate({ summary, wanted }: Trial, frameMs?: number): string[] {
  if (!summary.remainingLife || Number.isNaN(summary.remainingLife.withinHorizon.error)) return [];
  const { error, coverage } = summary.remainingLife.withinHorizon;
  return [
    `In the last ${span(wanted.horizon, frameMs)} before a failure, ` +
      `the remaining-life estimate was off by about ${span(error, frameMs)}` +
      (Number.isNaN(coverage) ? "." : `, and its 80% interval held the truth ${percent(coverage)} of the time.`),
  ];
}

/** What the figures leave unsaid. */
export function describeDoubt({ summary, wanted }: Trial): string[] {
  const { failures, misses, onTime, leadError, survivors, falseAlarms, unknownShare } = summary;
  const between = (hits: number, trials: number) => shareInterval(hits, trials).map(percent).join(" to ");
  const warning = `warn of ${between(failures - misses, failures)} of failures (${between(onTime, failures)} on time)`;
  const ranges = [
    ...(failures > 0 ? [warning] : []),
    ...(survivors > 0 ? [`alarm in ${between(falseAlarms, survivors)} of sound lives`] : []),
  ];
  const isFew = failures > 0 && failures < FEW_FAILURES;
  const isUntimed = leadError > wanted.lead;
  return [
    ...(isUntimed
      ? ["The lead error exceeds the lead, so a warning says little about when the failure will come."]
      : []),
    ...(unknownShare >= NOTABLY_BLIND
      ? [`For want of readings, it had no verdict in ${percent(unknownShare)} of the frames.`]
      : []),
    `${isFew ? `A test on only ${counted(failures, "failure")} shows little. ` : ""}On more units like these, ` +
      `expect it to ${ranges.join(" and to ")}, with 95% confidence.`,
  ];
}

/** The pool first, then whatever was tested beside it. */
export function contendersOf({ heldOut, deployed, threshold, interval }: Study): Contender[] {
  const named = {
    [deployed ? "New monitor" : "Monitor"]: heldOut,
    "Old monitor": deployed,
    "Tuned threshold": threshold,
    "Fixed service interval": interval,
  };
  return Object.entries(named).flatMap(([name, trial]) => (trial ? [{ name, trial }] : []));
}

/** A sentence for each rival that is no worse in misses or false alarms, and better in lead error. */
export function describeDefeats([own, ...rivals]: readonly Contender[]): string[] {
  const ours = own.trial.summary;
  return rivals
    .filter(({ trial: { summary } }) => summary.misses <= ours.misses && summary.falseAlarms <= ours.falseAlarms)
    .filter(({ trial: { summary } }) => summary.leadError < ours.leadError)
    .map(({ name }) => `On these lives the ${name.toLowerCase()} did better than the ${own.name.toLowerCase()}.`);
}

export function comparisonTable(corner: string, contenders: readonly Contender[]): Table {
  const [{ failures, survivors }] = contenders.map(({ trial }) => trial.summary);
  const columns: [title: string, shown: boolean, cell: (summary: Summary) => string][] = [
    ["Warned", failures > 0, ({ recall }) => percent(recall)],
    ["On time", failures > 0, ({ onTime }) => percent(onTime / failures)],
    ["Missed", failures > 0, ({ misses }) => figure(misses)],
    [
      "Lead quartiles",
      failures > 0,
      ({ leadQuartiles, recall }) => (recall > 0 ? leadQuartiles.map(Math.round).map(figure).join(" / ") : "-"),
    ],
    ["Lead error", failures > 0, ({ leadError, recall }) => (recall > 0 ? figure(leadError) : "-")],
    ["False alarms", survivors > 0, (all) => `${figure(all.falseAlarms)} (${percent(all.falseAlarmShare)})`],
  ];
  const shown = columns.filter(([, isShown]) => isShown);
  return {
    header: [corner, ...shown.map(([title]) => title)],
    rows: contenders.map(({ name, trial }) => [name, ...shown.map(([, , cell]) => cell(trial.summary))]),
  };
}
