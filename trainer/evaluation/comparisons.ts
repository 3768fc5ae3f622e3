/** What a method's results are set beside, on the same folds: a finished monitor, the baselines, and other leads. */
import { Monitor } from "../../host/runtime/monitor.ts";
import { compile } from "../compiler/compile.ts";
import { type Fleet, fleetOf } from "../data/fleet.ts";
import type { PaperGoal } from "../learn/paper/goal.ts";
import type { Baseline, Method } from "./fit.ts";
import type { Fitter } from "./fitter.ts";
import { enoughOf, type Fold, failuresOf } from "./folds.ts";
import { crossValidate, ifPossible, runTrial, type Trial, trialOf } from "./trial.ts";

/** The other leads that a thorough study tries, as multiples of the wanted one. */
const LEAD_MULTIPLES = [0.5, 1.5, 2];

export function tryMonitor(monitor: Monitor, folds: readonly Fold[], goal: PaperGoal): Trial {
  const splits = folds.map(({ test, inTime }) => ({ monitor, test, inTime }));
  return runTrial(splits, goal);
}

export function tryDeployed(folds: readonly Fold[], goal: PaperGoal): Trial | undefined {
  return goal.from && folds.length > 0 ? tryMonitor(Monitor.loadSync(compile(goal.from)), folds, goal) : undefined;
}

export async function tryBaselines(fitter: Fitter, folds: readonly Fold[], goal: PaperGoal) {
  if (!folds.some(({ test }) => failuresOf(test) > 0)) return {};
  const [threshold, interval] = await Promise.all([
    ifPossible(tryBaseline(fitter, "threshold", folds, goal)),
    ifPossible(tryBaseline(fitter, "interval", folds, goal)),
  ]);
  return { threshold, interval };
}

/** Each component that fails gets a baseline of its own, which takes that component for the whole machine. */
async function tryBaseline(
  fitter: Fitter,
  baseline: Baseline,
  folds: readonly Fold[],
  goal: PaperGoal,
): Promise<Trial> {
  const failed = folds.flatMap(({ test }) => test.lives.filter(({ ending }) => ending === "failed"));
  const trials = [...new Set(failed.map(({ component }) => component))].map((part) => {
    const own = folds.map((fold) => ({
      ...fold,
      train: asMachines(fold.train, part),
      test: asMachines(fold.test, part),
    }));
    return crossValidate(fitter, baseline, own, goal);
  });
  const done = await Promise.all(trials);
  return trialOf(
    done.flatMap(({ splits }) => splits),
    done[0].wanted,
  );
}

function asMachines(fleet: Fleet, part?: string): Fleet {
  const own = fleetOf(fleet, part).lives;
  const lives = part === undefined ? own : own.map((life) => ({ ...life, component: undefined }));
  return { ...fleet, components: undefined, lives };
}

export async function tryOtherLeads(
  fitter: Fitter,
  method: Method,
  folds: readonly Fold[],
  goal: PaperGoal,
): Promise<Trial[]> {
  const leads = new Set(LEAD_MULTIPLES.map((multiple) => Math.ceil(multiple * goal.lead)));
  leads.delete(goal.lead);
  if (folds.length === 0) return [];
  const trials = [...leads].map((lead) => {
    const horizon = Math.round((goal.horizon * lead) / goal.lead);
    return ifPossible(crossValidate(fitter, method, enoughOf(folds), { ...goal, lead, horizon }));
  });
  return (await Promise.all(trials)).filter((trial) => trial !== undefined);
}

/** The wanted lead joins the others, on only the folds that they were tested on. */
export function amongOthers({ splits, wanted }: Trial, others: readonly Trial[], folds: readonly Fold[]): Trial[] {
  const own = trialOf(splits.slice(0, enoughOf(folds).length), wanted);
  return [own, ...others].sort((one, other) => one.wanted.lead - other.wanted.lead);
}
