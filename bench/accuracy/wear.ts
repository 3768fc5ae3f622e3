/** Lead error on the fleets that wear out, in five folds. */

import type { Fitter } from "../../trainer/evaluation/fitter.ts";
import { cutStarts, type Fold, foldsOf } from "../../trainer/evaluation/folds.ts";
import { goalOf } from "../../trainer/evaluation/params.ts";
import { crossValidate } from "../../trainer/evaluation/trial.ts";
import type { Overrides } from "../../trainer/learn/settings/settings.ts";
import { figure, heading, readShared, row } from "../support/table.ts";

const FD001 = "cmapss/train_FD001.txt";
const SETS = [
  { name: "FD001", path: FD001, lead: 30, atMost: 3.15 },
  { name: "FD002", path: "cmapss/train_FD002.txt", lead: 30, atMost: 4.5 },
  { name: "FD003", path: "cmapss/train_FD003.txt", lead: 30, atMost: 4.3 },
  { name: "FD001, first 40% of each test life cut", path: FD001, lead: 30, atMost: 4.9, cut: 0.4 },
  {
    name: "filter",
    path: "filter/liquid.csv.gz",
    lead: 300,
    atMost: 23,
    options: { time: "time_s", runToFailure: true },
  },
];

export async function wear(fitter: Fitter): Promise<void> {
  heading("Data", "Lead", "Tuned threshold", "Lead error", "On time", "Missed", "Interval covers, %");
  for (const set of SETS) {
    const { name, lead, atMost } = set;
    const folds = await foldsFor(set);
    const [ours, threshold] = await Promise.all(
      (["fleet", "threshold"] as const).map((learner) => crossValidate(fitter, learner, folds, goalOf({ lead }))),
    );
    const { leadError, onTime, failures, misses, remainingLife } = ours.summary;
    const covered = [remainingLife?.withinHorizon, remainingLife].map((span) =>
      figure(100 * Number(span?.coverage), { atLeast: 72 }, 0),
    );
    const errors = [figure(threshold.summary.leadError), figure(leadError, { atMost }, 2)];
    row(name, lead, ...errors, `${onTime} of ${failures}`, misses, `${covered[0]} (${covered[1]})`);
  }
}

const ABLATIONS: Record<string, Overrides> = {
  "One index": { wear: { secondIndexFailures: Number.POSITIVE_INFINITY } },
  "At most four curves": { wear: { mostCurves: 4 } },
  "No variants": { sample: { lateStartWeight: 0, longLifeWeight: 0, dropoutOneIn: 0 } },
};

/** What each part of the wear model is worth, by the lead error without it. */
export async function wearAblations(fitter: Fitter): Promise<void> {
  const sets = SETS.filter(({ name }) => name !== "FD002");
  const folds = await Promise.all(sets.map(foldsFor));
  heading("Wear model", ...sets.map(({ name }) => name));
  for (const [title, settings] of Object.entries(ABLATIONS)) {
    const trials = await Promise.all(
      sets.map(({ lead }, at) => crossValidate(fitter, "fleet", folds[at], goalOf({ lead, settings }))),
    );
    row(title, ...trials.map(({ summary }) => figure(summary.leadError)));
  }
}

async function foldsFor({ path, options, cut = 0 }: (typeof SETS)[number]): Promise<Fold[]> {
  return foldsOf(await readShared(path, options)).map(({ train, test }) => ({ train, test: cutStarts(test, cut) }));
}
