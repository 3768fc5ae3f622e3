/** Writes mined formulas as rules that bear bad readings, and gives them an estimate of the remaining life. */
import { type Channel, type Formula, formulasOf, namesIn, type Pool, partsOf } from "../../logic/syntax/syntax.ts";
import { estimateFrom } from "../calibration/estimate.ts";
import { channelMaker } from "../pool/names.ts";
import { call, choice, flagOf, significant, weightedSum } from "../pool/writing.ts";
import type { Sample } from "../sample/sample.ts";
import { lasting, within } from "./shapes.ts";
import type { Truths } from "./truths.ts";
import type { Terms, Vocabulary } from "./vocabulary.ts";

/** The last reading stands in for a wild one. That would repeat a brief event, so there the usual reading does. */
export function channelsOf(formula: Formula, truths: Truths, { terms }: Vocabulary): Channel[] {
  const parts = partsOf(formula);
  const held = parts.flatMap((part) =>
    part.kind === "historically" ? part.operand : part.kind === "since" ? part.left : [],
  );
  const states = namesIn(held.filter((condition) => !truths.isUsual(condition)));
  const isBrief = (atom: Formula) => {
    const event = truths.rarerOf(atom);
    return 2 * truths.framesOf(lasting(2, event)) < truths.framesOf(event);
  };
  return [...namesIn([formula])].flatMap((name) => {
    const { column, usual } = terms.get(name) as Terms;
    const { value } = column;
    const rests = !states.has(name) && parts.filter((part) => "name" in part && part.name === name).every(isBrief);
    return value ? { name, value: value(rests ? significant(usual, 6) : undefined) } : [];
  });
}

/**
 * Mined rules as a pool of their own, with an estimate that counts down from when one fired. A monitor is blind while
 * any rule is unknown, which is right for its chief rule. The others stand aside, and it is then only degraded. So does
 * the estimate until a rule fires, unless these rules are `alone`.
 */
export function finishPatterns(mined: Pool, sample: Sample, alone: boolean): Pool {
  const { goal } = sample;
  const tests = mined.rules.flatMap(formulasOf);
  const rules = tests.map((test, at) => {
    const head = { name: `cause_${at + 1}`, learned: true, part: "patterns" } as const;
    const tree = { test, yes: { leaf: true }, no: { leaf: false }, unknown: { leaf: false } };
    return alone && at === 0
      ? { ...head, kind: "alarm" as const, formula: test }
      : { ...head, kind: "tree" as const, tree };
  });
  const named = channelMaker(new Set([...sample.fleet.signals, ...mined.channels].map(({ name }) => name)));
  const flags = tests.map((test, at) =>
    rules[at].kind === "tree" ? call("otherwise", flagOf(test), 0) : flagOf(test),
  );
  const causes = named(
    "causes",
    weightedSum(
      0,
      flags.map((flag) => [1, flag]),
    ),
  );
  const warned = within(0, goal.horizon, { kind: "compare", name: causes.name, comparison: ">", value: 0 });
  // Smoothed, the flag falls steadily from the first frame of a warning, so it serves as a clock.
  const clock = call("smooth", choice(warned, 0, 100), goal.lead);
  const score = named("cause_clock", alone ? clock : choice(warned, clock, Number.NaN));
  const channels = [...mined.channels, causes, score];
  const estimate = estimateFrom(score.name, sample.trace(channels, [score.name])[0], sample);
  if (!estimate) return { ...mined, rules };
  const rul = named("cause_rul", estimate);
  return { ...mined, rules, channels: [...channels, rul], estimate: { channel: rul.name } };
}
