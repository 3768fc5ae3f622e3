/** What `train` and `evaluate` do between reading the data and telling the results. */
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../core/input-error.ts";
import type { Monitor } from "../../host/runtime/monitor.ts";
import { withoutLeaks } from "../data/audit/audit.ts";
import type { Fleet } from "../data/fleet.ts";
import type { PaperGoal } from "../learn/paper/goal.ts";
import { priorOf } from "../learn/selection/prior.ts";
import type { Pool } from "../logic/syntax/syntax.ts";
import type { Summary } from "../scoring/summary.ts";
import { amongOthers, tryBaselines, tryDeployed, tryMonitor, tryOtherLeads } from "./comparisons.ts";
import type { Fit, Method } from "./fit.ts";
import { Fitter } from "./fitter.ts";
import {
  cutStarts,
  enoughOf,
  evenFoldsOf,
  type Fold,
  failuresOf,
  foldAfter,
  foldsOf,
  timeFoldsOf,
  USUAL_FOLDS,
  unitsOf,
} from "./folds.ts";
import { goalOf, type TrainParams } from "./params.ts";
import { crossValidate, ifPossible, type Trial, trialOf } from "./trial.ts";

const NEARLY_ALL = 0.95;
/** With more signals than this a fit takes many seconds, so a quick check makes do with one fold. */
const WIDE_SIGNALS = 500;

export interface Study {
  readonly goal: PaperGoal;
  /** The monitor learned from all the data. */
  readonly fit?: Fit;
  /** The lives that `fit` learned from. */
  readonly fleet?: Fleet;
  /** Absent if the data is too scant to hold any out. */
  readonly heldOut?: Trial;
  /** The check stopped before it had tested every life, so it says too little of rare, large errors. */
  readonly isPartial?: boolean;
  /** On the same lives as `heldOut`: the pool that is being extended, and the two baselines. */
  readonly deployed?: Trial;
  readonly threshold?: Trial;
  readonly interval?: Trial;
  /** Monitors learned for several leads, the wanted one among them, each tested on the same lives. */
  readonly otherLeads?: readonly Trial[];
}

export interface StudyOptions {
  /** Also do all that a report shows, which takes several times as long. */
  readonly thorough?: boolean;
  /** A fitter made ahead, so that its threads are ready. The study closes it. */
  readonly fitter?: Fitter;
}

export interface EvaluationOptions extends StudyOptions {
  /** The share of each test life to cut from its start. */
  readonly cutStart?: number;
}

export interface MethodOptions extends EvaluationOptions {
  readonly folds?: number;
  /** In place of folds: learn from what came before this time, in the terms of `Life.times`, and test on the rest. */
  readonly testAfter?: number;
}

/** Learns a monitor from the whole fleet and, beside that, checks the method on held-out lives. */
export function train(fleet: Fleet, params: TrainParams, options: StudyOptions = {}): Promise<Study & { fit: Fit }> {
  return withFitter(params, options, async (fitter, method, goal) => {
    const fitting = fitter.fit({ learner: method, fleet, goal });
    const graded = asGraded(fleet, goal);
    // With no failure there is no warning to check, and normal behaviour checks itself.
    const all = failuresOf(graded) > 0 ? evenFoldsOf(graded, goal.horizon) : [];
    const folds = options.thorough || fleet.signals.length <= WIDE_SIGNALS ? all : all.slice(0, 1);
    const [fit, checked, others] = await Promise.all([
      fitting,
      check(fitter, method, folds, goal, options.thorough),
      options.thorough ? tryOtherLeads(fitter, method, folds, goal) : undefined,
    ]);
    const { heldOut } = checked;
    const tested = folds.slice(0, heldOut?.splits.length);
    const isPartial = tested.length < all.length;
    const deployed = tryDeployed(tested, goal);
    // What the folds changed is of no account if the monitor itself stayed as it was.
    if (goal.from && hasSameLogic(goal.from, fit.pool))
      return { goal, fit, fleet, ...checked, isPartial, heldOut: deployed, deployed };
    if (!heldOut) return { goal, fit, fleet };
    return {
      goal,
      fit,
      fleet,
      ...checked,
      isPartial,
      deployed,
      otherLeads: others && amongOthers(heldOut, others, folds),
    };
  });
}

/**
 * Each fold costs a whole fit, so a quick check begins with a few. If all their failures are warned of, nearly all on
 * time, that bounds both shares and leaves a baseline no room to do better. Anything less needs all the folds.
 */
async function check(
  fitter: Fitter,
  method: Method,
  folds: readonly Fold[],
  goal: PaperGoal,
  thorough = false,
): Promise<Pick<Study, "heldOut" | "threshold" | "interval">> {
  const first = thorough ? folds : enoughOf(folds);
  const begun = first.length < folds.length ? await ifPossible(crossValidate(fitter, method, first, goal)) : undefined;
  if (begun && isConclusive(begun.summary)) return { heldOut: begun };
  if (folds.length === 0) return {};
  const [rest, baselines] = await Promise.all([
    ifPossible(crossValidate(fitter, method, folds.slice(begun?.splits.length), goal)),
    tryBaselines(fitter, folds, goal),
  ]);
  return { heldOut: rest && trialOf([...(begun?.splits ?? []), ...rest.splits], rest.wanted), ...baselines };
}

