/** Learns gradual wear in rounds: the indices first, then a tree a round. It ends with an estimate and its alarm. */
import type { Fleet, Life } from "../data/fleet.ts";
import type { Goal } from "../learning/learner.ts";
import type { Progress } from "../learning/loop.ts";
import { Draft, type Wear } from "./draft.ts";
import { Forest } from "./forest.ts";
import { HealthLoss } from "./health.ts";
import { learnIndices } from "./indices.ts";
import { conditionSignals } from "./inputs.ts";
import { laddersOf } from "./ladders.ts";
import { Lessons, withoutFailures } from "./lessons.ts";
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

export interface Budget {
  readonly formulas: number;
  readonly indexTerms: number;
}

export function* learnWear(fleet: Fleet, goal: Goal, budget: Budget): Generator<Progress, Wear> {
  const first = groundwork(fleet, goal, budget);
  const sudden = suddenFailures(first);
  const gradual = withoutFailures(fleet, (at) => sudden.has(fleet.lives[at]));
  const { lessons, loss, taken, flags, indices } = sudden.size > 0 ? groundwork(gradual, goal, budget) : first;
  loss.learnFrom(indices.health, TEACHING);

  const traced = lessons.trace(indices.channels, indices.views);
  const views = new Map(indices.views.map((name, at) => [name, traced[at]]));
  const ladders = laddersOf(lessons, indices, views, flags);
  const forest = new Forest(lessons, loss, views, budget.indexTerms - indices.terms);
  const mostTrees = Math.min(MOST_TREES, Math.ceil(lessons.failures / FAILURES_PER_TREE));
  for (;;) {
    const draft = new Draft(lessons, indices, forest, new Set(taken));
    const { leads, precise } = draft.rehearse();
    yield { formulas: draft.formulas, leads };
    const formulas = Math.floor(budget.formulas * (precise ? 1 : IMPRECISE_SHARE));
    // Trees may share tests, so their number has to follow the budget too.
    const hasRoom = forest.trees < Math.min(mostTrees, Math.max(1, Math.floor(formulas / TESTS_PER_TREE)));
    if (!hasRoom || !forest.grow(ladders, Math.min(TESTS_PER_TREE, formulas - draft.formulas))) return draft.finish();
  }
}

/** The indices, and what they were fitted to. The alarm takes one formula of the budget. */
function groundwork(fleet: Fleet, goal: Goal, budget: Budget) {
  const lessons = new Lessons(fleet, goal);
  const loss = new HealthLoss(lessons);
  const taken = new Set(fleet.signals.map(({ name }) => name));
  const terms = Math.max(1, Math.floor((1 - LINE_SHARE) * budget.indexTerms));
  const formulas = Math.min(MOST_CATEGORY_INPUTS, budget.formulas - 1);
  const chosen = shortlist(lessons, conditionSignals(lessons, taken), { terms, formulas });
  const flags = chosen.inputs.flatMap(({ test }) => test ?? []);
  return { lessons, loss, taken, flags, indices: learnIndices(lessons, loss, chosen, terms, taken) };
}

/** The lives that still looked sound just before they failed. Something else ended them, so they would mislead. */
function suddenFailures({ lessons, loss, indices }: ReturnType<typeof groundwork>): Set<Life> {
  const lastHealth = new Map<Life, number>();
  for (let row = 0; row < lessons.rows.length; row++) {
    const { run, left } = lessons.rows[row];
    if (run.start === 0 && left <= lessons.goal.lead) lastHealth.set(run.life, indices.health[row]);
  }
  const sudden = [...lastHealth].filter(([, health]) => health > SUDDEN_HEALTH * loss.atLead).map(([life]) => life);
  return new Set(sudden.length <= MOST_SUDDEN * lastHealth.size ? sudden : []);
}
