/** What `train` and `evaluate` do between reading the data and telling the results. */
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../core/input-error.ts";
import { Monitor } from "../../host/runtime/monitor.ts";
import { compile } from "../compiler/compile.ts";
import type { Fleet } from "../data/fleet.ts";
import type { PaperGoal } from "../learn/paper/goal.ts";
import { priorOf } from "../learn/selection/prior.ts";
import type { Pool } from "../logic/syntax/syntax.ts";
import { Crew } from "./crew.ts";
import type { Fit, Method } from "./fit.ts";
import { cutStarts, enoughOf, evenFoldsOf, type Fold, foldsOf, unitsOf } from "./folds.ts";
import { crossValidate, ifPossible, runTrial, type Trial } from "./trial.ts";
import { goalOf, type Wishes } from "./wishes.ts";

const BASELINE_FOLDS = 5;
/** The other leads that a thorough study tries, as multiples of the wanted one. */
const LEAD_MULTIPLES = [0.5, 1.5, 2];

export interface Study {
  readonly goal: PaperGoal;
  /** The monitor learned from all the data. */
  readonly fit?: Fit;
  /** Absent if the data is too scant to hold any out. */
  readonly heldOut?: Trial;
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
  /** A crew made ahead, so that its threads are ready. The study closes it. */
  readonly crew?: Crew;
}

export interface EvaluationOptions extends StudyOptions {
  /** The share of each test life to cut from its start. */
  readonly cutStart?: number;
}

/** Learns a monitor from the whole fleet and, beside that, checks the method on held-out units. */
export function train(fleet: Fleet, wishes: Wishes, options: StudyOptions = {}): Promise<Study & { fit: Fit }> {
  return withCrew(wishes, options, async (crew, method, goal) => {
    const allFolds = evenFoldsOf(asGraded(fleet, goal));
    const folds = options.thorough ? allFolds : enoughOf(allFolds);
    const [fit, heldOut, baselines, others] = await Promise.all([
      crew.fit({ learner: method, fleet, goal }),
      unitsOf(fleet).length > 1 ? ifPossible(crossValidate(crew, method, folds, goal)) : undefined,
      options.thorough ? tryBaselines(crew, folds, goal) : {},
      options.thorough ? tryOtherLeads(crew, method, folds, goal) : undefined,
    ]);
    const deployed = tryDeployed(folds, goal);
    // What the folds changed is of no account if the monitor itself stayed as it was.
    if (goal.from && hasSameLogic(goal.from, fit.pool)) return { goal, fit, heldOut: deployed, deployed, ...baselines };
    if (!heldOut) return { goal, fit };
    const otherLeads = others && amongOthers(heldOut, others, folds);
    return { goal, fit, heldOut, deployed, ...baselines, otherLeads };
  });
}

/** Tests a method on every unit, each by a monitor that was learned without its fold. */
export function evaluateMethod(
  fleet: Fleet,
  wishes: Wishes,
  options: EvaluationOptions & { readonly folds?: number } = {},
): Promise<Study & { heldOut: Trial }> {
  return withCrew(wishes, options, async (crew, method, goal) => {
    const [count, units] = [options.folds ?? 5, unitsOf(fleet).length];
    if (!Number.isInteger(count) || count < 2) throw new InputError("--folds takes a whole number from 2");
    if (count > units) throw new InputError(`--folds ${count} needs at least as many units, and the data has ${units}`);
    const folds = withCutStarts(foldsOf(asGraded(fleet, goal), count), options);
    const [heldOut, fit, others, baselines] = await Promise.all([
      crossValidate(crew, method, folds, goal),
      options.thorough ? crew.fit({ learner: method, fleet, goal }) : undefined,
      options.thorough ? tryOtherLeads(crew, method, folds, goal) : undefined,
      tryBaselines(crew, folds, goal),
    ]);
    const otherLeads = others && amongOthers(heldOut, others, folds);
    return { goal, fit, heldOut, deployed: tryDeployed(folds, goal), ...baselines, otherLeads };
  });
}

/** Tests a finished monitor. The baselines beside it are tuned on this same fleet, each fold on the other four. */
export function evaluateMonitor(
  monitor: Monitor,
  fleet: Fleet,
  wishes: Wishes,
  options: EvaluationOptions = {},
): Promise<Study & { heldOut: Trial }> {
  return withCrew(wishes, options, async (crew, _, goal) => {
    const folds = withCutStarts(foldsOf(fleet, Math.min(BASELINE_FOLDS, unitsOf(fleet).length)), options);
    const baselines = await tryBaselines(crew, folds, goal);
    return { goal, heldOut: tryMonitor(monitor, folds, goal), ...baselines };
  });
}

async function withCrew<Result>(
  wishes: Wishes,
  { crew = new Crew(wishes.method ?? "fleet") }: StudyOptions,
  run: (crew: Crew, method: Method, goal: PaperGoal) => Promise<Result>,
): Promise<Result> {
  try {
    return await run(crew, wishes.method ?? "fleet", goalOf(wishes));
  } finally {
    await crew.close();
  }
}

/** A learner takes the first alarm of an expert's rule for the failure, so its warnings are graded against that too. */
function asGraded(fleet: Fleet, goal: PaperGoal): Fleet {
  const prior = priorOf(fleet, goal);
  return prior.expert ? prior.fleet : fleet;
}

function hasSameLogic(one: Pool, other: Pool): boolean {
  const logicOf = ({ rules, channels, bands }: Pool) => new Set<object>([...rules, ...channels, ...bands]);
  return isDeepStrictEqual(logicOf(one), logicOf(other));
}

function withCutStarts(folds: readonly Fold[], { cutStart = 0 }: EvaluationOptions): Fold[] {
  if (!(cutStart >= 0 && cutStart < 1)) throw new InputError("--cut-start takes a share from 0 to below 1");
  return folds.map(({ train, test }) => ({ train, test: cutStarts(test, cutStart) }));
}

function tryMonitor(monitor: Monitor, folds: readonly Fold[], goal: PaperGoal): Trial {
  const heats = folds.map(({ test }) => ({ monitor, test }));
  return runTrial(heats, goal);
}

function tryDeployed(folds: readonly Fold[], goal: PaperGoal): Trial | undefined {
  return goal.from && tryMonitor(Monitor.loadSync(compile(goal.from)), folds, goal);
}

async function tryBaselines(crew: Crew, folds: readonly Fold[], goal: PaperGoal) {
  const [threshold, interval] = await Promise.all([
    ifPossible(crossValidate(crew, "threshold", folds, goal)),
    ifPossible(crossValidate(crew, "interval", folds, goal)),
  ]);
  return { threshold, interval };
}

async function tryOtherLeads(crew: Crew, method: Method, folds: readonly Fold[], goal: PaperGoal): Promise<Trial[]> {
  const leads = new Set(LEAD_MULTIPLES.map((multiple) => Math.ceil(multiple * goal.lead)));
  leads.delete(goal.lead);
  const trials = [...leads].map((lead) => {
    const horizon = Math.round((goal.horizon * lead) / goal.lead);
    return ifPossible(crossValidate(crew, method, enoughOf(folds), { ...goal, lead, horizon }));
  });
  return (await Promise.all(trials)).filter((trial) => trial !== undefined);
}

/** The wanted lead joins the others, on only the folds that they were tested on. */
function amongOthers({ heats, wanted }: Trial, others: readonly Trial[], folds: readonly Fold[]): Trial[] {
  const own = runTrial(heats.slice(0, enoughOf(folds).length), wanted);
  return [own, ...others].sort((one, other) => one.wanted.lead - other.wanted.lead);
}
