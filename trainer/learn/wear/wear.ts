/** Learns gradual wear in rounds: the indices first, then a tree a round. It ends with an estimate and its alarm. */
import type { Life } from "../../data/fleet.ts";
import { type Channel, type Formula, type Pool, testsOf, treesOf } from "../../logic/syntax/syntax.ts";
import { leadOf, type Outcome, summarise } from "../../scoring/summary.ts";
import { conditionSignals } from "../features/inputs.ts";
import { channelMaker } from "../pool/names.ts";
import { needed, weightedSum } from "../pool/writing.ts";
import { Lessons, withoutFailures } from "../sample/lessons.ts";
import { type Choice, chooseLevel, outcomeOf, withLevel } from "../selection/level.ts";
import type { Progress } from "../selection/loop.ts";
import { estimateFrom } from "./estimate.ts";
import { Forest } from "./forest.ts";
import { HealthLoss } from "./health.ts";
import { type Indices, learnIndices } from "./indices.ts";
import { laddersOf } from "./ladders.ts";
import { shortlist } from "./screening.ts";
import { TESTS_PER_TREE } from "./trees.ts";

const MOST_CATEGORY_INPUTS = 4;
const MOST_TREES = 32;
const FAILURES_PER_TREE = 3;
/** The share of the index terms that is kept for the line through the views. */
const LINE_SHARE = 0.25;
/** How far the trees' targets are moved from the truth to the scorecard's estimate. */
const TEACHING = 0.5;
/** Where wear cannot time the warnings, trees get only this share of its formulas, and mined rules the rest. */
const IMPRECISE_SHARE = 0.4;
/** A failure is sudden if the life ended with this share of the health that others have at the wanted lead. */
const SUDDEN_HEALTH = 0.65;
/** If more failures than this look sudden, the rest are more likely a chance fit than a kind of their own. */
const MOST_SUDDEN = 0.7;
/** The frames at the start of a life in which no alarm is raised, as a share of the time scale. */
const SETTLING = 0.6;

export interface Budget {
  readonly formulas: number;
  readonly indexTerms: number;
}

export interface Wear extends Omit<Choice, "level">, Pick<Indices, "optimism"> {
  /** With the estimate, and one alarm. The first alarms are of the fleet's lives. */
  readonly pool: Pool;
}

export function* learnWear(all: Lessons, budget: Budget): Generator<Progress, Wear> {
  const { fleet, goal } = all;
  const first = groundwork(all, budget);
  const sudden = suddenFailures(first);
  const gradual = withoutFailures(fleet, (at) => sudden.has(fleet.lives[at]));
  const work = sudden.size > 0 ? groundwork(new Lessons(gradual, goal, all.ageTells), budget) : first;
  const { lessons, loss, flags, indices } = work;
  loss.learnFrom(indices.health, TEACHING);

  const traced = lessons.trace(indices.channels, indices.views);
  const views = new Map(indices.views.map((name, at) => [name, traced[at]]));
  const ladders = laddersOf(lessons, indices, views, flags);
  const forest = new Forest(lessons, loss, views, budget.indexTerms - indices.terms);
  const mostTrees = Math.min(MOST_TREES, Math.ceil(lessons.failures / FAILURES_PER_TREE));
  const tested = testsIn(indices.channels);
  for (;;) {
    const outcomes = roughOutcomes(lessons, forest.health, loss.atLead);
    const formulas = 1 + new Set([...tested, ...forest.tests]).size;
    yield { formulas, leads: outcomes.map(leadOf) };
    const precise = 2 * summarise(outcomes, goal).onTime >= outcomes.length;
    const most = Math.floor(budget.formulas * (precise ? 1 : IMPRECISE_SHARE));
    // Trees may share tests, so their number has to follow the budget too.
    const hasRoom = forest.trees < Math.min(mostTrees, Math.max(1, Math.floor(most / TESTS_PER_TREE)));
    if (!hasRoom || !forest.grow(ladders, Math.min(TESTS_PER_TREE, most - formulas))) return finish(work, forest);
  }
}

