/** Pools that warn of different failures, as one with a single estimate: the least of theirs. */
import type { Estimate } from "../../host/description.ts";
import type { Fleet } from "../data/fleet.ts";
import type { Goal } from "../learning/learner.ts";
import { mergePools } from "../learning/merge.ts";
import { claimName } from "../learning/names.ts";
import { type Channel, type Formula, formulasOf, type Pool, type Quantity } from "../logic/syntax.ts";
import type { Causes } from "../mining/causes.ts";
import { calibrate } from "./estimate.ts";
import { Lessons } from "./lessons.ts";
import { call, choice, flagOf, weightedSum } from "./writing.ts";

/** `poolOfCauses` tests this many formulas beside those of the rules. */
export const COUNTDOWN_FORMULAS = 1;

/** Where the added estimate is missing, that of `base` stands. */
export function joinPools(base: Pool, added: Pool): Pool {
  const merged = mergePools(base, added);
  if (!base.estimate || !merged.estimate || !added.estimate) return merged;
  const taken = new Set([...merged.signals, ...merged.channels].map(({ name }) => name));
  const [ours, theirs] = [base.estimate, merged.estimate].map(channelsOf);
  const least = ["rul_least", "rul_least_low", "rul_least_high"].map((name, at) => ({
    name: claimName(name, taken),
    value: call("min", ours[at], call("otherwise", theirs[at], ours[at])),
  }));
  return { ...merged, channels: [...merged.channels, ...least], estimate: estimateIn(least) };
}

/** The mined rules, with an estimate that counts down from when one fired. Beside wear, it is missing before that. */
export function poolOfCauses(fleet: Fleet, goal: Goal, { channels, rules, alone }: Causes): Pool {
  const taken = new Set([...fleet.signals, ...channels].map(({ name }) => name));
  const named = (name: string, value: Quantity): Channel => ({ name: claimName(name, taken), value });
  const firing = rules.flatMap(formulasOf).map((test) => [1, flagOf(test)] as const);
  const causes = named("causes", weightedSum(0, firing));
  const operand: Formula = { kind: "compare", name: causes.name, comparison: ">", value: 0 };
  const warned: Formula = { kind: "once", bounds: { from: 0, to: goal.horizon }, operand };
  // The smoothed flag falls steadily from the first frame of a warning, so it serves as a clock.
  const fading = call("smooth", choice(warned, 0, 100), goal.lead);
  const grace = named("cause_grace", alone ? fading : choice(warned, fading, Number.NaN));
  const lessons = new Lessons(fleet, goal);
  const clock = [...channels, causes, grace];
  const [values] = lessons.trace(clock, [grace.name]);
  const pool = { signals: fleet.signals, channels, bands: [], rules };
  if (values.every(Number.isNaN)) return pool;
  const calibration = calibrate(lessons, values);
  const rul = named("cause_rul", calibration.estimate(grace.name));
  const [low, high] = calibration.interval(rul.name);
  // With no wear to go by, a cause may come at any frame, and the failure a lead after it.
  const least = alone ? call("min", low, goal.lead) : low;
  const estimate = [rul, named("cause_rul_low", least), named("cause_rul_high", high)];
  return { ...pool, channels: [...clock, ...estimate], estimate: estimateIn(estimate) };
}

function channelsOf({ channel, interval }: Estimate): string[] {
  return [channel, ...(interval ?? [channel, channel])];
}

function estimateIn([rul, low, high]: readonly Channel[]): Estimate {
  return { channel: rul.name, interval: [low.name, high.name] };
}
