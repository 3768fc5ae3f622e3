/** Learns gradual wear in rounds: one index, then a second, then trees. It ends with an estimate and an alarm on it. */
import type { Fleet } from "../data/fleet.ts";
import { deviation, mean } from "../evaluation/statistics.ts";
import { leadOf } from "../evaluation/summary.ts";
import type { Goal } from "../learning/learner.ts";
import type { Progress } from "../learning/loop.ts";
import { claimName, withoutUnused } from "../learning/names.ts";
import { measurePool } from "../logic/measure.ts";
import type { Channel, Formula, Pool, Quantity } from "../logic/syntax.ts";
import { type Card, viewChannels, writeCard } from "./card-channels.ts";
import { calibrate } from "./estimate.ts";
import { fit, simplify } from "./fitting.ts";
import { HealthLoss } from "./health.ts";
import { conditionSignals, type Input } from "./inputs.ts";
import { Lessons } from "./lessons.ts";
import { type Choice, chooseLevel, outcomeOf } from "./level.ts";
import { type Evidence, Scorecard } from "./scorecard.ts";
import { type Shortlist, shortlist } from "./screening.ts";
import { Booster, flagOf, testsOn } from "./trees.ts";
import { VIEWS } from "./views.ts";
import { call, roundedFor, weightedSum } from "./writing.ts";

const MOST_CATEGORY_INPUTS = 4;
const HEALTH_LEVELS = Array.from({ length: 200 }, (_, step) => 99.5 - step / 2);

export interface Budget {
  readonly formulas: number;
  readonly indexTerms: number;
}

export interface Wear extends Omit<Choice, "level"> {
  /** With the estimate, and one alarm. `firstAlarms` are of the fleet's lives. */
  readonly pool: Pool;
}

export function* learnWear(fleet: Fleet, goal: Goal, budget: Budget): Generator<Progress, Wear> {
  const learner = new WearLearner(new Lessons(fleet, goal), budget);
  for (const _ of learner.fitCard()) yield learner.progress();
  for (const _ of learner.growTrees()) yield learner.progress();
  return learner.finish();
}

class WearLearner {
  private readonly loss: HealthLoss;
  private readonly taken: Set<string>;
  private readonly health: string;
  private readonly conditioned: readonly Channel[];
  private readonly shortlist: Shortlist;
  private card: Card = { channels: [], views: [], base: 100, points: [] };
  private readonly trees: Channel[] = [];

  constructor(
    private readonly lessons: Lessons,
    private readonly budget: Budget,
  ) {
    this.loss = new HealthLoss(lessons);
    this.taken = new Set(lessons.fleet.signals.map(({ name }) => name));
    this.health = claimName("health", this.taken);
    const conditioning = conditionSignals(lessons, this.taken);
    this.shortlist = shortlist(lessons, conditioning, Math.min(MOST_CATEGORY_INPUTS, budget.formulas - 1));
    this.conditioned = this.needed(
      conditioning.channels,
      this.shortlist.inputs.map(({ name }) => name),
    );
  }

  *fitCard(): Generator<void> {
    const { inputs, indices } = this.shortlist;
    const scorecard = new Scorecard(this.evidence(inputs));
    const write = () => writeCard(scorecard, inputs, this.lessons, new Set(this.taken));
    scorecard.addIndex(indices[0], VIEWS.map(({ grows }) => grows));
    if (ageTells(this.lessons)) scorecard.addAge();
    fit(scorecard, 4);
    this.card = write();
    yield;
    if (indices[1]) scorecard.addIndex(indices[1], VIEWS.map(() => false));
    fit(scorecard, 6);
    simplify(scorecard, this.budget.indexTerms);
    fit(scorecard, 4);
    this.card = write();
    for (const { name } of this.card.channels) this.taken.add(name);
    yield;
  }

  *growTrees(): Generator<void> {
    const { lessons, card } = this;
    const channels = this.channels();
    const [health, ...viewed] = lessons.trace(channels, [this.health, ...card.views]);
    const formulas = card.views.flatMap((name, at) =>
      testsOn(
        name,
        viewed[at].filter((_, row) => lessons.rows[row].left < lessons.reach),
        lessons.frames(0.3),
      ),
    );
    const flags = formulas.map((formula, at): Channel => ({ name: `\0${at}`, value: flagOf(formula) }));
    const truths = lessons.trace(
      [...channels, ...flags],
      flags.map(({ name }) => name),
    );
    const booster = new Booster(
      lessons,
      this.loss,
      formulas.map((formula, at) => ({ formula, truths: truths[at] })),
      health,
    );
    const mostFormulas = this.budget.formulas - 1 - this.formulas();
    while (this.trees.length < mostFormulas / 3) {
      const tree = booster.grow(mostFormulas);
      if (!tree) return;
      this.trees.push({ name: claimName(`tree_${this.trees.length + 1}`, this.taken), value: { kind: "tree", tree } });
      yield;
    }
  }

