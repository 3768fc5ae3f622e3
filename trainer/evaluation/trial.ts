/** Monitors put to the test on lives that they did not learn from. */
import { InputError } from "../../core/input-error.ts";
import { Monitor } from "../../host/runtime/monitor.ts";
import type { Fleet } from "../data/fleet.ts";
import type { PaperGoal } from "../learn/paper/goal.ts";
import { firstAlarms } from "../scoring/leads.ts";
import { type Outcome, type Summary, summarise, type Wanted } from "../scoring/summary.ts";
import type { Crew } from "./crew.ts";
import type { Fit, Job } from "./fit.ts";
import type { Fold } from "./folds.ts";

/** A monitor and the lives that it is tested on. `fit` is how it was learned, if that was done here. */
export interface Heat {
  readonly monitor: Monitor;
  readonly test: Fleet;
  readonly fit?: Fit;
}

export interface Trial {
  readonly wanted: Wanted;
  /** Each with one outcome for each of its lives, in order. */
  readonly heats: readonly (Heat & { readonly outcomes: readonly Outcome[] })[];
  readonly summary: Summary;
}

export function runTrial(heats: readonly Heat[], { lead, horizon }: Wanted): Trial {
  const wanted = { lead, horizon };
  const run = heats.map((heat) => ({ ...heat, outcomes: firstAlarms(heat.monitor, heat.test) }));
  const outcomes = run.flatMap((heat) => heat.outcomes);
  return { wanted, heats: run, summary: summarise(outcomes, wanted) };
}

export function outcomesOf(trial: Trial): Outcome[] {
  return trial.heats.flatMap((heat) => heat.outcomes);
}

/** Learns from each fold's training units alone, and tests the compiled table on the others. */
export async function crossValidate(
  crew: Crew,
  learner: Job["learner"],
  folds: readonly Fold[],
  goal: PaperGoal,
): Promise<Trial> {
  const heats = folds.map(async ({ train, test }, position) => {
    const fit = await crew.fit({ learner, fleet: train, goal }).catch((error) => {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`with fold ${position + 1} held out, ${error.reason}`, error.place);
    });
    return { monitor: Monitor.loadSync(fit.bytes), test, fit };
  });
  return runTrial(await Promise.all(heats), goal);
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
