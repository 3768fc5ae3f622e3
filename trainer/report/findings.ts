/** A study's results in plain words and small tables, for the terminal and the report alike. */

import { figure, frameMsOf, type Pace, spellSpan, unitFor, YEAR_MS } from "../../core/spans.ts";
import { shareInterval } from "../../core/statistics.ts";
import type { HeadedRows } from "../../core/text-table.ts";
import { counted } from "../../core/wording.ts";
import type { Study } from "../evaluation/study.ts";
import { outcomesOf, summariesByComponent, type Trial } from "../evaluation/trial.ts";
import type { Summary } from "../scoring/summary.ts";

/** Below this many tested lives, a share says more about luck than about the monitor. */
const FEW_LIVES = 10;
const NOTABLY_BLIND = 0.01;

export interface Contender {
  readonly name: string;
  readonly summary: Summary;
}

export interface Rival {
  readonly name: string;
  readonly trial: Trial;
}

export const TOO_FEW_TO_CHECK =
  "Nothing was checked: there are too few failures to hold any out. " +
  "How well this monitor warns is unknown until you evaluate it on other lives.";

const BY_AGE_ALONE =
  "This monitor goes by age alone. No signal tells of these failures, so its warning is a service interval: it will " +
  "come at the same age in a healthy machine.";

/** Never rounded to all or nothing unless it is. */
export function percent(share: number): string {
  if (Number.isNaN(share)) return "-";
  if (share > 0.99 && share < 1) return `${Math.floor(1000 * share) / 10}%`;
  return `${share < 0.1 ? Number((100 * share).toPrecision(2)) : Math.round(100 * share)}%`;
}

/** The leads that count as on time. */
export function onTimeRange(lead: number): [number, number] {
  return [Math.ceil((2 * lead) / 3), Math.floor((4 * lead) / 3)];
}

export function paceOf({ splits }: Trial): Pace {
  return splits[0].test;
}

/** NaN where the time of a frame is not known. */
export function perMachineYear(count: number, frames: number, pace: Pace): number {
  return (count * YEAR_MS) / (frames * (frameMsOf(pace) ?? Number.NaN));
}

/** What the user must hear before any figure: that the monitor is a stopwatch, or that something simpler does better. */
export function describeShortcomings(study: Study): string[] {
  const fits = study.fit ? [study.fit] : (study.heldOut?.splits.flatMap(({ fit }) => fit ?? []) ?? []);
  const isStopwatch = 2 * fits.filter(({ byAgeAlone }) => byAgeAlone).length > fits.length;
  const [own, ...rivals] = contendersOf(study);
  return [
    ...(isStopwatch ? [BY_AGE_ALONE] : []),
    ...rivals
      .filter(({ summary }) => beats(summary, own.summary))
      .map(({ name }) => `On these lives the ${name.toLowerCase()} did better than the ${own.name.toLowerCase()}.`),
  ];
}

/** No worse in misses or false alarms, and better in its timing. */
export function beats(one: Summary, other: Summary): boolean {
  if (one.falseAlarms > other.falseAlarms || one.recall < other.recall || !(one.recall > 0)) return false;
  return one.onTime === other.onTime ? one.leadError < other.leadError : one.onTime > other.onTime;
}

/** Which lives were tested, and by what. */
export function describeMethod(trial: Trial): string {
  const { splits } = trial;
  const units = counted(new Set(outcomesOf(trial).map(({ unit }) => unit)).size, "unit");
  if (!splits[0].fit) return `The monitor on ${units} (if it learned from them, these figures flatter it)`;
  if (splits[0].inTime) {
    const steps = splits.length > 1 ? ` in ${splits.length} steps, each` : ",";
    return `Held-out check on the later history of ${units}${steps} by a monitor learned from what came before`;
  }
  return splits.length === 1
    ? `Held-out check on ${units}, by a monitor learned in the same way from the others`
    : `Held-out check on ${units} in ${splits.length} folds, each by a monitor learned without that fold`;
}

export function describeTrial(trial: Trial, isPartial = false): string[] {
  return [
    ...describeWarnings(trial, isPartial),
    describeFalseAlarms(trial),
    ...(isPartial ? [] : describeEstimate(trial)),
    ...describeDoubt(trial),
    ...(isPartial ? ["The check stopped there. For the lead error, test all units with evaluate --folds 5."] : []),
  ];
}

function describeWarnings(trial: Trial, isPartial: boolean): string[] {
  const { summary, wanted } = trial;
  const { failures, misses, onTime, early, late, leadError, leadErrorInterval } = summary;
  const span = (frames: number | readonly [number, number]) => spellSpan(frames, paceOf(trial));
  if (failures === 0) return ["No life ended in a failure, so nothing shows how early it warns."];
  if (misses === failures) return [`It warned of none of ${counted(failures, "failure")}.`];
  const [low, median, high] = summary.leadQuartiles.map(Math.round);
  const doubt = failures > 1 ? ` (${span(leadErrorInterval)}, with 95% confidence)` : "";
  return [
    `It warned of ${figure(failures - misses)} of ${counted(failures, "failure")}, typically ${span(median)} ahead; ` +
      `the middle half of the warnings came ${span([low, high])} ahead.`,
    `On time, ${span(onTimeRange(wanted.lead))} ahead: ${figure(onTime)}. Earlier: ${figure(early)}. ` +
      `Later: ${figure(late)}. Missed: ${figure(misses)}.`,
    // A few large errors decide the lead error, and a part of the lives may hold none of them.
    ...(isPartial
      ? []
      : [`The lead error, the usual distance from the wanted ${span(wanted.lead)}, is ${span(leadError)}${doubt}.`]),
  ];
}

