/** The warmup loop, which both methods run on: grow the pool a tree at a time, log each round, stop by a criterion. */
import { InputError } from "../../../core/input-error.ts";
import { deviation, mean } from "../../../core/statistics.ts";
import { quoted } from "../../../core/wording.ts";
import type { Fleet } from "../../data/fleet.ts";
import { contradicts } from "../../logic/checks/checks.ts";
import type { Pool } from "../../logic/syntax/syntax.ts";
import type { Goal, Learned, Round } from "../goal/goal.ts";
import { mergePools } from "../pool/merge.ts";
import { withoutRedundant } from "../pool/prune.ts";
import { priorOf } from "./prior.ts";

export interface Progress {
  readonly formulas: number;
  /** Of the failed lives that the round was measured on. */
  readonly leads: readonly number[];
}

type Result = Pick<Learned, "pool" | "warnings">;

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
  finish(): Result;
}

/** Methods need not know of expert rules: `begin` gets lives that fail at their verdicts, and they are added after. */
export function warmUp(
  fleet: Fleet,
  goal: Goal,
  begin: (fleet: Fleet, deployed?: Pool, expert?: Pool) => Method,
  onRound?: (round: Round) => void,
): Learned {
  const prior = priorOf(fleet, goal);
  const method = begin(prior.fleet, prior.deployed, prior.expert);
  const { rounds, stopped } = runRounds(method, onRound);
  const learned = method.finish();
  if (learned.pool.rules.length === 0 && !learned.pool.estimate) {
    throw new InputError(`nothing could be learned: ${stopped}`);
  }
  const joined = prior.expert ? joinExpert(prior.expert, learned.pool) : { pool: learned.pool, warnings: [] };
  const { columns, periodMs, spacingMs, running } = fleet;
  const settings = { columns, periodMs, spacingMs, running, lead: goal.lead, horizon: goal.horizon };
  return {
    pool: { ...withoutRedundant(joined.pool), ...settings },
    rounds,
    stopped,
    warnings: [...prior.warnings, ...learned.warnings, ...joined.warnings],
  };
}

function runRounds(method: Method, onRound?: (round: Round) => void): Pick<Learned, "rounds" | "stopped"> {
  const rounds: Round[] = [];
  for (;;) {
    const progress = method.grow() ?? "no further tree would help";
    if (typeof progress === "string") return { rounds, stopped: progress };
    const { formulas, leads } = progress;
    const round = { round: rounds.length + 1, formulas, meanLead: mean(leads), leadDeviation: deviation(leads) };
    rounds.push(round);
    onRound?.(round);
    const stopped = method.stopReason(round);
    if (stopped) return { rounds, stopped };
  }
}

/** The expert's rules come first, as written. A learned rule that contradicts them is left out. */
function joinExpert(expert: Pool, learned: Pool): Result {
  const merged = mergePools(expert, learned);
  const asWritten = { ...merged, rules: expert.rules };
  const contrary = merged.rules.slice(expert.rules.length).filter((rule) => contradicts(asWritten, rule));
  return {
    pool: { ...merged, rules: merged.rules.filter((rule) => !contrary.includes(rule)) },
    warnings: contrary.map(
      ({ name }) =>
        `The learned rule ${quoted(name)} was left out: it would fire on every run that the expert's rules allow.`,
    ),
  };
}
