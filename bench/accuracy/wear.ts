/** Lead error on the fleets that wear out, in five folds. */

import type { Crew } from "../../trainer/evaluation/crew.ts";
import { cutStarts, foldsOf } from "../../trainer/evaluation/folds.ts";
import { crossValidate, runTrial } from "../../trainer/evaluation/trial.ts";
import { goalOf } from "../../trainer/evaluation/wishes.ts";
import { withDeadSignal } from "../faults.ts";
import { figure, heading, readShared, row } from "./table.ts";

const FD001 = "cmapss/train_FD001.txt";
const SETS = [
  { name: "FD001", path: FD001, lead: 30, atMost: 3.8 },
  { name: "FD002", path: "cmapss/train_FD002.txt", lead: 30, atMost: 4.5 },
  { name: "FD003", path: "cmapss/train_FD003.txt", lead: 30, atMost: 4.5 },
  { name: "FD001, first 40% of each test life cut", path: FD001, lead: 30, atMost: 6.1, cut: 0.4 },
  {
    name: "filter",
    path: "filter/liquid.csv.gz",
    lead: 300,
    atMost: 23,
    options: { time: "time_s", runToFailure: true },
  },
];

export async function wear(crew: Crew): Promise<void> {
  heading("Data", "Lead", "Tuned threshold", "Lead error", "On time", "Missed", "Interval covers, %");
  for (const { name, path, lead, atMost, cut = 0, options } of SETS) {
    const folds = foldsOf(await readShared(path, options)).map(({ train, test }) => ({
      train,
      test: cutStarts(test, cut),
    }));
    const [ours, threshold] = await Promise.all(
      (["fleet", "threshold"] as const).map((learner) => crossValidate(crew, learner, folds, goalOf({ lead }))),
    );
    const { leadError, onTime, failures, misses, remainingLife } = ours.summary;
    const covered = [remainingLife?.withinHorizon, remainingLife].map((span) =>
      figure(100 * Number(span?.coverage), undefined, 0),
    );
    const errors = [figure(threshold.summary.leadError), figure(leadError, { atMost }, 2)];
    row(name, lead, ...errors, `${onTime} of ${failures}`, misses, `${covered[0]} (${covered[1]})`);
  }
}

/** Each signal in turn is missing from a share of each test life onward. */
export async function deadSensor(crew: Crew): Promise<void> {
  const fleet = await readShared(FD001);
  const { heats, wanted } = await crossValidate(crew, "fleet", foldsOf(fleet), goalOf({ lead: 30 }));
  heading("FD001, one sensor dead from", "Worst sensor", "Its lead error");
  for (const share of [0, 0.25, 0.5, 0.75]) {
    const errors = fleet.signals.map((_, signal) => {
      const spoiled = heats.map(({ monitor, test }) => ({ monitor, test: withDeadSignal(test, signal, share) }));
      return runTrial(spoiled, wanted).summary.leadError;
    });
    const worst = Math.max(...errors);
    row(`${100 * share}% of each life`, fleet.signals[errors.indexOf(worst)].name, figure(worst, { atMost: 6 }, 2));
  }
}
