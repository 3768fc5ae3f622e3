/** FD001's pools, in five folds, on lives unlike those that they learned from. */
import { Monitor } from "../../host/runtime/monitor.ts";
import { compile } from "../../trainer/compiler/compile.ts";
import type { Fleet } from "../../trainer/data/fleet.ts";
import type { Fitter } from "../../trainer/evaluation/fitter.ts";
import { foldsOf } from "../../trainer/evaluation/folds.ts";
import { goalOf } from "../../trainer/evaluation/params.ts";
import { crossValidate, outcomesOf, runTrial } from "../../trainer/evaluation/trial.ts";
import { conditionSignals } from "../../trainer/learn/features/signals.ts";
import { leadOf } from "../../trainer/scoring/summary.ts";
import {
  firstSeenAt,
  lastStates,
  slowed,
  withDeadSignal,
  withFrozenSignals,
  withHealthyStart,
} from "../support/faults.ts";
import { figure, heading, readShared, row } from "../support/table.ts";

const FD001 = "cmapss/train_FD001.txt";
const HEALTHY_FRAMES = 30;
const FROZEN = { names: ["s4", "s11", "s12"], from: 50 };
const FIRST_SEEN = { left: 18, warning: 5 };

export async function robustness(fitter: Fitter): Promise<void> {
  const fleet = await readShared(FD001);
  const { splits, wanted } = await crossValidate(fitter, "fleet", foldsOf(fleet), goalOf({ lead: 30 }));
  const spoiled = (spoil: (test: Fleet) => Fleet) =>
    splits.map(({ monitor, test }) => ({ monitor, test: spoil(test) }));
  const tryOn = (spoil: (test: Fleet) => Fleet) => runTrial(spoiled(spoil), wanted);
  const none = (count: number) => figure(count, { atMost: 0 }, 0);

  heading("FD001's lives", "Missed", "Of 100");
  for (const count of [400, 2000]) {
    const { misses, onTime } = tryOn((test) => withHealthyStart(test, count, HEALTHY_FRAMES)).summary;
    row(`After ${count} resampled healthy frames`, none(misses), `${figure(onTime, { atLeast: 90 }, 0)} on time`);
  }
  const slow = tryOn((test) => slowed(test, 5)).summary;
  row("Five times as slow", none(slow.misses), `${slow.failures - slow.misses} warned`);
  const late = tryOn((test) => firstSeenAt(test, FIRST_SEEN.left));
  const warned = outcomesOf(late).filter((outcome) => leadOf(outcome) >= FIRST_SEEN.warning).length;
  const ahead = `${figure(warned, { atLeast: 90 }, 0)} warned ${FIRST_SEEN.warning} frames ahead`;
  row(`First seen ${FIRST_SEEN.left} frames from failure`, late.summary.misses, ahead);

  const positions = FROZEN.names.map((name) => fleet.signals.findIndex((signal) => signal.name === name));
  const statesOf = (frozen: number[]) =>
    spoiled((test) => withFrozenSignals(test, frozen, FROZEN.from)).flatMap(({ monitor, test }) =>
      lastStates(monitor, test),
    );
  const reported = statesOf(positions).filter(({ stuck }) => FROZEN.names.every((name) => stuck.includes(name))).length;
  const { misses } = tryOn((test) => withFrozenSignals(test, positions, FROZEN.from)).summary;
  row(`${FROZEN.names.join(", ")} frozen`, none(misses), `${figure(reported, { atLeast: 100 }, 0)} reported`);
  const blind = statesOf([...fleet.signals.keys()]).filter(({ status }) => status !== "ok").length;
  row("All frozen", "", `${figure(blind, { atLeast: 100 }, 0)} blind or in alarm`);

  console.log();
  heading("One sensor dead from", "Worst sensor", "Its lead error");
  for (const share of [0, 0.25, 0.5, 0.75]) {
    const errors = fleet.signals.map(
      (_, signal) => tryOn((test) => withDeadSignal(test, signal, share)).summary.leadError,
    );
    const worst = Math.max(...errors);
    row(`${100 * share}% of each life`, fleet.signals[errors.indexOf(worst)].name, figure(worst, { atMost: 4.7 }, 2));
  }
}

const SOUND = [
  { name: "FD002", path: "cmapss/train_FD002.txt" },
  { name: "Backblaze", path: "backblaze/st4000dm000_daily.csv.gz", options: { time: "day" } },
  { name: "Car engine", path: "engine/seat-leon.csv.gz", options: { period: "1s" } },
  { name: "Tennessee Eastman", path: "tep/healthy.csv.gz" },
];

/** No sensor of these fleets sticks, so none may be taken for stuck in a unit that was held out. */
export async function stuck(): Promise<void> {
  heading("Sound data", "Signals", "That can be found stuck", "Lives with a report");
  for (const { name, path, options } of SOUND) {
    const fleet = await readShared(path, options);
    const folds = foldsOf(fleet).filter(({ test }) => test.lives.length > 0);
    const tried = folds.map(({ train, test }) => {
      const signals = conditionSignals(train, goalOf({ lead: 30 })).signals.filter(({ stuckFrames }) => stuckFrames);
      if (signals.length === 0) return { watched: 0, reports: 0 };
      const monitor = Monitor.loadSync(compile({ signals, channels: [], bands: [], rules: [] }));
      return {
        watched: signals.length,
        reports: lastStates(monitor, test).filter(({ stuck }) => stuck.length > 0).length,
      };
    });
    const reports = tried.reduce((total, fold) => total + fold.reports, 0);
    row(name, fleet.signals.length, tried[0].watched, figure(reports, { atMost: 0 }, 0));
  }
}
