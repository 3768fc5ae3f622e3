/** Monitors put to the test on lives that they did not learn from. */
import { InputError } from "../../core/input-error.ts";
import { Monitor } from "../../host/runtime/monitor.ts";
import { type Fleet, fleetOf, type Life } from "../data/fleet.ts";
import type { PaperGoal } from "../learn/paper/goal.ts";
import { firstAlarms } from "../scoring/leads.ts";
import { type Outcome, type Summary, summarise, type Wanted } from "../scoring/summary.ts";
import type { Fit, Job } from "./fit.ts";
import type { Fitter } from "./fitter.ts";
import type { Fold } from "./folds.ts";

/** A monitor and the lives that it is tested on. `fit` is how it was learned, if that was done here. */
export interface Split {
  readonly monitor: Monitor;
  readonly test: Fleet;
  readonly fit?: Fit;
  readonly inTime?: boolean;
}

export interface Trial {
  readonly wanted: Wanted;
  /** Each with one outcome for each of its lives, in order. */
  readonly splits: readonly (Split & { readonly outcomes: readonly Outcome[] })[];
  readonly summary: Summary;
}

export function runTrial(splits: readonly Split[], { lead, horizon }: Wanted): Trial {
  return trialOf(
    splits.map((split) => tested(split, horizon)),
    { lead, horizon },
  );
}

function tested(split: Split, horizon: number): Trial["splits"][number] {
  const test = { ...split.test, lives: gradedLives(split) };
  const outcomes = firstAlarms(split.monitor, test).map((outcome, at) =>
    withoutExplained(outcome, test.lives[at], split.test, horizon),
  );
  return { ...split, test, outcomes };
}

export function trialOf(splits: Trial["splits"], wanted: Wanted): Trial {
  return {
    wanted,
    splits,
    summary: summarise(
      splits.flatMap(({ outcomes }) => outcomes),
      wanted,
    ),
  };
}

/** Every failure is graded. A sound life is graded only where it has rules of its own, so that no alarm counts twice. */
function gradedLives({ monitor, test }: Split): readonly Life[] {
  const owners = new Set(monitor.description.rules.map(({ component }) => component));
  if (!test.lives.some(({ component }) => component !== undefined)) return test.lives;
  return test.lives.filter(({ component, ending }) => ending === "failed" || owners.has(component));
}

/** A whole machine's alarm is not false if one of its components failed, or was replaced, within the horizon. */
function withoutExplained(outcome: Outcome, life: Life, { lives, components }: Fleet, horizon: number): Outcome {
  const { alarmFrame, laterAlarmFrames = [], component, ending, unit } = outcome;
  if (!components || component !== undefined || ending === "failed" || alarmFrame === undefined) return outcome;
  const ends = lives
    .filter((part) => part.unit === unit && part.component !== undefined && part.ending !== "open")
    .map(({ firstFrame = 0, frameCount }) => firstFrame + frameCount - (life.firstFrame ?? 0));
  const isExplained = (frame: number) => ends.some((end) => end >= frame && end - frame <= horizon);
  const [first, ...later] = [alarmFrame, ...laterAlarmFrames].filter((frame) => !isExplained(frame));
  return { ...outcome, alarmFrame: first, laterAlarmFrames: later };
}

/** The part of a trial that is about one component, or with none about the whole machines. */
export function trialOfComponent({ splits, wanted }: Trial, component?: string): Trial {
  const own = splits.map((split) => ({
    ...split,
    test: fleetOf(split.test, component),
    outcomes: split.outcomes.filter((outcome) => outcome.component === component),
  }));
  return trialOf(own, wanted);
}

/** The whole machines' results come last, with no name. Empty if there are no components. */
export function summariesByComponent(trial: Trial): { component?: string; summary: Summary }[] {
  const names = trial.splits[0].test.components ?? [];
  return (names.length > 0 ? [...names, undefined] : [])
    .map((component) => ({ component, summary: trialOfComponent(trial, component).summary }))
    .filter(({ summary }) => summary.lives > 0);
}

export function outcomesOf(trial: Trial): Outcome[] {
  return trial.splits.flatMap((split) => split.outcomes);
}

/** Learns from each fold's training units alone, and tests the compiled table on the others. */
export async function crossValidate(
  fitter: Fitter,
  learner: Job["learner"],
  folds: readonly Fold[],
  goal: PaperGoal,
): Promise<Trial> {
  const splits = folds.map(async ({ train, test, inTime }, position) => {
    const fit = await fitter.fit({ learner, fleet: train, goal }).catch((error) => {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`with fold ${position + 1} held out, ${error.reason}`, error.place);
    });
    return tested({ monitor: Monitor.loadSync(fit.bytes), test, fit, inTime }, goal.horizon);
  });
  return trialOf(await Promise.all(splits), { lead: goal.lead, horizon: goal.horizon });
}

/** For a trial that is an extra: data too scant for it must not stop the rest. */
export async function ifPossible(trial: Promise<Trial>): Promise<Trial | undefined> {
  try {
    return await trial;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
