/** Learns gradual wear in rounds: the indices first, then a tree a round. It ends with an estimate and an alarm on it. */
import type { Fleet, Life } from "../data/fleet.ts";
import type { Goal } from "../learning/learner.ts";
import type { Progress } from "../learning/loop.ts";
import { claimName } from "../learning/names.ts";
import { measurePool } from "../logic/measure.ts";
import type { Channel, Pool, Quantity } from "../logic/syntax.ts";
import { calibrate } from "./estimate.ts";
import { Forest } from "./forest.ts";
import { HealthLoss } from "./health.ts";
import { type Indices, learnIndices } from "./indices.ts";
import { conditionSignals } from "./inputs.ts";
import { laddersOf } from "./ladders.ts";
import { Lessons, withoutFailures } from "./lessons.ts";
import { type Choice, chooseLevel, leadsOf, type Trigger, withLevel } from "./level.ts";
import { shortlist } from "./screening.ts";
import { TESTS_PER_TREE } from "./trees.ts";
import { needed, weightedSum } from "./writing.ts";

const MOST_CATEGORY_INPUTS = 4;
const SUDDEN = 0.8;
const MOST_SUDDEN = 0.7;
const MOST_TREES = 40;
const LIVES_PER_TREE = 3;
/** The share of the index terms that is kept for the line through the views. */
const LINE_SHARE = 0.25;
/** How far the trees' targets are moved from the truth to the scorecard's estimate. */
const TEACHING = 0.5;
/** As a share of the time scale. */
const SETTLING = 0.2;
/** Where wear cannot time the warnings, trees get only this share of its formulas, and mined rules the rest. */
const IMPRECISE_SHARE = 0.4;

export interface Budget {
  readonly formulas: number;
  readonly indexTerms: number;
}

export interface Wear extends Omit<Choice, "level"> {
  /** With the estimate, and one alarm. `firstAlarms` are of the fleet's lives. */
  readonly pool: Pool;
}

/** The first stage: indices, and what they were fitted to. */
function groundwork(fleet: Fleet, goal: Goal, budget: Budget) {
  const lessons = new Lessons(fleet, goal);
  const loss = new HealthLoss(lessons);
  const taken = new Set(fleet.signals.map(({ name }) => name));
  const terms = Math.max(1, Math.ceil((1 - LINE_SHARE) * budget.indexTerms));
  const formulas = Math.min(MOST_CATEGORY_INPUTS, budget.formulas - 1);
  const chosen = shortlist(lessons, conditionSignals(lessons, taken), { terms, formulas });
  const indices = learnIndices(lessons, loss, chosen, terms, taken);
  return { lessons, loss, taken, chosen, indices };
}

/** The lives that still looked sound just before they failed. Something other than wear ended them. */
function suddenFailures({ lessons, loss, indices }: ReturnType<typeof groundwork>): Set<Life> {
  const last = new Map<Life, number>();
  for (const [row, { run, left }] of lessons.rows.entries()) {
    if (run.start === 0 && left <= lessons.goal.lead) last.set(run.life, indices.health[row]);
  }
  const sudden = [...last].filter(([, health]) => health > SUDDEN * loss.atLead).map(([life]) => life);
  return new Set(sudden.length <= MOST_SUDDEN * last.size ? sudden : []);
}

export function* learnWear(fleet: Fleet, goal: Goal, budget: Budget): Generator<Progress, Wear> {
  const first = groundwork(fleet, goal, budget);
  const sudden = suddenFailures(first);
  const gradual = withoutFailures(fleet, (at) => sudden.has(fleet.lives[at]));
  const { lessons, loss, taken, chosen, indices } = sudden.size > 0 ? groundwork(gradual, goal, budget) : first;
  loss.learnFrom(indices.health, TEACHING);

  const traced = lessons.trace(indices.channels, indices.views);
  const views = new Map(indices.views.map((name, at) => [name, traced[at]]));
  const ladders = laddersOf(
    lessons,
    indices,
    views,
    chosen.inputs.flatMap(({ test }) => test ?? []),
  );
  const forest = new Forest(lessons, loss, views, budget.indexTerms - indices.terms);
  for (;;) {
    const draft = new Draft(lessons, indices, forest, new Set(taken));
    const progress = draft.progress();
    yield progress;
    const formulas = Math.floor(budget.formulas * (progress.precise ? 1 : IMPRECISE_SHARE));
    const hasRoom =
      forest.trees < Math.min(MOST_TREES, lessons.affords(LIVES_PER_TREE), (formulas - 1) / TESTS_PER_TREE);
    if (!hasRoom || !forest.grow(ladders, Math.min(TESTS_PER_TREE, formulas - draft.formulas))) return draft.finish();
  }
}

/** The forest as it stands, written out as channels. */
class Draft {
  /** With the one of the alarm. */
  readonly formulas: number;
  private readonly channels: Channel[];
  private readonly sum: string;

  constructor(
    private readonly lessons: Lessons,
    private readonly indices: Indices,
    forest: Forest,
    private readonly taken: Set<string>,
  ) {
    const { line, trees } = forest.write();
    const parts = [
      this.channel("rul_line", line),
      ...trees.map((tree, at) => this.channel(`tree_${at + 1}`, { kind: "tree", tree })),
    ];
    const sum = this.channel(
      "rul_sum",
      weightedSum(
        0,
        parts.map(({ name }) => [1, name]),
      ),
    );
    this.sum = sum.name;
    this.channels = needed([...indices.channels, ...parts, sum], [indices.age, sum.name]);
    this.formulas = 1 + measurePool({ signals: [], channels: this.channels, bands: [], rules: [] }).formulas;
  }

  progress(): Progress & Pick<Choice, "precise"> {
    const { fleet, goal } = this.lessons;
    const runs = this.lessons.runs.filter(({ start }) => start === 0);
    const { firstAlarms, precise } = chooseLevel(fleet, runs, this.channels, this.triggerOn(this.sum), goal);
    return {
      formulas: this.formulas,
      leads: leadsOf(
        runs.map(({ life }) => life),
        firstAlarms,
      ),
      precise,
    };
  }

  finish(): Wear {
    const { lessons } = this;
    const { lives, signals } = lessons.fleet;
    const calibration = calibrate(lessons, lessons.trace(this.channels, [this.sum])[0]);
    const rul = this.channel("rul", calibration.estimate(this.sum));
    const [low, high] = calibration.interval(rul.name).map((end, at) => this.channel(["rul_low", "rul_high"][at], end));
    const channels = [...this.channels, rul, low, high];
    const whole = lives.map((life) => ({ life, start: 0, weight: 1 }));
    const runs = [...whole, ...lessons.runs.filter(({ start }) => start > 0)];
    const trigger = this.triggerOn(rul.name);
    const { level, firstAlarms, precise } = chooseLevel(lessons.fleet, runs, channels, trigger, lessons.goal);
    const pool: Pool = {
      signals,
      channels,
      bands: [],
      rules: [{ kind: "alarm", name: "wear", learned: true, formula: withLevel(trigger, level) }],
      estimate: { channel: rul.name, interval: [low.name, high.name] },
    };
    return { pool, firstAlarms: firstAlarms.subarray(0, lives.length), precise };
  }

  private triggerOn(estimate: string): Trigger {
    return { estimate, age: this.indices.age, settling: this.lessons.frames(SETTLING) };
  }

  private channel(name: string, value: Quantity): Channel {
    return { name: claimName(name, this.taken), value };
  }
}
