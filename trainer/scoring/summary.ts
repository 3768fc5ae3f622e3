/** What first alarms add up to. Every figure that the product states about accuracy is defined here. */

import { deviation, mean, quantile, rootMeanSquare, rootMeanSquareInterval, sum } from "../../core/statistics.ts";
import type { Life } from "../data/fleet.ts";

/** The remaining-life estimate over some frames of one failed life, against the truth capped at the horizon. */
export interface EstimateTally {
  readonly frames: number;
  readonly squaredError: number;
  /** Frames whose interval holds the truth. NaN where the pool has no interval. */
  readonly covered: number;
}

/** How one life went. */
export interface Outcome extends Pick<Life, "unit" | "component" | "ending" | "frameCount"> {
  /** The frame of the first alarm, from 1. Absent if there was none. */
  readonly alarmFrame?: number;
  /** Where further alarms began, each after a quiet spell. */
  readonly laterAlarmFrames?: readonly number[];
  /** Those at its start that were only history. */
  readonly untestedFrames?: number;
  /** Frames with no verdict. */
  readonly unknownFrames?: number;
  readonly estimate?: { readonly all: EstimateTally; readonly withinHorizon: EstimateTally };
}

/** The wanted lead and the horizon, in frames. */
export interface Wanted {
  readonly lead: number;
  readonly horizon: number;
}

/** The first four are of failed lives. An alarm within the horizon before a repair was `heeded`, so it is not false. */
export type Grade = "on time" | "early" | "late" | "missed" | "false alarm" | "heeded" | "quiet";

export interface EstimateSummary {
  /** Root mean square, in frames. */
  readonly error: number;
  readonly coverage: number;
}

/** A figure that has no lives to rest on is NaN, which JSON writes as null. */
export interface Summary {
  readonly lives: number;
  readonly failures: number;
  /** Counts of failures; the four add up to `failures`. */
  readonly onTime: number;
  readonly early: number;
  readonly late: number;
  readonly misses: number;
  /** Share of failures flagged before their last frame. */
  readonly recall: number;
  /** These three count a miss as a lead of 0. */
  readonly leadError: number;
  readonly meanLead: number;
  readonly leadDeviation: number;
  /** Of the failures that were flagged. */
  readonly leadQuartiles: readonly [number, number, number];
  /** Lives without a failure, and their running time. */
  readonly survivors: number;
  readonly survivorFrames: number;
  readonly falseAlarms: number;
  readonly falseAlarmShare: number;
  readonly falseAlarmsPer1000Frames: number;
  /** The share of all frames at which there was no verdict. */
  readonly unknownShare: number;
  /** Over every frame of the failed lives, and over those less than a horizon from failure. */
  readonly remainingLife?: EstimateSummary & { readonly withinHorizon: EstimateSummary };
  /** Where the lead error of many more such failures would lie, with 95% confidence. */
  readonly leadErrorInterval: readonly [number, number];
  /** How long the machines ran, counting a frame once however many components it has. */
  readonly machineFrames: number;
  /** False alarms counted each time that one begins, and not once a life. */
  readonly falseOnsets: number;
}

/** Frames left at the first alarm. 0 is a miss. */
export function leadOf({ frameCount, alarmFrame = frameCount }: Outcome): number {
  return frameCount - alarmFrame;
}

export function gradeOf(outcome: Outcome, wanted: Wanted): Grade {
  return gradeOfLead(outcome.ending, outcome.alarmFrame === undefined ? undefined : leadOf(outcome), wanted);
}

/** `lead` is undefined where there was no alarm. */
export function gradeOfLead(ending: Life["ending"], lead: number | undefined, wanted: Wanted): Grade {
  if (ending === "failed") {
    if (!lead) return "missed";
    if (3 * Math.abs(lead - wanted.lead) <= wanted.lead) return "on time";
    return lead > wanted.lead ? "early" : "late";
  }
  if (lead === undefined) return "quiet";
  return ending === "repaired" && lead <= wanted.horizon ? "heeded" : "false alarm";
}

export function summarise(outcomes: readonly Outcome[], wanted: Wanted): Summary {
  const grades = outcomes.map((outcome) => gradeOf(outcome, wanted));
  const count = (grade: Grade) => grades.filter((given) => given === grade).length;
  const leads = outcomes.filter(({ ending }) => ending === "failed").map(leadOf);
  const flagged = Float64Array.from(leads.filter((lead) => lead > 0)).sort();
  const survivors = outcomes.filter(({ ending }) => ending !== "failed");
  const survivorFrames = framesOf(survivors);
  const errors = leads.map((lead) => lead - wanted.lead);
  const components = [...new Set(outcomes.map(({ component }) => component))];
  const falseAlarms = count("false alarm");
  return {
    lives: outcomes.length,
    failures: leads.length,
    onTime: count("on time"),
    early: count("early"),
    late: count("late"),
    misses: count("missed"),
    recall: flagged.length / leads.length,
    leadError: rootMeanSquare(errors),
    meanLead: mean(leads),
    leadDeviation: deviation(leads),
    leadQuartiles: [quantile(flagged, 0.25), quantile(flagged, 0.5), quantile(flagged, 0.75)],
    survivors: survivors.length,
    survivorFrames,
    falseAlarms,
    falseAlarmShare: falseAlarms / survivors.length,
    falseAlarmsPer1000Frames: (1000 * falseAlarms) / survivorFrames,
    unknownShare: sum(outcomes.map(({ unknownFrames = 0 }) => unknownFrames)) / framesOf(outcomes),
    remainingLife: summariseEstimates(outcomes),
    leadErrorInterval: rootMeanSquareInterval(errors),
    machineFrames: Math.max(
      0,
      ...components.map((part) => framesOf(outcomes.filter(({ component }) => component === part))),
    ),
    falseOnsets: sum(survivors.map((outcome) => falseOnsetsOf(outcome, wanted).length)),
  };
}

/** The frames at which false alarms began in a life. */
export function falseOnsetsOf(outcome: Outcome, wanted: Wanted): number[] {
  if (outcome.alarmFrame === undefined) return [];
  const onsets = [outcome.alarmFrame, ...(outcome.laterAlarmFrames ?? [])];
  return onsets.filter((alarmFrame) => gradeOf({ ...outcome, alarmFrame }, wanted) === "false alarm");
}

function framesOf(outcomes: readonly Outcome[]): number {
  return sum(outcomes.map(({ frameCount, untestedFrames = 0 }) => frameCount - untestedFrames));
}

function summariseEstimates(outcomes: readonly Outcome[]): Summary["remainingLife"] {
  const estimates = outcomes.flatMap(({ estimate }) => estimate ?? []);
  if (estimates.length === 0) return undefined;
  const over = (span: "all" | "withinHorizon"): EstimateSummary => {
    const total = (key: keyof EstimateTally) => sum(estimates.map((estimate) => estimate[span][key]));
    return { error: Math.sqrt(total("squaredError") / total("frames")), coverage: total("covered") / total("frames") };
  };
  return { ...over("all"), withinHorizon: over("withinHorizon") };
}
