/** The Bayesian miner, on the call that BayesLTL was timed on, and a whole warmup by the published method. */
import { existsSync } from "node:fs";
import { seeded } from "../../core/random.ts";
import type { Fleet } from "../../trainer/data/fleet.ts";
import { readFleet } from "../../trainer/data/lives/read.ts";
import { contrastOf } from "../../trainer/learn/paper/contrast.ts";
import { PAPER_DEFAULTS } from "../../trainer/learn/paper/goal.ts";
import { Miner } from "../../trainer/learn/paper/miner.ts";
import { vocabularyOf } from "../../trainer/learn/paper/symbols.ts";
import { Timeline } from "../../trainer/learn/paper/timeline.ts";
import { learnPaper } from "../../trainer/learn/paper/warmup.ts";
import { makeFleet } from "../../trainer/simulation/fleet.ts";
import { race, report } from "../support/measure.ts";
import { sharedPath } from "../support/shared.ts";

/** Not measured in this run: BayesLTL on FD001's first engine, with 75 propositions and 5,000 iterations. */
const BAYES_LTL_NS = 2e9;
const PROPOSITIONS = 75;
const GOAL = { lead: 100, horizon: 200, falseAlarms: 0.01, maxFormulas: 32, seed: 1 };

export async function run(): Promise<void> {
  const file = sharedPath("data/cmapss/train_FD001.txt");
  const fleet = existsSync(file) ? (await readFleet([file], {})).fleet : makeFleet({ units: 100, signals: 18 });
  const first = (lives: number): Fleet => ({ ...fleet, lives: fleet.lives.slice(0, lives) });
  const engine = first(1);
  const timeline = new Timeline([engine.lives[0].frameCount], PAPER_DEFAULTS.window);
  const propositions = vocabularyOf(engine, PAPER_DEFAULTS, timeline).propositions.slice(0, PROPOSITIONS);
  const { call } = await race({
    call: () => new Miner(timeline, propositions).mine(contrastOf(engine.lives, timeline, GOAL, 1), seeded(1)),
  });
  report(`one call: a life, ${propositions.length} propositions, 5,000 iterations`, call / 1e6, "ms");
  report("against the 2.0 s recorded for BayesLTL", BAYES_LTL_NS / call, "times as fast", { atLeast: 200 });

  const roundsOf = (lives: number) => learnPaper(first(lives), GOAL).rounds.length;
  const { few, many } = await race({ few: () => roundsOf(10), many: () => roundsOf(100) }, 3);
  report("a warmup on 100 lives", many / 1e6, "ms");
  report("a round on 100 lives against one on 10", many / roundsOf(100) / (few / roundsOf(10)), "times the time");
}