function isConclusive({ failures, onTime, misses, falseAlarms }: Summary): boolean {
  return misses === 0 && falseAlarms === 0 && onTime >= NEARLY_ALL * failures;
}

/** Tests a method on lives that it did not learn from: every unit by a monitor learned without its fold, or a backtest. */
export function evaluateMethod(
  fleet: Fleet,
  params: TrainParams,
  options: MethodOptions = {},
): Promise<Study & { heldOut: Trial }> {
  return withFitter(params, options, async (fitter, method, goal) => {
    const folds = withCutStarts(chosenFolds(asGraded(fleet, goal), goal, options), options);
    const isBacktest = options.testAfter !== undefined;
    const [heldOut, whole, others, baselines] = await Promise.all([
      crossValidate(fitter, method, folds, goal),
      options.thorough && !isBacktest ? fitter.fit({ learner: method, fleet, goal }) : undefined,
      options.thorough ? tryOtherLeads(fitter, method, folds, goal) : undefined,
      tryBaselines(fitter, folds, goal),
    ]);
    const otherLeads = others && amongOthers(heldOut, others, folds);
    const fit = isBacktest ? heldOut.splits[0].fit : whole;
    return {
      goal,
      fit,
      fleet: isBacktest ? folds[0].train : fleet,
      heldOut,
      deployed: tryDeployed(folds, goal),
      ...baselines,
      otherLeads,
    };
  });
}

function chosenFolds(fleet: Fleet, { horizon }: PaperGoal, { folds: count = USUAL_FOLDS, testAfter }: MethodOptions) {
  if (testAfter !== undefined) {
    const fold = foldAfter(fleet, testAfter, horizon);
    if (fold.train.lives.length === 0) throw new InputError("--test-after leaves no rows before it to learn from");
    if (fold.test.lives.length === 0) throw new InputError("--test-after leaves no rows after it to test on");
    return [fold];
  }
  if (!Number.isInteger(count) || count < 2) throw new InputError("--folds takes a whole number from 2");
  const units = unitsOf(fleet).length;
  if (count <= units) return foldsOf(fleet, count);
  const folds = failuresOf(fleet) > units ? timeFoldsOf(fleet, horizon, count) : [];
  if (folds.length > 0) return folds;
  throw new InputError(
    `--folds ${count} needs at least as many units, and the data has ${units}; or units that failed several times. ` +
      "For a backtest, use --test-after",
  );
}

/** Tests a finished monitor. The baselines beside it are tuned on this same fleet, each fold on the other four. */
export function evaluateMonitor(
  monitor: Monitor,
  fleet: Fleet,
  params: TrainParams,
  options: EvaluationOptions = {},
): Promise<Study & { heldOut: Trial }> {
  return withFitter(params, options, async (fitter, _, goal) => {
    const foldsIn = (given: Fleet) =>
      withCutStarts(foldsOf(given, Math.min(USUAL_FOLDS, unitsOf(given).length)), options);
    // A baseline may use any column, so it must not find one that gives the answer away.
    const baselines = await tryBaselines(fitter, foldsIn(withoutLeaks(fleet)), goal);
    return { goal, heldOut: tryMonitor(monitor, foldsIn(fleet), goal), ...baselines };
  });
}

async function withFitter<Result>(
  params: TrainParams,
  { fitter = new Fitter() }: StudyOptions,
  run: (fitter: Fitter, method: Method, goal: PaperGoal) => Promise<Result>,
): Promise<Result> {
  try {
    return await run(fitter, params.method ?? "fleet", goalOf(params));
  } finally {
    await fitter.close();
  }
}

/** A learner takes the first alarm of an expert's rule for the failure, so its warnings are graded against that too. */
function asGraded(fleet: Fleet, goal: PaperGoal): Fleet {
  if (!goal.expert && !goal.from) return fleet;
  const prior = priorOf(fleet, goal);
  return prior.expert ? prior.fleet : fleet;
}

function hasSameLogic(one: Pool, other: Pool): boolean {
  const logicOf = ({ rules, channels, bands }: Pool) => new Set<object>([...rules, ...channels, ...bands]);
  return isDeepStrictEqual(logicOf(one), logicOf(other));
}

function withCutStarts(folds: readonly Fold[], { cutStart = 0 }: EvaluationOptions): Fold[] {
  if (!(cutStart >= 0 && cutStart < 1)) throw new InputError("--cut-start takes a share from 0 to below 1");
  return cutStart === 0 ? [...folds] : folds.map((fold) => ({ ...fold, test: cutStarts(fold.test, cutStart) }));
}