export function describeFalseAlarms(trial: Trial): string {
  const { survivors, machineFrames, falseAlarms, falseOnsets, falseAlarmShare } = trial.summary;
  if (survivors === 0) return "Every life ended in a failure, so nothing shows how often a sound unit would alarm.";
  const lives = `${counted(survivors, "life", "lives")} without a failure`;
  const rate = describeRate(falseOnsets, machineFrames, paceOf(trial));
  return falseAlarms === 0
    ? `No false alarm in ${lives}: ${rate}.`
    : `False alarms: ${figure(falseAlarms)} of ${lives} (${percent(falseAlarmShare)}): ${rate}.`;
}

/** With none, the rule of three says how many there may yet be. */
export function describeRate(alarms: number, frames: number, pace: Pace): string {
  const seen = `${alarms === 0 ? "none" : figure(alarms)} in ${spellSpan(frames, pace)} of running`;
  const yearly = perMachineYear(alarms || 3, frames, pace);
  if (Number.isNaN(yearly)) return seen;
  const [rate, per] = yearly > 365 ? [yearly / 365.25, "machine-day"] : [yearly, "machine-year"];
  const often = `${Number(rate.toPrecision(2))} a ${per}`;
  return alarms === 0 ? `${seen}, so under ${often} with 95% confidence` : `${seen}, or ${often}`;
}

export function describeEstimate(trial: Trial): string[] {
  const { summary, wanted } = trial;
  if (!summary.remainingLife || Number.isNaN(summary.remainingLife.withinHorizon.error)) return [];
  const { error, coverage } = summary.remainingLife.withinHorizon;
  return [
    `In the last ${spellSpan(wanted.horizon, paceOf(trial))} before a failure, ` +
      `the remaining-life estimate was off by about ${spellSpan(error, paceOf(trial))}` +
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
  const isFew = failures > 0 && failures < FEW_LIVES;
  const forecast =
    `${isFew ? `A test on only ${counted(failures, "failure")} shows little. ` : ""}On more units like these, ` +
    `expect it to ${ranges.join(" and to ")}, with 95% confidence.`;
  const isUntimed = leadError > wanted.lead && 2 * onTime < failures - misses;
  return [
    ...(isUntimed
      ? ["The lead error exceeds the lead, so a warning says little about when the failure will come."]
      : []),
    ...(unknownShare >= NOTABLY_BLIND
      ? [`For want of readings, it had no verdict in ${percent(unknownShare)} of the frames.`]
      : []),
    ...(failures > 0 || survivors >= FEW_LIVES ? [forecast] : []),
  ];
}

/** The pool first, then whatever was tested beside it. */
export function trialsOf({ heldOut, deployed, threshold, interval }: Study): Rival[] {
  const named = {
    [deployed ? "New monitor" : "Monitor"]: heldOut,
    "Old monitor": deployed,
    "Tuned threshold": threshold,
    "Fixed service interval": interval,
  };
  return heldOut ? Object.entries(named).flatMap(([name, trial]) => (trial ? [{ name, trial }] : [])) : [];
}

export function contendersOf(study: Study): Contender[] {
  return trialsOf(study).map(({ name, trial }) => ({ name, summary: trial.summary }));
}

/** A row for each component, and one for the rules of the whole machine. */
export function componentsOf(trial: Trial): Contender[] {
  return summariesByComponent(trial).map(({ component = "Whole machine", summary }) => ({ name: component, summary }));
}

export function comparisonTable(corner: string, contenders: readonly Contender[], trial: Trial): HeadedRows {
  const has = (count: "failures" | "survivors") => contenders.some(({ summary }) => summary[count] > 0);
  const { many, scale } = unitFor(trial.wanted.lead, paceOf(trial));
  const spans = ({ recall }: Summary, frames: readonly number[]) =>
    recall > 0 ? frames.map((count) => figure(count * scale)).join(" / ") : "-";
  const columns: [title: string, shown: boolean, cell: (summary: Summary) => string][] = [
    ["Failures", new Set(contenders.map(({ summary }) => summary.failures)).size > 1, (all) => figure(all.failures)],
    ["Warned", has("failures"), ({ recall }) => percent(recall)],
    ["On time", has("failures"), ({ onTime, failures }) => percent(onTime / failures)],
    ["Missed", has("failures"), ({ misses }) => figure(misses)],
    ["Lead quartiles", has("failures"), (all) => spans(all, all.leadQuartiles.map(Math.round))],
    [`Lead error, ${many}`, has("failures"), (all) => spans(all, [all.leadError])],
    ["False alarms", has("survivors"), (all) => `${figure(all.falseAlarms)} (${percent(all.falseAlarmShare)})`],
  ];
  const shown = columns.filter(([, isShown]) => isShown);
  return {
    header: [corner, ...shown.map(([title]) => title)],
    rows: contenders.map(({ name, summary }) => [name, ...shown.map(([, , cell]) => cell(summary))]),
  };
}
