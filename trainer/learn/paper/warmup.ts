/**
 * The warmup of Brunello, Della Monica, Montanari and Urgolo, "Learning How to Monitor" (OVERLAY 2020). A verdict of
 * the pool counts as a failure, so each tree learns to fire a little before the trees that came before it.
 * docs/paper.md says how this reads the paper where it is silent.
 */
import { InputError } from "../../../core/input-error.ts";
import { type Random, seeded } from "../../../core/random.ts";
import { counted } from "../../../core/wording.ts";
import { Monitor } from "../../../host/runtime/monitor.ts";
import { compile } from "../../compiler/compile.ts";
import type { Fleet } from "../../data/fleet.ts";
import { measurePool } from "../../logic/syntax/measure.ts";
import { type Pool, type Rule, testsOf } from "../../logic/syntax/syntax.ts";
import { firstAlarms } from "../../scoring/leads.ts";
import { type Outcome, type Summary, summarise } from "../../scoring/summary.ts";
import type { Learned, Learner, Round } from "../goal/goal.ts";
import { mergePools } from "../pool/merge.ts";
import { claimName, withoutUnused } from "../pool/names.ts";
import { byComponent } from "../selection/components.ts";
import { priorOf, withPrior } from "../selection/prior.ts";
import { type Contrast, contrastOf } from "./contrast.ts";
import { optionsOf, type PaperGoal, type PaperOptions } from "./goal.ts";
import { Miner } from "./miner.ts";
import { withoutRedundant } from "./prune.ts";
import { vocabularyOf } from "./symbols.ts";
import { Timeline } from "./timeline.ts";
import { type Fitted, fitTree } from "./tree.ts";

const MAX_ROUNDS = 200;
/** Trees tried in one round. Each weighs the normal traces more, or less, than the one before. */
const ATTEMPTS = 6;
/** A mean lead has reached the wanted one when it is between these shares of it. */
const [NEAR_ENOUGH, TOO_FAR] = [0.97, 1.03];
const FEW_FAILURES = 10;

export const learnPaper: Learner<PaperGoal> = (fleet, goal, onRound) => {
  const options = optionsOf(goal);
  const prior = priorOf(fleet, goal);
  const learn = (lives: Fleet, deployed?: Pool) => new PaperWarmup(lives, goal, options, deployed).run(onRound);
  return withPrior(prior, goal, byComponent(prior, goal, learn));
};

/** A tree, and how the training lives would go with it in the pool. */
interface Candidate extends Fitted {
  readonly rule: Rule;
  readonly outcomes: readonly Outcome[];
  readonly summary: Summary;
}

class PaperWarmup {
  private readonly timeline: Timeline;
  private readonly vocabulary: Pool;
  private readonly miner: Miner;
  private readonly random: Random;
  private readonly trees: Rule[] = [];
  /** Of the whole pool so far. */
  private outcomes: readonly Outcome[];

  constructor(
    private readonly fleet: Fleet,
    private readonly goal: PaperGoal,
    private readonly options: PaperOptions,
    private readonly deployed?: Pool,
  ) {
    const frameCounts = fleet.lives.map(({ frameCount }) => frameCount);
    this.timeline = new Timeline(frameCounts, options.window);
    const { pool, propositions } = vocabularyOf(fleet, options, this.timeline, deployed);
    if (propositions.length === 0) throw new InputError("no signal varies, so there is nothing to learn from");
    this.vocabulary = pool;
    this.miner = new Miner(this.timeline, propositions);
    this.random = seeded(goal.seed);
    // An empty pool asks only that the machine be in operation, so its verdicts are the real failures.
    this.outcomes = deployed
      ? this.replay(deployed)
      : fleet.lives.map(({ unit, ending, frameCount }) => ({ unit, ending, frameCount }));
  }

  run(onRound?: (round: Round) => void): Learned {
    const rounds: Round[] = [];
    let stopped = this.grow();
    while (!stopped) {
      const { meanLead, leadDeviation } = summarise(this.outcomes, this.goal);
      const round = {
        round: rounds.length + 1,
        formulas: measurePool(this.wholePool()).formulas,
        meanLead,
        leadDeviation,
      };
      rounds.push(round);
      onRound?.(round);
      stopped = this.stopReason(round) ?? this.grow();
    }
    const { failures } = summarise(this.outcomes, this.goal);
    const few = `The new trees rest on ${counted(failures, "failure")}; formulas can fit so few by chance.`;
    const warnings = this.trees.length > 0 && failures < FEW_FAILURES ? [few] : [];
    return { pool: withoutRedundant(this.wholePool()), rounds, stopped, warnings };
  }

