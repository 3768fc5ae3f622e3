/** The warmup loop, which both methods run on: grow the pool a tree at a time, log each round, stop by a criterion. */
import { InputError } from "../../firmware-bridge/input-error.ts";
import type { Fleet } from "../data/fleet.ts";
import { deviation, mean } from "../evaluation/statistics.ts";
import type { Pool } from "../logic/syntax.ts";
import type { Goal, Learned, Round } from "./learner.ts";
import { mergePools } from "./merge.ts";
import { priorOf } from "./prior.ts";
import { withoutRedundant } from "./prune.ts";

export interface Progress {
  readonly formulas: number;
  /** Of the failed lives that the round was measured on. */
  readonly leads: readonly number[];
}

/** One warmup in progress. */
export interface Method {
  /**
   * Replays the histories, mines where the pool is late or early, and adds a tree. When it adds none the loop ends:
   * it gives the reason, or undefined if no tree would help.
   */
  grow(): Progress | string | undefined;
  /** The criterion that the pool now meets, if any. */
  stopReason(round: Round): string | undefined;
  /** All that is learned, with whatever is kept of the deployed pool. */
  finish(): { readonly pool: Pool; readonly warnings: readonly string[] };
}

/** Methods need not know of expert rules: `begin` gets lives that fail at their verdicts, and they are added after. */
export function warmUp(
  fleet: Fleet,
  goal: Goal,
  begin: (fleet: Fleet, deployed?: Pool) => Method,
  onRound?: (round: Round) => void,
): Learned {
  const prior = priorOf(fleet, goal);
  const method = begin(prior.fleet, prior.deployed);
  const rounds: Round[] = [];
  let stopped: string | undefined;
  while (stopped === undefined) {
    const progress = method.grow();
    if (typeof progress !== "object") {
      stopped = progress;
      break;
    }
    const { formulas, leads } = progress;
    const round = { round: rounds.length + 1, formulas, meanLead: mean(leads), leadDeviation: deviation(leads) };
    rounds.push(round);
    onRound?.(round);
    stopped = method.stopReason(round);
  }
  const { pool, warnings } = method.finish();
  stopped ??= "no further tree would help";
  if (pool.rules.length === 0 && !pool.estimate) throw new InputError(`nothing could be learned: ${stopped}`);
  const whole = withoutRedundant(prior.expert ? mergePools(prior.expert, pool) : pool);
  return {
    pool: { ...whole, columns: fleet.columns, periodMs: fleet.periodMs, lead: goal.lead, horizon: goal.horizon },
    rounds,
    stopped,
    warnings: [...prior.warnings, ...warnings],
  };
}