function testsIn(channels: readonly Channel[]): Formula[] {
  return channels.flatMap(treesOf).flatMap(testsOf);
}

/** Of the failed lives, with an alarm at the first sampled frame whose health is down to that of the wanted lead. */
function roughOutcomes({ rows }: Lessons, health: Float32Array, atLead: number): Outcome[] {
  const alarms = new Map<Life, number>();
  for (let row = 0; row < rows.length; row++) {
    const { run, frame } = rows[row];
    if (run.start > 0 || run.life.ending !== "failed" || (alarms.get(run.life) ?? -1) >= 0) continue;
    alarms.set(run.life, health[row] <= atLead ? frame : -1);
  }
  return [...alarms].map(([life, frame]) => outcomeOf(life, frame));
}

/** The forest written out as channels, with the estimate that is read from it and the alarm on that. */
function finish({ lessons, indices, taken }: Groundwork, forest: Forest): Wear {
  const { fleet, goal } = lessons;
  const named = channelMaker(taken);
  const { line, trees } = forest.write();
  const scores = [named("rul_line", line)];
  // In one sum, the trees are looked up four at a time.
  const terms = trees.map((tree) => [1, { kind: "tree", tree }] as const);
  if (trees.length > 0) scores.push(named("rul_sum", weightedSum(0, [[1, scores[0].name], ...terms])));
  const score = scores[scores.length - 1].name;
  const beneath = needed([...indices.channels, ...scores], [indices.age, score]);
  const rul = named("rul", estimateFrom(score, lessons.trace(beneath, [score])[0], lessons));
  const channels = [...beneath, rul];

  const whole = fleet.lives.map((life) => ({ life, start: 0, weight: 1 }));
  const runs = [...whole, ...lessons.runs.filter(({ start }) => start > 0)];
  const trigger = { estimate: rul.name, age: indices.age, settling: lessons.frames(SETTLING) };
  const { level, firstAlarms, ...choice } = chooseLevel(fleet, runs, channels, trigger, goal);
  const pool: Pool = {
    signals: fleet.signals,
    channels,
    bands: [],
    rules: [{ kind: "alarm", name: "wear", learned: true, formula: withLevel(trigger, level) }],
    estimate: { channel: rul.name },
  };
  return { ...choice, pool, firstAlarms: firstAlarms.subarray(0, whole.length), optimism: indices.optimism };
}

type Groundwork = ReturnType<typeof groundwork>;

/** The indices, and what they were fitted to. The alarm takes one formula of the budget. */
function groundwork(lessons: Lessons, budget: Budget) {
  const loss = new HealthLoss(lessons);
  const taken = new Set(lessons.fleet.signals.map(({ name }) => name));
  const terms = Math.max(1, Math.floor((1 - LINE_SHARE) * budget.indexTerms));
  const formulas = Math.min(MOST_CATEGORY_INPUTS, budget.formulas - 1);
  const chosen = shortlist(lessons, conditionSignals(lessons, taken), { terms, formulas });
  const flags = chosen.inputs.flatMap(({ test }) => test ?? []);
  return { lessons, loss, taken, flags, indices: learnIndices(lessons, loss, chosen, terms, taken) };
}

/** The lives that still looked sound just before they failed. Something else ended them, so they would mislead. */
function suddenFailures({ lessons, loss, indices }: Groundwork): Set<Life> {
  const lastHealth = new Map<Life, number>();
  for (let row = 0; row < lessons.rows.length; row++) {
    const { run, left } = lessons.rows[row];
    if (run.start === 0 && left <= lessons.goal.lead) lastHealth.set(run.life, indices.health[row]);
  }
  const sudden = [...lastHealth].filter(([, health]) => health > SUDDEN_HEALTH * loss.atLead).map(([life]) => life);
  return new Set(sudden.length <= MOST_SUDDEN * lastHealth.size ? sudden : []);
}