  /** Replays the histories, mines where the pool is late, and adds a tree. If it adds none, it gives the reason. */
  private grow(): string | undefined {
    const { window, maxTreeTests, minAccuracy } = this.options;
    const before = summarise(this.outcomes, this.goal);
    if (before.meanLead >= NEAR_ENOUGH * this.goal.lead) return "the deployed pool already gives the wanted lead";
    if (!this.contrast().failure.windows.some(Boolean)) {
      return `no life has a whole --window of ${window} frames before its failure or first alarm`;
    }
    const best = this.bestCandidate(before);
    if (!best) return "no further tree would help";
    const tests = testsOf(best.tree).length;
    if (tests > maxTreeTests) return `the next tree needs ${tests} tests, more than ${maxTreeTests}`;
    if (best.accuracy < minAccuracy) return `the next tree's accuracy would be below ${minAccuracy}`;
    this.trees.push(best.rule);
    this.outcomes = best.outcomes;
    return undefined;
  }

  private stopReason({ round, meanLead }: Round): string | undefined {
    if (meanLead >= NEAR_ENOUGH * this.goal.lead) return `the mean lead has come to the wanted ${this.goal.lead}`;
    return round >= MAX_ROUNDS
      ? `it reached the limit of ${MAX_ROUNDS} rounds; a longer --window needs fewer`
      : undefined;
  }

  /** The first tree that gains lead without going too far, or else the nearest. None breaks the false-alarm budget. */
  private bestCandidate(before: Summary): Candidate | undefined {
    const { lead, falseAlarms } = this.goal;
    const gap = ({ meanLead }: Summary) => Math.abs(meanLead - lead);
    let best: Candidate | undefined;
    for (let attempt = 0, caution = 1; attempt < ATTEMPTS; attempt++) {
      const candidate = this.candidate(caution);
      const after = candidate.summary;
      const criesWolf = after.falseAlarms > before.falseAlarms && after.falseAlarmShare > falseAlarms;
      const tooEager = criesWolf || after.meanLead > TOO_FAR * lead;
      if (!tooEager && after.meanLead > before.meanLead) return candidate;
      if (!criesWolf && gap(after) < gap(best?.summary ?? before)) best = candidate;
      caution *= tooEager ? 4 : 1 / 3;
    }
    return best;
  }

  private candidate(caution: number): Candidate {
    const contrast = this.contrast(caution);
    const fitted = fitTree(this.miner.mine(contrast, this.random), contrast, this.options.window);
    const rule: Rule = { kind: "tree", name: this.nextName(), learned: true, tree: fitted.tree };
    const outcomes = "leaf" in fitted.tree ? this.outcomes : earliest(this.outcomes, this.replay(this.poolOf([rule])));
    return { ...fitted, rule, outcomes, summary: summarise(outcomes, this.goal) };
  }

  private contrast(caution = 1): Contrast {
    return contrastOf(this.outcomes, this.timeline, this.goal, caution);
  }

  private nextName(): string {
    const taken = new Set([...(this.deployed?.rules ?? []), ...this.trees].map(({ name }) => name));
    return claimName(`tree_${taken.size + 1}`, taken);
  }

  private poolOf(rules: readonly Rule[]): Pool {
    return withoutUnused({ ...this.vocabulary, rules });
  }

  private wholePool(): Pool {
    const added = this.poolOf(this.trees);
    return this.deployed ? mergePools(this.deployed, added) : added;
  }

  /** The pool takes the fleet's own signals, so that no frame has to be copied. */
  private replay(pool: Pool): Outcome[] {
    return firstAlarms(Monitor.loadSync(compile({ ...pool, signals: this.fleet.signals })), this.fleet);
  }
}

/** A pool alarms when any of its trees does, so only the new tree needs replaying. */
function earliest(pool: readonly Outcome[], tree: readonly Outcome[]): Outcome[] {
  return pool.map((outcome, life) =>
    (tree[life].alarmFrame ?? Infinity) < (outcome.alarmFrame ?? Infinity) ? tree[life] : outcome,
  );
}