  progress(): Progress {
    const { fleet, goal } = this.lessons;
    const runs = this.lessons.runs.filter(({ start }) => start === 0);
    const trigger = {
      channels: this.channels(),
      name: this.health,
      persistence: this.persistence(),
      levels: HEALTH_LEVELS,
    };
    const { firstAlarms } = chooseLevel(fleet, runs, trigger, goal);
    const leads = runs.flatMap(({ life }, at) =>
      life.ending === "failed" ? leadOf(outcomeOf(life, firstAlarms[at])) : [],
    );
    return { formulas: 1 + this.formulas(), leads };
  }

  finish(): Wear {
    const { fleet, goal } = this.lessons;
    const [rul, low, high] = ["rul", "rul_low", "rul_high"].map((name) => claimName(name, this.taken));
    const calibration = calibrate(this.lessons, this.lessons.trace(this.channels(), [this.health])[0]);
    const interval = calibration.interval(rul);
    const channels = [
      ...this.channels(),
      { name: rul, value: calibration.estimate(this.health) },
      { name: low, value: interval[0] },
      { name: high, value: interval[1] },
    ];
    const runs = [
      ...fleet.lives.map((life) => ({ life, start: 0, weight: 1 })),
      ...this.lessons.runs.filter(({ start }) => start > 0),
    ];
    const top = Math.min(goal.horizon, 2 * goal.lead);
    const levels = HEALTH_LEVELS.map((level) => roundedFor(top, (top * level) / 100));
    const persistence = this.persistence();
    const { level, firstAlarms, precise } = chooseLevel(
      fleet,
      runs,
      { channels, name: rul, persistence, levels },
      goal,
    );
    const operand: Formula = { kind: "compare", name: rul, comparison: "<=", value: level };
    const formula: Formula = { kind: "historically", bounds: { from: 0, to: persistence }, operand };
    const pool: Pool = {
      signals: fleet.signals,
      channels,
      bands: [],
      rules: [{ kind: "alarm", name: "wear", learned: true, formula }],
      estimate: { channel: rul, interval: [low, high] },
    };
    return { pool, firstAlarms: firstAlarms.subarray(0, fleet.lives.length), precise };
  }

  private persistence(): number {
    return this.lessons.frames(0.07);
  }

  private formulas(): number {
    return measurePool({ signals: [], channels: this.channels(), bands: [], rules: [] }).formulas;
  }

  /** The health, and all that it rests on. */
  private channels(): Channel[] {
    const { card, trees } = this;
    const parts = [...card.points, ...trees.map(({ name }) => name)];
    const value: Quantity = weightedSum(
      card.base,
      parts.map((name) => [1, name]),
    );
    const all = [...this.conditioned, ...card.channels, ...trees, { name: this.health, value }];
    return this.needed(all, [this.health, ...card.views]);
  }

  private needed(channels: readonly Channel[], names: readonly string[]): Channel[] {
    const root = {
      name: "\0",
      value: weightedSum(
        0,
        names.map((name) => [1, name]),
      ),
    };
    const pool = { signals: [], channels: [...channels, root], bands: [], rules: [], estimate: { channel: root.name } };
    return withoutUnused(pool).channels.slice(0, -1);
  }

  private evidence(inputs: readonly Input[]): Evidence {
    const { lessons } = this;
    const taken = new Set(this.taken);
    const byInput = inputs.map(({ name }) => viewChannels(name, lessons, taken));
    const views = VIEWS.flatMap((_, view) => byInput.map((channels) => channels[view]));
    const age = { name: "\0", value: call("age") };
    const [ages, ...columns] = lessons.trace(
      [...this.conditioned, ...views, age],
      [age, ...views].map(({ name }) => name),
    );
    const viewed = new Float32Array(ages.length * views.length);
    for (const [position, column] of columns.entries()) {
      for (let row = 0; row < column.length; row++) viewed[row * views.length + position] = column[row] || 0;
    }
    return { inputs: inputs.length, views: VIEWS.length, viewed, ages, loss: this.loss, failures: lessons.failures };
  }
}

/** Where records were cut to a length, or most are still open, a frame's age tells of the cut and not of the fault. */
function ageTells({ fleet: { lives } }: Lessons): boolean {
  const lengths = lives.filter(({ ending }) => ending === "failed").map(({ frameCount }) => frameCount);
  return 2 * lengths.length > lives.length && deviation(lengths) > 0.05 * mean(lengths);
}
