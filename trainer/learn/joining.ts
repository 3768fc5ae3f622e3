/** Pools that warn of different failures, as one with a single estimate: the least of theirs. */
import type { Estimate } from "../../host/runtime/description.ts";
import { type Formula, formulasOf, type Pool } from "../logic/syntax/syntax.ts";
import type { Causes } from "./patterns/causes.ts";
import { mergePools } from "./pool/merge.ts";
import { channelMaker, claimName } from "./pool/names.ts";
import { call, choice, flagOf, weightedSum } from "./pool/writing.ts";
import type { Lessons } from "./sample/lessons.ts";
import { estimateFrom } from "./wear/estimate.ts";

/** `poolOfCauses` tests this many formulas beside those of the rules. */
export const COUNTDOWN_FORMULAS = 1;
const LEAST_NAMES = ["rul_least", "rul_least_low", "rul_least_high"];

/** Where the added estimate is missing, that of `base` stands. */
export function joinPools(base: Pool, added: Pool): Pool {
  const merged = mergePools(base, added);
  if (!base.estimate || !merged.estimate || !added.estimate) return merged;
  const taken = new Set([...merged.signals, ...merged.channels].map(({ name }) => name));
  const [ours, theirs] = [base.estimate, merged.estimate].map(channelsOf);
  const least = ours.map((name, at) => ({
    name: claimName(LEAST_NAMES[at], taken),
    value: call("min", name, call("otherwise", theirs[at] ?? theirs[0], name)),
  }));
  const [channel, low, high] = least.map(({ name }) => name);
  const estimate: Estimate = low ? { channel, interval: [low, high] } : { channel };
  return { ...merged, channels: [...merged.channels, ...least], estimate };
}

/** The mined rules, with an estimate that counts down from when one fired. Beside wear, it is missing before that. */
export function poolOfCauses(lessons: Lessons, { channels, rules, alone }: Causes): Pool {
  const { fleet, goal } = lessons;
  const taken = new Set([...fleet.signals, ...channels].map(({ name }) => name));
  const named = channelMaker(taken);
  // A rule written as a tree stands aside where it is unknown.
  const firing = rules.flatMap((rule) =>
    formulasOf(rule).map(
      (test) => [1, rule.kind === "tree" ? call("otherwise", flagOf(test), 0) : flagOf(test)] as const,
    ),
  );
  const causes = named("causes", weightedSum(0, firing));
  const operand: Formula = { kind: "compare", name: causes.name, comparison: ">", value: 0 };
  const warned: Formula = { kind: "once", bounds: { from: 0, to: goal.horizon }, operand };
  const quiet = named("cause_quiet", choice(warned, 0, 100));
  // Smoothed, the flag falls steadily from the first frame of a warning, so it serves as a clock.
  const clock = [named("cause_clock", call("smooth", quiet.name, goal.lead))];
  if (!alone) clock.push(named("cause_countdown", choice(warned, clock[0].name, Number.NaN)));
  const score = clock[clock.length - 1].name;
  const beneath = [...channels, causes, quiet, ...clock];
  const [values] = lessons.trace(beneath, [score]);
  const pool = { signals: fleet.signals, channels, bands: [], rules };
  if (values.every(Number.isNaN)) return pool;
  const rul = named("cause_rul", estimateFrom(score, values, lessons));
  return { ...pool, channels: [...beneath, rul], estimate: { channel: rul.name } };
}

function channelsOf({ channel, interval }: Estimate): string[] {
  return [channel, ...(interval ?? [])];
}
